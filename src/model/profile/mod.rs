//! What a model keeps of its training rows, to explain scores and to notice drift. It holds no row.

mod distribution;
mod drift;
mod range_check;

use distribution::Distribution;
pub use drift::Drift;
use rand::seq::SliceRandom;

use super::Model;
use crate::base::{Error, Job, Result, Stream};
use crate::compute::linalg::ColumnView;
use crate::compute::trees::scramble;
use crate::data::{Column, ColumnType, Data, Features, pick};
use crate::persist::{SavedProfile, require};
use crate::pipeline::Pipeline;

#[derive(Clone)]
pub struct TrainingProfile {
    /// The effective number of rows behind the `columns`.
    rows: f64,
    /// By their ascending positions. A sparse column that is nearly always 0 has none, and text is known by its length.
    columns: Vec<(usize, Distribution)>,
    /// For each column of scores. They are out of fold if the fit held rows out.
    scores: Vec<Distribution>,
    score_rows: f64,
    pub mean_scores: Vec<f64>,
    /// If the score is a sum of a term for each column, their means.
    pub mean_terms: Option<Vec<f64>>,
    /// Whether the learner saw other rows or weights than these.
    pub is_rebalanced: bool,
    /// Those of the fit.
    pub warnings: Vec<String>,
}

/// Up to so many of the `rows`, spread evenly but not at a fixed stride.
pub fn spread_sample(rows: &[usize], most: usize) -> Vec<usize> {
    let (count, wanted) = (rows.len() as u64, most.min(rows.len()) as u64);
    let draw = |at: u64| {
        let (start, end) = (at * count / wanted, (at + 1) * count / wanted);
        rows[(start + (scramble(at) >> 32) % (end - start)) as usize]
    };
    (0..wanted).map(draw).collect()
}

/// Kish's effective number of the `rows`, or of their groups if those are many.
fn effective_size(data: &Data, rows: &[usize]) -> f64 {
    const MIN_GROUPS: f64 = 20.0;
    let total: f64 = rows.iter().map(|&row| data.weight(row)).sum();
    let of_groups = data.grouping.as_ref().map_or(0.0, |grouping| {
        let mut shares = vec![0.0; grouping.id_bound];
        rows.iter().for_each(|&row| shares[data.group_id(row)] += data.weight(row) / total);
        1.0 / shares.iter().map(|share| share * share).sum::<f64>()
    });
    let square = |&row: &usize| (data.weight(row) / total).powi(2) / data.weights.count(row);
    if of_groups >= MIN_GROUPS { of_groups } else { 1.0 / rows.iter().map(square).sum::<f64>() }
}

/// Every row's value in one column, or the length of its text.
fn values_of(features: &Features, view: &ColumnView, column: usize) -> Vec<f64> {
    let mut values = vec![0.0; features.rows()];
    match features.matrix() {
        matrix if matrix.is_sparse() => view.stored(column).for_each(|(row, value)| values[row] = value),
        matrix => values
            .iter_mut()
            .zip(matrix.stored().chunks_exact(matrix.width()))
            .for_each(|(value, row)| *value = row[column]),
    }
    if let Some(texts) = features.texts(&features.columns[column]) {
        values
            .iter_mut()
            .filter(|code| **code >= 0.0)
            .for_each(|code| *code = texts[*code as usize].len() as f64);
    }
    values
}

impl TrainingProfile {
    /// Of a `model` that the `recipe` made from the `data`. Without a recipe, the data only stands in for that.
    pub fn of(model: &Model, data: &Data, recipe: Option<&Pipeline>, job: &Job) -> Result<Self> {
        let all = data.with_positive_weight(0..data.rows());
        let sample = spread_sample(&all, ((1 << 19) / model.schema.columns.len()).clamp(1 << 11, 1 << 13));
        let ((features, _), weights) =
            (model.schema.conform(data, &sample, job)?, data.weights.scaled(sample.iter().copied()));
        let view = features.matrix().columns();
        let has_values = |&column: &usize| 100 * view.stored(column).len() >= sample.len();
        let ranges = ranges(data, &all, job)?;
        let columns = job.map((0..features.columns.len()).filter(has_values), |at| {
            let column = &features.columns[at];
            let mut own =
                Distribution::new(&values_of(&features, &view, at), &weights, column.levels().is_some());
            let is_same = data.features.columns.get(at).is_some_and(|own| own.is_number() && own == column);
            own.range = is_same.then(|| ranges[at]).filter(|[low, high]| low <= high);
            Ok((at, own))
        })?;

        let held_out = model.pipeline.learner.state.held_out_scores();
        let held_out = held_out
            .filter(|scores| scores.nrows() == all.len() && recipe.is_some_and(|own| !own.has_sampler()));
        let tested: Vec<usize> = held_out
            .iter()
            .flat_map(|scores| (0..all.len()).filter(|&at| scores[[at, 0]].is_finite()))
            .collect();
        let (scored, scores) = match held_out.filter(|_| !tested.is_empty()) {
            Some(scores) => {
                let places = spread_sample(&tested, 1 << 13);
                (pick(&all, &places), scores.select(ndarray::Axis(0), &places))
            }
            None => {
                let cost = model.cost_per_row() + 500.0 * model.pipeline.classes.score_columns() as f64;
                let scored = spread_sample(&all, ((2e6 / cost) as usize).max(1000));
                let scores = model.score(data, &scored, job)?.0.values;
                (scored, scores)
            }
        };
        let limit =
            if tested.is_empty() { f64::INFINITY } else { model.pipeline.learner.state.held_out_limit() };
        let weights = data.weights.scaled(scored.iter().copied());
        let total: f64 = weights.iter().sum();
        let mean = |scores: ndarray::ArrayView1<f64>| {
            scores.iter().zip(&weights).map(|(score, weight)| score * (weight / total)).sum()
        };
        Ok(Self {
            rows: effective_size(data, &sample),
            columns,
            scores: scores
                .columns()
                .into_iter()
                .map(|own| {
                    Distribution::new(
                        &Vec::from_iter(own.iter().map(|score| score.clamp(-limit, limit))),
                        &weights,
                        false,
                    )
                })
                .collect(),
            score_rows: effective_size(data, &scored),
            mean_scores: scores.columns().into_iter().map(mean).collect(),
            mean_terms: model.pipeline.mean_terms(&model.schema, data, &all, job)?,
            is_rebalanced: recipe.is_none_or(Pipeline::changes_class_balance),
            warnings: Vec::new(),
        })
    }

