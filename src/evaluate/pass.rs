//! Cases that are evaluated together: those of a test set, a repeat, a round or a fold.

use std::sync::Arc;

use ndarray::Array2;

use super::cases::EvaluatedCase;
use super::confusion::Confusion;
use super::costs::CaseCosts;
use super::inference::{NanMeans, mean};
use super::metrics::{MetricInput, MetricTotals};
use super::operating_points::{ScoredRow, TopCut, operating_points};
use super::probabilities::ProbabilityMetrics;
use super::ranking::{Ranking, SlotWeights};
use super::variance::{Observation, WeightedMoments, variance_over_groups};
use super::{Predictions, RowMetadata};
use crate::base::{Job, Result};

pub struct TestPass<'a> {
    predictions: &'a Predictions,
    /// The number of classes, including any that occur only as true classes.
    classes: usize,
    pub cases: Vec<EvaluatedCase>,
    pub costs: Arc<CaseCosts>,
    /// It takes the place of the cases' labels.
    pub top: Option<TopCut>,
    /// A ranking for each column of scores.
    pooled: Vec<Ranking>,
    /// The rankings within each fold, if the folds have enough positive-negative pairs.
    by_fold: Option<Vec<Ranking>>,
    /// Whether there are several folds, with too few such pairs.
    pub lacks_pairs: bool,
}

/// Which pairs of rows an AUC counts.
#[derive(Clone, Copy)]
pub enum AucPairs {
    /// Pairs that the same model scored.
    SameFold,
    Pooled,
}

impl<'a> TestPass<'a> {
    pub fn new(
        predictions: &'a Predictions,
        classes: usize,
        cases: Vec<EvaluatedCase>,
        costs: Arc<CaseCosts>,
        job: &Job,
    ) -> Result<Self> {
        let scores = predictions.scores.values.view();
        let ranked: Vec<usize> =
            (0..scores.ncols()).map(|column| predictions.classes.positive.unwrap_or(column)).collect();
        let columns = || ranked.iter().copied().zip(scores.columns());
        let pooled = job.map(columns(), |(class, scores)| Ranking::new(&cases, scores, class, job))?;
        let folds = folds(predictions, &cases);
        let has_pairs = folds.len() > 1 && have_enough_pairs(&folds, &cases, classes);
        let rank_by_fold =
            || job.map(columns(), |(class, scores)| Ranking::by_fold(&cases, &folds, scores, class, job));
        let by_fold = has_pairs.then(rank_by_fold).transpose()?;
        let lacks_pairs = folds.len() > 1 && !has_pairs;
        Ok(Self { predictions, classes, cases, costs, top: None, pooled, by_fold, lacks_pairs })
    }

    /// A pass over other `cases` of the same predictions, such as a subset of its own.
    pub fn part(&self, cases: Vec<EvaluatedCase>, job: &Job) -> Result<Self> {
        Ok(Self {
            top: self.top,
            ..Self::new(self.predictions, self.classes, cases, self.costs.clone(), job)?
        })
    }

    /// Flags its highest cases, of two classes: the `weight` of them if it had the `total` weight.
    pub fn flag_top(&mut self, weight: f64, total: f64) {
        let scored = |case: &EvaluatedCase| ScoredRow {
            score: self.score(*case),
            positive: true,
            weight: self.weight(case.row()),
        };
        let points = operating_points(self.cases.iter().map(scored).collect());
        self.top = Some(TopCut::new(&points, weight * (points[0].counts.total() / total)));
    }

    fn score(&self, case: EvaluatedCase) -> f64 {
        self.predictions.scores.values[[case.line(), 0]]
    }

    /// How much of a case is predicted positive.
    pub fn flagged(&self, case: EvaluatedCase) -> f64 {
        match self.top {
            Some(cut) => cut.share_of(self.score(case)),
            None => f64::from(Some(case.label()) == self.predictions.classes.positive),
        }
    }

