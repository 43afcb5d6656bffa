//! Reading and writing files of data.

mod cells;
mod columns;
mod delimited;
mod format;
mod layout;
mod libsvm;
mod records;
mod write;

pub use cells::is_missing_number;
pub use format::{OPTIONS, read};
pub use libsvm::EXTENSIONS as LIBSVM_EXTENSIONS;
pub use write::write_csv;
