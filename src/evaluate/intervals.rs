//! Confidence intervals for every metric, from the Bayesian bootstrap (Rubin, 1981) of the evaluated rows.
//!
//! Half a row is added to each cell of the confusion matrix, so that a kind of error which these rows happen to lack
//! still widens the interval. For a rate over independent rows this gives the Jeffreys interval. Its coverage is under
//! 90% at some sizes, so it is extended to contain the Wilson interval.

use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma};

use super::EvaluateOptions;
use super::Metric;
use super::auc_interval::{credibility, shrunk_ratio};
use super::confusion::{Confusion, Counts};
use super::evaluation::{ClassSize, Evaluation};
use super::inference::{critical_value, quantile, score_interval};
use super::metrics::{MetricInput, MetricTotals, MetricValues};
use super::variance::WeightedMoments;
use crate::base::{Job, Result, Stream};
use crate::report::Table;

struct MetricInterval {
    metric: Metric,
    low: f64,
    high: f64,
}

pub fn intervals(
    evaluation: &Evaluation,
    metrics: &MetricValues,
    request: &EvaluateOptions,
    samples: usize,
    job: &Job,
) -> Result<Table> {
    let (metadata, tail) = (&evaluation.predictions.metadata, (1.0 - request.level) / 2.0);
    job.check_memory(samples as f64 * 1000.0, &format!("{samples} bootstrap samples"))?;
    // How many independent rows each sampling unit stands for.
    let mut sizes = vec![0.0; metadata.units()];
    for row in evaluation.one_case_per_row().map(|case| case.row()) {
        sizes[metadata.unit(row)] = if evaluation.is_clustered { 1.0 } else { metadata.count(row) };
    }
    let replicates = job.tasks(samples, 20.0 * metadata.rows as f64, |job, sample| {
        job.with_scratch(|multipliers: &mut Vec<f64>| {
            Ok(sample_metrics(evaluation, &sizes, multipliers, &mut job.random(Stream::Sample(sample))))
        })
    })?;

    let mut intervals = Vec::new();
    for (at, &(metric, estimate)) in metrics.0.iter().enumerate() {
        let mut values: Vec<f64> =
            replicates.iter().map(|sample| sample.0[at].1).filter(|value| !value.is_nan()).collect();
        values.sort_by(f64::total_cmp);
        let [low, high] = match metric.needs() {
            MetricInput::Low | MetricInput::High => continue,
            _ if estimate.is_nan() => [f64::NAN; 2],
            MetricInput::Pairs => [Metric::AucLow, Metric::AucHigh].map(|end| metrics.get(end)),
            MetricInput::Scores => average_precision_interval(evaluation, estimate, &values, request.level),
            _ => {
                let [low, high] =
                    wilson_interval(evaluation, metrics, metric, request.level).unwrap_or([estimate; 2]);
                [quantile(&values, tail).min(low), quantile(&values, 1.0 - tail).max(high)]
            }
        };
        intervals.push(MetricInterval { metric, low, high });
    }
    if (samples as f64) * tail < 1.0 {
        job.warn(format!(
            "`bootstrap={samples}` is too few samples to find the ends of these intervals; 2000 is usual"
        ));
    }
    Ok(Table::new()
        .with_column("metric", intervals.iter().map(|interval| interval.metric.name()))
        .with_column("low", intervals.iter().map(|interval| interval.low))
        .with_column("high", intervals.iter().map(|interval| interval.high))
        .in_full())
}

/// The metrics of one bootstrap sample. A row has the same multiplier in every pass, and so do all the rows of a group.
fn sample_metrics(
    evaluation: &Evaluation,
    sizes: &[f64],
    multipliers: &mut Vec<f64>,
    random: &mut ChaCha8Rng,
) -> MetricValues {
    let (metadata, factor) = (&evaluation.predictions.metadata, evaluation.variance_factor());
    let mut gamma = |shape: f64| Gamma::new(shape, factor).map_or(0.0, |gamma| gamma.sample(random));
    multipliers.clear();
    multipliers.extend(sizes.iter().map(|&size| if size > 0.0 { gamma(size / factor) / size } else { 0.0 }));

    let classes = evaluation.class_sizes.len();
    let mut half_row = |(truth, label): (usize, usize)| {
        let size = &evaluation.class_sizes[truth];
        let rows = if truth == label { 0.5 } else { 0.5 / (classes - 1) as f64 };
        if size.rows > 0.0 && evaluation.class_sizes[label].rows + f64::from(classes == 2) > 0.0 {
            size.unit_weight() * gamma(rows)
        } else {
            0.0
        }
    };
    let prior = ndarray::Array2::from_shape_fn((classes, classes), &mut half_row);
    let with_prior = |totals: &mut MetricTotals| {
        totals.confusion.0 += &prior;
        if let Some(positive) = evaluation.predictions.classes.positive {
            totals.counts = totals.confusion.all_counts()[positive];
            if let Some(costed) = &mut totals.costed_counts {
                let Counts { tp, fp, fn_, tn } = Confusion(prior.clone()).all_counts()[positive];
                *costed = Counts {
                    tp: costed.tp + tp,
                    fp: costed.fp + fp,
                    fn_: costed.fn_ + fn_,
                    tn: costed.tn + tn,
                };
            }
        }
    };
    evaluation.averaged(|row| metadata.weight(row) * multipliers[metadata.unit(row)], with_prior)
}

/// Wilson's interval, if the metric is a proportion of some rows.
fn wilson_interval(
    evaluation: &Evaluation,
    metrics: &MetricValues,
    metric: Metric,
    level: f64,
) -> Option<[f64; 2]> {
    let positive = evaluation.predictions.classes.positive?;
    let rows = match metric {
        Metric::Sensitivity | Metric::Recall => evaluation.class_sizes[positive].effective_rows(),
        Metric::Specificity | Metric::Fpr => evaluation.class_sizes[1 - positive].effective_rows(),
        Metric::Precision => {
            evaluation.effective_rows() * (metrics.get(Metric::Tp) + metrics.get(Metric::Fp))
                / evaluation.weight()
        }
        _ => return None,
    };
    let variance = |rate: f64| evaluation.variance_factor() * rate * (1.0 - rate) / rows;
    Some(score_interval(metrics.get(metric), critical_value(level, f64::INFINITY), variance))
}

/// Average precision is a mean over the positive rows, and like the AUC it varies least in samples that overestimate
/// it. So this is Wilson's interval, scaled by the variance of the bootstrap `samples`.
fn average_precision_interval(
    evaluation: &Evaluation,
    estimate: f64,
    samples: &[f64],
    level: f64,
) -> [f64; 2] {
    let size = match evaluation.predictions.classes.positive {
        Some(positive) => evaluation.class_sizes[positive].effective_groups(),
        None => {
            (evaluation.present().count() as f64).powi(2)
                / evaluation.present().map(|size| 1.0 / ClassSize::effective_groups(size)).sum::<f64>()
        }
    } / evaluation.variance_factor();
    let binomial = |proportion: f64| proportion * (1.0 - proportion) / size;
    let observed = WeightedMoments::unweighted(samples).variance() * samples.len() as f64;
    let scale = shrunk_ratio(observed, binomial(estimate), credibility(estimate, size));
    score_interval(estimate, critical_value(level, evaluation.df()), |proportion| {
        scale * binomial(proportion)
    })
}
