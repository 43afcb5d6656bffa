//! Reading and writing whole files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::system::{self, Destination};
use super::wording::escape_controls;
use super::{Error, ErrorKind, Job, Result, replace};

/// A path as messages show it.
pub fn shown(path: &Path) -> String {
    format!("`{}`", escape_controls(&path.to_string_lossy()))
}

/// Whether both paths lead to one regular file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.is_file()
        && first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

/// The file, and its length unless it is a pipe or the like.
pub fn open(path: &Path) -> Result<(File, Option<u64>)> {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
    let (metadata, file) = opened.map_err(|cause| io_error("read", path, &cause))?;
    Ok((file, metadata.is_file().then_some(metadata.len())))
}

/// The file's bytes, unless they exceed the memory limit.
pub fn read(path: &Path, job: &Job) -> Result<Vec<u8>> {
    let (file, length) = open(path)?;
    job.check_memory(length.unwrap_or(0) as f64, &shown(path))?;
    read_open(file, path, job)
}

pub fn read_open(file: File, path: &Path, job: &Job) -> Result<Vec<u8>> {
    read_rest(file, &shown(path), |cause| io_error("read", path, &cause), job)
}

/// All that is left to read, unless `what` exceeds the memory limit.
pub fn read_rest(
    mut reader: impl Read,
    what: &str,
    io_error: impl Fn(io::Error) -> Error,
    job: &Job,
) -> Result<Vec<u8>> {
    const BLOCK: usize = 1 << 16;
    let mut bytes = Vec::new();
    loop {
        job.checkpoint()?;
        job.ensure_capacity(&mut bytes, BLOCK, what)?;
        if reader.by_ref().take(BLOCK as u64).read_to_end(&mut bytes).map_err(&io_error)? < BLOCK {
            return Ok(bytes);
        }
    }
}

/// Leaves a file at `path` either unchanged or completely written, and unchanged if the job is cancelled. A device or
/// a pipe is written through.
pub fn write_atomically(
    path: &Path,
    job: &Job,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_file(path, write, || Ok(job.checkpoint()?))
        .map_err(|cause| cause.downcast().unwrap_or_else(|cause| io_error("write", path, &cause)))
}

/// Replaces a regular file atomically, and writes through to anything else. `checkpoint` may cancel either.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    checkpoint: impl Fn() -> io::Result<()>,
) -> io::Result<()> {
    match Destination::of(path)? {
        Destination::File(file) => replace::replace(&file, write, checkpoint),
        other => system::write_through(path, other, write, checkpoint),
    }
}

fn io_error(action: &str, path: &Path, cause: &io::Error) -> Error {
    let error = Error::new(ErrorKind::Io, format!("cannot {action} {}: {cause}", shown(path)));
    match std::env::current_dir() {
        Ok(folder) if cause.kind() == io::ErrorKind::NotFound && path.is_relative() => {
            error.with_remedy(format!("relative paths start at {}", shown(&folder)))
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::base::{Context, Effort};

    #[test]
    fn a_failed_or_cancelled_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        fs::write(&path, "old").unwrap();
        let half =
            |out: &mut dyn Write| out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into()));
        let error = Context::testing(1, |job| Ok(write_atomically(&path, job, half).unwrap_err()));
        assert_eq!(error.kind(), ErrorKind::Io);
        let mut context = Context::new();
        context.set_progress(|_| false);
        let outlasting = |job: &Job| {
            write_atomically(&path, job, |out| {
                while job.checkpoint().is_ok() {}
                out.write_all(b"new")
            })
        };
        assert_eq!(context.run(Effort::SERIAL, outlasting).unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_its_target_s_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target"), folder.path().join("link"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        Context::testing(1, |job| write_atomically(&link, job, |out| out.write_all(b"new")));
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
