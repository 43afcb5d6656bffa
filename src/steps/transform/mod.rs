//! Steps that change columns. They learn from the training rows and then apply to every row.

mod affine;
pub mod dates;
pub mod gaussian;
pub mod impute;
pub mod log;
pub mod minmax;
pub mod poly;
pub mod quantile;
pub mod standardize;
pub mod target_encode;
pub mod words;

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, Data, Features, TrainingSet};
use crate::persist::TransformState;
use crate::report::Report;

pub trait Transformer: Send + Sync {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>>;

    /// Roughly how many values come out of each row, for estimates of cost.
    fn output_width(&self, _rows: usize, width: f64) -> f64 {
        width
    }

    /// The names of the columns that it reads though they are not features. They reach it as features.
    fn other_inputs(&self, _data: &Data) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether it divides the training rows into folds.
    fn holds_rows_out(&self) -> bool {
        false
    }

    /// What takes its place in `resample`, if it would add columns that the user did not ask for.
    fn for_resampling(&self) -> Option<&dyn Transformer> {
        None
    }

    /// Fits, and replaces the set's features with the transformed ones. After a scaler the set also keeps the
    /// features from before it, on which samplers measure distances without the scaler's rounding errors.
    fn fit_and_apply(&self, set: &mut TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let transform = self.fit(set, job)?;
        let mut before = set.before_scaling();
        set.unscaled = transform.only_scales().then(|| {
            let mut scales: Vec<_> =
                before.slopes.iter().map(|&slope| Scale { slope, offset: 0.0 }).collect();
            transform.rescale(&mut scales);
            before.slopes = scales.iter().map(|scale| scale.slope).collect();
            before
        });
        // A slope that overflowed, or does not exist, cannot be used in a distance.
        set.unscaled.take_if(|before| before.slopes.iter().any(|slope| !slope.is_finite()));
        set.is_scaled |= transform.only_scales();
        set.features = transform.apply(&set.features, &set.user_rows(), job)?;
        Ok(transform)
    }
}

/// A fitted transform.
pub trait FittedTransformer: Send + Sync {
    /// No row's result depends on another. `user_rows` has the number by which the user knows each row.
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features>;

    /// Transforms one dense row into `out`, which starts empty. It must match [`apply`](Self::apply) bit for bit,
    /// return false for a row that `apply` refuses, and allocate nothing once `out` and the `scratch` have grown.
    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, scratch: &mut RowScratch, job: &Job)
    -> Result<bool>;

    /// Itself, if a sparse row of numbers costs it only the entries that are stored.
    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        None
    }

    /// Whether [`apply_row`](Self::apply_row) needs categories as indicators.
    fn needs_one_hot(&self) -> bool {
        false
    }

    /// The columns that come out, unless they are those that went in.
    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        None
    }

    /// If each of its new columns is an input as it was or else has a meaning of its own: for each, that input.
    fn sources(&self) -> Option<Vec<Option<usize>>> {
        None
    }

    /// If each of its new columns is made from one input: for each, that input.
    fn parents(&self) -> Option<Vec<usize>> {
        None
    }

    /// Whether it was fitted to the classes, and not only to the features.
    fn is_supervised(&self) -> bool {
        false
    }

    /// Whether it only puts each column on another scale. In `resample` that shapes the distances, not the result.
    fn only_scales(&self) -> bool {
        false
    }

    /// A scaler composes its own scaling of each column with the `scales` of the steps before it.
    fn rescale(&self, _scales: &mut [Scale]) {}

    /// Lets `inspect` report coefficients in the user's units. A feature map rewrites the `weights` on its
    /// outputs as if its inputs had not been scaled by `scales`, and returns what that adds to the intercept.
    /// A weight that cannot be rewritten becomes NaN.
    fn unscale(&self, _scales: &[Scale], _weights: &mut [f64]) -> f64 {
        0.0
    }

    /// Adds the tables that `inspect` reports.
    fn report_tables(&self, _report: &mut Report, _job: &Job) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> TransformState;
}

pub trait SparseRowTransformer {
    /// As [`FittedTransformer::apply_row`]. It adds the cells to the open row of `out`.
    fn apply_sparse_row(
        &self,
        row: Row,
        out: &mut Sparse,
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<bool>;
}

/// A scaled column holds slope·x + offset, where x is the unscaled value.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    pub slope: f64,
    pub offset: f64,
}

impl Scale {
    pub const NONE: Self = Self { slope: 1.0, offset: 0.0 };
}
