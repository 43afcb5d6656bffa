//! Fitting whole pipelines, with the steps that follow the learner.

use super::inner_folds::{InnerFoldPlan, ScoresByFoldCount};
use super::shared_steps::{ExtraScores, PairsWanted};
use super::task::recoverable;
use super::{CandidateFit, FitTask, FittedPipeline, PerCandidate, Pipeline, replay, require_any};
use crate::base::{Error, Job, Result};
use crate::steps::decide::{Decision, recalibration};

/// How much of a fit is wanted. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum FitDetail {
    /// They have no probabilities, and a decision's are right only as far as its threshold needs them.
    Scores,
    Probabilities,
    /// The values that describe a model to its user.
    Report,
}

pub fn fit_one(task: FitTask, pipeline: &Pipeline, detail: FitDetail, job: &Job) -> Result<FittedPipeline> {
    match fit_candidates(task, std::slice::from_ref(pipeline), detail, job)?.pop().transpose()? {
        Some(CandidateFit { pipeline: Some(fitted), decision, .. }) => {
            Ok(FittedPipeline { decision, ..fitted })
        }
        _ => Err(Error::internal("the fit is missing")),
    }
}

/// Each of the `pipelines`, with its final decision and its scores for the test rows. They need not have the same steps.
/// Neighbours that differ only after the learner share its fits, in the inner folds too.
pub fn fit_candidates(
    task: FitTask,
    pipelines: &[Pipeline],
    detail: FitDetail,
    job: &Job,
) -> Result<PerCandidate<CandidateFit>> {
    let needs_probabilities =
        detail >= FitDetail::Probabilities || pipelines.iter().any(Pipeline::weighs_costs);
    if let Some(pipeline) = pipelines.iter().find(|pipeline| pipeline.threshold.is_some()) {
        pipeline.require_suits(&task.classes()?)?;
        pipeline.costs().map(|costs| costs.columns_in(task.data)).transpose()?;
    }
    let plan = InnerFoldPlan {
        counts: pipelines.iter().flat_map(Pipeline::inner_folds).flatten().collect(),
        to_calibrate: pipelines.iter().any(|pipeline| pipeline.calibrate.is_some()),
        // The folds of resampled rows would leak, so such data gets folds of its original.
        to_recalibrate: task.data.resampled.is_none()
            && needs_recalibration(task, pipelines, needs_probabilities)?,
    };
    let pairs = if plan.to_calibrate && needs_probabilities { PairsWanted::All } else { PairsWanted::None };
    let alike: Vec<&[Pipeline]> = pipelines.chunk_by(Pipeline::scores_like).collect();
    let firsts: Vec<&Pipeline> = alike.iter().map(|pipelines| &pipelines[0]).collect();
    let fits = plan.fit(task, &firsts, ExtraScores { pairs, of_removed_rows: plan.to_recalibrate }, job)?;
    let mut results = Vec::new();
    for (pipelines, fit) in alike.into_iter().zip(fits) {
        for pipeline in pipelines {
            job.checkpoint()?;
            results.push(recoverable(fit.as_ref().map_err(Error::clone).and_then(|(fit, inner)| {
                let mut fit =
                    CandidateFit { decision: fit.decide(task, pipeline, inner, detail, job)?, ..fit.clone() };
                if needs_probabilities && (fit.has_probabilities || pipeline.calibrate.is_some()) {
                    fit.decision.link.apply(&mut fit.scores, &fit.classes, job)?;
                }
                fit.scores.pairs = None;
                Ok(fit)
            }))?);
        }
    }
    require_any(results)
}

/// Whether some pipeline's probabilities are needed, and would rest on Bayes' rule alone.
fn needs_recalibration(task: FitTask, pipelines: &[Pipeline], needs_probabilities: bool) -> Result<bool> {
    if !pipelines.iter().any(Pipeline::changes_class_balance) {
        return Ok(false);
    }
    // A threshold with no folds of its own may be set at a probability.
    let is_needed = |pipeline: &Pipeline| {
        needs_probabilities || pipeline.threshold.as_ref().is_some_and(|stage| stage.built.folds.is_none())
    };
    let classes = task.classes()?.count();
    Ok(pipelines.iter().any(|pipeline| is_needed(pipeline) && pipeline.may_recalibrate(classes)))
}

impl CandidateFit {
    fn decide(
        &self,
        task: FitTask,
        pipeline: &Pipeline,
        inner: &ScoresByFoldCount,
        detail: FitDetail,
        job: &Job,
    ) -> Result<Decision> {
        let [to_calibrate, to_threshold] = pipeline.inner_folds().map(|count| inner.get(&count?));
        let (mut decision, has_probabilities) =
            (self.decision.clone(), self.has_probabilities || to_calibrate.is_some());
        if let Some((calibrate, scores)) = pipeline.calibrate.as_ref().zip(to_calibrate) {
            decision.link = calibrate.built.fit(scores, &self.classes, job)?;
        } else if let (Some(_), Some(fitted)) = (&task.data.resampled, &self.pipeline) {
            decision.link = replay::recalibrated(task, pipeline, fitted, job)?.unwrap_or(decision.link);
        } else if let Some(scores) = inner.get(&recalibration::FOLDS) {
            decision.link = recalibration::fit(&decision.link, scores, self.removed.as_ref(), job)?
                .unwrap_or(decision.link);
        }
        if let Some(threshold) = &pipeline.threshold {
            let scores = to_threshold.or(to_calibrate);
            threshold.built.fit(
                &mut decision,
                &self.classes,
                has_probabilities,
                scores,
                task.prevalence()?,
                job,
            )?;
            let validate = |scores| {
                threshold.built.validated_loss(
                    decision.threshold,
                    &self.classes,
                    scores,
                    |row| task.data.group_id(row),
                    job,
                )
            };
            decision.validated_loss = scores
                .filter(|_| detail == FitDetail::Report && !pipeline.weighs_costs())
                .map(validate)
                .transpose()?;
        }
        Ok(decision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::data::Split;
    use crate::pipeline::testing::{parse, table};
    use crate::split::default_splitter;

    #[test]
    fn candidates_with_different_steps_score_as_they_do_alone() {
        let recipes = [
            "standardize | naive_bayes",
            "standardize | logistic",
            "standardize | logistic | calibrate",
            "standardize | undersample | logistic",
            "standardize | undersample | poly | logistic | threshold(fn_cost=3)",
            "svm | calibrate(folds=3)",
        ];
        let (data, splitter) = (table(), default_splitter());
        let split = Split { train: (0..150).collect(), test: (150..200).collect() };
        let fit = |pipelines: &[Pipeline]| {
            let task = FitTask::new(&data, &split, &splitter);
            let fits =
                Context::testing(2, |job| fit_candidates(task, pipelines, FitDetail::Probabilities, job));
            let results = |fit: CandidateFit| {
                (fit.scores.values, fit.scores.probabilities.unwrap(), fit.decision.threshold)
            };
            fits.into_iter().map(|fit| results(fit.unwrap())).collect::<Vec<_>>()
        };
        assert!(fit(&recipes.map(parse)) == recipes.map(|recipe| fit(&[parse(recipe)])).concat());
    }
}
