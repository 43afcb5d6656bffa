//! Fitted trees: how the sums of their leaves become log odds.

use std::sync::Arc;

use ndarray::Array2;

use super::{feature_types, rules};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Row;
use crate::compute::trees::TreeSum;
use crate::data::{Column, Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, SavedTrees, inconsistent, require};
use crate::report::{Report, Table};
use crate::steps::learn::pooling::Pooling;
use crate::steps::learn::{
    Classifier, PairOutputs, PathModel, ProblemShape, ReportContext, logits_to_scores,
};

/// Keeps the logarithm of a sum of leaves finite, in single precision too.
pub const MIN_SHARE: f64 = 1e-30;

pub struct TreeClassifier {
    pub sum: TreeSum,
    pub scale: LeafScale,
    pub columns: Arc<[Column]>,
    /// For trees that were grown on other shares of the classes than the true ones.
    pub calibration: Option<Pooling>,
    pub out_of_bag: Option<OutOfBagFigures>,
    /// Of a lone tree's features, those that had missing values in training, which its rules mention.
    pub had_missing: Vec<usize>,
    pub held_out: Option<Array2<f64>>,
}

#[derive(Clone, Copy)]
pub enum LeafScale {
    Logits,
    /// The classes' shares, which are averaged. The biases are those of the training rows, times this weight.
    Shares {
        prior_weight: f64,
    },
}

#[derive(Clone, Copy)]
pub struct OutOfBagFigures {
    /// NaN with more than two classes.
    pub auc: f64,
    pub log_loss: f64,
}

/// The biases of [`LeafScale::Shares`].
pub fn prior_shares(set: &TrainingSet, weight: f64) -> Vec<f64> {
    let totals = set.class_weights();
    let total: f64 = totals.iter().sum();
    totals[totals.len() - set.classes.score_columns()..].iter().map(|own| weight * own / total).collect()
}

impl TreeClassifier {
    pub fn new(sum: TreeSum, scale: LeafScale, set: &TrainingSet) -> Self {
        let columns = set.features.columns.clone();
        Self {
            sum,
            scale,
            columns,
            calibration: None,
            out_of_bag: None,
            had_missing: Vec::new(),
            held_out: None,
        }
    }

    /// Makes scores of the `sums` of so many `trees`.
    pub fn finish(&self, trees: usize, sums: &mut [f64]) {
        if let LeafScale::Shares { prior_weight } = self.scale {
            let log = |sum: f64| sum.max(MIN_SHARE).ln();
            match sums {
                [positive] => *positive = log(*positive) - log(trees as f64 + prior_weight - *positive),
                _ => sums.iter_mut().for_each(|sum| *sum = log(*sum)),
            }
        }
        logits_to_scores(sums);
        self.calibration.iter().for_each(|calibration| calibration.recalibrate(sums));
    }

    fn score_with(&self, trees: usize, features: &Features, job: &Job) -> Result<Scores> {
        self.sum.evaluate(features.matrix(), trees, |sums| self.finish(trees, sums), job).map(Scores::plain)
    }

    /// The models of its first so many trees.
    pub fn prefixes(self, sizes: impl Iterator<Item = usize>) -> Box<dyn PathModel> {
        Box::new(TreePrefixes { model: self, sizes: sizes.collect() })
    }
}

struct TreePrefixes {
    model: TreeClassifier,
    sizes: Vec<usize>,
}

impl PathModel for TreePrefixes {
    fn score(&self, features: &Features, _: PairOutputs, job: &Job) -> Result<Vec<Scores>> {
        self.sizes.iter().map(|&trees| self.model.score_with(trees, features, job)).collect()
    }

    fn votes(&self) -> bool {
        false
    }

    fn gives_log_odds(&self) -> bool {
        true
    }
}

