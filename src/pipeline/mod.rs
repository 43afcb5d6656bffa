//! Pipelines: the steps of a recipe, checked against the table of steps that is handed in, and their fitting.

mod candidates;
pub mod ensemble;
mod fit;
mod fitted;
mod inner_folds;
mod nested;
mod one_row;
mod parse;
mod paths;
mod preprocessor;
mod replay;
mod resample;
mod saved;
mod shared_steps;
mod task;
mod terms;
#[cfg(test)]
mod testing;
mod units;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub use candidates::candidates;
pub use fit::{FitDetail, fit_candidates, fit_one};
pub use fitted::FittedPipeline;
pub use resample::resample;
use task::memory_per_set;
pub use task::{
    CandidateFit, FitTask, PerCandidate, check_memory_for_folds, memory_per_fit, recoverable, require_any,
};

use crate::base::wording::listed;
use crate::base::{Error, Job, Result, Span, Stream};
use crate::compute::neighbors::search_cost;
use crate::data::{Classes, Data};
use crate::evaluate::Costs;
use crate::steps::decide::calibrate::Calibrate;
use crate::steps::decide::recalibration;
use crate::steps::decide::threshold::Threshold;
use crate::steps::learn::Learner;
use crate::steps::sample::{Sampler, reweight};
use crate::steps::transform::Transformer;
use crate::steps::{EnsembleKind, Role, Step, StepTable};

const MAX_STEPS: usize = 100;

/// Transforms and samplers in any order, then at most one learner, and after that `calibrate` and `threshold`.
pub struct Pipeline {
    pub preprocessing: Vec<Stage<Preprocessing>>,
    learner: Option<Stage<Box<dyn Learner>>>,
    /// The recipes in the brackets of its learner.
    members: Vec<Arc<Pipeline>>,
    pub calibrate: Option<Stage<Calibrate>>,
    pub threshold: Option<Stage<Threshold>>,
    /// With regular spacing and no comments.
    text: String,
    span: Span,
    steps: StepTable,
}

/// A step with its options checked, ready to be fitted.
pub struct Stage<T> {
    pub step: &'static Step,
    pub built: T,
    /// With regular spacing. Stages that agree in it do the same.
    pub text: String,
    span: Span,
}

pub enum Preprocessing {
    Transform(Box<dyn Transformer>),
    Sampler(Box<dyn Sampler>, Stream),
}

impl Pipeline {
    /// The learner, which a recipe needs to make a model.
    pub fn learner(&self) -> Result<&Stage<Box<dyn Learner>>> {
        self.learner.as_ref().ok_or_else(|| {
            let remedy = format!("end it with one; there is {}", self.steps_with(Role::is_learner));
            Error::argument("the recipe has no learner").with_remedy(remedy).at(self.span.clone())
        })
    }

    /// Whether the two differ only after the learner.
    pub fn scores_like(&self, other: &Self) -> bool {
        fn texts(recipe: &Pipeline) -> impl Iterator<Item = &String> {
            recipe
                .preprocessing
                .iter()
                .map(|stage| &stage.text)
                .chain(recipe.learner.iter().map(|stage| &stage.text))
        }
        texts(self).eq(texts(other))
    }

    /// Those that its `threshold` is set for.
    pub fn costs(&self) -> Option<&Costs> {
        self.threshold.as_ref()?.built.costs()
    }

    fn weighs_costs(&self) -> bool {
        self.threshold.as_ref().is_some_and(|stage| stage.built.weighs_costs())
    }

    /// How many inner folds `calibrate` and `threshold` each need, if any.
    pub fn inner_folds(&self) -> [Option<usize>; 2] {
        [
            self.calibrate.as_ref().map(|stage| stage.built.folds),
            self.threshold.as_ref().and_then(|stage| stage.built.folds),
        ]
    }

