//! The costs of the cases that are being evaluated.

use super::{CostMatrix, Costs, ErrorCosts, checked_cost};
use crate::base::{Error, Result};
use crate::evaluate::Predictions;
use crate::evaluate::cases::EvaluatedCase;
use crate::evaluate::metrics::MetricTotals;
use crate::report::Report;

pub struct CaseCosts {
    pub stated: Costs,
    /// A cost that a column gives is its mean here, over the rows that could have that error.
    pub errors: ErrorCosts,
    /// If a column gives any: each row's cost of being wrong, as a multiple of that in `errors`.
    factors: Option<Vec<f64>>,
    /// In the order of the evaluation's classes.
    matrix: Option<CostMatrix>,
}

impl CaseCosts {
    /// `classes` are those that the cases' numbers stand for.
    pub fn new(
        stated: &Costs,
        predictions: &Predictions,
        classes: &[&str],
        cases: impl Iterator<Item = EvaluatedCase> + Clone,
    ) -> Result<Self> {
        let matrix = stated.matrix().map(|matrix| matrix.for_classes(classes)).transpose()?;
        let plain = Self { stated: stated.clone(), errors: stated.errors(), factors: None, matrix };
        let Some(name) = stated.columns().next() else { return Ok(plain) };
        let metadata = &predictions.metadata;
        let columns = stated.columns_in(metadata.columns_for(name)?)?;
        let side = |case: EvaluatedCase| usize::from(Some(case.truth()) == predictions.classes.positive);
        let (mut own, mut sums) = (vec![1.0; metadata.rows], [[0.0; 2]; 2]);
        for case in cases.clone() {
            let row = case.row();
            if let Some(column) = &columns[side(case)] {
                own[row] = checked_cost(column.value(row), column.name(), metadata.user_row(row))?;
            }
            let [weight, sum] = sums[side(case)];
            sums[side(case)] = [weight + metadata.weight(row), sum + metadata.weight(row) * own[row]];
        }
        let means = sums.map(|[weight, sum]| if sum > 0.0 { sum / weight } else { 1.0 });
        if !means.iter().all(|mean| mean.is_finite()) {
            return Err(Error::data("the sum of the rows' costs overflows").with_remedy("use a larger unit"));
        }
        let mut factors = vec![1.0; metadata.rows];
        cases.for_each(|case| factors[case.row()] = own[case.row()] / means[side(case)]);
        let ErrorCosts { fn_cost, fp_cost, prevalence } = plain.errors;
        let errors = ErrorCosts { fn_cost: fn_cost * means[1], fp_cost: fp_cost * means[0], prevalence };
        Ok(Self { errors, factors: Some(factors), ..plain })
    }

    pub fn factors(&self) -> Option<&[f64]> {
        self.factors.as_deref()
    }

    pub fn has_matrix(&self) -> bool {
        self.matrix.is_some()
    }

    pub fn expected_loss(&self, totals: &MetricTotals) -> f64 {
        match (&self.matrix, totals.costed_counts) {
            (Some(matrix), _) => (&totals.confusion.0 * &matrix.cells).sum() / totals.confusion.0.sum(),
            (None, Some(costed)) => self.errors.loss_of([costed.fp, costed.fn_], totals.counts),
            (None, None) => self.errors.expected_loss(totals.counts),
        }
    }

    /// The lowest expected loss of giving every row the same label.
    pub fn baseline_loss(&self, totals: &MetricTotals) -> f64 {
        let losses = match (&self.matrix, totals.costed_counts) {
            (Some(matrix), _) => {
                let shares = totals.confusion.0.sum_axis(ndarray::Axis(1)) / totals.confusion.0.sum();
                matrix.cells.columns().into_iter().map(|costs| (&costs * &shares).sum()).collect()
            }
            (None, Some(costed)) => [[0.0, costed.rows()], [costed.fp + costed.tn, 0.0]]
                .map(|errors| self.errors.loss_of(errors, totals.counts))
                .to_vec(),
            (None, None) => self.errors.baselines(totals.counts.prevalence()).to_vec(),
        };
        losses.into_iter().fold(f64::NAN, f64::min)
    }

    /// What a `case` costs, if without a matrix an error in its class costs `error_cost`.
    pub fn loss(&self, case: EvaluatedCase, error_cost: f64) -> f64 {
        match &self.matrix {
            Some(matrix) => matrix.cells[[case.truth(), case.label()]],
            None => {
                f64::from(case.is_wrong()) * error_cost * self.factors().map_or(1.0, |all| all[case.row()])
            }
        }
    }

    /// With a matrix, the most by which the label can change the cost of a row of this class.
    pub fn spread(&self, class: usize) -> Option<f64> {
        let costs = self.matrix.as_ref()?.cells.row(class);
        Some(
            costs.fold(0.0, |most, cost| cost.max(most))
                - costs.fold(f64::MAX, |least, cost| cost.min(least)),
        )
    }

    pub fn report(&self, report: &mut Report) {
        match &self.matrix {
            Some(matrix) => report.put_table("costs", matrix.table()),
            None => self.stated.report(report),
        }
    }
}
