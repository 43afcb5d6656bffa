//! Machines that differ only in C. They have most support vectors in common, so they are scored together.

use super::fitted::{self, Sums, support_rows};
use super::problem::Solution;
use crate::base::{Job, Result};
use crate::compute::kernel::{Kernel, Space, Term};
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::steps::learn::linear_model::LinearModel;
use crate::steps::learn::multiclass::MulticlassPlan;
use crate::steps::learn::{Pairs, PathModel};

struct Joint {
    plan: MulticlassPlan,
    /// These two have the machines of one member after another.
    sums: Sums,
    biases: Vec<f64>,
}

/// Each of the `members` has the solutions of the plan's problems.
pub fn assemble(
    space: Space,
    plan: MulticlassPlan,
    set: &TrainingSet,
    members: &[Vec<Solution>],
    job: &Job,
) -> Result<Box<dyn PathModel>> {
    if space.kernel == Kernel::Linear {
        let each = members.iter().map(|solutions| fitted::planes(&space, plan, set, solutions));
        return Ok(Box::new(each.collect::<Vec<_>>()));
    }
    let all = || members.iter().flatten();
    let (rows, position) = support_rows(set, all());
    let terms_of = |solution: &Solution| {
        let mut terms: Vec<Term> = solution.support.iter().map(|own| (position[own.row], own.beta)).collect();
        terms.sort_by_key(|term| term.0);
        terms
    };
    let terms: Vec<Vec<Term>> = all().map(terms_of).collect();
    let terms: Vec<&[Term]> = terms.iter().map(Vec::as_slice).collect();
    let single_precision = all().all(|solution| solution.single_suffices);
    let sums = Sums::new(&space, set.features.matrix(), &rows, &terms, single_precision, job)?;
    Ok(Box::new(Joint { plan, sums, biases: all().map(|solution| solution.bias).collect() }))
}

impl PathModel for Joint {
    fn score(&self, features: &Features, pairs: Pairs, job: &Job) -> Result<Vec<Scores>> {
        self.sums.score(self.plan, &self.biases, features.matrix(), pairs, job)
    }

    fn votes(&self) -> bool {
        self.plan.votes()
    }
}

impl PathModel for Vec<LinearModel> {
    fn score(&self, features: &Features, pairs: Pairs, job: &Job) -> Result<Vec<Scores>> {
        self.iter().map(|planes| planes.score(features.matrix(), pairs, job)).collect()
    }

    fn votes(&self) -> bool {
        self.iter().any(|planes| planes.plan.votes())
    }
}
