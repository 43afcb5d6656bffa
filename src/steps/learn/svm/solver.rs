//! Training one two-class machine: the choice of precision, the hard margin, and when to give up.
//!
//! Gaussian kernels start in `f32`. Its error is then measured against `f64` on the rows most at risk,
//! and the solution stands only if gap and error together are under the tolerance. Otherwise it is
//! the starting point for `f64`, which the other kernels use throughout.

use ndarray::Array2;

use super::descent::{Descent, Goal};
use super::dual::Dual;
use crate::base::{Error, Job, Result};
use crate::compute::{Bounds, Buffer, Expansion, Kernel, KernelRows, Level, Points, Real, Reuse, Space};
use crate::data::{Examples, pick};

/// Past this squared length, `f32` loses the distance between two close points.
const REMOTE: f64 = 1e6;

const SCALE_FIRST: &str = "put `standardize` before `svm`, or lower `degree`, `gamma` or `c`";

/// What all the pairs of classes share.
pub struct Solver<'a> {
    level: Level,
    space: &'a Space,
    examples: &'a Examples,
    c: f64,
    tolerance: f64,
    cache_bytes: usize,
    /// All the examples in `f32`, if that is worth trying.
    single: Option<Points<f32>>,
}

pub struct Solution {
    /// In row order within each class, the negative class first.
    pub support: Vec<Support>,
    pub bias: f64,
    pub objective: f64,
    /// ‖w‖² = ΣΣ βᵢβⱼK(xᵢ, xⱼ)
    pub squared_norm: f64,
    pub iterations: usize,
    pub ending: Ending,
    /// Whether scores computed in `f32` are within the tolerance.
    pub single_suffices: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Converged,
    OutOfSteps,
    /// Rounding errors in `f64` are as large as the tolerance.
    Rounding,
}

/// A row with β ≠ 0, and its score.
pub struct Support {
    pub row: usize,
    pub beta: f64,
    pub score: f64,
}

/// One pair's problem, on its way to a solution.
struct Problem<'a> {
    rows: Vec<usize>,
    signs: Vec<f64>,
    dual: Dual,
    descent: Descent<'a>,
    steps: usize,
}

/// How the attempt in `f32` ended.
#[derive(PartialEq)]
enum Attempt {
    Solved,
    /// Good enough for scoring, but not to prove convergence.
    Close,
    TooRough,
}

