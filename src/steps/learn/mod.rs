//! Steps that learn to score rows.

pub mod svm;
mod voting;

use ndarray::{Array2, ArrayView2};

use crate::base::{Job, Result};
use crate::data::{Classes, Examples};
use crate::report::Report;

pub trait Learner: Send + Sync {
    /// The examples have at least one column, all of finite numbers.
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Classifier>>;
}

/// A fitted learner.
pub trait Classifier: Send + Sync {
    /// One row of scores per row: one score for two classes, larger meaning more positive, and otherwise
    /// one for each class. A row's scores do not depend on the other rows.
    fn score(&self, rows: ArrayView2<f64>, job: &Job) -> Result<Array2<f64>>;

    /// Roughly the multiply-adds that one row takes.
    fn cost_per_row(&self) -> f64;

    /// ‖w‖, if the score is that of one hyperplane.
    fn normal_length(&self) -> Option<f64>;

    /// Adds the values that `fit` and `inspect` report.
    fn report_values(&self, report: &mut Report);

    /// Adds the tables that `inspect` reports.
    fn report_tables(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()>;

    fn save(&self) -> Result<Vec<u8>>;
}

/// The size of the problem that a saved classifier must fit.
#[derive(Clone, Copy)]
pub struct Shape {
    pub columns: usize,
    pub classes: usize,
}

/// The user's names for what a classifier knows only by number.
pub struct Legend<'a> {
    pub classes: &'a Classes,
    /// The name of each column that the learner sees, and how much it changes per unit of the user's.
    pub columns: Vec<(String, f64)>,
}
