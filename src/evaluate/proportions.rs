//! Confidence intervals for a proportion of the cases, and the variances of sums over them.

use super::evaluation::Evaluation;
use super::inference::{critical_value, score_interval};
use super::variance::{Observation, squared_group_sums};
use crate::report::Table;

/// A value with its confidence interval. All are NaN if it is undefined.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub const UNDEFINED: Self = Self { value: f64::NAN, low: f64::NAN, high: f64::NAN };

    pub fn around(value: f64, margin: f64) -> Self {
        Self { value, low: value - margin, high: value + margin }
    }

    /// Under `name`, `name_low` and `name_high`.
    pub fn named(self, name: &str) -> [(String, f64); 3] {
        [(name.into(), self.value), (format!("{name}_low"), self.low), (format!("{name}_high"), self.high)]
    }

    /// Adds three columns of these `names` to a table.
    pub fn put_columns(table: &mut Table, names: [&str; 3], all: impl Iterator<Item = Self> + Clone) {
        table.put(names[0], all.clone().map(|own| own.value));
        table.put(names[1], all.clone().map(|own| own.low));
        table.put(names[2], all.map(|own| own.high));
    }
}

/// One case's part in a proportion.
#[derive(Clone, Copy)]
pub struct BinomialTrial {
    pub row: usize,
    /// How much of the case is in the denominator, and how much of that is a success. Both are from 0 to 1.
    pub share: f64,
    pub success: f64,
}

impl Evaluation<'_> {
    /// Σ over the sampling units of (Σ weight·value)², for a value of each of some cases' rows.
    pub fn squared_sums(&self, values: impl Iterator<Item = (usize, f64)>) -> f64 {
        let metadata = &self.predictions.metadata;
        if !self.is_clustered && self.passes.len() == 1 {
            return values.map(|(row, value)| metadata.squared_weight(row) * value * value).sum();
        }
        let observed = |(row, value): (usize, f64)| {
            let independent_rows = if self.is_clustered { 1.0 } else { metadata.count(row) };
            Observation { row, stratum: 0, value: value * self.share(row) / independent_rows.sqrt() }
        };
        squared_group_sums(metadata, values.map(observed))
    }

    /// Wilson's interval. With groups, the sample size is the one that their variance implies, which lies between the
    /// numbers of groups and of rows (Korn and Graubard, 1998).
    pub fn proportion(&self, trials: impl Iterator<Item = BinomialTrial> + Clone, level: f64) -> Estimate {
        self.proportion_widened_by(self.variance_factor(), trials, level)
    }

    /// With its variance times a `factor`, which is 1 for a proportion that no fit affects.
    pub fn proportion_widened_by(
        &self,
        factor: f64,
        trials: impl Iterator<Item = BinomialTrial> + Clone,
        level: f64,
    ) -> Estimate {
        let weight = |trial: &BinomialTrial| trial.share * self.case_weight(trial.row);
        let total: f64 = trials.clone().map(|trial| weight(&trial)).sum();
        let value =
            (trials.clone().map(|trial| weight(&trial) * trial.success).sum::<f64>() / total).min(1.0);
        if total == 0.0 {
            return Estimate::UNDEFINED;
        }
        let size_of = |squares: f64| total * total / squares;
        let metadata = &self.predictions.metadata;
        let squares =
            |trial: BinomialTrial| trial.share * self.share(trial.row) * metadata.squared_weight(trial.row);
        let (mut size, mut df) = (size_of(trials.clone().map(squares).sum()), f64::INFINITY);
        if self.is_clustered {
            let groups = size_of(self.squared_sums(trials.clone().map(|trial| (trial.row, trial.share))));
            let deviations = trials.map(|trial| (trial.row, trial.share * (trial.success - value)));
            let implied =
                value * (1.0 - value) * size_of(self.squared_sums(deviations)) * (1.0 - 1.0 / groups);
            size = if implied.is_finite() { implied.max(groups) } else { groups }.min(size);
            df = (groups - 1.0).max(1.0);
        }
        let variance = |rate: f64| factor * rate * (1.0 - rate) / size;
        let [low, high] = score_interval(value, critical_value(level, df), variance);
        Estimate { value, low, high }
    }

    /// How many standard errors an interval spans on each side.
    pub fn critical_value(&self, level: f64) -> f64 {
        critical_value(level, if self.is_clustered { self.df() } else { f64::INFINITY })
    }
}
