//! A random forest (Breiman, 2001), or extra trees (Geurts, Ernst and Wehenkel, 2006).

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use ndarray::Array2;

use super::fitted::{LeafScale, OutOfBagFigures, TreeClassifier, prior_shares, restore};
use super::{DEPTH, MIN_ROWS, feature_types, max_depth};
use crate::base::{Job, Result, Stream};
use crate::compute::trees::cart::{BinnedColumns, CartGrower, CartOptions, CartProblem};
use crate::compute::trees::{RowCounts, TreeSum};
use crate::data::TrainingSet;
use crate::steps::learn::bootstrap::BootstrapSampler;
use crate::steps::learn::held_out::held_out_metrics;
use crate::steps::learn::pooling::Pooling;
use crate::steps::learn::{Classifier, Learner, PathKey, PathLearner, PathModel};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "forest",
    summary: "A random forest, on numbers, categories and missing values as they are. It gives probabilities.",
    example: "forest(trees=500, min_rows=3)",
    options: &[
        Spec::new("trees", Kind::Integer { min: 1, max: 1_000_000, or: &[] }, "how many trees").or("300"),
        DEPTH,
        MIN_ROWS.or("1"),
        Spec::new(
            "column_share",
            Kind::Share,
            "the share of the features that a split draws; by default the square root of their number",
        ),
        Spec::new("extra", Kind::BOOLEAN, "whether each drawn feature offers a random cut, and not its best")
            .or("false"),
        Spec::new(
            "balanced",
            Kind::BOOLEAN,
            "whether a tree's sample has as many rows of each class as the smallest has",
        )
        .or("false"),
    ],
    role: Role::Learner { build, restore, takes_raw_features: true },
};

/// The classes' overall shares count as one more tree, so that no probability is 0.
const PRIOR_WEIGHT: f64 = 1.0;

#[derive(Clone, Debug)]
struct Forest {
    trees: usize,
    depth: usize,
    min_rows: usize,
    column_share: Option<f64>,
    extra: bool,
    balanced: bool,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    Ok(Box::new(Forest {
        trees: settings.get("trees")?,
        depth: max_depth(settings),
        min_rows: settings.get("min_rows")?,
        column_share: settings.optional("column_share"),
        extra: settings.get("extra")?,
        balanced: settings.get("balanced")?,
    }))
}

impl Learner for Forest {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        Ok(Box::new(self.grow(set, job)?))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        200.0 * self.trees as f64 * rows as f64 * (width.sqrt() + 2.0)
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }

    fn holds_rows_out(&self) -> bool {
        true
    }

    /// The calibration of a balanced forest depends on all its trees.
    fn path(&self) -> Option<&dyn PathLearner> {
        (!self.balanced).then_some(self)
    }
}

impl PathLearner for Forest {
    fn key(&self) -> PathKey {
        PathKey::new(&STEP, Self { trees: 0, ..self.clone() })
    }

    fn position(&self) -> f64 {
        self.trees as f64
    }

    fn fit_path(&self, positions: &[f64], set: &TrainingSet, job: &Job) -> Result<Box<dyn PathModel>> {
        let largest =
            Self { trees: positions[positions.len() - 1] as usize, ..self.clone() }.grow(set, job)?;
        Ok(largest.prefixes(positions.iter().map(|&trees| trees as usize)))
    }
}

