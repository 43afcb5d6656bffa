//! Coordinate descent on the dual of the linear SVM, with shrinking (Hsieh et al., 2008).
//!
//! On wide sparse rows of modest length, such as documents, nothing is faster. Elsewhere it can be very slow, so it has
//! a budget, and what it reaches is then where Newton's method starts.

use rand::seq::SliceRandom;

use crate::base::{Job, Result, Stream};
use crate::compute::linalg::{DesignMatrix, PREFETCH_DISTANCE, Row, dot};
use crate::steps::learn::multiclass::Subproblem;

/// w = Σ αᵢyᵢxᵢ, with the multipliers α.
pub struct DualSolution {
    pub coefficients: Vec<f64>,
    pub alphas: Vec<f64>,
    pub epochs: usize,
    /// Whether no row was more than the tolerance from its KKT condition, in a pass over them all.
    pub converged: bool,
}

impl DualSolution {
    pub fn objective(&self, costs: &[f64], squared: bool) -> f64 {
        let softened =
            |(&alpha, cost): (&f64, &f64)| alpha * if squared { 1.0 - alpha / (4.0 * cost) } else { 1.0 };
        self.alphas.iter().zip(costs).map(softened).sum::<f64>()
            - dot(&self.coefficients, &self.coefficients) / 2.0
    }
}

/// All that a step needs of a row, in one place.
#[derive(Clone, Copy)]
struct Variable<'a> {
    at: usize,
    row: Row<'a>,
    sign: f64,
    cost: f64,
    alpha: f64,
    /// 0 until its first step.
    curvature: f64,
}

/// The rows are sparse and measured from the origin.
pub fn descend(
    design: &DesignMatrix,
    problem: &Subproblem,
    costs: &[f64],
    squared: bool,
    tolerance: f64,
    job: &Job,
) -> Result<DualSolution> {
    const MAX_PASSES: usize = 80;
    let (count, mut random) = (design.count(), job.random(Stream::Learner(problem.index)));
    let variable = |at| Variable {
        at,
        row: design.stored(at),
        sign: problem.sign(at),
        cost: costs[at],
        alpha: 0.0,
        curvature: 0.0,
    };
    let mut variables: Vec<Variable> = (0..count).map(variable).collect();
    let (mut w, mut bias) = (vec![0.0; design.width() - 1], 0.0);
    let (mut active, mut visits, mut epochs, mut converged) = (count, 0, 0, false);
    // Shrinking removes a variable at a bound when its gradient points outwards by more than this.
    let mut shrink_threshold = f64::INFINITY;
    while !converged && visits < MAX_PASSES * count {
        variables[..active].shuffle(&mut random);
        let (mut max_violation, mut kept) = (0.0_f64, 0);
        for position in 0..active {
            job.checkpoint()?;
            variables.get(position + PREFETCH_DISTANCE).inspect(|next| next.row.prefetch());
            let Variable { row, sign, cost, alpha, .. } = variables[position];
            let (diagonal, upper_bound) = if squared { (0.5 / cost, f64::INFINITY) } else { (0.0, cost) };
            let gradient = sign * (row.dot(&w) + bias) - 1.0 + diagonal * alpha;
            if (alpha == 0.0 && gradient >= 0.0) || (alpha == upper_bound && gradient <= 0.0) {
                if gradient.abs() > shrink_threshold {
                    continue;
                }
            } else {
                let curvature = match variables[position].curvature {
                    0.0 => dot(row.values(), row.values()) + 1.0 + diagonal,
                    known => known,
                };
                variables[position].curvature = curvature;
                variables[position].alpha = (alpha - gradient / curvature).clamp(0.0, upper_bound);
                let step = sign * (variables[position].alpha - alpha);
                row.for_each(w.len(), |column, x| w[column] += step * x);
                (bias, max_violation) = (bias + step, max_violation.max(gradient.abs()));
            }
            variables.swap(kept, position);
            kept += 1;
        }
        (visits, epochs, converged) =
            (visits + active, epochs + 1, max_violation <= tolerance && active == count);
        (active, shrink_threshold) =
            (if max_violation <= tolerance { count } else { kept }, max_violation.max(tolerance) / 2.0);
    }
    let mut alphas = vec![0.0; count];
    variables.iter().for_each(|variable| alphas[variable.at] = variable.alpha);
    w.push(bias);
    Ok(DualSolution { coefficients: w, alphas, epochs, converged })
}
