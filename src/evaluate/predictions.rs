//! Scores for rows, with all that is needed to judge them.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use super::{Costs, Scores};
use crate::data::{Classes, Coded, Data};
use crate::report::{Layout, Table};

pub const RESAMPLED_WARNING: &str = "this data was resampled, so figures from it leak: its test rows were made or \
    chosen by the sampler. Validate on the original data, with the sampler inside the recipe";

/// One row of scores for each row of some data, in its order. It never changes once made.
#[derive(Clone)]
pub struct Predictions {
    pub(crate) classes: Classes,
    pub(crate) scores: Scores,
    pub(crate) folds: Option<Vec<usize>>,
    /// One for each fold, or else just one.
    pub(crate) thresholds: Vec<f64>,
    /// Those of the recipe's `threshold`.
    pub(crate) costs: Option<Costs>,
    pub(crate) truth: Option<Coded>,
    pub(crate) weights: Vec<f64>,
    pub(crate) resampled: bool,
    pub(crate) ids: Option<Coded>,
}

impl Predictions {
    pub(crate) fn new(data: &Data, truth: Option<Coded>, classes: Classes, scores: Scores) -> Self {
        let (weights, resampled, ids) = (data.all_weights(), data.sources.is_some(), data.ids.clone());
        Self {
            classes,
            scores,
            folds: None,
            thresholds: vec![0.0],
            costs: None,
            truth,
            weights,
            resampled,
            ids,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.scores.values.nrows()
    }

    /// The model's classes, in order.
    pub fn classes(&self) -> &[String] {
        &self.classes.names
    }

    /// For two classes one column, larger meaning more positive; for more, one column for each class.
    pub fn scores(&self) -> ArrayView2<'_, f64> {
        self.scores.values.view()
    }

    /// One column for each class, if the model gives probabilities.
    pub fn probabilities(&self) -> Option<ArrayView2<'_, f64>> {
        self.scores.probabilities.as_ref().map(|all| all.view())
    }

    /// Each row's label, as a position in [`classes`](Self::classes). A row has none, and NaN for its scores,
    /// only if it has weight 0 and [`cv`](crate::cv) could not score it.
    pub fn labels(&self) -> impl Iterator<Item = Option<usize>> {
        (0..self.rows()).map(|row| self.known_label(row))
    }

    fn known_label(&self, row: usize) -> Option<usize> {
        (!self.scores.values.row(row).iter().any(|score| score.is_nan()))
            .then(|| self.label(row, self.threshold(row)))
    }

    /// That of the model which scored the row.
    pub(crate) fn threshold(&self, row: usize) -> f64 {
        self.thresholds[self.folds.as_ref().map_or(0, |folds| folds[row])]
    }

    /// The positive class if the score reaches `threshold`; with more classes, the first of highest score.
    pub(crate) fn label(&self, row: usize, threshold: f64) -> usize {
        let scores = self.scores.values.row(row);
        match self.classes.positive {
            Some(_) => self.classes.turned(usize::from(scores[0] >= threshold)),
            None => {
                (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or_default()
            }
        }
    }

    pub(crate) fn table(&self, rows: Range<usize>) -> Table {
        let rows = || rows.clone();
        let mut table = Table::new().laid_out(Layout::Whole).with_column("row", rows().map(|row| row + 1));
        for (name, coded) in [("id", &self.ids), ("truth", &self.truth)] {
            if let Some(coded) = coded {
                table.put(name, rows().map(|row| coded.text(row)));
            }
        }
        table.put("label", rows().map(|row| Some(&self.classes.names[self.known_label(row)?])));
        let by_class = |table: &mut Table, stem: &str, values: &Array2<f64>| {
            for (values, class) in values.columns().into_iter().zip(&self.classes.names) {
                let name =
                    if self.classes.positive.is_some() { stem.into() } else { format!("{stem}_{class}") };
                table.put(&name, rows().map(|row| values[row]));
            }
        };
        by_class(&mut table, "score", &self.scores.values);
        if let Some(probabilities) = &self.scores.probabilities {
            for (column, class) in probabilities.columns().into_iter().zip(&self.classes.names) {
                table.put(&format!("p_{class}"), rows().map(|row| column[row]));
            }
        }
        if let Some(distances) = &self.scores.distances {
            by_class(&mut table, "distance", distances);
        }
        if self.scores.are_claims {
            table.put("ambiguous", rows().map(|row| self.scores.is_ambiguous(row)));
        }
        if let Some(folds) = &self.folds {
            table.put("fold", rows().map(|row| folds[row] + 1));
        }
        table
    }
}
