//! Data from a compressed sparse matrix in memory.

use super::Data;
use super::matrix::{MatrixAnnotations, infinite};
use super::raw_table::NumericCells;
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::Sparse;
use crate::syntax::options::Settings;

/// Which way a [`SparseMatrix`] is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// CSR, row after row: the indices are columns.
    Rows,
    /// CSC, column after column, as in R and MATLAB: the indices are rows.
    Columns,
}

/// A sparse matrix, one row per example, to be copied into [`Data`] that stays sparse. NaN is a missing value.
#[derive(Clone, Copy)]
pub struct SparseMatrix<'a> {
    compression: Compression,
    shape: (usize, usize),
    starts: &'a [usize],
    indices: &'a [usize],
    values: &'a [f64],
    annotations: MatrixAnnotations<'a>,
}

impl<'a> SparseMatrix<'a> {
    /// A matrix of `shape` (rows, columns), with no names and no labels. The entries of its i-th row (or
    /// column) are those of `indices` and `values` from `starts[i]` up to `starts[i + 1]`. Indices count
    /// from 0 and may come in any order; repeats are summed.
    pub fn new(
        compression: Compression,
        shape: (usize, usize),
        starts: &'a [usize],
        indices: &'a [usize],
        values: &'a [f64],
    ) -> Self {
        Self { compression, shape, starts, indices, values, annotations: MatrixAnnotations::default() }
    }

    /// Names the columns. Without names they are matched to a model by position.
    pub fn with_names(self, names: &'a [&'a str]) -> Self {
        Self { annotations: MatrixAnnotations { names: Some(names), ..self.annotations }, ..self }
    }

    /// Gives each row's class as a number, in place of a `label=` column.
    pub fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { annotations: MatrixAnnotations { labels: Some(labels), ..self.annotations }, ..self }
    }

    pub(crate) fn copy(&self, settings: &Settings, job: &Job) -> Result<Data> {
        const BYTES_PER_ROW: f64 = 64.0;
        let (rows, width) = self.shape;
        let names = self.annotations.names(rows, width, job)?;
        job.check_memory(rows as f64 * BYTES_PER_ROW, &format!("{rows} rows"))?;
        if u32::try_from(rows).is_err() {
            return Err(Error::limit(format!(
                "sparse data has up to {} rows, and this has {rows}",
                u32::MAX
            )));
        }
        let matrix = match self.compression {
            Compression::Rows => self.lines(job)?,
            Compression::Columns => self.lines(job)?.transposed(),
        };
        for row in 0..rows {
            if let Some((column, _)) = matrix.row(row).entries().find(|(_, value)| value.is_infinite()) {
                return Err(infinite(row, &quoted(&names[column])));
            }
        }
        let raw_table =
            self.annotations.raw_table(rows, &names, |row, column| matrix.row(row).get(column), settings)?;
        raw_table.assemble(settings, NumericCells::Sparse(matrix), job)
    }

    /// The rows of a CSR matrix or the columns of a CSC one, with their entries sorted and repeats summed.
    fn lines(&self, job: &Job) -> Result<Sparse> {
        let Self { starts, indices, values, shape: (rows, columns), .. } = *self;
        let (count, line, length, across) = match self.compression {
            Compression::Rows => (rows, "row", columns, "column"),
            Compression::Columns => (columns, "column", rows, "row"),
        };
        let ends_at_last_entry =
            [indices.len(), values.len()].iter().all(|entries| starts.last() == Some(entries));
        if !(starts.len() == count + 1 && starts[0] == 0 && starts.is_sorted() && ends_at_last_entry) {
            return Err(Error::argument(format!(
                "`starts` does not divide {} values among {count} {line}s",
                values.len()
            ))
            .with_remedy(format!(
                "it holds {} positions that never decrease, from 0 to the number of values",
                count + 1
            )));
        }
        if let Some(at) = indices.iter().position(|&index| index >= length) {
            return Err(Error::argument(format!(
                "`indices[{at}]` is {}, and the matrix has {length} {across}s",
                indices[at]
            ))
            .with_remedy("indices count from 0"));
        }
        let (mut lines, mut entries) = (Sparse::with_capacity(length, values.len(), job)?, Vec::new());
        for bounds in starts.windows(2) {
            entries.clear();
            entries.extend((bounds[0]..bounds[1]).map(|at| (indices[at], values[at])));
            entries.sort_by_key(|&(index, _)| index);
            for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
                lines.push(repeats[0].0, repeats.iter().map(|(_, value)| value).sum());
            }
            lines.end_row();
        }
        Ok(lines)
    }
}
