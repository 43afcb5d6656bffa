//! Linear classifiers, g(x) = wᵀx + w₀. They differ in how they are trained, and share what they learn.

mod bias;
mod coordinates;
mod hessian;
pub mod least_squares;
pub mod linear_svm;
pub mod logistic;
mod newton;
pub mod perceptron;
#[cfg(test)]
mod tests;

use super::linear_model::LinearModel;
use super::multiclass::{MulticlassPlan, Problem};
use super::tally::as_matrix;
use super::{Classifier, Legend, Pairs, Shape, Training};
use crate::base::wording::counted;
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Centre, Design, Layer};
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedLinear, inconsistent, require};
use crate::report::{Report, Table};

pub struct Linear {
    pub planes: LinearModel,
    pub training: Training,
    gives_log_odds: bool,
}

/// A problem's planes, as a [`Design`] lays them out.
type Trained = (Vec<f64>, Training);

impl Linear {
    /// Trains each of the plan's problems on rows that are measured from `centre`.
    fn train(
        plan: MulticlassPlan,
        set: &TrainingSet,
        centre: Centre,
        job: &Job,
        train: impl Fn(&Design, &Problem, &Job) -> Result<Trained> + Sync,
    ) -> Result<Self> {
        let (matrix, together) = (set.features.matrix(), plan.outputs_together());
        let (plane_bytes, bytes_a_row) = (8.0 * (1 + centre.width()) as f64, (140 + 40 * together) as f64);
        plan.check_memory(3.0 * plane_bytes, job)?;
        let working = bytes_a_row * set.rows() as f64 + 16.0 * together as f64 * plane_bytes;
        job.check_memory(working, &format!("training {}", counted(together, "discriminant")))?;
        let solved = plan.solve(set, bytes_a_row, job, |problem, job| {
            train(&Design::new(matrix, &problem.rows, &centre, job)?, problem, job)
        })?;
        let (planes, trainings): (Vec<_>, Vec<_>) = solved.into_iter().unzip();
        let planes = planes.concat();
        if !planes.iter().all(|weight| weight.is_finite()) {
            return Err(overflow());
        }
        let planes = LinearModel { plan, layer: Layer::of_planes(centre, &planes) };
        Ok(Self { planes, training: Training::total(trainings), gives_log_odds: false })
    }
}

fn overflow() -> Error {
    Error::data("the learner's sums overflow")
        .try_this("put `standardize` before it, and check `c=` and the rows' weights")
}

fn restore(state: LearnerState, shape: Shape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Linear(saved) = state else { return Err(inconsistent()) };
    let linear = Linear::restore(saved)?;
    require(linear.planes.fits(shape))?;
    Ok(Box::new(linear))
}

impl Persist for Linear {
    type Saved = SavedLinear;

    fn save(&self) -> SavedLinear {
        SavedLinear {
            planes: self.planes.save(),
            training: self.training.save(),
            gives_log_odds: self.gives_log_odds,
        }
    }

    fn restore(saved: SavedLinear) -> Result<Self> {
        Ok(Self {
            planes: LinearModel::restore(saved.planes)?,
            training: Training::restore(saved.training)?,
            gives_log_odds: saved.gives_log_odds,
        })
    }
}

impl Classifier for Linear {
    fn score(&self, features: &Features, _: &[usize], pairs: Pairs, job: &Job) -> Result<Scores> {
        let mut scores = self.planes.score(features.matrix(), pairs, job)?;
        if self.gives_log_odds {
            self.planes.plan.as_log_odds(scores.values.view_mut());
        }
        Ok(scores)
    }

    fn score_row(&self, row: &[f64], scores: &mut [f64], room: &mut RowScratch, _: &Job) -> Result<()> {
        self.planes.score_row(row, scores, room);
        if self.gives_log_odds {
            self.planes.plan.as_log_odds(as_matrix(scores));
        }
        Ok(())
    }

    fn gives_log_odds(&self) -> bool {
        self.gives_log_odds && self.planes.plan.has_odds()
    }

    fn votes(&self) -> bool {
        self.planes.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        self.planes.cost_per_row()
    }

    fn report_values(&self, report: &mut Report) {
        self.training.report(report);
        self.planes.report_values(report);
    }

    fn report_details(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        self.planes.report_details(legend, Table::new(), report, job)
    }

    fn state(&self) -> LearnerState {
        LearnerState::Linear(self.save())
    }
}
