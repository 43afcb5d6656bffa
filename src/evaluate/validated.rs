//! Metrics corrected for selection bias, by the bootstrap of Tsamardinos, Greasidou and Borboudakis (2018). Each
//! bootstrap sample of the out-of-fold rows repeats the selection, and its out-of-bag rows evaluate that choice.
//!
//! They evaluate the real winner too, and only the difference between the two is averaged. That has the same mean and
//! far less variance, so a few samples are enough. If every sample selects the winner, the metric is unchanged.

use std::f64::consts::E;

use rand::RngExt;

use super::evaluation::Evaluation;
use super::inference::{NanMeans, mean};
use super::metrics::{Metric, MetricValues};
use super::operating_points::{OperatingPoint, ScoredRow, operating_points_of_sorted, sort_by_score};
use super::{Counts, ErrorCosts};
use crate::base::{Job, Result, Stream};

/// The number of bootstrap samples: 100 for up to 1,000 rows, falling as 100,000/rows to 10 from 10,000 rows. Selection
/// bias shrinks as the rows grow, so it is worth fewer samples.
fn samples_for(rows: usize) -> usize {
    (100_000 / rows.max(1)).clamp(10, 100)
}

/// How often one bootstrap sample draws each unit: Poisson with a mean of 1.
struct BootstrapSample(Vec<u8>);

impl BootstrapSample {
    fn new(units: usize, number: usize, job: &Job) -> Self {
        let mut below = 0.0;
        let mut probability = E.recip();
        let cumulative: [u32; 8] = std::array::from_fn(|times| {
            below += probability;
            probability /= (times + 1) as f64;
            (below * f64::from(u32::MAX)) as u32
        });
        let mut random = job.random(Stream::Sample(number));
        let times = |uniform: u32| cumulative.iter().filter(|&&bound| uniform > bound).count() as u8;
        Self((0..units).map(|_| times(random.random())).collect())
    }

    fn in_bag(&self, unit: usize) -> f64 {
        self.0[unit].into()
    }

    /// The out-of-bag weight is scaled so that totals such as `tp` estimate those of all the rows.
    fn out_of_bag(&self, unit: usize) -> f64 {
        if self.0[unit] == 0 { E } else { 0.0 }
    }
}

/// The `metrics` of the `winner`, corrected for the bias of selecting it among the `candidates` by the `metric`. All
/// have one pass over the same rows.
pub fn validated_metrics(
    candidates: &[&Evaluation],
    winner: &Evaluation,
    metrics: &MetricValues,
    metric: Metric,
    job: &Job,
) -> Result<MetricValues> {
    let metadata = &winner.predictions.metadata;
    let samples = if candidates.len() > 1 { samples_for(metadata.rows) } else { 0 };
    let differences = job.tasks(samples, 40.0 * metadata.rows as f64, |job, number| {
        let sample = BootstrapSample::new(metadata.units(), number, job);
        let score = |evaluation: &Evaluation| {
            let weight = |row| metadata.weight(row) * sample.in_bag(metadata.unit(row));
            metric.direction()
                * evaluation
                    .value(metric, &evaluation.passes[0].totals_for(|needs| needs == metric.needs(), weight))
        };
        let scores = candidates
            .iter()
            .map(|&evaluation| (evaluation, score(evaluation)))
            .filter(|(_, score)| !score.is_nan());
        let chosen =
            scores.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(winner, |(evaluation, _)| evaluation);
        if std::ptr::eq(chosen, winner) {
            return Ok(vec![0.0; metrics.0.len()]);
        }
        let weight = |row| metadata.weight(row) * sample.out_of_bag(metadata.unit(row));
        let [chosen, winner] = [chosen, winner].map(|evaluation| evaluation.averaged(weight, |_| {}));
        Ok(winner.0.iter().map(|&(metric, value)| chosen.get(metric) - value).collect())
    })?;
    let mut means = NanMeans::default();
    differences.into_iter().for_each(|differences| means.add(differences));
    let mut validated = metrics.clone();
    for ((_, value), difference) in
        validated.0.iter_mut().zip(means.finish()).filter(|(_, difference)| !difference.is_nan())
    {
        *value += difference;
    }
    Ok(validated)
}

/// One classifier's rows, each with its sampling unit.
pub type RowsWithUnits = Vec<(ScoredRow, usize)>;

/// The expected loss, corrected for selection bias, of the classifier and threshold that `choose` selects from each
/// classifier's operating points. It is NaN if `choose` selects none.
pub fn validated_loss(
    mut classifiers: Vec<RowsWithUnits>,
    costs: ErrorCosts,
    choose: impl Fn(&[Vec<OperatingPoint>]) -> Option<(usize, f64)> + Sync,
    job: &Job,
) -> Result<f64> {
    classifiers.iter_mut().for_each(|rows| sort_by_score(rows, |(row, _)| row));
    let rows: usize = classifiers.iter().map(Vec::len).sum();
    let units = classifiers.iter().flatten().map(|(_, unit)| unit + 1).max().unwrap_or(0);
    let choice = |times: &dyn Fn(usize) -> f64| {
        let weighted =
            |&(row, unit): &(ScoredRow, usize)| ScoredRow { weight: row.weight * times(unit), ..row };
        let points_of = |rows: &RowsWithUnits| {
            operating_points_of_sorted(rows.iter().map(weighted).filter(|row| row.weight > 0.0))
        };
        choose(&classifiers.iter().map(points_of).collect::<Vec<_>>())
    };
    let loss = |(classifier, threshold): (usize, f64), times: &dyn Fn(usize) -> f64| {
        let mut cells = [[0.0; 2]; 2];
        for (row, unit) in &classifiers[classifier] {
            cells[usize::from(row.positive)][usize::from(row.score >= threshold)] +=
                row.weight * times(*unit);
        }
        let [[tn, fp], [fn_, tp]] = cells;
        costs.expected_loss(Counts { tp, fp, fn_, tn })
    };
    let Some(winner) = choice(&|_| 1.0) else { return Ok(f64::NAN) };
    let differences = job.tasks(samples_for(rows), 100.0 * rows as f64, |job, number| {
        let sample = BootstrapSample::new(units, number, job);
        let out_of_bag_loss = |choice| loss(choice, &|unit| sample.out_of_bag(unit));
        Ok(choice(&|unit| sample.in_bag(unit))
            .map_or(f64::NAN, |chosen| out_of_bag_loss(chosen) - out_of_bag_loss(winner)))
    })?;
    Ok((loss(winner, &|_| 1.0) + mean(differences)).clamp(0.0, f64::INFINITY))
}
