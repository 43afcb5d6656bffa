//! Choosing among candidates by a metric of their out-of-fold predictions.

use std::sync::Arc;

use super::fold_result::{FoldResult, metadata_of, pooled};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result, Stream};
use crate::data::{Classes, Data, RowInfo, Split, Splitter};
use crate::evaluate::validated::validated_metrics;
use crate::evaluate::{
    Costs, Cutoff, Evaluation, FoldId, Metric, MetricInput, MetricValues, Predictions, Refit, warnings,
};
use crate::model::Model;
use crate::pipeline::{
    CandidateFit, FitDetail, FitTask, PerCandidate, Pipeline, check_memory_for_folds, fit_candidates,
    memory_per_fit, require_any,
};

const IN_THE_SEARCH: &str = "in the search";

pub struct Search {
    /// At least one. With just one, a validation searches nothing.
    pub candidates: Vec<Pipeline>,
    /// Those of all the data.
    pub classes: Classes,
    pub metric: Metric,
    pub costs: Costs,
}

pub struct SearchResult {
    /// The winner, refitted to all the rows.
    pub model: Model,
    /// Its position among the candidates.
    pub winner: usize,
    /// Its out-of-fold metrics.
    pub metrics: MetricValues,
    /// The same, corrected for selection bias.
    pub validated: MetricValues,
    /// Of each candidate. NaN if it is undefined, or could not be fitted.
    pub scores: Vec<f64>,
}

impl Search {
    /// Over all the rows, in the folds that `cv` would use.
    pub fn tune(&self, data: &Data, splitter: &Arc<dyn Splitter>, job: &Job) -> Result<SearchResult> {
        let all = Split::training_only(data);
        let (predictions, warnings) = self.predict_out_of_fold(data, &all.train, splitter, "fold", job)?;
        let evaluations = job.map(&predictions, |own| {
            own.as_ref().map(|own| Evaluation::new(own, Cutoff::Own, &self.costs, job)).transpose()
        })?;
        let mut metrics =
            job.map(&evaluations, |own| Ok(own.as_ref().map(Evaluation::metrics).unwrap_or_default()))?;
        let scores: Vec<f64> = metrics.iter().map(|own| own.get(self.metric)).collect();
        let at = self.winner(&scores, job)?;
        let winner = evaluations[at].as_ref().ok_or_else(|| Error::internal("the winner has no scores"))?;
        let (metrics, candidates) =
            (metrics.swap_remove(at), evaluations.iter().flatten().collect::<Vec<_>>());
        let validated =
            job.phase(0.2, |job| validated_metrics(&candidates, winner, &metrics, self.metric, job))?;
        warnings::no_skill_warning(winner, &validated).into_iter().for_each(|caveat| job.warn(caveat));
        let model =
            Model::fit(FitTask::new(data, &all, splitter), &self.candidates[at], FitDetail::Report, job)?;
        job.warn_from(IN_THE_SEARCH, warnings);
        Ok(SearchResult { model, winner: at, metrics, validated, scores })
    }

    /// The model of the `task`'s training rows, chosen in so many `inner_folds` of them if there is a choice.
    pub(super) fn fit_best(&self, task: FitTask, inner_folds: usize, job: &Job) -> Result<Model> {
        if let [only] = &self.candidates[..] {
            return Model::fit(task, only, FitDetail::Probabilities, job);
        }
        let inner = task.splitter.inner(inner_folds);
        let (predictions, warnings) =
            self.predict_out_of_fold(task.data, &task.split.train, &inner, "inner fold", job)?;
        let scores = job.map(predictions, |own| {
            own.map_or(Ok(f64::NAN), |own| {
                Ok(Evaluation::new(&own, Cutoff::Own, &self.costs, job)?.metrics().get(self.metric))
            })
        })?;
        let model =
            Model::fit(task, &self.candidates[self.winner(&scores, job)?], FitDetail::Probabilities, job)?;
        job.warn_from(IN_THE_SEARCH, warnings);
        Ok(model)
    }

