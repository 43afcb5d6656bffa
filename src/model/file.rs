//! A model to and from the contents of its file.

use super::{Model, TrainingProfile, TrainingRows};
use crate::base::{Job, Result};
use crate::data::{Classes, Schema};
use crate::persist::{self, Persist, SavedModel, SavedPipeline};
use crate::pipeline::FittedPipeline;
use crate::steps::StepTable;

pub fn encode(model: &Model) -> Result<Vec<u8>> {
    persist::encode(&save(model))
}

pub fn save(model: &Model) -> SavedModel {
    let SavedPipeline { transforms, learner, decision } = model.pipeline.save();
    SavedModel {
        recipe: model.recipe.clone(),
        schema: model.schema.save(),
        classes: model.pipeline.classes.save(),
        transforms,
        learner,
        decision,
        training_checksum: model.training_rows.checksum,
        profile: model.profile.as_deref().map(TrainingProfile::save),
    }
}

pub fn restore(saved: SavedModel, steps: StepTable, job: &Job) -> Result<Model> {
    let SavedModel { recipe, schema, classes, transforms, learner, decision, training_checksum, profile } =
        saved;
    let (schema, classes) = (Schema::restore(schema)?, Classes::restore(classes)?);
    let saved = SavedPipeline { transforms, learner, decision };
    let pipeline = FittedPipeline::restore(saved, &schema.columns, classes, steps, job)?;
    let profile = profile
        .map(|saved| TrainingProfile::restore(saved, &schema.columns, pipeline.classes.score_columns()));
    let profile = profile.transpose()?.map(Into::into);
    Ok(Model {
        recipe,
        schema,
        pipeline,
        profile,
        training_rows: TrainingRows::from_checksum(training_checksum),
    })
}
