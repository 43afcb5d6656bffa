//! Recipes: steps joined by `|`, checked against the table of steps.

mod candidates;

use std::fmt;

use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Result, Span, Stream};
use crate::data::Classes;
use crate::evaluate::Costs;
use crate::registry::{self as table, STEPS};
use crate::steps::decide::calibrate::Calibrate;
use crate::steps::decide::threshold::Threshold;
use crate::steps::learn::{Learner, mlp};
use crate::steps::sample::{Sampler, reweight};
use crate::steps::transform::Transformer;
use crate::steps::{Role, Step};
use crate::syntax::grammar::Source;
use crate::syntax::options::Settings;
use crate::syntax::recipe::{self, Call};
pub use candidates::candidates;

pub const MOST_STEPS: usize = 100;

/// Transforms and samplers in any order, then at most one learner, and after that `calibrate` and `threshold`.
pub struct Recipe {
    pub preparation: Vec<Stage<Preparer>>,
    learner: Option<Stage<Box<dyn Learner>>>,
    pub calibrate: Option<Stage<Calibrate>>,
    pub threshold: Option<Stage<Threshold>>,
    /// With regular spacing and no comments.
    text: String,
    span: Span,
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
    fn new((step, text, span): (&'static Step, String, Span), built: T) -> Self {
        Self { step, built, text, span }
    }
}

pub enum Preparer {
    Transform(Box<dyn Transformer>),
    Sampler(Box<dyn Sampler>, Stream),
}

impl Recipe {
    /// A recipe without `try`.
    pub fn parse(text: &str) -> Result<Self> {
        let (source, calls) = recipe::parse(text)?;
        candidates::refuse(source, &calls)?;
        Self::build(source, &calls)
    }

    fn build(source: Source, calls: &[Call]) -> Result<Self> {
        if calls.len() > MOST_STEPS {
            return Err(Error::limit(format!(
                "a recipe has up to {MOST_STEPS} steps, and this one has {}",
                calls.len()
            )));
        }
        let mut recipe = Self {
            preparation: Vec::new(),
            learner: None,
            calibrate: None,
            threshold: None,
            text: calls.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "),
            span: source.span(source.text.trim()),
        };
        let (mut previous, mut samplers) = (None, 0..);
        for call in calls {
            let span = source.span(call.name);
            let step = table::find(call.name).ok_or_else(|| {
                Error::argument(format!("there is no step {}", quoted(call.name)))
                    .try_this(suggest(call.name, STEPS.iter().map(|step| step.name), "the steps are"))
                    .at(span.clone())
            })?;
            require_order(previous.replace(step), step).map_err(|error| error.at(span.clone()))?;
            let settings = Settings::check(step.name, step.options, source, &call.options)?;
            let place = (step, call.to_string(), span);
            match step.role {
                Role::Transform { build, .. } => {
                    recipe.preparation.push(Stage::new(place, Preparer::Transform(build(&settings)?)));
                }
                Role::Sampler { build, .. } => {
                    let stream = Stream::Sampler(samplers.next().unwrap_or_default());
                    recipe.preparation.push(Stage::new(place, Preparer::Sampler(build(&settings)?, stream)));
                }
                Role::Learner { build, .. } => recipe.learner = Some(Stage::new(place, build(&settings)?)),
                Role::Calibrate => recipe.calibrate = Some(Stage::new(place, Calibrate::new(&settings)?)),
                Role::Threshold => {
                    let threshold = Threshold::new(&settings, recipe.calibrate.is_some())?;
                    recipe.threshold = Some(Stage::new(place, threshold));
                }
            }
        }
        Ok(recipe)
    }

    /// The learner, which a recipe needs to make a model.
    pub fn learner(&self) -> Result<&Stage<Box<dyn Learner>>> {
        self.learner.as_ref().ok_or_else(|| {
            let remedy = format!("end it with one; there is {}", steps_that_are("learner"));
            Error::argument("the recipe has no learner").try_this(remedy).at(self.span.clone())
        })
    }

    /// Whether the two differ only after the learner.
    pub fn scores_like(&self, other: &Self) -> bool {
        fn texts(recipe: &Recipe) -> impl Iterator<Item = &String> {
            recipe
                .preparation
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
        let samples = |stage: &Stage<Preparer>| matches!(stage.built, Preparer::Sampler(..));
        self.preparation.iter().any(|stage| samples(stage) && stage.step.name != reweight::STEP.name)
    }

    /// Whether some step adds, removes or weighs rows.
    pub fn changes_shares(&self) -> bool {
        self.preparation.iter().any(|stage| matches!(stage.built, Preparer::Sampler(..)))
    }

    /// Whether a fit may keep some of its rows from the learner, to judge it by.
    pub fn may_hold_rows_out(&self) -> bool {
        let stops_early = self.learner.as_ref().is_some_and(|learner| learner.step.name == mlp::STEP.name);
        let has_probabilities = self.learner.as_ref().is_some_and(|learner| learner.built.gives_log_odds(2));
        let is_checked = has_probabilities && self.changes_shares();
        self.step_with_inner_folds().is_some() || self.has_sampler() || stops_early || is_checked
    }

    pub fn samples_after(&self, position: usize) -> bool {
        self.preparation[position + 1..].iter().any(|stage| matches!(stage.built, Preparer::Sampler(..)))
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
        if !self.changes_shares() {
            let remedy = format!("add one; there is {}", steps_that_are("sampler"));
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

fn steps_that_are(role: &str) -> String {
    listed(STEPS.iter().filter(|step| step.role.name() == role).map(|step| step.name))
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_and_comments_do_not_matter() {
        let recipe = Recipe::parse(" impute()|smote( k = 3 ,) | # why\n svm(c=1e1,kernel='rbf')").unwrap();
        assert_eq!(recipe.to_string(), r#"impute | smote(k=3) | svm(c=1e1, kernel="rbf")"#);
    }

    #[test]
    fn a_fault_is_named_and_pointed_at() {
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
            ("smote svm", "svm", "`|`"),
            ("smote |", "", "a step"),
            ("", "", "a step"),
        ] {
            let error = Recipe::parse(text).err().unwrap();
            assert_eq!(&text[error.span().unwrap().bytes.clone()], culprit, "{error}");
            assert!(error.to_string().contains(said), "{error}");
        }
    }

    #[test]
    fn every_step_s_example_and_defaults_are_valid() {
        for step in STEPS {
            assert!(Recipe::parse(step.example).unwrap().learner().is_ok());
            let defaults =
                step.options.iter().filter_map(|spec| Some(format!("{}={}", spec.name, spec.default?)));
            let learner = if step.role.name() == "decision" { "svm | " } else { "" };
            let options = defaults.collect::<Vec<_>>().join(",");
            assert!(Recipe::parse(&format!("{learner}{}({options})", step.name)).is_ok());
        }
    }
}
