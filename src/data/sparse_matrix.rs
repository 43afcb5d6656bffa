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

    /// Its shape, if it is a valid CSR matrix.
    pub(crate) fn checked_shape_by_rows(&self) -> Result<(usize, usize)> {
        if self.compression != Compression::Rows {
            return Err(
                Error::argument("the matrix is stored by columns").with_remedy("give it by rows, as CSR")
            );
        }
        self.check_lines().map(|_| self.shape)
    }

    /// Adds the entries of a row of a CSR matrix, or of a column of a CSC one, to the open row of `out`. They are
    /// sorted, and repeats are summed. `order` is scratch space.
    pub(crate) fn push_line(&self, line: usize, order: &mut Vec<usize>, out: &mut Sparse) {
        let Self { starts, indices, values, .. } = *self;
        order.clear();
        order.extend(starts[line]..starts[line + 1]);
        order.sort_unstable_by_key(|&at| (indices[at], at));
        for repeats in order.chunk_by(|&a, &b| indices[a] == indices[b]) {
            out.push(indices[repeats[0]], repeats.iter().map(|&at| values[at]).sum());
        }
    }

    fn lines(&self, job: &Job) -> Result<Sparse> {
        let (count, length) = self.check_lines()?;
        let (mut lines, mut order) = (Sparse::with_capacity(length, self.values.len(), job)?, Vec::new());
        for line in 0..count {
            self.push_line(line, &mut order, &mut lines);
            lines.end_row();
        }
        Ok(lines)
    }

    /// How many lines there are, and how long each is, if the arrays agree with that.
    fn check_lines(&self) -> Result<(usize, usize)> {
        let Self { starts, indices, values, shape: (rows, columns), .. } = *self;
        let (count, line, length, across) = match self.compression {
            Compression::Rows => (rows, "row", columns, "column"),
            Compression::Columns => (columns, "column", rows, "row"),
        };
        let ends_at_last_entry =
            [indices.len(), values.len()].iter().all(|entries| starts.last() == Some(entries));
        if !(starts.len().checked_sub(1) == Some(count)
            && starts[0] == 0
            && starts.is_sorted()
            && ends_at_last_entry)
        {
            return Err(Error::argument(format!(
                "`starts` does not divide {} values among {count} {line}s",
                values.len()
            ))
            .with_remedy(format!(
                "it holds {} positions that never decrease, from 0 to the number of values",
                count.saturating_add(1)
            )));
        }
        if let Some(at) = indices.iter().position(|&index| index >= length) {
            return Err(Error::argument(format!(
                "`indices[{at}]` is {}, and the matrix has {length} {across}s",
                indices[at]
            ))
            .with_remedy("indices count from 0"));
        }
        Ok((count, length))
    }
}
