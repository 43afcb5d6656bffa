//! Newton's method on the free variables, for problems on which SMO converges slowly.
//!
//! With unscaled columns or a large C, the ascent runs along a narrow ridge in many variables at once, and steps in two
//! at a time zigzag along it. Here all the free variables move together, by the d with
//!
//! ```text
//! (K + μI) d = r − ν·1,   Σdᵢ = 0
//! ```
//!
//! as far as the first bound. That variable stays there, and the rest go on. The small μ makes the
//! matrix definite, and sends d a long way along any direction in which K is flat.

use super::dual::DualVariables;
use crate::base::{Job, Result};
use crate::compute::kernel::KernelCache;
use crate::compute::linalg::Cholesky;
use crate::compute::simd::Real;

/// Roughly what [`newton`] costs on this many variables, in the units of one SMO step over one variable.
pub fn cost(free: usize) -> usize {
    free.pow(3) / 4
}

/// Changes `dual.beta` at `free`, and leaves its residuals as they were. `rows` must be resident.
pub fn newton<T: Real>(
    dual: &mut DualVariables,
    rows: &mut KernelCache<T>,
    mut free: Vec<usize>,
    job: &Job,
) -> Result<()> {
    let mut triangle = rows.upper_triangle(&free, job)?;
    let ridge = 4.0 * T::EPSILON * triangle.iter().map(|row| row[0].abs()).sum::<f64>();
    triangle.iter_mut().for_each(|row| row[0] += ridge);
    let Some(mut factor) = Cholesky::new(triangle) else { return Ok(()) };
    let mut residuals = crate::data::pick(&dual.residuals, &free);
    while free.len() > 1 {
        job.checkpoint()?;
        centre(&mut residuals);
        let (along, across) = (factor.solve(residuals.clone()), factor.solve(vec![1.0; free.len()]));
        let multiplier = along.iter().sum::<f64>() / across.iter().sum::<f64>();
        let mut direction: Vec<f64> =
            along.iter().zip(across).map(|(along, across)| along - multiplier * across).collect();
        centre(&mut direction);
        if !direction.iter().all(|d| d.is_finite()) {
            break;
        }

        let bound = |at: usize| {
            if direction[at] > 0.0 { dual.bounds[free[at]].upper } else { dual.bounds[free[at]].lower }
        };
        let max_steps =
            (0..free.len()).map(|at| (((bound(at) - dual.beta[free[at]]) / direction[at]).abs(), at));
        let blocked = max_steps.filter(|&(max_step, _)| max_step < 1.0).min_by(|a, b| a.0.total_cmp(&b.0));
        let step = blocked.map_or(1.0, |(max_step, _)| max_step);
        for ((&i, residual), d) in free.iter().zip(&mut residuals).zip(&direction) {
            dual.beta[i] = (dual.beta[i] + step * d).clamp(dual.bounds[i].lower, dual.bounds[i].upper);
            // r − step·Kd, less a constant.
            *residual = (1.0 - step) * *residual + step * ridge * d;
        }
        let Some((_, at)) = blocked else { break };
        dual.beta[free[at]] = bound(at);
        free.remove(at);
        residuals.remove(at);
        factor.remove(at);
    }
    Ok(())
}

fn centre(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}
