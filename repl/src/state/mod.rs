//! The state of a session, which commands read and change.

pub mod monitor;
pub mod objects;
pub mod output;
pub mod transcript;
pub mod workspace;

use std::collections::HashSet;
use std::path::PathBuf;

use limen::Context;

use crate::command::variables::Variables;
use monitor::Monitor;
use objects::Objects;
use output::Output;
use transcript::Transcript;

pub struct Session {
    pub context: Context,
    pub objects: Objects,
    pub output: Output,
    pub transcript: Transcript,
    pub monitor: Monitor,
    pub has_quit: bool,
    /// At the prompt, the verbs whose result has been followed by a tip on what to do with it.
    pub tipped_verbs: Option<HashSet<String>>,
    pub(crate) variables: Variables,
    /// The scripts that are running, outermost first.
    pub(crate) running: Vec<Option<PathBuf>>,
}

impl Session {
    pub fn new(output: Output, variables: Variables) -> Self {
        Self {
            context: Context::new(),
            objects: Objects::default(),
            output,
            transcript: Transcript::default(),
            monitor: Monitor::default(),
            has_quit: false,
            tipped_verbs: None,
            variables,
            running: Vec::new(),
        }
    }
}
