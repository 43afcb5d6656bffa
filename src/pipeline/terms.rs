//! A score that is a constant plus a term for each of a pipeline's columns.

use super::FittedPipeline;
use super::preprocessor::RowsToScore;
use crate::base::{Job, Result};
use crate::compute::linalg::add_scaled;
use crate::data::{Data, Schema, pick};
use crate::steps::learn::AdditiveScore;

impl FittedPipeline {
    /// For each column that the learner takes, the pipeline's column that it was made from, unless some step mixes them.
    pub fn owners(&self) -> Option<Vec<usize>> {
        let mut owners: Vec<usize> = (0..self.preprocessor.columns.len()).collect();
        for transform in self.preprocessor.transforms.iter().filter(|own| own.state.new_columns().is_some()) {
            owners = pick(&owners, &transform.state.parents()?);
        }
        if self.learner.step.takes_raw_features() {
            return Some(owners);
        }
        let columns = self.preprocessor.output_columns().iter().zip(owners);
        Some(columns.flat_map(|(column, owner)| std::iter::repeat_n(owner, column.encoded_width())).collect())
    }

    /// With the [`owners`](Self::owners).
    pub fn additive(&self) -> Option<(&dyn AdditiveScore, Vec<usize>)> {
        Some((self.learner.state.additive().filter(|_| self.classes.count() == 2)?, self.owners()?))
    }

    /// The weighted mean of each column's term over some `rows` of a table, if its score has such terms.
    pub fn mean_terms(
        &self,
        schema: &Schema,
        data: &Data,
        rows: &[usize],
        job: &Job,
    ) -> Result<Option<Vec<f64>>> {
        const CHUNKS: usize = 8;
        let Some((score, owners)) = self.additive() else { return Ok(None) };
        let (total, mut means) =
            (rows.iter().map(|&row| data.weight(row)).sum::<f64>(), vec![0.0; schema.columns.len()]);
        // With no transform, one batch needs no copy.
        let size = match self.preprocessor.transforms.is_empty() {
            true => rows.len(),
            false => self.preprocessor.batch_size(RowsToScore { schema, data, rows }, 1, job)?,
        };
        for rows in rows.chunks(size.max(1)) {
            let features =
                self.preprocessor.apply(&schema.conform(data, rows, job)?.0, self.learner.step, rows, job)?;
            let step = rows.len().div_ceil(CHUNKS).max(1 << 11);
            let parts = job.map(rows.chunks(step).enumerate(), |(chunk, rows)| {
                let mut sums = vec![0.0; schema.columns.len()];
                let shares: Vec<f64> = rows.iter().map(|&row| data.weight(row) / total).collect();
                score.add_terms_of_rows(features.matrix(), chunk * step, &shares, &owners, &mut sums, job);
                Ok(sums)
            })?;
            parts.iter().for_each(|part| add_scaled(&mut means, 1.0, part));
        }
        Ok(Some(means).filter(|means| means.iter().all(|mean| mean.is_finite())))
    }
}
