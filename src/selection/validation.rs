//! Cross-validation and the bootstrap. Each refit runs the whole pipeline, and any search, without its test rows.

use std::sync::Arc;

use super::Search;
use super::fold_result::{FoldResult, metadata_of, pooled, score_leniently};
use crate::base::wording::{counted, listed};
use crate::base::{Error, Job, Result, Stream};
use crate::data::{Data, RowInfo, Split, Splitter, UnseenValues};
use crate::evaluate::{Costs, Cutoff, Evaluation, FoldId, Metric, Predictions, Refit};
use crate::pipeline::{FitTask, check_memory_for_folds, memory_per_fit};

pub struct Validation<'a> {
    pub data: &'a Data,
    pub splitter: Arc<dyn Splitter>,
    pub search: &'a Search,
    /// Those of the search in each refit.
    pub inner_folds: usize,
}

impl Validation<'_> {
    /// Every row's score in each repeat, from the model that was fitted without its fold.
    pub fn cross_validate(&self, repeats: usize, job: &Job) -> Result<Predictions> {
        let rows: Vec<usize> = (0..self.data.rows()).collect();
        let (info, mut by_repeat, mut folds) = (RowInfo::of(self.data, &rows)?, Vec::new(), Vec::new());
        for repeat in 0..repeats {
            job.checkpoint()?;
            let splits = self.splitter.splits(&info, &mut job.random(Stream::Folds(repeat)), job)?;
            if repeat == 0 {
                let [fits, scored] = [splits.count(), rows.len()].map(|each| repeats as f64 * each as f64);
                check_memory_for_folds(fits, scored, &self.search.classes, &counted(repeats, "repeat"), job)?;
            }
            folds.extend((0..splits.count()).map(|fold| FoldId { pass: repeat, fold: Some(fold) }));
            by_repeat.push(splits);
        }
        let place = |id: FoldId| {
            let repeat = if repeats > 1 { format!(" of repeat {}", id.pass + 1) } else { String::new() };
            format!("in fold {}{repeat}", id.fold.unwrap_or_default() + 1)
        };
        self.run(&folds, |id, _| Ok(by_repeat[id.pass].get(id.fold.unwrap_or_default())), place, job)
    }

    /// The scores of each round's out-of-bag rows, and the error rate of a fit to all the rows on those same rows.
    pub fn bootstrap(&self, rounds: usize, job: &Job) -> Result<(Predictions, f64)> {
        const OUT_OF_BAG: f64 = 0.37;
        let (data, classes) = (self.data, &self.search.classes);
        let scored = OUT_OF_BAG * rounds as f64 * data.rows() as f64;
        check_memory_for_folds(rounds as f64, scored, classes, &counted(rounds, "round"), job)?;
        let all = Split::training_only(data);
        let fit_to_all =
            |job: &Job| self.search.fit_best(FitTask::new(data, &all, &self.splitter), self.inner_folds, job);
        let whole =
            job.phase(1.0 / (rounds + 1) as f64, fit_to_all)?.predict(&data.select(&all.train, job)?, job)?;
        let training_error =
            1.0 - Evaluation::new(&whole, Cutoff::Own, &Costs::EQUAL, job)?.metrics().get(Metric::Accuracy);

        let info = RowInfo::of(data, &all.train)?;
        let draw = |id: FoldId, job: &Job| {
            Ok(self.splitter.splits(&info, &mut job.random(Stream::Round(id.pass)), job)?.get(0))
        };
        let rounds: Vec<FoldId> = (0..rounds).map(|pass| FoldId { pass, fold: None }).collect();
        let predictions = self.run(&rounds, draw, |id| format!("in round {}", id.pass + 1), job)?;
        let tested = data
            .require_labels()?
            .column
            .levels_in((0..predictions.rows()).map(|line| predictions.row(line)));
        let untested: Vec<&String> =
            classes.names.iter().filter(|class| !tested.contains(&class.as_str())).collect();
        if !untested.is_empty() {
            job.warn(format!(
                "no round left out a row of {}, so the metrics ignore that; each class needs two rows, or groups",
                listed(untested)
            ));
        }
        Ok((predictions, training_error))
    }

    /// `place` says how messages name each of the `folds`.
    fn run(
        &self,
        folds: &[FoldId],
        split_of: impl Fn(FoldId, &Job) -> Result<Split> + Sync,
        place: impl Fn(FoldId) -> String + Sync,
        job: &Job,
    ) -> Result<Predictions> {
        let (data, search) = (self.data, self.search);
        let results = job.tasks(folds.len(), memory_per_fit(data, data.rows()), |job, at| {
            let (Split { train, test }, in_fold) =
                (split_of(folds[at], job)?, |error: Error| error.within(place(folds[at])));
            if test.is_empty() {
                return Ok(None);
            }
            let split = Split { train, test: Vec::new() };
            let model = search
                .fit_best(FitTask::new(data, &split, &self.splitter), self.inner_folds, job)
                .map_err(in_fold)?;
            let (scores, unseen) = score_leniently(&model, data, &test, job).map_err(in_fold)?;
            let refit =
                Refit { fold_id: folds[at], recipe: (search.candidates.len() > 1).then_some(model.recipe) };
            let (decision, classes) = (&model.pipeline.decision, [&model.pipeline.classes, &search.classes]);
            Ok(Some((FoldResult::new(refit, test, scores, decision, classes, data, job)?, unseen)))
        })?;
        let (results, unseen): (Vec<FoldResult>, Vec<UnseenValues>) = results.into_iter().flatten().unzip();
        if results.is_empty() {
            return Err(Error::data("no round left any row out of its sample")
                .with_remedy("use more rounds, or more data"));
        }
        let mut all_unseen = UnseenValues::default();
        unseen.into_iter().for_each(|own| all_unseen.merge(own));
        all_unseen.warn("the model of some fold", job);
        let first = search.candidates[0].costs();
        let costs =
            first.filter(|_| search.candidates.iter().all(|pipeline| pipeline.costs() == first)).cloned();
        Ok(Predictions { costs, ..pooled(results, &metadata_of(data)?, &search.classes) })
    }
}
