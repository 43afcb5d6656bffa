//! Training by error correction, for the perceptron and for potential functions.
//!
//! With several outputs, a wrong row is added to its own class and taken from its strongest rival (Kesler's
//! construction). If errors remain, the epoch that ended with the least weight of them is kept (Gallant's pocket).

use rand::seq::SliceRandom;

use super::multiclass::Problem;
use super::{Training, rounding};
use crate::base::{Job, Result, Stream};
use crate::compute::linalg::FETCHED;
use crate::syntax::options::{Kind, Spec};

pub const EPOCHS: Spec = Spec::new("epochs", Kind::at_least(1), "the most passes over the rows").or("1000");

/// Discriminants that start at 0. Rows are numbered as the problem's.
pub trait Corrected {
    fn outputs(&self, at: usize, out: &mut [f64]);

    /// These rows come next.
    fn expect(&self, _: &[usize]) {}

    /// Adds `step` times the row to one discriminant.
    fn add(&mut self, at: usize, output: usize, step: f64, job: &Job) -> Result<()>;

    fn parameters(&self) -> Vec<f64>;

    /// The lead that rounding errors could explain.
    fn noise(&self) -> f64 {
        0.0
    }
}

/// Returns the best parameters seen.
pub fn correct(
    machine: &mut impl Corrected,
    problem: &Problem,
    epochs: usize,
    job: &Job,
) -> Result<(Vec<f64>, Training)> {
    let (count, mut random) = (problem.rows.len(), job.random(Stream::Learner(problem.index)));
    let (mut order, mut outputs) = ((0..count).collect::<Vec<_>>(), vec![0.0; problem.outputs]);
    let mean_weight = problem.weights.iter().sum::<f64>() / count as f64;
    let (mut best, mut least, mut iterations) = (Vec::new(), f64::INFINITY, 0);
    while least > 0.0 && iterations < epochs {
        iterations += 1;
        order.shuffle(&mut random);
        for rows in order.chunks(FETCHED) {
            job.checkpoint()?;
            machine.expect(rows);
            for &at in rows {
                let Some(rival) = mistake(machine, problem, at, &mut outputs) else { continue };
                let step = problem.weights[at] / mean_weight;
                if problem.outputs == 1 {
                    machine.add(at, 0, step * problem.sign(at), job)?;
                } else {
                    machine.add(at, problem.targets[at], step, job)?;
                    machine.add(at, rival, -step, job)?;
                }
            }
        }
        let mut wrong = (0..count).filter(|&at| mistake(machine, problem, at, &mut outputs).is_some());
        let bar = (1.0 - rounding::of_sum(count)) * least;
        let below_least =
            |errors: f64, at: usize| Some(errors + problem.weights[at]).filter(|&sum| sum < bar);
        if let Some(errors) = wrong.try_fold(0.0, below_least) {
            (best, least) = (machine.parameters(), errors);
        }
    }
    Ok((best, Training { converged: least == 0.0, iterations, objective: None }))
}

/// The strongest rival of the row's class, unless that class is ahead. A tie is a mistake.
#[inline]
fn mistake(machine: &impl Corrected, problem: &Problem, at: usize, outputs: &mut [f64]) -> Option<usize> {
    machine.outputs(at, outputs);
    let target = problem.targets[at];
    let (rival, lead) = match &*outputs {
        [only] => (1 - target, problem.sign(at) * only),
        _ => {
            let rivals = (0..outputs.len()).rev().filter(|&class| class != target);
            let rival = rivals.max_by(|&a, &b| outputs[a].total_cmp(&outputs[b]))?;
            (rival, outputs[target] - outputs[rival])
        }
    };
    if lead > machine.noise() { None } else { Some(rival) }
}
