//! Logarithmic pooling: a weighted sum of some models' log probabilities, plus an intercept. It stacks several models, and
//! recalibrates one.
//!
//! The weights are at least 0, and minimise the log loss of held-out scores plus a penalty on their distance from an
//! even mean. With more than two classes, the intercepts are a multiple of the logs of the classes' shares.

use ndarray::{Array1, Array2, Axis};

use super::logits_to_scores;
use crate::base::{Job, Result};
use crate::compute::odds::log_probability;
use crate::data::TrainingSet;
use crate::persist::{SavedPooling, require};

/// A model that is surer than this counts as no surer, so that one mistake cannot outweigh the other models.
pub const MAX_LOG_ODDS: f64 = 20.0;
/// Added to a mean probability before it is recalibrated, as the members' agreement on 0 says no more than that.
pub const PROBABILITY_FLOOR: f64 = 1e-3;
/// As much as a prior with a standard deviation of about 0.3.
const PENALTY: f64 = 10.0;

#[derive(Clone)]
pub struct Pooling {
    pub weights: Vec<f64>,
    /// For each column of scores.
    intercepts: Vec<f64>,
}

/// What a weight multiplies: the log odds of two classes, or the log probability of one of more.
#[inline]
fn logit(score: f64, columns: usize) -> f64 {
    let score = score.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS);
    if columns == 1 { score } else { log_probability(score) }
}

impl Pooling {
    /// From each model's log odds for the rows of the `set`. A row for which any is NaN is left out.
    pub fn fit(scores: &[&Array2<f64>], set: &TrainingSet, job: &Job) -> Result<Self> {
        let rows: Vec<usize> =
            (0..set.rows()).filter(|&row| scores.iter().all(|own| !own[[row, 0]].is_nan())).collect();
        Self::fit_to(&rows, scores, set, job)
    }

    pub fn fit_to(rows: &[usize], scores: &[&Array2<f64>], set: &TrainingSet, job: &Job) -> Result<Self> {
        const MAX_ITERATIONS: usize = 50;
        let (totals, models) = (set.class_weights(), scores.len());
        let total: f64 = totals.iter().sum();
        let base: Vec<f64> = if totals.len() == 2 {
            vec![1.0]
        } else {
            totals.iter().map(|own| (own / total).max(1e-30).ln()).collect()
        };
        let mut parameters = Array1::from_elem(models + 1, 1.0 / models as f64);
        parameters[models] = 0.0;
        let problem = PoolingProblem { rows, scores, set, base: &base, prior: parameters.clone() };
        let has_two_classes = rows.iter().any(|&row| set.targets[row] != set.targets[rows[0]]);
        let mut current = problem.derivatives(&parameters, job)?;
        for _ in 0..if has_two_classes { MAX_ITERATIONS } else { 0 } {
            let mut step = bounded_newton_step(&parameters, &current);
            let mut next = problem.derivatives(&(&parameters + &step), job)?;
            while next.loss > current.loss && step.iter().any(|change| change.abs() > 1e-9) {
                step /= 2.0;
                next = problem.derivatives(&(&parameters + &step), job)?;
            }
            if next.loss <= current.loss {
                (parameters, current) = (parameters + &step, next);
            }
            if !step.iter().any(|change| change.abs() > 1e-7) {
                break;
            }
        }
        let weights = parameters.iter().take(models).map(|weight| weight.max(0.0)).collect();
        Ok(Self { weights, intercepts: base.iter().map(|base| base * parameters[models]).collect() })
    }

    /// Begins the `sums` of one row.
    pub fn start(&self, sums: &mut [f64]) {
        sums.copy_from_slice(&self.intercepts);
    }

    /// Adds one `model`'s scores. Once all are added, [`logits_to_scores`] makes scores of the sums.
    pub fn add(&self, model: usize, scores: impl IntoIterator<Item = f64>, sums: &mut [f64]) {
        let columns = sums.len();
        sums.iter_mut()
            .zip(scores)
            .for_each(|(sum, score)| *sum += self.weights[model] * logit(score, columns));
    }

    /// Of its only model, for one row.
    pub fn recalibrate(&self, scores: &mut [f64]) {
        let columns = scores.len();
        scores
            .iter_mut()
            .zip(&self.intercepts)
            .for_each(|(score, intercept)| *score = intercept + self.weights[0] * logit(*score, columns));
        logits_to_scores(scores);
    }

    pub fn pool(&self, scores: &[&Array2<f64>]) -> Array2<f64> {
        let mut pooled = Array2::zeros(scores[0].dim());
        for (row, sums) in pooled.rows_mut().into_iter().filter_map(|sums| sums.into_slice()).enumerate() {
            self.start(sums);
            scores
                .iter()
                .enumerate()
                .for_each(|(model, own)| self.add(model, own.row(row).iter().copied(), sums));
            if !sums[0].is_nan() {
                logits_to_scores(sums);
            }
        }
        pooled
    }

    pub fn save(&self) -> SavedPooling {
        SavedPooling { weights: self.weights.clone(), intercepts: self.intercepts.clone() }
    }

