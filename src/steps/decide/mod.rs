//! What follows the learner: how its scores become probabilities and labels. These steps see only the
//! scores that they are handed.

pub mod calibrate;
pub mod coupling;
mod curve;
mod isotonic;
mod least_cost;
mod link;
mod platt;
pub mod recalibration;
mod samples;
mod saved;
pub mod threshold;

pub use link::ProbabilityLink;
use ndarray::Array2;

use crate::compute::odds::probability;
use crate::data::Classes;
use crate::evaluate::{Costs, ScoredRow};
use crate::report::Report;
use crate::syntax::options::{Kind, Spec};

const FOLDS: Spec = Spec::new(
    "folds",
    Kind::Integer { min: 2, max: 1000, or: &[] },
    "how many inner folds give the scores that it learns from",
)
.or("5");

/// Real rows, each scored by a fit that never saw it. At least two classes occur.
pub struct OutOfFoldScores {
    pub scores: Array2<f64>,
    /// If the learner has probabilities, the scores as [`ProbabilityLink::corrected`] gives them, each by the link of its own fit.
    pub corrected: Option<Array2<f64>>,
    /// With one-vs-one, the outputs for `calibrate`, as [`coupling::of_true_classes`] gives them.
    pub pairs: Option<Array2<f64>>,
    /// The index of each row in the data.
    pub rows: Vec<usize>,
    /// The true classes, as steps number them.
    pub targets: Vec<usize>,
    pub weights: Vec<f64>,
}

impl OutOfFoldScores {
    /// One column of scores, for its class against the rest.
    fn scored_rows(&self, column: usize) -> Vec<ScoredRow> {
        let class = if self.scores.ncols() == 1 { 1 } else { column };
        let rows = self.scores.column(column).into_iter().zip(&self.targets).zip(&self.weights);
        rows.map(|((&score, &target), &weight)| ScoredRow { score, positive: target == class, weight })
            .collect()
    }
}

/// A model's fitted calibration and threshold. The default leaves the learner's scores as they are.
#[derive(Clone, Default)]
pub struct Decision {
    pub link: ProbabilityLink,
    /// With two classes, a row is predicted positive if it scores at least this. If rows have costs of their own, it
    /// is the log odds from which a row would be whose costs were 1.
    pub threshold: f64,
    /// The costs that the threshold was chosen for.
    pub costs: Option<Costs>,
    /// The threshold's expected loss on new rows, if it was estimated.
    pub validated_loss: Option<f64>,
}

impl Decision {
    pub fn is_valid_for(&self, classes: &Classes) -> bool {
        let suits = |costs: &Costs| {
            costs.matrix().map_or(classes.positive.is_some(), |own| own.is_for(&classes.names))
        };
        self.link.is_valid_for(classes) && !self.threshold.is_nan() && self.costs.as_ref().is_none_or(suits)
    }

    pub fn report_values(&self, classes: &Classes, has_probabilities: bool, report: &mut Report) {
        if !self.weighs_costs() && classes.positive.is_some() {
            report.put("threshold", self.threshold);
            if has_probabilities && self.threshold.is_finite() {
                report.put("threshold_probability", probability(self.link.log_odds(self.threshold)));
            }
        }
        self.costs.iter().for_each(|costs| costs.report(report));
        self.validated_loss.into_iter().for_each(|loss| report.put("validated_loss", loss));
    }
}
