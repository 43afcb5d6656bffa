//! Cross-validation. Each fold refits the whole recipe, so neither scaling nor sampling sees a test row.

use ndarray::Array2;

use super::fit;
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::folds::{Scheme, folds};
use crate::data::{Classes, Data, Examples, Unseen, encoded_width, pick};
use crate::evaluate::Predictions;
use crate::model::Model;
use crate::recipe::Recipe;

/// Every row's score from the model that was fitted without its fold.
pub fn cross_validate(data: &Data, recipe: &Recipe, scheme: Scheme, job: &Job) -> Result<Predictions> {
    recipe.learner()?;
    let classes = Examples::classes_of(
        data,
        &(0..data.rows()).filter(|&row| data.weight(row) > 0.0).collect::<Vec<_>>(),
    )?
    .0;
    let parts = folds(data, scheme, job)?;
    if matches!(scheme, Scheme::EachRow) {
        job.warn("with `folds=rows` the pooled AUC is biased low: leaving a row out shifts the model against its class");
    }
    // A fit holds a few copies of its rows: selected, transformed, resampled and encoded.
    let bytes_a_fold =
        6.0 * data.rows() as f64 * (size_of::<f64>() * encoded_width(&data.features.columns)) as f64;
    let by_fold = job.tasks(parts.count, bytes_a_fold, |job, (): &mut (), fold| {
        let in_fold = |error: Error| error.within(format!("in fold {}", fold + 1));
        let model = fit(data, parts.outside(fold), recipe, job).map_err(in_fold)?;
        let (scores, unseen) =
            score_fold(&model, data, &parts.inside(fold).collect::<Vec<_>>(), job).map_err(in_fold)?;
        if model.classes.count() < classes.count() {
            job.warn("some fold had a class only among its test rows; its scores are on another scale, so the pooled AUC is rough");
        }
        Ok((widened(scores, &model.classes, &classes), model.learner.state.normal_length(), unseen))
    })?;

    let (mut scores, mut all_unseen) =
        (Array2::zeros((data.rows(), classes.score_columns())), Unseen::default());
    let lengths: Option<Vec<f64>> =
        by_fold.iter().map(|(_, length, _)| length.filter(|_| classes.count() == 2)).collect();
    for (fold, (own, _, unseen)) in by_fold.into_iter().enumerate() {
        parts.inside(fold).zip(own.rows()).for_each(|(row, own)| scores.row_mut(row).assign(&own));
        all_unseen.merge(unseen);
    }
    all_unseen.warn("the model of some fold", job);
    let mut predictions =
        Predictions::new(data, Some(data.require_labels()?.column.clone()), classes, scores);
    predictions.normal_lengths = lengths.map(|lengths| pick(&lengths, &parts.of_row));
    predictions.folds = Some(parts.of_row);
    Ok(predictions)
}

/// A row of weight 0 was set aside, so it must not fail a fold: if it cannot be scored, its scores are NaN.
fn score_fold(model: &Model, data: &Data, rows: &[usize], job: &Job) -> Result<(Array2<f64>, Unseen)> {
    let (counting, aside): (Vec<usize>, Vec<usize>) =
        (0..rows.len()).partition(|&at| data.weight(rows[at]) > 0.0);
    let mut scores = Array2::from_elem((rows.len(), model.classes.score_columns()), f64::NAN);
    let mut score = |positions: &[usize]| {
        let (own, unseen) = model.score(data, &pick(rows, positions), job)?;
        positions.iter().zip(own.rows()).for_each(|(&at, own)| scores.row_mut(at).assign(&own));
        Ok(unseen)
    };
    let unseen = score(&counting)?;
    let is_unscorable = |result: Result<Unseen>| match result {
        Err(error) if error.kind() != ErrorKind::Data => Err(error),
        result => Ok(result.is_err()),
    };
    if is_unscorable(score(&aside))? {
        aside.iter().try_for_each(|&at| is_unscorable(score(&[at])).map(drop))?;
    }
    Ok((scores, unseen))
}

/// A fold's scores in terms of `all` the classes. One that its training rows lacked scores −∞.
fn widened(scores: Array2<f64>, own: &Classes, all: &Classes) -> Array2<f64> {
    if own.count() == all.count() {
        return if own.positive == all.positive { scores } else { -scores };
    }
    let places: Vec<Option<usize>> =
        all.names.iter().map(|name| own.names.iter().position(|known| known == name)).collect();
    Array2::from_shape_fn((scores.nrows(), all.count()), |(row, class)| match (places[class], own.positive) {
        (None, _) => f64::NEG_INFINITY,
        (Some(class), None) => scores[[row, class]],
        (Some(class), Some(positive)) => scores[[row, 0]] * if class == positive { 1.0 } else { -1.0 },
    })
}
