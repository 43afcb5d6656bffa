//! Scores and labels for rows, with everything needed to evaluate them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::{ClaimRule, Costs, Reasons, Refits, RowMetadata, Scores};
use crate::data::{Classes, DataColumn, Features, longest, unused_name};
use crate::report::Table;

/// Scores and labels for the rows of some data, in its order. It never changes once made.
///
/// After [`cv`](crate::cv) with repeats, or [`bootstrap`](crate::bootstrap), it holds the tested rows of one
/// repeat or round after another; [`show_predictions`](crate::show_predictions) says which they are.
#[derive(Clone)]
pub struct Predictions {
    pub(crate) classes: Classes,
    pub(crate) metadata: Arc<RowMetadata>,
    /// These have one line for each time that a row was scored.
    pub(crate) scores: Scores,
    pub(crate) labelling: LabelSource,
    /// Without refits, line i is the prediction for row i.
    pub(crate) refits: Option<Refits>,
    /// The costs given to `cv` or `bootstrap`, or else those of the recipe's `threshold`.
    pub(crate) costs: Option<Costs>,
    /// Whether another tool made them, so that the direction of the scores is uncertain.
    pub(crate) is_imported: bool,
    /// Whether the model was trained on these rows.
    pub(crate) are_of_training_rows: bool,
    /// The columns that `keep=` named, for each of the user's rows.
    pub(crate) kept: Option<Features>,
    pub(crate) reasons: Option<Reasons>,
}

#[derive(Clone)]
pub enum LabelSource {
    /// Labels come from the scores, with a threshold for each refit, or else a single one.
    Thresholds(Vec<f64>),
    /// The predicted class of each line: another tool's, or the one of least expected cost.
    Given(Vec<Option<u32>>),
    Absent,
}

impl Predictions {
    pub(crate) fn new(
        metadata: Arc<RowMetadata>,
        classes: Classes,
        scores: Scores,
        labelling: LabelSource,
    ) -> Self {
        Self {
            classes,
            metadata,
            scores,
            labelling,
            refits: None,
            costs: None,
            is_imported: false,
            are_of_training_rows: false,
            kept: None,
            reasons: None,
        }
    }

    /// The number of rows, counting each once for every repeat or round that tested it.
    pub fn rows(&self) -> usize {
        self.scores.values.nrows()
    }

    /// The classes, in order.
    pub fn classes(&self) -> &[String] {
        &self.classes.names
    }

    /// Row after row: for two classes one score, larger meaning more positive, and for more, one for each class.
    /// Another tool's labels have none.
    pub fn scores(&self) -> &[f64] {
        row_major(&self.scores.values)
    }

    /// Row after row, one for each class, if the model gives probabilities.
    pub fn probabilities(&self) -> Option<&[f64]> {
        self.scores.probabilities.as_ref().map(row_major)
    }

    /// Each row's label, as a position in [`classes`](Self::classes). Another tool's scores have none without
    /// a threshold. A row of weight 0 that could not be scored has none, and NaN for its scores.
    pub fn labels(&self) -> impl Iterator<Item = Option<usize>> {
        (0..self.rows()).map(|line| self.known_label(line))
    }

    /// The most text that a line of its table can hold, in bytes.
    pub(crate) fn text_per_row(&self) -> usize {
        let own = [&self.metadata.ids, &self.metadata.truth, &self.metadata.groups]
            .into_iter()
            .flatten()
            .map(|categorical| longest(&categorical.levels));
        let kept = self.kept_columns().filter_map(|column| Some(longest(column.strings()?)));
        let reasons = self.reasons.iter().map(|reasons| {
            let longest_name = reasons.columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
            reasons.per_row * (longest_name + 2 * size_of::<crate::report::Value>())
        });
        longest(&self.classes.names) + own.chain(kept).chain(reasons).sum::<usize>()
    }

