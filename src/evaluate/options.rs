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

pub struct EvaluateOptions {
    /// Overrides the model's threshold.
    pub threshold: Option<f64>,
    pub costs: Costs,
    /// The confidence level of the intervals.
    pub level: f64,
    pub method: IntervalMethod,
    /// The number of bootstrap samples, if every metric is to have an interval.
    pub samples: Option<usize>,
}