pub fn restore(state: LearnerState, shape: ProblemShape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Trees(SavedTrees { sum, prior_weight, calibration, out_of_bag, had_missing }) = state
    else {
        return Err(inconsistent());
    };
    let outputs = if shape.classes == 2 { 1 } else { shape.classes };
    require(!sum.trees.is_empty() && prior_weight.is_none_or(|weight| (0.0..=1.0).contains(&weight)))?;
    Ok(Box::new(TreeClassifier {
        sum: TreeSum::restore(sum, &feature_types(shape.columns), outputs)?,
        scale: prior_weight.map_or(LeafScale::Logits, |prior_weight| LeafScale::Shares { prior_weight }),
        columns: shape.columns.into(),
        calibration: calibration.map(|saved| Pooling::restore(saved, 1, outputs)).transpose()?,
        out_of_bag: out_of_bag.map(|[auc, log_loss]| OutOfBagFigures { auc, log_loss }),
        had_missing,
        held_out: None,
    }))
}

impl Classifier for TreeClassifier {
    fn score(&self, features: &Features, _: &[usize], _: PairOutputs, job: &Job) -> Result<Scores> {
        self.score_with(self.sum.trees.len(), features, job)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], _: &mut RowScratch, _: &Job) -> Result<()> {
        self.sum.evaluate_row(row, scores);
        self.finish(self.sum.trees.len(), scores);
        Ok(())
    }

    fn votes(&self) -> bool {
        false
    }

    fn gives_log_odds(&self) -> bool {
        true
    }

    fn held_out_scores(&self) -> Option<&Array2<f64>> {
        self.held_out.as_ref()
    }

    /// A row is out of the bag of about 1/e of the trees, so a share of only a few votes is too coarse.
    fn held_out_limit(&self) -> f64 {
        const FEW_VOTES: f64 = 3.5;
        let odds = self.sum.trees.len() as f64 / std::f64::consts::E / FEW_VOTES - 1.0;
        if self.out_of_bag.is_some() && self.calibration.is_none() {
            odds.max(2.0).ln()
        } else {
            f64::INFINITY
        }
    }

    fn leaf_count(&self) -> usize {
        self.sum.leaf_count()
    }

    fn cost_per_row(&self) -> f64 {
        self.sum.cost_per_row() + 50.0 * self.columns.len().min(100) as f64
    }

    fn report_values(&self, report: &mut Report) {
        match self.scale {
            LeafScale::Logits => report.put("rounds", self.sum.trees.len() / self.sum.biases.len()),
            LeafScale::Shares { .. } => report.put("trees", self.sum.trees.len()),
        }
        report.put("leaves", self.sum.leaf_count());
        if let Some(OutOfBagFigures { auc, log_loss }) = self.out_of_bag {
            if self.sum.biases.len() == 1 {
                report.put("oob_auc", auc);
            }
            report.put("oob_log_loss", log_loss);
        }
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        if let ([tree], LeafScale::Shares { .. }) = (&self.sum.trees[..], self.scale) {
            report.put_table("rules", rules::table(tree, &self.columns, &self.had_missing, context, job)?);
        }
        let mut splits = std::collections::BTreeMap::<usize, usize>::new();
        for (_, branch, _) in self.sum.trees.iter().flat_map(|tree| tree.branches()) {
            *splits.entry(branch.feature).or_default() += 1;
        }
        let mut splits: Vec<_> = splits.into_iter().collect();
        splits.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let table = Table::new()
            .with_column("feature", splits.iter().map(|&(feature, _)| &self.columns[feature].name));
        report.put_table("splits", table.with_column("splits", splits.iter().map(|&(_, count)| count)));
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::Trees(SavedTrees {
            sum: self.sum.save(),
            prior_weight: if let LeafScale::Shares { prior_weight } = self.scale {
                Some(prior_weight)
            } else {
                None
            },
            calibration: self.calibration.as_ref().map(Pooling::save),
            out_of_bag: self.out_of_bag.map(|figures| [figures.auc, figures.log_loss]),
            had_missing: self.had_missing.clone(),
        })
    }
}
