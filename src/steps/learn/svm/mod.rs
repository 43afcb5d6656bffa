//! The support vector machine (Cortes and Vapnik, 1995). With βᵢ = yᵢλᵢ, the dual problem is
//!
//! ```text
//! maximise  Σ yᵢβᵢ − ½ ΣΣ βᵢβⱼK(xᵢ, xⱼ)   subject to  Σβᵢ = 0,  0 ≤ yᵢβᵢ ≤ C·weightᵢ
//! ```
//!
//! and the score is g(x) = ΣβᵢK(xᵢ, x) + w₀.

mod descent;
mod dual;
mod fitted;
mod inspect;
mod newton;
mod solver;
#[cfg(test)]
mod tests;

use super::scheme::{Scheme, multiclass};
use super::{Classifier, Learner};
use crate::base::options::{Kind, Settings, Spec};
use crate::base::{Job, Result};
use crate::compute::{Kernel, Level};
use crate::data::Examples;
use crate::steps::kernels::{CACHE_MB, COEF0, DEGREE, GAMMA, KERNEL, KernelChoice, SIGMA};
use crate::steps::{Role, Step};
use solver::{Ending, Solver};

pub const STEP: Step = Step {
    name: "svm",
    summary: "A support vector machine with a soft or hard margin.",
    example: "standardize | svm(kernel=rbf, c=10)",
    options: &[
        KERNEL,
        Spec::new("c", Kind::PositiveOrInfinite, "the price of slack; `inf` is the hard margin").or("1"),
        GAMMA,
        SIGMA,
        DEGREE,
        COEF0,
        Spec::new("tolerance", Kind::Share, "the largest violation of optimality that may remain")
            .or("0.001"),
        CACHE_MB,
        multiclass(&["ovo", "ovr", "residual"]),
    ],
    role: Role::Learner { build, restore: fitted::restore, mixed: false },
};

struct Svm {
    kernel: KernelChoice,
    c: f64,
    tolerance: f64,
    scheme: Scheme,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let (kernel, scheme) = (KernelChoice::read(settings)?, Scheme::read(settings)?);
    Ok(Box::new(Svm { kernel, c: settings.get("c")?, tolerance: settings.get("tolerance")?, scheme }))
}

impl Learner for Svm {
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Classifier>> {
        let (plan, space) = (self.scheme.plan(examples), self.kernel.space(STEP.name, examples, job)?);
        // A machine's records, its w, and a line of decisions for each strip of rows that is being scored.
        plan.afford(
            (2000 + if space.kernel == Kernel::Linear { 8 * space.centre.width() } else { 0 }) as f64,
            job,
        )?;
        if !space.kernel.is_definite() {
            job.warn("this kernel breaks Mercer's condition, so `svm` may stop at a local optimum; `kernel=rbf` cannot");
        }
        let (level, cache_bytes) = (Level::choose(job.simd), self.kernel.cache_bytes(job));
        let solver = Solver::new(level, &space, examples, (self.c, self.tolerance), cache_bytes, job)?;
        let bytes_a_row = 16.0 * examples.features.encoded_a_row() + 100.0;
        let solutions = plan.solve(examples, bytes_a_row, job, |problem, arena, job| {
            let [negative, positive] = [0, 1].map(|side| {
                let rows = problem.rows.iter().zip(&problem.targets);
                rows.filter(|&(_, &target)| target == side).map(|(&row, _)| row).collect::<Vec<_>>()
            });
            solver.solve([&negative, &positive], arena, job)
        })?;
        drop(solver);
        for solution in &solutions {
            let cause = match solution.ending {
                Ending::Converged => continue,
                Ending::OutOfSteps => {
                    "it ran out of steps; unscaled columns (see `standardize`) and a large `c` slow it"
                }
                Ending::Rounding => {
                    "rounding errors exceed `tolerance`; raise that, scale the columns or lower `c`"
                }
            };
            job.warn(format!("`svm` stopped before it converged: {cause}"));
        }
        fitted::assemble(space, plan, examples, solutions, job)
    }
}
