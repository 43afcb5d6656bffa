//! Fitting candidates up to their learners. Neighbours that begin with the same steps share the fits of those.

use std::collections::HashSet;

use super::paths::{SharedPath, group_by_path, in_given_order};
use super::preprocessor::{Preprocessor, RowsToScore, ScoreShape};
use super::task::recoverable;
use super::{
    CandidateFit, FitTask, FittedPipeline, PerCandidate, Pipeline, Preprocessing, Stage, memory_per_fit,
    require_any,
};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::{Data, Features, Schema, TrainingSet, UnseenValues};
use crate::evaluate::Scores;
use crate::steps::decide::recalibration::RemovedRows;
use crate::steps::decide::{Decision, ProbabilityLink, coupling};
use crate::steps::learn::{Learner, MAX_CLASSES, PairOutputs};
use crate::steps::{FittedStep, Step};

/// What a fit gives beside the test rows' scores.
#[derive(Clone, Copy, Default)]
pub struct ExtraScores<'a> {
    pub pairs: PairsWanted<'a>,
    /// From a learner with probabilities, the scores of the rows that the samplers removed.
    pub of_removed_rows: bool,
}

/// Which of the test rows' outputs of one-vs-one are kept.
#[derive(Clone, Copy, Default)]
pub enum PairsWanted<'a> {
    #[default]
    None,
    All,
    /// Only those of each row's true class, which this gives for every row of the data.
    OfTrueClass(&'a [usize]),
}

/// Fits the `pipelines` to the training rows, and scores the test rows. The link of a learner with probabilities
/// corrects them by Bayes' rule, to the class proportions of those rows or of the data that they were resampled from.
pub fn fit_learners(
    task: FitTask,
    pipelines: &[&Pipeline],
    extra: ExtraScores,
    job: &Job,
) -> Result<PerCandidate<CandidateFit>> {
    let (step, set) = (pipelines[0].learner()?.step.name, task.training_set(job)?);
    if set.classes.count() > MAX_CLASSES {
        let found = set.classes.count();
        return Err(Error::limit(format!(
            "`{step}` takes up to {MAX_CLASSES} classes, and these rows have {found}"
        ))
        .with_remedy("check that `label=` names a column of classes"));
    }
    let shared = SharedSteps {
        task,
        schema: Schema::of(task.data, &set.features.columns)?,
        true_weights: task.data.original_class_weights(&set.classes).unwrap_or_else(|| set.class_weights()),
        memory_per_fit: memory_per_fit(task.data, task.split.train.len()),
        extra,
        candidates: pipelines.len(),
    };
    let preprocessor = Preprocessor { columns: set.features.columns.clone(), transforms: Vec::new() };
    require_any(shared.fit_from(0, set, preprocessor, pipelines, job)?)
}

struct SharedSteps<'a> {
    task: FitTask<'a>,
    schema: Schema,
    /// Of each class, before any sampler.
    true_weights: Vec<f64>,
    memory_per_fit: f64,
    extra: ExtraScores<'a>,
    candidates: usize,
}

/// What some learners of one `step` are fitted to, and how it was made.
struct LearnerInput {
    step: &'static Step,
    set: TrainingSet,
    preprocessor: Preprocessor,
}

