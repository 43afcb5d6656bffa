//! Choosing among a recipe's candidates by a figure of their out-of-fold rows.

use super::fit::{Wanted, fit, fit_each, fit_to_all};
use super::fold_result::{FoldResult, afford_trials, metadata_of, pooled};
use super::scorers::{Each, Fit, bytes_a_fit, require_one};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::folds::{Scheme, folds, inner_folds, without};
use crate::data::{Classes, Data};
use crate::evaluate::validated::validated_metrics;
use crate::evaluate::{Costs, Evaluation, FoldId, Metric, MetricValues, Needs, Predictions, Refit, caveats};
use crate::model::Model;
use crate::recipe::Recipe;

const IN_THE_SEARCH: &str = "in the search";

pub struct Search {
    /// At least one. With just one, a validation searches nothing.
    pub candidates: Vec<Recipe>,
    /// Those of all the data.
    pub classes: Classes,
    pub metric: Metric,
    pub costs: Costs,
}

pub struct SearchResult {
    /// The winner, fitted afresh to all the rows.
    pub model: Model,
    /// Its out-of-fold figures.
    pub metrics: MetricValues,
    /// The same, less its luck in being chosen.
    pub validated: MetricValues,
    /// Of each candidate. NaN if it is undefined, or could not be fitted.
    pub scores: Vec<f64>,
}

impl Search {
    /// Over all the rows, in the folds that `cv` would use.
    pub fn tune(&self, data: &Data, scheme: Scheme, job: &Job) -> Result<SearchResult> {
        let rows = data.with_positive_weight(0..data.rows());
        let folds = folds(data, scheme, 0, job)?.all();
        let held: Vec<Vec<usize>> = folds.into_iter().map(|rows| data.with_positive_weight(rows)).collect();
        let (predictions, warnings) = self.predict_out_of_fold(data, &rows, (&held, "fold"), job)?;
        let evaluation =
            job.map(&predictions, |own| own.as_ref().map(|own| Evaluation::new(own, None, job)).transpose())?;
        let mut metrics = job.map(&evaluation, |own| {
            Ok(own.as_ref().map(|own| own.metrics(self.costs)).unwrap_or_default())
        })?;
        let scores: Vec<f64> = metrics.iter().map(|own| own.get(self.metric)).collect();
        let at = self.winner(&scores, job)?;
        let (winner, metrics) = (
            evaluation[at].as_ref().ok_or_else(|| Error::internal("the winner has no scores"))?,
            metrics.swap_remove(at),
        );
        let candidates: Vec<&Evaluation> = evaluation.iter().flatten().collect();
        let validated = job.phase(0.2, |job| {
            validated_metrics(&candidates, (winner, &metrics), (self.metric, self.costs), job)
        })?;
        caveats::of_skill(winner, &validated, self.costs).into_iter().for_each(|caveat| job.warn(caveat));
        let model = fit_to_all(data, &self.candidates[at], job)?;
        job.warn_from(IN_THE_SEARCH, warnings);
        Ok(SearchResult { model, metrics, validated, scores })
    }

    /// The model of these `rows`, chosen in `count` inner folds of them if there is a choice.
    pub(super) fn fit_within(&self, data: &Data, rows: &[usize], count: usize, job: &Job) -> Result<Model> {
        if let [only] = &self.candidates[..] {
            return fit(data, rows.iter().copied(), only, job);
        }
        let held = inner_folds_to_search(data, rows, count, job)?;
        let (predictions, warnings) = self.predict_out_of_fold(data, rows, (&held, "inner fold"), job)?;
        let scores = job.map(predictions, |own| {
            own.map_or(Ok(f64::NAN), |own| {
                Ok(Evaluation::new(&own, None, job)?.metrics(self.costs).get(self.metric))
            })
        })?;
        let model = fit(data, rows.iter().copied(), &self.candidates[self.winner(&scores, job)?], job)?;
        job.warn_from(IN_THE_SEARCH, warnings);
        Ok(model)
    }

