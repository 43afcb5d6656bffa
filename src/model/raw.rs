//! Scoring raw rows one at a time, with no threads, and no allocation once warm. The bits are those of `predict`.

use ndarray::{Array1, ArrayView1, ArrayViewMut1, Axis};

use super::Model;
use crate::base::wording::{counted, format_number, quoted};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{RESERVED_ENTRIES, Row, Sparse};
use crate::data::{ColumnType, Data, Features, SparseMatrix, UNSEEN};
use crate::evaluate::checked_cost;
use crate::steps::learn::Classifier;

/// The results of a call to [`score_rows`](crate::score_rows), and the space that the next one reuses.
#[derive(Default)]
pub struct Scorer {
    scores: Vec<f64>,
    probabilities: Vec<f64>,
    labels: Vec<usize>,
    input: InputBuffers,
    scratch: Option<RowScratch>,
}

/// Raw rows, in the model's columns.
#[derive(Clone, Copy)]
pub enum RawRows<'a> {
    /// Row after row, and the length of each.
    Dense(&'a [f64], usize),
    Sparse(&'a SparseMatrix<'a>),
}

/// Where a row is put in order, and gets NaN for the numbers that meant missing in training.
#[derive(Default)]
struct InputBuffers {
    order: Vec<usize>,
    sparse: [Sparse; 2],
    dense: [Vec<f64>; 2],
}

impl RawRows<'_> {
    fn shape(self) -> Result<(usize, usize)> {
        match self {
            Self::Dense(values, width) if values.len().is_multiple_of(width) => {
                Ok((values.len() / width.max(1), width))
            }
            Self::Dense(values, width) => {
                Err(Error::argument(format!("{} values are not whole rows of {width}", values.len())))
            }
            Self::Sparse(matrix) => matrix.checked_shape_by_rows(),
        }
    }
}

impl InputBuffers {
    /// The row `at`, as the `model` reads it.
    fn row<'a>(&'a mut self, rows: RawRows<'a>, at: usize, model: &Model) -> Result<Row<'a>> {
        let (schema, Self { order, sparse: [sorted, known_entries], dense: [cells, known_cells] }) =
            (&model.schema, self);
        let width = schema.columns.len();
        let row = match rows {
            RawRows::Dense(values, _) => Row::Dense(&values[at * width..][..width]),
            RawRows::Sparse(matrix) => {
                order.clear();
                order.reserve(width.min(RESERVED_ENTRIES));
                sorted.refill(width, |out| matrix.push_line(at, order, out));
                if schema.suits_sparse_rows {
                    sorted.row(0)
                } else {
                    Row::Dense(sorted.row(0).dense_in(width, cells))
                }
            }
        };
        model.check_raw(row, at)?;
        let known = row.entries().map(|(column, value)| (column, schema.known(column, value)));
        Ok(match row {
            _ if schema.rules.missing_numbers.is_empty() => row,
            Row::Dense(_) => {
                known_cells.clear();
                known_cells.extend(known.map(|(_, value)| value));
                Row::Dense(known_cells)
            }
            Row::Sparse(..) => {
                known_entries.refill(width, |out| known.for_each(|(column, value)| out.push(column, value)));
                known_entries.row(0)
            }
        })
    }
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

    pub(crate) fn score(&mut self, model: &Model, rows: RawRows, job: &Job) -> Result<()> {
        let (classes, wanted) = (&model.pipeline.classes, model.schema.columns.len());
        let ((count, width), columns) = (rows.shape()?, classes.score_columns());
        if width != wanted {
            return Err(Error::argument(format!(
                "the rows have {} and the model needs {wanted}",
                counted(width, "feature")
            ))
            .with_remedy("give the model's columns, in its order"));
        }
        let probabilities = if model.pipeline.has_probabilities() { classes.count() } else { 0 };
        if count * columns > self.scores.capacity() || count * probabilities > self.probabilities.capacity() {
            job.check_memory(count as f64 * (8 * (columns + probabilities + 1)) as f64, "the scores")?;
        }
        self.scores.resize(count * columns, 0.0);
        self.probabilities.resize(count * probabilities, 0.0);
        self.labels.clear();
        let scratch = self.scratch.get_or_insert_with(|| RowScratch::new(job.simd));
        for (at, scores) in self.scores.chunks_mut(columns).enumerate() {
            let row = self.input.row(rows, at, model)?;
            model.pipeline.score_row(row, scores, scratch, job)?;
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(model.explain(row, at, job));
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
        row: Row,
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
            checked_cost(row.get(column), name, at)
        };
        let [fp_cost, fn_cost] = costs.column_names().map(|name| name.map_or(Ok(1.0), cost));
        Ok(classes.target_index(usize::from(decision.margin(scores[0], [fp_cost?, fn_cost?]) >= 0.0)))
    }

    /// Refuses what no [`Data`] could hold.
    fn check_raw(&self, row: Row, at: usize) -> Result<()> {
        for (column, value) in row.entries().map(|(column, value)| (&self.schema.columns[column], value)) {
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

    /// The error that `predict` gives for a `row`, which is number `at`.
    fn explain(&self, row: Row, at: usize, job: &Job) -> Error {
        let columns = self.schema.columns.clone();
        let alone = Array1::from(row.to_dense(columns.len()).into_owned()).insert_axis(Axis(0));
        let data = Data::of_features(Features::new(columns, alone), self.schema.naming);
        match self.score(&data, &[0], job) {
            Err(error) => error.with_row_named(|_| Some(format!("row {}", at + 1))),
            Ok(_) => Error::internal("a row fails alone but not in a batch"),
        }
    }
}
