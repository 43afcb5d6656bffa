//! Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for Ax = b with A positive semidefinite.

use super::{add_scaled, dot};
use crate::base::Result;

pub struct CgSolution {
    pub x: Vec<f64>,
    pub steps: usize,
    /// Whether the residual fell as far as was asked.
    pub converged: bool,
}

/// Starts from 0, and stops when the residual is down to `tolerance` times b, in the preconditioner's norm.
pub fn conjugate_gradients(
    mut residual: Vec<f64>,
    tolerance: f64,
    max_steps: usize,
    apply: impl Fn(&[f64]) -> Result<Vec<f64>>,
    precondition: impl Fn(&[f64]) -> Vec<f64>,
) -> Result<CgSolution> {
    let (mut x, mut direction, mut steps) = (vec![0.0; residual.len()], precondition(&residual), 0);
    let mut size = dot(&residual, &direction);
    let target_size = tolerance * tolerance * size;
    while size > target_size && steps < max_steps {
        let image = apply(&direction)?;
        let length = size / dot(&direction, &image);
        if !(length > 0.0 && length.is_finite()) {
            break;
        }
        add_scaled(&mut x, length, &direction);
        add_scaled(&mut residual, -length, &image);
        let mut next = precondition(&residual);
        let next_size = dot(&residual, &next);
        add_scaled(&mut next, next_size / size, &direction);
        (direction, size, steps) = (next, next_size, steps + 1);
    }
    Ok(CgSolution { x, steps, converged: size <= target_size && size.is_finite() })
}