    fn confusion(&self, weight: impl Fn(usize) -> f64) -> Confusion {
        let mut cells = Array2::zeros((self.classes, self.classes));
        match self.predictions.classes.positive.filter(|_| self.top.is_some()) {
            None => {
                self.cases.iter().for_each(|case| cells[[case.truth(), case.label()]] += weight(case.row()))
            }
            Some(positive) => {
                for &case in &self.cases {
                    cells[[case.truth(), positive]] += weight(case.row()) * self.flagged(case);
                    cells[[case.truth(), 1 - positive]] += weight(case.row()) * (1.0 - self.flagged(case));
                }
            }
        }
        Confusion(cells)
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.predictions.metadata.weight(row)
    }

    fn rankings(&self, pairs: AucPairs) -> &[Ranking] {
        match (pairs, &self.by_fold) {
            (AucPairs::SameFold, Some(by_fold)) => by_fold,
            _ => &self.pooled,
        }
    }

    fn slot_weights(&self, pairs: AucPairs, weight: impl Fn(usize) -> f64 + Copy) -> Vec<SlotWeights> {
        self.rankings(pairs).iter().map(|ranking| ranking.slot_weights(&self.cases, weight)).collect()
    }

    /// The totals, with each row at this `weight` in place of its own.
    pub fn totals(&self, weight: impl Fn(usize) -> f64 + Copy) -> MetricTotals {
        self.totals_for(|_| true, weight)
    }

    /// Computes only the totals that are `wanted`.
    pub fn totals_for(
        &self,
        wanted: impl Fn(MetricInput) -> bool,
        weight: impl Fn(usize) -> f64 + Copy,
    ) -> MetricTotals {
        let positive = self.predictions.classes.positive;
        let wants_counts = wanted(MetricInput::Labels) || wanted(MetricInput::Truth);
        let confusion = if wants_counts {
            self.confusion(weight)
        } else {
            Confusion(Array2::zeros((self.classes, self.classes)))
        };
        let costed_counts =
            positive.zip(self.costs.factors()).filter(|_| wants_counts).map(|(positive, factors)| {
                self.confusion(|row| weight(row) * factors[row]).all_counts()[positive]
            });
        let wants_auc = [MetricInput::Pairs, MetricInput::Low, MetricInput::High].into_iter().any(&wanted);
        let wants_pooled = wanted(MetricInput::Scores)
            || wanted(MetricInput::Folds)
            || (wants_auc && self.by_fold.is_none());
        let pooled = if wants_pooled { self.slot_weights(AucPairs::Pooled, weight) } else { Vec::new() };
        let by_fold =
            (wants_auc && self.by_fold.is_some()).then(|| self.slot_weights(AucPairs::SameFold, weight));
        let probabilities = self
            .predictions
            .scores
            .probabilities
            .as_ref()
            .filter(|_| wanted(MetricInput::Probabilities))
            .map(|all| {
                ProbabilityMetrics::of(
                    self.cases.iter().map(|case| (all.row(case.line()), case.truth(), weight(case.row()))),
                    positive,
                )
            });
        let pooled_auc = mean(pooled.iter().map(SlotWeights::auc));
        MetricTotals {
            counts: positive.map(|positive| confusion.all_counts()[positive]).unwrap_or_default(),
            confusion,
            is_binary: positive.is_some(),
            costed_counts,
            costs: self.costs.clone(),
            auc: by_fold.map_or(pooled_auc, |slot_weights| mean(slot_weights.iter().map(SlotWeights::auc))),
            pooled_auc,
            average_precision: mean(pooled.iter().map(SlotWeights::average_precision)),
            probabilities: probabilities.unwrap_or_default(),
        }
    }

    pub fn auc(&self, pairs: AucPairs) -> f64 {
        mean(self.slot_weights(pairs, |row| self.weight(row)).iter().map(SlotWeights::auc))
    }

    /// The AUC of each fold, which is NaN for one without pairs. It is `None` unless the folds are ranked separately.
    pub fn auc_by_fold(&self) -> Option<Vec<f64>> {
        let mut means = self.by_fold.as_ref().map(|_| NanMeans::default())?;
        self.slot_weights(AucPairs::SameFold, |row| self.weight(row))
            .iter()
            .for_each(|slot_weights| means.add(slot_weights.auc_by_block()));
        Some(means.finish())
    }

