//! The commands that succeeded, and the command file that repeats them.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use limen::internal::{Destination, Provenance, make_executable, write_file};

use crate::command::{Command, variables};

/// These change nothing. A `run` is recorded as the commands that it ran, as its file may fail halfway or change.
const UNRECORDED: [&str; 5] = ["help", "history", "list", "quit", "run"];

/// Cloning shares the entries.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Vec<TranscriptEntry>>);

#[derive(Clone)]
struct TranscriptEntry {
    text: String,
    /// The names of the objects that it made, and of those that it used.
    targets: Vec<String>,
    operands: Vec<String>,
    sets_options: bool,
    warnings: Vec<String>,
}

impl Transcript {
    /// The `command` has had its variables replaced.
    pub fn record(&mut self, command: &Command, warnings: &[String]) {
        if !UNRECORDED.contains(&command.verb.text) {
            Arc::make_mut(&mut self.0).push(TranscriptEntry {
                text: variables::literal(command.source.trim()),
                targets: command.targets.iter().map(|name| name.content()).collect(),
                operands: command
                    .operands
                    .iter()
                    .filter(|_| command.verb.text != "load")
                    .map(|name| name.content())
                    .collect(),
                sets_options: command.verb.text == "set" && !command.options().is_empty(),
                warnings: warnings.into(),
            });
        }
    }

    /// One that a flag of the program gave.
    pub fn record_setting(&mut self, name: &str, value: impl std::fmt::Display) {
        Command::parse(&format!("set {name}={value}")).iter().for_each(|command| self.record(command, &[]));
    }

    pub fn commands(&self) -> impl ExactSizeIterator<Item = &String> {
        self.0.iter().map(|entry| &entry.text)
    }

    /// The commands that made the operands of a `command`, with their warnings, and then itself.
    pub fn provenance(&self, command: &Command) -> Provenance {
        let mut wanted: HashSet<&str> = command.operands.iter().map(|name| name.text).collect();
        let mut needed = Vec::new();
        for entry in self.0.iter().rev() {
            if entry.targets.iter().filter(|name| wanted.remove(name.as_str())).count() > 0
                || entry.sets_options
            {
                wanted.extend(entry.operands.iter().map(String::as_str));
                needed.push(entry);
            }
        }
        let own = variables::literal(command.source.trim());
        Provenance {
            commands: needed.iter().rev().map(|entry| entry.text.clone()).chain([own]).collect(),
            warnings: needed.iter().rev().flat_map(|entry| entry.warnings.clone()).collect(),
        }
    }

    /// Leaves any old file intact if it fails.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let folder = std::env::current_dir()?;
        let write = |file: &mut dyn Write| {
            writeln!(file, "#!/usr/bin/env limen\n# Relative paths started at {folder:?}.")?;
            self.commands().try_for_each(|command| writeln!(file, "{command}"))
        };
        write_file(path, write, || Ok(()))?;
        if let Destination::File(file) = Destination::of(path)? {
            make_executable(&file);
        }
        Ok(())
    }
}
