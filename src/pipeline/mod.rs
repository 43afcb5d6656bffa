//! Pipelines: the steps of a recipe, checked against the table of steps that is handed in, and their fitting.

mod candidates;
mod fit;
mod fitted;
mod inner_folds;
mod nested;
mod paths;
mod preprocessor;
mod replay;
mod resample;
mod saved;
mod shared_steps;
mod task;
mod units;

use std::fmt;

pub use candidates::candidates;
pub use fit::{FitDetail, fit_candidates, fit_one};
pub use fitted::FittedPipeline;
pub use resample::resample;
pub use task::{CandidateFit, FitTask, PerCandidate, check_memory_for_folds, memory_per_fit, require_any};

use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Result, Span, Stream};
use crate::compute::neighbors::search_cost;
use crate::data::Classes;
use crate::evaluate::Costs;
use crate::steps::decide::calibrate::Calibrate;
use crate::steps::decide::recalibration;
use crate::steps::decide::threshold::Threshold;
use crate::steps::learn::{Learner, mlp};
use crate::steps::sample::{Sampler, reweight};
use crate::steps::transform::Transformer;
use crate::steps::{Role, Step, StepTable};
use crate::syntax::grammar::Source;
use crate::syntax::options::Settings;
use crate::syntax::recipe::{self, Call};

const MOST_STEPS: usize = 100;

/// Transforms and samplers in any order, then at most one learner, and after that `calibrate` and `threshold`.
pub struct Pipeline {
    pub preprocessing: Vec<Stage<Preprocessing>>,
    learner: Option<Stage<Box<dyn Learner>>>,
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

impl<T> Stage<T> {
    fn new(step: &'static Step, call: &Call, source: Source, built: T) -> Self {
        Self { step, built, text: call.to_string(), span: source.span(call.name) }
    }
}

pub enum Preprocessing {
    Transform(Box<dyn Transformer>),
    Sampler(Box<dyn Sampler>, Stream),
}

impl Pipeline {
    /// A recipe without `try`.
    pub fn parse(text: &str, steps: StepTable) -> Result<Self> {
        let (source, mut calls) = recipe::parse(text)?;
        candidates::refuse(source, &mut calls)?;
        Self::build(source, &calls, steps)
    }

    fn build(source: Source, calls: &[Call], steps: StepTable) -> Result<Self> {
        if calls.len() > MOST_STEPS {
            return Err(Error::limit(format!(
                "a recipe has up to {MOST_STEPS} steps, and this one has {}",
                calls.len()
            )));
        }
        let mut recipe = Self {
            preprocessing: Vec::new(),
            learner: None,
            calibrate: None,
            threshold: None,
            text: recipe::to_text(calls),
            span: source.span(source.text.trim()),
            steps,
        };
        let (mut previous, mut samplers) = (None, 0..);
        for call in calls {
            let span = source.span(call.name);
            let step = steps.find(call.name).ok_or_else(|| {
                Error::argument(format!("there is no step {}", quoted(call.name)))
                    .try_this(suggest(call.name, steps.iter().map(|step| step.name), "the steps are"))
                    .at(span.clone())
            })?;
            require_order(previous.replace(step), step).map_err(|error| error.at(span.clone()))?;
            call.require_no_recipe(source)?;
            let settings = Settings::check(step.name, step.options, source, &call.options)?;
            match step.role {
                Role::Transform { build, .. } => {
                    recipe.preprocessing.push(Stage::new(
                        step,
                        call,
                        source,
                        Preprocessing::Transform(build(&settings)?),
                    ));
                }
                Role::Sampler { build, .. } => {
                    let stream = Stream::Sampler(samplers.next().unwrap_or_default());
                    recipe.preprocessing.push(Stage::new(
                        step,
                        call,
                        source,
                        Preprocessing::Sampler(build(&settings)?, stream),
                    ));
                }
                Role::Learner { build, .. } => {
                    recipe.learner = Some(Stage::new(step, call, source, build(&settings)?))
                }
                Role::Calibrate => {
                    recipe.calibrate = Some(Stage::new(step, call, source, Calibrate::new(&settings)?))
                }
                Role::Threshold => {
                    let threshold = Threshold::new(&settings, recipe.calibrate.is_some())?;
                    recipe.threshold = Some(Stage::new(step, call, source, threshold));
                }
            }
        }
        Ok(recipe)
    }

