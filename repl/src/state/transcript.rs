//! The commands that succeeded, and the command file that repeats them.

use std::io::{self, Write};
use std::path::Path;

use limen::internal::{Destination, write_file};

use crate::command::variables;

/// These change nothing. A `run` is recorded as the commands that it ran, as its file may fail halfway or change.
const UNRECORDED: [&str; 5] = ["help", "history", "list", "quit", "run"];

#[derive(Default)]
pub struct Transcript {
    pub commands: Vec<String>,
}

impl Transcript {
    /// The `command` has had its variables replaced.
    pub fn record(&mut self, verb: &str, command: &str) {
        if !UNRECORDED.contains(&verb) {
            self.commands.push(variables::literal(command.trim()));
        }
    }

    /// Leaves any old file intact if it fails.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let folder = std::env::current_dir()?;
        let write = |file: &mut dyn Write| {
            writeln!(file, "#!/usr/bin/env limen\n# Relative paths started at {folder:?}.")?;
            self.commands.iter().try_for_each(|command| writeln!(file, "{command}"))
        };
        write_file(path, write, || Ok(()))?;
        #[cfg(unix)]
        if let Destination::File(file) = Destination::of(path)? {
            make_executable(&file);
        }
        Ok(())
    }
}

/// For whoever may read it. Some file systems have no such permission bit, and the file runs without it.
#[cfg(unix)]
fn make_executable(path: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if let Ok(mode) = path.metadata().map(|about| about.permissions().mode()) {
        let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2));
    }
}
