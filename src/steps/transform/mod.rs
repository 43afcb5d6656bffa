//! Steps that change columns. They learn from the training rows and then apply to every row.

mod affine;
pub mod impute;
pub mod minmax;
pub mod standardize;

use crate::base::{Job, Result};
use crate::data::{Examples, Features};

pub trait Transformer: Send + Sync {
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Transform>>;
}

/// A fitted transform. It works on one row at a time, so no row's result depends on another.
pub trait Transform: Send + Sync {
    fn apply(&self, row: &[f64], out: &mut [f64]);

    /// How much a column's output changes per unit of its input.
    fn slope(&self, column: usize) -> f64;

    fn save(&self) -> Result<Vec<u8>>;

    fn apply_to_all(&self, features: &Features, job: &Job) -> Result<Features> {
        Features::build(features.columns.clone(), features.rows(), job, |row, out| {
            self.apply(features.row(row), out)
        })
    }
}
