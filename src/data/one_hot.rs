//! One-hot encoding, with all 0 for an unseen level. A difference in level then adds 2 to a squared distance.

use std::ops::Range;

use super::column::{Column, encoded_columns, encoded_width};
use super::features::Features;
use crate::base::wording::quoted;
use crate::base::{Job, Result};
use crate::compute::linalg::Sparse;

/// Whether the columns have so many levels that learners take their indicators as sparse rows.
fn has_many_levels(columns: &[Column]) -> bool {
    const FEWEST: usize = 256;
    const PER_COLUMN: usize = 8;
    encoded_width(columns) > FEWEST.max(PER_COLUMN * columns.len())
}

/// The encoded columns of each category that has any level.
pub fn level_columns(columns: &[Column]) -> impl Iterator<Item = Range<usize>> {
    let ends = columns
        .iter()
        .scan(0, |end, column| Some((column, std::mem::replace(end, *end + column.encoded_width())..*end)));
    ends.filter(|(column, own)| column.levels().is_some() && !own.is_empty()).map(|(_, own)| own)
}

/// One-hot encodes a row into `out`, which must be zeroed and of the encoded width.
fn encode(columns: &[Column], row: &[f64], mut out: &mut [f64]) {
    for (column, &value) in columns.iter().zip(row) {
        let block;
        (block, out) = out.split_at_mut(column.encoded_width());
        if column.levels().is_none() || value.is_nan() {
            block.fill(value);
        } else if value >= 0.0 {
            block[value as usize] = 1.0;
        }
    }
}

/// As [`Features::encoded`], for one row.
pub fn encode_row(columns: &[Column], row: &[f64], out: &mut Vec<f64>) {
    out.clear();
    out.resize(encoded_width(columns), 0.0);
    encode(columns, row, out);
}

/// Adds the cells of a row to the open row of `out`, which has one column for each level. A missing category has none
/// of its levels.
#[inline]
pub fn encode_sparsely<'a>(cells: impl Iterator<Item = (&'a Column, f64)>, out: &mut Sparse) {
    let mut start = 0;
    for (column, value) in cells {
        if column.levels().is_none() {
            out.push(start, value);
        } else if value >= 0.0 {
            out.push(start + value as usize, 1.0);
        }
        start += column.encoded_width();
    }
}

impl Features {
    /// If it has just been encoded, the [`level_columns`] of what it was.
    pub fn level_columns(&self) -> impl Iterator<Item = Range<usize>> {
        level_columns(self.unencoded.as_deref().unwrap_or_default())
    }

    fn encoded_as(&self, mut encoded: Self) -> Self {
        encoded.unencoded = Some(self.columns.clone());
        encoded
    }

    fn widest_category(&self) -> Option<&Column> {
        self.columns
            .iter()
            .filter(|column| column.levels().is_some())
            .max_by_key(|column| column.encoded_width())
    }

    /// With a dense column for each level.
    pub fn encoded(&self, job: &Job) -> Result<Self> {
        let Some(widest) = self.widest_category() else { return Ok(self.clone()) };
        let encoded = self.rebuild(encoded_columns(&self.columns), self.rows(), job, |row, out| {
            encode(&self.columns, self.row(row).values(), out)
        });
        encoded.map(|encoded| self.encoded_as(encoded)).map_err(|error| {
            let (name, levels) = (quoted(&widest.name), widest.encoded_width());
            error.with_remedy(format!(
                "each of the {levels} levels of {name} is a column; put `target_encode` first, or leave it out with `ignore=`"
            ))
        })
    }

    /// With sparse rows if there are [many levels](has_many_levels). No value is missing.
    pub fn encoded_compactly(&self, job: &Job) -> Result<Self> {
        if !has_many_levels(&self.columns) {
            return self.encoded(job);
        }
        Ok(self.encoded_as(Self::new(encoded_columns(&self.columns), self.sparse_indicators(job)?)))
    }

    /// The encoded values of dense features, without the zeros.
    pub fn sparse_indicators(&self, job: &Job) -> Result<Sparse> {
        let mut encoded =
            Sparse::with_capacity(encoded_width(&self.columns), self.matrix().stored().len(), job)?;
        for row in 0..self.rows() {
            encode_sparsely(self.columns.iter().zip(self.row(row).values().iter().copied()), &mut encoded);
            encoded.end_row();
        }
        Ok(encoded)
    }

    /// About how many values a numeric learner holds per row.
    pub fn encoded_values_per_row(&self) -> f64 {
        if self.matrix().is_sparse() || has_many_levels(&self.columns) {
            1.0 + 1.5 * self.matrix().stored_per_row()
        } else {
            encoded_width(&self.columns) as f64
        }
    }
}
