//! Windows.
#![expect(unsafe_code, reason = "two calls that the standard library lacks")]

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Write};
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null;

use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{REPLACEFILE_IGNORE_MERGE_ERRORS, ReplaceFileW};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

use super::{Destination, MemoryInUse};

pub fn physical_memory() -> Option<u64> {
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the structure is live, and states its length.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}

/// Not needed: Windows does not overcommit, so memory that can be mapped can be used.
pub fn memory_in_use() -> MemoryInUse {
    MemoryInUse::default()
}

pub fn resource_limits() -> [Option<u64>; 2] {
    [None; 2]
}

pub fn advise_huge_pages(_: *mut u8, _: usize) {}

/// A spreadsheet locks the file that it shows.
pub fn require_write_access(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path).map(drop).map_err(|cause| {
        match cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) {
            true => io::Error::other("another program has it open; close it there, or use another name"),
            false => cause,
        }
    })
}

/// [`rename_over`] does that.
pub fn inherit(_: &File, _: &Metadata) -> io::Result<bool> {
    Ok(true)
}

/// Unlike a plain rename, `ReplaceFileW` keeps the old file's access control list. If it fails, the `new` file is
/// still there.
pub fn rename_over(new: NamedTempFile, path: &Path) -> io::Result<()> {
    let new = new.into_temp_path();
    let [to, from] = [path, &new].map(|own| own.as_os_str().encode_wide().chain([0]).collect::<Vec<u16>>());
    // SAFETY: both paths end with a zero, and the other pointers may be null.
    let replaced = unsafe {
        ReplaceFileW(to.as_ptr(), from.as_ptr(), null(), REPLACEFILE_IGNORE_MERGE_ERRORS, null(), null())
    };
    if replaced != 0 { Ok(()) } else { Ok(new.persist(path)?) }
}

/// Windows has no such permission.
pub fn make_executable(_: &Path) {}

pub fn write_through(
    path: &Path,
    _: Destination,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    checkpoint: impl Fn() -> io::Result<()>,
) -> io::Result<()> {
    checkpoint()?;
    let mut buffered = BufWriter::new(File::options().write(true).open(path)?);
    write(&mut buffered)?;
    buffered.flush()
}
