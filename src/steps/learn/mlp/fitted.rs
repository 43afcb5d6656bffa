//! Trained networks. They score in `f64`, a row at a time, so a row's score does not depend on its batch.

use super::network::Activation;
use crate::base::{Job, Result, SimdLevel};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{LinearLayer, Row};
use crate::data::Features;
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, SavedActivation, SavedMlp, inconsistent, require};
use crate::report::Report;
use crate::steps::learn::multiclass::MulticlassPlan;
use crate::steps::learn::scoring::as_matrix;
use crate::steps::learn::{Classifier, PairOutputs, ProblemShape, ReportContext, TrainingSummary};

pub struct MlpModel {
    pub plan: MulticlassPlan,
    pub activation: Activation,
    /// The hidden and the output layer, for each of the plan's problems.
    pub networks: Vec<[LinearLayer; 2]>,
    pub training: TrainingSummary,
}

pub fn restore(state: LearnerState, shape: ProblemShape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::Mlp(saved) = state else { return Err(inconsistent()) };
    let is_valid = |MlpModel { plan, networks, .. }: &MlpModel| {
        let layers_fit = |[hidden, output]: &[LinearLayer; 2]| {
            hidden.is_valid_for(shape.width, hidden.outputs())
                && output.is_valid_for(hidden.outputs(), plan.outputs_together())
        };
        plan.is_valid_for(shape.classes)
            && networks.len() * plan.outputs_together() == plan.outputs()
            && networks.iter().all(layers_fit)
    };
    let fitted = MlpModel::restore(saved)?;
    require(is_valid(&fitted))?;
    Ok(Box::new(fitted))
}

impl Persist for MlpModel {
    type Saved = SavedMlp;

    fn save(&self) -> SavedMlp {
        SavedMlp {
            plan: self.plan.save(),
            activation: self.activation.save(),
            networks: self.networks.iter().map(|layers| layers.each_ref().map(LinearLayer::save)).collect(),
            training: self.training.save(),
        }
    }

    fn restore(saved: SavedMlp) -> Result<Self> {
        let layers =
            |[hidden, output]: [_; 2]| Ok([LinearLayer::restore(hidden)?, LinearLayer::restore(output)?]);
        Ok(Self {
            plan: MulticlassPlan::restore(saved.plan)?,
            activation: Activation::restore(saved.activation)?,
            networks: saved.networks.into_iter().map(layers).collect::<Result<_>>()?,
            training: TrainingSummary::restore(saved.training)?,
        })
    }
}

impl Persist for Activation {
    type Saved = SavedActivation;

    fn save(&self) -> SavedActivation {
        match *self {
            Self::Relu => SavedActivation::Relu,
            Self::Tanh => SavedActivation::Tanh,
            Self::Logistic => SavedActivation::Logistic,
        }
    }

    fn restore(saved: SavedActivation) -> Result<Self> {
        Ok(match saved {
            SavedActivation::Relu => Self::Relu,
            SavedActivation::Tanh => Self::Tanh,
            SavedActivation::Logistic => Self::Logistic,
        })
    }
}

pub fn forward(
    level: SimdLevel,
    activation: Activation,
    [hidden, output]: &[LinearLayer; 2],
    row: Row,
    out: &mut [f64],
    units: &mut Vec<f64>,
) {
    units.resize(hidden.outputs(), 0.0);
    hidden.apply(level, row, units);
    units.iter_mut().for_each(|unit| *unit = activation.of(*unit));
    output.apply(level, Row::Dense(units), out);
}

impl MlpModel {
    fn outputs(&self, level: SimdLevel, row: Row, outputs: &mut [f64], units: &mut Vec<f64>) {
        for (layers, out) in self.networks.iter().zip(outputs.chunks_mut(self.plan.outputs_together())) {
            forward(level, self.activation, layers, row, out, units);
        }
    }
}

impl Classifier for MlpModel {
    fn score(&self, features: &Features, _: &[usize], pairs: PairOutputs, job: &Job) -> Result<Scores> {
        let level = job.simd;
        let mut scores = self.plan.score_rows(features.rows(), pairs, job, |row, out, units| {
            self.outputs(level, features.row(row), out, units)
        })?;
        self.plan.as_log_odds(scores.values.view_mut());
        Ok(scores)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, _: &Job) -> Result<()> {
        let level = scratch.level;
        self.plan.score_row(scores, scratch, |out, units| self.outputs(level, row, out, units));
        self.plan.as_log_odds(as_matrix(scores));
        Ok(())
    }

    fn gives_log_odds(&self) -> bool {
        self.plan.has_odds()
    }

    fn votes(&self) -> bool {
        self.plan.votes()
    }

    fn cost_per_row(&self) -> f64 {
        self.networks.iter().flatten().map(|layer| layer.weights.len() as f64).sum()
    }

    fn report_values(&self, report: &mut Report) {
        self.training.report(report);
        let layers = self.networks.iter().flatten();
        report.put("parameters", layers.map(|layer| layer.weights.len() + layer.outputs()).sum::<usize>());
    }

    fn report_details(&self, _: &ReportContext, _: &mut Report, _: &Job) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::Mlp(self.save())
    }
}
