//! How many threads and how much memory this process may use.

use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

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
    let free =
        |(limit, field): (Option<u64>, StatmField)| Some(limit?.saturating_sub(bytes_of(field).unwrap_or(0)));
    let min_free =
        resource_limits().into_iter().zip([StatmField::Mapped, StatmField::Data]).filter_map(free).min();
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
    physical_memory()
        .is_none_or(|physical| resident_bytes().unwrap_or(0).saturating_add(bytes as u64) <= physical)
}

/// Resident pages, without those of mapped files, which the system can reclaim.
fn resident_bytes() -> Option<u64> {
    Some(bytes_of(StatmField::Resident)?.saturating_sub(bytes_of(StatmField::FileBacked)?))
}

/// Counts of the process's pages, by their positions in `/proc/self/statm`.
enum StatmField {
    Mapped = 0,
    Resident = 1,
    FileBacked = 2,
    Data = 5,
}

#[cfg(target_os = "linux")]
fn bytes_of(field: StatmField) -> Option<u64> {
    let statm = std::fs::read_to_string("/proc/self/statm").ok()?;
    Some(statm.split(' ').nth(field as usize)?.parse::<u64>().ok()? * rustix::param::page_size() as u64)
}

#[cfg(not(target_os = "linux"))]
fn bytes_of(_: StatmField) -> Option<u64> {
    None
}

/// The machine's memory, or the part that a container or a batch system allows. It is cached, as finding it takes
/// longer than a small fit.
fn physical_memory() -> Option<u64> {
    static BYTES: OnceLock<Option<u64>> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let mut system = System::new().ok()?;
        system.refresh_memory();
        let group = control_group_memory(&mut system);
        [Some(system.total_memory()), group].into_iter().flatten().filter(|&bytes| bytes > 0).min()
    })
}

/// The limit of the process's own control group, which may be nested in others.
fn control_group_memory(system: &mut System) -> Option<u64> {
    let (id, nothing) = (sysinfo::get_current_pid().ok()?, ProcessRefreshKind::nothing().without_tasks());
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, nothing);
    Some(system.process(id)?.cgroup_limits()?.total_memory)
}

#[cfg(unix)]
fn resource_limits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

#[cfg(not(unix))]
fn resource_limits() -> [Option<u64>; 0] {
    []
}
