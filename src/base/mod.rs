//! What every other module builds on: errors, threads, memory, files and the operating system.

mod context;
mod error;
mod job;
mod machine;
mod memory;
mod pages;
mod pool;
mod replace;
mod signals;
mod simd_level;
pub mod storage;
mod system;
pub mod wording;

pub use context::{Context, Effort};
pub use error::{Argument, Error, ErrorKind, Result, Span};
pub use job::{Job, Stream, WORKER_NAME};
pub use machine::threads_that_fit;
pub use memory::MemoryAllowance;
pub use pages::{HUGE_PAGE, map_huge_pages, prefer_huge_pages};
pub use simd_level::{SimdLevel, SimdTarget};
pub use system::{Destination, make_executable};
