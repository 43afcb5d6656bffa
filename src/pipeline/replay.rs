//! Recalibrating a fit to data from `resample`, on inner folds of the original rows, in which the resampling is done
//! again.

use std::collections::HashSet;
use std::sync::Arc;

use ndarray::{Array2, Axis};

use super::preprocessor::RowsToScore;
use super::resample::resample_beside;
use super::shared_steps::{ExtraScores, fit_learners, score_removed};
use super::task::recoverable;
use super::{CandidateFit, FitTask, FittedPipeline, Pipeline, memory_per_fit, with_inputs};
use crate::base::{Error, Job, Result, Stream};
use crate::data::{Classes, Data, Resampled, RowInfo, Schema, Split, Splitter, TrainingSet};
use crate::evaluate::Scores;
use crate::steps::decide::{OutOfFoldScores, ProbabilityLink, recalibration};

/// What takes the place of the link of a `fitted` pipeline, if its data was resampled and anything needs to and can.
/// Nobody asked for these folds, so they neither warn nor fail.
pub fn recalibrated(
    task: FitTask,
    pipeline: &Pipeline,
    fitted: &FittedPipeline,
    job: &Job,
) -> Result<Option<ProbabilityLink>> {
    let Some(resampled) = &task.data.resampled else { return Ok(None) };
    if !chain(resampled).all(|each| each.is_repeatable)
        || !matches!(fitted.decision.link, ProbabilityLink::Corrected(_))
    {
        return Ok(None);
    }
    let attempt = |job: &Job| {
        let samplings = resampled.recipes().into_iter().map(|text| Pipeline::parse(text, pipeline.steps));
        let splitter = task.splitter.inner(recalibration::FOLDS);
        let replay = Replay { resampled, samplings: samplings.collect::<Result<_>>()?, pipeline, splitter };
        replay.recalibrate(fitted, &Schema::of(task.data, &fitted.preprocessor.columns)?, job)
    };
    Ok(job.capture_warnings(|job| recoverable(attempt(job)))?.0.ok().flatten())
}

/// From the last resampling back to the first.
fn chain(last: &Resampled) -> impl Iterator<Item = &Resampled> {
    std::iter::successors(Some(last), |each| each.input.resampled.as_ref())
}

struct Replay<'a> {
    resampled: &'a Resampled,
    /// What made it from the original rows, in order.
    samplings: Vec<Pipeline>,
    pipeline: &'a Pipeline,
    splitter: Arc<dyn Splitter>,
}

impl Replay<'_> {
    fn recalibrate(
        &self,
        fitted: &FittedPipeline,
        schema: &Schema,
        job: &Job,
    ) -> Result<Option<ProbabilityLink>> {
        let has_sampler = self.samplings.iter().chain([self.pipeline]).any(Pipeline::has_sampler);
        let data = &*self.resampled.original().prepared_for_splitting(has_sampler, job)?;
        let rows = data.with_positive_weight(0..data.rows());
        let (classes, all_targets) = TrainingSet::classes_of(data, &rows)?;
        let splits =
            self.splitter.splits(&RowInfo::of(data, &rows)?, &mut job.random(Stream::Folds(0)), job)?;
        let tested = splits.tests().concat();
        let targets: Vec<usize> =
            tested.iter().map(|row| all_targets[rows.partition_point(|other| other < row)]).collect();
        let is_alike = classes.names == fitted.classes.names && classes.positive == fitted.classes.positive;
        if !is_alike || !recalibration::has_enough_rows(&targets, classes.count()) {
            return Ok(None);
        }
        let bytes = memory_per_fit(data, rows.len().max(self.resampled.origins.len()));
        let by_fold =
            job.tasks(splits.count(), bytes, |job, fold| self.refit(data, &splits.get(fold), &classes, job))?;
        let views: Vec<_> = by_fold.iter().map(|own| own.view()).collect();
        let corrected = Some(ndarray::concatenate(Axis(0), &views).map_err(Error::internal)?);

        // The model can score the original rows only if no feature map came between.
        let mut removed = None;
        if data.features.columns.iter().map(|own| &own.name).eq(schema.columns.iter().map(|own| &own.name)) {
            let sources = sources(self.resampled);
            let seen = rows
                .iter()
                .filter(|&&row| sources.contains(&data.user_row(row)))
                .map(|&row| data.group_id(row));
            removed = score_removed(fitted, RowsToScore { schema, data, rows: &rows }, seen, job)?;
        }
        let (weights, scores) =
            (data.weights.scaled(tested.iter().copied()), Array2::zeros((tested.len(), 0)));
        let scores = OutOfFoldScores { scores, corrected, pairs: None, rows: tested, targets, weights };
        recalibration::fit(&fitted.decision.link, &scores, removed.as_ref(), job)
    }

    /// The test rows' scores as [`ProbabilityLink::corrected`] gives them, from a fit to the resampled training rows.
    fn refit(&self, data: &Data, split: &Split, classes: &Classes, job: &Job) -> Result<Array2<f64>> {
        let (mut train, mut test) = (data.select(&split.train, job)?, data.select(&split.test, job)?);
        for sampling in &self.samplings {
            train = resample_beside(&train, sampling, Some(&mut test), job)?.0;
        }
        let train = with_inputs(&train, std::slice::from_ref(self.pipeline), job)?;
        let all = Split::training_only(&train);
        let task = FitTask::new(&train, &all, &self.splitter);
        let mut fits = fit_learners(task, &[self.pipeline], ExtraScores::default(), job)?;
        let Some(CandidateFit { pipeline: Some(fitted), .. }) = fits.pop().transpose()? else {
            return Err(Error::internal("the fit is missing"));
        };
        let schema = Schema::of(&train, &fitted.preprocessor.columns)?;
        let (scores, _) = fitted.score_table(&schema, &test, &(0..test.rows()).collect::<Vec<_>>(), job)?;
        let mut corrected = Scores::plain(fitted.decision.link.corrected(&scores.values));
        corrected.widen(&fitted.classes, classes);
        Ok(corrected.values)
    }
}

/// The original rows that the resampled ones are, or were made from.
fn sources(resampled: &Resampled) -> HashSet<usize> {
    chain(resampled).fold((0..resampled.origins.len()).collect(), |rows, each| {
        let origins = rows.into_iter().map(|row: usize| each.origins[row]);
        origins.flat_map(|origin| origin.neighbor().into_iter().chain([origin.row()])).collect()
    })
}