    /// The influence on the AUC of the case at each position. With more than two classes the AUC is a mean of areas,
    /// and this is the mean of the influences. It is NaN if no area is defined.
    pub fn influence(&self, pairs: AucPairs) -> impl Fn(usize) -> f64 {
        let influence_of = |ranking| {
            let slot_weights = Ranking::slot_weights(ranking, &self.cases, |row| self.weight(row));
            slot_weights.has_pairs().then(|| Ranking::influence(ranking, &self.cases, &slot_weights))
        };
        let influences: Vec<_> = self.rankings(pairs).iter().filter_map(influence_of).collect();
        let scale = 1.0 / influences.len() as f64;
        move |at| scale * influences.iter().map(|influence| influence(at)).sum::<f64>()
    }

    /// The variance of a metric on which the cases have this `influence`, with the class sizes held fixed, and over the
    /// `groups` if they are given. For the AUC of independent rows it is that of DeLong, DeLong and Clarke-Pearson
    /// (1988).
    pub fn variance(&self, influence: impl Fn(usize) -> f64, groups: Option<&RowMetadata>) -> f64 {
        let observed = |(at, case): (usize, &EvaluatedCase)| Observation {
            row: case.row(),
            stratum: case.truth(),
            value: influence(at),
        };
        let (metadata, rows) = (&self.predictions.metadata, self.cases.iter().enumerate().map(observed));
        match groups {
            Some(groups) => variance_over_groups(groups, self.classes, rows),
            None => WeightedMoments::of_rows(metadata, self.classes, rows).variance(),
        }
    }

    /// The variance of the AUC over independent rows. With two classes, the rows of a class in one slot have the same
    /// influence, so they are summed together.
    pub fn auc_variance(&self, pairs: AucPairs) -> f64 {
        let ([ranking], 2) = (self.rankings(pairs), self.classes) else {
            return self.variance(self.influence(pairs), None);
        };
        let (metadata, slot_weights) =
            (&self.predictions.metadata, ranking.slot_weights(&self.cases, |row| self.weight(row)));
        match metadata.scaled {
            _ if !slot_weights.has_pairs() => f64::NAN,
            Some(_) => slot_weights
                .auc_variance(&ranking.slot_weights(&self.cases, |row| metadata.squared_weight(row))),
            None => slot_weights.auc_variance(&slot_weights),
        }
    }

    /// Whether there are scores, and every pair is a tie.
    pub fn is_all_tied(&self, pairs: AucPairs) -> bool {
        !self.pooled.is_empty() && self.rankings(pairs).iter().all(|ranking| ranking.is_all_tied)
    }
}

/// The positions of each fold's cases. There are none unless they come from `cv`.
fn folds(predictions: &Predictions, cases: &[EvaluatedCase]) -> Vec<Vec<usize>> {
    let Some(refits) = predictions.refits.as_ref().filter(|refits| refits.are_folds()) else {
        return Vec::new();
    };
    let refit = |case: &EvaluatedCase| refits.lines[case.line()].refit;
    let (first, mut folds) = (cases.iter().map(refit).min().unwrap_or_default(), Vec::new());
    for (at, fold) in cases.iter().map(|case| refit(case) - first).enumerate() {
        folds.resize(folds.len().max(fold + 1), Vec::new());
        folds[fold].push(at);
    }
    folds.retain(|fold| !fold.is_empty());
    folds
}

/// Whether at least half of the rows outside the largest class share a fold with a row of another class, and there
/// are at least as many such pairs as those rows.
fn have_enough_pairs(folds: &[Vec<usize>], cases: &[EvaluatedCase], classes: usize) -> bool {
    let mut sizes = vec![0; classes];
    cases.iter().for_each(|case| sizes[case.truth()] += 1);
    let largest = (0..classes).max_by_key(|&class| sizes[class]).unwrap_or_default();
    let (minority, mut partnered, mut pairs) = (cases.len() - sizes[largest], 0, 0);
    sizes.fill(0);
    for fold in folds {
        let truths = || fold.iter().map(|&at| cases[at].truth());
        truths().for_each(|class| sizes[class] += 1);
        for partners in truths().filter(|&class| class != largest).map(|class| fold.len() - sizes[class]) {
            (partnered, pairs) = (partnered + usize::from(partners > 0), pairs + partners);
        }
        truths().for_each(|class| sizes[class] = 0);
    }
    2 * partnered >= minority && pairs >= minority
}
