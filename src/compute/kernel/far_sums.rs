//! Sums Σ weight·exp(−γ‖x − point‖²) for a row that is far from all the points.
//!
//! On tiles the exponential bottoms out at 2⁻⁵⁰⁰, so there all far points would count alike. Here the nearest point's
//! factor is taken out of the sum, and kept as a logarithm.

use super::Term;
use crate::compute::linalg::{Row, Rows};

/// ln of the least sum that tiles give with all its digits.
const LOG_LEAST: f64 = -250.0;

/// Whether a sum from tiles may have been touched by their floor.
pub fn is_tiny(sum: f64) -> bool {
    sum.abs() < LOG_LEAST.exp()
}

/// None unless all the points are far. A sum under exp([`LOG_LEAST`]) is squeezed into the doubles, keeping its sign
/// and its order among other sums.
pub fn far_sum(gamma: f64, points: &Rows, terms: &[Term], row: Row) -> Option<f64> {
    let scale = gamma.sqrt();
    let (mut least, mut sum) = (f64::INFINITY, 0.0);
    for &(point, weight) in terms {
        let exponent = row.sum_with(points.row(point), None, |x, y, _| (scale * (x - y)).powi(2));
        if exponent < least {
            (sum, least) = (weight + sum * (exponent - least).exp(), exponent);
        } else if exponent.is_finite() {
            sum += weight * (least - exponent).exp();
        }
    }
    let log = sum.abs().ln() - least;
    let size = if log < LOG_LEAST { LOG_LEAST.exp() / (1.0 + (LOG_LEAST - log).ln_1p()) } else { log.exp() };
    // Near a point, a tiny sum comes from terms that cancel, and is as good as this one.
    (-LOG_LEAST / 2.0..f64::INFINITY).contains(&least).then(|| size.copysign(sum))
}
