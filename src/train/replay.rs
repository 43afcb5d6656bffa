//! A fit to data from `resample`: the true class shares, and inner folds of the original rows, in which the
//! resampling is done again.

use std::collections::HashSet;

use ndarray::{Array2, Axis};

use super::resample::resample_beside;
use super::scorers::{Extra, Fit, bytes_a_fit, fit_scorers, score_removed, survive};
use crate::base::{Error, Job, Result};
use crate::data::folds::{inner_folds, without};
use crate::data::{Classes, Data, Resampled, TrainingSet};
use crate::evaluate::Scores;
use crate::model::Model;
use crate::recipe::Recipe;
use crate::steps::decide::{Link, OutOfFoldScores, recalibration};

/// The weight that each of the `classes` had before the data was resampled, if it was and they are its classes.
pub fn original_weights(data: &Data, classes: &Classes) -> Option<Vec<f64>> {
    let original = data.resampled.as_ref()?.original();
    let own = &data.labels.as_ref()?.column;
    let column = Some(&original.labels.as_ref()?.column).filter(|column| column.name == own.name)?;
    let totals = column.totals(|row| original.weight(row));
    let total = |class| {
        let level = column.levels.iter().position(|level| level == classes.name_in_steps(class))?;
        Some(totals[level]).filter(|&total| total > 0.0)
    };
    (0..classes.count()).map(total).collect()
}

/// What takes the place of the link of a `model` that was fitted to resampled data, if anything needs to and can.
/// Nobody asked for these folds, so they neither warn nor fail.
pub fn recalibrated(
    model: &Model,
    resampled: &Resampled,
    recipe: &Recipe,
    job: &Job,
) -> Result<Option<Link>> {
    let is_repeatable = chain(resampled).all(|each| each.is_repeatable);
    if !is_repeatable || !matches!(model.decision.link, Link::Corrected(_)) {
        return Ok(None);
    }
    Ok(job.aside(|job| survive(attempt(model, resampled, recipe, job)))?.0.ok().flatten())
}

/// From the last resampling back to the first.
fn chain(last: &Resampled) -> impl Iterator<Item = &Resampled> {
    std::iter::successors(Some(last), |each| each.input.resampled.as_ref())
}

fn attempt(model: &Model, resampled: &Resampled, recipe: &Recipe, job: &Job) -> Result<Option<Link>> {
    let samplings: Vec<Recipe> = resampled.recipes().into_iter().map(Recipe::parse).collect::<Result<_>>()?;
    let data =
        &*resampled.original().divisible(samplings.iter().chain([recipe]).any(Recipe::has_sampler), job)?;
    let rows = data.with_positive_weight(0..data.rows());
    let (classes, all_targets) = TrainingSet::classes_of(data, &rows)?;
    let folds = inner_folds(data, &rows, recalibration::FOLDS, job)?;
    let held = folds.concat();
    let targets: Vec<usize> =
        held.iter().map(|row| all_targets[rows.partition_point(|other| other < row)]).collect();
    let is_alike = classes.names == model.classes.names && classes.positive == model.classes.positive;
    if !is_alike || !recalibration::has_enough_rows(&targets, classes.count()) {
        return Ok(None);
    }
    let bytes = bytes_a_fit(data, rows.len().max(resampled.origins.len()));
    let by_fold = job.tasks(folds.len(), bytes, |job, fold| {
        let parts = [data.select(&without(&rows, &folds[fold]), job)?, data.select(&folds[fold], job)?];
        refit(parts, (&samplings, recipe), &classes, job)
    })?;
    let views: Vec<_> = by_fold.iter().map(|own| own.view()).collect();
    let corrected = ndarray::concatenate(Axis(0), &views).map_err(Error::internal)?;

    // The model can score the original rows only if no feature map came between.
    let mut removed = None;
    if data.features.columns.iter().map(|own| &own.name).eq(model.schema.columns.iter().map(|own| &own.name))
    {
        let sources = sources(resampled);
        let seen =
            rows.iter().filter(|&&row| sources.contains(&data.user_row(row))).map(|&row| data.group_id(row));
        removed = score_removed(model, (data, &rows), seen, job)?;
    }
    let weights = data.weights.scaled(held.iter().copied());
    let scores = Array2::zeros((held.len(), 0));
    let held =
        OutOfFoldScores { scores, corrected: Some(corrected), pairs: None, rows: held, targets, weights };
    recalibration::fit(&model.decision.link, &held, removed.as_ref(), job)
}

/// The `held` rows' scores as [`Link::corrected`] gives them, from a fit to the resampled `training` rows.
fn refit(
    [mut training, mut held]: [Data; 2],
    (samplings, recipe): (&[Recipe], &Recipe),
    classes: &Classes,
    job: &Job,
) -> Result<Array2<f64>> {
    for sampling in samplings {
        training = resample_beside(&training, sampling, Some(&mut held), job)?.0;
    }
    let rows = training.with_positive_weight(0..training.rows());
    let mut fits = fit_scorers(&training, (&rows, &[], Extra::None), &[recipe], job)?;
    let Some(Fit { model: Some(model), .. }) = fits.pop().transpose()? else {
        return Err(Error::internal("the fit is missing"));
    };
    let (scores, _) = model.score(&held, &(0..held.rows()).collect::<Vec<_>>(), job)?;
    let mut corrected = Scores::plain(model.decision.link.corrected(&scores.values));
    corrected.widen(&model.classes, classes);
    Ok(corrected.values)
}

/// The original rows that the resampled ones are, or were made from.
fn sources(resampled: &Resampled) -> HashSet<usize> {
    chain(resampled).fold((0..resampled.origins.len()).collect(), |rows, each| {
        let origins = rows.into_iter().map(|row: usize| each.origins[row]);
        origins.flat_map(|origin| origin.neighbor.into_iter().chain([origin.row])).collect()
    })
}
