//! Fitting a whole recipe to some rows.

use crate::base::{Error, Job, Result, Stream};
use crate::data::{Data, Examples, Schema};
use crate::model::{Fitted, Model};
use crate::recipe::{Preparer, Recipe};
use crate::steps::learn::MOST_CLASSES;
use crate::steps::sample::Draw;
use crate::steps::transform::Transform;

/// Nothing outside `rows` reaches any step.
pub fn fit(data: &Data, rows: impl Iterator<Item = usize>, recipe: &Recipe, job: &Job) -> Result<Model> {
    let learner = recipe.learner()?;
    let mut examples = Examples::gather(data, rows, job)?;
    if examples.classes.count() > MOST_CLASSES {
        let (step, found) = (learner.step.name, examples.classes.count());
        return Err(Error::limit(format!(
            "`{step}` takes up to {MOST_CLASSES} classes, and these rows have {found}"
        ))
        .try_this("check that `label=` names a column of classes"));
    }
    let label = data.require_labels()?.column.name.clone();
    let schema = Schema { columns: examples.features.columns.clone(), naming: data.naming, label };
    let mut transforms = Vec::new();
    for (position, stage) in recipe.preparation.iter().enumerate() {
        if let Outcome::Transformed(state) = prepare(&mut examples, recipe, position, job)? {
            transforms.push(Fitted { step: stage.step, state });
        }
    }
    examples.features = learner.step.intake(&examples.features, &examples.user_rows(), job)?;
    let learner = Fitted { step: learner.step, state: learner.built.fit(&examples, job)? };
    Ok(Model { recipe: recipe.to_string(), schema, classes: examples.classes, transforms, learner })
}

/// What a step before the learner did.
pub enum Outcome {
    Transformed(Box<dyn Transform>),
    Drawn(Draw),
}

/// Fits the step at `position` to the examples, and applies it to them.
pub fn prepare(examples: &mut Examples, recipe: &Recipe, position: usize, job: &Job) -> Result<Outcome> {
    let stage = &recipe.preparation[position];
    match &stage.built {
        Preparer::Transform(transformer) => {
            let transform = transformer.fit(examples, job)?;
            examples.features = transform.apply(&examples.features, &examples.user_rows(), job)?;
            Ok(Outcome::Transformed(transform))
        }
        Preparer::Sampler(sampler) => {
            examples.require_finite(stage.step.name, job)?;
            let earlier = recipe.preparation[..position]
                .iter()
                .filter(|stage| matches!(stage.built, Preparer::Sampler(_)));
            let draw = sampler.draw(examples, &mut job.random(Stream::Sampler(earlier.count())), job)?;
            *examples = draw.apply(examples, job)?;
            Ok(Outcome::Drawn(draw))
        }
    }
}
