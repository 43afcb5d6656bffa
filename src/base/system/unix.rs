//! What Linux and macOS share: resource limits, owners and permissions.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{Access, AtFlags, CWD, accessat};
use rustix::process::{Resource, getrlimit};
use tempfile::NamedTempFile;

/// On address space, and on data.
pub fn resource_limits() -> [Option<u64>; 2] {
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

pub fn require_write_access(path: &Path) -> io::Result<()> {
    Ok(accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS)?)
}

/// Gives the `new` file the owner, group and permissions of the `old`, and returns whether it could. Only root may
/// change a file's owner, and only a member of a group may assign it to that group.
pub fn inherit(new: &File, old: &Metadata) -> io::Result<bool> {
    let own = new.metadata()?;
    let has_owner = (own.uid(), own.gid()) == (old.uid(), old.gid())
        || fchown(new, Some(old.uid()), Some(old.gid())).is_ok();
    new.set_permissions(if has_owner { old.permissions() } else { PermissionsExt::from_mode(0o600) })?;
    Ok(has_owner)
}

pub fn rename_over(new: NamedTempFile, path: &Path) -> io::Result<()> {
    Ok(new.persist(path).map(drop)?)
}

/// For whoever may read it. Some file systems have no such permission bit, and a script runs without it.
pub fn make_executable(path: &Path) {
    if let Ok(mode) = path.metadata().map(|about| about.permissions().mode()) {
        let _ = fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2));
    }
}
