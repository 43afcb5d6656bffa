//! How many threads and how much memory this process may use.

use std::sync::OnceLock;

use super::system::{self, memory_in_use, resource_limits};

/// The cores, capped by `LIMEN_THREADS` or else `OMP_NUM_THREADS`.
pub fn threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let cap = |name| std::env::var(name).ok()?.split(',').next()?.trim().parse().ok().filter(|&cap| cap > 0);
    cap("LIMEN_THREADS").or_else(|| cap("OMP_NUM_THREADS")).map_or(cores, |cap| cores.min(cap))
}

/// How many more threads fit within the limits on address space and data, leaving three quarters of the free memory
/// for the work.
pub fn threads_that_fit() -> usize {
    /// A stack, and the heap that glibc sets aside for a thread.
    const BYTES_PER_THREAD: u64 = (2 + 64) << 20;
    let free = |(at, limit): (usize, Option<u64>)| Some(limit?.saturating_sub(memory_in_use().limited[at]));
    let min_free = resource_limits().into_iter().enumerate().filter_map(free).min();
    min_free.and_then(|free| usize::try_from(free / 4 / BYTES_PER_THREAD).ok()).unwrap_or(usize::MAX)
}

/// The minimum of physical memory, the control group's limit, and the limits on address space and data.
pub fn memory_mb() -> usize {
    const WHEN_UNKNOWN: u64 = 4 << 30;
    let bytes = resource_limits().into_iter().chain([physical_memory()]).flatten().min();
    (usize::try_from(bytes.unwrap_or(WHEN_UNKNOWN)).unwrap_or(usize::MAX) >> 20).max(1)
}

/// Whether the system would map this many more bytes. The test touches no page.
pub fn can_map(bytes: usize) -> bool {
    memmap2::MmapMut::map_anon(bytes).is_ok()
}

/// Whether physical memory holds this many bytes beside those that the process has in use. Linux overcommits, and
/// kills the process that touches the excess.
pub fn can_hold(bytes: usize) -> bool {
    physical_memory().is_none_or(|physical| memory_in_use().resident.saturating_add(bytes as u64) <= physical)
}

/// Cached, as finding it takes longer than a small fit.
fn physical_memory() -> Option<u64> {
    static BYTES: OnceLock<Option<u64>> = OnceLock::new();
    *BYTES.get_or_init(|| system::physical_memory().filter(|&bytes| bytes > 0))
}
