//! A fitted pipeline, which is a classifier like any other.

use super::one_row::StepRows;
use super::preprocessor::{Preprocessor, RowsToScore, ScoreShape};
use super::units::Units;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Row;
use crate::data::{Classes, Data, Features, Schema, UnseenValues, encoded_names, level_columns};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedPipeline, SavedStep};
use crate::report::Report;
use crate::steps::FittedStep;
use crate::steps::decide::{Decision, ProbabilityLink};
use crate::steps::learn::{Classifier, PairOutputs, ReportContext, SupportVector};

#[derive(Clone)]
pub struct FittedPipeline {
    pub classes: Classes,
    pub preprocessor: Preprocessor,
    pub learner: FittedStep<dyn Classifier>,
    pub decision: Decision,
}

impl FittedPipeline {
    pub fn has_probabilities(&self) -> bool {
        self.learner.state.gives_log_odds() || self.decision.link.is_calibrated()
    }

    /// The scores of some `rows` of a table, which the `schema` reads into this pipeline's columns.
    pub fn score_table(
        &self,
        schema: &Schema,
        data: &Data,
        rows: &[usize],
        job: &Job,
    ) -> Result<(Scores, UnseenValues)> {
        let shape =
            ScoreShape { classifiers: 1, columns: self.classes.score_columns(), pairs: self.coupled_pairs() };
        let score = |features: &Features, rows: &[usize]| {
            Ok(vec![self.score(features, rows, PairOutputs::Dropped, job)?])
        };
        let (mut all, unseen) =
            self.preprocessor.score_in_batches(RowsToScore { schema, data, rows }, shape, score, job)?;
        Ok((all.swap_remove(0), unseen))
    }

    /// The pairs of classes whose outputs make its probabilities.
    fn coupled_pairs(&self) -> usize {
        if let ProbabilityLink::Coupled(curves) = &self.decision.link { curves.len() } else { 0 }
    }

    /// Adds what only `inspect` reports, in the units of the columns that the pipeline takes.
    pub fn inspect(&self, report: &mut Report, job: &Job) -> Result<()> {
        let units = Units::of(&self.preprocessor);
        let context = ReportContext {
            classes: &self.classes,
            names: encoded_names(self.preprocessor.output_columns()),
            unscale: &|weights| units.unscale(weights),
            to_probabilities: self.decision.link.affine().filter(|_| self.learner.state.gives_log_odds()),
            level_columns: level_columns(self.preprocessor.output_columns()).collect(),
            is_plain_fit: matches!(self.decision.link, ProbabilityLink::Identity)
                && self.preprocessor.transforms.iter().all(|own| !own.state.is_supervised()),
        };
        self.preprocessor
            .transforms
            .iter()
            .try_for_each(|transform| transform.state.report_tables(report, job))?;
        self.learner.state.report_details(&context, report, job)?;
        self.decision.link.report_tables(&self.classes, report, job)
    }

    pub fn save(&self) -> SavedPipeline {
        let transforms = self.preprocessor.transforms.iter();
        SavedPipeline {
            transforms: transforms
                .map(|own| SavedStep::of_transform(own.step.name, &own.state.state()))
                .collect(),
            learner: SavedStep::of_learner(self.learner.step.name, &self.learner.state.state()),
            decision: self.decision.save(),
        }
    }
}

impl Classifier for FittedPipeline {
    fn score(
        &self,
        features: &Features,
        user_rows: &[usize],
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Scores> {
        let input = self.preprocessor.apply(features, self.learner.step, user_rows, job)?;
        let pairs = if self.coupled_pairs() > 0 { PairOutputs::Kept } else { pairs };
        let mut scores = self.learner.state.score(&input, user_rows, pairs, job)?;
        if self.has_probabilities() {
            self.decision.link.apply(&mut scores, &self.classes, job)?;
        }
        Ok(scores)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, job: &Job) -> Result<()> {
        let (mut dense, mut sparse) =
            (scratch.rows.pop().unwrap_or_default(), scratch.sparse_rows.pop().unwrap_or_default());
        let buffers = StepRows { dense: &mut dense, sparse: &mut sparse };
        match self.preprocessor.apply_row(row, self.learner.step, buffers, scratch, job)? {
            Some(row) => self.learner.state.score_row(row, scores, scratch, job)?,
            None => scores.fill(f64::NAN),
        }
        scratch.rows.push(dense);
        scratch.sparse_rows.push(sparse);
        Ok(())
    }

    /// The outputs of the pairs do not outlast its own probabilities.
    fn votes(&self) -> bool {
        self.learner.state.votes() && !self.has_probabilities()
    }

    fn gives_log_odds(&self) -> bool {
        self.learner.state.gives_log_odds() && matches!(self.decision.link, ProbabilityLink::Identity)
    }

    fn real_support_vectors(&self) -> Vec<SupportVector> {
        self.learner.state.real_support_vectors()
    }

    fn cost_per_row(&self) -> f64 {
        let mapped: usize = self.preprocessor.stages().skip(1).map(|columns| 20 * columns.len()).sum();
        self.learner.state.cost_per_row() + mapped as f64
    }

    fn report_values(&self, report: &mut Report) {
        self.learner.state.report_values(report);
        self.decision.report_values(&self.classes, self.has_probabilities(), report);
    }

    fn report_details(&self, _: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        self.inspect(report, job)
    }

    fn state(&self) -> LearnerState {
        LearnerState::Pipeline(self.save())
    }
}
