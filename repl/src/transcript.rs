//! The commands that succeeded, and the command file that repeats them.

use std::io::{self, Write};
use std::path::Path;

use crate::variables;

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

    /// Leaves any old file whole if it fails.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o777));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
        writeln!(file, "#!/usr/bin/env limen\n# Relative paths started at {:?}.", std::env::current_dir()?)?;
        self.commands.iter().try_for_each(|command| writeln!(file, "{command}"))?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    }
}