impl SharedSteps<'_> {
    /// The `pipelines` agree in the steps before number `from`, which made this `set` and `preprocessor`.
    fn fit_from(
        &self,
        from: usize,
        mut set: TrainingSet,
        mut preprocessor: Preprocessor,
        pipelines: &[&Pipeline],
        job: &Job,
    ) -> Result<PerCandidate<CandidateFit>> {
        for position in from.. {
            let forks: Vec<&[&Pipeline]> =
                pipelines.chunk_by(|a, b| a.step_at(position) == b.step_at(position)).collect();
            if forks.len() > 1 {
                let fork = |job: &Job, at: usize| {
                    let fits = recoverable(self.fit_from(
                        position,
                        set.clone(),
                        preprocessor.clone(),
                        forks[at],
                        job,
                    ))?;
                    Ok(fits.unwrap_or_else(|error| vec![Err(error); forks[at].len()]))
                };
                return Ok(job.tasks(forks.len(), self.memory_per_fit, fork)?.concat());
            }
            let Some(stage) = pipelines[0].preprocessing.get(position) else { break };
            let samples_again = pipelines.iter().any(|pipeline| pipeline.samples_after(position));
            stage.fit(&mut set, &mut preprocessor, samples_again, job)?;
        }
        let step = pipelines[0].learner()?.step;
        set.unscaled = None;
        set.features = step.learner_input(&set.features, &set.user_rows(), job)?;
        let learners =
            pipelines.iter().map(|pipeline| Ok(&*pipeline.learner()?.built)).collect::<Result<Vec<_>>>()?;
        self.fit_all(&LearnerInput { step, set, preprocessor }, &learners, job)
    }

    fn fit_all(
        &self,
        input: &LearnerInput,
        learners: &[&dyn Learner],
        job: &Job,
    ) -> Result<PerCandidate<CandidateFit>> {
        let groups = group_by_path(learners);
        let by_group = job.tasks(groups.len(), self.memory_per_fit, |job, at| {
            // If a path fails, its members show one by one which of them is the cause.
            if let Some(path) = &groups[at].path
                && !self.extra.of_removed_rows
                && let Ok(fits) = recoverable(self.fit_path(input, path, job))?
            {
                return Ok(fits.into_iter().map(Ok).collect());
            }
            let fits =
                groups[at].members.iter().map(|&at| recoverable(self.fit_one(input, learners[at], job)));
            fits.collect::<Result<PerCandidate<_>>>()
        })?;
        Ok(in_given_order(&groups, by_group.into_iter().flatten()))
    }

    /// Of a learner that was fitted to this `set`.
    fn decision(&self, set: &TrainingSet, gives_log_odds: bool) -> Decision {
        let link = gives_log_odds
            .then(|| ProbabilityLink::prior_correction(&self.true_weights, &set.class_weights()));
        Decision { link: link.unwrap_or_default(), ..Decision::default() }
    }

    fn fit_one(&self, input: &LearnerInput, learner: &dyn Learner, job: &Job) -> Result<CandidateFit> {
        let (set, learner) = (&input.set, FittedStep::new(input.step, learner.fit(&input.set, job)?));
        let decision = self.decision(set, learner.state.gives_log_odds());
        let score = |features: &Features, rows: &[usize], pairs| {
            Ok(vec![learner.state.score(features, rows, pairs, job)?])
        };
        let (mut scores, unseen) = self.score_test_rows(input, 1, learner.state.votes(), score, job)?;
        let (classes, preprocessor) = (set.classes.clone(), input.preprocessor.clone());
        let (pipeline, mut removed) = (FittedPipeline { classes, preprocessor, learner, decision }, None);
        if self.extra.of_removed_rows {
            let rows =
                RowsToScore { schema: &self.schema, data: self.task.data, rows: &self.task.split.train };
            removed = score_removed(&pipeline, rows, set.group_ids.iter().copied(), job)?;
        }
        Ok(CandidateFit {
            classes: pipeline.classes.clone(),
            decision: pipeline.decision.clone(),
            has_probabilities: pipeline.has_probabilities(),
            scores: scores.swap_remove(0),
            unseen,
            removed,
            pipeline: (self.candidates == 1).then_some(pipeline),
        })
    }

    fn fit_path(&self, input: &LearnerInput, path: &SharedPath, job: &Job) -> Result<Vec<CandidateFit>> {
        let models = path.learner.fit_path(&path.positions, &input.set, job)?;
        let score = |features: &Features, _: &[usize], pairs| models.score(features, pairs, job);
        let (scores, unseen) =
            self.score_test_rows(input, path.positions.len(), models.votes(), score, job)?;
        let decision = self.decision(&input.set, models.gives_log_odds());
        let fit = |&place: &usize| CandidateFit {
            classes: input.set.classes.clone(),
            decision: decision.clone(),
            has_probabilities: models.gives_log_odds(),
            scores: scores[place].clone(),
            unseen: unseen.clone(),
            removed: None,
            pipeline: None,
        };
        Ok(path.places.iter().map(fit).collect())
    }

    /// From so many `classifiers`, which may be of those that vote.
    fn score_test_rows(
        &self,
        input: &LearnerInput,
        classifiers: usize,
        votes: bool,
        score: impl Fn(&Features, &[usize], PairOutputs) -> Result<Vec<Scores>>,
        job: &Job,
    ) -> Result<(Vec<Scores>, UnseenValues)> {
        let (classes, test) = (&input.set.classes, &self.task.split.test);
        let (pairs, pair_count) = match self.extra.pairs {
            PairsWanted::All | PairsWanted::OfTrueClass(_) if votes => {
                (PairOutputs::Kept, coupling::pair_count(classes.count()))
            }
            _ => (PairOutputs::Dropped, 0),
        };
        if let PairsWanted::All = self.extra.pairs {
            // In batches and then together, for each candidate.
            let values = 2.0 * self.candidates as f64 * test.len() as f64 * pair_count as f64;
            job.check_memory(values * size_of::<f64>() as f64, "the outputs of the pairs of classes")?;
        }
        let score = |features: &Features, rows: &[usize]| {
            let mut all = score(&input.preprocessor.apply(features, input.step, rows, job)?, rows, pairs)?;
            if let PairsWanted::OfTrueClass(target_of) = self.extra.pairs {
                for outputs in all.iter_mut().filter_map(|scores| scores.pairs.as_mut()) {
                    *outputs = coupling::of_true_classes(outputs, classes.count(), |at| target_of[rows[at]]);
                }
            }
            Ok(all)
        };
        let rows = RowsToScore { schema: &self.schema, data: self.task.data, rows: test };
        let shape = ScoreShape { classifiers, columns: classes.score_columns(), pairs: pair_count };
        input.preprocessor.score_in_batches(rows, shape, score, job)
    }
}

