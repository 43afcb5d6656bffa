//! Platt scaling (1999): the sigmoid p = σ(a·score + b) that minimises the cross-entropy, with a ≥ 0.

use super::curve::Curve;
use super::samples::{Sample, cross_entropy, mean_target};
use crate::compute::odds::{log_odds, probability};

const MOST_STEPS: usize = 200;

/// Newton's method with backtracking, on scores that are centred and scaled into [−1, 1].
pub fn fit(mut samples: Vec<Sample>) -> Curve {
    pull_in_outliers(&mut samples);
    let mean = mean_target(&samples);
    let flat = Curve::Platt { slope: 0.0, intercept: log_odds(mean) };
    let centre: f64 = samples.iter().map(|sample| sample.share * sample.score).sum();
    let reach = samples.iter().map(|sample| (sample.score - centre).abs()).fold(0.0, f64::max);
    let varies = samples.iter().any(|sample| sample.score != samples[0].score);
    samples.iter_mut().for_each(|sample| sample.score = (sample.score - centre) / reach);
    // The loss is convex, so the best slope has the sign of the covariance.
    let covariance: f64 =
        samples.iter().map(|sample| sample.share * sample.score * (sample.target - mean)).sum();
    if !(varies && covariance > 0.0) {
        return flat;
    }
    let mut line = [0.0, log_odds(mean)];
    for _ in 0..MOST_STEPS {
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
    let slope = line[0] / reach;
    Some(Curve::Platt { slope, intercept: line[1] - slope * centre }).filter(Curve::is_sound).unwrap_or(flat)
}

/// Against a smoothed target, even a correct score has a loss in proportion to its size, so one enormous score would
/// flatten the curve. Outliers on their own class's side are therefore clipped.
fn pull_in_outliers(samples: &mut [Sample]) {
    const QUARTILE_RANGES: f64 = 20.0;
    for side in [-1.0, 1.0] {
        let mut own: Vec<_> =
            samples.iter_mut().filter(|sample| (sample.target - 0.5) * side > 0.0).collect();
        own.sort_by(|a, b| (side * a.score).total_cmp(&(side * b.score)));
        let Some(last) = own.len().checked_sub(1) else { continue };
        let [inner, outer] = [last / 4, 3 * last / 4].map(|at| side * own[at].score);
        if inner < outer {
            let fence = outer + QUARTILE_RANGES * (outer - inner);
            own.iter_mut().for_each(|sample| sample.score = side * fence.min(side * sample.score));
        }
    }
}

fn loss(samples: &[Sample], [slope, intercept]: [f64; 2]) -> f64 {
    cross_entropy(samples, |score| slope * score + intercept)
}

/// Returns the Newton step H⁻¹g, and the decrement gᵀH⁻¹g.
fn newton_step(samples: &[Sample], [slope, intercept]: [f64; 2]) -> ([f64; 2], f64) {
    let (mut gradient, mut hessian) = ([0.0; 2], [0.0; 3]);
    for &Sample { score, target, share } in samples {
        let p = probability(slope * score + intercept);
        let (residual, curvature) = (share * (p - target), share * p * (1.0 - p));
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
            let curve =
                fit(samples.iter().map(|&sample| Sample { score: sample.score * scale, ..sample }).collect());
            let gradient = |power: i32| -> f64 {
                let residual =
                    |sample: &Sample| probability(curve.log_odds(sample.score * scale)) - sample.target;
                samples.iter().map(|sample| sample.share * residual(sample) * sample.score.powi(power)).sum()
            };
            assert!(curve.is_sound() && gradient(0).abs() < 1e-7, "{seed}");
            assert!(gradient(1).abs() < 1e-7 || curve.is_flat() && gradient(1) > 0.0, "{seed}");
        }
    }
}
