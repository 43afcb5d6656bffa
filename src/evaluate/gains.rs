//! The gains table: how many of the positive rows each part of the ranking holds.

use super::operating_points::{OperatingPoint, TopCut};
use super::proportions::{BinomialTrial, Estimate};
use super::ranked_cases::RankedCases;
use super::{IntervalMethod, Metric, warnings};
use crate::base::{Job, Result};
use crate::report::{Report, Table};

pub struct GainsAnalysis<'a> {
    pub positive: &'a str,
    rows: f64,
    pub prevalence: f64,
    pub points: Vec<OperatingPoint>,
    /// For each bin, from the highest scores down: its lowest score, and the share of the positive rows down to there.
    pub bins: Vec<(f64, Estimate)>,
    /// The Kolmogorov-Smirnov statistic: the largest difference between the classes' distributions of scores.
    pub ks: f64,
    pub gini: Estimate,
}

impl<'a> GainsAnalysis<'a> {
    /// The bins have equal weights, so tied rows may be shared between them.
    pub fn new(ranked: &RankedCases<'a>, bins: usize, level: f64, job: &Job) -> Result<Self> {
        let (evaluation, points) = (ranked.evaluation, ranked.operating_points());
        let positives: Vec<_> = ranked.cases.iter().filter(|(case, _)| case.positive).collect();
        let bin = |number: usize| {
            let cut = TopCut::new(&points, points[0].counts.total() * (number as f64 / bins as f64));
            let trials = positives.iter().map(|&&(case, row)| BinomialTrial {
                row,
                share: 1.0,
                success: cut.share_of(case.score),
            });
            Ok((cut.score, evaluation.proportion(trials, level)))
        };
        let metrics = evaluation.metrics_with(IntervalMethod::Score, level, |_| {});
        let caveats = [
            warnings::below_chance(evaluation, &metrics, "these scores"),
            warnings::shifted_folds(&metrics, "the gains"),
        ];
        caveats.into_iter().flatten().for_each(|caveat| job.warn(caveat));
        let [value, low, high] =
            [Metric::Auc, Metric::AucLow, Metric::AucHigh].map(|auc| 2.0 * metrics.get(auc) - 1.0);
        Ok(Self {
            positive: ranked.positive(),
            rows: evaluation.rows(),
            prevalence: points[0].counts.prevalence(),
            bins: job.map(1..=bins, bin)?,
            ks: points
                .iter()
                .map(|point| (point.counts.recall() - point.counts.fpr()).abs())
                .fold(0.0, f64::max),
            gini: Estimate { value, low, high },
            points,
        })
    }

    pub fn report(&self) -> Report {
        let mut report = Report::new()
            .with_value("rows", self.rows)
            .with_value("positive", self.positive)
            .with_value("prevalence", self.prevalence)
            .with_value("ks", self.ks);
        self.gini.named("gini").into_iter().for_each(|(name, value)| report.put(&name, value));
        let (count, captures) = (self.bins.len() as f64, || self.bins.iter().map(|&(_, capture)| capture));
        let shares = || (1..=self.bins.len()).map(|number| number as f64 / count);
        let lifts = || {
            captures()
                .scan(0.0, |before, own| Some((own.value - std::mem::replace(before, own.value)) * count))
        };
        let mut table = Table::new()
            .with_column("bin", 1..=self.bins.len())
            .keyed()
            .with_column("top", shares())
            .with_column("threshold", self.bins.iter().map(|&(score, _)| score))
            .with_column("prevalence", lifts().map(|lift| lift * self.prevalence))
            .with_column("lift", lifts())
            .with_column("cumulative_lift", captures().zip(shares()).map(|(own, share)| own.value / share));
        Estimate::put_columns(&mut table, ["capture", "low", "high"], captures());
        report.with_table("gains", table.in_full())
    }
}
