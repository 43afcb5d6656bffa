//! Huge pages. Without them, filling a large vector spends more time in page faults than in writing.

use memmap2::MmapMut;

use super::system::advise_huge_pages;

pub const HUGE_PAGE: usize = 2 << 20;

/// At least so many zeroed bytes.
pub fn map_huge_pages(bytes: usize) -> std::io::Result<MmapMut> {
    let mut map = MmapMut::map_anon(bytes.saturating_add(HUGE_PAGE - 1) & !(HUGE_PAGE - 1))?;
    advise_huge_pages(map.as_mut_ptr(), map.len());
    Ok(map)
}

pub fn prefer_huge_pages<T>(items: &mut Vec<T>) {
    let bytes = items.capacity() * size_of::<T>();
    if bytes >= 2 * HUGE_PAGE {
        advise_huge_pages(items.as_mut_ptr().cast(), bytes);
    }
}
