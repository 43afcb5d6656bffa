//! Writing a table as CSV or Parquet, some rows at a time.

use std::io::{self, Write};

use super::cell_type::{CellType, Page};
use super::delimited::CsvEncoder;
use crate::base::Job;
use crate::report::Table;

#[derive(Clone, Copy)]
pub enum FlatFormat {
    Delimited {
        separator: u8,
        escapes: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet,
}

pub enum TableEncoder {
    Delimited(CsvEncoder),
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::ParquetEncoder>),
}

#[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
impl TableEncoder {
    /// The `types` of the `header`'s columns are found only if the format holds them.
    pub fn start(
        out: &mut dyn Write,
        format: FlatFormat,
        header: &Table,
        types: impl FnOnce() -> Vec<CellType>,
    ) -> io::Result<Self> {
        Ok(match format {
            FlatFormat::Delimited { separator, escapes } => {
                Self::Delimited(CsvEncoder::start(out, header, separator, escapes)?)
            }
            #[cfg(feature = "parquet")]
            FlatFormat::Parquet => {
                Self::Parquet(super::parquet::ParquetEncoder::new(header, types())?.into())
            }
        })
    }

    pub fn append(&mut self, out: &mut dyn Write, rows: usize, page: &Page, job: &Job) -> io::Result<()> {
        match self {
            Self::Delimited(encoder) => encoder.append(out, rows, page, job),
            #[cfg(feature = "parquet")]
            Self::Parquet(encoder) => encoder.append(out, rows, page, job),
        }
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Delimited(_) => Ok(()),
            #[cfg(feature = "parquet")]
            Self::Parquet(encoder) => encoder.finish(out),
        }
    }
}
