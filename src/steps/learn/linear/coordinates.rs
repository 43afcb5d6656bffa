//! Coordinate descent on the dual of the linear SVM, with shrinking (Hsieh et al., 2008).
//!
//! On wide sparse rows of modest length, such as documents, nothing is faster. Elsewhere it can be very slow, which shows
//! in a dual objective that keeps growing in proportion to the work. It then leaves the rest to Newton's method.

use rand::seq::SliceRandom;

use crate::base::{Job, Result, Stream};
use crate::compute::linalg::{DesignMatrix, PREFETCH_DISTANCE, Row, dot};
use crate::compute::simd::prefetch;
use crate::steps::learn::multiclass::Subproblem;

/// w = Σ αᵢyᵢxᵢ, with the multipliers α.
pub struct DualSolution {
    pub coefficients: Vec<f64>,
    pub alphas: Vec<f64>,
    pub epochs: usize,
    pub outcome: DescentOutcome,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DescentOutcome {
    /// No row was more than the tolerance from its KKT condition, and the duality gap is small.
    Converged,
    /// The objective has levelled off, so w is a good start for another method.
    NearOptimum,
    FarFromOptimum,
}

/// All that a step needs of a row, in one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Variable<'a> {
    row: Row<'a>,
    sign: f64,
    cost: f64,
    alpha: f64,
    /// 0 until its first step.
    curvature: f64,
}

/// The rows are sparse and measured from the origin. `primal` gives the primal objective at w.
pub fn descend(
    design: &DesignMatrix,
    problem: &Subproblem,
    costs: &[f64],
    squared: bool,
    mut tolerance: f64,
    primal: impl Fn(&[f64]) -> Result<f64>,
    job: &Job,
) -> Result<DualSolution> {
    /// After so many passes' worth of visits, the most that the objective may have grown in the later half of them.
    const MAX_GROWTH: [(usize, f64); 7] =
        [(10, f64::INFINITY), (20, 1.6), (40, 1.3), (80, 1.05), (160, 1.002), (320, 1.0005), (640, 1.0)];
    // With many rows to a column, Newton's method needs few steps and is the better way to finish.
    let max_passes = if design.count() > 5 * design.width() { 20 } else { 640 };
    let max_gap = if squared { 10.0 * tolerance * tolerance } else { tolerance };
    let (count, mut random) = (design.count(), job.random(Stream::Learner(problem.index)));
    let variable = |at| Variable {
        row: design.stored(at),
        sign: problem.sign(at),
        cost: costs[at],
        alpha: 0.0,
        curvature: 0.0,
    };
    let mut variables = job.reserve(count, 1, "the multipliers of `linear_svm`")?;
    variables.extend((0..count).map(variable));
    // The active ones come first.
    let mut order: Vec<u32> = (0..count as u32).collect();
    let (mut w, mut bias) = (vec![0.0; design.width() - 1], 0.0);
    let (mut active, mut visits, mut epochs) = (count, 0, 0);
    let (mut checks, mut checked_objective) = (MAX_GROWTH.into_iter().peekable(), f64::MIN_POSITIVE);
    // Shrinking removes a variable at a bound when its gradient points outwards by more than this.
    let mut shrink_threshold = f64::INFINITY;
    let outcome = loop {
        order[..active].shuffle(&mut random);
        let (mut max_violation, mut kept) = (0.0_f64, 0);
        // Over-relaxation, once convergence has proved slow.
        let relaxation = if visits < 10 * count { 1.0 } else { 1.5 };
        for position in 0..active {
            job.checkpoint()?;
            order
                .get(position + 3 * PREFETCH_DISTANCE)
                .inspect(|&&later| prefetch(&variables, later as usize));
            order.get(position + PREFETCH_DISTANCE).inspect(|&&next| variables[next as usize].row.prefetch());
            let own = &mut variables[order[position] as usize];
            let Variable { row, sign, cost, alpha, .. } = *own;
            let (diagonal, upper_bound) = if squared { (0.5 / cost, f64::INFINITY) } else { (0.0, cost) };
            let gradient = sign * (row.dot(&w) + bias) - 1.0 + diagonal * alpha;
            if (alpha == 0.0 && gradient >= 0.0) || (alpha == upper_bound && gradient <= 0.0) {
                if gradient.abs() > shrink_threshold {
                    continue;
                }
            } else {
                let curvature = match own.curvature {
                    0.0 => dot(row.values(), row.values()) + 1.0 + diagonal,
                    known => known,
                };
                own.curvature = curvature;
                own.alpha = (alpha - relaxation * gradient / curvature).clamp(0.0, upper_bound);
                let step = sign * (own.alpha - alpha);
                row.for_each(w.len(), |column, x| w[column] += step * x);
                (bias, max_violation) = (bias + step, max_violation.max(gradient.abs()));
            }
            order.swap(kept, position);
            kept += 1;
        }
        (visits, epochs) = (visits + active, epochs + 1);
        let objective = || {
            let softened =
                |own: &Variable| own.alpha * if squared { 1.0 - own.alpha / (4.0 * own.cost) } else { 1.0 };
            variables.iter().map(softened).sum::<f64>() - (dot(&w, &w) + bias * bias) / 2.0
        };
        if max_violation <= tolerance && active == count {
            if objective() >= (1.0 - max_gap) * primal(&[&w[..], &[bias]].concat())? {
                break DescentOutcome::Converged;
            }
            // Near a hard margin, scores within the tolerance can still leave a wide duality gap.
            tolerance /= 4.0;
        }
        if let Some((passes, max_growth)) = checks.next_if(|(passes, _)| visits >= passes * count) {
            let growth = objective() / checked_objective;
            if growth.is_nan() || growth > max_growth || passes == max_passes {
                break if growth < 1.05 {
                    DescentOutcome::NearOptimum
                } else {
                    DescentOutcome::FarFromOptimum
                };
            }
            checked_objective = objective();
        }
        (active, shrink_threshold) = (
            if max_violation <= tolerance || kept == 0 { count } else { kept },
            max_violation.max(tolerance) / 2.0,
        );
    };
    let alphas = variables.iter().map(|variable| variable.alpha).collect();
    w.push(bias);
    Ok(DualSolution { coefficients: w, alphas, epochs, outcome })
}
