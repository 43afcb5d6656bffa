//! A matrix that stores only its cells that are not zero, row after row (CSR).

use super::Row;
use crate::base::{Job, Result};
use crate::persist::{Persist, SavedSparse};

/// The room that a reused row starts with.
pub const RESERVED_ENTRIES: usize = 1 << 13;

#[derive(Clone, Default)]
pub struct Sparse {
    width: usize,
    /// Where each row's entries start, and then where the last row's end.
    starts: Vec<usize>,
    /// Ascending within a row.
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Sparse {
    /// A matrix with no rows yet.
    pub fn new(width: usize) -> Self {
        Self { width, starts: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    /// As [`new`](Self::new), with capacity for `entries` if the memory limit allows.
    pub fn with_capacity(width: usize, entries: usize, job: &Job) -> Result<Self> {
        let what = format!("a sparse table of {entries} values");
        job.check_memory(entries as f64 * (size_of::<u32>() + size_of::<f64>()) as f64, &what)?;
        let (columns, values) = (job.reserve(entries, 1, &what)?, job.reserve(entries, 1, &what)?);
        Ok(Self { columns, values, ..Self::new(width) })
    }

    /// Reserves capacity for one more row of so many `entries`.
    pub fn ensure_capacity(&mut self, entries: usize, job: &Job) -> Result<()> {
        const WHAT: &str = "the sparse table";
        job.ensure_capacity(&mut self.starts, 1, WHAT)?;
        job.ensure_capacity(&mut self.columns, entries, WHAT)?;
        job.ensure_capacity(&mut self.values, entries, WHAT)
    }

    /// Adds a cell to the open row, past those that it has, unless the value is 0.
    #[inline]
    pub fn push(&mut self, column: usize, value: f64) {
        if value != 0.0 {
            self.columns.push(column as u32);
            self.values.push(value);
        }
    }

    /// Makes it a matrix of this `width` with one row, whose cells `fill` adds. It keeps its memory, and allocates more
    /// only for a row of over [`RESERVED_ENTRIES`].
    pub fn refill<T>(&mut self, width: usize, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.width = width;
        self.starts.clear();
        self.starts.push(0);
        self.columns.clear();
        self.values.clear();
        self.columns.reserve(width.min(RESERVED_ENTRIES));
        self.values.reserve(width.min(RESERVED_ENTRIES));
        let result = fill(self);
        self.end_row();
        result
    }

    pub fn end_row(&mut self) {
        self.starts.push(self.values.len());
    }

    /// Drops the first `skipped` columns, which are empty, and ends at the `width` after them.
    pub fn framed(mut self, skipped: usize, width: usize) -> Self {
        self.columns.iter_mut().for_each(|column| *column -= skipped as u32);
        Self { width, ..self }
    }

    /// Each value times its column's `scale`.
    pub fn scaled(mut self, scale: impl Fn(usize) -> f64) -> Self {
        self.values
            .iter_mut()
            .zip(&self.columns)
            .for_each(|(value, &column)| *value *= scale(column as usize));
        self
    }

    pub fn dim(&self) -> (usize, usize) {
        (self.starts.len().saturating_sub(1), self.width)
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A row's columns and their values.
    #[inline(always)]
    pub fn parts(&self, row: usize) -> (&[u32], &[f64]) {
        let own = self.starts[row]..self.starts[row + 1];
        (&self.columns[own.clone()], &self.values[own])
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        let (columns, values) = self.parts(row);
        Row::Sparse(columns, values)
    }

    /// The chosen `rows`, with each column moved to its place among `width`, if `targets` gives it one.
    pub fn rearranged(
        &self,
        rows: impl Iterator<Item = usize> + Clone,
        targets: &[Option<usize>],
        width: usize,
        job: &Job,
    ) -> Result<Self> {
        let moved =
            |row| self.row(row).entries().filter_map(|(column, value)| Some((targets[column]?, value)));
        let stored = rows.clone().map(|row| moved(row).count()).sum();
        let (mut rearranged, mut entries) = (Self::with_capacity(width, stored, job)?, Vec::new());
        for row in rows {
            entries.extend(moved(row));
            entries.sort_unstable_by_key(|&(column, _)| column);
            entries.drain(..).for_each(|(column, value)| rearranged.push(column, value));
            rearranged.end_row();
        }
        Ok(rearranged)
    }

    /// A counting sort of the entries by column.
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.width + 1];
        self.columns.iter().for_each(|&column| starts[column as usize + 1] += 1);
        (0..self.width).for_each(|column| starts[column + 1] += starts[column]);
        let mut next = starts.clone();
        let (mut columns, mut values) = (vec![0; self.values.len()], vec![0.0; self.values.len()]);
        for row in 0..self.dim().0 {
            for (column, value) in self.row(row).entries() {
                (columns[next[column]], values[next[column]]) = (row as u32, value);
                next[column] += 1;
            }
        }
        Self { width: self.dim().0, starts, columns, values }
    }

    /// Whether a matrix that came from a file is well formed.
    pub fn is_valid(&self) -> bool {
        let is_ordered = |row| self.parts(row).0.is_sorted_by(|a, b| a < b);
        self.starts.first() == Some(&0)
            && self.starts.is_sorted()
            && [self.columns.len(), self.values.len()].iter().all(|len| self.starts.last() == Some(len))
            && self.columns.iter().all(|&column| (column as usize) < self.width)
            && (0..self.dim().0).all(is_ordered)
    }
}

impl Persist for Sparse {
    type Saved = SavedSparse;

    fn save(&self) -> SavedSparse {
        SavedSparse {
            width: self.width,
            starts: self.starts.clone(),
            columns: self.columns.clone(),
            values: self.values.clone(),
        }
    }

    fn restore(saved: SavedSparse) -> Result<Self> {
        Ok(Self { width: saved.width, starts: saved.starts, columns: saved.columns, values: saved.values })
    }
}
