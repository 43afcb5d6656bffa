//! The parts of the `limen` program, which reads commands and prints reports; all the statistics are the library's.
//! They are public for the program and its fuzzer alone, and may change in any release.
#![doc(hidden)]

// Each module imports only from those above it.
mod error;

mod examples;
mod folders;
mod system;
mod terminal;

mod command;

mod state;

mod verbs;

mod advice;

mod evaluator;

mod prompt;

pub use command::script::Script;
pub use command::variables::definition;
pub use error::CommandError;
pub use prompt::{Assistant, interact};
pub use state::Session;
pub use state::output::Output;
