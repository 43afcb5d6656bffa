//! Gradient boosting of the log loss (Friedman, 2001), by Newton steps on histograms.

use ndarray::Array2;
use rand::Rng;

use super::booster::{BoostProblem, Booster};
use super::fitted::{LeafScale, TreeClassifier, restore};
use super::{DEPTH, MIN_ROWS, feature_types, max_depth};
use crate::base::wording::quoted;
use crate::base::{Error, Job, MemoryAllowance, Result, Stream};
use crate::compute::trees::histogram::{BinnedRows, GrowthOptions, RowWeighting};
use crate::compute::trees::{RowCounts, TreeSum};
use crate::data::{Split, TrainingSet};
use crate::steps::learn::held_out::held_out_splits;
use crate::steps::learn::{Classifier, Learner, PathKey, PathLearner, PathModel, logits_to_scores};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "boost",
    summary: "Gradient boosted trees, on numbers, categories and missing values as they are. It gives probabilities.",
    example: "boost(rounds=200, leaves=8)",
    options: &[
        Spec::new(
            "rounds",
            Kind::Integer { min: 1, max: 1_000_000, or: &[] },
            "how many trees for each output; by default inner folds choose",
        ),
        Spec::new("rate", Kind::Share, "what each tree is multiplied by").or("0.05"),
        Spec::new("leaves", Kind::Integer { min: 2, max: 4096, or: &[] }, "the most leaves in a tree")
            .or("12"),
        DEPTH,
        MIN_ROWS.or("5"),
        Spec::new(
            "penalty",
            Kind::NotNegative,
            "times half the squared value of each leaf, added to the loss",
        )
        .or("2"),
        Spec::new(
            "row_share",
            Kind::Share,
            "the share of the rows that a tree learns from, drawn by the size of their gradients",
        )
        .or("0.7"),
        Spec::new("column_share", Kind::Share, "the share of the features that a tree may use").or("0.7"),
        Spec::new("increasing", Kind::List(&Kind::Feature), "features with which the score may only rise"),
        Spec::new("decreasing", Kind::List(&Kind::Feature), "features with which the score may only fall"),
    ],
    role: Role::Learner { build, restore, takes_raw_features: true },
};

#[derive(Clone, Debug)]
struct Boost {
    rounds: Option<usize>,
    rate: f64,
    leaves: usize,
    depth: usize,
    min_rows: usize,
    penalty: f64,
    row_share: f64,
    column_share: f64,
    directions: Vec<(String, i8)>,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let [increasing, decreasing] = ["increasing", "decreasing"].map(|option| settings.list::<String>(option));
    if let Some(both) = decreasing.iter().find(|name| increasing.contains(name)) {
        return Err(Error::argument(format!("{} is both `increasing` and `decreasing`", quoted(both)))
            .with_remedy("keep one")
            .at(settings.span("decreasing")));
    }
    Ok(Box::new(Boost {
        rounds: settings.optional("rounds"),
        rate: settings.get("rate")?,
        leaves: settings.get("leaves")?,
        depth: max_depth(settings),
        min_rows: settings.get("min_rows")?,
        penalty: settings.get("penalty")?,
        row_share: settings.get("row_share")?,
        column_share: settings.get("column_share")?,
        directions: increasing
            .into_iter()
            .map(|name| (name, 1))
            .chain(decreasing.into_iter().map(|name| (name, -1)))
            .collect(),
    }))
}

impl Learner for Boost {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        Ok(Box::new(self.grow(set, job)?))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.rounds.unwrap_or(1000) as f64 * (10.0 * rows as f64 + 10_000.0) * (width + 5.0)
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }

    fn holds_rows_out(&self) -> bool {
        self.rounds.is_none()
    }

    fn path(&self) -> Option<&dyn PathLearner> {
        self.rounds.map(|_| self as _)
    }
}

impl PathLearner for Boost {
    fn key(&self) -> PathKey {
        PathKey::new(&STEP, Self { rounds: None, ..self.clone() })
    }

    fn position(&self) -> f64 {
        self.rounds.unwrap_or_default() as f64
    }

    fn fit_path(&self, positions: &[f64], set: &TrainingSet, job: &Job) -> Result<Box<dyn PathModel>> {
        let longest = Self { rounds: positions.last().map(|&rounds| rounds as usize), ..self.clone() }
            .grow(set, job)?;
        Ok(longest.prefixes(positions.iter().map(|&rounds| rounds as usize * set.classes.score_columns())))
    }
}

