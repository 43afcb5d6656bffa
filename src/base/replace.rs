//! Writing beside a file and then renaming, so that it holds either the old contents or all of the new.
//!
//! Where renaming would change the file's owner, the finished contents are copied over it instead.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::system;

/// `confirm` can still cancel the replacement once the new file is on the disk.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    confirm: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        // Renaming does not check the permissions of the file itself.
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        system::require_write_access(path)?;
    }
    let folder = path.parent().unwrap_or(path);
    let mut temporary =
        tempfile::Builder::new().prefix(".limen-").make_in(folder, |name| File::create_new(name))?;
    let has_inherited = old.map_or(Ok(true), |old| system::inherit(temporary.as_file(), &old))?;
    let mut buffered = BufWriter::new(temporary.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    confirm()?;
    if !has_inherited {
        return copy_over(temporary.as_file(), &File::options().write(true).open(path)?);
    }
    system::rename_over(temporary, path)
}

/// The part past the old end is written first, so that a full disk is detected while the `old` contents are still
/// intact.
fn copy_over(new: &File, old: &File) -> io::Result<()> {
    let (old_length, new_length) = (old.metadata()?.len(), new.metadata()?.len());
    let copy = |start: u64, length: u64| {
        let (mut new, mut old) = (new, old);
        new.seek(SeekFrom::Start(start))?;
        old.seek(SeekFrom::Start(start))?;
        io::copy(&mut new.take(length), &mut old)?;
        old.sync_all()
    };
    if let Err(cause) = copy(old_length, new_length.saturating_sub(old_length)) {
        return old.set_len(old_length).and(Err(cause));
    }
    copy(0, old_length)?;
    old.set_len(new_length)?;
    old.sync_all()
}
