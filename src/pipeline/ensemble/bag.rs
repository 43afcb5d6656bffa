//! Bagging (Breiman, 1996): the mean of one recipe's fits to bootstrap samples.
//!
//! After a sampler, a member's probabilities are corrected to the true class proportions, which does nothing to a leaf's 0
//! or 1. So the mean is recalibrated on the out-of-bag rows.

use std::sync::Arc;

use ndarray::Array2;

use super::fitted::{Combination, FittedEnsemble, add_probabilities, probabilities_to_scores};
use crate::base::{Job, Result, Stream};
use crate::data::{TrainingSet, pick};
use crate::pipeline::task::recoverable;
use crate::pipeline::{FitDetail, FittedPipeline, Pipeline, memory_per_set};
use crate::steps::learn::bootstrap::BootstrapSampler;
use crate::steps::learn::pooling::Pooling;
use crate::steps::learn::{Classifier, Learner, PairOutputs};
use crate::steps::{EnsembleKind, Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "bag",
    summary: "Fits the recipe in its brackets to bootstrap samples, and takes the mean of their probabilities, or else of their scores.",
    example: "bag(undersample | tree, members=50)",
    options: &[Spec::new(
        "members",
        Kind::Integer { min: 1, max: 10_000, or: &[] },
        "how many samples and fits",
    )
    .or("25")],
    role: Role::Ensemble(EnsembleKind::Bag),
};

pub struct Bag {
    pub member: Arc<Pipeline>,
    pub count: usize,
}

/// The rows that a member's sample lacked, and its probabilities for them.
type OutOfBag = (Vec<usize>, Array2<f64>);

impl Learner for Bag {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (sampler, has_probabilities) =
            (BootstrapSampler::new(set, false), self.gives_log_odds(set.classes.count()));
        let is_recalibrated = has_probabilities && self.member.changes_class_balance();
        if is_recalibrated {
            job.check_memory(
                4.0 * self.count as f64 * (set.rows() * (set.classes.count() + 1)) as f64,
                "the out-of-bag scores of `bag`",
            )?;
        }
        let fit = |job: &Job, at: usize| {
            job.child(at, 1.0, |job| self.fit_member(set, &sampler, is_recalibrated, job))
        };
        let (members, out_of_bag): (Vec<_>, Vec<_>) =
            job.tasks(self.count, memory_per_set(set), fit)?.into_iter().unzip();
        if !has_probabilities {
            return Ok(Box::new(FittedEnsemble::new(members, Combination::MeanScore)));
        }
        let calibration = is_recalibrated
            .then(|| Pooling::fit(&[&out_of_bag_scores(out_of_bag, set)], set, job))
            .transpose()?;
        Ok(Box::new(FittedEnsemble::new(members, Combination::MeanProbability(calibration))))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.count as f64 * self.member.fit_cost(rows, width)
    }

    fn gives_log_odds(&self, classes: usize) -> bool {
        self.member.has_probabilities(classes)
    }

    fn holds_rows_out(&self) -> bool {
        true
    }
}

impl Bag {
    fn fit_member(
        &self,
        set: &TrainingSet,
        sampler: &BootstrapSampler,
        scores_the_rest: bool,
        job: &Job,
    ) -> Result<(FittedPipeline, Option<OutOfBag>)> {
        let mut times = Vec::new();
        sampler.draw(&mut job.random(Stream::Round(0)), &mut times);
        // A class whose rows all share groups with a rarer class may not have been drawn.
        for rows in set
            .by_class()
            .into_iter()
            .filter(|rows| rows.iter().all(|&row| times[row] == 0.0))
            .collect::<Vec<_>>()
        {
            rows.into_iter().for_each(|row| times[row] = 1.0);
        }
        let (drawn, rest): (Vec<usize>, Vec<usize>) = (0..set.rows()).partition(|&row| times[row] > 0.0);
        let mut sample = set.select(&drawn, job)?;
        sample.weights.iter_mut().zip(&drawn).for_each(|(weight, &row)| *weight *= times[row]);
        let member = self.member.fit_nested(&sample, FitDetail::Scores, job)?;
        if !scores_the_rest || rest.is_empty() {
            return Ok((member, None));
        }
        let (features, user_rows) = (set.features.select(&rest, job)?, pick(&set.user_rows(), &rest));
        let scores = recoverable(member.score(&features, &user_rows, PairOutputs::Dropped, job))?;
        Ok((member, scores.ok().and_then(|scores| Some((rest, scores.probabilities?)))))
    }
}

/// The log odds of each row's mean probabilities, or NaN if every member drew it.
fn out_of_bag_scores(by_member: Vec<Option<OutOfBag>>, set: &TrainingSet) -> Array2<f64> {
    let (classes, mut sums) = (&set.classes, vec![0.0; set.rows() * set.classes.count()]);
    for (rows, probabilities) in by_member.into_iter().flatten() {
        for (row, own) in rows.into_iter().zip(probabilities.rows()) {
            add_probabilities(own, classes, &mut sums[row * classes.count()..][..classes.count()]);
        }
    }
    let mut scores = Array2::from_elem((set.rows(), classes.score_columns()), f64::NAN);
    for (scores, sums) in scores
        .rows_mut()
        .into_iter()
        .filter_map(|row| row.into_slice())
        .zip(sums.chunks_exact(classes.count()))
    {
        if sums.iter().any(|&sum| sum > 0.0) {
            probabilities_to_scores(sums, true, scores);
        }
    }
    scores
}
