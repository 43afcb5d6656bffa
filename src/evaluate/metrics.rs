//! The one table of figures. Reports, intervals and the choice of a metric all come from it.

use super::Costs;
use super::confusion::{Confusion, Counts};
use super::probabilities::Quality;
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Result};
use crate::data::Classes;

/// All that the figures of one pass are made from.
pub struct Totals {
    pub confusion: Confusion,
    /// Of the positive class.
    pub counts: Counts,
    pub costs: Costs,
    pub auc: f64,
    pub pooled_auc: f64,
    pub average_precision: f64,
    pub probabilities: Quality,
}

pub struct Metric {
    pub name: &'static str,
    scope: Scope,
    pub needs: Needs,
    /// 1 if more is better, −1 if less is, and 0 if neither.
    pub direction: f64,
    pub of: fn(&Totals) -> f64,
}

#[derive(Clone, Copy)]
enum Scope {
    Two,
    Many,
    Any,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Truth,
    Labels,
    Scores,
    /// Scores, compared only within a fold.
    Pairs,
    /// Scores from several folds.
    Folds,
    /// The ends of the AUC's interval, which are found once the passes are averaged.
    Low,
    High,
    Probabilities,
}

use Needs::{Folds, High, Labels, Low, Pairs, Probabilities, Scores, Truth};
use Scope::{Any, Many, Two};

const MORE: f64 = 1.0;
const LESS: f64 = -1.0;
const NEITHER: f64 = 0.0;

const fn figure(
    name: &'static str,
    scope: Scope,
    needs: Needs,
    direction: f64,
    of: fn(&Totals) -> f64,
) -> Metric {
    Metric { name, scope, needs, direction, of }
}

const METRICS: &[Metric] = &[
    figure("prevalence", Two, Truth, NEITHER, |all| all.counts.prevalence()),
    figure("auc", Any, Pairs, MORE, |all| all.auc),
    figure("auc_low", Any, Low, MORE, |all| all.auc),
    figure("auc_high", Any, High, MORE, |all| all.auc),
    figure("pooled_auc", Any, Folds, MORE, |all| all.pooled_auc),
    figure("average_precision", Any, Scores, MORE, |all| all.average_precision),
    figure("sensitivity", Two, Labels, MORE, |all| all.counts.recall()),
    figure("recall", Two, Labels, MORE, |all| all.counts.recall()),
    figure("specificity", Two, Labels, MORE, |all| all.counts.specificity()),
    figure("fpr", Two, Labels, LESS, |all| all.counts.fpr()),
    figure("precision", Two, Labels, MORE, |all| all.counts.precision()),
    figure("f1", Two, Labels, MORE, |all| all.counts.f1()),
    figure("gmean", Two, Labels, MORE, |all| all.counts.gmean()),
    figure("gmean", Many, Labels, MORE, |all| all.confusion.gmean()),
    figure("mcc", Two, Labels, MORE, |all| all.counts.mcc()),
    figure("mcc", Many, Labels, MORE, |all| all.confusion.mcc()),
    figure("tp", Two, Labels, MORE, |all| all.counts.tp),
    figure("fp", Two, Labels, LESS, |all| all.counts.fp),
    figure("fn", Two, Labels, LESS, |all| all.counts.fn_),
    figure("tn", Two, Labels, MORE, |all| all.counts.tn),
    figure("expected_loss", Two, Labels, LESS, |all| all.costs.expected_loss(all.counts)),
    figure("baseline_loss", Two, Truth, NEITHER, |all| all.costs.baseline_loss(all.counts)),
    figure("macro_precision", Many, Labels, MORE, |all| all.confusion.macro_average(Counts::precision)),
    figure("macro_recall", Many, Labels, MORE, |all| all.confusion.macro_average(Counts::recall)),
    figure("macro_f1", Many, Labels, MORE, |all| all.confusion.macro_average(Counts::f1)),
    // Every error is one class's miss and another's false alarm, so all three are the accuracy.
    figure("micro_precision", Many, Labels, MORE, |all| all.confusion.accuracy()),
    figure("micro_recall", Many, Labels, MORE, |all| all.confusion.accuracy()),
    figure("micro_f1", Many, Labels, MORE, |all| all.confusion.accuracy()),
    figure("accuracy", Any, Labels, MORE, |all| all.confusion.accuracy()),
    figure("majority_accuracy", Any, Truth, NEITHER, |all| all.confusion.majority_accuracy()),
    figure("balanced_accuracy", Any, Labels, MORE, |all| all.confusion.balanced_accuracy()),
    figure("brier", Any, Probabilities, LESS, |all| all.probabilities.brier),
    figure("log_loss", Any, Probabilities, LESS, |all| all.probabilities.log_loss),
    figure("mean_probability", Two, Probabilities, NEITHER, |all| all.probabilities.mean_of_positive),
];

/// Those that exist for this number of classes.
pub fn figures_for(classes: &Classes) -> impl Iterator<Item = &'static Metric> + Clone + use<> {
    let has_two = classes.positive.is_some();
    METRICS
        .iter()
        .filter(move |figure| matches!((figure.scope, has_two), (Any, _) | (Two, true) | (Many, false)))
}

impl Metric {
    /// The figure of giving every row one label, beside which this one must be read.
    pub fn baseline(&self) -> Option<&'static str> {
        match self.name {
            "accuracy" => Some("majority_accuracy"),
            "expected_loss" => Some("baseline_loss"),
            _ => None,
        }
    }

    /// The names of those that can tell the better of two classifiers.
    pub fn metrics() -> Vec<&'static str> {
        METRICS.iter().filter(|figure| figure.direction != NEITHER).map(|figure| figure.name).collect()
    }

    /// The figure called `name`, if it can tell the better of two classifiers of these classes.
    pub fn metric(name: &str, classes: &Classes) -> Result<&'static Self> {
        let is_named = |figure: &&Self| figure.name.eq_ignore_ascii_case(name);
        let metrics = figures_for(classes).filter(|figure| figure.direction != NEITHER);
        metrics.clone().find(is_named).ok_or_else(|| {
            let message = match METRICS.iter().find(is_named) {
                Some(figure) if figure.direction == NEITHER => {
                    "does not say which candidate is better".into()
                }
                Some(_) => format!("is not a figure for {} classes", classes.count()),
                None => "is not a figure of `evaluate`".into(),
            };
            let remedy = suggest(name, metrics.map(|figure| figure.name), "`metric` takes");
            Error::argument(format!("{} {message}", quoted(name))).try_this(remedy)
        })
    }
}

/// Figures with their values.
#[derive(Clone, Default)]
pub struct MetricValues(pub Vec<(&'static Metric, f64)>);

impl MetricValues {
    /// NaN if it is not among them.
    pub fn get(&self, name: &str) -> f64 {
        self.0.iter().find(|(figure, _)| figure.name == name).map_or(f64::NAN, |&(_, value)| value)
    }
}
