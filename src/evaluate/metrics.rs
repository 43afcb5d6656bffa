//! The one table of metrics. Reports, intervals and `metric=` all come from it.

use std::sync::Arc;

use strum::{IntoStaticStr, VariantArray};

use super::confusion::{Confusion, Counts};
use super::costs::{CaseCosts, Costs};
use super::probabilities::ProbabilityMetrics;
use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::data::Classes;
use crate::syntax::keywords::suggest_keyword;

/// Everything that the metrics of one test set are computed from.
pub struct MetricTotals {
    pub confusion: Confusion,
    pub is_binary: bool,
    /// The counts of the positive class.
    pub counts: Counts,
    /// If rows have costs of their own: the same, with each row multiplied by its [factor](CaseCosts::factors).
    pub costed_counts: Option<Counts>,
    pub costs: Arc<CaseCosts>,
    pub auc: f64,
    pub pooled_auc: f64,
    pub average_precision: f64,
    pub probabilities: ProbabilityMetrics,
}

/// The metrics, in the order that reports list them.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    Prevalence,
    Auc,
    AucLow,
    AucHigh,
    PooledAuc,
    AveragePrecision,
    Sensitivity,
    Recall,
    Specificity,
    Fpr,
    Precision,
    Lift,
    F1,
    Gmean,
    Mcc,
    Tp,
    Fp,
    Fn,
    Tn,
    ExpectedLoss,
    BaselineLoss,
    MacroPrecision,
    MacroRecall,
    MacroF1,
    MicroPrecision,
    MicroRecall,
    MicroF1,
    Accuracy,
    MajorityAccuracy,
    BalancedAccuracy,
    Brier,
    LogLoss,
    MeanProbability,
}

