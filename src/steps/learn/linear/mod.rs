//! Linear classifiers, g(x) = wᵀx + w₀. They differ in how they are trained, and share what they learn.

mod bias;
mod coefficients;
mod coordinates;
mod elastic_net;
mod hessian;
mod lbfgs;
pub mod lda;
pub mod least_squares;
mod likelihood;
pub mod linear_svm;
pub mod logistic;
mod newton;
pub mod perceptron;
#[cfg(test)]
mod tests;

use super::linear_model::LinearModel;
use super::multiclass::{MulticlassPlan, Subproblem};
use super::scoring::as_matrix;
use super::{AdditiveScore, Classifier, PairOutputs, ProblemShape, ReportContext, TrainingSummary};
use crate::base::wording::counted;
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Centre, DesignMatrix, LinearLayer, Row, Rows};
use crate::data::{Features, TrainingSet};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedLinear, inconsistent, require};
use crate::report::{Report, Table};
use coefficients::SamplingError;

pub struct LinearClassifier {
    pub model: LinearModel,
    pub training: TrainingSummary,
    gives_log_odds: bool,
    sampling_error: Option<SamplingError>,
}

/// A problem's coefficients, as a [`DesignMatrix`] lays them out.
type LinearFit = (Vec<f64>, TrainingSummary);

impl LinearClassifier {
    /// Trains each of the plan's problems on rows that are centred on `centre`.
    fn train(
        plan: MulticlassPlan,
        set: &TrainingSet,
        centre: Centre,
        job: &Job,
        train: impl Fn(&DesignMatrix, &Subproblem, &Job) -> Result<LinearFit> + Sync,
    ) -> Result<Self> {
        let (matrix, together) = (set.features.matrix(), plan.outputs_together());
        let (hyperplane_bytes, bytes_per_row) =
            (8.0 * (1 + centre.width()) as f64, (156 + 40 * together) as f64);
        plan.check_memory(3.0 * hyperplane_bytes, job)?;
        let working = bytes_per_row * set.rows() as f64 + 16.0 * together as f64 * hyperplane_bytes;
        job.check_memory(working, &format!("training {}", counted(together, "discriminant")))?;
        let solved = plan.solve(set, bytes_per_row, job, |problem, job| {
            let design = DesignMatrix::new(matrix, &problem.rows, &centre, job)?;
            job.with_a_thread_awake(|| train(&design, problem, job))
        })?;
        let (coefficients, summaries): (Vec<_>, Vec<_>) = solved.into_iter().unzip();
        let coefficients = coefficients.concat();
        if !coefficients.iter().all(|weight| weight.is_finite()) {
            return Err(overflow());
        }
        let model = LinearModel { plan, layer: LinearLayer::from_coefficients(centre, &coefficients) };
        Ok(Self {
            model,
            training: TrainingSummary::total(summaries),
            gives_log_odds: false,
            sampling_error: None,
        })
    }
}

fn overflow() -> Error {
    Error::data("the learner's sums overflow")
        .with_remedy("put `standardize` before it, and check `c=` and the rows' weights")
}

fn restore(state: LearnerState, shape: ProblemShape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Linear(saved) = state else { return Err(inconsistent()) };
    let linear = LinearClassifier::restore(saved)?;
    require(linear.model.is_valid_for(shape))?;
    require(linear.sampling_error.as_ref().is_none_or(|error| error.is_valid_for(&linear.model)))?;
    Ok(Box::new(linear))
}

impl Persist for LinearClassifier {
    type Saved = SavedLinear;

    fn save(&self) -> SavedLinear {
        SavedLinear {
            planes: self.model.save(),
            training: self.training.save(),
            gives_log_odds: self.gives_log_odds,
            sampling_error: self.sampling_error.as_ref().map(SamplingError::save),
        }
    }

    fn restore(saved: SavedLinear) -> Result<Self> {
        Ok(Self {
            model: LinearModel::restore(saved.planes)?,
            training: TrainingSummary::restore(saved.training)?,
            gives_log_odds: saved.gives_log_odds,
            sampling_error: saved.sampling_error.map(SamplingError::restore).transpose()?,
        })
    }
}

impl AdditiveScore for LinearClassifier {
    fn add_terms(&self, row: Row, factor: f64, owners: &[usize], sums: &mut [f64]) {
        let (layer, weights) = (&self.model.layer, self.model.layer.weights.as_slice().unwrap_or_default());
        row.for_each_pair(layer.centre.row(), |column, x, centre| {
            sums[owners[column]] += factor * ((x - centre) * weights[column])
        });
    }

    /// The terms are linear, so the centred rows are summed first.
    fn add_terms_of_rows(
        &self,
        matrix: &Rows,
        first: usize,
        factors: &[f64],
        owners: &[usize],
        sums: &mut [f64],
        job: &Job,
    ) {
        let (layer, mut total) = (&self.model.layer, vec![0.0; matrix.width()]);
        job.simd.vectorized(
            #[inline(always)]
            || {
                for (row, factor) in (first..).zip(factors) {
                    match (matrix.row(row), layer.centre.row()) {
                        (Row::Dense(row), Row::Dense(centre)) => {
                            for (sum, (x, centre)) in total.iter_mut().zip(row.iter().zip(centre)) {
                                *sum += factor * (x - centre);
                            }
                        }
                        (row, centre) => row.for_each_pair(centre, |column, x, centre| {
                            total[column] += factor * (x - centre)
                        }),
                    }
                }
            },
        );
        owners
            .iter()
            .zip(total.iter().zip(&layer.weights))
            .for_each(|(&owner, (x, weight))| sums[owner] += x * weight);
    }
}

impl Classifier for LinearClassifier {
    fn additive(&self) -> Option<&dyn AdditiveScore> {
        Some(self)
    }

    fn score(&self, features: &Features, _: &[usize], pairs: PairOutputs, job: &Job) -> Result<Scores> {
        let mut scores = self.model.score(features.matrix(), pairs, job)?;
        if self.gives_log_odds {
            self.model.plan.as_log_odds(scores.values.view_mut());
        }
        Ok(scores)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, _: &Job) -> Result<()> {
        self.model.score_row(row, scores, scratch);
        if self.gives_log_odds {
            self.model.plan.as_log_odds(as_matrix(scores));
        }
        Ok(())
    }

    fn gives_log_odds(&self) -> bool {
        self.gives_log_odds && self.model.plan.has_odds()
    }

    fn votes(&self) -> bool {
        self.model.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        self.model.cost_per_row()
    }

    fn report_values(&self, report: &mut Report) {
        self.training.report(report);
        self.model.report_values(report);
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        self.model.report_details(context, Table::new(), report, job)?;
        if self.sampling_error.is_some() || (self.gives_log_odds && self.model.plan.classes == 2) {
            coefficients::report(&self.model, self.sampling_error.as_ref(), context, report, job)?;
        }
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::Linear(self.save())
    }
}
