//! Linux: control groups, overcommitted memory, huge pages and SIGPIPE.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::param::page_size;

use super::MemoryInUse;

/// The machine's memory, or the part that a container or a batch system allows.
pub fn physical_memory() -> Option<u64> {
    let machine = rustix::system::sysinfo();
    let total = (machine.totalram as usize).saturating_mul(machine.mem_unit as usize) as u64;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    Some(control_group_limit(&groups, Path::new("/sys/fs/cgroup")).map_or(total, |limit| limit.min(total)))
}

/// The least limit of the process's own group and those that it is nested in. Each line of `groups` is
/// `number:controllers:path`, with no controllers in version 2.
fn control_group_limit(groups: &str, root: &Path) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => (root.into(), "memory.max"),
            "memory" => (root.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(path).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_line).min()
}

pub fn memory_in_use() -> MemoryInUse {
    let statm = fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let bytes = |field: usize| {
        statm.split(' ').nth(field).and_then(|pages| pages.parse().ok()).unwrap_or(0_u64) * page_size() as u64
    };
    let [mapped, resident, file_backed, data] = [0, 1, 2, 5].map(bytes);
    MemoryInUse { limited: [mapped, data], resident: resident.saturating_sub(file_backed) }
}

#[expect(unsafe_code, reason = "memmap2 advises only on its own maps")]
pub fn advise_huge_pages(start: *mut u8, bytes: usize) {
    // From the start of its first page: advice on part of a mapping splits it, and `realloc` must then copy.
    let before = start.addr() % page_size();
    // SAFETY: this advice changes no contents, and the system checks the range.
    unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
}

/// This thread blocks the signal, and consumes it before unblocking it.
pub(super) fn without_sigpipe(file: File, write: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    let signal = SigSet::from(Signal::SIGPIPE);
    let pending = SignalFd::with_flags(&signal, SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?;
    let before = signal.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = write(file);
    let taken = pending.read_signal();
    before.thread_set_mask()?;
    taken?;
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_of_the_enclosing_groups_sets_the_limit() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("memory.max", "900\n"),
            ("jobs/memory.max", "500\n"),
            ("jobs/7/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "300\n"),
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), limit).unwrap();
        }
        let limit = |groups| control_group_limit(groups, root.path());
        assert_eq!(limit("0::/jobs/7\n"), Some(500));
        assert_eq!(limit("0::/\n"), Some(900));
        // A container sees its own group at the root.
        assert_eq!(limit("5:cpu:/jobs\n4:memory:/docker/ab12\n"), Some(300));
        assert_eq!(limit("5:cpu:/jobs\n"), None);
    }
}
