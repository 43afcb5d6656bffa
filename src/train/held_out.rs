//! Inner folds: the out-of-fold scores that `calibrate` and `threshold` learn from.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;

use super::across_folds::fit_across_folds;
use super::scorers::{Each, Fit, bytes_a_fit, fit_scorers};
use super::trial::afford_trials;
use crate::base::{Error, Job, Result};
use crate::data::folds::{inner_folds, noun, without};
use crate::data::{Classes, Data, Examples};
use crate::recipe::Recipe;
use crate::steps::decide::HeldOut;

const INNER: &str = "in an inner fold";

/// By the number of inner folds that made them.
pub type HeldOuts = BTreeMap<usize, HeldOut>;

/// As [`fit_scorers`], with the scores that the `rows` get from refits without them, in each of these `counts` of
/// folds.
pub fn fit_and_hold_out(
    data: &Data,
    (rows, held): (&[usize], &[usize]),
    (recipes, counts): (&[&Recipe], BTreeSet<usize>),
    job: &Job,
) -> Result<Each<(Fit, HeldOuts)>> {
    let sets = (recipes.len() * counts.len()) as f64;
    let (fits, lines) = (
        recipes.len() as f64 * counts.iter().sum::<usize>().min(rows.len()) as f64,
        sets * rows.len() as f64,
    );
    if !counts.is_empty() {
        afford_trials((fits, lines), &Examples::classes_of(data, rows)?.0, "the inner folds", job)?;
    }
    let divisions = counts.into_iter().map(|count| InnerFolds::new(data, rows, count, recipes, job));
    let divisions: Vec<InnerFolds> = divisions.collect::<Result<_>>()?;
    let refits: Vec<(&InnerFolds, usize)> = divisions
        .iter()
        .flat_map(|division| (0..division.folds.len()).map(move |fold| (division, fold)))
        .collect();

    // The whole fit comes first, so that a fault of the data is reported without a fold's number.
    let tasks = job.tasks(1 + refits.len(), bytes_a_fit(data, rows.len()), |job, task| {
        let Some(&(division, fold)) = task.checked_sub(1).map(|refit| &refits[refit]) else {
            return Ok((fit_scorers(data, (rows, held), recipes, job)?, None));
        };
        Ok((Vec::new(), Some(job.aside(|job| division.refit(data, rows, fold, recipes, job))?)))
    })?;
    let (mut wholes, mut by_refit) = (Vec::new(), Vec::new());
    for (whole, refit) in tasks {
        wholes.extend(whole);
        if let Some((scores, warnings)) = refit {
            job.warn_from(INNER, warnings);
            by_refit.push(scores.into_iter());
        }
    }
    let with_held_out = |whole: Result<Fit>| {
        let own: Each<Array2<f64>> = by_refit.iter_mut().filter_map(Iterator::next).collect();
        let (whole, mut own) = (whole?, own.into_iter());
        let held = divisions.iter().map(|division| Ok((division.count, division.pool(data, &mut own)?)));
        Ok((whole, held.collect::<Result<_>>()?))
    };
    Ok(wholes.into_iter().map(with_held_out).collect())
}

/// Some rows, divided into inner folds.
struct InnerFolds {
    count: usize,
    classes: Classes,
    /// The rows that each fold holds out.
    folds: Vec<Vec<usize>>,
    /// Of those rows, fold after fold.
    targets: Vec<usize>,
    /// The refits of each fold, if they could be made at once.
    shared: Option<Vec<Vec<Fit>>>,
}

impl InnerFolds {
    fn new(data: &Data, rows: &[usize], count: usize, recipes: &[&Recipe], job: &Job) -> Result<Self> {
        let (classes, all_targets) = Examples::classes_of(data, rows)?;
        let folds = inner_folds(data, rows, count, job)?;
        let mut target_of = vec![0; data.rows()];
        rows.iter().zip(all_targets).for_each(|(&row, target)| target_of[row] = target);
        let targets: Vec<usize> = folds.concat().into_iter().map(|row| target_of[row]).collect();
        if targets.iter().all(|&target| target == targets[0]) {
            let unit = noun(data);
            return Err(Error::data(format!(
                "`calibrate` and `threshold` learn from held-out rows, and some class has too few {unit}s to hold one out"
            ))
            .try_this(format!("each needs two {unit}s or more; or use only `threshold(score=)`")));
        }
        let (shared, warnings) = job.aside(|job| fit_across_folds(data, (rows, &folds), recipes, job))?;
        job.warn_from(INNER, warnings);
        Ok(Self { count, classes, folds, targets, shared })
    }

    /// Each recipe's scores for the rows of one fold.
    fn refit(
        &self,
        data: &Data,
        rows: &[usize],
        fold: usize,
        recipes: &[&Recipe],
        job: &Job,
    ) -> Result<Each<Array2<f64>>> {
        let (held, in_fold) =
            (&self.folds[fold], |error: Error| error.within(format!("in inner fold {}", fold + 1)));
        let each = match &self.shared {
            Some(shared) => Ok(shared[fold].iter().cloned().map(Ok).collect()),
            None => fit_scorers(data, (&without(rows, held), held), recipes, job),
        };
        let widened = |Fit { mut scores, classes, .. }| {
            scores.widen(&classes, &self.classes);
            scores.values
        };
        Ok(each.map_err(in_fold)?.into_iter().map(|fit| fit.map(widened).map_err(in_fold)).collect())
    }

    /// Takes one array from `by_fold` for each of its folds.
    fn pool(&self, data: &Data, by_fold: impl Iterator<Item = Result<Array2<f64>>>) -> Result<HeldOut> {
        let by_fold: Vec<Array2<f64>> = by_fold.take(self.folds.len()).collect::<Result<_>>()?;
        let shape = (self.targets.len(), self.classes.score_columns());
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        by_fold.into_iter().for_each(|own| values.extend(own));
        let scores = Array2::from_shape_vec(shape, values).map_err(Error::internal)?;
        let weights = data.weights.scaled(self.folds.iter().flatten().copied());
        Ok(HeldOut { scores, targets: self.targets.clone(), weights })
    }
}
