//! The folder that a typed path points into, and what is in it.

use std::path::{Path, is_separator};

/// The folder with its last separator, and the name after it.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(is_separator).map_or(0, |at| at + 1))
}

/// Those that are text. A folder that cannot be read has none.
pub fn names_in(folder: &str) -> impl Iterator<Item = String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}
