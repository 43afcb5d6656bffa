//! Partial dependence (Friedman, 2001): the mean output of some rows, as one column is set to each of a range of values.

use ndarray::Array2;

use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::{ColumnType, Features, WeightedValues, pick};
use crate::model::{Model, spread_sample};

pub struct PartialDependence {
    /// Ascending numbers, or the most frequent levels.
    pub values: Vec<f64>,
    /// Whether the outputs are probabilities, and not scores.
    pub has_probabilities: bool,
    /// For each of the values, and each column of scores.
    pub means: Array2<f64>,
    /// For each of the values, the range of the middle 80% of the rows' first outputs.
    pub spreads: Vec<[f64; 2]>,
}

impl PartialDependence {
    /// Over `features` in the model's columns, whose rows have these `weights`. With a single feature it is the score itself,
    /// over the feature's whole range.
    pub fn new(
        model: &Model,
        features: &Features,
        weights: &[f64],
        column: usize,
        job: &Job,
    ) -> Result<Self> {
        const SAMPLE: usize = 250;
        let (is_alone, classes) = (features.columns.len() == 1, &model.pipeline.classes);
        let rows: Vec<usize> = (0..features.rows()).filter(|&row| weights[row] > 0.0).collect();
        let values = grid(features, weights, column, job)?;
        let rows = spread_sample(&rows, if is_alone { 1 } else { SAMPLE });
        let (sample, weights) = (features.select(&rows, job)?, pick(weights, &rows));
        let (has_probabilities, total) =
            (model.pipeline.has_probabilities() && !is_alone, weights.iter().sum::<f64>());
        let at_values = job.map(&values, |&value| {
            let table = model.schema.table_of(sample.with_column(column, job, |_| value)?);
            let (scores, _) = model.score(&table, &Vec::from_iter(0..rows.len()), job)?;
            let output = |at: usize| match scores.probabilities.as_ref().filter(|_| has_probabilities) {
                Some(all) => all.column(classes.positive.unwrap_or(at)),
                None => scores.values.column(at),
            };
            let mean = |at: usize| {
                output(at).iter().zip(&weights).map(|(own, weight)| own * (weight / total)).sum::<f64>()
            };
            let mut first: Vec<(f64, f64)> = output(0).iter().copied().zip(weights.iter().copied()).collect();
            first.sort_by(|a, b| a.0.total_cmp(&b.0));
            let first = WeightedValues(first);
            Ok((
                (0..classes.score_columns()).map(mean).collect::<Vec<_>>(),
                [0.1, 0.9].map(|at| first.quantile(at).unwrap_or(f64::NAN)),
            ))
        })?;
        let (means, spreads): (Vec<_>, _) = at_values.into_iter().unzip();
        let means = Array2::from_shape_vec((values.len(), classes.score_columns()), means.concat())
            .map_err(Error::internal)?;
        Ok(Self { values, has_probabilities, means, spreads })
    }
}

fn grid(features: &Features, weights: &[f64], column: usize, job: &Job) -> Result<Vec<f64>> {
    const MAX_LEVELS: usize = 20;
    let (own, is_alone) = (&features.columns[column], features.columns.len() == 1);
    let alone = Features::of_columns(&[features.data_column(column)], features.rows(), job)?;
    let mut known = alone.summarise_columns(weights, job, |_, values| values)?.swap_remove(0);
    known.0.retain(|&(value, _)| own.levels().is_none() || value >= 0.0);
    if own.column_type == ColumnType::Text || known.0.is_empty() {
        let problem = if known.0.is_empty() { "has no value that the model knows" } else { "is text" };
        return Err(Error::argument(format!("{} {problem}, so it cannot be an axis", quoted(&own.name)))
            .with_remedy("choose another with `x=`"));
    }
    if own.levels().is_some() || (known.0.len() <= MAX_LEVELS && !is_alone) {
        known.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut values: Vec<f64> = known.0.iter().take(MAX_LEVELS).map(|&(value, _)| value).collect();
        values.sort_by(f64::total_cmp);
        return Ok(values);
    }
    let (tail, steps) = if is_alone { (0.0, 400) } else { (0.01, 50) };
    let [low, high] = [tail, 1.0 - tail].map(|fraction| known.quantile(fraction).unwrap_or_default());
    Ok((0..=steps)
        .map(|step| f64::from(step) / f64::from(steps))
        .map(|at| ((1.0 - at) * low + at * high).max(low).min(high))
        .collect())
}