    /// So many synthetic `rows`, as a Latin hypercube: each column is spread as in training, independently of the others.
    /// Text is missing. They are stored as the features that they are `like`.
    pub fn background(&self, like: &Features, rows: usize, job: &Job) -> Result<Features> {
        let mut random = job.random(Stream::Background);
        let draw = |(at, own): &(usize, Distribution)| {
            let is_text = like.columns[*at].column_type == ColumnType::Text;
            let value =
                |row: usize| if is_text { f64::NAN } else { own.value_at((row as f64 + 0.5) / rows as f64) };
            let mut values: Vec<f64> = (0..rows).map(value).collect();
            values.shuffle(&mut random);
            (*at, values)
        };
        let columns: Vec<(usize, Vec<f64>)> = self.columns.iter().map(draw).collect();
        like.of_entries(rows, columns.len(), job, |row| {
            columns.iter().map(move |(at, values)| (*at, values[row]))
        })
    }

    pub fn save(&self) -> SavedProfile {
        SavedProfile {
            rows: self.rows,
            columns: self.columns.iter().map(|(at, own)| (*at, own.save())).collect(),
            scores: self.scores.iter().map(Distribution::save).collect(),
            score_rows: self.score_rows,
            mean_scores: self.mean_scores.clone(),
            mean_terms: self.mean_terms.clone(),
            is_rebalanced: self.is_rebalanced,
            warnings: self.warnings.clone(),
        }
    }

    /// Of a model of these `inputs`, with so many columns of scores.
    pub fn restore(saved: SavedProfile, inputs: &[Column], outputs: usize) -> Result<Self> {
        let SavedProfile {
            rows,
            columns,
            scores,
            score_rows,
            mean_scores,
            mean_terms,
            is_rebalanced,
            warnings,
        } = saved;
        require(columns.is_sorted_by(|a, b| a.0 < b.0) && columns.iter().all(|(at, _)| *at < inputs.len()))?;
        // Only a number may be left out, as 0 stands in for it.
        let has_strings = |column: &&Column| column.column_type.has_strings();
        require(
            inputs.iter().filter(has_strings).count()
                == columns.iter().map(|(at, _)| &inputs[*at]).filter(has_strings).count(),
        )?;
        require(
            [scores.len(), mean_scores.len()] == [outputs; 2]
                && mean_terms.iter().all(|own| own.len() == inputs.len()),
        )?;
        require([rows, score_rows].iter().all(|size| (1e-100..1e200).contains(size)))?;
        require(mean_scores.iter().chain(mean_terms.iter().flatten()).all(|mean| mean.is_finite()))?;
        let column = |(at, own): (usize, _)| {
            Ok((at, Distribution::restore(own, inputs[at].levels().map(|levels| levels.len()))?))
        };
        let columns = columns.into_iter().map(column).collect::<Result<_>>()?;
        let scores = scores.into_iter().map(|own| Distribution::restore(own, None)).collect::<Result<_>>()?;
        Ok(Self { rows, columns, scores, score_rows, mean_scores, mean_terms, is_rebalanced, warnings })
    }
}

/// The lowest and the highest value of each of the data's features, among some `rows`.
fn ranges(data: &Data, rows: &[usize], job: &Job) -> Result<Vec<[f64; 2]>> {
    const CHUNKS: usize = 8;
    let (matrix, width) = (data.features.matrix(), data.features());
    // A sparse column is taken to have a 0.
    let [low, high] = if matrix.is_sparse() { [0.0; 2] } else { [f64::MAX, f64::MIN] };
    let parts = job.map(rows.chunks(rows.len().div_ceil(CHUNKS).max(1 << 12)), |rows| {
        let (mut lows, mut highs) = (vec![low; width], vec![high; width]);
        job.simd.vectorized(
            #[inline(always)]
            || {
                let (lows, highs) = (&mut lows[..width], &mut highs[..width]);
                for &row in rows {
                    matrix.row(row).for_each(width, |at, value| {
                        lows[at] = if value < lows[at] { value } else { lows[at] };
                        highs[at] = if value > highs[at] { value } else { highs[at] };
                    });
                }
            },
        );
        Ok([lows, highs])
    })?;
    let range = |at: usize| {
        parts.iter().fold([low, high], |[low, high], [lows, highs]| [low.min(lows[at]), high.max(highs[at])])
    };
    Ok((0..width).map(range).collect())
}

impl Model {
    pub(crate) fn require_profile(&self) -> Result<&TrainingProfile> {
        self.profile.as_deref().ok_or_else(|| {
            Error::data("a model of format 1, or from another program, has no summary of its training rows")
                .with_remedy("fit it again")
        })
    }
}
