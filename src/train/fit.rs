//! Fitting a whole recipe to some rows.

use super::held_out::fit_and_hold_out;
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::{Data, Examples, Schema};
use crate::model::{Fitted, Model};
use crate::recipe::{Preparer, Recipe};
use crate::steps::Role;
use crate::steps::decide::{Decision, Link};
use crate::steps::learn::MOST_CLASSES;

/// Nothing outside `rows`, which ascend, reaches any step.
pub fn fit(data: &Data, rows: impl Iterator<Item = usize>, recipe: &Recipe, job: &Job) -> Result<Model> {
    let rows: Vec<usize> = rows.filter(|&row| data.weight(row) > 0.0).collect();
    if recipe.threshold.is_some() {
        recipe.require_suits(&Examples::classes_of(data, &rows)?.0)?;
    }
    let calibrate = recipe.calibrate.as_ref().map(|stage| &stage.built);
    let threshold = recipe.threshold.as_ref().map(|stage| &stage.built);
    let calibration_folds = calibrate.map(|step| step.folds);
    let threshold_folds = threshold.and_then(|step| step.folds);

    let (mut model, mut held) = match calibration_folds.or(threshold_folds) {
        Some(count) => {
            fit_and_hold_out(data, &rows, recipe, count, job).map(|(model, held)| (model, Some(held)))?
        }
        None => (fit_scorer(data, &rows, recipe, job)?, None),
    };
    if let Some((calibrate, held)) = calibrate.zip(held.as_ref()) {
        model.decision.link = calibrate.fit(held, &model.classes, job)?;
    } else if model.has_probabilities() {
        warn_of_rough_probabilities(recipe, job);
    }
    if data.sources.is_some() && (model.has_probabilities() || held.is_some()) {
        job.warn(
            "this data was resampled, so probabilities and thresholds learnt from it will not hold for real rows; \
             fit to the original data, with the sampler inside the recipe",
        );
    }
    if let Some(threshold) = threshold {
        if let Some((own, _)) = threshold_folds.zip(calibration_folds).filter(|(own, other)| own != other) {
            held = Some(fit_and_hold_out(data, &rows, recipe, own, job)?.1);
        }
        let has_probabilities = model.has_probabilities();
        threshold.fit(&mut model.decision, has_probabilities, held.as_ref(), job)?;
    }
    Ok(model)
}

/// The recipe up to its learner, with any probabilities corrected to the class shares of `rows`.
pub fn fit_scorer(data: &Data, rows: &[usize], recipe: &Recipe, job: &Job) -> Result<Model> {
    let learner = recipe.learner()?;
    let mut examples = Examples::gather(data, rows.iter().copied(), job)?;
    if examples.classes.count() > MOST_CLASSES {
        let (step, found) = (learner.step.name, examples.classes.count());
        return Err(Error::limit(format!(
            "`{step}` takes up to {MOST_CLASSES} classes, and these rows have {found}"
        ))
        .try_this("check that `label=` names a column of classes"));
    }
    let label = data.require_labels()?.column.name.clone();
    let schema = Schema { columns: examples.features.columns.clone(), naming: data.naming, label };
    let (true_weights, mut transforms) = (examples.class_weights(), Vec::new());
    for (position, stage) in recipe.preparation.iter().enumerate() {
        match &stage.built {
            Preparer::Transform(transformer) => {
                transforms
                    .push(Fitted { step: stage.step, state: transformer.fit_and_apply(&mut examples, job)? });
            }
            Preparer::Sampler(sampler, stream) => {
                let mut draw = sampler.draw(&examples, &mut job.random(*stream), job)?;
                for class in draw.emptied(&examples) {
                    let (step, name) = (stage.step.name, quoted(examples.classes.name_in_steps(class)));
                    job.warn(format!(
                        "`{step}` would remove every row of the class {name}, so it left that class alone"
                    ));
                    draw.keep_class(&examples, class);
                }
                examples.unscaled.take_if(|_| !recipe.samples_after(position));
                examples = draw.apply(&examples, job)?;
            }
        }
    }
    examples.unscaled = None;
    examples.features = learner.step.intake(&examples.features, &examples.user_rows(), job)?;
    let learner = Fitted { step: learner.step, state: learner.built.fit(&examples, job)? };
    let mut decision = Decision::default();
    if learner.state.gives_log_odds() {
        decision.link = Link::correcting(&true_weights, &examples.class_weights());
    }
    Ok(Model { recipe: recipe.to_string(), schema, classes: examples.classes, transforms, learner, decision })
}

/// A fit holds a few copies of its rows: selected, transformed, resampled and encoded.
pub fn bytes_a_fit(data: &Data, rows: usize) -> f64 {
    6.0 * rows as f64 * size_of::<f64>() as f64 * data.features.encoded_a_row()
}

fn warn_of_rough_probabilities(recipe: &Recipe, job: &Job) {
    let mut steps = recipe.preparation.iter().map(|stage| stage.step);
    if let Some(step) = steps.find(|step| matches!(step.role, Role::Sampler { by_difficulty: true, .. })) {
        job.warn(format!(
            "`{}` picks rows by their difficulty, so the probabilities are only roughly corrected; \
             put `calibrate` after the learner",
            step.name
        ));
    }
}