impl Pipeline {
    /// The text of a transform or a sampler; after those, the name of the learner, whose options change nothing before it.
    fn step_at(&self, position: usize) -> Option<&str> {
        let learner = || self.learner.as_ref().map(|stage| stage.step.name);
        self.preprocessing.get(position).map(|stage| stage.text.as_str()).or_else(learner)
    }
}

impl Stage<Preprocessing> {
    /// Fits it to the `set`, and applies it.
    fn fit(
        &self,
        set: &mut TrainingSet,
        preprocessor: &mut Preprocessor,
        samples_again: bool,
        job: &Job,
    ) -> Result<()> {
        match &self.built {
            Preprocessing::Transform(transformer) => {
                preprocessor
                    .transforms
                    .push(FittedStep::new(self.step, transformer.fit_and_apply(set, job)?));
            }
            Preprocessing::Sampler(sampler, stream) => {
                let mut resampling = sampler.resample(set, &mut job.random(*stream), job)?;
                for class in resampling.emptied_classes(set) {
                    let (step, name) = (self.step.name, quoted(set.classes.target_name(class)));
                    job.warn(format!(
                        "`{step}` would remove every row of the class {name}, so it left that class alone"
                    ));
                    resampling.keep_class(set, class);
                }
                set.unscaled.take_if(|_| !samples_again);
                *set = resampling.apply(set, job)?;
            }
        }
        Ok(())
    }
}

/// The scores of those of the `training` rows whose groups are not among the `seen`, unless there are none or they
/// cannot be had.
pub fn score_removed(
    pipeline: &FittedPipeline,
    training: RowsToScore,
    seen: impl Iterator<Item = usize>,
    job: &Job,
) -> Result<Option<RemovedRows>> {
    let (data, seen): (&Data, HashSet<usize, foldhash::fast::FixedState>) = (training.data, seen.collect());
    let mut rows: Vec<usize> =
        training.rows.iter().copied().filter(|&row| !seen.contains(&data.group_id(row))).collect();
    rows.dedup();
    if rows.is_empty() || !pipeline.has_probabilities() {
        return Ok(None);
    }
    let scored = recoverable(pipeline.score_table(training.schema, data, &rows, job))?.ok();
    Ok(scored
        .map(|(scores, _)| RemovedRows { corrected: pipeline.decision.link.corrected(&scores.values), rows }))
}
