//! Why a figure is undefined, or should not be taken at its face.

use super::evaluation::Evaluation;
use super::metrics::MetricValues;
use super::pass::Pairs;
use super::{Costs, Request};
use crate::base::Job;
use crate::base::wording::{quoted, rounded, spelled};

pub fn of_figures(judged: &Evaluation, figures: &MetricValues, request: &Request, job: &Job) {
    if !judged.has_labels {
        job.warn(
            "these scores have no threshold, so figures that need labels are undefined; give `threshold=`",
        );
    }
    if let Some(threshold) = request.threshold.filter(|&threshold| 0.0 < threshold && threshold < 1.0)
        && judged.predictions.probabilities().is_some()
    {
        job.warn(format!(
            "`threshold={0}` is a score; to cut at that probability, end the recipe with `threshold(probability={0})`",
            spelled(threshold)
        ));
    }
    if !judged.predictions.has_scores() {
        job.warn("these are labels without scores, so the AUC and average precision are undefined");
    }
    if let Some(class) = judged.only_class() {
        job.warn(format!(
            "every row is of the class {}, so figures that compare classes are undefined",
            quoted(class)
        ));
    } else {
        let caveats = [
            backwards(judged, figures, "these scores").or_else(|| of_skill(judged, figures, request.costs)),
            about_the_interval(judged, figures),
            shifted_folds(figures, "`average_precision`"),
        ];
        caveats.into_iter().flatten().for_each(|caveat| job.warn(caveat));
    }
    if figures.get("tp") + figures.get("fp") == 0.0 {
        job.warn("no row is flagged, so precision is undefined");
    }
}

/// If the model may be of no use: at the costs that somebody gave, or else by its AUC.
pub fn of_skill(judged: &Evaluation, figures: &MetricValues, costs: Costs) -> Option<String> {
    if costs.are_given() && judged.has_labels {
        return short_of_baseline(judged, figures, costs);
    }
    let [auc, low, high] = ["auc", "auc_low", "auc_high"].map(|name| figures.get(name));
    (low <= 0.5).then(|| {
        let [auc, low, high] = [auc, low, high].map(rounded);
        format!(
            "the model may do no better than chance: its AUC is {auc}, with an interval from {low} to {high}"
        )
    })
}

/// A fold that tests more of a class trains on less of it, and a search may choose another recipe in each. Where that
/// moves the scores more than the rows do, it spoils `what` ranks all the folds together.
pub fn shifted_folds(figures: &MetricValues, what: &str) -> Option<String> {
    const NOTABLE: f64 = 0.02;
    let pooled = figures.get("pooled_auc");
    (pooled < figures.get("auc_low") && pooled < figures.get("auc") - NOTABLE).then(|| {
        format!("the folds' scores are on different scales, which lowers {what}; judge a fitted model on a test set for that")
    })
}

/// For another tool's scores that rank worse than chance.
pub fn backwards(judged: &Evaluation, figures: &MetricValues, subject: &str) -> Option<String> {
    let (auc, positive) = (figures.get("auc"), quoted(judged.predictions.classes.positive_name()?));
    (judged.predictions.is_imported && auc < 0.5).then(|| {
        format!(
            "the AUC of {subject} is {}, below chance; a larger score must mean {positive}, and `invert=true` in `scores` negates them",
            rounded(auc)
        )
    })
}

fn about_the_interval(judged: &Evaluation, figures: &MetricValues) -> Option<String> {
    let width = figures.get("auc_high") - figures.get("auc_low");
    let alone = judged.class_sizes.iter().position(|size| size.effective_groups() <= 1.0 + 1e-12);
    Some(if !judged.predictions.has_scores() || width > 0.0 {
        return None;
    } else if judged.passes.iter().all(|pass| pass.is_flat(Pairs::SameFold)) {
        "every row has the same score, so the AUC is 0.5 and has no interval".into()
    } else if width == 0.0 {
        "DeLong's interval has no width here, which understates the doubt; leave out `interval=`".into()
    } else if let Some(class) = alone {
        let unit = if judged.is_clustered { "group" } else { "row" };
        format!("the class {} has only one {unit}, so the AUC has no interval", quoted(judged.names[class]))
    } else {
        "too few rows of some class are tested together, so the AUC has no interval".into()
    })
}

/// If giving every row one label would do as well.
fn short_of_baseline(judged: &Evaluation, figures: &MetricValues, costs: Costs) -> Option<String> {
    const ROUNDING: f64 = 1e-12;
    let (loss, baseline) = (figures.get("expected_loss"), figures.get("baseline_loss"));
    let [never, always] = costs.baselines(figures.get("prevalence"));
    let rows = if never <= always { "no row" } else { "every row" };
    let is_set_for_them = judged.predictions.costs == Some(costs);
    let remedy = if is_set_for_them || !judged.predictions.has_scores() {
        ""
    } else if judged.predictions.is_imported {
        "; `roc` finds the best threshold for these costs"
    } else {
        "; give these costs to `threshold`, at the end of the recipe"
    };
    (loss >= baseline * (1.0 - ROUNDING)).then(|| {
        let (loss, baseline) = (rounded(loss), rounded(baseline));
        format!("the model does not beat the baseline: it loses {loss} a row, and flagging {rows} loses {baseline}{remedy}")
    })
}
