//! Learners that are made of whole recipes.

mod auto;
mod bag;
mod fitted;
mod stack;

use std::sync::Arc;

pub use fitted::FittedEnsemble;
pub(super) use fitted::restore;
use fitted::{Combination, MemberSummary};

use super::{FitDetail, Pipeline, memory_per_set};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::TrainingSet;
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{EnsembleKind, Role, Step, StepTable};
use crate::syntax::options::Settings;

pub const AUTO: Step = auto::STEP;
pub const BAG: Step = bag::STEP;
pub const STACK: Step = stack::STEP;

pub const AVERAGE: Step = Step {
    name: "average",
    summary: "The mean of the probabilities of the recipes in its brackets.",
    example: "average(standardize | logistic, forest)",
    options: &[],
    role: Role::Ensemble(EnsembleKind::Average),
};

const MAX_MEMBERS: usize = 100;

/// The learner of an ensemble `step` of this `kind`, with the recipes that are in its brackets.
pub(super) fn build(
    step: &Step,
    kind: EnsembleKind,
    members: &[Arc<Pipeline>],
    settings: &Settings,
    steps: StepTable,
) -> Result<Box<dyn Learner>> {
    let (counts, wanted) = match kind {
        EnsembleKind::Auto => (0..=0, "no recipe"),
        EnsembleKind::Bag => (1..=1, "one recipe"),
        EnsembleKind::Average | EnsembleKind::Stack => (1..=MAX_MEMBERS, "from 1 to 100 recipes"),
    };
    if !counts.contains(&members.len()) {
        return Err(Error::argument(format!("`{}` takes {wanted} in its brackets", step.name))
            .with_remedy(format!("write it as in `{}`", step.example)));
    }
    for member in members {
        member.learner()?;
        if let Some(threshold) = &member.threshold {
            return Err(Error::argument(format!(
                "`{}` combines scores, so a `threshold` inside it would have no effect",
                step.name
            ))
            .with_remedy("put it after the closing bracket")
            .at(threshold.span.clone()));
        }
    }
    Ok(match kind {
        EnsembleKind::Auto => Box::new(auto::Auto { effort: settings.get("effort")?, steps }),
        EnsembleKind::Bag => {
            Box::new(bag::Bag { member: members[0].clone(), count: settings.get("members")? })
        }
        EnsembleKind::Average => Box::new(Average { members: members.into() }),
        EnsembleKind::Stack => Box::new(stack::Stack { members: members.into() }),
    })
}

fn require_probabilities(step: &Step, members: &[Arc<Pipeline>], set: &TrainingSet) -> Result<()> {
    let Some(member) = members.iter().find(|member| !member.has_probabilities(set.classes.count())) else {
        return Ok(());
    };
    Err(Error::argument(format!(
        "`{}` combines probabilities, and {} gives none",
        step.name,
        quoted(member.to_string())
    ))
    .with_remedy("put `calibrate` after it")
    .at(member.learner()?.span.clone()))
}

struct Average {
    members: Vec<Arc<Pipeline>>,
}

impl Learner for Average {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        require_probabilities(&AVERAGE, &self.members, set)?;
        let fit = |job: &Job, at: usize| {
            job.child(at, 1.0, |job| self.members[at].fit_nested(set, FitDetail::Probabilities, job))
        };
        let weight = 1.0 / self.members.len() as f64;
        let summaries = self
            .members
            .iter()
            .map(|member| MemberSummary { recipe: member.to_string(), weight, metrics: None })
            .collect();
        let members = job.tasks(self.members.len(), memory_per_set(set), fit)?;
        Ok(Box::new(FittedEnsemble {
            summaries,
            ..FittedEnsemble::new(members, Combination::MeanProbability(None))
        }))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.members.iter().map(|member| member.fit_cost(rows, width)).sum()
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }
}
