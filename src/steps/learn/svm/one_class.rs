//! The one-class SVM (Schölkopf and others, 2001) with the RBF kernel, which learns where the negative rows lie:
//!
//! ```text
//! minimise  ½ ΣΣ αᵢαⱼK(xᵢ, xⱼ)   subject to  Σαᵢ = ν·Σ weightᵢ,  0 ≤ αᵢ ≤ weightᵢ
//! ```
//!
//! That is the SVM's dual with every row negative and C = 1, from a start that has this sum, since no step changes it.
//! The score is ρ − ΣαᵢK(xᵢ, x), which is above 0 outside the region.

use super::fitted;
use super::problem::BinaryProblem;
use super::solver::SvmSolver;
use crate::base::{Error, Job, Result};
use crate::data::TrainingSet;
use crate::steps::kernels::{CACHE_MB, GAMMA, KernelChoice};
use crate::steps::learn::multiclass::MulticlassStrategy;
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "one_class_svm",
    summary: "Learns where the negative rows lie, or all the rows if they have no classes, and scores the others as positive.",
    example: "standardize | one_class_svm(nu=0.05)",
    options: &[
        Spec::new("nu", Kind::Fraction, "about the share of the training rows that it leaves outside")
            .or("0.1"),
        GAMMA,
        super::TOLERANCE,
        CACHE_MB,
    ],
    role: Role::Learner { build, restore: fitted::restore, takes_raw_features: false },
};

struct OneClassSvm {
    nu: f64,
    kernel: KernelChoice,
    tolerance: f64,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    Ok(Box::new(OneClassSvm {
        nu: settings.get("nu")?,
        kernel: KernelChoice::rbf(settings),
        tolerance: settings.get("tolerance")?,
    }))
}

impl Learner for OneClassSvm {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        set.classes.require_two("`one_class_svm`")?;
        let rows = set.by_class().swap_remove(0);
        if rows.is_empty() {
            return Err(Error::data("`one_class_svm` learns from the negative rows, and there are none")
                .with_remedy("check `positive=`"));
        }
        let set = &set.select(&rows, job)?;
        let (space, count) = (self.kernel.space(STEP.name, set, job)?, set.rows());
        let solver = SvmSolver::new(
            job.simd,
            &space,
            set,
            &[f64::INFINITY],
            self.tolerance,
            self.kernel.cache_bytes(count, job),
            job,
        )?;
        let problem = BinaryProblem {
            rows: (0..count).collect(),
            signs: vec![-1.0; count],
            weights: set.weights.clone(),
        };
        let mut solution = job.with_scratch(|arena| solver.solve_one_class(&problem, self.nu, arena, job))?;
        solution.stop_reason.warn(job);
        // The boundary is the margin of the negative rows.
        (solution.bias, solution.constant) = (solution.bias + 1.0, None);
        solution.objective = solution.squared_norm / 2.0;
        drop(solver);
        fitted::assemble(space, MulticlassStrategy::Ovo.plan(set), set, vec![solution], job)
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        (rows as f64).powi(2) * (width + 10.0) * self.nu.max(0.1)
    }

    fn needs_both_classes(&self) -> bool {
        false
    }
}