impl Forest {
    fn grow(&self, set: &TrainingSet, job: &Job) -> Result<TreeClassifier> {
        let (types, sampler) =
            (feature_types(&set.features.columns), BootstrapSampler::new(set, self.balanced));
        let drawn = self
            .column_share
            .map_or(types.len().isqrt(), |share| (share * types.len() as f64).round() as usize);
        let problem = CartProblem {
            columns: &BinnedColumns::<u8>::new(set.features.matrix(), &types, job)?,
            classes: set.classes.count(),
            targets: &set.targets,
            level: job.simd,
            counts: &RowCounts::new(set.rows(), set.counts.as_deref()),
            options: CartOptions {
                max_depth: self.depth,
                min_rows: self.min_rows,
                features_per_split: drawn.max(1),
                has_random_cuts: self.extra,
            },
        };
        let (votes, bytes) = (OutOfBagVotes::new(set, job)?, AtomicUsize::new(0));
        let trees = job.tasks(self.trees, 250.0 * set.rows() as f64, |job, number| {
            job.with_scratch(|(grower, weights): &mut (CartGrower, Vec<f64>)| {
                let random = &mut job.random(Stream::Learner(number));
                sampler.draw(random, weights);
                weights.iter_mut().zip(&set.weights).for_each(|(times, weight)| *times *= weight);
                let tree =
                    grower.grow(&problem, weights, random, |rows, shares| votes.add(rows, shares), job)?;
                let before = bytes.fetch_add(2 * tree.bytes(), Relaxed);
                if before >> 22 != (before + 2 * tree.bytes()) >> 22 {
                    job.check_memory(before as f64, "the trees of `forest`")
                        .map_err(|error| error.with_remedy("raise `min_rows`, or use fewer `trees`"))?;
                }
                Ok(tree)
            })
        })?;
        let sum = TreeSum::new(trees, prior_shares(set, PRIOR_WEIGHT));
        let mut model = TreeClassifier::new(sum, LeafScale::Shares { prior_weight: PRIOR_WEIGHT }, set);
        let mut scores = votes.scores(&model);
        if self.balanced {
            let calibration = Pooling::fit(&[&scores], set, job)?;
            scores = calibration.pool(&[&scores]);
            model.calibration = Some(calibration);
        }
        // Out-of-bag rows have earlier and later rows beside them, and resampled rows are easier than new ones.
        if set.times.is_none() && !set.is_resampled {
            model.out_of_bag =
                held_out_metrics(&scores, set).map(|[auc, log_loss]| OutOfBagFigures { auc, log_loss });
            model.held_out = Some(scores);
        }
        Ok(model)
    }
}

/// For each row, the sums of the leaves of the trees that did not draw it, and then how many those are. They are in fixed
/// point, so that the order in which trees end changes no bit.
struct OutOfBagVotes {
    sums: Vec<AtomicU64>,
    outputs: usize,
}

impl OutOfBagVotes {
    const ONE: f64 = (1_u64 << 40) as f64;

    fn new(set: &TrainingSet, job: &Job) -> Result<Self> {
        let outputs = set.classes.score_columns();
        job.check_memory(24.0 * (set.rows() * (outputs + 1)) as f64, "the out-of-bag scores")?;
        Ok(Self { sums: (0..set.rows() * (outputs + 1)).map(|_| AtomicU64::new(0)).collect(), outputs })
    }

    fn add(&self, rows: &[u32], shares: &[(u32, f64)]) {
        for sums in rows.iter().map(|&row| &self.sums[row as usize * (self.outputs + 1)..]) {
            sums[self.outputs].fetch_add(1, Relaxed);
            for &(output, share) in shares {
                sums[output as usize].fetch_add((share * Self::ONE) as u64, Relaxed);
            }
        }
    }

    /// NaN for a row that every tree drew.
    fn scores(self, model: &TreeClassifier) -> Array2<f64> {
        let mut all = Array2::from_elem((self.sums.len() / (self.outputs + 1), self.outputs), f64::NAN);
        for (mut row, sums) in all.rows_mut().into_iter().zip(self.sums.chunks_exact(self.outputs + 1)) {
            if let (Some(scores), trees @ 1..) = (row.as_slice_mut(), sums[self.outputs].load(Relaxed)) {
                // The prior keeps its share of the whole forest's weight.
                let factor = model.sum.trees.len() as f64 / trees as f64 / Self::ONE;
                for (score, (sum, bias)) in scores.iter_mut().zip(sums.iter().zip(&model.sum.biases)) {
                    *score = bias + factor * sum.load(Relaxed) as f64;
                }
                model.finish(model.sum.trees.len(), scores);
            }
        }
        all
    }
}
