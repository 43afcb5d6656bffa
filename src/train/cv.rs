//! Cross-validation. Each fold refits the whole recipe, so neither scaling nor sampling sees a test row.

use ndarray::Array2;

use super::fit;
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::folds::{Scheme, folds};
use crate::data::{Classes, Data, Examples, Unseen};
use crate::evaluate::{Predictions, Scores};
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
    let bytes_a_fold = 6.0 * data.rows() as f64 * size_of::<f64>() as f64 * data.features.encoded_a_row();
    let by_fold = job.tasks(parts.count, bytes_a_fold, |job, (): &mut (), fold| {
        let in_fold = |error: Error| error.within(format!("in fold {}", fold + 1));
        let model = fit(data, parts.outside(fold), recipe, job).map_err(in_fold)?;
        let (mut scored, unseen) = score_fold(&model, data, parts.inside(fold), job).map_err(in_fold)?;
        if model.classes.count() < classes.count() {
            job.warn("some fold had a class only among its test rows; its scores are on another scale, so the pooled AUC is rough");
        }
        for (_, scores) in &mut scored {
            for array in std::iter::once(&mut scores.values).chain(&mut scores.distances) {
                *array = widened(std::mem::take(array), &model.classes, &classes);
            }
        }
        Ok((scored, unseen))
    })?;

    let (mut all_scored, mut all_unseen) = (Vec::new(), Unseen::default());
    for (scored, unseen) in by_fold {
        all_scored.extend(scored);
        all_unseen.merge(unseen);
    }
    all_unseen.warn("the model of some fold", job);
    let scores = Scores::gather((data.rows(), classes.score_columns()), all_scored);
    let mut predictions =
        Predictions::new(data, Some(data.require_labels()?.column.clone()), classes, scores);
    predictions.folds = Some(parts.of_row);
    Ok(predictions)
}

/// Some rows, and their scores.
type Scored = (Vec<usize>, Scores);

/// A row of weight 0 was set aside, so it must not fail a fold: if it cannot be scored, it is left out.
fn score_fold(
    model: &Model,
    data: &Data,
    rows: impl Iterator<Item = usize>,
    job: &Job,
) -> Result<(Vec<Scored>, Unseen)> {
    let (counting, aside): (Vec<usize>, Vec<usize>) = rows.partition(|&row| data.weight(row) > 0.0);
    let (scores, unseen) = model.score(data, &counting, job)?;
    let mut scored = vec![(counting, scores)];
    let mut try_scoring = |rows: &[usize]| match model.score(data, rows, job) {
        Err(error) if error.kind() != ErrorKind::Data => Err(error),
        result => Ok(result.map(|(scores, _)| scored.push((rows.to_vec(), scores))).is_ok()),
    };
    if !try_scoring(&aside)? {
        aside.iter().try_for_each(|&row| try_scoring(&[row]).map(drop))?;
    }
    Ok((scored, unseen))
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
