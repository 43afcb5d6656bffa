//! Sample weights and row counts.

use strum::{EnumString, VariantNames};

use super::pick;
use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Result};
use crate::syntax::options::{Kind, MAX_INTEGER, Settings, Spec};

pub const WEIGHT_TYPE: Spec = Spec::new(
    "weight_type",
    Kind::Choice(WeightType::VARIANTS),
    "whether the weights are scaled to a mean of 1, used as they are, as scikit-learn's `sample_weight` is, or counts",
)
.or("relative");

#[derive(Clone, Copy, Default, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum WeightType {
    /// Only the ratios matter, as in a survey.
    #[default]
    Relative,
    /// They multiply the rows' losses as they are.
    Absolute,
    /// A row stands for that many identical rows.
    Count,
}

impl WeightType {
    pub fn of(settings: &Settings) -> Self {
        settings.optional(WEIGHT_TYPE.name).unwrap_or_default()
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Count { "count" } else { "weight" }
    }
}

/// Weights or counts as the user gave them. Each is finite and at least 0.
#[derive(Clone)]
pub struct WeightColumn {
    pub name: String,
    pub values: Vec<f64>,
}

/// A row stands for `count` rows, each of that `weight`. A column that is absent is all ones.
#[derive(Clone, Default)]
pub struct RowWeights {
    pub weights: Option<WeightColumn>,
    pub counts: Option<WeightColumn>,
    pub are_relative: bool,
}

impl RowWeights {
    /// Checks a column, and replaces the weights or the counts with it.
    pub fn set(&mut self, kind: WeightType, name: &str, values: Vec<f64>) -> Result<()> {
        // The limits are far from overflow, even in products of weights.
        let max = if kind == WeightType::Count { MAX_INTEGER as f64 } else { 1e100 };
        let noun = kind.noun();
        if let Some(row) = values.iter().position(|weight| !(0.0..=max).contains(weight)) {
            let found = if values[row].is_nan() { "missing".into() } else { format_number(values[row]) };
            return Err(Error::data(format!("the {noun} in row {} of {} is {found}", row + 1, quoted(name)))
                .with_remedy(format!("every {noun} must be a number from 0 to {}", format_number(max))));
        }
        let (rows, column) = (values.len(), Some(WeightColumn { name: name.into(), values }));
        match kind {
            WeightType::Count => self.counts = column,
            WeightType::Relative | WeightType::Absolute => {
                (self.weights, self.are_relative) = (column, kind == WeightType::Relative)
            }
        }
        if (0..rows).all(|row| self.total(row) == 0.0) {
            return Err(Error::data(format!("every {noun} in {} is 0", quoted(name)))
                .with_remedy(format!("give some row a {noun} above zero")));
        }
        Ok(())
    }

    pub fn columns(&self) -> impl Iterator<Item = &WeightColumn> {
        self.weights.iter().chain(&self.counts)
    }

    pub fn is_uniform(&self) -> bool {
        self.weights.is_none() && self.counts.is_none()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.values[row])
    }

    /// How many rows this row stands for. One of weight 0 stands for none.
    #[inline]
    pub fn count(&self, row: usize) -> f64 {
        if self.weight(row) > 0.0 {
            self.counts.as_ref().map_or(1.0, |counts| counts.values[row])
        } else {
            0.0
        }
    }

    /// The weight times the count, in the user's unit.
    #[inline]
    pub fn total(&self, row: usize) -> f64 {
        self.weight(row) * self.count(row)
    }

    /// The total weights of these rows. Relative weights are rescaled to a mean of 1 among them.
    pub fn scaled(&self, rows: impl Iterator<Item = usize> + Clone) -> Vec<f64> {
        if !self.are_relative {
            return rows.map(|row| self.total(row)).collect();
        }
        // Equal weights become exactly 1, and no sum overflows.
        let max_weight = rows.clone().map(|row| self.weight(row)).fold(f64::MIN_POSITIVE, f64::max);
        let relative = |row| self.weight(row) / max_weight * self.count(row);
        let count: f64 = rows.clone().map(|row| self.count(row)).sum();
        let unit = count / rows.clone().map(relative).sum::<f64>().max(f64::MIN_POSITIVE);
        let scaled =
            |row| if self.total(row) > 0.0 { (relative(row) * unit).max(f64::MIN_POSITIVE) } else { 0.0 };
        rows.map(scaled).collect()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let select =
            |old: &WeightColumn| WeightColumn { name: old.name.clone(), values: pick(&old.values, rows) };
        Self {
            weights: self.weights.as_ref().map(select),
            counts: self.counts.as_ref().map(select),
            are_relative: self.are_relative,
        }
    }
}
