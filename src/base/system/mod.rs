//! All that depends on the operating system. Each system's file has the same functions.

mod destination;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(all(unix, not(target_os = "linux")))]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod unix_streams;
#[cfg(windows)]
mod windows;

pub use destination::Destination;
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(all(unix, not(target_os = "linux")))]
pub use macos::*;
#[cfg(windows)]
pub use windows::*;
#[cfg(unix)]
pub use {unix::*, unix_streams::write_through};

/// The bytes that the process has in use, each as one limit counts them.
#[derive(Default)]
pub struct MemoryInUse {
    /// Its address space, and its data.
    pub limited: [u64; 2],
    /// Without the pages of mapped files, which the system can reclaim.
    pub resident: u64,
}
