//! Fitting a whole recipe to some rows.

use crate::base::{Job, Result, Stream};
use crate::data::{Data, Examples, Schema};
use crate::model::{Fitted, Model};
use crate::recipe::{Preparer, Recipe};
use crate::steps::sample::Draw;
use crate::steps::transform::Transform;

/// Nothing outside `rows` reaches any step.
pub fn fit(data: &Data, rows: impl Iterator<Item = usize>, recipe: &Recipe, job: &Job) -> Result<Model> {
    let learner = recipe.learner()?;
    let mut examples = Examples::gather(data, rows, job)?;
    let label = data.require_labels()?.column.name.clone();
    let schema = Schema { columns: examples.features.columns.to_vec(), named: data.named, label };
    let mut transforms = Vec::new();
    for (position, stage) in recipe.preparation.iter().enumerate() {
        if let Outcome::Transformed(state) = prepare(&mut examples, recipe, position, job)? {
            transforms.push(Fitted { step: stage.step, state });
        }
    }
    examples.require_finite(learner.step.name, job)?;
    examples.features = examples.features.encoded(job)?;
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
            examples.features = transform.apply_to_all(&examples.features, job)?;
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