    /// The first step that needs inner folds.
    pub fn step_with_inner_folds(&self) -> Option<&'static str> {
        let stacks = self.is(EnsembleKind::Stack) || self.is(EnsembleKind::Auto);
        let own = ["calibrate", "threshold"]
            .into_iter()
            .zip(self.inner_folds())
            .find_map(|(name, folds)| folds.map(|_| name));
        (self.learner.as_ref().filter(|_| stacks).map(|learner| learner.step.name))
            .or_else(|| self.members.iter().find_map(|member| member.step_with_inner_folds()))
            .or(own)
    }

    /// Whether its learner is this `kind` of ensemble.
    pub fn is(&self, kind: EnsembleKind) -> bool {
        self.learner
            .as_ref()
            .is_some_and(|learner| matches!(learner.step.role, Role::Ensemble(own) if own == kind))
    }

    /// Whether some step, at any depth, adds or removes rows.
    pub fn has_sampler(&self) -> bool {
        let samples = |stage: &Stage<Preprocessing>| matches!(stage.built, Preprocessing::Sampler(..));
        self.preprocessing.iter().any(|stage| samples(stage) && stage.step.name != reweight::STEP.name)
            || self.members.iter().any(|member| member.has_sampler())
    }

    fn has_probabilities(&self, classes: usize) -> bool {
        self.calibrate.is_some()
            || self.learner.as_ref().is_some_and(|learner| learner.built.gives_log_odds(classes))
    }

    /// Whether some step adds, removes or weighs rows.
    pub fn changes_class_balance(&self) -> bool {
        self.preprocessing.iter().any(|stage| matches!(stage.built, Preprocessing::Sampler(..)))
    }

    /// Whether a fit may hold out some of its rows, to validate the learner on.
    pub fn may_hold_rows_out(&self) -> bool {
        let validates_itself = self.learner.as_ref().is_some_and(|learner| learner.built.holds_rows_out());
        let cross_fits = self.transformers().any(Transformer::holds_rows_out);
        self.step_with_inner_folds().is_some()
            || self.has_sampler()
            || validates_itself
            || self.members.iter().any(|member| member.may_hold_rows_out())
            || cross_fits
            || self.may_recalibrate(2)
    }

    fn transformers(&self) -> impl Iterator<Item = &dyn Transformer> {
        self.preprocessing.iter().filter_map(|stage| match &stage.built {
            Preprocessing::Transform(transformer) => Some(&**transformer),
            Preprocessing::Sampler(..) => None,
        })
    }

    /// The columns that its steps read, at any depth, though they are not features.
    fn other_inputs(&self, data: &Data) -> Result<Vec<String>> {
        let own = self.transformers().map(|transformer| transformer.other_inputs(data));
        Ok(own
            .chain(self.members.iter().map(|member| member.other_inputs(data)))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    fn samples_after(&self, position: usize) -> bool {
        self.preprocessing[position + 1..]
            .iter()
            .any(|stage| matches!(stage.built, Preprocessing::Sampler(..)))
    }

    /// Roughly the multiply-adds of fitting it to so many `rows` of this `width`, with the refits in its inner folds.
    pub fn fit_cost(&self, rows: usize, mut width: f64) -> f64 {
        let mut cost = 0.0;
        for stage in &self.preprocessing {
            cost += match &stage.built {
                Preprocessing::Transform(transformer) => {
                    width = transformer.output_width(rows, width);
                    20.0 * rows as f64 * width
                }
                Preprocessing::Sampler(..) => search_cost(rows, width),
            };
        }
        cost += self.learner.as_ref().map_or(0.0, |learner| learner.built.cost(rows, width));
        let to_recalibrate = if self.may_recalibrate(2) { recalibration::FOLDS } else { 0 };
        cost * (1 + self.inner_folds().into_iter().flatten().sum::<usize>() + to_recalibrate) as f64
    }

    /// Whether its probabilities for so many classes would otherwise rest on Bayes' rule alone.
    fn may_recalibrate(&self, classes: usize) -> bool {
        let has_probabilities =
            self.learner.as_ref().is_some_and(|learner| learner.built.gives_log_odds(classes));
        has_probabilities && self.changes_class_balance() && self.calibrate.is_none()
    }

    fn steps_with(&self, has_role: fn(&Role) -> bool) -> String {
        listed(self.steps.iter().filter(|step| has_role(&step.role)).map(|step| step.name))
    }

    /// Refuses a recipe that cannot make a model of these classes.
    pub fn require_suits(&self, classes: &Classes) -> Result<()> {
        self.learner()?;
        match &self.threshold {
            Some(stage) => stage.built.require_suits(classes).map_err(|error| error.at(stage.span.clone())),
            None => Ok(()),
        }
    }

    /// For `resample`, a recipe needs a sampler and must not have a learner.
    pub fn require_only_sampling(&self) -> Result<()> {
        if let Some(learner) = &self.learner {
            let message =
                format!("`resample` makes data, so it cannot use the learner `{}`", learner.step.name);
            return Err(Error::argument(message)
                .with_remedy("leave it out, or use `fit`")
                .at(learner.span.clone()));
        }
        if !self.changes_class_balance() {
            let remedy =
                format!("add one; there is {}", self.steps_with(|role| matches!(role, Role::Sampler { .. })));
            return Err(Error::argument("the recipe has no sampler")
                .with_remedy(remedy)
                .at(self.span.clone()));
        }
        Ok(())
    }
}

/// The data, with the columns that some of the `pipelines` read among its features.
pub fn with_inputs<'a>(data: &'a Data, pipelines: &[Pipeline], job: &Job) -> Result<Cow<'a, Data>> {
    let mut names = indexmap::IndexSet::new();
    for pipeline in pipelines {
        names.extend(pipeline.other_inputs(data)?);
    }
    if names.is_empty() {
        return Ok(Cow::Borrowed(data));
    }
    data.with_more_features(&names.into_iter().collect::<Vec<_>>(), job).map(Cow::Owned)
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