    pub fn restore(
        SavedPooling { weights, intercepts }: SavedPooling,
        models: usize,
        columns: usize,
    ) -> Result<Self> {
        require(weights.len() == models && intercepts.len() == columns)?;
        require(
            weights.iter().all(|weight| (0.0..1e100).contains(weight))
                && intercepts.iter().all(|own| own.abs() < 1e100),
        )?;
        Ok(Self { weights, intercepts })
    }
}

/// The parameters are the weights, and then the multiple of the `base` that gives the intercepts.
struct PoolingProblem<'a> {
    rows: &'a [usize],
    scores: &'a [&'a Array2<f64>],
    set: &'a TrainingSet,
    base: &'a [f64],
    prior: Array1<f64>,
}

struct LossDerivatives {
    loss: f64,
    gradient: Array1<f64>,
    hessian: Array2<f64>,
}

impl PoolingProblem<'_> {
    fn derivatives(&self, parameters: &Array1<f64>, job: &Job) -> Result<LossDerivatives> {
        const CHUNK: usize = 2048;
        let (size, columns, classes) = (parameters.len(), self.base.len(), self.set.classes.count());
        let parts = job.map(self.rows.chunks(CHUNK), |rows| {
            let mut sums = LossDerivatives {
                loss: 0.0,
                gradient: Array1::zeros(size),
                hessian: Array2::zeros((size, size)),
            };
            // Of two classes, the first has the inputs 0.
            let (mut inputs, mut odds, mut means) =
                (vec![0.0; classes * size], vec![0.0; classes], vec![0.0; size]);
            for &row in rows {
                for (column, (inputs, odds)) in
                    inputs.chunks_exact_mut(size).zip(&mut odds).skip(classes - columns).enumerate()
                {
                    let own = self
                        .scores
                        .iter()
                        .map(|scores| logit(scores[[row, column]], columns))
                        .chain([self.base[column]]);
                    inputs.iter_mut().zip(own).for_each(|(input, own)| *input = own);
                    *odds = inputs.iter().zip(parameters).map(|(input, parameter)| input * parameter).sum();
                }
                odds[..classes - columns].fill(0.0);
                let (target, weight, top) = (
                    self.set.targets[row],
                    self.set.weights[row],
                    odds.iter().copied().fold(f64::MIN, f64::max),
                );
                sums.loss += weight * (top - odds[target]);
                odds.iter_mut().for_each(|odds| *odds = (*odds - top).exp());
                let total: f64 = odds.iter().sum();
                sums.loss += weight * total.ln();
                for (at, mean) in means.iter_mut().enumerate() {
                    *mean = odds
                        .iter()
                        .zip(inputs[at..].iter().step_by(size))
                        .map(|(odds, input)| odds * input)
                        .sum::<f64>()
                        / total;
                    sums.gradient[at] += weight * (*mean - inputs[target * size + at]);
                }
                for (inputs, odds) in inputs.chunks_exact(size).zip(&odds) {
                    for (at, line) in
                        sums.hessian.axis_iter_mut(Axis(0)).filter_map(|line| line.into_slice()).enumerate()
                    {
                        let factor = weight * odds / total * (inputs[at] - means[at]);
                        line.iter_mut()
                            .zip(inputs.iter().zip(&means))
                            .for_each(|(cell, (input, mean))| *cell += factor * (input - mean));
                    }
                }
            }
            Ok(sums)
        })?;
        // The intercept is all but free. So is the slope of a lone model, which has no other to be confused with.
        let mut penalties = Array1::from_elem(size, if size == 2 { PENALTY / 100.0 } else { PENALTY });
        penalties[size - 1] = PENALTY / 1000.0;
        let distances = parameters - &self.prior;
        let (loss, gradient) = ((&penalties * &distances).dot(&distances) / 2.0, &penalties * &distances);
        Ok(parts.into_iter().fold(
            LossDerivatives { loss, gradient, hessian: Array2::from_diag(&penalties) },
            |all, part| LossDerivatives {
                loss: all.loss + part.loss,
                gradient: all.gradient + part.gradient,
                hessian: all.hessian + part.hessian,
            },
        ))
    }
}

/// The minimum of the quadratic model at which no weight is negative, by coordinate descent.
fn bounded_newton_step(parameters: &Array1<f64>, at: &LossDerivatives) -> Array1<f64> {
    const MAX_SWEEPS: usize = 5000;
    let mut step = Array1::<f64>::zeros(parameters.len());
    for _ in 0..MAX_SWEEPS {
        let mut largest: f64 = 0.0;
        for own in 0..step.len() {
            let lowest = if own + 1 < step.len() { -parameters[own] } else { f64::NEG_INFINITY };
            let new = (step[own]
                - (at.gradient[own] + at.hessian.row(own).dot(&step)) / at.hessian[[own, own]])
            .max(lowest);
            (largest, step[own]) = (largest.max((new - step[own]).abs()), new);
        }
        if largest < 1e-10 {
            break;
        }
    }
    step.mapv(|change| if change.is_finite() { change } else { 0.0 })
}
