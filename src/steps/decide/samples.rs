//! The weighted scores and targets that a calibration curve is fitted to.

use crate::compute::odds::log_probability;
use crate::evaluate::ScoredRow;

/// A score, and the probability that a curve should give it.
#[derive(Clone, Copy)]
pub struct CalibrationSample {
    pub score: f64,
    pub target: f64,
    /// Its fraction of the total weight.
    pub weight: f64,
}

impl CalibrationSample {
    /// Merges the two into one sample, at this one's score.
    pub fn pooled(self, other: Self) -> Self {
        let weight = self.weight + other.weight;
        let mean = self.target * (self.weight / weight) + other.target * (other.weight / weight);
        Self {
            target: mean.clamp(self.target.min(other.target), self.target.max(other.target)),
            weight,
            ..self
        }
    }
}

pub fn cross_entropy(samples: &[CalibrationSample], log_odds: impl Fn(f64) -> f64) -> f64 {
    let each = |&CalibrationSample { score, target, weight }: &CalibrationSample| {
        let z = log_odds(score);
        -weight * (target * log_probability(z) + (1.0 - target) * log_probability(-z))
    };
    samples.iter().map(each).sum()
}

/// Platt's targets, (n₊ + 1)/(n₊ + 2) and 1/(n₋ + 2), so that a few rows never give a probability of 0 or 1. The 1 is
/// the lower of the two classes' mean weights, so the scale of the weights has no effect.
pub fn smoothed(rows: &[ScoredRow]) -> Vec<CalibrationSample> {
    let [negative, positive] = [false, true].map(|side| {
        let own = rows.iter().filter(|row| row.positive == side);
        (own.clone().map(|row| row.weight).sum::<f64>(), own.count() as f64)
    });
    let one = (negative.0 / negative.1).min(positive.0 / positive.1);
    let targets = [one / (negative.0 + 2.0 * one), (positive.0 + one) / (positive.0 + 2.0 * one)]
        .map(|target| target.clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON));
    let sample = |row: &ScoredRow| CalibrationSample {
        score: row.score,
        target: targets[usize::from(row.positive)],
        weight: (row.weight / (negative.0 + positive.0)).max(f64::MIN_POSITIVE),
    };
    rows.iter().map(sample).collect()
}

/// The samples' mean target, which rounding cannot take outside their range.
pub fn mean_target(samples: &[CalibrationSample]) -> f64 {
    samples[1..].iter().fold(samples[0], |pool, &sample| pool.pooled(sample)).target
}

#[cfg(test)]
pub fn random_samples(seed: u64) -> Vec<CalibrationSample> {
    use rand::RngExt;
    let mut random = crate::compute::testing::random(seed);
    let (count, separation) = (random.random_range(2..60), random.random_range(-1.0..8.0));
    let row = |at: usize| {
        let positive = at == 0 || at > 1 && random.random_bool(0.2);
        let score = f64::round(random.random_range(-3.0..3.0) + if positive { separation } else { 0.0 });
        ScoredRow { score, positive, weight: random.random_range(0.1..3.0) }
    };
    smoothed(&(0..count).map(row).collect::<Vec<_>>())
}
