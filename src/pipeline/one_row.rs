//! The way of one row through the fitted transforms, with no allocation once warm.

use std::mem::swap;

use super::preprocessor::Preprocessor;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::encode_row;
use crate::steps::Step;

/// In each storage, the row that a step is given and the one that it makes.
pub struct StepRows<'a> {
    pub dense: &'a mut [Vec<f64>; 2],
    pub sparse: &'a mut [Sparse; 2],
}

impl Preprocessor {
    /// The `row` as the `learner` takes it, unless a step refuses it. A sparse row holds only numbers, and stays sparse
    /// for as long as the steps allow.
    pub(super) fn apply_row<'a>(
        &self,
        row: Row,
        learner: &Step,
        StepRows { dense: [dense, next_dense], sparse: [sparse, next_sparse] }: StepRows<'a>,
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<Option<Row<'a>>> {
        let (mut columns, mut rest) = (&self.columns, &self.transforms[..]);
        let is_taken = |value: &f64| value.is_finite() || (value.is_nan() && learner.takes_raw_features());
        let mut row = row;
        if let Row::Sparse(..) = row {
            sparse.refill(columns.len(), |out| {
                row.entries().for_each(|(column, value)| out.push(column, value))
            });
            while let [transform, later @ ..] = rest
                && let Some(step) = transform.state.for_sparse_rows()
            {
                (columns, rest) = (transform.state.new_columns().unwrap_or(columns), later);
                let apply = |out: &mut Sparse| step.apply_sparse_row(sparse.row(0), out, scratch, job);
                if !next_sparse.refill(columns.len(), apply)? {
                    return Ok(None);
                }
                swap(sparse, next_sparse);
            }
            if rest.is_empty() {
                return Ok(sparse.values().iter().all(is_taken).then(|| sparse.row(0)));
            }
            row = sparse.row(0);
        }
        dense.clear();
        dense.extend(row.dense_in(columns.len(), next_dense));
        for transform in rest {
            if transform.state.needs_one_hot() {
                encode_row(columns, dense, next_dense);
                swap(dense, next_dense);
            }
            next_dense.clear();
            if !transform.state.apply_row(dense, next_dense, scratch, job)? {
                return Ok(None);
            }
            swap(dense, next_dense);
            columns = transform.state.new_columns().unwrap_or(columns);
        }
        if !dense.iter().all(is_taken) {
            return Ok(None);
        }
        if !learner.takes_raw_features() {
            encode_row(columns, dense, next_dense);
            swap(dense, next_dense);
        }
        Ok(Some(Row::Dense(dense)))
    }
}
