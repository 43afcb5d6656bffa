//! One two-class problem at one C, from its start to its solution.

use super::decomposition::{Decomposition, StoppingRule};
use super::dual::DualVariables;
use super::kkt;
use crate::base::{Job, Result};
use crate::compute::kernel::{Bounds, KernelCache};
use crate::compute::simd::Real;
use crate::data::pick;
use crate::steps::learn::{flat_hinge, multiclass, rounding};

pub struct SvmSolution {
    /// In the binary problem's order.
    pub support: Vec<SupportRow>,
    pub bias: f64,
    pub objective: f64,
    /// ‖w‖² = ΣΣ βᵢβⱼK(xᵢ, xⱼ)
    pub squared_norm: f64,
    pub iterations: usize,
    pub stop_reason: StopReason,
    /// Whether scores computed in `f32` are within the tolerance.
    pub single_suffices: bool,
    /// Whether nearly all training rows lie on one margin.
    pub is_flat: bool,
    /// The score of every training row, if the kernel cannot tell them apart.
    pub constant: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StopReason {
    Converged,
    OutOfSteps,
    /// Rounding errors in `f64` are as large as the tolerance.
    Rounding,
}

impl StopReason {
    pub fn warn(self, job: &Job) {
        let cause = match self {
            Self::Converged => return,
            Self::OutOfSteps => {
                "it ran out of steps; unscaled columns (see `standardize`) and a large `c` slow it"
            }
            Self::Rounding => {
                "rounding errors exceed `tolerance`; raise that, scale the columns or lower `c`"
            }
        };
        job.warn(format!("`svm` stopped before it converged: {cause}"));
    }
}

/// A row with β ≠ 0, and its score.
pub struct SupportRow {
    pub row: usize,
    pub beta: f64,
    pub score: f64,
}

/// The rows that a binary SVM separates.
pub struct BinaryProblem {
    pub rows: Vec<usize>,
    pub signs: Vec<f64>,
    pub weights: Vec<f64>,
}

impl BinaryProblem {
    /// The negative rows come first.
    pub fn of(problem: &multiclass::Subproblem) -> Self {
        let of_target =
            |target: usize| (0..problem.rows.len()).filter(move |&at| problem.targets[at] == target);
        let order: Vec<usize> = of_target(0).chain(of_target(1)).collect();
        let signs = order.iter().map(|&at| problem.sign(at)).collect();
        Self { rows: pick(&problem.rows, &order), signs, weights: pick(&problem.weights, &order) }
    }
}

pub struct SvmProblem<'a> {
    pub pair: &'a BinaryProblem,
    pub c: f64,
    pub dual: DualVariables,
    decomposition: Decomposition<'a>,
    steps: usize,
}

impl<'a> SvmProblem<'a> {
    /// It starts from 0, or warm-starts from the solution of an `earlier` problem with a C no larger.
    pub fn new(pair: &'a BinaryProblem, c: f64, earlier: Option<&Self>, job: &'a Job) -> Self {
        let limits = pair.signs.iter().zip(&pair.weights);
        let limits = limits.map(|(sign, &weight)| sign * (c * weight).max(f64::MIN_POSITIVE));
        let bounds = limits.map(|limit| Bounds { lower: limit.min(0.0), upper: limit.max(0.0) }).collect();
        let dual = match earlier {
            Some(earlier) => {
                DualVariables::new(earlier.dual.beta.clone(), bounds, earlier.dual.residuals.clone())
            }
            None => DualVariables::new(vec![0.0; pair.rows.len()], bounds, pair.signs.clone()),
        };
        let mut problem = Self { pair, c, dual, decomposition: Decomposition::new(job), steps: 0 };
        if let Some(earlier) = earlier {
            let (total, squared_norm) = problem.total_and_squared_norm();
            // The best multiple of that solution which the new bounds allow.
            problem.scale((total / squared_norm).min(c / earlier.c).max(1.0));
            problem.dual.snap();
        }
        problem
    }

    pub fn support(&self) -> impl Iterator<Item = usize> {
        (0..self.dual.len()).filter(|&i| self.dual.beta[i] != 0.0)
    }

    /// Σλᵢ and ‖w‖².
    fn total_and_squared_norm(&self) -> (f64, f64) {
        let DualVariables { beta, residuals, .. } = &self.dual;
        let terms = self.support().map(|i| (beta[i].abs(), beta[i] * (self.pair.signs[i] - residuals[i])));
        terms.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1))
    }

    fn step_limit(&self) -> usize {
        (100 * self.dual.len()).max(10_000_000)
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.steps >= self.step_limit()
    }

    /// Takes up to `steps` steps towards `gap`. Returns whether more steps are allowed and could help.
    pub fn advance<T: Real>(&mut self, rows: &mut KernelCache<T>, gap: f64, steps: usize) -> Result<bool> {
        let steps = steps.min(self.step_limit().saturating_sub(self.steps));
        let taken = self.decomposition.solve(&mut self.dual, rows, StoppingRule { gap, steps })?;
        self.steps += taken;
        Ok(taken >= steps && !self.is_out_of_steps())
    }

    /// With no upper bounds, β may be scaled by the best factor, Σλ/‖w‖². Then Σλ is at most 4/d², d being
    /// the distance between the classes' convex hulls, and it grows geometrically if they overlap.
    /// Returns false once d is lost in rounding.
    pub fn rescale(&mut self, largest_value: f64) -> bool {
        let (total, squared_norm) = self.total_and_squared_norm();
        let factor = total / squared_norm;
        let is_resolved = squared_norm > 0.0 && factor * total * largest_value < 1e13;
        if is_resolved {
            self.scale(factor);
        }
        is_resolved
    }

    fn scale(&mut self, factor: f64) {
        self.dual.beta.iter_mut().for_each(|beta| *beta *= factor);
        for (residual, sign) in self.dual.residuals.iter_mut().zip(&self.pair.signs) {
            *residual = sign - factor * (sign - *residual);
        }
    }

    /// None if it has overflowed.
    pub fn solution(mut self, stop_reason: StopReason, single_suffices: bool) -> Option<SvmSolution> {
        self.dual.snap();
        let (dual, bias, (total, squared_norm)) =
            (&self.dual, kkt::bias(&self.dual), self.total_and_squared_norm());
        let score = |i: usize| self.pair.signs[i] - dual.residuals[i] + bias;
        let support = self.support().map(|i| SupportRow {
            row: self.pair.rows[i],
            beta: dual.beta[i],
            score: score(i),
        });
        let training = 0..dual.len();
        // Under a tiny C, rows that differ have residuals that do not.
        let constant = training.clone().next().map(score).filter(|first| {
            total > 1e-6 && training.clone().all(|i| (score(i) - first).abs() <= rounding::of_sum(0))
        });
        (bias + total + squared_norm).is_finite().then(|| SvmSolution {
            support: support.collect(),
            bias,
            objective: total - squared_norm / 2.0,
            squared_norm,
            iterations: self.steps,
            stop_reason,
            single_suffices,
            constant: constant.map(rounding::on_grid),
            is_flat: flat_hinge::is_flat(training.map(|i| (self.pair.signs[i], score(i)))),
        })
    }
}