    /// Each candidate's predictions for the `rows`, unless it could not be fitted, and the warnings of the fits.
    /// Messages call each split a `noun`.
    fn predict_out_of_fold(
        &self,
        data: &Data,
        rows: &[usize],
        splitter: &Arc<dyn Splitter>,
        noun: &str,
        job: &Job,
    ) -> Result<(Vec<Option<Predictions>>, Vec<String>)> {
        let splits = splitter.splits(&RowInfo::of(data, rows)?, &mut job.random(Stream::Folds(0)), job)?;
        if splits.count() == 0 {
            return Err(
                Error::data("the training rows are too few to search in").with_remedy("leave out `try`")
            );
        }
        let count = self.candidates.len();
        let [fits, scored] = [splits.count(), rows.len()].map(|each| count as f64 * each as f64);
        check_memory_for_folds(fits, scored, &self.classes, &counted(count, "candidate"), job)?;
        let detail = if self.metric.needs() == MetricInput::Probabilities {
            FitDetail::Probabilities
        } else {
            FitDetail::Scores
        };
        let in_folds = |job: &Job| {
            job.tasks(splits.count(), memory_per_fit(data, rows.len()), |job, fold| {
                let (split, in_fold) =
                    (splits.get(fold), |error: Error| error.within(format!("in {noun} {}", fold + 1)));
                let fits =
                    fit_candidates(FitTask::new(data, &split, splitter), &self.candidates, detail, job);
                let results = fits
                    .and_then(|fits| self.fold_results(fits, fold, &split, data, job))
                    .map_err(in_fold)?;
                Ok(results
                    .into_iter()
                    .map(move |result| result.map_err(in_fold))
                    .collect::<PerCandidate<_>>())
            })
        };
        let (by_fold, warnings) = job.phase(fits / (fits + 1.0), |job| job.capture_warnings(in_folds))?;
        Ok((self.pool(by_fold, data, job)?, warnings))
    }

    /// The first candidate with the best of these `scores`.
    fn winner(&self, scores: &[f64], job: &Job) -> Result<usize> {
        let count = scores.len();
        let merit = |at: &usize| self.metric.direction() * scores[*at];
        let defined = (0..count).filter(|&at| !scores[at].is_nan());
        let winner = defined.rev().max_by(|a, b| merit(a).total_cmp(&merit(b))).ok_or_else(|| {
            Error::data(format!("`{}` is undefined for every candidate", self.metric.name()))
                .with_remedy("check that each class has several rows, or choose another `metric=`")
        })?;
        if count > 1 && scores.iter().all(|&score| score == scores[0]) {
            job.warn(format!(
                "every candidate has the same `{}`, so the first was taken",
                self.metric.name()
            ));
        }
        Ok(winner)
    }

    fn fold_results(
        &self,
        fits: PerCandidate<CandidateFit>,
        fold: usize,
        split: &Split,
        data: &Data,
        job: &Job,
    ) -> Result<PerCandidate<FoldResult>> {
        let result = |CandidateFit { scores, classes, decision, unseen, .. }| {
            unseen.warn("the model of some fold", job);
            if self.metric.needs() == MetricInput::Probabilities && scores.probabilities.is_none() {
                let metric = self.metric.name();
                return Err(Error::argument(format!(
                    "`{metric}` needs probabilities, and this learner gives none"
                ))
                .with_remedy("put `calibrate` after it"));
            }
            let refit = Refit { fold_id: FoldId { pass: 0, fold: Some(fold) }, recipe: None };
            FoldResult::new(
                refit,
                split.test.clone(),
                scores,
                &decision,
                [&classes, &self.classes],
                data,
                job,
            )
        };
        require_any(fits.into_iter().map(|fit| fit.and_then(result)).collect())
    }

    /// Each candidate's predictions. One that could not be fitted has none.
    fn pool(
        &self,
        by_fold: Vec<PerCandidate<FoldResult>>,
        data: &Data,
        job: &Job,
    ) -> Result<Vec<Option<Predictions>>> {
        let mut by_fold: Vec<_> = by_fold.into_iter().map(Vec::into_iter).collect();
        let of_next =
            |_| by_fold.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>().into_iter().collect();
        let by_candidate: PerCandidate<Vec<FoldResult>> =
            require_any(self.candidates.iter().map(of_next).collect())?;
        let mut failed = self
            .candidates
            .iter()
            .zip(&by_candidate)
            .filter_map(|(pipeline, own)| Some((pipeline, own.as_ref().err()?)));
        if let Some((pipeline, error)) = failed.next() {
            let (count, recipe) = (counted(1 + failed.count(), "candidate"), quoted(pipeline.to_string()));
            job.warn(format!("{count} could not be fitted and took no part, such as {recipe}: {error}"));
        }
        let metadata = metadata_of(data)?;
        job.map(by_candidate.into_iter().zip(&self.candidates), |(results, pipeline)| {
            Ok(results.ok().map(|results| Predictions {
                costs: pipeline.costs().cloned(),
                ..pooled(results, &metadata, &self.classes)
            }))
        })
    }
}
