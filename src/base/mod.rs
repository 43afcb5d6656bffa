//! What every other module builds on: errors, threads, memory, files, and all code that depends on the OS.

mod context;
mod error;
mod job;
mod machine;
mod memory;
mod pages;
mod pool;
mod signals;
mod simd_level;
pub mod storage;
pub mod wording;

pub use context::{Context, Effort};
pub use error::{Argument, Error, ErrorKind, Result, Span};
pub use job::{Job, Stream, WORKER_NAME};
pub use machine::threads_that_fit;
pub use memory::MemoryAllowance;
pub use pages::{HUGE_PAGE, map_huge_pages};
pub use simd_level::{SimdLevel, SimdTarget};
