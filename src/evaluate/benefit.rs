//! The decision curve (Vickers and Elkin, 2006).
//!
//! Whoever acts from the probability t up values a false positive at t/(1 − t) true positives. The net benefit is the true
//! positives less the false ones at that rate, per row.

use super::ScoredRow;
use super::evaluation::ClassSize;
use super::proportions::Estimate;
use super::ranked_cases::RankedCases;
use crate::base::{Job, Result};
use crate::report::{Report, Table};

pub struct DecisionCurve<'a> {
    pub positive: &'a str,
    rows: f64,
    pub prevalence: f64,
    pub points: Vec<NetBenefit>,
}

pub struct NetBenefit {
    /// The probability from which a row is flagged.
    pub at: f64,
    /// The share of the rows that are.
    flagged: f64,
    pub model: Estimate,
    pub flag_all: f64,
}

impl<'a> DecisionCurve<'a> {
    /// The cases are ranked by their probabilities. Without `thresholds`, it takes round ones that span those.
    pub fn new(ranked: &RankedCases<'a>, thresholds: Vec<f64>, level: f64, job: &Job) -> Result<Self> {
        let (evaluation, cases) = (ranked.evaluation, &ranked.cases);
        let (total, prevalence) = (evaluation.weight(), evaluation.prevalence());
        let point = |at: f64| {
            let odds = at / (1.0 - at);
            let gain =
                |case: &ScoredRow| f64::from(case.score >= at) * if case.positive { 1.0 } else { -odds };
            let mean = |of: &dyn Fn(&ScoredRow) -> f64| {
                cases.iter().map(|(case, _)| case.weight * of(case)).sum::<f64>() / total
            };
            let value = mean(&gain) + 0.0;
            // One more flagged row of each class, as these rows may have none by chance.
            let extra = |(class, size): (usize, &ClassSize)| {
                let is_positive = Some(class) == evaluation.predictions.classes.positive;
                (size.unit_weight() * if is_positive { 1.0 } else { odds }).powi(2)
            };
            let squares = evaluation.squared_sums(cases.iter().map(|(case, row)| (*row, gain(case) - value)))
                + evaluation
                    .class_sizes
                    .iter()
                    .enumerate()
                    .filter(|(_, size)| size.weight > 0.0)
                    .map(extra)
                    .sum::<f64>();
            let standard_error = (evaluation.variance_factor() * squares).sqrt() / total;
            Ok(NetBenefit {
                at,
                flagged: mean(&|case| f64::from(case.score >= at)),
                model: Estimate::around(value, evaluation.critical_value(level) * standard_error),
                flag_all: prevalence - (1.0 - prevalence) * odds,
            })
        };
        let thresholds = if thresholds.is_empty() {
            round_thresholds(cases[cases.len() / 100].0.score)
        } else {
            thresholds
        };
        Ok(Self {
            positive: ranked.positive(),
            rows: evaluation.rows(),
            prevalence,
            points: job.map(thresholds, point)?,
        })
    }

    pub fn report(&self) -> Report {
        let column = |of: fn(&NetBenefit) -> f64| self.points.iter().map(of);
        let mut table = Table::new()
            .with_column("at", column(|own| own.at))
            .keyed()
            .with_column("flagged", column(|own| own.flagged));
        Estimate::put_columns(
            &mut table,
            ["net_benefit", "low", "high"],
            self.points.iter().map(|own| own.model),
        );
        table.put("flag_all", column(|own| own.flag_all));
        table.put("flag_none", column(|_| 0.0));
        Report::new()
            .with_value("rows", self.rows)
            .with_value("positive", self.positive)
            .with_value("prevalence", self.prevalence)
            .with_table("benefit", table.in_full())
    }
}

/// Up to 19 multiples of a round step, which reach about as far as the probability `top`.
fn round_thresholds(top: f64) -> Vec<f64> {
    const PER_UNIT: [f64; 8] = [5000.0, 2000.0, 1000.0, 500.0, 200.0, 100.0, 50.0, 20.0];
    let per_unit = PER_UNIT.into_iter().find(|per_unit| top * per_unit <= 19.0).unwrap_or(20.0);
    (1..=((top * per_unit).ceil() as usize).clamp(5, 19)).map(|step| step as f64 / per_unit).collect()
}
