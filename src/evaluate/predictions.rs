//! Scores for rows, with all that is needed to judge them.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use crate::data::{Classes, Coded, Data};
use crate::report::{Layout, Table};

pub const RESAMPLED_WARNING: &str = "this data was resampled, so figures from it leak: its test rows are made from \
    its training rows. Validate on the original data, with the sampler inside the recipe";

/// One row of scores for each row of some data, in its order. It never changes once made.
#[derive(Clone)]
pub struct Predictions {
    pub(crate) classes: Classes,
    pub(crate) scores: Array2<f64>,
    /// ‖w‖ for each row's model, where that is a hyperplane.
    pub(crate) normal_lengths: Option<Vec<f64>>,
    pub(crate) folds: Option<Vec<usize>>,
    pub(crate) truth: Option<Coded>,
    pub(crate) weights: Vec<f64>,
    pub(crate) resampled: bool,
    ids: Option<Coded>,
}

impl Predictions {
    pub(crate) fn new(data: &Data, truth: Option<Coded>, classes: Classes, scores: Array2<f64>) -> Self {
        let (weights, resampled, ids) = (data.all_weights(), data.origins.is_some(), data.ids.clone());
        Self { classes, scores, normal_lengths: None, folds: None, truth, weights, resampled, ids }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.scores.nrows()
    }

    /// The model's classes, in order.
    pub fn classes(&self) -> &[String] {
        &self.classes.names
    }

    /// For two classes one column, larger meaning more positive; for more, one column for each class.
    pub fn scores(&self) -> ArrayView2<'_, f64> {
        self.scores.view()
    }

    /// Each row's label, as a position in [`classes`](Self::classes). A row has none, and NaN for its scores,
    /// only if it has weight 0 and [`cv`](crate::cv) could not score it.
    pub fn labels(&self) -> impl Iterator<Item = Option<usize>> {
        (0..self.rows()).map(|row| self.known_label(row))
    }

    fn known_label(&self, row: usize) -> Option<usize> {
        (!self.scores.row(row).iter().any(|score| score.is_nan())).then(|| self.label(row, 0.0))
    }

    /// The positive class if the score reaches `threshold`; with more classes, the first of highest score.
    pub(crate) fn label(&self, row: usize, threshold: f64) -> usize {
        let scores = self.scores.row(row);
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
        for (scores, class) in self.scores.columns().into_iter().zip(&self.classes.names) {
            let name =
                if self.classes.positive.is_some() { "score".into() } else { format!("score_{class}") };
            table.put(&name, rows().map(|row| scores[row]));
        }
        if let Some(lengths) = &self.normal_lengths {
            table.put("distance", rows().map(|row| self.scores[[row, 0]] / lengths[row]));
        }
        if let Some(folds) = &self.folds {
            table.put("fold", rows().map(|row| folds[row] + 1));
        }
        table
    }
}
