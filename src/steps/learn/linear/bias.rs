//! The bias of a plane that is flat, or nearly so.
//!
//! Its mean score is a function of the classes' total weights, and carries their [rounding](super::super::rounding).
//! Where the scores hardly vary, that error would outweigh them. So the mean is rounded to a coarser grid.

use crate::compute::linalg::{Centre, Rows};
use crate::steps::learn::multiclass::Problem;
use crate::steps::learn::rounding;

/// The `planes` lie one after another, each with its bias last. `unit` is the size of score that a class's whole
/// weight would cause.
pub fn settle(planes: &mut [f64], matrix: &Rows, centre: &Centre, problem: &Problem, unit: f64) {
    let (grid, total) = (rounding::GRID * unit, problem.weights.iter().sum::<f64>());
    for plane in planes.chunks_mut(centre.width() + 1) {
        let Some((bias, normal)) = plane.split_last_mut() else { continue };
        let project =
            |&row: &usize| matrix.row(row).sum_with(centre.row(), Some(normal), |x, c, w| (x - c) * w);
        let first = project(&problem.rows[0]);
        let offsets = problem.rows.iter().map(|row| project(row) - first);
        if !offsets.clone().all(|offset| offset.abs() < grid) {
            continue;
        }
        let is_constant = offsets.clone().all(|offset| offset.abs() <= rounding::of_sum(0) * first.abs());
        let mean = first + offsets.zip(&problem.weights).map(|(offset, w)| offset * (w / total)).sum::<f64>();
        let level = unit * rounding::on_grid((*bias + mean) / unit);
        if is_constant && level == 0.0 {
            plane.fill(0.0);
        } else if level.is_finite() {
            *bias = level - mean;
        }
    }
}
