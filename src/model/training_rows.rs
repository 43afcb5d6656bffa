//! Recognising the rows that a model was fitted to.

use std::sync::Arc;

use foldhash::HashSet;

use super::Model;
use crate::base::{Job, Result};
use crate::data::{Categorical, Data, LevelIndex, mix};

/// So many rows of new data are looked at.
const SAMPLE: usize = 128;

/// It goes by the rows outside the first class, which with two classes are the positive ones.
#[derive(Clone, Default)]
pub struct TrainingRows {
    /// Of the first of those, and their places. It knows the very table, and gives no row away.
    pub checksum: Option<u64>,
    /// Of each one, if nearly all differ. They know the rows in any table, and are not saved.
    hashes: Arc<HashSet<u64>>,
}

impl TrainingRows {
    pub fn of(model: &Model, data: &Data, job: &Job) -> Result<Self> {
        /// Copies are then so rare that a new row is hardly ever one.
        const DISTINCT: f64 = 0.95;
        const FEWEST: usize = 10;
        const MOST: usize = 100_000;
        let rows = hashes(model, data, &data.require_labels()?.column, MOST, job)?;
        let mut hashes: HashSet<u64> = rows.iter().map(|&(_, hash)| hash).collect();
        if hashes.len() < FEWEST || (hashes.len() as f64) < DISTINCT * rows.len() as f64 {
            hashes.clear();
        }
        Ok(Self { checksum: Some(checksum(&rows, data)), hashes: hashes.into() })
    }

    pub fn from_checksum(checksum: Option<u64>) -> Self {
        Self { checksum, ..Self::default() }
    }

    /// Whether the data, with this `truth`, is the training table, or is mostly made of its rows.
    pub fn are_in(&self, model: &Model, data: &Data, truth: &Categorical, job: &Job) -> Result<bool> {
        let Some(own) = self.checksum else { return Ok(false) };
        let rows = hashes(model, data, truth, SAMPLE, job)?;
        let known = rows.iter().filter(|(_, hash)| self.hashes.contains(hash)).count();
        Ok(checksum(&rows, data) == own || 2 * known > rows.len())
    }
}

impl Model {
    /// Whether the data is the very table that it was fitted to.
    pub(super) fn is_training_table(&self, data: &Data, job: &Job) -> Result<bool> {
        // Classes that cannot be read are not the training table's.
        let Ok(Some(truth)) =
            job.capture_warnings(|job| self.schema.truth(data, &self.pipeline.classes, job)).map(|own| own.0)
        else {
            return Ok(false);
        };
        TrainingRows::from_checksum(self.training_rows.checksum).are_in(self, data, &truth, job)
    }
}

/// The `most` first rows outside the model's first class, each with the hash of what the model reads in it.
fn hashes(
    model: &Model,
    data: &Data,
    truth: &Categorical,
    most: usize,
    job: &Job,
) -> Result<Vec<(usize, u64)>> {
    let first = LevelIndex::new(&truth.levels).find(model.pipeline.classes.target_name(0));
    let is_meant = |&row: &usize| {
        truth.codes[row].is_some_and(|code| Some(code as usize) != first) && data.weight(row) > 0.0
    };
    let (rows, mut hashes): (Vec<usize>, _) =
        ((0..data.rows()).filter(is_meant).take(most).collect(), Vec::new());
    const CELLS_AT_ONCE: usize = 1 << 17;
    let min_rows = if data.features.matrix().is_sparse() { 8 * SAMPLE } else { SAMPLE };
    for rows in rows.chunks((CELLS_AT_ONCE / model.schema.columns.len()).max(min_rows)) {
        let (features, _) = model.schema.conform(data, rows, job)?;
        job.simd.vectorized(
            #[inline(always)]
            || {
                for (at, &row) in rows.iter().enumerate() {
                    hashes.push((row, features.row_hash(at)));
                }
            },
        );
    }
    Ok(hashes)
}

/// Counts are part of it, as the two sides of a split may differ in nothing else.
fn checksum(rows: &[(usize, u64)], data: &Data) -> u64 {
    let term = |&(row, hash): &(usize, u64)| mix(row as u64, hash ^ data.weights.count(row).to_bits());
    rows.iter().take(SAMPLE).map(term).fold(data.rows() as u64, u64::wrapping_add)
}
