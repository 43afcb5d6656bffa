//! Calibration after a sampler, where the prior correction leaves the mean probabilities off the true class
//! proportions.
//!
//! With lₖ the logarithms of the corrected probabilities, pₖ ∝ exp(a·lₖ + bₖ): temperature scaling with an intercept
//! for each class, which for two classes is Platt's sigmoid. It minimises, on out-of-fold rows of mean weight 1,
//!
//! ```text
//! Σ weight·(−ln p(the row's class)) + ½(a − 1)²
//! ```
//!
//! The penalty keeps the slope a finite when the classes are separable. The bₖ are not penalised, so each class's mean
//! probability equals its proportion.

use ndarray::Array2;

use super::{OutOfFoldScores, ProbabilityLink};
use crate::base::{Job, Result};
use crate::compute::linalg::Cholesky;

pub const FOLDS: usize = 5;

/// The prior correction is kept if each class's mean probability is within this relative error of its proportion.
const TOLERANCE: f64 = 0.05;

/// It is above 0, so that probabilities still rank the rows as the scores do.
const MIN_SLOPE: f64 = 0.01;

/// Below this, exp(a·l) is negligible beside 1 at any slope.
const MIN_LOG: f64 = -50.0 / MIN_SLOPE;

/// Whether each class has a row for each fold.
pub fn has_enough_rows(targets: &[usize], classes: usize) -> bool {
    let mut sizes = vec![0; classes];
    targets.iter().for_each(|&class| sizes[class] += 1);
    sizes.iter().all(|&size| size >= FOLDS)
}

/// Training rows that the samplers removed, so that they are new to the model itself.
#[derive(Clone)]
pub struct RemovedRows {
    /// The rows are in ascending order.
    pub rows: Vec<usize>,
    /// The model's own scores for them, as [`ProbabilityLink::corrected`] gives them.
    pub corrected: Array2<f64>,
}

/// The link to use in place of the prior correction `link`, if that is not good enough.
pub fn fit(
    link: &ProbabilityLink,
    out_of_fold: &OutOfFoldScores,
    removed: Option<&RemovedRows>,
    job: &Job,
) -> Result<Option<ProbabilityLink>> {
    let (ProbabilityLink::Corrected(shifts), Some(corrected)) = (link, &out_of_fold.corrected) else {
        return Ok(None);
    };
    let classes = shifts.len();
    if !has_enough_rows(&out_of_fold.targets, classes) {
        return Ok(None);
    }
    // A model's mean probability depends on which rows its sampler drew, which only its own scores can show.
    let mut own = corrected.clone();
    if let Some(RemovedRows { rows, corrected }) = removed {
        for (mut own, row) in own.rows_mut().into_iter().zip(&out_of_fold.rows) {
            rows.binary_search(row).into_iter().for_each(|at| own.assign(&corrected.row(at)));
        }
    }
    let own = RecalibrationProblem::new(&own, out_of_fold, classes);
    // The slope comes from the folds alone, where the same models scored all the classes.
    let folds = RecalibrationProblem::new(corrected, out_of_fold, classes);
    let mut intercepts = folds.minimise(job)?;
    if own.matches_proportions(job)? && !folds.lowers_loss_enough(&intercepts, job)? {
        return Ok(None);
    }
    if removed.is_some() {
        intercepts = own.descend(intercepts, true, job)?;
    }
    let (slope, first) = (intercepts.pop().unwrap_or(1.0), intercepts[0]);
    intercepts.iter_mut().for_each(|intercept| *intercept -= first);
    Ok(Some(ProbabilityLink::Recalibrated { shifts: shifts.clone(), slope, intercepts }))
}

/// The objective above. Its parameters are the intercepts, followed by the slope.
struct RecalibrationProblem<'a> {
    /// Each row's log probabilities, minus the largest of them.
    logs: Array2<f64>,
    targets: &'a [usize],
    weights: Vec<f64>,
    /// The weight of each class.
    totals: Vec<f64>,
}

struct ObjectiveDerivatives {
    objective: f64,
    gradient: Vec<f64>,
    /// Only the upper triangle is stored.
    hessian: Vec<Vec<f64>>,
}

