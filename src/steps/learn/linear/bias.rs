//! The bias of a hyperplane that is flat, or nearly so.
//!
//! Its mean score is a function of the classes' total weights, and carries their [rounding](super::super::rounding).
//! Where the scores hardly vary, that error would outweigh them. So the mean is rounded to a coarser grid.

use crate::compute::linalg::{Centre, Rows};
use crate::steps::learn::multiclass::Subproblem;
use crate::steps::learn::rounding;

/// The `coefficients` are stored one output after another, each with its bias last. `unit` is the size of score that a
/// class's whole weight would cause.
pub fn round_bias(coefficients: &mut [f64], matrix: &Rows, centre: &Centre, problem: &Subproblem, unit: f64) {
    let (grid, total) = (rounding::GRID * unit, problem.weights.iter().sum::<f64>());
    for hyperplane in coefficients.chunks_mut(centre.width() + 1) {
        let Some((bias, weights)) = hyperplane.split_last_mut() else { continue };
        let project =
            |&row: &usize| matrix.row(row).sum_with(centre.row(), Some(weights), |x, c, w| (x - c) * w);
        let first = project(&problem.rows[0]);
        let offsets = problem.rows.iter().map(|row| project(row) - first);
        if !offsets.clone().all(|offset| offset.abs() < grid) {
            continue;
        }
        let is_constant = offsets.clone().all(|offset| offset.abs() <= rounding::of_sum(0) * first.abs());
        let mean = first + offsets.zip(&problem.weights).map(|(offset, w)| offset * (w / total)).sum::<f64>();
        let rounded_mean = unit * rounding::on_grid((*bias + mean) / unit);
        if is_constant && rounded_mean == 0.0 {
            hyperplane.fill(0.0);
        } else if rounded_mean.is_finite() {
            *bias = rounded_mean - mean;
        }
    }
}
