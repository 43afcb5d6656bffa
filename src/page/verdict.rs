//! The plain sentences that a page starts with.

use super::Findings;
use crate::base::wording::{listed, percent, quoted, rounded};
use crate::evaluate::Metric;

/// The first says whether the model is of use, and the others why.
pub fn sentences(findings: &Findings) -> Vec<String> {
    let report = &findings.evaluation;
    let value = |metric: Metric| report.number(metric.name()).unwrap_or(f64::NAN);
    let positive = report.value("positive").ok().and_then(|own| own.as_text()).map(quoted);
    let [auc, low, high] = [Metric::Auc, Metric::AucLow, Metric::AucHigh].map(value);
    let [loss, baseline] = [Metric::ExpectedLoss, Metric::BaselineLoss].map(value);
    let highest_loss = findings.interval(Metric::ExpectedLoss)[1];
    let headline = match () {
        _ if findings.are_of_training_rows => {
            "These are the model's training rows, so they cannot show whether it is of use."
        }
        _ if findings.has_costs && loss >= baseline => {
            "At these costs the model is of no use: it does not beat giving every row the same label."
        }
        _ if findings.has_costs && highest_loss < baseline => "At these costs the model is of use.",
        _ if findings.has_costs && loss < baseline => {
            "At these costs the model may be of use, but these rows are too few to be sure."
        }
        _ if low > 0.5 => {
            "The model ranks these rows better than chance. Whether that is of use depends on costs, and none were given."
        }
        _ => "These rows do not show that the model ranks better than chance.",
    };
    let mut all = vec![headline.to_string()];
    if findings.has_costs {
        let [loss, baseline] = [loss, baseline].map(rounded);
        all.push(format!(
            "It loses {loss} per row, where the best single label for all the rows loses {baseline}."
        ));
    }
    if !auc.is_nan() {
        let row = positive.as_ref().map_or("a row of a class".into(), |class| format!("a row of {class}"));
        let interval = if low.is_nan() {
            String::new()
        } else {
            format!(" (plausibly {} to {})", percent(low), percent(high))
        };
        all.push(format!(
            "It scores {row} above another row {} of the time{interval}, where chance would give 50%.",
            percent(auc)
        ));
    }
    let [tp, fp, fn_, tn] = [Metric::Tp, Metric::Fp, Metric::Fn, Metric::Tn].map(value);
    match &positive {
        Some(class) if tp + fp > 0.0 && tp + fn_ > 0.0 => all.push(format!(
            "It flags {} of the rows, and so finds {} of those that are {class}. Of the flagged rows {} are {class}, against {} of all.",
            percent((tp + fp) / (tp + fp + fn_ + tn)),
            percent(value(Metric::Recall)),
            percent(value(Metric::Precision)),
            percent(value(Metric::Prevalence))
        )),
        Some(_) if tp + fp == 0.0 => all.push("At its threshold it flags no row.".into()),
        None => all.push(format!(
            "It labels {} of the rows rightly, and always naming the largest class would get {}.",
            percent(value(Metric::Accuracy)),
            percent(value(Metric::MajorityAccuracy))
        )),
        _ => {}
    }
    match &findings.calibration_fault {
        Some(fault) => all.push(format!("Its probabilities are {fault}.")),
        None if findings.calibration.is_some() => {
            all.push("These rows show no clear fault in its probabilities.".into())
        }
        None => {}
    }
    if !findings.moved.is_empty() {
        all.push(format!("These rows differ from the training rows in {}.", listed(&findings.moved)));
    }
    all
}

impl Findings {
    /// A metric's confidence interval, or NaN.
    pub(super) fn interval(&self, metric: Metric) -> [f64; 2] {
        let cell = |end: &str| {
            let table = self.evaluation.table("intervals").ok()?;
            let at =
                table.column("metric").ok()?.iter().position(|name| name.as_text() == Some(metric.name()))?;
            table.column(end).ok()?[at].as_number()
        };
        ["low", "high"].map(|end| cell(end).unwrap_or(f64::NAN))
    }
}
