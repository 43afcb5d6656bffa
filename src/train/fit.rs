//! Fitting whole recipes to some rows.

use super::held_out::{Divisions, HeldOuts, fit_and_hold_out};
use super::kin::learners_of;
use super::replay;
use super::scorers::{Each, Extra, Fit, require_one, survive};
use crate::base::{Error, Job, Result};
use crate::data::{Data, TrainingSet};
use crate::model::Model;
use crate::recipe::Recipe;
use crate::steps::decide::{Decision, recalibration};

/// How much of a fit is wanted. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Wanted {
    /// They have no probabilities, and a decision's are right only as far as its threshold needs them.
    Scores,
    Probabilities,
    /// The figures that describe a model to its user.
    Report,
}

/// The user's model, of all the rows.
pub fn fit_to_all(data: &Data, recipe: &Recipe, job: &Job) -> Result<Model> {
    fit_one(data, 0..data.rows(), recipe, Wanted::Report, job)
}

/// Nothing outside `rows`, which ascend and may repeat, reaches any step.
pub fn fit(data: &Data, rows: impl Iterator<Item = usize>, recipe: &Recipe, job: &Job) -> Result<Model> {
    fit_one(data, rows, recipe, Wanted::Probabilities, job)
}

fn fit_one(
    data: &Data,
    rows: impl Iterator<Item = usize>,
    recipe: &Recipe,
    wanted: Wanted,
    job: &Job,
) -> Result<Model> {
    let mut fits =
        fit_each(data, (&data.with_positive_weight(rows), &[]), std::slice::from_ref(recipe), wanted, job)?;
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
    wanted: Wanted,
    job: &Job,
) -> Result<Each<Fit>> {
    let needs_probabilities = wanted >= Wanted::Probabilities;
    if recipes[0].threshold.is_some() {
        recipes[0].require_suits(&TrainingSet::classes_of(data, rows)?.0)?;
    }
    let alike: Vec<&[Recipe]> = recipes.chunk_by(Recipe::scores_like).collect();
    let scorers: Vec<&Recipe> = alike.iter().map(|recipes| &recipes[0]).collect();
    // The folds of resampled rows would leak, so such data gets folds of its original.
    let to_recalibrate =
        data.resampled.is_none() && may_recalibrate(data, rows, recipes, needs_probabilities)?;
    let divisions = Divisions {
        counts: recipes.iter().flat_map(Recipe::inner_folds).flatten().collect(),
        to_recalibrate,
    };
    let extra = match recipes[0].calibrate {
        Some(_) if needs_probabilities => Extra::AllPairs,
        None if to_recalibrate => Extra::Removed,
        _ => Extra::None,
    };
    let fits = fit_and_hold_out(data, (rows, held, extra), (&scorers, divisions), job)?;
    let mut each = Vec::new();
    for (recipes, fit) in alike.into_iter().zip(fits) {
        for recipe in recipes {
            job.checkpoint()?;
            each.push(survive(fit.as_ref().map_err(Error::clone).and_then(|(fit, inner)| {
                let mut fit = Fit { decision: fit.decide(recipe, inner, data, wanted, job)?, ..fit.clone() };
                if needs_probabilities && (fit.has_probabilities || recipe.calibrate.is_some()) {
                    fit.decision.link.apply(&mut fit.scores, &fit.classes, job)?;
                }
                Ok(fit)
            }))?);
        }
    }
    require_one(each)
}

/// Whether some recipe's probabilities are needed, and would rest on Bayes' rule alone.
fn may_recalibrate(
    data: &Data,
    rows: &[usize],
    recipes: &[Recipe],
    needs_probabilities: bool,
) -> Result<bool> {
    // A threshold with no folds of its own may be set at a probability.
    let is_needed = |recipe: &Recipe| {
        needs_probabilities || recipe.threshold.as_ref().is_some_and(|stage| stage.built.folds.is_none())
    };
    if !recipes[0].changes_shares() || recipes[0].calibrate.is_some() || !recipes.iter().any(is_needed) {
        return Ok(false);
    }
    let (learners, classes) =
        (learners_of(&recipes.iter().collect::<Vec<_>>())?, TrainingSet::classes_of(data, rows)?.0);
    Ok(learners.iter().any(|learner| learner.gives_log_odds(classes.count())))
}

impl Fit {
    fn decide(
        &self,
        recipe: &Recipe,
        held: &HeldOuts,
        data: &Data,
        wanted: Wanted,
        job: &Job,
    ) -> Result<Decision> {
        let [to_calibrate, to_threshold] = recipe.inner_folds().map(|count| held.get(&count?));
        let (mut decision, has_probabilities) =
            (self.decision.clone(), self.has_probabilities || to_calibrate.is_some());
        if let Some((calibrate, held)) = recipe.calibrate.as_ref().zip(to_calibrate) {
            decision.link = calibrate.built.fit(held, &self.classes, job)?;
        } else if let (Some(resampled), Some(model)) = (&data.resampled, &self.model) {
            decision.link = replay::recalibrated(model, resampled, recipe, job)?.unwrap_or(decision.link);
        } else if let Some(held) = held.get(&recalibration::FOLDS) {
            decision.link = recalibration::fit(&decision.link, held, self.removed.as_ref(), job)?
                .unwrap_or(decision.link);
        }
        if let Some(threshold) = &recipe.threshold {
            let held = to_threshold.or(to_calibrate);
            threshold.built.fit(&mut decision, has_probabilities, held, job)?;
            let validate = |held| {
                threshold.built.validated_loss(decision.threshold, held, |row| data.group_id(row), job)
            };
            decision.validated_loss = held.filter(|_| wanted == Wanted::Report).map(validate).transpose()?;
        }
        Ok(decision)
    }
}
