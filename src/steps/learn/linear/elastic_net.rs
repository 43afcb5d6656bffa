//! Minimises l1·‖w‖₁ + (1 − l1)·½‖w‖² + Σ lossᵢ, as glmnet does (Friedman, Hastie and Tibshirani, 2010).
//!
//! For one output at a time, coordinate descent minimises the quadratic approximation of the loss, and a line search then
//! follows that step.

use super::logistic::CrossEntropy;
use super::newton::Loss;
use super::{LinearFit, overflow};
use crate::base::{Job, Result};
use crate::compute::linalg::{DesignMatrix, Sparse, add_scaled};
use crate::steps::learn::TrainingSummary;

pub fn train(
    design: &DesignMatrix,
    loss: &CrossEntropy,
    outputs: usize,
    l1: f64,
    job: &Job,
) -> Result<LinearFit> {
    const MAX_ITERATIONS: usize = 500;
    const TOLERANCE: f64 = 2e-5;
    let (columns, count, width) = (design.transposed(job)?, design.count(), design.width());
    let (mut coefficients, mut scores) = (vec![0.0; width * outputs], vec![0.0; count * outputs]);
    let penalty = |weights: &[f64]| {
        weights[..width - 1].iter().map(|w| l1 * w.abs() + (1.0 - l1) * w * w / 2.0).sum::<f64>()
    };
    let total_loss =
        |scores: &[f64]| scores.chunks(outputs).enumerate().map(|(at, own)| loss.value(at, own)).sum::<f64>();
    let (mut iterations, mut largest_change) = (0, f64::INFINITY);
    while largest_change > TOLERANCE && iterations < MAX_ITERATIONS {
        (iterations, largest_change) = (iterations + 1, 0.0);
        for (output, weights) in coefficients.chunks_mut(width).enumerate() {
            let mut quadratic = Quadratic::new(&columns, loss, &scores, [output, outputs], l1);
            let mut target = weights.to_vec();
            quadratic.minimise(&mut target, job)?;
            let size = quadratic.change.iter().fold(0.0, |most, own| own.abs().max(most));
            if !quadratic.change.iter().all(|own| own.is_finite()) {
                return Err(overflow());
            }
            largest_change = f64::max(largest_change, size);
            let (before, mut length) = (total_loss(&scores) + penalty(weights), 1.0);
            loop {
                let mut moved = scores.clone();
                moved[output..]
                    .iter_mut()
                    .step_by(outputs)
                    .zip(&quadratic.change)
                    .for_each(|(own, change)| *own += length * change);
                if length * size <= TOLERANCE
                    || total_loss(&moved) + penalty(&target) <= before * (1.0 + 1e-13)
                {
                    scores = moved;
                    break;
                }
                length /= 2.0;
                add_scaled(&mut target, 1.0, weights);
                target.iter_mut().for_each(|weight| *weight /= 2.0);
            }
            weights.copy_from_slice(&target);
        }
    }
    let objective = total_loss(&scores) + coefficients.chunks(width).map(penalty).sum::<f64>();
    Ok((
        coefficients,
        TrainingSummary { converged: largest_change <= TOLERANCE, iterations, objective: Some(objective) },
    ))
}

/// The loss to second order in one output.
struct Quadratic<'a> {
    columns: &'a Sparse,
    l1: f64,
    /// These have a value for each row: the derivatives after the `change` in its output so far.
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    change: Vec<f64>,
}

impl<'a> Quadratic<'a> {
    fn new(
        columns: &'a Sparse,
        loss: &CrossEntropy,
        scores: &[f64],
        [output, outputs]: [usize; 2],
        l1: f64,
    ) -> Self {
        let (mut slopes, mut curvatures) = (vec![0.0; outputs], vec![0.0; outputs]);
        let of_row = |(at, own): (usize, &[f64])| {
            loss.derivatives(at, own, &mut slopes, &mut curvatures);
            // Those of a softmax are its probabilities, times the row's cost.
            let others = if outputs > 1 { 1.0 - curvatures[output] / loss.costs[at] } else { 1.0 };
            (slopes[output], (curvatures[output] * others).max(1e-12 * loss.costs[at]))
        };
        let (slopes, curvatures): (Vec<f64>, _) = scores.chunks(outputs).enumerate().map(of_row).unzip();
        Self { columns, l1, change: vec![0.0; slopes.len()], slopes, curvatures }
    }

    /// Passes over the weights that are not 0 until they settle, between passes over all.
    fn minimise(&mut self, weights: &mut [f64], job: &Job) -> Result<()> {
        const MAX_PASSES: usize = 1000;
        const RELATIVE_GAIN: f64 = 1e-5;
        let stiffness = |column: usize| {
            self.columns.row(column).entries().map(|(row, x)| self.curvatures[row] * x * x).sum()
        };
        let stiffnesses: Vec<f64> = (0..weights.len()).map(stiffness).collect();
        let (mut total_gain, mut is_whole) = (0.0, true);
        for _ in 0..MAX_PASSES {
            job.checkpoint()?;
            let mut gain = 0.0;
            for (column, weight) in weights.iter_mut().enumerate().rev() {
                if (is_whole || *weight != 0.0) && stiffnesses[column] > 0.0 {
                    gain += self.update(column, weight, stiffnesses[column]);
                }
            }
            total_gain += gain;
            let has_settled = gain <= RELATIVE_GAIN * total_gain;
            if has_settled && is_whole {
                break;
            }
            is_whole = has_settled;
        }
        Ok(())
    }

    /// Returns about twice the fall in the objective.
    fn update(&mut self, column: usize, weight: &mut f64, stiffness: f64) -> f64 {
        let is_bias = column + 1 == self.columns.dim().0;
        let [l1, l2] = if is_bias { [0.0; 2] } else { [self.l1, 1.0 - self.l1] };
        let pull = stiffness * *weight - self.columns.row(column).dot(&self.slopes);
        let new = (pull.abs() - l1).max(0.0).copysign(pull) / (stiffness + l2) + 0.0;
        let step = new - std::mem::replace(weight, new);
        if step != 0.0 {
            let (rows, values) = self.columns.parts(column);
            for (row, x) in rows.iter().map(|&row| row as usize).zip(values) {
                self.slopes[row] += self.curvatures[row] * step * x;
                self.change[row] += step * x;
            }
        }
        (stiffness + l2) * step * step
    }
}
