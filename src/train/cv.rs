//! Cross-validation. Each fold refits the whole recipe, so neither scaling nor sampling sees a test row.

use super::fit::{bytes_a_fit, fit};
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::folds::{Scheme, folds};
use crate::data::{Data, Unseen};
use crate::evaluate::{Predictions, Scores};
use crate::model::Model;
use crate::recipe::Recipe;

/// Every row's score from the model that was fitted without its fold.
pub fn cross_validate(data: &Data, recipe: &Recipe, scheme: Scheme, job: &Job) -> Result<Predictions> {
    let classes = data.classes()?;
    recipe.require_suits(&classes)?;
    let parts = folds(data, scheme, job)?;
    if matches!(scheme, Scheme::EachRow) {
        job.warn("with `folds=rows` the pooled AUC is biased low: leaving a row out shifts the model against its class");
    }
    let by_fold = job.tasks(parts.count, bytes_a_fit(data, data.rows()), |job, (): &mut (), fold| {
        let in_fold = |error: Error| error.within(format!("in fold {}", fold + 1));
        let model = fit(data, parts.outside(fold), recipe, job).map_err(in_fold)?;
        let (mut scored, unseen) = score_fold(&model, data, parts.inside(fold), job).map_err(in_fold)?;
        if model.classes.count() < classes.count() {
            job.warn("some fold had a class only among its test rows; its scores are on another scale, so the pooled AUC is rough");
        }
        scored.iter_mut().for_each(|(_, scores)| scores.widen(&model.classes, &classes));
        let sign = if model.classes.positive == classes.positive { 1.0 } else { -1.0 };
        Ok((scored, unseen, sign * model.decision.threshold + 0.0, model.decision.costs))
    })?;

    let (mut all_scored, mut all_unseen, mut thresholds) = (Vec::new(), Unseen::default(), Vec::new());
    let costs = by_fold[0].3;
    for (scored, unseen, threshold, _) in by_fold {
        all_scored.extend(scored);
        all_unseen.merge(unseen);
        thresholds.push(threshold);
    }
    all_unseen.warn("the model of some fold", job);
    let scores = Scores::gather((data.rows(), classes.score_columns()), all_scored);
    let truth = Some(data.require_labels()?.column.clone());
    Ok(Predictions {
        folds: Some(parts.of_row),
        thresholds,
        costs,
        ..Predictions::new(data, truth, classes, scores)
    })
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
