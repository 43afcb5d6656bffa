//! From the text of a recipe to a pipeline whose steps and options are checked.

use std::sync::Arc;

use super::{MAX_STEPS, Pipeline, Preprocessing, Stage, ensemble};
use crate::base::wording::quoted;
use crate::base::{Error, Result, Stream};
use crate::steps::decide::calibrate::Calibrate;
use crate::steps::decide::threshold::Threshold;
use crate::steps::{EnsembleKind, Role, Step, StepTable};
use crate::syntax::grammar::SourceText;
use crate::syntax::keywords::{alternative_to, suggest_keyword};
use crate::syntax::options::Settings;
use crate::syntax::recipe::{self, Call, options_with_try};

impl Pipeline {
    /// A recipe without `try`.
    pub fn parse(text: &str, steps: StepTable) -> Result<Self> {
        let (source, mut calls) = recipe::parse(text)?;
        refuse_try(source, &mut calls)?;
        Self::build(source, &calls, steps)
    }

    pub(super) fn build(source: SourceText, calls: &[Call], steps: StepTable) -> Result<Self> {
        if calls.len() > MAX_STEPS {
            return Err(Error::limit(format!(
                "a recipe has up to {MAX_STEPS} steps, and this one has {}",
                calls.len()
            )));
        }
        let mut recipe = Self {
            preprocessing: Vec::new(),
            learner: None,
            members: Vec::new(),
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
                let remedy = alternative_to(call.name).unwrap_or_else(|| {
                    suggest_keyword(call.name, steps.iter().map(|step| step.name), "the steps are")
                });
                Error::argument(format!("there is no step {}", quoted(call.name)))
                    .with_remedy(remedy)
                    .at(span.clone())
            })?;
            require_order(previous.replace(step), step).map_err(|error| error.at(span.clone()))?;
            if !matches!(step.role, Role::Ensemble(_)) {
                call.require_no_recipe(step.options, source)?;
            }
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
                Role::Ensemble(kind) => {
                    let members =
                        call.recipes.iter().map(|calls| Self::build(source, calls, steps).map(Arc::new));
                    recipe.members = members.collect::<Result<_>>()?;
                    let located =
                        |error: Error| if error.span().is_some() { error } else { error.at(span.clone()) };
                    let built =
                        ensemble::build(step, kind, &recipe.members, &settings, steps).map_err(located)?;
                    recipe.learner = Some(Stage::new(step, call, source, built))
                }
                Role::Calibrate => {
                    recipe.calibrate = Some(Stage::new(step, call, source, Calibrate::new(&settings)?))
                }
                Role::Threshold => {
                    let is_calibrated = recipe.calibrate.is_some()
                        || (!recipe.changes_class_balance()
                            && [EnsembleKind::Auto, EnsembleKind::Stack]
                                .into_iter()
                                .any(|kind| recipe.is(kind)));
                    let threshold = Threshold::new(&settings, is_calibrated)?;
                    recipe.threshold = Some(Stage::new(step, call, source, threshold));
                }
            }
        }
        Ok(recipe)
    }
}

impl<T> Stage<T> {
    fn new(step: &'static Step, call: &Call, source: SourceText, built: T) -> Self {
        Self { step, built, text: call.to_string(), span: source.span(call.name) }
    }
}

fn refuse_try(source: SourceText, calls: &mut [Call]) -> Result<()> {
    let of_recipes = recipe::first_try_step(calls).map(|call| call.name);
    let Some(spelling) = of_recipes.or(options_with_try(calls).first().map(|option| option.spelling)) else {
        return Ok(());
    };
    Err(Error::argument("`try` lists candidates, and this command takes one recipe")
        .with_remedy("search them with `tune`, or give one value")
        .at(source.span(spelling)))
}

fn require_order(previous: Option<&Step>, step: &Step) -> Result<()> {
    let message = match (previous.map(|previous| (previous.name, &previous.role)), &step.role) {
        (Some((_, Role::Learner { .. } | Role::Ensemble(_))), Role::Calibrate | Role::Threshold)
        | (Some((_, Role::Calibrate)), Role::Threshold) => return Ok(()),
        (Some((name, Role::Learner { .. } | Role::Ensemble(_))), _) => {
            format!("cannot come after the learner `{name}`")
        }
        (Some((name, Role::Calibrate | Role::Threshold)), _) => format!("cannot come after `{name}`"),
        (_, Role::Calibrate | Role::Threshold) => "needs a learner before it".into(),
        _ => return Ok(()),
    };
    Err(Error::argument(format!("`{}` {message}", step.name))
        .with_remedy("a recipe is transforms and samplers, one learner, `calibrate` and then `threshold`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::testing::parse;
    use crate::registry::STEPS;

    #[test]
    fn spacing_and_comments_do_not_matter() {
        let recipe = parse(" impute()|smote( k = 3 ,) | # why\n svm(c=1e1,kernel='rbf')");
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
            ("smote(standardize | svm(c=2), k=3) | svm", "standardize", "not an option"),
            ("smote svm", "svm", "`|`"),
            ("smote |", "", "a step"),
            ("", "", "a step"),
        ] {
            let error = Pipeline::parse(text, STEPS).err().unwrap();
            assert_eq!(&text[error.span().unwrap().bytes.clone()], culprit, "{error}");
            assert!(error.to_string().contains(said), "{error}");
        }
    }

    #[test]
    fn every_step_s_example_and_defaults_are_valid() {
        for step in STEPS.iter() {
            assert!(parse(step.example).learner().is_ok());
            let defaults =
                step.options.iter().filter_map(|spec| Some(format!("{}={}", spec.name, spec.default?)));
            let learner = if step.role.name() == "decision" { "svm | " } else { "" };
            let members = (step.role.name() == "ensemble").then(|| "logistic".into());
            let options = members.into_iter().chain(defaults).collect::<Vec<_>>().join(",");
            assert!(Pipeline::parse(&format!("{learner}{}({options})", step.name), STEPS).is_ok());
        }
    }
}
