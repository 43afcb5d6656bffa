//! Inner folds: the out-of-fold scores that `calibrate`, `threshold` and recalibration learn from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::shared_steps::{ExtraScores, PairsWanted, fit_learners};
use super::task::recoverable;
use super::{CandidateFit, FitTask, PerCandidate, Pipeline, check_memory_for_folds, memory_per_fit};
use crate::base::{Error, Job, Result, Stream};
use crate::data::{Classes, Data, RowInfo, Splits, Splitter, TrainingSet};
use crate::evaluate::Scores;
use crate::steps::decide::{OutOfFoldScores, recalibration};

/// By the number of inner folds that made them.
pub type ScoresByFoldCount = BTreeMap<usize, OutOfFoldScores>;

/// The inner folds that some pipelines need.
pub struct InnerFoldPlan {
    /// The numbers of folds that their steps ask for.
    pub counts: BTreeSet<usize>,
    /// Whether some of them calibrate, and so need the outputs of one-vs-one.
    pub to_calibrate: bool,
    /// Whether to try those of recalibration too. Nobody asked for them, so they neither warn nor fail.
    pub to_recalibrate: bool,
}

impl InnerFoldPlan {
    /// As [`fit_learners`], with the scores that the training rows get from refits without them.
    pub fn fit(
        &self,
        task: FitTask,
        pipelines: &[&Pipeline],
        extra: ExtraScores,
        job: &Job,
    ) -> Result<PerCandidate<(CandidateFit, ScoresByFoldCount)>> {
        let (data, all_folds) = (task.data, self.folds(task, pipelines.len(), job)?);
        let refits: Vec<(&InnerFolds, usize)> = all_folds
            .iter()
            .flat_map(|folds| (0..folds.splits.count()).map(move |fold| (folds, fold)))
            .collect();

        // The whole fit comes first, so that an error in the data is reported without a fold's number.
        let results =
            job.tasks(1 + refits.len(), memory_per_fit(data, task.split.train.len()), |job, index| {
                let Some(&(folds, fold)) = index.checked_sub(1).map(|refit| &refits[refit]) else {
                    return Ok((fit_learners(task, pipelines, extra, job)?, None));
                };
                let refit = job.capture_warnings(|job| folds.refit(data, fold, pipelines, self, job));
                if folds.is_required {
                    return Ok((Vec::new(), Some(refit?)));
                }
                let scores = recoverable(refit)?
                    .map_or_else(|error| vec![Err(error); pipelines.len()], |(scores, _)| scores);
                Ok((Vec::new(), Some((scores, Vec::new()))))
            })?;
        let (mut wholes, mut by_refit) = (Vec::new(), Vec::new());
        for (whole, refit) in results {
            wholes.extend(whole);
            if let Some((scores, warnings)) = refit {
                job.warn_from("in an inner fold", warnings);
                by_refit.push(scores.into_iter());
            }
        }
        let with_scores = |whole: Result<CandidateFit>| {
            let own: PerCandidate<FoldScores> = by_refit.iter_mut().filter_map(Iterator::next).collect();
            let (whole, mut own, mut scores) = (whole?, own.into_iter(), ScoresByFoldCount::new());
            for folds in &all_folds {
                let pooled = folds.pool(data, own.by_ref().take(folds.splits.count()).collect());
                if folds.is_required || pooled.is_ok() {
                    scores.insert(folds.count, pooled?);
                }
            }
            Ok((whole, scores))
        };
        Ok(wholes.into_iter().map(with_scores).collect())
    }

    fn folds(&self, task: FitTask, candidates: usize, job: &Job) -> Result<Vec<InnerFolds>> {
        let optional =
            Some(recalibration::FOLDS).filter(|count| self.to_recalibrate && !self.counts.contains(count));
        let (counts, rows) = (self.counts.iter().chain(&optional), task.split.train.len());
        if counts.clone().next().is_some() {
            let [fits, rows] = [counts.clone().sum::<usize>().min(rows), counts.count() * rows]
                .map(|each| candidates as f64 * each as f64);
            check_memory_for_folds(fits, rows, &task.classes()?, "the inner folds", job)?;
        }
        let required = self.counts.iter().map(|&count| InnerFolds::new(task, count, job));
        let mut all: Vec<InnerFolds> = required.collect::<Result<_>>()?;
        if let Some(count) = optional
            && let (Ok(folds), _) =
                job.capture_warnings(|job| recoverable(InnerFolds::new(task, count, job)))?
            && recalibration::has_enough_rows(&folds.targets, folds.classes.count())
        {
            all.push(InnerFolds { is_required: false, ..folds });
        }
        Ok(all)
    }
}

