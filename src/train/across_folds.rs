//! Fitting a learner in all the folds at once, where no step before it gives each fold rows of its own.

use super::kin::{families, in_given_order, learners_of};
use super::scorers::{Fit, bytes_a_fit, survive};
use crate::base::{Job, Result};
use crate::data::folds::without;
use crate::data::{Data, Examples, pick};
use crate::recipe::Recipe;

/// For each fold, each recipe's learner fitted to the `rows` that it does not hold, with its scores for those that it
/// does. None if the folds can share no work, or if anything fails: fitted one by one, they then show which is at fault.
pub fn fit_across_folds(
    data: &Data,
    (rows, held): (&[usize], &[Vec<usize>]),
    recipes: &[&Recipe],
    job: &Job,
) -> Result<Option<Vec<Vec<Fit>>>> {
    // Relative weights have another unit in each fold.
    let is_plain = recipes[0].preparation.is_empty() && !data.weights.are_relative;
    if !is_plain || !rows.is_sorted_by(|a, b| a < b) {
        return Ok(None);
    }
    Ok(survive(attempt(data, (rows, held), recipes, job))?.ok().flatten())
}

fn attempt(
    data: &Data,
    (rows, held): (&[usize], &[Vec<usize>]),
    recipes: &[&Recipe],
    job: &Job,
) -> Result<Option<Vec<Vec<Fit>>>> {
    let (learners, size) = (learners_of(recipes)?, (rows.len(), data.features.encoded_a_row()));
    if !learners.iter().all(|learner| learner.shares_across_folds(size)) {
        return Ok(None);
    }
    let places = |held: &Vec<usize>| held.iter().map(|row| rows.binary_search(row).ok()).collect();
    let Some(places) = held.iter().map(places).collect::<Option<Vec<Vec<usize>>>>() else { return Ok(None) };
    let mut examples = Examples::gather(data, rows.iter().copied(), job)?;
    if examples.classes.count() != 2 || !each_fold_sees_all(data, (rows, held), &examples, job)? {
        return Ok(None);
    }
    examples.features = recipes[0].learner()?.step.intake(&examples.features, rows, job)?;

    let families = families(&learners);
    let by_family = job.tasks(families.len(), bytes_a_fit(data, rows.len()), |job, at| {
        let kin = pick(&learners, &families[at]);
        kin[0].score_folds(&kin, &examples, &places, job)
    })?;
    let mut by_family: Vec<_> = by_family.into_iter().map(Vec::into_iter).collect();
    let next_fold = |_| {
        let scores = by_family.iter_mut().filter_map(Iterator::next).flatten();
        in_given_order(&families, scores).map(|scores| Fit::of_scores(&examples.classes, scores)).collect()
    };
    Ok(Some(held.iter().map(next_fold).collect()))
}

/// Whether no fold lacks a class or a level, which would change what its model makes of the held rows.
fn each_fold_sees_all(
    data: &Data,
    (rows, held): (&[usize], &[Vec<usize>]),
    all: &Examples,
    job: &Job,
) -> Result<bool> {
    let has_levels = !all.features.categories().is_empty();
    for held in held {
        job.checkpoint()?;
        let training = without(rows, held);
        Examples::classes_of(data, &training)?;
        if has_levels
            && Examples::gather(data, training.into_iter(), job)?.features.columns != all.features.columns
        {
            return Ok(false);
        }
    }
    Ok(true)
}
