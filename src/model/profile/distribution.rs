//! A column's values, summed up in a few bins.

use crate::base::Result;
use crate::persist::{SavedDistribution, require};

#[derive(Clone)]
pub struct Distribution {
    is_of_levels: bool,
    /// Ascending. A number's bin ends at its edge, and each of these levels has a bin. One more has all other values.
    edges: Vec<f64>,
    /// Of the weight, in each of those bins and then in that of missing values.
    pub shares: Vec<f64>,
    /// Of each bin's values. For levels, one of them.
    means: Vec<f64>,
    /// Of numbers, in all the training rows.
    pub range: Option<[f64; 2]>,
}

impl Distribution {
    /// Numbers are cut at their deciles, and the twenty most frequent levels have bins of their own.
    pub fn new(values: &[f64], weights: &[f64], is_of_levels: bool) -> Self {
        const MAX_LEVELS: usize = 20;
        /// So many rows place the edges.
        const SAMPLE: usize = 1000;
        let sample = (0..values.len()).step_by(values.len().div_ceil(SAMPLE) | 1);
        let mut tallies: Vec<(f64, f64)> = sample.map(|at| (values[at], weights[at])).collect();
        tallies.retain(|(value, _)| !value.is_nan());
        tallies.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let lowest_recurs = tallies.get(1).is_some_and(|second| second.0 == tallies[0].0);
        tallies.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
            next.0 == kept.0
        });
        let mut edges: Vec<f64> = if is_of_levels {
            tallies.sort_by(|a, b| b.1.total_cmp(&a.1));
            tallies.iter().take(MAX_LEVELS).map(|&(level, _)| level).collect()
        } else {
            let (total, mut below) = (tallies.iter().map(|(_, weight)| weight).sum::<f64>(), 0.0);
            let decile = |weight: f64| ((10.0 * weight / total + 1e-9) as usize).min(9);
            let ends_a_bin = |&(at, &(_, weight)): &(usize, &(f64, f64))| {
                below += weight;
                decile(below) > decile(below - weight) || (at == 0 && lowest_recurs)
            };
            tallies.iter().enumerate().filter(ends_a_bin).map(|(_, &(value, _))| value).collect()
        };
        edges.sort_by(f64::total_cmp);
        let mut own =
            Self { is_of_levels, shares: vec![0.0; edges.len() + 2], means: Vec::new(), edges, range: None };
        let (bins, total) = (own.bins(values), weights.iter().sum::<f64>());
        // Sums are of the distances from each bin's first value, so that a bin of equal values has exactly that mean.
        let first = |bin: usize| memchr::memchr(bin as u8, &bins).map_or(0.0, |at| values[at]);
        let firsts: Vec<f64> = (0..own.shares.len()).map(first).collect();
        // Rows take turns among copies of the sums, so that an addition need not wait for the last.
        let (mut sums, scale) = (vec![[[0.0; 2]; 4]; firsts.len()], 1.0 / total);
        for (at, ((&bin, value), weight)) in bins.iter().zip(values).zip(weights).enumerate() {
            let ([share, sum], own) = (&mut sums[usize::from(bin)][at % 4], weight * scale);
            (*share, *sum) = (*share + own, *sum + own * (value - firsts[usize::from(bin)]));
        }
        for ((sums, first), place) in sums.iter().zip(firsts).zip(&mut own.shares) {
            let [share, sum] = [0, 1].map(|part| sums.iter().map(|copy| copy[part]).sum::<f64>());
            *place = share;
            own.means.push(
                Some(first + sum / share).filter(|mean| !is_of_levels && mean.is_finite()).unwrap_or(first),
            );
        }
        own.means.pop();
        own
    }

    /// As [`bin`](Self::bin) for each value. Numbers go one edge at a time, which vectorises.
    fn bins(&self, values: &[f64]) -> Vec<u8> {
        if self.is_of_levels {
            return values.iter().map(|&value| self.bin(value) as u8).collect();
        }
        let missing = self.edges.len() as u8 + 1;
        let mut bins: Vec<u8> = values.iter().map(|value| missing * u8::from(value.is_nan())).collect();
        for &edge in &self.edges {
            bins.iter_mut().zip(values).for_each(|(bin, &value)| *bin += u8::from(value > edge));
        }
        bins
    }

    #[inline]
    pub fn bin(&self, value: f64) -> usize {
        match self.is_of_levels {
            _ if value.is_nan() => self.edges.len() + 1,
            true => self.edges.iter().position(|&level| level == value).unwrap_or(self.edges.len()),
            false => self.edges.iter().map(|&edge| usize::from(value > edge)).sum(),
        }
    }

    /// The mean of the bin that is this `fraction` of the way through the rows. Missing values come last.
    pub fn value_at(&self, fraction: f64) -> f64 {
        let mut below = 0.0;
        let reaches = |share: &f64| {
            below += share;
            below > fraction
        };
        self.shares.iter().position(reaches).and_then(|bin| self.means.get(bin).copied()).unwrap_or(f64::NAN)
    }

    /// As [`value_at`](Self::value_at), among the values that are known.
    pub fn quantile(&self, fraction: f64) -> f64 {
        self.value_at(fraction * (1.0 - self.shares[self.means.len()]))
    }

    pub fn save(&self) -> SavedDistribution {
        let Self { edges, shares, means, range, .. } = self.clone();
        SavedDistribution { edges, shares, means, range }
    }

    /// Of a column with so many `levels`, if it has any.
    pub fn restore(
        SavedDistribution { edges, shares, means, range }: SavedDistribution,
        levels: Option<usize>,
    ) -> Result<Self> {
        require(edges.len() <= 100 && (means.len(), shares.len()) == (edges.len() + 1, edges.len() + 2))?;
        require(shares.iter().all(|share| (0.0..1.001).contains(share)))?;
        require(edges.iter().chain(&means).chain(range.iter().flatten()).all(|value| value.is_finite()))?;
        let is_level =
            |(value, share): (&f64, &f64)| *share == 0.0 || levels.is_none_or(|count| *value < count as f64);
        require(means.iter().zip(&shares).all(is_level))?;
        Ok(Self { is_of_levels: levels.is_some(), edges, shares, means, range })
    }
}
