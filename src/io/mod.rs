//! Reading and writing files of data. Text is streamed, so a file costs little more memory than its table.

mod arff;
mod batch_plan;
mod batches;
mod cell_type;
mod delimited;
mod encoder;
mod extensions;
pub mod libsvm;
mod lines;
pub mod load;
#[cfg(feature = "parquet")]
mod parquet;
pub mod save;
mod source;
mod workbook;

pub use batches::Batches;
pub use lines::{Lines, TextSource};
pub use source::ByteSource;
