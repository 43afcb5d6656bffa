//! The costs of a false negative and a false positive, and the expected loss.

use crate::compute::odds::log_odds;
use crate::evaluate::Counts;

#[derive(Clone, Copy, PartialEq)]
pub struct ErrorCosts {
    pub fn_cost: f64,
    pub fp_cost: f64,
    /// The prevalence where the model will be used, if it differs from the data's.
    pub prevalence: Option<f64>,
}

impl ErrorCosts {
    pub const EQUAL: Self = Self { fn_cost: 1.0, fp_cost: 1.0, prevalence: None };

    pub fn is_valid(self) -> bool {
        [self.fn_cost, self.fp_cost].iter().all(|cost| (0.0..f64::INFINITY).contains(cost))
            && self.fn_cost.max(self.fp_cost) > 0.0
            && self.prevalence.is_none_or(|prevalence| prevalence > 0.0 && prevalence < 1.0)
    }

    /// The mean cost per row: fn_cost·p₊·(1 − sensitivity) + fp_cost·p₋·FPR.
    pub fn expected_loss(self, counts: Counts) -> f64 {
        self.loss_of([counts.fp, counts.fn_], counts)
    }

    /// The mean cost of so many false positives and false negatives, among rows that have these `counts`.
    pub fn loss_of(self, [fp, fn_]: [f64; 2], counts: Counts) -> f64 {
        let (false_negatives, false_positives) = match self.prevalence {
            Some(prevalence) => {
                (prevalence * (fn_ / counts.rows()), (1.0 - prevalence) * (fp / (counts.fp + counts.tn)))
            }
            None => (fn_ / counts.total(), fp / counts.total()),
        };
        self.fn_cost * false_negatives + self.fp_cost * false_positives
    }

    /// The expected losses of never and of always predicting positive. An assumed prevalence overrides the one given.
    pub fn baselines(self, prevalence: f64) -> [f64; 2] {
        let prevalence = self.prevalence.unwrap_or(prevalence);
        [self.fn_cost * prevalence, self.fp_cost * (1.0 - prevalence)]
    }

    /// The costs of a false positive and of a false negative, rescaled so that the expected loss is the mean cost over
    /// rows that have this `prevalence`.
    pub fn rescaled(self, prevalence: f64) -> [f64; 2] {
        match self.prevalence {
            Some(assumed) => {
                [self.fp_cost * (1.0 - assumed) / (1.0 - prevalence), self.fn_cost * assumed / prevalence]
            }
            None => [self.fp_cost, self.fn_cost],
        }
    }

    /// The log-odds at which predicting positive and predicting negative cost the same, for probabilities that were
    /// fitted at the `training_prevalence`.
    pub fn break_even(self, training_prevalence: f64) -> f64 {
        let shift =
            self.prevalence.map_or(0.0, |prevalence| log_odds(prevalence) - log_odds(training_prevalence));
        self.fp_cost.ln() - self.fn_cost.ln() - shift
    }

    /// The costs and any assumed prevalence, under their report keys.
    pub fn values(self) -> impl Iterator<Item = (&'static str, f64)> {
        let assumed = self.prevalence.map(|prevalence| ("assumed_prevalence", prevalence));
        [("fn_cost", self.fn_cost), ("fp_cost", self.fp_cost)].into_iter().chain(assumed)
    }
}
