//! A model to and from the bytes of its file.

use super::{Fitted, Model, TrainingRows};
use crate::base::{Job, Result};
use crate::data::{Classes, Schema, encoded_width};
use crate::persist::{self, Persist, SavedModel, SavedStep, require, unknown_step};
use crate::recipe::MOST_STEPS;
use crate::registry;
use crate::steps::decide::{Decision, Link};
use crate::steps::learn::Shape;
use crate::steps::{Role, Step};

pub fn encode(model: &Model) -> Result<Vec<u8>> {
    let transforms = model.transforms.iter();
    persist::encode(&SavedModel {
        recipe: model.recipe.clone(),
        schema: model.schema.save(),
        classes: model.classes.save(),
        transforms: transforms
            .map(|fitted| SavedStep::of_transform(fitted.step.name, &fitted.state.state()))
            .collect::<Result<_>>()?,
        learner: SavedStep::of_learner(model.learner.step.name, &model.learner.state.state())?,
        decision: model.decision.save(),
        training_checksum: model.training_rows.checksum,
    })
}

pub fn decode(bytes: &[u8], job: &Job) -> Result<Model> {
    let saved = persist::decode(bytes)?;
    let (schema, classes) = (Schema::restore(saved.schema)?, Classes::restore(saved.classes)?);
    let decision = Decision::restore(saved.decision)?;
    require(classes.is_sound() && decision.fits(&classes))?;
    require(saved.transforms.len() < MOST_STEPS && encoded_width(&schema.columns) > 0)?;
    let (mut columns, mut transforms) = (schema.columns.clone(), Vec::new());
    for saved in &saved.transforms {
        let Some(step @ Step { role: Role::Transform { restore, .. }, .. }) = registry::find(&saved.step)
        else {
            return Err(unknown_step(&saved.step));
        };
        job.checkpoint()?;
        let state = restore(saved.transform()?, &columns, job)?;
        columns = state.new_columns().cloned().unwrap_or(columns);
        transforms.push(Fitted::new(step, state));
    }
    let Some(step @ Step { role: Role::Learner { restore, .. }, .. }) = registry::find(&saved.learner.step)
    else {
        return Err(unknown_step(&saved.learner.step));
    };
    let shape = Shape { columns: &columns, width: encoded_width(&columns), classes: classes.count() };
    let learner = Fitted::new(step, restore(saved.learner.learner()?, shape, job)?);
    require(learner.state.votes() || !matches!(decision.link, Link::Coupled(_)))?;
    let training_rows = TrainingRows::from_checksum(saved.training_checksum);
    Ok(Model { recipe: saved.recipe, schema, classes, transforms, learner, decision, training_rows })
}
