//! What every other module stands on: errors, settings, threads and the grammar of options.

mod context;
mod error;
pub mod grammar;
mod job;
mod machine;
mod memory;
pub mod options;
mod pages;
mod pool;
mod signals;
pub mod storage;
pub mod wording;

pub use context::{Context, Effort};
pub use error::{Argument, Error, ErrorKind, Result, Span};
pub use job::{Job, Stream, WORKER_NAME};
pub use machine::threads_that_fit;
pub use memory::Allowance;
pub use pages::HUGE_PAGE;
