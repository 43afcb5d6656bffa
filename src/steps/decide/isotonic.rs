//! Isotonic regression by pooling adjacent violators (Ayer and others, 1955): the non-decreasing curve that is nearest
//! to the targets.

use super::curve::CalibrationCurve;
use super::samples::CalibrationSample;

pub fn fit(mut samples: Vec<CalibrationSample>) -> CalibrationCurve {
    samples.sort_by(|a, b| a.score.total_cmp(&b.score));
    // Each pool is a sample at its lowest score, paired with its highest score.
    let mut pools: Vec<(CalibrationSample, f64)> = Vec::new();
    for tied in samples.chunk_by(|a, b| a.score == b.score) {
        let mut pool = tied[1..].iter().fold(tied[0], |pool, &sample| pool.pooled(sample));
        while let Some((earlier, _)) = pools.pop_if(|(earlier, _)| earlier.target >= pool.target) {
            pool = earlier.pooled(pool);
        }
        pools.push((pool, tied[0].score));
    }
    let ends = pools.into_iter().flat_map(|(pool, last)| [(pool.score, pool.target), (last, pool.target)]);
    let mut knots: Vec<_> = ends.collect();
    knots.dedup();
    CalibrationCurve::Isotonic { knots }
}

#[cfg(test)]
mod tests {
    use super::super::samples::random_samples;
    use super::*;
    use crate::compute::odds::probability;

    /// The fit at s is the maximum over a ≤ s of the minimum over b ≥ s of the mean target in [a, b].
    #[test]
    fn agrees_with_the_minimax_formula() {
        for seed in 0..100 {
            let (samples, curve) = (random_samples(seed), fit(random_samples(seed)));
            let mut scores: Vec<f64> = samples.iter().map(|sample| sample.score).collect();
            scores.sort_by(f64::total_cmp);
            scores.dedup();
            let mean = |from: f64, to: f64| {
                let inside = samples.iter().filter(|sample| (from..=to).contains(&sample.score));
                inside.clone().map(|sample| sample.weight * sample.target).sum::<f64>()
                    / inside.map(|sample| sample.weight).sum::<f64>()
            };
            assert!(curve.is_valid());
            for (at, &score) in scores.iter().enumerate() {
                let least = |&from: &f64| scores[at..].iter().map(|&to| mean(from, to)).fold(1.0, f64::min);
                let wanted = scores[..=at].iter().map(least).fold(0.0, f64::max);
                assert!((probability(curve.log_odds(score)) - wanted).abs() < 1e-12, "{seed}");
            }
        }
    }
}
