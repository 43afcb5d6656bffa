//! Steps that learn to score rows.

pub mod bayes;
pub mod bootstrap;
mod correction;
mod flat_hinge;
pub mod held_out;
pub mod knn;
pub mod linear;
mod linear_model;
pub mod mlp;
mod multiclass;
pub mod pooling;
pub mod potential;
pub mod rbf_network;
mod rounding;
mod saved;
mod scoring;
pub mod svm;
pub mod trees;

use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;

use ndarray::Array2;

use super::Step;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Rows};
use crate::data::{Classes, Column, Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::LearnerState;
use crate::report::Report;

/// At this many classes, one-vs-one needs about half a million binary classifiers.
pub const MAX_CLASSES: usize = 1000;

pub trait Learner: Send + Sync {
    /// The training set has at least one column, and up to [`MAX_CLASSES`] classes.
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>>;

    /// Roughly the multiply-adds of a fit to so many `rows` of this `width`. It decides whether threads are started.
    fn cost(&self, rows: usize, width: f64) -> f64;

    /// What its classifier of so many classes will return from [`Classifier::gives_log_odds`].
    fn gives_log_odds(&self, _classes: usize) -> bool {
        false
    }

    /// Whether it validates itself on some of its rows, which duplicates must then not leak into.
    fn holds_rows_out(&self) -> bool {
        false
    }

    fn needs_both_classes(&self) -> bool {
        true
    }

    fn path(&self) -> Option<&dyn PathLearner> {
        None
    }
}

/// A learner that fits several values of one option together faster than one by one, as by warm starts along C.
pub trait PathLearner: Sync {
    fn key(&self) -> PathKey;

    /// Its own value of that option.
    fn position(&self) -> f64;

    /// The `positions` ascend. Each model agrees with a separate [`Learner::fit`] to the solver's tolerance.
    fn fit_path(&self, positions: &[f64], set: &TrainingSet, job: &Job) -> Result<Box<dyn PathModel>>;
}

/// Learners with equal keys differ only in their position on one path.
#[derive(PartialEq)]
pub struct PathKey(String);

impl PathKey {
    pub fn new(step: &Step, other_options: impl Debug) -> Self {
        Self(format!("{}{other_options:?}", step.name))
    }
}

/// Whether the scores of one-vs-one come with the outputs of the pairs that voted.
#[derive(Clone, Copy, PartialEq)]
pub enum PairOutputs {
    Dropped,
    Kept,
}

/// The classifiers along a path, which are wanted only for their scores.
pub trait PathModel {
    /// Those at each position, in order.
    fn score(&self, features: &Features, pairs: PairOutputs, job: &Job) -> Result<Vec<Scores>>;

    /// As [`Classifier::votes`].
    fn votes(&self) -> bool;

    /// As [`Classifier::gives_log_odds`].
    fn gives_log_odds(&self) -> bool {
        false
    }
}

/// A fitted learner.
pub trait Classifier: Any + Send + Sync {
    /// A row's scores do not depend on the other rows. `user_rows` has the number by which the user knows each.
    fn score(
        &self,
        features: &Features,
        user_rows: &[usize],
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Scores>;

    /// The same `scores` for one row, or some that are not finite where that fails. It allocates nothing once the
    /// `scratch` has grown. If it [votes](Self::votes), the pairs' outputs are left as the first of its `buffers`
    /// vectors.
    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()>;

    /// Whether its scores are the votes of more than two classes, one-vs-one.
    fn votes(&self) -> bool;

    /// Whether each score is the log-odds of its class against the rest, at the class proportions that it was trained
    /// on.
    fn gives_log_odds(&self) -> bool {
        false
    }

    /// The training rows' log odds from fits without them, if it made any on the way. NaN where a row has none. They are
    /// not saved.
    fn held_out_scores(&self) -> Option<&Array2<f64>> {
        None
    }

    /// Held-out scores that are larger than this in size are spread in another way than its own scores of new rows.
    fn held_out_limit(&self) -> f64 {
        f64::INFINITY
    }

    /// Itself, if with two classes its score has that form.
    fn additive(&self) -> Option<&dyn AdditiveScore> {
        None
    }

    /// Of all its trees.
    fn leaf_count(&self) -> usize {
        0
    }

    /// The support vectors that are rows of the training data, and not synthetic.
    fn real_support_vectors(&self) -> Vec<SupportVector> {
        Vec::new()
    }

    /// Roughly the multiply-adds that one row takes.
    fn cost_per_row(&self) -> f64;

    /// Adds the values that `fit` and `inspect` report.
    fn report_values(&self, report: &mut Report);

    /// Adds what only `inspect` reports.
    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()>;

    fn state(&self) -> LearnerState;
}

/// A score that is a constant plus a term for each column.
pub trait AdditiveScore: Sync {
    /// Adds `factor` times each term of a `row` to the one of the `sums` that `owners` gives for its column.
    fn add_terms(&self, row: Row, factor: f64, owners: &[usize], sums: &mut [f64]);

    /// As [`add_terms`](Self::add_terms) for the rows of a matrix from the `first` on, with a factor for each.
    fn add_terms_of_rows(
        &self,
        matrix: &Rows,
        first: usize,
        factors: &[f64],
        owners: &[usize],
        sums: &mut [f64],
        _: &Job,
    ) {
        (first..)
            .zip(factors)
            .for_each(|(row, &factor)| self.add_terms(matrix.row(row), factor, owners, sums));
    }
}

/// A training row that is a support vector.
pub struct SupportVector {
    pub row: usize,
    /// As steps number it, unless the binary SVM knew it only as one of the rest.
    pub class: Option<usize>,
    /// With two classes.
    pub score: Option<f64>,
}

/// Turns the logits of a softmax into each class's log odds against the rest. Two classes' one score is that already.
pub fn logits_to_scores(logits: &mut [f64]) {
    if let classes @ 3.. = logits.len() {
        let plan = multiclass::MulticlassPlan { strategy: multiclass::MulticlassStrategy::Joint, classes };
        plan.as_log_odds(scoring::as_matrix(logits));
    }
}

/// Whether the scores ±1 are this learner's margins.
pub fn has_margins(step: &Step) -> bool {
    [svm::STEP.name, linear::linear_svm::STEP.name].contains(&step.name)
}

/// The columns and classes that a saved classifier must match.
#[derive(Clone, Copy)]
pub struct ProblemShape<'a> {
    /// Before categories are encoded.
    pub columns: &'a [Column],
    /// After it.
    pub width: usize,
    pub classes: usize,
}

/// The user's names for what a classifier knows only by number.
pub struct ReportContext<'a> {
    pub classes: &'a Classes,
    /// The name of each encoded column.
    pub names: Vec<String>,
    /// Rewrites weights on those columns in the user's units, and returns the constant that this leaves over.
    pub unscale: &'a dyn Fn(&mut [f64]) -> f64,
    pub to_probabilities: Option<AffineLink>,
    /// Among those columns, the indicators of each category.
    pub level_columns: Vec<Range<usize>>,
    /// Whether no other step has learnt from the classes, or changed their proportions.
    pub is_plain_fit: bool,
}

