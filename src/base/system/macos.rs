//! macOS, and any other Unix but Linux.
#![expect(unsafe_code, reason = "rustix has neither call")]

use std::fs::File;
use std::io;

use super::MemoryInUse;

pub fn physical_memory() -> Option<u64> {
    // SAFETY: it takes no pointer.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages).ok()?.checked_mul(rustix::param::page_size() as u64)
}

/// Unknown. Past its memory the system swaps, and kills nothing.
pub fn memory_in_use() -> MemoryInUse {
    MemoryInUse::default()
}

pub fn advise_huge_pages(_: *mut u8, _: usize) {}

pub(super) fn without_sigpipe(file: File, write: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    #[cfg(target_vendor = "apple")]
    {
        /// From `sys/fcntl.h`.
        const F_SETNOSIGPIPE: libc::c_int = 73;
        // SAFETY: the descriptor is open, and this command takes an integer.
        unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&file), F_SETNOSIGPIPE, 1) };
    }
    write(file)
}