impl<'a> Solver<'a> {
    pub fn new(
        level: Level,
        space: &'a Space,
        examples: &'a Examples,
        (c, tolerance): (f64, f64),
        cache_bytes: usize,
        job: &Job,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..examples.rows()).collect();
        let mut single = None;
        if matches!(space.kernel, Kernel::Rbf { .. }) && c.is_finite() {
            let points = Points::new(space, examples.features.matrix(), &all, job)?;
            single = all.iter().all(|&row| points.remoteness(row) < REMOTE).then_some(points);
        }
        Ok(Self { level, space, examples, c, tolerance, cache_bytes, single })
    }

    /// Separates the rows of a negative and a positive class. `arena` is memory for kernel rows.
    pub fn solve(&self, classes: [&[usize]; 2], arena: &mut Buffer<f64>, job: &Job) -> Result<Solution> {
        let rows = classes.concat();
        let signs: Vec<f64> =
            (0..rows.len()).map(|i| if i < classes[0].len() { -1.0 } else { 1.0 }).collect();
        let limits = rows
            .iter()
            .zip(&signs)
            .map(|(&row, sign)| sign * (self.c * self.examples.weights[row]).max(f64::MIN_POSITIVE));
        let bounds = limits.map(|limit| Bounds { lower: limit.min(0.0), upper: limit.max(0.0) }).collect();
        let mut problem = Problem {
            dual: Dual::new(vec![0.0; rows.len()], bounds, signs.clone()),
            descent: Descent::new(job),
            rows,
            signs,
            steps: 0,
        };
        let attempt = match &self.single {
            Some(points) => self.in_single(&mut problem, points, arena, job)?,
            None => Attempt::TooRough,
        };
        let ending = if attempt == Attempt::Solved {
            Ending::Converged
        } else {
            self.in_double(&mut problem, arena, job)?
        };
        let (dual, bias) = (&problem.dual, problem.dual.bias());
        let (total, squared_norm) = problem.total_and_squared_norm();
        if !(bias + total + squared_norm).is_finite() {
            return Err(overflow());
        }
        let support = problem.support().map(|i| Support {
            row: problem.rows[i],
            beta: dual.beta[i],
            score: problem.signs[i] - dual.residuals[i] + bias,
        });
        Ok(Solution {
            support: support.collect(),
            bias,
            objective: total - squared_norm / 2.0,
            squared_norm,
            iterations: problem.steps,
            ending,
            single_suffices: attempt != Attempt::TooRough,
        })
    }

    fn kernel_rows<'b, T: Real>(
        &self,
        points: &'b Points<T>,
        members: Vec<usize>,
        arena: &'b mut Buffer<f64>,
        job: &Job,
    ) -> Result<KernelRows<'b, T>> {
        let arena =
            arena.room_for_any(KernelRows::<T>::arena_len(members.len(), job.share_of(self.cache_bytes)))?;
        KernelRows::new(self.level, points, members, arena, job)
    }

    fn in_single(
        &self,
        problem: &mut Problem,
        points: &Points<f32>,
        arena: &mut Buffer<f64>,
        job: &Job,
    ) -> Result<Attempt> {
        let mut rows = self.kernel_rows(points, problem.rows.clone(), arena, job)?;
        let mut target = (0.75 * self.tolerance).max(1e-5);
        loop {
            let may_go_on = problem.advance(&mut rows, target, 20 * problem.rows.len() + 20_000)?;
            let (gap, error) = (problem.dual.extremes().gap(), self.rounding_error(problem, points, job)?);
            // The gap is a difference of two residuals, and the error comes from a sample.
            if gap + 3.0 * error < self.tolerance {
                return Ok(Attempt::Solved);
            }
            let is_reached = gap < target;
            if error >= self.tolerance || !(is_reached || may_go_on) {
                return Ok(Attempt::TooRough);
            }
            if is_reached {
                target = self.tolerance - 3.5 * error;
                if target < self.tolerance / 5.0 {
                    return Ok(Attempt::Close);
                }
            }
        }
    }

    /// The largest error in the residuals of a sample of support vectors: half those whose own terms
    /// round worst, half spread evenly.
    fn rounding_error(&self, problem: &Problem, points: &Points<f32>, job: &Job) -> Result<f64> {
        const HALF_SAMPLE: usize = 8;
        let Problem { rows, signs, dual, .. } = problem;
        let support: Vec<usize> = problem.support().collect();
        let risk = |&i: &usize| dual.beta[i].abs() * (1.0 + points.remoteness(rows[i]));
        let mut sample = support.clone();
        sample.sort_by(|a, b| risk(b).total_cmp(&risk(a)));
        sample.truncate(HALF_SAMPLE);
        sample.extend(support.iter().step_by(support.len().div_ceil(HALF_SAMPLE).max(1)));

        let matrix = self.examples.features.matrix();
        let terms: Vec<_> = support.iter().map(|&i| dual.beta[i]).enumerate().collect();
        let exact = Expansion::<f64>::new(self.space, matrix, &pick(rows, &support), &[&terms], job)?;
        let mut sums = Array2::zeros((sample.len(), 1));
        exact.evaluate(
            self.level,
            (matrix, &pick(rows, &sample)),
            sums.view_mut(),
            |sums, mut out| out.assign(&sums.t()),
            job,
        )?;
        Ok(sample
            .iter()
            .zip(sums)
            .map(|(&i, sum)| (signs[i] - sum - dual.residuals[i]).abs())
            .fold(0.0, f64::max))
    }

    fn in_double(&self, problem: &mut Problem, arena: &mut Buffer<f64>, job: &Job) -> Result<Ending> {
        let size = problem.rows.len();
        let points = Points::<f64>::new(self.space, self.examples.features.matrix(), &problem.rows, job)?;
        let largest_value = (0..size).map(|i| points.diagonal(i).abs()).fold(0.0, f64::max);
        if largest_value > 1e150 {
            return Err(overflow());
        }
        let mut rows = self.kernel_rows(&points, (0..size).collect(), arena, job)?;
        let terms: Vec<_> = problem.support().map(|i| (i, -problem.dual.beta[i], Reuse::Unlikely)).collect();
        problem.dual.residuals[..size].copy_from_slice(&problem.signs);
        rows.add_to(&mut problem.dual.residuals, &terms, job)?;
        let is_hard = self.c.is_infinite();
        let slice = if is_hard { size.max(1000) } else { usize::MAX };
        let is_solved = loop {
            let may_go_on = problem.advance(&mut rows, self.tolerance, slice)?;
            let gap = problem.dual.extremes().gap();
            if gap.is_finite() && gap < self.tolerance {
                break true;
            }
            // With a gap of 2 or more, no w₀ puts every row on its own side.
            if is_hard && (!problem.stretch(largest_value) || (!may_go_on && gap >= 2.0)) {
                return Err(self.no_hard_margin());
            }
            if !may_go_on {
                break false;
            }
        };
        // Each term βⱼK(xᵢ, xⱼ) of a residual is off by about ε·|βⱼ|·√(KᵢᵢKⱼⱼ).
        let squares = problem.support().map(|j| problem.dual.beta[j].powi(2) * points.diagonal(j).abs());
        let noise = f64::EPSILON * (squares.sum::<f64>() * largest_value).sqrt();
        if noise > 0.5 {
            return Err(Error::data("the kernel's values are so large that rounding swamps the scores")
                .try_this(SCALE_FIRST));
        }
        Ok(match is_solved {
            true if noise < self.tolerance => Ending::Converged,
            false if problem.steps >= problem.step_limit() => Ending::OutOfSteps,
            _ => Ending::Rounding,
        })
    }

    fn no_hard_margin(&self) -> Error {
        if !self.space.kernel.is_definite() {
            return Error::data("the classes are not separable by a hard margin, which this indefinite kernel leaves unbounded")
                .try_this("use a finite `c`, such as `c=10`");
        }
        Error::data("the classes are not separable with this kernel, or only by a margin too thin to find")
            .try_this(
                "use a finite `c`, such as `c=10`; if the columns differ in scale, put `standardize` first",
            )
    }
}

