//! Sums Σ weight·exp(−γ‖x − point‖²) for a row that is far from all the points.
//!
//! On tiles the exponential is clamped at 2⁻⁵⁰⁰, so there all far points would count alike. Here the nearest point's
//! factor is taken out of the sum, and kept as a logarithm.

use super::Term;
use crate::compute::linalg::{Row, Rows};

/// The logarithm of the smallest sum that tiles give at full precision.
const MIN_LOG_SUM: f64 = -250.0;

/// Whether a sum from tiles may have been affected by that clamp.
pub fn is_tiny(sum: f64) -> bool {
    sum.abs() < MIN_LOG_SUM.exp()
}

/// None unless all the points are far. A sum under exp([`MIN_LOG_SUM`]) is compressed into the range of `f64`, keeping
/// its sign and its order among other sums.
pub fn far_sum(gamma: f64, points: &Rows, terms: &[Term], row: Row) -> Option<f64> {
    let scale = gamma.sqrt();
    let (mut min_exponent, mut sum) = (f64::INFINITY, 0.0);
    for &(point, weight) in terms {
        let exponent = row.sum_with(points.row(point), None, |x, y, _| (scale * (x - y)).powi(2));
        if exponent < min_exponent {
            (sum, min_exponent) = (weight + sum * (exponent - min_exponent).exp(), exponent);
        } else if exponent.is_finite() {
            sum += weight * (min_exponent - exponent).exp();
        }
    }
    let log = sum.abs().ln() - min_exponent;
    let size =
        if log < MIN_LOG_SUM { MIN_LOG_SUM.exp() / (1.0 + (MIN_LOG_SUM - log).ln_1p()) } else { log.exp() };
    // Near a point, a tiny sum comes from terms that cancel, and is as good as this one.
    (-MIN_LOG_SUM / 2.0..f64::INFINITY).contains(&min_exponent).then(|| size.copysign(sum))
}
