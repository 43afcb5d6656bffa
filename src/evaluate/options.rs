//! The options of `evaluate`, once they are read.

use strum::{EnumString, VariantNames};

use super::Costs;

/// The default confidence level of an interval.
pub const DEFAULT_CONFIDENCE_LEVEL: f64 = 0.95;

/// How the AUC's confidence interval is computed.
#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum IntervalMethod {
    Score,
    /// The Wald interval of the pooled AUC, for independent rows, as pROC gives it.
    DeLong,
}

/// Which rows count as predicted positive.
#[derive(Clone, Copy, PartialEq)]
pub enum Cutoff {
    /// Those that the predictions say.
    Own,
    /// Those from this score up.
    Score(f64),
    /// So many of the highest, or under 1 that share of the rows.
    Top(f64),
}

impl Cutoff {
    pub fn score(self) -> Option<f64> {
        if let Self::Score(score) = self { Some(score) } else { None }
    }
}

pub struct EvaluateOptions {
    pub cutoff: Cutoff,
    pub costs: Costs,
    /// The confidence level of the intervals.
    pub level: f64,
    pub method: IntervalMethod,
    /// The number of bootstrap samples, if every metric is to have an interval.
    pub samples: Option<usize>,
}

impl EvaluateOptions {
    /// The defaults.
    pub fn at(costs: Costs) -> Self {
        Self {
            cutoff: Cutoff::Own,
            costs,
            level: DEFAULT_CONFIDENCE_LEVEL,
            method: IntervalMethod::Score,
            samples: None,
        }
    }
}
