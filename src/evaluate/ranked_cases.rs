//! The cases of two classes in order of their scores, with repeats and rounds pooled.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array2;

use super::operating_points::{OperatingPoint, ScoredRow, operating_points_of_sorted, sort_by_score};
use super::{Evaluation, LabelSource, Predictions, RowMetadata, Scores};
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::data::{ClassIndex, Classes, LevelIndex};

pub struct RankedCases<'a> {
    pub evaluation: &'a Evaluation<'a>,
    /// With their rows, from the highest score down. A row's cases share its weight.
    pub cases: Vec<(ScoredRow, usize)>,
}

impl<'a> RankedCases<'a> {
    /// `verb` is what needs them.
    pub fn by_score(evaluation: &'a Evaluation<'a>, verb: &str, job: &Job) -> Result<Self> {
        if !evaluation.predictions.has_scores() {
            return Err(Error::argument(format!("`{verb}` needs scores, and these are only labels"))
                .with_remedy("use `evaluate`"));
        }
        Self::new(evaluation, |line| evaluation.predictions.scores.values[[line, 0]], verb, job)
    }

    /// Another tool's scores are taken as probabilities if they all lie from 0 to 1.
    pub fn by_probability(evaluation: &'a Evaluation<'a>, verb: &str, job: &Job) -> Result<Self> {
        let predictions = evaluation.predictions;
        match (&predictions.scores.probabilities, predictions.classes.positive) {
            (Some(all), Some(positive)) => Self::new(evaluation, |line| all[[line, positive]], verb, job),
            _ if evaluation.has_probabilities() => Self::by_score(evaluation, verb, job),
            _ => {
                Err(Error::argument(format!("`{verb}` needs probabilities, and these predictions have none"))
                    .with_remedy(match predictions.is_imported {
                        true => "give `scores` a column of numbers from 0 to 1",
                        false => "put `calibrate` after the learner",
                    }))
            }
        }
    }

    fn new(
        evaluation: &'a Evaluation<'a>,
        score: impl Fn(usize) -> f64,
        verb: &str,
        job: &Job,
    ) -> Result<Self> {
        if let Some(class) = evaluation.only_class() {
            return Err(Error::data(format!("every row is of the class {}", quoted(class)))
                .with_remedy(format!("`{verb}` needs rows of both classes")));
        }
        let (predictions, rows) = (evaluation.predictions, evaluation.predictions.rows());
        job.check_memory(150.0 * rows as f64, &format!("`{verb}` of {rows} rows"))?;
        let ranked = |case: super::cases::EvaluatedCase| {
            let (positive, weight) =
                (Some(case.truth()) == predictions.classes.positive, evaluation.case_weight(case.row()));
            (ScoredRow { score: score(case.line()), positive, weight }, case.row())
        };
        let mut cases: Vec<_> = evaluation.cases().map(ranked).collect();
        sort_by_score(&mut cases, |(case, _)| case);
        Ok(Self { evaluation, cases })
    }

    pub fn positive(&self) -> &'a str {
        self.evaluation.predictions.classes.score_column_name(0)
    }

    pub fn operating_points(&self) -> Vec<OperatingPoint> {
        operating_points_of_sorted(self.cases.iter().map(|&(case, _)| case))
    }
}

impl Evaluation<'_> {
    pub fn has_probabilities(&self) -> bool {
        let predictions = self.predictions;
        let is_probability = |line: usize| (0.0..=1.0).contains(&predictions.scores.values[[line, 0]]);
        predictions.scores.probabilities.is_some()
            || (predictions.is_imported
                && predictions.has_scores()
                && self.cases().all(|case| is_probability(case.line())))
    }
}

impl Predictions {
    /// The predictions of one `class` against all the others. It may be left out if there are only two.
    pub(crate) fn one_vs_rest(&self, class: Option<&str>, verb: &str) -> Result<Cow<'_, Self>> {
        let names = &self.classes.names;
        let Some(name) = class else {
            let needs_class =
                |error: Error| error.with_remedy("name one with `class=`, to set it against the rest");
            return self
                .classes
                .require_two(&quoted(verb))
                .map_err(needs_class)
                .map(|()| Cow::Borrowed(self));
        };
        let class = ClassIndex::new(names).find(name).ok_or_else(|| {
            Error::argument(format!("there is no class {}", quoted(name))).with_remedy(suggest(
                name,
                names.iter().map(String::as_str),
                "the classes are",
            ))
        })?;
        if self.classes.positive == Some(class) || !self.has_scores() {
            return Ok(Cow::Borrowed(self));
        }
        let (index, rest) = (LevelIndex::new(names), format!("not {}", names[class]));
        let side = |level: &str| if index.find(level) == Some(class) { &names[class] } else { &rest }.clone();
        let truth = self.metadata.truth.clone().map(|truth| truth.map_levels(side));
        let values = Array2::from_shape_fn((self.rows(), 1), |(line, _)| match self.classes.positive {
            Some(_) if self.is_imported => 1.0 - self.scores.values[[line, 0]],
            Some(_) => -self.scores.values[[line, 0]],
            None => self.scores.values[[line, class]],
        });
        let probabilities = self.scores.probabilities.as_ref().map(|all| {
            Array2::from_shape_fn((self.rows(), 2), |(line, side)| {
                [1.0 - all[[line, class]], all[[line, class]]][side]
            })
        });
        let (classes, scores) = (
            Classes { names: vec![rest.clone(), names[class].clone()], positive: Some(1) },
            Scores { probabilities, ..Scores::plain(values) },
        );
        let metadata = Arc::new(RowMetadata { truth, ..(*self.metadata).clone() });
        Ok(Cow::Owned(Self {
            refits: self.refits.clone(),
            is_imported: self.is_imported,
            are_of_training_rows: self.are_of_training_rows,
            ..Self::new(metadata, classes, scores, LabelSource::Absent)
        }))
    }
}