impl<'a> RecalibrationProblem<'a> {
    fn new(corrected: &Array2<f64>, out_of_fold: &'a OutOfFoldScores, classes: usize) -> Self {
        let mut logs = Array2::zeros((corrected.nrows(), classes));
        logs.slice_mut(ndarray::s![.., classes - corrected.ncols()..]).assign(corrected);
        for mut row in logs.rows_mut() {
            let top = row.fold(f64::MIN, |top, &log| top.max(log));
            row.mapv_inplace(|log| (log - top).max(MIN_LOG));
        }
        let mean = out_of_fold.weights.iter().sum::<f64>() / out_of_fold.weights.len() as f64;
        let (weights, mut totals) =
            (out_of_fold.weights.iter().map(|weight| weight / mean).collect::<Vec<_>>(), vec![0.0; classes]);
        out_of_fold.targets.iter().zip(&weights).for_each(|(&class, weight)| totals[class] += weight);
        Self { logs, targets: &out_of_fold.targets, weights, totals }
    }

    /// Calls `visit` with each row's number and probabilities, and returns the objective.
    fn evaluate(&self, parameters: &[f64], mut visit: impl FnMut(usize, &[f64]), job: &Job) -> Result<f64> {
        let (slope, mut p) = (parameters[self.totals.len()], vec![0.0; self.totals.len()]);
        let mut objective = (slope - 1.0).powi(2) / 2.0;
        for (row, logs) in self.logs.rows().into_iter().enumerate() {
            job.checkpoint()?;
            p.iter_mut()
                .zip(logs)
                .zip(parameters)
                .for_each(|((z, log), intercept)| *z = slope * log + intercept);
            let (top, of_truth) = (p.iter().copied().fold(f64::MIN, f64::max), p[self.targets[row]]);
            p.iter_mut().for_each(|z| *z = (*z - top).exp());
            let sum: f64 = p.iter().sum();
            p.iter_mut().for_each(|probability| *probability /= sum);
            objective += self.weights[row] * (top - of_truth + sum.ln());
            visit(row, &p);
        }
        Ok(objective)
    }

    /// The parameters that leave the prior correction unchanged.
    fn unchanged(&self) -> Vec<f64> {
        [vec![0.0; self.totals.len()], vec![1.0]].concat()
    }

    /// Whether the `parameters` cut the loss by a tenth, beyond the 1 that each free parameter may gain by chance. An
    /// overconfident learner can have the right means by coincidence.
    fn lowers_loss_enough(&self, parameters: &[f64], job: &Job) -> Result<bool> {
        let loss = |parameters: &[f64]| self.evaluate(parameters, |_, _| {}, job);
        Ok(loss(parameters)? + (self.totals.len() as f64) < 0.9 * loss(&self.unchanged())?)
    }

    fn matches_proportions(&self, job: &Job) -> Result<bool> {
        let mut sums = vec![0.0; self.totals.len()];
        let add =
            |row: usize, p: &[f64]| sums.iter_mut().zip(p).for_each(|(sum, p)| *sum += self.weights[row] * p);
        self.evaluate(&self.unchanged(), add, job)?;
        Ok(sums.iter().zip(&self.totals).all(|(sum, total)| (sum - total).abs() <= TOLERANCE * total))
    }

    fn derivatives(&self, parameters: &[f64], job: &Job) -> Result<ObjectiveDerivatives> {
        let classes = self.totals.len();
        let mut gradient: Vec<f64> =
            self.totals.iter().map(|total| -total).chain([parameters[classes] - 1.0]).collect();
        let mut hessian: Vec<Vec<f64>> = (0..=classes).map(|at| vec![0.0; classes + 1 - at]).collect();
        // Adding a constant to all the intercepts changes nothing, so a small ridge keeps the Hessian definite.
        hessian.iter_mut().zip(&self.totals).for_each(|(row, total)| row[0] = 1e-9 * total);
        hessian[classes][0] = 1.0;
        let add = |row: usize, p: &[f64]| {
            let (logs, weight) = (self.logs.row(row), self.weights[row]);
            let mean: f64 = p.iter().zip(logs).map(|(p, log)| p * log).sum();
            gradient[classes] += weight * (mean - logs[self.targets[row]]);
            for class in 0..classes {
                let (mass, std_dev, line) = (weight * p[class], logs[class] - mean, &mut hessian[class]);
                gradient[class] += mass;
                line.iter_mut().zip(&p[class..]).for_each(|(entry, other)| *entry -= mass * other);
                line[0] += mass;
                line[classes - class] += mass * std_dev;
                hessian[classes][0] += mass * std_dev * std_dev;
            }
        };
        let objective = self.evaluate(parameters, add, job)?;
        Ok(ObjectiveDerivatives { objective, gradient, hessian })
    }

