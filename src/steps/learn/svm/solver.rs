//! Training one binary SVM: the choice of precision, the hard margin, and when to give up.
//!
//! Gaussian kernels start in `f32`. Its error is then measured against `f64` on the rows most at risk,
//! and the solution stands only if gap and error together are under the tolerance. Otherwise it is
//! the starting point for `f64`, which the other kernels use throughout.
//!
//! Along a path of several C, the kernel rows are kept and each problem warm-starts from the last one's solution.

use ndarray::Array2;

use super::kkt::KktViolations;
use super::problem::{BinaryProblem, StopReason, SvmProblem, SvmSolution};
use crate::base::{Error, Job, Result, SimdLevel};
use crate::compute::kernel::{Kernel, KernelCache, KernelExpansion, KernelPoints, KernelSpace, Reuse};
use crate::compute::simd::{AlignedBuffer, Real};
use crate::data::{TrainingSet, pick};

/// Past this squared length, `f32` loses the distance between two close points.
const MAX_SQUARED_NORM: f64 = 1e6;

const SCALE_FIRST: &str = "put `standardize` before `svm`, or lower `degree`, `gamma` or `c`";

/// What all the pairs of classes share.
pub struct SvmSolver<'a> {
    level: SimdLevel,
    space: &'a KernelSpace,
    set: &'a TrainingSet,
    /// The values of C, ascending.
    path: &'a [f64],
    tolerance: f64,
    cache_bytes: usize,
    /// All the training rows in `f32`, if that is worth trying.
    single: Option<KernelPoints<f32>>,
}

/// How the attempt in `f32` ended.
#[derive(Clone, Copy, PartialEq)]
enum SinglePrecisionOutcome {
    Solved,
    /// Good enough for scoring, but not to prove convergence.
    Close,
    Inaccurate,
}

