//! Labels of least expected cost, where no one threshold gives them: rows have their own costs, or there is a matrix for
//! more than two classes.

use ndarray::{Array2, ArrayView1};

use super::Decision;
use crate::base::{Error, Result};
use crate::data::{Classes, Data};
use crate::evaluate::{Costs, Scores, checked_cost};

/// Whether the labels for these `costs` come from the probabilities.
pub fn weighs_costs(costs: &Costs) -> bool {
    costs.columns().next().is_some() || costs.matrix().is_some_and(|matrix| matrix.cells.nrows() > 2)
}

impl Decision {
    pub fn weighs_costs(&self) -> bool {
        self.costs.as_ref().is_some_and(weighs_costs)
    }

    /// By how much a row's log odds exceed those at which its own two costs break even.
    pub fn margin(&self, score: f64, [fp_cost, fn_cost]: [f64; 2]) -> f64 {
        let margin = self.link.log_odds(score) - self.threshold - (fp_cost.ln() - fn_cost.ln());
        // It is NaN if neither error costs anything.
        if margin.is_nan() { f64::MIN } else { margin.clamp(f64::MIN, f64::MAX) }
    }

    /// With a matrix, the first label of least expected cost.
    pub fn cheapest_label(&self, probabilities: ArrayView1<f64>) -> Option<usize> {
        let costs = self.expected_costs(probabilities)?.enumerate();
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(label, _)| label)
    }

    fn expected_costs(&self, probabilities: ArrayView1<f64>) -> Option<impl Iterator<Item = f64>> {
        let cells = &self.costs.as_ref()?.matrix()?.cells;
        let of_label =
            move |label| cells.column(label).iter().zip(probabilities).map(|(cost, p)| cost * p).sum();
        Some((0..cells.ncols()).map(of_label))
    }

    /// If it [weighs costs](Self::weighs_costs): values that give its labels as scores would, with a threshold of 0. The
    /// `scores` are those of some `rows` of the `data`, and NaN for any that was not scored.
    pub fn cost_scores(&self, scores: &Scores, data: &Data, rows: &[usize]) -> Result<Option<Array2<f64>>> {
        let Some(costs) = self.costs.as_ref().filter(|costs| weighs_costs(costs)) else { return Ok(None) };
        let (columns, mut all) = (costs.columns_in(data)?, scores.values.clone());
        for (at, mut own) in all.rows_mut().into_iter().enumerate().filter(|(_, own)| !own[0].is_nan()) {
            if own.len() > 1 {
                let probabilities = scores.probabilities.as_ref();
                let costs = probabilities.and_then(|all| self.expected_costs(all.row(at)));
                let costs =
                    costs.ok_or_else(|| Error::internal("the costs have no probabilities to weigh"))?;
                own.iter_mut().zip(costs).for_each(|(own, cost)| *own = -cost);
                continue;
            }
            let [fp_cost, fn_cost] = columns.each_ref().map(|column| match column {
                Some(column) => checked_cost(column.value(rows[at]), column.name(), data.user_row(rows[at])),
                None => Ok(1.0),
            });
            own[0] = match fp_cost.and_then(|fp_cost| Ok([fp_cost, fn_cost?])) {
                // A row of weight 0 was set aside.
                Err(_) if data.weight(rows[at]) == 0.0 => f64::NAN,
                costs => self.margin(own[0], costs?),
            };
        }
        Ok(Some(all))
    }

    /// The labels that its [`cost_scores`](Self::cost_scores) give.
    pub fn cost_labels(
        &self,
        scores: &Scores,
        classes: &Classes,
        data: &Data,
        rows: &[usize],
    ) -> Result<Option<Vec<Option<u32>>>> {
        let label = |own: ArrayView1<f64>| (!own[0].is_nan()).then(|| classes.label(own, 0.0) as u32);
        Ok(self.cost_scores(scores, data, rows)?.map(|all| all.rows().into_iter().map(label).collect()))
    }
}
