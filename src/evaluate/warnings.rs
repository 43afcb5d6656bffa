//! Warnings that say why a metric is undefined or misleading.

use super::EvaluateOptions;
use super::Metric;
use super::evaluation::Evaluation;
use super::metrics::MetricValues;
use super::pass::AucPairs;
use crate::base::Job;
use crate::base::wording::{format_number, quoted, rounded};

pub fn warn_about_metrics(
    evaluation: &Evaluation,
    metrics: &MetricValues,
    request: &EvaluateOptions,
    job: &Job,
) {
    if !evaluation.has_labels {
        job.warn(
            "these scores have no threshold, so metrics that need labels are undefined; give `threshold=`",
        );
    }
    if let Some(threshold) = request.cutoff.score().filter(|&threshold| 0.0 < threshold && threshold < 1.0)
        && evaluation.predictions.probabilities().is_some()
    {
        job.warn(format!(
            "`threshold={0}` is a score; to use it as a probability, end the recipe with `threshold(probability={0})`",
            format_number(threshold)
        ));
    }
    if !evaluation.predictions.has_scores() {
        job.warn("these are labels without scores, so the AUC and average precision are undefined");
    }
    if let Some(class) = evaluation.only_class() {
        job.warn(format!(
            "every row is of the class {}, so metrics that compare classes are undefined",
            quoted(class)
        ));
    } else {
        let warnings = [
            below_chance(evaluation, metrics, "these scores")
                .or_else(|| no_skill_warning(evaluation, metrics)),
            degenerate_interval(evaluation, metrics),
            shifted_folds(metrics, "`average_precision`"),
        ];
        warnings.into_iter().flatten().for_each(|warning| job.warn(warning));
    }
    if metrics.get(Metric::Tp) + metrics.get(Metric::Fp) == 0.0 {
        job.warn("no row is predicted positive, so precision is undefined");
    }
}

/// Warns if the model may be useless: by its expected loss if costs were given, and otherwise by its AUC.
pub fn no_skill_warning(evaluation: &Evaluation, metrics: &MetricValues) -> Option<String> {
    // Who can flag only the top rows cannot flag them all, as the baseline may.
    if evaluation.costs.stated.are_given() && evaluation.has_labels && evaluation.passes[0].top.is_none() {
        return no_better_than_baseline(evaluation, metrics);
    }
    let [auc, low, high] = [Metric::Auc, Metric::AucLow, Metric::AucHigh].map(|metric| metrics.get(metric));
    (low <= 0.5).then(|| {
        let [auc, low, high] = [auc, low, high].map(rounded);
        format!(
            "the model may do no better than chance: its AUC is {auc}, with an interval from {low} to {high}"
        )
    })
}

/// A fold that tests on more of a class trains on less of it, and a search may choose another recipe in each fold.
/// Where that shifts the scores more than the rows do, it biases `what`, which pools the folds.
pub fn shifted_folds(metrics: &MetricValues, what: &str) -> Option<String> {
    const MIN_DIFFERENCE: f64 = 0.02;
    let pooled = metrics.get(Metric::PooledAuc);
    (pooled < metrics.get(Metric::AucLow) && pooled < metrics.get(Metric::Auc) - MIN_DIFFERENCE).then(|| {
        format!("the folds' scores are on different scales, which lowers {what}; evaluate a fitted model on a test set for that")
    })
}

/// Warns if another tool's scores rank worse than chance.
pub fn below_chance(evaluation: &Evaluation, metrics: &MetricValues, subject: &str) -> Option<String> {
    let (auc, positive) = (metrics.get(Metric::Auc), quoted(evaluation.predictions.classes.positive_name()?));
    (evaluation.predictions.is_imported && auc < 0.5).then(|| {
        format!(
            "the AUC of {subject} is {}, below chance; a larger score must mean {positive}, and `invert=true` in `scores` negates them",
            rounded(auc)
        )
    })
}

fn degenerate_interval(evaluation: &Evaluation, metrics: &MetricValues) -> Option<String> {
    let width = metrics.get(Metric::AucHigh) - metrics.get(Metric::AucLow);
    let singleton = evaluation.class_sizes.iter().position(|size| size.effective_groups() <= 1.0 + 1e-12);
    Some(if !evaluation.predictions.has_scores() || width > 0.0 {
        return None;
    } else if evaluation.passes.iter().all(|pass| pass.is_all_tied(AucPairs::SameFold)) {
        "every row has the same score, so the AUC is 0.5 and has no interval".into()
    } else if width == 0.0 {
        "DeLong's interval has no width here, which understates the uncertainty; leave out `interval=`".into()
    } else if let Some(class) = singleton {
        let unit = if evaluation.is_clustered { "group" } else { "row" };
        format!(
            "the class {} has only one {unit}, so the AUC has no interval",
            quoted(evaluation.names[class])
        )
    } else {
        "too few rows of some class are tested together, so the AUC has no interval".into()
    })
}

/// Warns if always predicting one class would do as well.
fn no_better_than_baseline(evaluation: &Evaluation, metrics: &MetricValues) -> Option<String> {
    const ROUNDING: f64 = 1e-12;
    let (loss, baseline) = (metrics.get(Metric::ExpectedLoss), metrics.get(Metric::BaselineLoss));
    let costs = &evaluation.costs;
    let [never, always] = costs.errors.baselines(metrics.get(Metric::Prevalence));
    let class = match never <= always {
        _ if costs.has_matrix() => "one class",
        true => "negative",
        false => "positive",
    };
    let is_set_for_them = evaluation.predictions.costs.as_ref() == Some(&costs.stated);
    let remedy = if is_set_for_them || !evaluation.predictions.has_scores() {
        ""
    } else if evaluation.predictions.is_imported {
        "; `roc` finds the best threshold for these costs"
    } else {
        "; give these costs to `threshold`, at the end of the recipe"
    };
    (loss >= baseline * (1.0 - ROUNDING)).then(|| {
        let (loss, baseline) = (rounded(loss), rounded(baseline));
        format!("the model does not beat the baseline: it loses {loss} per row, and always predicting {class} loses {baseline}{remedy}")
    })
}