/// The numbers of classes that a metric exists for.
#[derive(Clone, Copy)]
enum ClassScope {
    Two,
    Many,
    Any,
    /// Two, or more with a matrix of costs.
    Costed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MetricInput {
    Truth,
    Labels,
    Scores,
    /// Scores, compared only within a fold.
    Pairs,
    /// Scores from several folds.
    Folds,
    /// The bounds of the AUC's interval, which are computed after the passes are averaged.
    Low,
    High,
    Probabilities,
}

type MetricFormula = fn(&MetricTotals) -> f64;

struct MetricDefinition {
    scope: ClassScope,
    needs: MetricInput,
    direction: f64,
    formula: MetricFormula,
}

impl Metric {
    fn definition(self) -> MetricDefinition {
        use ClassScope::{Any, Costed, Many, Two};
        use MetricInput::{Folds, High, Labels, Low, Pairs, Probabilities, Scores, Truth};
        const HIGHER: f64 = 1.0;
        const LOWER: f64 = -1.0;
        const NEITHER: f64 = 0.0;
        let (scope, needs, direction, formula): (_, _, _, MetricFormula) = match self {
            Self::Prevalence => (Two, Truth, NEITHER, |all| all.counts.prevalence()),
            Self::Auc => (Any, Pairs, HIGHER, |all| all.auc),
            Self::AucLow => (Any, Low, HIGHER, |all| all.auc),
            Self::AucHigh => (Any, High, HIGHER, |all| all.auc),
            Self::PooledAuc => (Any, Folds, HIGHER, |all| all.pooled_auc),
            Self::AveragePrecision => (Any, Scores, HIGHER, |all| all.average_precision),
            Self::Sensitivity => (Two, Labels, HIGHER, |all| all.counts.recall()),
            Self::Recall => (Two, Labels, HIGHER, |all| all.counts.recall()),
            Self::Specificity => (Two, Labels, HIGHER, |all| all.counts.specificity()),
            Self::Fpr => (Two, Labels, LOWER, |all| all.counts.fpr()),
            Self::Precision => (Two, Labels, HIGHER, |all| all.counts.precision()),
            Self::Lift => (Two, Labels, NEITHER, |all| all.counts.precision() / all.counts.prevalence()),
            Self::F1 => (Two, Labels, HIGHER, |all| all.counts.f1()),
            Self::Gmean => {
                (
                    Any,
                    Labels,
                    HIGHER,
                    |all| if all.is_binary { all.counts.gmean() } else { all.confusion.gmean() },
                )
            }
            Self::Mcc => {
                (
                    Any,
                    Labels,
                    HIGHER,
                    |all| if all.is_binary { all.counts.mcc() } else { all.confusion.mcc() },
                )
            }
            Self::Tp => (Two, Labels, HIGHER, |all| all.counts.tp),
            Self::Fp => (Two, Labels, LOWER, |all| all.counts.fp),
            Self::Fn => (Two, Labels, LOWER, |all| all.counts.fn_),
            Self::Tn => (Two, Labels, HIGHER, |all| all.counts.tn),
            Self::ExpectedLoss => (Costed, Labels, LOWER, |all| all.costs.expected_loss(all)),
            Self::BaselineLoss => (Costed, Truth, NEITHER, |all| all.costs.baseline_loss(all)),
            Self::MacroPrecision => {
                (Many, Labels, HIGHER, |all| all.confusion.macro_average(Counts::precision))
            }
            Self::MacroRecall => (Many, Labels, HIGHER, |all| all.confusion.macro_average(Counts::recall)),
            Self::MacroF1 => (Many, Labels, HIGHER, |all| all.confusion.macro_average(Counts::f1)),
            // Each error is one class's false negative and another's false positive, so these are the accuracy.
            Self::MicroPrecision => (Many, Labels, HIGHER, |all| all.confusion.accuracy()),
            Self::MicroRecall => (Many, Labels, HIGHER, |all| all.confusion.accuracy()),
            Self::MicroF1 => (Many, Labels, HIGHER, |all| all.confusion.accuracy()),
            Self::Accuracy => (Any, Labels, HIGHER, |all| all.confusion.accuracy()),
            Self::MajorityAccuracy => (Any, Truth, NEITHER, |all| all.confusion.majority_accuracy()),
            Self::BalancedAccuracy => (Any, Labels, HIGHER, |all| all.confusion.balanced_accuracy()),
            Self::Brier => (Any, Probabilities, LOWER, |all| all.probabilities.brier),
            Self::LogLoss => (Any, Probabilities, LOWER, |all| all.probabilities.log_loss),
            Self::MeanProbability => (Two, Probabilities, NEITHER, |all| all.probabilities.mean_of_positive),
        };
        MetricDefinition { scope, needs, direction, formula }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn needs(self) -> MetricInput {
        self.definition().needs
    }

    /// It is 1 if higher is better, −1 if lower is better, and 0 if neither is.
    pub fn direction(self) -> f64 {
        self.definition().direction
    }

    pub fn of(self, totals: &MetricTotals) -> f64 {
        (self.definition().formula)(totals)
    }

    /// The metrics that exist for this number of classes, and these costs.
    pub fn all_for(classes: &Classes, costs: &Costs) -> impl Iterator<Item = Self> + Clone + use<> {
        let (has_two, has_matrix) = (classes.positive.is_some(), costs.matrix().is_some());
        Self::VARIANTS.iter().copied().filter(move |metric| match metric.definition().scope {
            ClassScope::Two => has_two,
            ClassScope::Many => !has_two,
            ClassScope::Any => true,
            ClassScope::Costed => has_two || has_matrix,
        })
    }

    /// The same metric for a classifier that always predicts one class, which this one should be compared with.
    pub fn baseline(self) -> Option<Self> {
        match self {
            Self::Accuracy => Some(Self::MajorityAccuracy),
            Self::ExpectedLoss => Some(Self::BaselineLoss),
            _ => None,
        }
    }

    fn can_rank(&self) -> bool {
        self.direction() != 0.0
    }

    /// The names of the metrics that can rank classifiers.
    pub fn names_for_tuning() -> Vec<&'static str> {
        Self::VARIANTS.iter().copied().filter(Self::can_rank).map(Self::name).collect()
    }

    /// The metric called `name`, if it can rank classifiers of these classes.
    pub fn for_tuning(name: &str, classes: &Classes, costs: &Costs) -> Result<Self> {
        let is_named = |metric: &Self| metric.name().eq_ignore_ascii_case(name);
        let usable = Self::all_for(classes, costs).filter(Self::can_rank);
        usable.clone().find(is_named).ok_or_else(|| {
            let message = match Self::VARIANTS.iter().copied().find(is_named) {
                Some(metric) if !metric.can_rank() => "does not say which candidate is better".into(),
                Some(Self::ExpectedLoss) => format!("needs `costs=` for {} classes", classes.count()),
                Some(_) => format!("is not a metric for {} classes", classes.count()),
                None => "is not a metric of `evaluate`".into(),
            };
            let remedy = suggest_keyword(name, usable.map(Self::name), "`metric` takes");
            Error::argument(format!("{} {message}", quoted(name))).with_remedy(remedy)
        })
    }
}

#[derive(Clone, Default)]
pub struct MetricValues(pub Vec<(Metric, f64)>);

impl MetricValues {
    /// The value of the `metric`, or NaN if it is absent.
    pub fn get(&self, metric: Metric) -> f64 {
        self.0.iter().find(|&&(own, _)| own == metric).map_or(f64::NAN, |&(_, value)| value)
    }
}
