//! What a path that is to be written leads to.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

/// A file is replaced, and all else is written through.
#[derive(PartialEq)]
pub enum Destination {
    /// A regular file, or the path for a new one, after following any symbolic links.
    File(PathBuf),
    /// Standard output by any of its names, such as `/dev/stdout`, and wherever it is redirected.
    StandardOutput,
    /// Standard error, likewise.
    StandardError,
    /// A device, a pipe or another open descriptor.
    Stream,
}

impl Destination {
    /// Links are followed one by one, because a descriptor's link leads on to a file that must not be replaced.
    pub fn of(path: &Path) -> io::Result<Self> {
        const MAX_LINKS: usize = 40;
        let mut path = std::path::absolute(path)?;
        // On Windows, as `\\.\NUL` and `\\.\pipe\name`.
        if let Some(Component::Prefix(prefix)) = path.components().next()
            && matches!(prefix.kind(), Prefix::DeviceNS(_))
        {
            return Ok(Self::Stream);
        }
        for _ in 0..MAX_LINKS {
            let folder = path.parent().unwrap_or(&path).canonicalize()?;
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd")) {
                return Self::of_descriptor(&folder, &path);
            }
            match fs::symlink_metadata(&path) {
                Ok(metadata) if metadata.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(metadata) if metadata.is_dir() => return Err(io::Error::other("it is a folder")),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its symbolic links form a loop"))
    }

    fn of_descriptor(folder: &Path, path: &Path) -> io::Result<Self> {
        // If it were reopened, a file that is open only for reading would accept the output.
        if fs::symlink_metadata(path)?.permissions().readonly() {
            return Err(io::Error::other("it is not open for writing"));
        }
        let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == folder);
        Ok(match path.file_name().and_then(|number| number.to_str()) {
            Some("1") if is_own => Self::StandardOutput,
            Some("2") if is_own => Self::StandardError,
            _ => Self::Stream,
        })
    }
}