    /// The learner, which a recipe needs to make a model.
    pub fn learner(&self) -> Result<&Stage<Box<dyn Learner>>> {
        self.learner.as_ref().ok_or_else(|| {
            let remedy = format!(
                "end it with one; there is {}",
                self.steps_with(|role| matches!(role, Role::Learner { .. }))
            );
            Error::argument("the recipe has no learner").try_this(remedy).at(self.span.clone())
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
    pub fn costs(&self) -> Option<Costs> {
        self.threshold.as_ref()?.built.costs()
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
        ["calibrate", "threshold"]
            .into_iter()
            .zip(self.inner_folds())
            .find_map(|(name, folds)| folds.map(|_| name))
    }

    /// Whether some step adds or removes rows.
    pub fn has_sampler(&self) -> bool {
        let samples = |stage: &Stage<Preprocessing>| matches!(stage.built, Preprocessing::Sampler(..));
        self.preprocessing.iter().any(|stage| samples(stage) && stage.step.name != reweight::STEP.name)
    }

    /// Whether some step adds, removes or weighs rows.
    pub fn changes_class_balance(&self) -> bool {
        self.preprocessing.iter().any(|stage| matches!(stage.built, Preprocessing::Sampler(..)))
    }

    /// Whether a fit may keep some of its rows from the learner, to judge it by.
    pub fn may_hold_rows_out(&self) -> bool {
        let stops_early = self.learner.as_ref().is_some_and(|learner| learner.step.name == mlp::STEP.name);
        self.step_with_inner_folds().is_some() || self.has_sampler() || stops_early || self.may_recalibrate(2)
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
            Some(stage) => classes.require_two("`threshold`").map_err(|error| {
                error
                    .try_this("with more, favour a class by `reweight` before the learner")
                    .at(stage.span.clone())
            }),
            None => Ok(()),
        }
    }

    /// For `resample`, a recipe needs a sampler and must not have a learner.
    pub fn require_only_sampling(&self) -> Result<()> {
        if let Some(learner) = &self.learner {
            let message =
                format!("`resample` makes data, so it cannot use the learner `{}`", learner.step.name);
            return Err(Error::argument(message)
                .try_this("leave it out, or use `fit`")
                .at(learner.span.clone()));
        }
        if !self.changes_class_balance() {
            let remedy =
                format!("add one; there is {}", self.steps_with(|role| matches!(role, Role::Sampler { .. })));
            return Err(Error::argument("the recipe has no sampler").try_this(remedy).at(self.span.clone()));
        }
        Ok(())
    }
}

fn require_order(previous: Option<&Step>, step: &Step) -> Result<()> {
    let message = match (previous.map(|previous| (previous.name, &previous.role)), &step.role) {
        (Some((_, Role::Learner { .. })), Role::Calibrate | Role::Threshold)
        | (Some((_, Role::Calibrate)), Role::Threshold) => return Ok(()),
        (Some((name, Role::Learner { .. })), _) => format!("cannot come after the learner `{name}`"),
        (Some((name, Role::Calibrate | Role::Threshold)), _) => format!("cannot come after `{name}`"),
        (_, Role::Calibrate | Role::Threshold) => "needs a learner before it".into(),
        _ => return Ok(()),
    };
    Err(Error::argument(format!("`{}` {message}", step.name))
        .try_this("a recipe is transforms and samplers, one learner, `calibrate` and then `threshold`"))
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod testing {
    use super::Pipeline;
    use crate::compute::testing::{matrix, random};
    use crate::data::{Categorical, Column, Data, Features, Labels, Naming};

    pub fn parse(recipe: &str) -> Pipeline {
        Pipeline::parse(recipe, crate::registry::STEPS).unwrap()
    }

    /// 200 synthetic rows, of which every fifth is positive.
    pub fn table() -> Data {
        let mut values = matrix(&mut random(3), 200, 3);
        values.rows_mut().into_iter().step_by(5).for_each(|mut row| row += 0.6);
        let codes = (0..200).map(|row| Some(u32::from(row % 5 == 0))).collect();
        let column =
            Categorical { name: "class".into(), levels: ["no", "yes"].map(String::from).into(), codes };
        let features = Features::new(["a", "b", "c"].map(Column::number), values);
        Data {
            labels: Some(Labels { column, positive: Some(1) }),
            ..Data::of_features(features, Naming::Named)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::STEPS;

    fn parse(text: &str) -> Result<Pipeline> {
        Pipeline::parse(text, STEPS)
    }

    #[test]
    fn spacing_and_comments_do_not_matter() {
        let recipe = parse(" impute()|smote( k = 3 ,) | # why\n svm(c=1e1,kernel='rbf')").unwrap();
        assert_eq!(recipe.to_string(), r#"impute | smote(k=3) | svm(c=1e1, kernel="rbf")"#);
    }

    #[test]
    fn an_error_is_named_and_pointed_at() {
        for (text, culprit, said) in [
            ("standardise | svm", "standardise", "did you mean `standardize`?"),
            ("smote(neighbours=3) | svm", "neighbours", "`k` and `ratio`"),
            ("svm | smote", "smote", "after the learner"),
            ("smote | threshold", "threshold", "needs a learner"),
            ("svm | threshold | calibrate", "calibrate", "after `threshold`"),
            ("svm | calibrate | svm(c=2)", "svm", "after `calibrate`"),
            ("svm | threshold(fn_cost=2, min_recall=0.9)", "0.9", "one rule"),
            ("svm | threshold(fn_cost=0, fp_cost=0.0)", "0", "both be 0"),
            ("svm | calibrate | threshold(fn_cost=2, folds=3)", "3", "to `calibrate`"),
            ("svm | threshold(min_recall=90)", "90", "from 0 to 1"),
            ("reweight(classes=[a, b], weights=[2])", "[a, b]", "one for each"),
            ("reweight(classes=[a, b], weights=[2, 0])", "[2, 0]", "above 0"),
            ("svm(c=1 gamma=2)", "gamma", "`,` or `)`"),
            ("svm(gamma=1, sigma=2)", "2", "the same thing"),
            ("svm(c=try(1, 2))", "try(1, 2)", "`tune`"),
            ("smote(k) | svm", "k", "`name=value`"),
            ("smote(standardize | svm(c=2), k=3) | svm", "standardize", "no recipe"),
            ("smote svm", "svm", "`|`"),
            ("smote |", "", "a step"),
            ("", "", "a step"),
        ] {
            let error = parse(text).err().unwrap();
            assert_eq!(&text[error.span().unwrap().bytes.clone()], culprit, "{error}");
            assert!(error.to_string().contains(said), "{error}");
        }
    }

    #[test]
    fn every_step_s_example_and_defaults_are_valid() {
        for step in STEPS.iter() {
            assert!(parse(step.example).unwrap().learner().is_ok());
            let defaults =
                step.options.iter().filter_map(|spec| Some(format!("{}={}", spec.name, spec.default?)));
            let learner = if step.role.name() == "decision" { "svm | " } else { "" };
            let options = defaults.collect::<Vec<_>>().join(",");
            assert!(parse(&format!("{learner}{}({options})", step.name)).is_ok());
        }
    }
}
