//! What a fit of some candidates is given, and what it gives back.

use std::sync::Arc;

use super::FittedPipeline;
use crate::base::{ErrorKind, Job, Result};
use crate::data::{Classes, Data, Split, Splitter, TrainingSet, UnseenValues};
use crate::evaluate::Scores;
use crate::steps::decide::Decision;
use crate::steps::decide::recalibration::RemovedRows;

/// The rows to fit to, and those to score. No other row of the data reaches any step.
#[derive(Clone, Copy)]
pub struct FitTask<'a> {
    pub data: &'a Data,
    /// Its training rows have positive weights, ascend, and may repeat.
    pub split: &'a Split,
    /// The one that made the split.
    pub splitter: &'a Arc<dyn Splitter>,
    /// The training rows, if they are gathered already.
    pub gathered: Option<&'a TrainingSet>,
}

impl<'a> FitTask<'a> {
    pub fn new(data: &'a Data, split: &'a Split, splitter: &'a Arc<dyn Splitter>) -> Self {
        Self { data, split, splitter, gathered: None }
    }

    pub(super) fn training_set(&self, job: &Job) -> Result<TrainingSet> {
        let gather =
            || TrainingSet::gather(self.data, self.split.train.iter().copied(), self.splitter.clone(), job);
        self.gathered.cloned().map_or_else(gather, Ok)
    }

    /// The positive class's share of the weight of the training rows.
    pub(super) fn prevalence(&self) -> Result<f64> {
        let (rows, mut totals) = (&self.split.train, [0.0; 2]);
        let targets = TrainingSet::classes_of(self.data, rows)?.1;
        rows.iter()
            .zip(targets)
            .for_each(|(&row, target)| totals[usize::from(target == 1)] += self.data.weights.total(row));
        Ok(totals[1] / (totals[0] + totals[1]))
    }

    pub(super) fn classes(&self) -> Result<Classes> {
        Ok(TrainingSet::classes_of(self.data, &self.split.train)?.0)
    }
}

/// What is kept of a candidate.
#[derive(Clone)]
pub struct CandidateFit {
    pub classes: Classes,
    pub decision: Decision,
    pub has_probabilities: bool,
    /// Of the test rows, with no probabilities until the decision is final.
    pub scores: Scores,
    pub unseen: UnseenValues,
    /// If they were wanted, and there are any.
    pub removed: Option<RemovedRows>,
    /// Only for a lone candidate, so that a search holds few at once.
    pub pipeline: Option<FittedPipeline>,
}

/// One result for each candidate: that one cannot be fitted does not end a search.
pub type PerCandidate<T> = Vec<Result<T>>;

/// If every candidate failed, the first one's error is that of the whole.
pub fn require_any<T>(results: PerCandidate<T>) -> Result<PerCandidate<T>> {
    match &results[..] {
        [Err(first), ..] if results.iter().all(Result::is_err) => Err(first.clone()),
        _ => Ok(results),
    }
}

/// The outer error ends a search. The inner one is only a candidate's.
pub fn recoverable<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error)
            if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Internal)
                || error.is_out_of_memory() =>
        {
            Err(error)
        }
        result => Ok(result),
    }
}

/// In bytes. A fit holds a few copies of its rows: selected, transformed, resampled and encoded.
pub fn memory_per_fit(data: &Data, rows: usize) -> f64 {
    6.0 * rows as f64 * size_of::<f64>() as f64 * data.features.encoded_values_per_row()
}

/// Refuses so many `fits`, which score so many `rows` in all, unless their scores fit in memory. `what` asks for them.
pub fn check_memory_for_folds(fits: f64, rows: f64, classes: &Classes, what: &str, job: &Job) -> Result<()> {
    let (per_fit, per_row) = (700 + 64 * classes.count(), 64 + 40 * classes.count());
    job.check_memory(fits * per_fit as f64 + rows * per_row as f64, &format!("the scores of {what}"))
}

/// As [`memory_per_fit`], of a fit to a whole training `set`.
pub fn memory_per_set(set: &TrainingSet) -> f64 {
    6.0 * set.rows() as f64 * size_of::<f64>() as f64 * set.features.encoded_values_per_row()
}
