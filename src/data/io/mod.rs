//! Reading and writing files of data.

mod cells;
mod columns;
mod delimited;
mod layout;
mod records;
mod write;

pub use cells::is_missing_number;
pub use delimited::{OPTIONS, read};
pub use write::write_csv;