    /// It starts at the minimum slope, where few probabilities are saturated.
    fn minimise(&self, job: &Job) -> Result<Vec<f64>> {
        self.descend(self.totals.iter().map(|total| total.ln()).chain([MIN_SLOPE]).collect(), false, job)
    }

    /// Newton's method with backtracking.
    fn descend(&self, mut parameters: Vec<f64>, keeps_slope: bool, job: &Job) -> Result<Vec<f64>> {
        const MAX_ITERATIONS: usize = 200;
        let classes = self.totals.len();
        let min_total = self.totals.iter().copied().fold(f64::MAX, f64::min);
        for _ in 0..MAX_ITERATIONS {
            let ObjectiveDerivatives { objective: before, gradient, hessian } =
                self.derivatives(&parameters, job)?;
            let Some(mut factor) = Cholesky::new(hessian) else { break };
            let (mut step, slack) = (factor.solve(gradient.clone()), parameters[classes] - MIN_SLOPE);
            if keeps_slope || (slack == 0.0 && step[classes] > 0.0) {
                factor.remove(classes);
                step = [factor.solve(gradient[..classes].to_vec()), vec![0.0]].concat();
            }
            let decrement: f64 = step.iter().zip(&gradient).map(|(step, slope)| step * slope).sum();
            if decrement <= 1e-12 * min_total {
                break;
            }
            // A step past the minimum slope ends exactly on it.
            let longest =
                if step[classes] > slack { (slack / step[classes] * (1.0 + 1e-9)).min(1.0) } else { 1.0 };
            let mut accepted = None;
            for length in (0..60).map(|halvings| longest * 0.5_f64.powi(halvings)) {
                let mut moved: Vec<f64> =
                    parameters.iter().zip(&step).map(|(old, step)| old - length * step).collect();
                moved[classes] = moved[classes].max(MIN_SLOPE);
                if self.evaluate(&moved, |_, _| {}, job)? < before - 1e-4 * length * decrement {
                    accepted = Some(moved);
                    break;
                }
            }
            let Some(moved) = accepted else { break };
            parameters = moved;
        }
        Ok(parameters)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::Context;
    use crate::compute::testing;

    #[test]
    fn mean_probabilities_equal_class_proportions_however_confident_or_wrong_the_learner_is() {
        for seed in 0..120 {
            let mut random = testing::random(seed);
            let (classes, scale) = (2 + seed as usize % 3, [1e-6, 1.0, 30.0, 1e200][seed as usize % 4]);
            let (separation, columns) =
                (random.random_range(-1.0..5.0), if classes == 2 { 1 } else { classes });
            let targets: Vec<usize> =
                (0..300).map(|row| if row % 5 == 0 { row % classes } else { 0 }).collect();
            let corrected = Array2::from_shape_fn((300, columns), |(row, column)| {
                let is_own = targets[row] == column + classes - columns;
                scale * (random.random_range(-2.0..2.0) + separation * f64::from(is_own))
            });
            let weights = (0..300).map(|_| random.random_range(0.1..3.0)).collect();
            let out_of_fold = OutOfFoldScores {
                scores: corrected.clone(),
                corrected: None,
                pairs: None,
                rows: Vec::new(),
                targets,
                weights,
            };
            let rows = RecalibrationProblem::new(&corrected, &out_of_fold, classes);
            let found = Context::testing(1, |job| rows.minimise(job));
            let gradient = Context::testing(1, |job| rows.derivatives(&found, job)).gradient;
            let objective = |slope| {
                Context::testing(1, |job| {
                    rows.evaluate(&[&found[..classes], &[slope]].concat(), |_, _| {}, job)
                })
            };
            assert!(gradient[..classes].iter().all(|excess| excess.abs() < 1e-3), "{seed} {gradient:?}");
            for other in [0.99, 1.01].map(|factor| (factor * found[classes]).max(MIN_SLOPE)) {
                assert!(objective(found[classes]) <= objective(other), "{seed}");
            }
        }
    }
}
