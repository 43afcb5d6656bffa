//! The support vector machine (Cortes and Vapnik, 1995). With βᵢ = yᵢλᵢ, the dual problem is
//!
//! ```text
//! maximise  Σ yᵢβᵢ − ½ ΣΣ βᵢβⱼK(xᵢ, xⱼ)   subject to  Σβᵢ = 0,  0 ≤ yᵢβᵢ ≤ C·weightᵢ
//! ```
//!
//! and the score is g(x) = ΣβᵢK(xᵢ, x) + w₀.

mod decomposition;
mod dual;
mod fitted;
mod inspect;
mod kkt;
mod newton;
pub mod one_class;
mod path;
mod problem;
mod saved;
mod solver;
#[cfg(test)]
mod tests;
mod working_set;

use super::multiclass::{MulticlassStrategy, TermCounter, multiclass};
use super::{Classifier, Learner, PathKey, PathLearner, PathModel, flat_hinge};
use crate::base::{Job, Result};
use crate::compute::kernel::{Kernel, KernelSpace};
use crate::data::TrainingSet;
use crate::steps::kernels::{CACHE_MB, COEF0, DEGREE, GAMMA, KERNEL, KernelChoice, SIGMA};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};
use problem::{BinaryProblem, SvmSolution};
use solver::SvmSolver;

const TOLERANCE: Spec =
    Spec::new("tolerance", Kind::Fraction, "the largest violation of optimality that may remain").or("0.001");

pub const STEP: Step = Step {
    name: "svm",
    summary: "A support vector machine with a soft or hard margin.",
    example: "standardize | svm(kernel=rbf, c=10)",
    options: &[
        KERNEL,
        Spec::new("c", Kind::PositiveOrInfinite, "the cost of margin violations; `inf` is the hard margin")
            .or("1"),
        GAMMA,
        SIGMA,
        DEGREE,
        COEF0,
        TOLERANCE,
        CACHE_MB,
        multiclass(&["ovo", "ovr", "residual"]),
    ],
    role: Role::Learner { build, restore: fitted::restore, takes_raw_features: false },
};

struct Svm {
    kernel: KernelChoice,
    c: f64,
    tolerance: f64,
    strategy: MulticlassStrategy,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (kernel, strategy) = (KernelChoice::read(settings)?, MulticlassStrategy::read(settings)?);
    Ok(Box::new(Svm { kernel, c: settings.get("c")?, tolerance: settings.get("tolerance")?, strategy }))
}

impl Learner for Svm {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (space, mut solutions) = self.solve(&[self.c], set, job)?;
        fitted::assemble(space, self.strategy.plan(set), set, solutions.swap_remove(0), job)
    }

    /// About a tenth of the kernel matrix is computed.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        (rows as f64).powi(2) * (width + 10.0) / 10.0
    }

    /// With an indefinite kernel the optimum would depend on the start.
    fn path(&self) -> Option<&dyn PathLearner> {
        (self.kernel.is_definite() && self.c.is_finite()).then_some(self)
    }
}

impl PathLearner for Svm {
    fn key(&self) -> PathKey {
        PathKey::new(&STEP, (&self.kernel, self.tolerance, self.strategy))
    }

    fn position(&self) -> f64 {
        self.c
    }

    fn fit_path(&self, positions: &[f64], set: &TrainingSet, job: &Job) -> Result<Box<dyn PathModel>> {
        let (space, solutions) = self.solve(positions, set, job)?;
        path::assemble(space, self.strategy.plan(set), set, &solutions, job)
    }
}

impl Svm {
    /// For each C of an ascending `path`, the solutions of the plan's problems.
    fn solve(
        &self,
        path: &[f64],
        set: &TrainingSet,
        job: &Job,
    ) -> Result<(KernelSpace, Vec<Vec<SvmSolution>>)> {
        let (plan, space) = (self.strategy.plan(set), self.kernel.space(STEP.name, set, job)?);
        // A binary SVM's records, its w, and a line of decisions for each strip of rows that is being scored.
        let bytes = 2000 + if space.kernel == Kernel::Linear { 8 * space.centre.width() } else { 0 };
        plan.check_memory((path.len() * bytes) as f64, job)?;
        if !space.kernel.is_definite() {
            job.warn("this kernel breaks Mercer's condition, so `svm` may stop at a local optimum; `kernel=rbf` cannot");
        }
        let (level, cache_bytes) = (job.simd, self.kernel.cache_bytes(set.rows(), job));
        let solver = SvmSolver::new(level, &space, set, path, self.tolerance, cache_bytes, job)?;
        let bytes_per_row = 16.0 * set.features.encoded_values_per_row() + 100.0 * path.len() as f64;
        let kept = TermCounter::default();
        let by_problem = plan.solve(set, bytes_per_row, job, |problem, job| {
            let solutions =
                job.with_scratch(|arena| solver.solve(&BinaryProblem::of(problem), arena, job))?;
            kept.add(solutions.iter().map(|solution| solution.support.len()).sum(), job)?;
            Ok(solutions)
        })?;
        drop(solver);
        let mut by_c: Vec<Vec<SvmSolution>> = path.iter().map(|_| Vec::new()).collect();
        for (at, solution) in by_problem.into_iter().flat_map(|own| own.into_iter().enumerate()) {
            solution.stop_reason.warn(job);
            if solution.is_flat && space.kernel == Kernel::Linear {
                flat_hinge::warn(STEP.name, plan, "`linear_svm`", job);
            }
            by_c[at].push(solution);
        }
        Ok((space, by_c))
    }
}
