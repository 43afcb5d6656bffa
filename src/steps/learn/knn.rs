//! k nearest neighbours: a row's probabilities are the classes' shares of the weight of the training rows nearest to it.

use ndarray::Array2;

use super::{Classifier, Learner, PairOutputs, ProblemShape, ReportContext, logits_to_scores};
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Rows};
use crate::compute::neighbors::{Distance, search_cost};
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedNeighbors, inconsistent, require};
use crate::report::Report;
use crate::steps::{Role, Step, wide_columns};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "knn",
    summary: "The vote of the nearest training rows. It gives probabilities.",
    example: "standardize | knn(k=15)",
    options: &[Spec::new("k", Kind::at_least(1), "how many neighbours vote").or("5")],
    role: Role::Learner {
        build: |settings| Ok(Box::new(NearestNeighbors { k: settings.get("k")? })),
        restore,
        takes_raw_features: false,
    },
};

/// The weight of the classes' overall shares beside the neighbours', which keeps the log odds of a unanimous vote finite.
const PRIOR_WEIGHT: f64 = 1e-4;

struct NearestNeighbors {
    k: usize,
}

struct NeighborVote {
    k: usize,
    rows: Rows,
    targets: Vec<usize>,
    weights: Vec<f64>,
    /// Empty if each row stands for one.
    counts: Vec<f64>,
    priors: Vec<f64>,
}

impl Learner for NearestNeighbors {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        wide_columns::check_moments(set, &set.moments(job)?, job);
        let (targets, weights, counts) =
            (set.targets.clone(), set.weights.clone(), set.counts.clone().unwrap_or_default());
        Ok(Box::new(NeighborVote::new(
            self.k,
            set.features.matrix().clone(),
            targets,
            weights,
            counts,
            set.classes.count(),
        )))
    }

    /// That of scoring as many rows again.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        10.0 * search_cost(rows, width)
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }
}

fn restore(state: LearnerState, shape: ProblemShape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Neighbors(SavedNeighbors { k, rows, targets, weights, counts }) = state else {
        return Err(inconsistent());
    };
    let (rows, count) = (Rows::restore(rows)?, targets.len());
    require(
        k > 0
            && count > 0
            && rows.is_valid_for((count, shape.width))
            && targets.iter().all(|&class| class < shape.classes),
    )?;
    require(weights.len() == count && [0, count].contains(&counts.len()))?;
    require(weights.iter().chain(&counts).all(|&amount| 0.0 < amount && amount < 1e200))?;
    Ok(Box::new(NeighborVote::new(k, rows, targets, weights, counts, shape.classes)))
}

impl NeighborVote {
    fn new(
        k: usize,
        rows: Rows,
        targets: Vec<usize>,
        weights: Vec<f64>,
        counts: Vec<f64>,
        classes: usize,
    ) -> Self {
        let (mut priors, total) = (vec![0.0; classes], weights.iter().sum::<f64>());
        targets.iter().zip(&weights).for_each(|(&class, weight)| priors[class] += weight / total);
        Self { k, rows, targets, weights, counts, priors }
    }

    /// How many training rows may be needed. A count under 1 counts as 1.
    fn reach(&self) -> usize {
        self.k.min(self.targets.len())
    }

    /// From the `neighbors`, nearest first. `votes` is scratch space.
    fn vote(&self, neighbors: impl Iterator<Item = usize>, votes: &mut Vec<f64>, scores: &mut [f64]) {
        votes.clear();
        votes.resize(self.priors.len(), 0.0);
        let mut left = self.k as f64;
        for row in neighbors {
            let count = self.counts.get(row).map_or(1.0, |count| count.max(1.0));
            votes[self.targets[row]] += self.weights[row] * left.min(count) / count;
            left = (left - count).max(0.0);
        }
        let total: f64 = votes.iter().sum();
        let log = |class: usize| {
            (votes[class] / total + PRIOR_WEIGHT * self.priors[class]).max(f64::MIN_POSITIVE).ln()
        };
        match scores {
            [score] => *score = log(1) - log(0),
            _ => scores.iter_mut().enumerate().for_each(|(class, score)| *score = log(class)),
        }
        logits_to_scores(scores);
    }
}

impl Classifier for NeighborVote {
    fn score(&self, features: &Features, _: &[usize], _: PairOutputs, job: &Job) -> Result<Scores> {
        let (known, count) = (self.targets.len(), features.rows());
        let mut scores = Array2::zeros((count, if self.priors.len() == 2 { 1 } else { self.priors.len() }));
        if count > 0 {
            let distance = Distance::new(
                job.simd,
                self.rows.above(features.matrix(), job)?,
                &vec![1.0; self.rows.width()],
                job,
            )?;
            let nearest = distance.index((0..known).collect(), count, job)?.nearest(
                &Vec::from_iter(known..known + count),
                self.reach(),
                job,
            )?;
            let mut votes = Vec::new();
            for (scores, neighbors) in scores.rows_mut().into_iter().zip(nearest.rows()) {
                let scores =
                    scores.into_slice().ok_or_else(|| Error::internal("the scores are not contiguous"))?;
                self.vote(
                    neighbors.iter().map(|neighbor| neighbor.row).filter(|&row| row < known),
                    &mut votes,
                    scores,
                );
            }
        }
        Ok(Scores::plain(scores))
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, _: &Job) -> Result<()> {
        // Each neighbour is its distance and its row.
        let [nearest, votes] = &mut scratch.buffers;
        nearest.clear();
        nearest.reserve(2 * self.reach() + 2);
        for other in 0..self.targets.len() {
            let distance = Distance::unscaled(row, self.rows.row(other), self.rows.width());
            let place = nearest.as_chunks::<2>().0.partition_point(|&[own, _]| own <= distance);
            if place < self.reach() {
                nearest.extend([distance, other as f64]);
                nearest[2 * place..].rotate_right(2);
                nearest.truncate(2 * self.reach());
            }
        }
        self.vote(nearest.iter().skip(1).step_by(2).map(|&row| row as usize), votes, scores);
        Ok(())
    }

    fn votes(&self) -> bool {
        false
    }

    fn gives_log_odds(&self) -> bool {
        true
    }

    fn cost_per_row(&self) -> f64 {
        self.rows.stored().len() as f64
    }

    fn report_values(&self, report: &mut Report) {
        report.put("stored_rows", self.targets.len());
    }

    fn report_details(&self, _: &ReportContext, _: &mut Report, _: &Job) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> LearnerState {
        let Self { k, rows, targets, weights, counts, .. } = self;
        LearnerState::Neighbors(SavedNeighbors {
            k: *k,
            rows: rows.save(),
            targets: targets.clone(),
            weights: weights.clone(),
            counts: counts.clone(),
        })
    }
}
