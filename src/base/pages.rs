//! Huge pages. Without them, filling a large vector spends more time in page faults than in writing.

use memmap2::MmapMut;

pub const HUGE_PAGE: usize = 2 << 20;

/// At least so many zeroed bytes.
pub fn map_huge_pages(bytes: usize) -> std::io::Result<MmapMut> {
    let map = MmapMut::map_anon(bytes.saturating_add(HUGE_PAGE - 1) & !(HUGE_PAGE - 1))?;
    // Only advice: without huge pages the memory is merely slower to touch.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "memmap2 advises only on its own maps")]
pub fn prefer_huge_pages<T>(items: &mut Vec<T>) {
    let (start, bytes) = (items.as_mut_ptr(), items.capacity() * size_of::<T>());
    if bytes >= 2 * HUGE_PAGE {
        // From the start of its first page: advice on part of a mapping splits it, and `realloc` must then copy.
        let before = start.addr() % rustix::param::page_size();
        // SAFETY: every page of the range holds part of a live allocation, and this advice changes no contents.
        unsafe { libc::madvise(start.wrapping_byte_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut Vec<T>) {}