impl<'a> SvmSolver<'a> {
    pub fn new(
        level: SimdLevel,
        space: &'a KernelSpace,
        set: &'a TrainingSet,
        path: &'a [f64],
        tolerance: f64,
        cache_bytes: usize,
        job: &Job,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..set.rows()).collect();
        let mut single = None;
        let is_coarse = tolerance > 8.0 * f64::from(f32::EPSILON);
        if matches!(space.kernel, Kernel::Rbf { .. }) && is_coarse && path.iter().all(|c| c.is_finite()) {
            let points = KernelPoints::new(space, set.features.matrix(), &all, job)?;
            single = all.iter().all(|&row| points.squared_norm(row) < MAX_SQUARED_NORM).then_some(points);
        }
        Ok(Self { level, space, set, path, tolerance, cache_bytes, single })
    }

    /// Separates the `pair` at each C. `arena` is memory for kernel rows.
    pub fn solve(
        &self,
        pair: &BinaryProblem,
        arena: &mut AlignedBuffer<f64>,
        job: &Job,
    ) -> Result<Vec<SvmSolution>> {
        let (mut problems, mut attempts) = (Vec::new(), Vec::new());
        if let Some(points) = &self.single {
            let mut rows = self.kernel_rows(points, pair.rows.clone(), arena, job)?;
            while problems.len() < self.path.len()
                && attempts.last() != Some(&SinglePrecisionOutcome::Inaccurate)
            {
                let mut problem = SvmProblem::new(pair, self.path[problems.len()], problems.last(), job);
                attempts.push(self.solve_in_f32(&mut problem, points, &mut rows, job)?);
                problems.push(problem);
            }
        }
        attempts.resize(self.path.len(), SinglePrecisionOutcome::Inaccurate);
        let mut stop_reasons = vec![StopReason::Converged; self.path.len()];
        if attempts.iter().any(|&attempt| attempt != SinglePrecisionOutcome::Solved) {
            let points = KernelPoints::<f64>::new(self.space, self.set.features.matrix(), &pair.rows, job)?;
            let mut rows = self.kernel_rows(&points, (0..pair.rows.len()).collect(), arena, job)?;
            for at in (0..self.path.len()).filter(|&at| attempts[at] != SinglePrecisionOutcome::Solved) {
                if at == problems.len() {
                    problems.push(SvmProblem::new(pair, self.path[at], problems.last(), job));
                }
                stop_reasons[at] = self.solve_in_f64(&mut problems[at], &points, &mut rows, job)?;
            }
        }
        let ended = problems.into_iter().zip(stop_reasons).zip(attempts);
        ended
            .map(|((problem, stop_reason), attempt)| {
                problem.solution(stop_reason, attempt != SinglePrecisionOutcome::Inaccurate)
            })
            .collect::<Option<_>>()
            .ok_or_else(overflow)
    }

    /// In `f64`, from a start at which the first rows hold the share `nu` of all the weight, as in LIBSVM.
    pub fn solve_one_class(
        &self,
        rows: &BinaryProblem,
        nu: f64,
        arena: &mut AlignedBuffer<f64>,
        job: &Job,
    ) -> Result<SvmSolution> {
        let (mut problem, mut left) =
            (SvmProblem::new(rows, 1.0, None, job), nu * rows.weights.iter().sum::<f64>());
        for (beta, &weight) in problem.dual.beta.iter_mut().zip(&rows.weights) {
            (*beta, left) = (-weight.min(left), (left - weight).max(0.0));
        }
        let points = KernelPoints::<f64>::new(self.space, self.set.features.matrix(), &rows.rows, job)?;
        let mut cache = self.kernel_rows(&points, (0..rows.rows.len()).collect(), arena, job)?;
        let stop_reason = self.solve_in_f64(&mut problem, &points, &mut cache, job)?;
        problem.solution(stop_reason, false).ok_or_else(overflow)
    }

    fn kernel_rows<'b, T: Real>(
        &self,
        points: &'b KernelPoints<T>,
        members: Vec<usize>,
        arena: &'b mut AlignedBuffer<f64>,
        job: &Job,
    ) -> Result<KernelCache<'b, T>> {
        let arena = arena
            .ensure_len_as(KernelCache::<T>::arena_len(members.len(), job.share_of(self.cache_bytes)))?;
        let mut rows = KernelCache::new(self.level, points, members, arena, job)?;
        rows.is_reused = self.path.len() > 1;
        Ok(rows)
    }

    fn solve_in_f32(
        &self,
        problem: &mut SvmProblem,
        points: &KernelPoints<f32>,
        rows: &mut KernelCache<f32>,
        job: &Job,
    ) -> Result<SinglePrecisionOutcome> {
        let mut target = (0.75 * self.tolerance).max(1e-5);
        loop {
            let may_continue = problem.advance(rows, target, 20 * problem.dual.len() + 20_000)?;
            let (gap, error) =
                (KktViolations::of(&problem.dual).gap(), self.rounding_error(problem, points, job)?);
            // The gap is a difference of two residuals, and the error comes from a sample. With no free variable
            // the gap may be negative, which excuses no error in the scores.
            if gap.max(0.0) + 3.0 * error < self.tolerance {
                return Ok(SinglePrecisionOutcome::Solved);
            }
            let is_reached = gap < target;
            if error >= self.tolerance || !(is_reached || may_continue) {
                return Ok(SinglePrecisionOutcome::Inaccurate);
            }
            if is_reached {
                target = self.tolerance - 3.5 * error;
                if target < self.tolerance / 5.0 {
                    return Ok(SinglePrecisionOutcome::Close);
                }
            }
        }
    }

    /// The largest error in the residuals of a sample: the support vectors whose own terms round worst, and some
    /// spread evenly over them and over all the rows. Errors may cancel there, so it is at least that of one term.
    fn rounding_error(&self, problem: &SvmProblem, points: &KernelPoints<f32>, job: &Job) -> Result<f64> {
        const EACH_KIND: usize = 6;
        let SvmProblem { pair: BinaryProblem { rows, signs, .. }, dual, .. } = problem;
        let support: Vec<usize> = problem.support().collect();
        let risk = |&i: &usize| dual.beta[i].abs() * (1.0 + points.squared_norm(rows[i]));
        let mut sample = support.clone();
        if sample.len() > EACH_KIND {
            sample.select_nth_unstable_by(EACH_KIND, |a, b| risk(b).total_cmp(&risk(a)).then(a.cmp(b)));
            sample.truncate(EACH_KIND);
        }
        for spread in [&support, &(0..dual.len()).collect()] {
            sample.extend(spread.iter().step_by(spread.len().div_ceil(EACH_KIND).max(1)));
        }
        let of_one_term =
            support.iter().fold(0.0, |max, &i| dual.beta[i].abs().max(max)) * f64::from(f32::EPSILON) / 4.0;

        let matrix = self.set.features.matrix();
        let terms: Vec<_> = support.iter().map(|&i| dual.beta[i]).enumerate().collect();
        let mut space = self.space.clone();
        space.is_compact = true;
        let exact = KernelExpansion::<f64>::new(&space, matrix, &pick(rows, &support), &[&terms], job)?;
        let mut sums = Array2::zeros((sample.len(), 1));
        exact.evaluate(
            self.level,
            matrix,
            &pick(rows, &sample),
            sums.view_mut(),
            |sums, mut out| out.assign(&sums.t()),
            job,
        )?;
        Ok(sample
            .iter()
            .zip(sums)
            .map(|(&i, sum)| (signs[i] - sum - dual.residuals[i]).abs())
            .fold(of_one_term, f64::max))
    }

    fn solve_in_f64(
        &self,
        problem: &mut SvmProblem,
        points: &KernelPoints<f64>,
        rows: &mut KernelCache<f64>,
        job: &Job,
    ) -> Result<StopReason> {
        let size = problem.dual.len();
        let largest_value = (0..size).map(|i| points.diagonal(i).abs()).fold(0.0, f64::max);
        if largest_value > 1e150 {
            return Err(overflow());
        }
        let terms: Vec<_> = problem.support().map(|i| (i, -problem.dual.beta[i], Reuse::Unlikely)).collect();
        problem.dual.residuals[..size].copy_from_slice(&problem.pair.signs);
        rows.add_to(&mut problem.dual.residuals, &terms, job)?;
        let is_hard = problem.c.is_infinite();
        let slice = if is_hard { size.max(1000) } else { usize::MAX };
        let is_solved = loop {
            let may_continue = problem.advance(rows, self.tolerance, slice)?;
            let gap = KktViolations::of(&problem.dual).gap();
            if gap.is_finite() && gap < self.tolerance {
                break true;
            }
            // With a gap of 2 or more, no w₀ puts every row on its own side.
            if is_hard && (!problem.rescale(largest_value) || (!may_continue && gap >= 2.0)) {
                return Err(self.no_hard_margin());
            }
            if !may_continue {
                break false;
            }
        };
        // Each term βⱼK(xᵢ, xⱼ) of a residual is off by about ε·|βⱼ|·√(KᵢᵢKⱼⱼ).
        let squares = problem.support().map(|j| problem.dual.beta[j].powi(2) * points.diagonal(j).abs());
        let noise = f64::EPSILON * (squares.sum::<f64>() * largest_value).sqrt();
        if noise > 0.5 {
            return Err(Error::data("the kernel's values are so large that rounding swamps the scores")
                .with_remedy(SCALE_FIRST));
        }
        Ok(match is_solved {
            true if noise < self.tolerance => StopReason::Converged,
            false if problem.is_out_of_steps() => StopReason::OutOfSteps,
            _ => StopReason::Rounding,
        })
    }

    fn no_hard_margin(&self) -> Error {
        if !self.space.kernel.is_definite() {
            return Error::data("the classes are not separable by a hard margin, which this indefinite kernel leaves unbounded")
                .with_remedy("use a finite `c`, such as `c=10`");
        }
        Error::data("the classes are not separable with this kernel, or only by a margin too thin to find")
            .with_remedy(
                "use a finite `c`, such as `c=10`; if the columns differ in scale, put `standardize` first",
            )
    }
}

fn overflow() -> Error {
    Error::data("the kernel's values overflow").with_remedy(SCALE_FIRST)
}
