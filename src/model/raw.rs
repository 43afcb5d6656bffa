//! Scoring raw rows one at a time, with no threads, and no allocation once warm. The bits are those of `predict`.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use super::Model;
use crate::base::wording::{counted, format_number, quoted};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::data::{ColumnType, Data, Features, UNSEEN};
use crate::evaluate::checked_cost;
use crate::steps::learn::Classifier;

/// The results of a call to [`score_rows`](crate::score_rows), and the space that the next one reuses.
#[derive(Default)]
pub struct Scorer {
    scores: Vec<f64>,
    probabilities: Vec<f64>,
    labels: Vec<usize>,
    /// The row, with NaN for the numbers that meant missing in training.
    known: Vec<f64>,
    scratch: Option<RowScratch>,
}

impl Scorer {
    /// Row after row, as in [`Predictions::scores`](crate::Predictions::scores).
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// Row after row, one for each class. Empty if the model gives none.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// Each row's label, as a position among the model's classes.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    pub(crate) fn score(&mut self, model: &Model, values: &[f64], width: usize, job: &Job) -> Result<()> {
        let (classes, wanted) = (&model.pipeline.classes, model.schema.columns.len());
        if !values.len().is_multiple_of(width) {
            return Err(Error::argument(format!("{} values are not whole rows of {width}", values.len())));
        }
        if width != wanted {
            return Err(Error::argument(format!(
                "the rows have {} and the model needs {wanted}",
                counted(width, "feature")
            ))
            .with_remedy("give the model's columns, in its order"));
        }
        let (count, columns) = (values.len() / width, classes.score_columns());
        let probabilities = if model.pipeline.has_probabilities() { classes.count() } else { 0 };
        if count * columns > self.scores.capacity() || count * probabilities > self.probabilities.capacity() {
            job.check_memory(count as f64 * (8 * (columns + probabilities + 1)) as f64, "the scores")?;
        }
        self.scores.resize(count * columns, 0.0);
        self.probabilities.resize(count * probabilities, 0.0);
        self.labels.clear();
        let scratch = self.scratch.get_or_insert_with(|| RowScratch::new(job.simd));
        for (at, (row, scores)) in values.chunks(width).zip(self.scores.chunks_mut(columns)).enumerate() {
            model.check_raw(row, at)?;
            let row = if model.schema.rules.missing_numbers.is_empty() {
                row
            } else {
                self.known.clear();
                self.known
                    .extend(row.iter().enumerate().map(|(column, &value)| model.schema.known(column, value)));
                &self.known
            };
            model.pipeline.score_row(row, scores, scratch, job)?;
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(model.explain(values, at, job));
            }
            let scores = ArrayView1::from(&*scores);
            if probabilities > 0 {
                let out = ArrayViewMut1::from(&mut self.probabilities[at * probabilities..][..probabilities]);
                let [pairs, scratch] = &mut scratch.buffers;
                model.pipeline.decision.link.fill_probabilities(
                    scores,
                    ArrayView1::from(&*pairs),
                    classes,
                    out,
                    scratch,
                );
            }
            let own = ArrayView1::from(&self.probabilities[at * probabilities..][..probabilities]);
            self.labels.push(model.label_raw(row, at, scores, own)?);
        }
        Ok(())
    }
}

impl Model {
    /// The label of a `row`, which is number `at`.
    fn label_raw(
        &self,
        row: &[f64],
        at: usize,
        scores: ArrayView1<f64>,
        probabilities: ArrayView1<f64>,
    ) -> Result<usize> {
        let (classes, decision) = (&self.pipeline.classes, &self.pipeline.decision);
        let Some(costs) = decision.costs.as_ref().filter(|_| decision.weighs_costs()) else {
            return Ok(classes.label(scores, decision.threshold));
        };
        if let Some(label) = decision.cheapest_label(probabilities) {
            return Ok(label);
        }
        let cost = |name: &str| {
            let column =
                self.schema.columns.iter().position(|column| column.name == name).ok_or_else(|| {
                    Error::argument(format!(
                        "the model's labels need the costs in {}, which is not a feature",
                        quoted(name)
                    ))
                    .with_remedy("make data of the columns, and use `predict`")
                })?;
            checked_cost(row[column], name, at)
        };
        let [fp_cost, fn_cost] = costs.column_names().map(|name| name.map_or(Ok(1.0), cost));
        Ok(classes.target_index(usize::from(decision.margin(scores[0], [fp_cost?, fn_cost?]) >= 0.0)))
    }

    /// Refuses what no [`Data`] could hold.
    fn check_raw(&self, row: &[f64], at: usize) -> Result<()> {
        for (column, &value) in self.schema.columns.iter().zip(row) {
            let remedy = match column.column_type {
                ColumnType::Number | ColumnType::Date if !value.is_infinite() => continue,
                ColumnType::Text => {
                    return Err(Error::argument(format!(
                        "the model reads text in {}, which a row of numbers cannot hold",
                        quoted(&column.name)
                    ))
                    .with_remedy("make data of the columns, and use `predict`"));
                }
                ColumnType::Category(_) if value == UNSEEN => continue,
                _ if value.is_nan() || (value.fract() == 0.0 && column.level(value).is_some()) => continue,
                ColumnType::Number | ColumnType::Date => "use a finite number, or NaN if it is missing",
                ColumnType::Indicator => "use 0 or 1",
                ColumnType::Category(_) => {
                    "give the `code` of one of the model's levels, -1 for another level, or NaN if it is missing"
                }
            };
            let message = format!("row {} has {} in {}", at + 1, format_number(value), quoted(&column.name));
            return Err(Error::data(message).with_remedy(remedy));
        }
        Ok(())
    }

    /// The error that `predict` gives for the row `at`.
    fn explain(&self, values: &[f64], at: usize, job: &Job) -> Error {
        let columns = self.schema.columns.clone();
        let rows = Array2::from_shape_fn((at + 1, columns.len()), |(row, column)| {
            values[row * columns.len() + column]
        });
        let data = Data::of_features(Features::new(columns, rows), self.schema.naming);
        self.score(&data, &[at], job)
            .err()
            .unwrap_or_else(|| Error::internal("a row fails alone but not in a batch"))
    }
}