    /// Each candidate's predictions, unless it could not be fitted, and the warnings of the fits. Each fold holds out
    /// some of the `rows`; messages call it a `noun`.
    fn predict_out_of_fold(
        &self,
        data: &Data,
        rows: &[usize],
        (held, noun): (&[Vec<usize>], &str),
        job: &Job,
    ) -> Result<(Vec<Option<Predictions>>, Vec<String>)> {
        let count = self.candidates.len();
        let size = [held.len(), rows.len()].map(|each| count as f64 * each as f64);
        afford_trials(size.into(), &self.classes, &counted(count, "candidate"), job)?;
        let wanted =
            if self.metric.needs() == Needs::Probabilities { Wanted::Probabilities } else { Wanted::Scores };
        let in_folds = |job: &Job| {
            job.tasks(held.len(), bytes_a_fit(data, rows.len()), |job, fold| {
                let in_fold = |error: Error| error.within(format!("in {noun} {}", fold + 1));
                let fits =
                    fit_each(data, (&without(rows, &held[fold]), &held[fold]), &self.candidates, wanted, job);
                let trials =
                    fits.and_then(|fits| self.trials(fits, (fold, &held[fold]), job)).map_err(in_fold)?;
                Ok(trials.into_iter().map(move |trial| trial.map_err(in_fold)).collect::<Each<_>>())
            })
        };
        let (by_fold, warnings) = job.phase(size[0] / (size[0] + 1.0), |job| job.aside(in_folds))?;
        Ok((self.pool(by_fold, data, job)?, warnings))
    }

    /// The first candidate with the best of these `scores`.
    fn winner(&self, scores: &[f64], job: &Job) -> Result<usize> {
        let count = scores.len();
        let merit = |at: &usize| self.metric.direction() * scores[*at];
        let defined = (0..count).filter(|&at| !scores[at].is_nan());
        let winner = defined.rev().max_by(|a, b| merit(a).total_cmp(&merit(b))).ok_or_else(|| {
            Error::data(format!("`{}` is undefined for every candidate", self.metric.name()))
                .try_this("check that each class has several rows, or choose another `metric=`")
        })?;
        if count > 1 && scores.iter().all(|&score| score == scores[0]) {
            job.warn(format!(
                "every candidate has the same `{}`, so the first was taken",
                self.metric.name()
            ));
        }
        Ok(winner)
    }

    /// Each candidate's, from its fit without the `held` rows of one fold.
    fn trials(
        &self,
        fits: Each<Fit>,
        (fold, held): (usize, &[usize]),
        job: &Job,
    ) -> Result<Each<FoldResult>> {
        let trial = |Fit { scores, classes: own, decision, unseen, .. }| {
            unseen.warn("the model of some fold", job);
            if self.metric.needs() == Needs::Probabilities && scores.probabilities.is_none() {
                return Err(Error::argument(format!(
                    "`{}` needs probabilities, and this learner gives none",
                    self.metric.name()
                ))
                .try_this("put `calibrate` after it"));
            }
            let refit = Refit { turn: FoldId { pass: 0, fold: Some(fold) }, recipe: None };
            Ok(FoldResult::new(
                refit,
                held.to_vec(),
                (scores, decision.threshold),
                [&own, &self.classes],
                job,
            ))
        };
        require_one(fits.into_iter().map(|fit| fit.and_then(trial)).collect())
    }

    /// Each candidate's predictions. One that could not be fitted has none.
    fn pool(
        &self,
        by_fold: Vec<Each<FoldResult>>,
        data: &Data,
        job: &Job,
    ) -> Result<Vec<Option<Predictions>>> {
        let mut by_fold: Vec<_> = by_fold.into_iter().map(Vec::into_iter).collect();
        let of_next =
            |_| by_fold.iter_mut().filter_map(Iterator::next).collect::<Each<_>>().into_iter().collect();
        let by_candidate: Each<Vec<FoldResult>> = require_one(self.candidates.iter().map(of_next).collect())?;
        let mut failed = self
            .candidates
            .iter()
            .zip(&by_candidate)
            .filter_map(|(recipe, own)| Some((recipe, own.as_ref().err()?)));
        if let Some((recipe, error)) = failed.next() {
            let (count, recipe) = (counted(1 + failed.count(), "candidate"), quoted(recipe.to_string()));
            job.warn(format!("{count} could not be fitted and took no part, such as {recipe}: {error}"));
        }
        let metadata = metadata_of(data)?;
        job.map(by_candidate.into_iter().zip(&self.candidates), |(trials, recipe)| {
            Ok(trials.ok().map(|trials| Predictions {
                costs: recipe.costs(),
                ..pooled(trials, &metadata, &self.classes)
            }))
        })
    }
}

fn inner_folds_to_search(data: &Data, rows: &[usize], count: usize, job: &Job) -> Result<Vec<Vec<usize>>> {
    let held = inner_folds(data, rows, count, job)?;
    if held.is_empty() {
        return Err(Error::data("the training rows are too few to search in").try_this("leave out `try`"));
    }
    Ok(held)
}
