//! Platt scaling (1999): the sigmoid p = σ(a·score + b) that minimises the cross-entropy, with a ≥ 0.

use super::curve::CalibrationCurve;
use super::samples::{CalibrationSample, cross_entropy, mean_target};
use crate::compute::odds::{log_odds, probability};

const MAX_ITERATIONS: usize = 200;

/// Newton's method with backtracking, on scores that are centred and scaled into [−1, 1].
pub fn fit(mut samples: Vec<CalibrationSample>) -> CalibrationCurve {
    clip_outliers(&mut samples);
    let mean = mean_target(&samples);
    let flat = CalibrationCurve::Platt { slope: 0.0, intercept: log_odds(mean) };
    let centre: f64 = samples.iter().map(|sample| sample.weight * sample.score).sum();
    let scale = samples.iter().map(|sample| (sample.score - centre).abs()).fold(0.0, f64::max);
    let varies = samples.iter().any(|sample| sample.score != samples[0].score);
    samples.iter_mut().for_each(|sample| sample.score = (sample.score - centre) / scale);
    // The loss is convex, so the best slope has the sign of the covariance.
    let covariance: f64 =
        samples.iter().map(|sample| sample.weight * sample.score * (sample.target - mean)).sum();
    if !(varies && covariance > 0.0) {
        return flat;
    }
    let mut line = [0.0, log_odds(mean)];
    for _ in 0..MAX_ITERATIONS {
        let ((step, decrement), before) = (newton_step(&samples, line), loss(&samples, line));
        let moved = |length: f64| [0, 1].map(|at| line[at] - length * step[at]);
        let mut lengths = (0..50).map(|halvings| 0.5_f64.powi(halvings));
        match lengths.find(|&length| loss(&samples, moved(length)) <= before - 1e-4 * length * decrement) {
            Some(length) => line = moved(length),
            None => break,
        }
        if decrement <= 1e-12 * before {
            break;
        }
    }
    let slope = line[0] / scale;
    Some(CalibrationCurve::Platt { slope, intercept: line[1] - slope * centre })
        .filter(CalibrationCurve::is_valid)
        .unwrap_or(flat)
}

/// Against a smoothed target, even a correct score has a loss in proportion to its size, so one enormous score would
/// flatten the curve. Outliers on their own class's side are therefore clipped.
fn clip_outliers(samples: &mut [CalibrationSample]) {
    const FENCE_IN_IQRS: f64 = 20.0;
    for side in [-1.0, 1.0] {
        let mut own: Vec<_> =
            samples.iter_mut().filter(|sample| (sample.target - 0.5) * side > 0.0).collect();
        own.sort_by(|a, b| (side * a.score).total_cmp(&(side * b.score)));
        let Some(last) = own.len().checked_sub(1) else { continue };
        let [inner, outer] = [last / 4, 3 * last / 4].map(|at| side * own[at].score);
        if inner < outer {
            let fence = outer + FENCE_IN_IQRS * (outer - inner);
            own.iter_mut().for_each(|sample| sample.score = side * fence.min(side * sample.score));
        }
    }
}

fn loss(samples: &[CalibrationSample], [slope, intercept]: [f64; 2]) -> f64 {
    cross_entropy(samples, |score| slope * score + intercept)
}

/// Returns the Newton step H⁻¹g, and the decrement gᵀH⁻¹g.
fn newton_step(samples: &[CalibrationSample], [slope, intercept]: [f64; 2]) -> ([f64; 2], f64) {
    let (mut gradient, mut hessian) = ([0.0; 2], [0.0; 3]);
    for &CalibrationSample { score, target, weight } in samples {
        let p = probability(slope * score + intercept);
        let (residual, curvature) = (weight * (p - target), weight * p * (1.0 - p));
        gradient = [gradient[0] + residual * score, gradient[1] + residual];
        hessian =
            [hessian[0] + curvature * score * score, hessian[1] + curvature * score, hessian[2] + curvature];
    }
    let ([g, h], [a, b, c]) = (gradient, hessian);
    let step = [c * g - b * h, a * h - b * g].map(|cofactor| cofactor / (a * c - b * b));
    (step, g * step[0] + h * step[1])
}

#[cfg(test)]
mod tests {
    use super::super::samples::random_samples;
    use super::*;

    #[test]
    fn the_gradient_vanishes_unless_the_slope_rests_on_zero() {
        for seed in 0..300 {
            let (samples, scale) = (random_samples(seed), [1.0, 1e-200, 1e200][seed as usize % 3]);
            let curve = fit(samples
                .iter()
                .map(|&sample| CalibrationSample { score: sample.score * scale, ..sample })
                .collect());
            let gradient = |power: i32| -> f64 {
                let residual = |sample: &CalibrationSample| {
                    probability(curve.log_odds(sample.score * scale)) - sample.target
                };
                samples.iter().map(|sample| sample.weight * residual(sample) * sample.score.powi(power)).sum()
            };
            assert!(curve.is_valid() && gradient(0).abs() < 1e-7, "{seed}");
            assert!(gradient(1).abs() < 1e-7 || curve.is_flat() && gradient(1) > 0.0, "{seed}");
        }
    }
}
