//! Fitting whole recipes to some rows.

use super::held_out::{HeldOuts, fit_and_hold_out};
use super::scorers::{Each, Fit, require_one};
use crate::base::{Error, Job, Result};
use crate::data::{Data, Examples};
use crate::model::Model;
use crate::recipe::Recipe;
use crate::steps::Role;
use crate::steps::decide::Decision;

/// Nothing outside `rows`, which ascend and may repeat, reaches any step.
pub fn fit(data: &Data, rows: impl Iterator<Item = usize>, recipe: &Recipe, job: &Job) -> Result<Model> {
    let mut fits = fit_each(data, (&data.counting_among(rows), &[]), std::slice::from_ref(recipe), job)?;
    match fits.pop().transpose()? {
        Some(Fit { model: Some(model), decision, .. }) => Ok(Model { decision, ..model }),
        _ => Err(Error::internal("the fit is missing")),
    }
}

/// Each of the `recipes` fitted to `rows`, with its final decision and its learner's scores for the `held` rows.
/// Those that differ only after the learner share its fits, in the inner folds too.
pub fn fit_each(
    data: &Data,
    (rows, held): (&[usize], &[usize]),
    recipes: &[Recipe],
    job: &Job,
) -> Result<Each<Fit>> {
    if recipes[0].threshold.is_some() {
        recipes[0].require_suits(&Examples::classes_of(data, rows)?.0)?;
    }
    let alike: Vec<&[Recipe]> = recipes.chunk_by(Recipe::scores_like).collect();
    let scorers: Vec<&Recipe> = alike.iter().map(|recipes| &recipes[0]).collect();
    let counts = recipes.iter().flat_map(Recipe::inner_folds).flatten().collect();
    let fits = fit_and_hold_out(data, (rows, held), (&scorers, counts), job)?;
    let mut each = Vec::new();
    for (recipes, fit) in alike.into_iter().zip(fits) {
        for recipe in recipes {
            job.checkpoint()?;
            each.push(fit.as_ref().map_err(Error::clone).and_then(|(fit, inner)| {
                Ok(Fit { decision: fit.decide(recipe, inner, data, job)?, ..fit.clone() })
            }));
        }
    }
    require_one(each)
}

impl Fit {
    fn decide(&self, recipe: &Recipe, held: &HeldOuts, data: &Data, job: &Job) -> Result<Decision> {
        let [to_calibrate, to_threshold] = recipe.inner_folds().map(|count| held.get(&count?));
        let (mut decision, has_probabilities) =
            (self.decision.clone(), self.has_probabilities || to_calibrate.is_some());
        if let Some((calibrate, held)) = recipe.calibrate.as_ref().zip(to_calibrate) {
            decision.link = calibrate.built.fit(held, &self.classes, job)?;
        } else if has_probabilities {
            warn_of_rough_probabilities(recipe, job);
        }
        if data.resampled.is_some() && (has_probabilities || to_threshold.is_some()) {
            job.warn(
                "this data was resampled, so probabilities and thresholds learnt from it will not hold for real rows; \
                 fit to the original data, with the sampler inside the recipe",
            );
        }
        if let Some(threshold) = &recipe.threshold {
            threshold.built.fit(&mut decision, has_probabilities, to_threshold.or(to_calibrate), job)?;
        }
        Ok(decision)
    }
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
