//! The interval of the AUC.
//!
//! With few rare rows, a lucky sample has both a high AUC and a small DeLong variance, so the Wald interval misses
//! just when it is narrowest. This one inverts a score test instead. The variance at each AUC has Hanley and McNeil's
//! shape, and the rows say only how large it is.

use super::Metric;
use super::evaluation::{ClassSize, Evaluation};
use super::inference::{critical_value, mean, score_interval};
use super::metrics::MetricValues;
use super::options::IntervalMethod;
use super::pass::{Pairs, Pass};

pub fn auc_interval(
    evaluation: &Evaluation,
    metrics: &MetricValues,
    method: IntervalMethod,
    level: f64,
) -> [f64; 2] {
    let auc = metrics.get(Metric::Auc);
    if auc.is_nan() {
        return [f64::NAN; 2];
    }
    let variance = |pairs, of: &dyn Fn(&Pass) -> f64| {
        let ranked = evaluation.passes.iter().filter(|pass| !pass.is_flat(pairs));
        mean(ranked.map(|pass| evaluation.share_in(pass) * of(pass)))
    };
    if method == IntervalMethod::DeLong {
        let deviation = variance(Pairs::Pooled, &|pass| pass.auc_variance(Pairs::Pooled)).sqrt();
        let pooled = Some(metrics.get(Metric::PooledAuc)).filter(|pooled| !pooled.is_nan()).unwrap_or(auc);
        return [-1.0, 1.0]
            .map(|side| (pooled + side * critical_value(level, f64::INFINITY) * deviation).clamp(0.0, 1.0));
    }
    let by_rows = HanleyMcNeil::new(evaluation, ClassSize::effective_rows);
    let over_rows = variance(Pairs::SameFold, &|pass| pass.auc_variance(Pairs::SameFold));
    let (mut design_effect, mut freedom) = (1.0, f64::INFINITY);
    if evaluation.is_clustered {
        let by_groups = HanleyMcNeil::new(evaluation, ClassSize::effective_groups);
        let over_groups = variance(Pairs::SameFold, &|pass| {
            pass.variance(pass.influence(Pairs::SameFold), evaluation.groups())
        });
        // Until the rows show otherwise, those of a group are taken to say the same.
        let (worst, found) = (by_groups.variance(0.5) / by_rows.variance(0.5), over_groups / over_rows);
        let trust = trust(auc, by_groups.size());
        design_effect =
            if found > 0.0 { found.max(found.powf(trust) * worst.powf(1.0 - trust)) } else { worst };
        freedom = if over_groups.is_nan() { f64::NAN } else { evaluation.freedom() };
    }
    let scale = shrunk_ratio(over_rows, by_rows.variance(auc), trust(auc, by_rows.size() / design_effect));
    let scale = scale * design_effect * evaluation.variance_factor();
    score_interval(auc, critical_value(level, freedom), |auc| scale * by_rows.variance(auc))
}

/// How far a sample of this `size` can be believed about its own variance, from 0 to 1. That rests on the rows that
/// are ranked out of place, of which there are about 4·θ·(1 − θ)·size.
pub fn trust(estimate: f64, size: f64) -> f64 {
    /// By simulation, from 10 to 100 rare rows.
    const PRIOR_ROWS: f64 = 1.5;
    let rows = 4.0 * estimate * (1.0 - estimate) * size;
    rows / (rows + PRIOR_ROWS)
}

/// The ratio of the variance that was `found` to the one `expected`. If it is under 1, it is shrunk towards 1.
pub fn shrunk_ratio(found: f64, expected: f64, trust: f64) -> f64 {
    let ratio = if expected > 0.0 || found.is_nan() { found / expected } else { 1.0 };
    if ratio > 1.0 { ratio } else { trust * ratio + (1.0 - trust) }
}

/// The variance that an AUC has in the model of Hanley and McNeil (1982), in the symmetric form of Newcombe (2006).
/// It holds the size of the class and of the rest, for each area that is averaged.
pub struct HanleyMcNeil(Vec<[f64; 2]>);

impl HanleyMcNeil {
    pub fn new(evaluation: &Evaluation, size: fn(&ClassSize) -> f64) -> Self {
        let (sizes, total) = (evaluation.present().map(size), evaluation.present().map(size).sum::<f64>());
        let areas = if evaluation.predictions.classes.positive.is_some() { 1 } else { usize::MAX };
        Self(sizes.map(|own| [own, total - own]).take(areas).collect())
    }

    pub fn variance(&self, auc: f64) -> f64 {
        let shape = (1.0 - auc) / (2.0 - auc) + auc / (1.0 + auc);
        let of_area =
            |[m, n]: &[f64; 2]| auc * (1.0 - auc) * (1.0 + (m.midpoint(*n) - 1.0) * shape) / (m * n);
        self.0.iter().map(of_area).sum::<f64>() / (self.0.len() as f64).powi(2)
    }

    /// That of the smaller side, or of a class that would say as much as all the areas.
    fn size(&self) -> f64 {
        (self.0.len() as f64).powi(2) / self.0.iter().map(|[m, n]| 1.0 / m.min(*n)).sum::<f64>()
    }
}
