//! Inner folds: the out-of-fold scores that `calibrate` and `threshold` learn from.

use ndarray::Array2;

use super::fit::{bytes_a_fit, fit_scorer};
use crate::base::{Error, Job, Result};
use crate::data::folds::inner_folds;
use crate::data::{Data, Examples};
use crate::evaluate::Scores;
use crate::model::Model;
use crate::recipe::Recipe;
use crate::steps::decide::HeldOut;

/// The model of all the `rows` up to its learner, and their scores from `count` refits without them.
pub fn fit_and_hold_out(
    data: &Data,
    rows: &[usize],
    recipe: &Recipe,
    count: usize,
    job: &Job,
) -> Result<(Model, HeldOut)> {
    let (classes, targets) = Examples::classes_of(data, rows)?;
    let folds = inner_folds(data, rows, count, job)?;
    let scored = |fold: &[usize]| fold.iter().copied().filter(|&row| data.is_real(row)).collect::<Vec<_>>();
    let held: Vec<usize> = folds.iter().flat_map(|fold| scored(fold)).collect();
    let mut target_of = vec![0; data.rows()];
    rows.iter().zip(targets).for_each(|(&row, target)| target_of[row] = target);
    let targets: Vec<usize> = held.iter().map(|&row| target_of[row]).collect();
    if targets.iter().all(|&target| target == targets[0]) {
        let unit = if data.groups.is_some() { "groups" } else { "rows" };
        return Err(Error::data(format!(
            "`calibrate` and `threshold` learn from held-out rows, and some class has too few {unit} to hold one out"
        ))
        .try_this(format!("each needs two {unit} or more; or use only `threshold(score=)`")));
    }

    // The whole fit comes first, so that a fault of the data is reported without a fold's number.
    let mut fits = job.tasks(1 + folds.len(), bytes_a_fit(data, rows.len()), |job, (): &mut (), task| {
        let Some(fold) = task.checked_sub(1).map(|fold| &folds[fold]) else {
            return Ok((Some(fit_scorer(data, rows, recipe, job)?), Scores::plain(Array2::zeros((0, 0)))));
        };
        let rest: Vec<usize> = rows.iter().copied().filter(|row| fold.binary_search(row).is_err()).collect();
        let scores = fit_scorer(data, &rest, recipe, job).and_then(|model| {
            let mut scores = model.score(data, &scored(fold), job)?.0;
            scores.widen(&model.classes, &classes);
            Ok(scores)
        });
        Ok((None, scores.map_err(|error| error.within(format!("in inner fold {task}")))?))
    })?;
    let model = fits[0].0.take().ok_or_else(|| Error::internal("the whole fit is missing"))?;
    let scores = fits.iter().flat_map(|(_, scores)| scores.values.iter().copied()).collect();
    let scores =
        Array2::from_shape_vec((held.len(), classes.score_columns()), scores).map_err(Error::internal)?;
    Ok((model, HeldOut { scores, targets, weights: held.iter().map(|&row| data.weight(row)).collect() }))
}
