//! A fitted pipeline from a model file.

use std::sync::Arc;

use super::preprocessor::Preprocessor;
use super::{FittedPipeline, MAX_STEPS, ensemble};
use crate::base::{Job, Result};
use crate::data::{Classes, Column, encoded_width};
use crate::persist::{Persist, SavedPipeline, require, unknown_step};
use crate::steps::decide::{Decision, ProbabilityLink};
use crate::steps::learn::ProblemShape;
use crate::steps::{FittedStep, Role, Step, StepTable};

impl FittedPipeline {
    /// Checks that each step fits the `columns` that reach it, and the `classes`.
    pub fn restore(
        saved: SavedPipeline,
        columns: &Arc<[Column]>,
        classes: Classes,
        steps: StepTable,
        job: &Job,
    ) -> Result<Self> {
        Self::restore_at_depth(saved, columns, classes, steps, 0, job)
    }

    /// Of a pipeline inside so many ensembles.
    pub(super) fn restore_at_depth(
        saved: SavedPipeline,
        columns: &Arc<[Column]>,
        classes: Classes,
        steps: StepTable,
        depth: usize,
        job: &Job,
    ) -> Result<Self> {
        let decision = Decision::restore(saved.decision)?;
        require(classes.is_valid() && decision.is_valid_for(&classes))?;
        require(saved.transforms.len() < MAX_STEPS && encoded_width(columns) > 0)?;
        let mut preprocessor = Preprocessor { columns: columns.clone(), transforms: Vec::new() };
        for saved in &saved.transforms {
            let Some(step @ Step { role: Role::Transform { restore, .. }, .. }) = steps.find(&saved.step)
            else {
                return Err(unknown_step(&saved.step));
            };
            job.checkpoint()?;
            let state = restore(saved.transform()?, preprocessor.output_columns(), job)?;
            preprocessor.transforms.push(FittedStep::new(step, state));
        }
        let (step, columns) = (steps.find(&saved.learner.step), preprocessor.output_columns());
        let learner = match step {
            Some(step @ Step { role: Role::Learner { restore, .. }, .. }) => {
                require(columns.iter().all(|column| column.encoding_step().is_none()))?;
                let shape = ProblemShape { columns, width: encoded_width(columns), classes: classes.count() };
                FittedStep::new(step, restore(saved.learner.learner()?, shape, job)?)
            }
            Some(step @ Step { role: Role::Ensemble(_), .. }) => FittedStep::new(
                step,
                ensemble::restore(saved.learner.learner()?, columns, &classes, steps, depth, job)?,
            ),
            _ => return Err(unknown_step(&saved.learner.step)),
        };
        require(learner.state.votes() || !matches!(decision.link, ProbabilityLink::Coupled(_)))?;
        let pipeline = Self { classes, preprocessor, learner, decision };
        require(pipeline.has_probabilities() || !pipeline.decision.weighs_costs())?;
        Ok(pipeline)
    }
}
