//! SVMs that differ only in C. They have most support vectors in common, so they are scored together.

use super::fitted::{self, KernelSums, support_rows};
use super::problem::SvmSolution;
use crate::base::{Job, Result};
use crate::compute::kernel::{Kernel, KernelSpace, Term};
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassPlan;
use crate::steps::learn::{PairOutputs, PathModel};

struct SvmPathModel {
    plan: MulticlassPlan,
    /// These two have the binary SVMs of one C after another.
    sums: KernelSums,
    biases: Vec<f64>,
}

/// Each of the `members` has the solutions of the plan's problems.
pub fn assemble(
    space: KernelSpace,
    plan: MulticlassPlan,
    set: &TrainingSet,
    members: &[Vec<SvmSolution>],
    job: &Job,
) -> Result<Box<dyn PathModel>> {
    if space.kernel == Kernel::Linear {
        let each = members.iter().map(|solutions| fitted::linear_model(&space, plan, set, solutions));
        return Ok(Box::new(each.collect::<Vec<_>>()));
    }
    let all = || members.iter().flatten();
    let (rows, position) = support_rows(set, all());
    let terms_of = |solution: &SvmSolution| {
        let mut terms: Vec<Term> = solution.support.iter().map(|own| (position[own.row], own.beta)).collect();
        terms.sort_by_key(|term| term.0);
        terms
    };
    let terms: Vec<Vec<Term>> = all().map(terms_of).collect();
    let terms: Vec<&[Term]> = terms.iter().map(Vec::as_slice).collect();
    let single_precision = all().all(|solution| solution.single_suffices);
    let sums = KernelSums::new(&space, set.features.matrix(), &rows, &terms, single_precision, job)?;
    Ok(Box::new(SvmPathModel { plan, sums, biases: all().map(|solution| solution.bias).collect() }))
}

impl PathModel for SvmPathModel {
    fn score(&self, features: &Features, pairs: PairOutputs, job: &Job) -> Result<Vec<Scores>> {
        self.sums.score(self.plan, &self.biases, features.matrix(), pairs, job)
    }

    fn votes(&self) -> bool {
        self.plan.votes()
    }
}

impl PathModel for Vec<LinearModel> {
    fn score(&self, features: &Features, pairs: PairOutputs, job: &Job) -> Result<Vec<Scores>> {
        self.iter().map(|linear| linear.score(features.matrix(), pairs, job)).collect()
    }

    fn votes(&self) -> bool {
        self.iter().any(|linear| linear.plan.votes())
    }
}
