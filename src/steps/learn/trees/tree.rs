//! One classification tree, by CART with exact splits.

use super::fitted::{LeafScale, TreeClassifier, prior_shares, restore};
use super::{DEPTH, MIN_ROWS, feature_types, max_depth};
use crate::base::{Job, Result, Stream};
use crate::compute::trees::cart::{BinnedColumns, CartGrower, CartOptions, CartProblem, prune};
use crate::compute::trees::{RowCounts, TreeSum};
use crate::data::TrainingSet;
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "tree",
    summary: "A decision tree, on numbers, categories and missing values as they are. `inspect` gives its rules.",
    example: "tree(depth=3, min_rows=10)",
    options: &[
        DEPTH,
        MIN_ROWS.or("1"),
        Spec::new("prune", Kind::NotNegative, "the fall in the Gini impurity that each leaf must be worth")
            .or("0"),
    ],
    role: Role::Learner { build, restore, takes_raw_features: true },
};

/// The weight of the classes' overall shares beside a leaf's, which keeps the log odds of a pure leaf finite.
const PRIOR_WEIGHT: f64 = 1e-9;

struct DecisionTree {
    depth: usize,
    min_rows: usize,
    prune: f64,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    Ok(Box::new(DecisionTree {
        depth: max_depth(settings),
        min_rows: settings.get("min_rows")?,
        prune: settings.get("prune")?,
    }))
}

impl Learner for DecisionTree {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (types, classes) = (feature_types(&set.features.columns), set.classes.count());
        job.check_memory((set.rows() * (250 + 40 * job.threads())) as f64, "the nodes of `tree`")?;
        let problem = CartProblem {
            columns: &BinnedColumns::<u32>::new(set.features.matrix(), &types, job)?,
            classes,
            targets: &set.targets,
            level: job.simd,
            counts: &RowCounts::new(set.rows(), set.counts.as_deref()),
            options: CartOptions {
                max_depth: self.depth,
                min_rows: self.min_rows,
                features_per_split: types.len(),
                has_random_cuts: false,
            },
        };
        let mut tree = CartGrower::default().grow(
            &problem,
            &set.weights,
            &mut job.random(Stream::Learner(0)),
            |_, _| {},
            job,
        )?;
        if self.prune > 0.0 {
            tree = prune(&tree, classes, self.prune);
        }
        let sum = TreeSum::new(vec![tree], prior_shares(set, PRIOR_WEIGHT));
        let model = TreeClassifier::new(sum, LeafScale::Shares { prior_weight: PRIOR_WEIGHT }, set);
        let has_missing = |&column: &usize| set.features.column(column).any(f64::is_nan);
        let used: std::collections::BTreeSet<usize> =
            model.sum.trees[0].branches().iter().map(|(_, branch, _)| branch.feature).collect();
        Ok(Box::new(TreeClassifier { had_missing: used.into_iter().filter(has_missing).collect(), ..model }))
    }

    fn cost(&self, rows: usize, width: f64) -> f64 {
        100.0 * self.depth.min(20) as f64 * rows as f64 * width
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }
}