/// The probabilities are the softmax of `slope`·logit + the class's offset.
pub struct AffineLink {
    pub slope: f64,
    pub offsets: Vec<f64>,
}

/// Whether and how training converged.
#[derive(Clone, Copy)]
pub struct TrainingSummary {
    pub converged: bool,
    pub iterations: usize,
    pub objective: Option<f64>,
}

impl TrainingSummary {
    /// The summary of several problems together.
    fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let nothing = Self { converged: true, iterations: 0, objective: Some(0.0) };
        parts.into_iter().fold(nothing, |total, part| Self {
            converged: total.converged && part.converged,
            iterations: total.iterations.saturating_add(part.iterations),
            objective: total.objective.zip(part.objective).map(|(total, part)| total + part),
        })
    }

    fn warn(self, step: &str, remedy: &str, job: &Job) {
        if !self.converged {
            job.warn(format!("`{step}` stopped before it converged: {remedy}"));
        }
    }

    /// Nothing is known of how another program's model was trained, and its objective is NaN.
    fn report(self, report: &mut Report) {
        if self.iterations == 0 && self.objective.is_some_and(f64::is_nan) {
            return;
        }
        report.put("converged", self.converged);
        report.put("iterations", self.iterations);
        if let Some(objective) = self.objective {
            report.put("objective", objective);
        }
    }
}