impl Boost {
    fn grow(&self, set: &TrainingSet, job: &Job) -> Result<TreeClassifier> {
        let (directions, counts) = (self.directions(set)?, RowCounts::new(set.rows(), set.counts.as_deref()));
        // A row with a count would be drawn or left out with all its copies.
        let row_share = if set.counts.is_some() { 1.0 } else { self.row_share };
        let problem = BoostProblem {
            rows: BinnedRows::new(set.features.matrix(), &feature_types(&set.features.columns), job)?,
            weighting: RowWeighting::new(&set.weights, &counts, row_share),
            counts,
            growth: GrowthOptions {
                max_leaves: self.leaves,
                max_depth: self.depth,
                min_rows: self.min_rows,
                penalty: self.penalty,
                rate: self.rate,
                directions: &directions,
            },
            targets: &set.targets,
            weights: &set.weights,
            classes: set.classes.count(),
            features: set.features.columns.len(),
            row_share,
            column_share: self.column_share,
        };
        let (rounds, held_out) = match self.rounds {
            Some(rounds) => (rounds, None),
            None => job.phase(0.8, |job| self.choose_rounds(&problem, set, job))?,
        };
        job.check_memory(problem.bytes(job.threads()), "the histograms and scores of `boost`")?;
        let (seed, mut allowance, mut bytes) =
            (job.random(Stream::Learner(0)).next_u64(), MemoryAllowance::default(), 0);
        let mut booster = Booster::new(&problem, [(0..set.rows() as u32).collect(), Vec::new()], seed, job)?;
        let mut trees = Vec::new();
        for round in 0..rounds {
            job.report_progress(round, rounds)?;
            let new = job.with_a_thread_awake(|| booster.add_round(job))?;
            // The form in which they score is about as large again.
            bytes += new.iter().map(|tree| 2 * tree.bytes() + 2048).sum::<usize>();
            allowance.cover(bytes, "the trees of `boost`", job)?;
            trees.extend(new);
        }
        let model = TreeClassifier::new(TreeSum::new(trees, booster.biases), LeafScale::Logits, set);
        Ok(TreeClassifier { held_out, ..model })
    }

    /// For each feature. Empty if none is constrained.
    fn directions(&self, set: &TrainingSet) -> Result<Vec<i8>> {
        let mut directions = Vec::new();
        for (name, direction) in &self.directions {
            set.classes.require_two("`increasing` or `decreasing`")?;
            let at = set.features.position(name)?;
            if set.features.columns[at].levels().is_some() {
                return Err(Error::argument(format!(
                    "{} is a category, so the score cannot rise or fall with it",
                    quoted(name)
                ))
                .with_remedy("name only numeric features"));
            }
            directions.resize(set.features.columns.len(), 0);
            directions[at] = *direction;
        }
        Ok(directions)
    }

    /// The rounds after which the inner folds together have the least log loss, and their scores then. They grow side by
    /// side, until it has not fallen for a while.
    fn choose_rounds(
        &self,
        problem: &BoostProblem,
        set: &TrainingSet,
        job: &Job,
    ) -> Result<(usize, Option<Array2<f64>>)> {
        /// In units of rounds times the rate, by which boosting advances.
        const STEP_LENGTH: f64 = 0.25;
        const MIN_PATIENCE: usize = 8;
        const MAX_STEPS: usize = 800;
        /// A fall by less than this share of the loss, or of a tenth of the first, is not worth more rounds.
        const NEGLIGIBLE: f64 = 2e-4;
        let (splits, step) =
            (held_out_splits(set, job)?, (STEP_LENGTH / self.rate).ceil().min(1000.0) as usize);
        if splits.is_empty() {
            return Ok((MIN_PATIENCE * step, None));
        }
        job.check_memory(splits.len() as f64 * problem.bytes(job.threads()), "the inner folds of `boost`")
            .map_err(|error| error.with_remedy("give `rounds=`, or fewer `leaves`"))?;
        let new = |(fold, Split { train, test }): (usize, &Split)| {
            let rows = [train, test].map(|rows| rows.iter().map(|&row| row as u32).collect());
            Booster::new(problem, rows, job.random(Stream::Learner(1 + fold)).next_u64(), job)
        };
        let mut boosters = splits.iter().enumerate().map(new).collect::<Result<Vec<_>>>()?;
        let (mut best, mut least_loss, mut best_scores) = (0, f64::INFINITY, Vec::new());
        let mut first_loss = None;
        for steps in 1..=MAX_STEPS {
            job.report_progress(steps, steps + 4 * MIN_PATIENCE)?;
            let by_fold = job.map(&mut boosters, |booster| {
                (0..step).try_for_each(|_| booster.add_round(job).map(drop))?;
                let scores = booster.held_out_scores();
                Ok((booster.held_out_loss(&scores), scores))
            })?;
            let loss: f64 = by_fold.iter().map(|(loss, _)| loss).sum();
            if least_loss - loss > NEGLIGIBLE * loss.max(*first_loss.get_or_insert(loss) / 10.0) {
                (best, least_loss, best_scores) = (steps, loss, by_fold);
            } else if steps >= best + MIN_PATIENCE.max(best / 5) {
                break;
            }
        }
        let mut held_out = Array2::from_elem((set.rows(), problem.outputs()), f64::NAN);
        for (split, (_, mut scores)) in splits.iter().zip(best_scores) {
            for (&row, scores) in split.test.iter().zip(scores.chunks_exact_mut(problem.outputs())) {
                logits_to_scores(scores);
                held_out.row_mut(row).assign(&ndarray::aview1(scores));
            }
        }
        Ok((best.max(1) * step, Some(held_out)))
    }
}
