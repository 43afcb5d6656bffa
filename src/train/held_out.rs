//! Inner folds: the out-of-fold scores that `calibrate`, `threshold` and recalibration learn from.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::{Array2, Axis};

use super::fold_result::afford_trials;
use super::scorers::{Each, Extra, Fit, bytes_a_fit, fit_scorers, survive};
use crate::base::{Error, Job, Result};
use crate::data::folds::{inner_folds, noun, without};
use crate::data::{Classes, Data, TrainingSet};
use crate::evaluate::Scores;
use crate::recipe::Recipe;
use crate::steps::decide::{OutOfFoldScores, recalibration};

/// By the number of inner folds that made them.
pub type HeldOuts = BTreeMap<usize, OutOfFoldScores>;

/// The inner folds that some recipes need.
pub struct Divisions {
    /// The numbers of folds that their steps ask for.
    pub counts: BTreeSet<usize>,
    /// Whether to try those of recalibration too. Nobody asked for them, so they neither warn nor fail.
    pub to_recalibrate: bool,
}

/// As [`fit_scorers`], with the scores that the `rows` get from refits without them, in each of the `wanted` divisions.
pub fn fit_and_hold_out(
    data: &Data,
    (rows, held, extra): (&[usize], &[usize], Extra),
    (recipes, wanted): (&[&Recipe], Divisions),
    job: &Job,
) -> Result<Each<(Fit, HeldOuts)>> {
    let divisions = wanted.make(data, rows, recipes, job)?;
    let refits: Vec<(&InnerFolds, usize)> = divisions
        .iter()
        .flat_map(|division| (0..division.folds.len()).map(move |fold| (division, fold)))
        .collect();

    // The whole fit comes first, so that a fault of the data is reported without a fold's number.
    let tasks = job.tasks(1 + refits.len(), bytes_a_fit(data, rows.len()), |job, task| {
        let Some(&(division, fold)) = task.checked_sub(1).map(|refit| &refits[refit]) else {
            return Ok((fit_scorers(data, (rows, held, extra), recipes, job)?, None));
        };
        let refit = job.aside(|job| division.refit(data, rows, fold, recipes, job));
        if division.is_required {
            return Ok((Vec::new(), Some(refit?)));
        }
        let scores =
            survive(refit)?.map_or_else(|error| vec![Err(error); recipes.len()], |(scores, _)| scores);
        Ok((Vec::new(), Some((scores, Vec::new()))))
    })?;
    let (mut wholes, mut by_refit) = (Vec::new(), Vec::new());
    for (whole, refit) in tasks {
        wholes.extend(whole);
        if let Some((scores, warnings)) = refit {
            job.warn_from("in an inner fold", warnings);
            by_refit.push(scores.into_iter());
        }
    }
    let with_held_out = |whole: Result<Fit>| {
        let own: Each<FoldScores> = by_refit.iter_mut().filter_map(Iterator::next).collect();
        let (whole, mut own, mut held) = (whole?, own.into_iter(), HeldOuts::new());
        for division in &divisions {
            let pooled = division.pool(data, own.by_ref().take(division.folds.len()).collect());
            if division.is_required || pooled.is_ok() {
                held.insert(division.count, pooled?);
            }
        }
        Ok((whole, held))
    };
    Ok(wholes.into_iter().map(with_held_out).collect())
}

impl Divisions {
    fn make(&self, data: &Data, rows: &[usize], recipes: &[&Recipe], job: &Job) -> Result<Vec<InnerFolds>> {
        let optional =
            Some(recalibration::FOLDS).filter(|count| self.to_recalibrate && !self.counts.contains(count));
        let counts = self.counts.iter().chain(&optional);
        if counts.clone().next().is_some() {
            let size = [counts.clone().sum::<usize>().min(rows.len()), counts.count() * rows.len()];
            let size = size.map(|each| recipes.len() as f64 * each as f64);
            afford_trials(size.into(), &TrainingSet::classes_of(data, rows)?.0, "the inner folds", job)?;
        }
        let required = self.counts.iter().map(|&count| InnerFolds::new(data, rows, count, job));
        let mut divisions: Vec<InnerFolds> = required.collect::<Result<_>>()?;
        if let Some(count) = optional
            && let (Ok(folds), _) = job.aside(|job| survive(InnerFolds::new(data, rows, count, job)))?
            && recalibration::has_enough_rows(&folds.targets, folds.classes.count())
        {
            divisions.push(InnerFolds { is_required: false, ..folds });
        }
        Ok(divisions)
    }
}

/// One fold's part of a [`OutOfFoldScores`].
#[derive(Clone)]
struct FoldScores {
    scores: Scores,
    corrected: Option<Array2<f64>>,
}

/// Some rows, divided into inner folds.
struct InnerFolds {
    count: usize,
    is_required: bool,
    classes: Classes,
    /// The rows that each fold holds out.
    folds: Vec<Vec<usize>>,
    /// Of those rows, fold after fold.
    targets: Vec<usize>,
    /// For each row of the data.
    target_of: Vec<usize>,
}

impl InnerFolds {
    fn new(data: &Data, rows: &[usize], count: usize, job: &Job) -> Result<Self> {
        let (classes, all_targets) = TrainingSet::classes_of(data, rows)?;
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
        Ok(Self { count, is_required: true, classes, folds, targets, target_of })
    }

    /// Each recipe's scores for the rows of one fold.
    fn refit(
        &self,
        data: &Data,
        rows: &[usize],
        fold: usize,
        recipes: &[&Recipe],
        job: &Job,
    ) -> Result<Each<FoldScores>> {
        let (held, in_fold) =
            (&self.folds[fold], |error: Error| error.within(format!("in inner fold {}", fold + 1)));
        let extra =
            if recipes[0].calibrate.is_some() { Extra::OwnPairs(&self.target_of) } else { Extra::None };
        let each = fit_scorers(data, (&without(rows, held), held, extra), recipes, job);
        let widened = |Fit { scores, classes, decision, has_probabilities, .. }| {
            let widen = |mut scores: Scores| {
                scores.widen(&classes, &self.classes);
                scores
            };
            let corrected = (has_probabilities && recipes[0].calibrate.is_none())
                .then(|| widen(Scores::plain(decision.link.corrected(&scores.values))).values);
            FoldScores { scores: widen(Scores { distances: None, ..scores }), corrected }
        };
        Ok(each.map_err(in_fold)?.into_iter().map(|fit| fit.map(widened).map_err(in_fold)).collect())
    }

    fn pool(&self, data: &Data, by_fold: Each<FoldScores>) -> Result<OutOfFoldScores> {
        let by_fold: Vec<FoldScores> = by_fold.into_iter().collect::<Result<_>>()?;
        let join = |part: fn(&FoldScores) -> Option<&Array2<f64>>| {
            let parts: Vec<_> = by_fold.iter().map(|fold| Some(part(fold)?.view())).collect::<Option<_>>()?;
            ndarray::concatenate(Axis(0), &parts).ok()
        };
        let scores = join(|fold| Some(&fold.scores.values))
            .ok_or_else(|| Error::internal("the folds' scores differ in shape"))?;
        let (corrected, pairs) =
            (join(|fold| fold.corrected.as_ref()), join(|fold| fold.scores.pairs.as_ref()));
        let weights = data.weights.scaled(self.folds.iter().flatten().copied());
        Ok(OutOfFoldScores {
            scores,
            corrected,
            pairs,
            rows: self.folds.concat(),
            targets: self.targets.clone(),
            weights,
        })
    }
}
