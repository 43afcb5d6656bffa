//! Weighted quantiles and modes of columns.

use super::features::Features;
use crate::base::{Job, Result};

/// The distinct values of a column in ascending order, each with its total weight. Missing values are left out.
pub struct WeightedValues(pub Vec<(f64, f64)>);

impl WeightedValues {
    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, weight)| weight).sum()
    }

    /// The first value at which the cumulative weight is above the `cutoff`.
    fn first_past(&self, cutoff: f64) -> Option<f64> {
        let mut cumulative = 0.0;
        let is_past = |(_, weight): &&(f64, f64)| {
            cumulative += weight;
            cumulative > cutoff
        };
        self.0.iter().find(is_past).or(self.0.last()).map(|&(value, _)| value)
    }

    /// Midway between the values at which the cumulative weight reaches half and passes half.
    pub fn median(&self) -> Option<f64> {
        let half = self.total() / 2.0;
        Some(self.first_past(half * (1.0 - 1e-12))?.midpoint(self.first_past(half * (1.0 + 1e-12))?))
    }

    /// Interpolates between order statistics, as NumPy and R do, where a row of weight 2 counts as two rows. That is
    /// the mean of the quantile function over a window of one row's weight.
    pub fn quantile(&self, fraction: f64) -> Option<f64> {
        let lightest = self.0.iter().map(|&(_, weight)| weight).reduce(f64::min)?;
        let (window, total) = (lightest.min(1.0), self.total());
        let (start, mut end, mut mean) = (fraction * (total - window), 0.0, None);
        for &(value, weight) in &self.0 {
            let overlap = (end + weight - start).min(window) - (end - start).max(0.0);
            end += weight;
            // The window spans at most two values, the second of which has what the first leaves.
            if overlap > 0.0 {
                mean = Some(mean.map_or(value, |low: f64| low + (value - low) * (overlap / window)));
            }
        }
        mean.or_else(|| self.first_past(start))
    }

    /// The earlier on a tie.
    pub fn mode(&self) -> Option<f64> {
        self.0.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|&(value, _)| value)
    }
}

impl Features {
    /// Calls `summarise` with each column's position and values.
    pub fn summarise_columns<T: Send>(
        &self,
        weights: &[f64],
        job: &Job,
        summarise: impl Fn(usize, WeightedValues) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (columns, total) = (self.matrix().columns(), weights.iter().sum::<f64>());
        job.map(0..self.columns.len(), |column| {
            let mut known: Vec<(f64, f64)> =
                columns.stored(column).map(|(row, value)| (value, weights[row])).collect();
            if known.len() < self.rows() {
                known.push((0.0, total - known.iter().map(|(_, weight)| weight).sum::<f64>()));
            }
            known.retain(|&(value, weight)| !value.is_nan() && weight > 0.0);
            known.sort_by(|a, b| a.0.total_cmp(&b.0));
            known.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                next.0 == kept.0
            });
            Ok(summarise(column, WeightedValues(known)))
        })
    }

    /// The weighted mode of each column that has levels, and the weighted median of each one of numbers or dates.
    pub fn medians_and_modes(&self, weights: &[f64], job: &Job) -> Result<Vec<Option<f64>>> {
        self.summarise_columns(weights, job, |column, values| match &self.columns[column] {
            column if column.level_count().is_some() => values.mode(),
            column if column.column_type.has_strings() => None,
            _ => values.median(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_numpy_s_of_the_repeated_rows() {
        // numpy.quantile([1, 2, 2, 4, 8, 8], …)
        let values = WeightedValues(vec![(1.0, 1.0), (2.0, 2.0), (4.0, 1.0), (8.0, 2.0)]);
        assert_eq!(
            [0.0, 0.1, 0.25, 0.5, 0.75, 1.0].map(|at| values.quantile(at).unwrap()),
            [1.0, 1.5, 2.0, 3.0, 7.0, 8.0]
        );
        assert_eq!((values.median(), values.mode()), (Some(3.0), Some(2.0)));
    }
}