impl Problem<'_> {
    fn support(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&i| self.dual.beta[i] != 0.0)
    }

    /// Σλᵢ and ‖w‖².
    fn total_and_squared_norm(&self) -> (f64, f64) {
        let Dual { beta, residuals, .. } = &self.dual;
        let terms = self.support().map(|i| (beta[i].abs(), beta[i] * (self.signs[i] - residuals[i])));
        terms.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1))
    }

    fn step_limit(&self) -> usize {
        (100 * self.rows.len()).max(10_000_000)
    }

    /// Takes up to `steps` steps towards `gap`. Returns whether more steps are allowed and could help.
    fn advance<T: Real>(&mut self, rows: &mut KernelRows<T>, gap: f64, steps: usize) -> Result<bool> {
        let limit = self.step_limit();
        let steps = steps.min(limit.saturating_sub(self.steps));
        let taken = self.descent.descend(&mut self.dual, rows, Goal { gap, steps })?;
        self.steps += taken;
        Ok(taken >= steps && self.steps < limit)
    }

    /// With no upper bounds, β may be scaled by the best factor, Σλ/‖w‖². Then Σλ is at most 4/d², d being
    /// the distance between the classes' convex hulls, and it grows geometrically if they overlap.
    /// Returns false once d is lost in rounding.
    fn stretch(&mut self, largest_value: f64) -> bool {
        let (total, squared_norm) = self.total_and_squared_norm();
        let factor = total / squared_norm;
        if !(squared_norm > 0.0 && factor * total * largest_value < 1e13) {
            return false;
        }
        self.dual.beta.iter_mut().for_each(|beta| *beta *= factor);
        self.dual
            .residuals
            .iter_mut()
            .zip(&self.signs)
            .for_each(|(residual, sign)| *residual = sign - factor * (sign - *residual));
        true
    }
}

fn overflow() -> Error {
    Error::data("the kernel's values overflow").try_this(SCALE_FIRST)
}