    pub(crate) fn kept_columns(&self) -> impl Iterator<Item = DataColumn<'_>> {
        self.kept.iter().flat_map(Features::data_columns)
    }

    pub(crate) fn has_scores(&self) -> bool {
        self.scores.values.ncols() > 0
    }

    #[inline]
    pub(crate) fn row(&self, line: usize) -> usize {
        self.refits.as_ref().map_or(line, |refits| refits.lines[line].row)
    }

    /// The lines of each repeat or round.
    pub(crate) fn passes(&self) -> Vec<Range<usize>> {
        self.refits.as_ref().map_or_else(|| std::iter::once(0..self.rows()).collect(), Refits::passes)
    }

    /// The threshold of the model that scored the line.
    #[inline]
    pub(crate) fn threshold(&self, line: usize) -> Option<f64> {
        let LabelSource::Thresholds(thresholds) = &self.labelling else { return None };
        Some(thresholds[self.refits.as_ref().map_or(0, |refits| refits.lines[line].refit)])
    }

    /// The predicted class of a line. A `threshold` overrides the model's.
    #[inline]
    pub(crate) fn label(&self, line: usize, threshold: Option<f64>) -> Option<usize> {
        if let (LabelSource::Given(labels), None) = (&self.labelling, threshold) {
            return labels[line].map(|label| label as usize);
        }
        Some(self.classes.label(self.scores.values.row(line), threshold.or_else(|| self.threshold(line))?))
    }

    fn known_label(&self, line: usize) -> Option<usize> {
        self.label(line, None).filter(|_| !self.scores.values.row(line).iter().any(|score| score.is_nan()))
    }

    pub(crate) fn table(&self, lines: Range<usize>) -> Table {
        self.table_after(0, lines)
    }

    /// For rows that come after so many `earlier` ones.
    pub(crate) fn table_after(&self, earlier: usize, lines: Range<usize>) -> Table {
        let lines = || lines.clone();
        let rows = || lines().map(|line| self.row(line));
        let user_row = |row: usize| self.metadata.user_row(row);
        let mut table =
            Table::new().in_full().with_column("row", rows().map(|row| earlier + user_row(row) + 1)).keyed();
        for (name, categorical) in [("id", &self.metadata.ids), ("truth", &self.metadata.truth)] {
            if let Some(categorical) = categorical {
                table.put(name, rows().map(|row| categorical.text(row)));
            }
        }
        table.put("label", lines().map(|line| Some(&self.classes.names[self.known_label(line)?])));
        let by_class = |table: &mut Table, stem: &str, values: &Array2<f64>| {
            for (values, class) in values.columns().into_iter().zip(&self.classes.names) {
                let name =
                    if self.classes.positive.is_some() { stem.into() } else { format!("{stem}_{class}") };
                table.put(&name, lines().map(|line| values[line]));
            }
        };
        by_class(&mut table, "score", &self.scores.values);
        if let Some(probabilities) = &self.scores.probabilities {
            for (column, class) in probabilities.columns().into_iter().zip(&self.classes.names) {
                table.put(&format!("p_{class}"), lines().map(|line| column[line]));
            }
        }
        if let Some(distances) = &self.scores.distances {
            by_class(&mut table, "distance", distances);
        }
        if self.scores.claims == Some(ClaimRule::Residual) {
            table.put("ambiguous", lines().map(|line| self.scores.ambiguity(line) >= 0.0));
        }
        self.reasons.iter().for_each(|reasons| reasons.put_columns(&mut table, lines()));
        if let Some(refits) = &self.refits {
            refits.put_numbers(&mut table, lines().map(|line| refits.lines[line].refit));
        }
        if let Some(groups) = &self.metadata.groups {
            table.put("group", rows().map(|row| groups.text(row)));
        }
        for (name, column) in
            [("weight", &self.metadata.weights.weights), ("count", &self.metadata.weights.counts)]
        {
            if let Some(column) = column {
                table.put(name, rows().map(|row| column.values[row]));
            }
        }
        let mut taken: HashSet<String> = table.columns().map(|(name, _)| name.into()).collect();
        for column in self.kept_columns() {
            table.put(
                &unused_name(column.name.into(), &mut taken),
                rows().map(|row| column.cell(user_row(row))),
            );
        }
        table
    }
}

fn row_major(matrix: &Array2<f64>) -> &[f64] {
    matrix.as_slice().expect("a matrix in standard layout")
}
