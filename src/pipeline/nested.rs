//! A pipeline is a learner, so whatever takes a learner can take a whole recipe.

use super::{FitDetail, FitTask, FittedPipeline, Pipeline, fit_one};
use crate::base::{Job, Result};
use crate::data::{Split, TrainingSet};
use crate::steps::learn::{Classifier, Learner};

impl Pipeline {
    /// The `set` may have columns of any type, and missing values. Inner folds keep its groups whole, and follow its
    /// splitter.
    pub(super) fn fit_nested(
        &self,
        set: &TrainingSet,
        detail: FitDetail,
        job: &Job,
    ) -> Result<FittedPipeline> {
        let (data, split) = (set.to_table(), Split { train: (0..set.rows()).collect(), test: Vec::new() });
        let set =
            TrainingSet { group_ids: (0..set.rows()).map(|row| data.group_id(row)).collect(), ..set.clone() };
        let task = FitTask { data: &data, split: &split, splitter: &set.splitter, gathered: Some(&set) };
        // Its samplers must not repeat the draws of those that made the set.
        job.child(0, 1.0, |job| fit_one(task, self, detail, job))
    }
}

impl Learner for Pipeline {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        Ok(Box::new(self.fit_nested(set, FitDetail::Probabilities, job)?))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.fit_cost(rows, width)
    }

    fn gives_log_odds(&self, classes: usize) -> bool {
        let own = self.learner.as_ref().is_some_and(|learner| learner.built.gives_log_odds(classes));
        own && !self.changes_class_balance() && self.calibrate.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::compute::kernel::RowScratch;
    use crate::pipeline::Stage;
    use crate::pipeline::testing::{parse, table};
    use crate::split::default_splitter;
    use crate::steps::learn::{PairOutputs, bayes};

    fn fitted(pipeline: &Pipeline, job: &Job) -> Result<FittedPipeline> {
        let (data, split) = (table(), Split { train: (0..200).collect(), test: Vec::new() });
        fit_one(FitTask::new(&data, &split, &default_splitter()), pipeline, FitDetail::Probabilities, job)
    }

    #[test]
    fn a_pipeline_inside_a_pipeline_scores_as_their_steps_do_in_a_row() {
        for inner in ["poly | logistic", "smote | svm | calibrate", "undersample | logistic"] {
            let mut nested = parse("standardize | naive_bayes");
            // Like `naive_bayes`, a pipeline takes its columns as they are.
            nested.learner = nested.learner.map(|stage| Stage {
                step: &bayes::STEP,
                built: Box::new(parse(inner)) as _,
                text: inner.into(),
                span: stage.span,
            });
            Context::testing(2, |job| {
                let flat = job.child(0, 0.5, |job| fitted(&parse(&format!("standardize | {inner}")), job))?;
                let (nested, features, rows) =
                    (fitted(&nested, job)?, table().features, (0..200).collect::<Vec<_>>());
                let scores = nested.score(&features, &rows, PairOutputs::Dropped, job)?;
                assert_eq!(
                    scores.values,
                    flat.score(&features, &rows, PairOutputs::Dropped, job)?.values,
                    "{inner}"
                );
                let mean = scores.probabilities.unwrap().column(1).mean().unwrap();
                assert!((mean - 0.2).abs() < 0.04, "{inner}: {mean}");

                let (mut alone, mut scratch) = ([0.0], RowScratch::new(job.simd));
                nested.score_row(features.row(7), &mut alone, &mut scratch, job)?;
                assert_eq!(alone[0], scores.values[[7, 0]]);
                Ok(())
            });
        }
    }
}
