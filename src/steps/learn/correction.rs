//! Training by error correction, for the perceptron and for potential functions.
//!
//! With several outputs, a misclassified row is added to its own class and subtracted from the highest-scoring other
//! class (Kesler's construction). If errors remain, the epoch that ended with the lowest weighted error is kept
//! (Gallant's pocket algorithm).

use rand::seq::SliceRandom;

use super::multiclass::Subproblem;
use super::{TrainingSummary, rounding};
use crate::base::{Job, Result, Stream};
use crate::compute::linalg::PREFETCH_DISTANCE;
use crate::syntax::options::{Kind, Spec};

pub const EPOCHS: Spec =
    Spec::new("epochs", Kind::at_least(1), "the maximum number of passes over the rows").or("1000");

/// Discriminants that start at 0. Rows are numbered as the problem's.
pub trait ErrorCorrecting {
    fn outputs(&self, at: usize, out: &mut [f64]);

    /// Prefetches the rows that come next.
    fn prefetch(&self, _: &[usize]) {}

    /// Adds `step` times the row to one discriminant.
    fn add(&mut self, at: usize, output: usize, step: f64, job: &Job) -> Result<()>;

    fn parameters(&self) -> Vec<f64>;

    /// The margin that rounding errors could explain.
    fn noise(&self) -> f64 {
        0.0
    }
}

/// Returns the best parameters seen.
pub fn correct_errors(
    model: &mut impl ErrorCorrecting,
    problem: &Subproblem,
    epochs: usize,
    job: &Job,
) -> Result<(Vec<f64>, TrainingSummary)> {
    let (count, mut random) = (problem.rows.len(), job.random(Stream::Learner(problem.index)));
    let (mut order, mut outputs) = ((0..count).collect::<Vec<_>>(), vec![0.0; problem.outputs]);
    let mean_weight = problem.weights.iter().sum::<f64>() / count as f64;
    let (mut best, mut min_errors, mut iterations) = (Vec::new(), f64::INFINITY, 0);
    while min_errors > 0.0 && iterations < epochs {
        iterations += 1;
        order.shuffle(&mut random);
        for rows in order.chunks(PREFETCH_DISTANCE) {
            job.checkpoint()?;
            model.prefetch(rows);
            for &at in rows {
                let Some(opponent) = mistake(model, problem, at, &mut outputs) else { continue };
                let step = problem.weights[at] / mean_weight;
                if problem.outputs == 1 {
                    model.add(at, 0, step * problem.sign(at), job)?;
                } else {
                    model.add(at, problem.targets[at], step, job)?;
                    model.add(at, opponent, -step, job)?;
                }
            }
        }
        let mut wrong = (0..count).filter(|&at| mistake(model, problem, at, &mut outputs).is_some());
        let threshold = (1.0 - rounding::of_sum(count)) * min_errors;
        let below_minimum =
            |errors: f64, at: usize| Some(errors + problem.weights[at]).filter(|&sum| sum < threshold);
        if let Some(errors) = wrong.try_fold(0.0, below_minimum) {
            (best, min_errors) = (model.parameters(), errors);
        }
    }
    Ok((best, TrainingSummary { converged: min_errors == 0.0, iterations, objective: None }))
}

/// The highest-scoring other class, unless the row's own class scores higher. A tie is a mistake.
#[inline]
fn mistake(
    model: &impl ErrorCorrecting,
    problem: &Subproblem,
    at: usize,
    outputs: &mut [f64],
) -> Option<usize> {
    model.outputs(at, outputs);
    let target = problem.targets[at];
    let (opponent, margin) = match &*outputs {
        [only] => (1 - target, problem.sign(at) * only),
        _ => {
            let opponents = (0..outputs.len()).rev().filter(|&class| class != target);
            let opponent = opponents.max_by(|&a, &b| outputs[a].total_cmp(&outputs[b]))?;
            (opponent, outputs[target] - outputs[opponent])
        }
    };
    if margin > model.noise() { None } else { Some(opponent) }
}
