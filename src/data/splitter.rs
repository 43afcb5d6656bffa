//! The interface for dividing rows into training and test sets.

use std::borrow::Cow;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use super::{Data, Grouping};
use crate::base::{Job, Result};

/// A step that holds out rows during a fit derives its splitter from the one that chose the fit's rows, so the same
/// rule applies at every level of nesting.
pub trait Splitter: Send + Sync {
    fn splits(&self, rows: &RowInfo, random: &mut ChaCha8Rng, job: &Job) -> Result<Splits>;

    /// The splitter for up to `folds` inner folds of one of its training sets, as in a search or in calibration.
    fn inner(&self, folds: usize) -> Arc<dyn Splitter>;

    /// The splitter that holds out this `fraction` of a training set for early stopping.
    fn early_stopping(&self, fraction: f64) -> Arc<dyn Splitter>;
}

pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Split {
    /// Trains on all the rows of positive weight, and tests none.
    pub fn training_only(data: &Data) -> Self {
        Self { train: data.with_positive_weight(0..data.rows()), test: Vec::new() }
    }
}

/// A training set is made only when it is needed, as those of leave-one-out would take memory in rows².
pub struct Splits {
    tests: Vec<Vec<usize>>,
    train: TrainingRowsOf,
}

/// Gives a split's training rows from its test rows.
type TrainingRowsOf = Box<dyn Fn(&[usize]) -> Vec<usize> + Send + Sync>;

impl Splits {
    pub fn new(
        tests: Vec<Vec<usize>>,
        train: impl Fn(&[usize]) -> Vec<usize> + Send + Sync + 'static,
    ) -> Self {
        Self { tests, train: Box::new(train) }
    }

    pub fn one(Split { train, test }: Split) -> Self {
        Self::new(vec![test], move |_| train.clone())
    }

    /// The test rows of each split.
    pub fn tests(&self) -> &[Vec<usize>] {
        &self.tests
    }

    pub fn count(&self) -> usize {
        self.tests.len()
    }

    pub fn get(&self, index: usize) -> Split {
        Split { train: (self.train)(&self.tests[index]), test: self.tests[index].clone() }
    }
}

/// The rows to divide, without their features.
pub struct RowInfo<'a> {
    /// Their indices, in ascending order. In a bootstrap sample they repeat.
    pub rows: &'a [usize],
    /// The class of each row, by its index. A row of weight 0 has none.
    pub classes: Vec<Option<u32>>,
    pub class_names: Cow<'a, [String]>,
    pub grouping: Option<Cow<'a, Grouping>>,
    /// The name of the column of groups.
    pub group_column: Option<&'a str>,
    /// The time of each row, by its index, if the data has one.
    pub times: Option<Cow<'a, [f64]>>,
    /// How many rows each stands for, likewise.
    pub counts: Option<&'a [f64]>,
}

impl<'a> RowInfo<'a> {
    pub fn of(data: &'a Data, rows: &'a [usize]) -> Result<Self> {
        let (labels, mut classes) = (data.require_labels()?, vec![None; data.rows()]);
        for &row in rows.iter().filter(|&&row| data.weight(row) > 0.0) {
            classes[row] = Some(labels.require(row)? as u32);
        }
        Ok(Self {
            rows,
            classes,
            class_names: Cow::Borrowed(&labels.column.levels),
            grouping: data.grouping.as_ref().map(Cow::Borrowed),
            group_column: data.groups.as_ref().map(|groups| groups.name.as_str()),
            times: data.time.as_ref().map(|time| Cow::Borrowed(&time.values[..])),
            counts: data.weights.counts.as_ref().map(|counts| &counts.values[..]),
        })
    }

    /// Rows with the same group id are never separated.
    pub fn group_id(&self, row: usize) -> usize {
        self.grouping.as_ref().map_or(row, |grouping| grouping.group_ids[row] as usize)
    }

    pub fn with_positive_weight(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().copied().filter(|&row| self.classes[row].is_some())
    }

    /// What is assigned to the folds, as messages call it.
    pub fn unit(&self) -> &'static str {
        self.grouping.as_deref().map_or("row", Grouping::noun)
    }
}
