//! Coordinate descent on the dual of the linear SVM, with shrinking (Hsieh et al., 2008).
//!
//! On wide sparse rows of modest length, such as documents, nothing is faster. Elsewhere it can crawl, so it has
//! a budget, and what it reaches is then where Newton's method starts.

use rand::seq::SliceRandom;

use crate::base::{Job, Result, Stream};
use crate::compute::linalg::{Design, FETCHED, Row, dot};
use crate::steps::learn::multiclass::Problem;

/// w = Σ αᵢyᵢxᵢ, with the multipliers α.
pub struct Dual {
    pub plane: Vec<f64>,
    pub alphas: Vec<f64>,
    pub epochs: usize,
    /// Whether no row was more than the tolerance from its KKT condition, in a pass over them all.
    pub converged: bool,
}

impl Dual {
    pub fn objective(&self, costs: &[f64], squared: bool) -> f64 {
        let softened =
            |(&alpha, cost): (&f64, &f64)| alpha * if squared { 1.0 - alpha / (4.0 * cost) } else { 1.0 };
        self.alphas.iter().zip(costs).map(softened).sum::<f64>() - dot(&self.plane, &self.plane) / 2.0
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
    design: &Design,
    problem: &Problem,
    costs: &[f64],
    squared: bool,
    tolerance: f64,
    job: &Job,
) -> Result<Dual> {
    const MOST_PASSES: usize = 80;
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
    // A variable at a bound is set aside when its gradient presses it there harder than this.
    let mut bar = f64::INFINITY;
    while !converged && visits < MOST_PASSES * count {
        variables[..active].shuffle(&mut random);
        let (mut worst, mut kept) = (0.0_f64, 0);
        for turn in 0..active {
            job.checkpoint()?;
            variables.get(turn + FETCHED).inspect(|next| next.row.fetch());
            let Variable { row, sign, cost, alpha, .. } = variables[turn];
            let (softness, most) = if squared { (0.5 / cost, f64::INFINITY) } else { (0.0, cost) };
            let gradient = sign * (row.dot(&w) + bias) - 1.0 + softness * alpha;
            if (alpha == 0.0 && gradient >= 0.0) || (alpha == most && gradient <= 0.0) {
                if gradient.abs() > bar {
                    continue;
                }
            } else {
                let curvature = match variables[turn].curvature {
                    0.0 => dot(row.values(), row.values()) + 1.0 + softness,
                    known => known,
                };
                variables[turn].curvature = curvature;
                variables[turn].alpha = (alpha - gradient / curvature).clamp(0.0, most);
                let step = sign * (variables[turn].alpha - alpha);
                row.for_each(w.len(), |column, x| w[column] += step * x);
                (bias, worst) = (bias + step, worst.max(gradient.abs()));
            }
            variables.swap(kept, turn);
            kept += 1;
        }
        (visits, epochs, converged) = (visits + active, epochs + 1, worst <= tolerance && active == count);
        (active, bar) = (if worst <= tolerance { count } else { kept }, worst.max(tolerance) / 2.0);
    }
    let mut alphas = vec![0.0; count];
    variables.iter().for_each(|variable| alphas[variable.at] = variable.alpha);
    w.push(bias);
    Ok(Dual { plane: w, alphas, epochs, converged })
}