/// One fold's part of some [`OutOfFoldScores`].
#[derive(Clone)]
struct FoldScores {
    scores: Scores,
    corrected: Option<Array2<f64>>,
}

/// The training rows, divided into inner folds.
struct InnerFolds {
    count: usize,
    is_required: bool,
    classes: Classes,
    splitter: Arc<dyn Splitter>,
    splits: Splits,
    /// Of the test rows, fold after fold.
    targets: Vec<usize>,
    /// For each row of the data.
    target_of: Vec<usize>,
}

impl InnerFolds {
    fn new(FitTask { data, split, splitter, .. }: FitTask, count: usize, job: &Job) -> Result<Self> {
        let (classes, all_targets) = TrainingSet::classes_of(data, &split.train)?;
        let (splitter, info) = (splitter.inner(count), RowInfo::of(data, &split.train)?);
        let splits = splitter.splits(&info, &mut job.random(Stream::Folds(0)), job)?;
        let mut target_of = vec![0; data.rows()];
        split.train.iter().zip(all_targets).for_each(|(&row, target)| target_of[row] = target);
        let targets: Vec<usize> = splits.tests().iter().flatten().map(|&row| target_of[row]).collect();
        if targets.iter().all(|&target| target == targets[0]) {
            let unit = info.unit();
            return Err(Error::data(format!(
                "`calibrate` and `threshold` learn from held-out rows, and some class has too few {unit}s to hold one out"
            ))
            .with_remedy(match data.time {
                Some(_) => "each needs rows both early and late; use fewer folds or a shorter `gap`, or only `threshold(score=)`".into(),
                None => format!("each needs two {unit}s or more; or use only `threshold(score=)`"),
            }));
        }
        Ok(Self { count, is_required: true, classes, splitter, splits, targets, target_of })
    }

    /// Each pipeline's scores for the test rows of one fold.
    fn refit(
        &self,
        data: &Data,
        fold: usize,
        pipelines: &[&Pipeline],
        plan: &InnerFoldPlan,
        job: &Job,
    ) -> Result<PerCandidate<FoldScores>> {
        let in_fold = |error: Error| error.within(format!("in inner fold {}", fold + 1));
        let pairs =
            if plan.to_calibrate { PairsWanted::OfTrueClass(&self.target_of) } else { PairsWanted::None };
        let (split, extra) = (self.splits.get(fold), ExtraScores { pairs, of_removed_rows: false });
        let fits = fit_learners(FitTask::new(data, &split, &self.splitter), pipelines, extra, job)
            .map_err(in_fold)?;
        let widened = |CandidateFit { scores, classes, decision, has_probabilities, .. }| {
            let widen = |mut scores: Scores| {
                scores.widen(&classes, &self.classes);
                scores
            };
            let corrected = (plan.to_recalibrate && has_probabilities)
                .then(|| widen(Scores::plain(decision.link.corrected(&scores.values))).values);
            FoldScores { scores: widen(Scores { distances: None, ..scores }), corrected }
        };
        Ok(fits.into_iter().map(|fit| fit.map(widened).map_err(in_fold)).collect())
    }

    fn pool(&self, data: &Data, by_fold: Vec<Result<FoldScores>>) -> Result<OutOfFoldScores> {
        let by_fold: Vec<FoldScores> = by_fold.into_iter().collect::<Result<_>>()?;
        let join = |part: fn(&FoldScores) -> Option<&Array2<f64>>| {
            let parts: Vec<_> = by_fold.iter().map(|fold| Some(part(fold)?.view())).collect::<Option<_>>()?;
            ndarray::concatenate(Axis(0), &parts).ok()
        };
        let scores = join(|fold| Some(&fold.scores.values))
            .ok_or_else(|| Error::internal("the folds' scores differ in shape"))?;
        let (corrected, pairs) =
            (join(|fold| fold.corrected.as_ref()), join(|fold| fold.scores.pairs.as_ref()));
        let rows = self.splits.tests().concat();
        let weights = data.weights.scaled(rows.iter().copied());
        Ok(OutOfFoldScores { scores, corrected, pairs, rows, targets: self.targets.clone(), weights })
    }
}
