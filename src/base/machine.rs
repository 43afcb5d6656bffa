//! How many threads and how much memory this process may use.

use sysinfo::System;

/// The cores, capped by `LIMEN_THREADS` or else `OMP_NUM_THREADS`.
pub fn threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let cap = |name| std::env::var(name).ok()?.split(',').next()?.trim().parse().ok().filter(|&cap| cap > 0);
    cap("LIMEN_THREADS").or_else(|| cap("OMP_NUM_THREADS")).map_or(cores, |cap| cores.min(cap))
}

/// The least of physical memory, the control group's limit and the address-space limit.
pub fn memory_mb() -> usize {
    const WHEN_UNKNOWN: u64 = 4 << 30;
    let mut limits = vec![address_space()];
    if let Ok(mut system) = System::new() {
        system.refresh_memory();
        limits.extend([Some(system.total_memory()), system.cgroup_limits().map(|group| group.total_memory)]);
    }
    let bytes = limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(WHEN_UNKNOWN);
    (usize::try_from(bytes).unwrap_or(usize::MAX) >> 20).max(1)
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}
