//! Steps that change columns. They learn from the training rows and then apply to every row.

mod affine;
pub mod gaussian;
pub mod impute;
pub mod log;
pub mod minmax;
pub mod poly;
pub mod standardize;

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::data::{Column, Features, TrainingSet};
use crate::persist::TransformState;
use crate::report::Report;

pub trait Transformer: Send + Sync {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>>;

    /// Roughly how many values come out of each row, for estimates of cost.
    fn output_width(&self, _rows: usize, width: f64) -> f64 {
        width
    }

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
        set.unscaled.take_if(|before| before.slopes.iter().any(|slope| slope.is_infinite()));
        set.is_scaled |= transform.only_scales();
        set.features = transform.apply(&set.features, &set.user_rows(), job)?;
        Ok(transform)
    }
}

/// A fitted transform.
pub trait FittedTransformer: Send + Sync {
    /// No row's result depends on another. `user_rows` has the number by which the user knows each row.
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features>;

    /// Adds to the empty `out` what [`apply`](Self::apply) makes of one dense row, and returns false where that
    /// fails. It allocates nothing once `out` and the `scratch` have grown.
    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, scratch: &mut RowScratch, job: &Job)
    -> Result<bool>;

    /// Whether [`apply_row`](Self::apply_row) needs categories as indicators.
    fn needs_one_hot(&self) -> bool {
        false
    }

    /// The columns that come out, if it is a feature map. Other transforms keep the columns' names.
    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        None
    }

    /// Whether it only moves and scales columns. In `resample` that shapes the distances, not the result.
    fn only_scales(&self) -> bool {
        false
    }

    /// If it scales columns, follows each one's `scales` with its own.
    fn rescale(&self, _scales: &mut [Scale]) {}

    /// For a feature map whose encoded inputs have these `scales`: rewrites `weights` on its outputs as
    /// weights on what the outputs' names say, and returns the constant that this leaves over. NaN marks
    /// what cannot be written so.
    fn unscale(&self, _scales: &[Scale], _weights: &mut [f64]) -> f64 {
        0.0
    }

    /// Adds the tables that `inspect` reports.
    fn report_tables(&self, _report: &mut Report, _job: &Job) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> TransformState;
}

/// A column holds slope·x + offset, where x is what its name says.
#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    pub slope: f64,
    pub offset: f64,
}

impl Scale {
    pub const NONE: Self = Self { slope: 1.0, offset: 0.0 };
}
