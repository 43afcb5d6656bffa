//! Recipes: steps joined by `|`, checked against the table of steps.

mod grammar;
pub mod table;

use std::fmt;

use crate::base::options::Settings;
use crate::base::wording::{listed, quoted, suggest};
use crate::base::{Error, Result, Span};
use crate::steps::learn::Learner;
use crate::steps::sample::Sampler;
use crate::steps::transform::Transformer;
use crate::steps::{Role, Step};
use table::STEPS;

const MOST_STEPS: usize = 100;

/// Transforms and samplers in any order, and then at most one learner.
pub struct Recipe {
    pub preparation: Vec<Stage<Preparer>>,
    learner: Option<Stage<Box<dyn Learner>>>,
    span: Span,
}

/// A step with its options checked, ready to be fitted.
pub struct Stage<T> {
    pub step: &'static Step,
    pub built: T,
    text: String,
    span: Span,
}

pub enum Preparer {
    Transform(Box<dyn Transformer>),
    Sampler(Box<dyn Sampler>),
}

impl Recipe {
    pub fn parse(text: &str) -> Result<Self> {
        let (source, calls) = grammar::recipe(text)?;
        let mut recipe = Self { preparation: Vec::new(), learner: None, span: source.span(text.trim()) };
        if calls.len() > MOST_STEPS {
            return Err(Error::limit(format!(
                "a recipe has up to {MOST_STEPS} steps, and this one has {}",
                calls.len()
            )));
        }
        for call in calls {
            let span = source.span(call.name);
            let step = table::find(call.name).ok_or_else(|| {
                Error::argument(format!("there is no step {}", quoted(call.name)))
                    .try_this(suggest(call.name, STEPS.iter().map(|step| step.name), "the steps are"))
                    .at(span.clone())
            })?;
            if let Some(learner) = &recipe.learner {
                let message =
                    format!("`{}` cannot come after the learner `{}`", step.name, learner.step.name);
                return Err(Error::argument(message)
                    .try_this("a recipe is transforms and samplers, then one learner")
                    .at(span));
            }
            let settings = Settings::check(step.name, step.options, source, &call.options)?;
            let text = call.to_string();
            let built = match step.role {
                Role::Transform { build, .. } => Preparer::Transform(build(&settings)?),
                Role::Sampler { build } => Preparer::Sampler(build(&settings)?),
                Role::Learner { build, .. } => {
                    recipe.learner = Some(Stage { step, built: build(&settings)?, text, span });
                    continue;
                }
            };
            recipe.preparation.push(Stage { step, built, text, span });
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

    /// For `resample`, a recipe needs a sampler and must not have a learner.
    pub fn require_only_sampling(&self) -> Result<()> {
        if let Some(learner) = &self.learner {
            let message =
                format!("`resample` makes data, so it cannot use the learner `{}`", learner.step.name);
            return Err(Error::argument(message)
                .try_this("leave it out, or use `fit`")
                .at(learner.span.clone()));
        }
        if !self.preparation.iter().any(|stage| matches!(stage.built, Preparer::Sampler(_))) {
            let remedy = format!("add one; there is {}", steps_that_are("sampler"));
            return Err(Error::argument("the recipe has no sampler").try_this(remedy).at(self.span.clone()));
        }
        Ok(())
    }
}

fn steps_that_are(role: &str) -> String {
    listed(STEPS.iter().filter(|step| step.role.name() == role).map(|step| step.name))
}

/// The recipe with regular spacing and no comments.
impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.preparation.iter().map(|stage| stage.text.as_str());
        f.write_str(
            &steps
                .chain(self.learner.iter().map(|stage| stage.text.as_str()))
                .collect::<Vec<_>>()
                .join(" | "),
        )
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
            ("svm(c=1 gamma=2)", "gamma", "`,` or `)`"),
            ("svm(gamma=1, sigma=2)", "2", "the same thing"),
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
            assert!(
                Recipe::parse(&format!("{}({})", step.name, defaults.collect::<Vec<_>>().join(","))).is_ok()
            );
        }
    }
}
