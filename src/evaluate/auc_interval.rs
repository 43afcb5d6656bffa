//! The confidence interval of the AUC.
//!
//! With few minority rows, a sample that overestimates the AUC also has a small DeLong variance, so the Wald interval
//! fails just when it is narrowest. This one inverts a score test instead. The variance as a function of the AUC has
//! Hanley and McNeil's form, and only its scale is estimated from the rows.

use super::Metric;
use super::evaluation::{ClassSize, Evaluation};
use super::inference::{critical_value, mean, score_interval};
use super::metrics::MetricValues;
use super::options::IntervalMethod;
use super::pass::{AucPairs, TestPass};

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
    let variance = |pairs, of: &dyn Fn(&TestPass) -> f64| {
        let ranked = evaluation.passes.iter().filter(|pass| !pass.is_all_tied(pairs));
        mean(ranked.map(|pass| evaluation.fraction_tested(pass) * of(pass)))
    };
    if method == IntervalMethod::DeLong {
        let standard_error = variance(AucPairs::Pooled, &|pass| pass.auc_variance(AucPairs::Pooled)).sqrt();
        let pooled = Some(metrics.get(Metric::PooledAuc)).filter(|pooled| !pooled.is_nan()).unwrap_or(auc);
        return [-1.0, 1.0].map(|side| {
            (pooled + side * critical_value(level, f64::INFINITY) * standard_error).clamp(0.0, 1.0)
        });
    }
    let by_rows = HanleyMcNeil::new(evaluation, ClassSize::effective_rows);
    let over_rows = variance(AucPairs::SameFold, &|pass| pass.auc_variance(AucPairs::SameFold));
    let (mut design_effect, mut df) = (1.0, f64::INFINITY);
    if evaluation.is_clustered {
        let by_groups = HanleyMcNeil::new(evaluation, ClassSize::effective_groups);
        let over_groups = variance(AucPairs::SameFold, &|pass| {
            pass.variance(pass.influence(AucPairs::SameFold), evaluation.groups())
        });
        // The design effect is shrunk towards its value for perfectly correlated groups.
        let (worst, observed) = (by_groups.variance(0.5) / by_rows.variance(0.5), over_groups / over_rows);
        let weight = credibility(auc, by_groups.size());
        design_effect = if observed > 0.0 {
            observed.max(observed.powf(weight) * worst.powf(1.0 - weight))
        } else {
            worst
        };
        df = if over_groups.is_nan() { f64::NAN } else { evaluation.df() };
    }
    let scale =
        shrunk_ratio(over_rows, by_rows.variance(auc), credibility(auc, by_rows.size() / design_effect));
    let scale = scale * design_effect * evaluation.variance_factor();
    score_interval(auc, critical_value(level, df), |auc| scale * by_rows.variance(auc))
}

/// The weight, from 0 to 1, to give the variance estimated from a sample of this `size`. That estimate depends on the
/// misranked rows, of which there are about 4·θ·(1 − θ)·size.
pub fn credibility(estimate: f64, size: f64) -> f64 {
    /// Chosen by simulation, with 10 to 100 minority rows.
    const PRIOR_ROWS: f64 = 1.5;
    let rows = 4.0 * estimate * (1.0 - estimate) * size;
    rows / (rows + PRIOR_ROWS)
}

/// The ratio of the `observed` variance to the `expected` one. A ratio under 1 is shrunk towards 1.
pub fn shrunk_ratio(observed: f64, expected: f64, credibility: f64) -> f64 {
    let ratio = if expected > 0.0 || observed.is_nan() { observed / expected } else { 1.0 };
    if ratio > 1.0 { ratio } else { credibility * ratio + (1.0 - credibility) }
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

    /// The size of the smaller class or, for several areas, the class size that is as informative as their mean.
    fn size(&self) -> f64 {
        (self.0.len() as f64).powi(2) / self.0.iter().map(|[m, n]| 1.0 / m.min(*n)).sum::<f64>()
    }
}
