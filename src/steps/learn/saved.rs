//! The parts that several learners have, in a model file.

use super::TrainingSummary;
use super::linear_model::LinearModel;
use super::multiclass::{MulticlassPlan, MulticlassStrategy};
use crate::base::Result;
use crate::compute::linalg::LinearLayer;
use crate::persist::{Persist, SavedPlan, SavedPlanes, SavedScheme, SavedTraining};

impl Persist for LinearModel {
    type Saved = SavedPlanes;

    fn save(&self) -> SavedPlanes {
        SavedPlanes { plan: self.plan.save(), layer: self.layer.save() }
    }

    fn restore(saved: SavedPlanes) -> Result<Self> {
        Ok(Self { plan: MulticlassPlan::restore(saved.plan)?, layer: LinearLayer::restore(saved.layer)? })
    }
}

impl Persist for MulticlassPlan {
    type Saved = SavedPlan;

    fn save(&self) -> SavedPlan {
        SavedPlan { scheme: self.strategy.save(), classes: self.classes }
    }

    fn restore(saved: SavedPlan) -> Result<Self> {
        Ok(Self { strategy: MulticlassStrategy::restore(saved.scheme)?, classes: saved.classes })
    }
}

impl Persist for MulticlassStrategy {
    type Saved = SavedScheme;

    fn save(&self) -> SavedScheme {
        match *self {
            Self::Joint => SavedScheme::Machine,
            Self::Ovr => SavedScheme::Ovr,
            Self::Ovo => SavedScheme::Ovo,
            Self::Residual => SavedScheme::Residual,
        }
    }

    fn restore(saved: SavedScheme) -> Result<Self> {
        Ok(match saved {
            SavedScheme::Machine => Self::Joint,
            SavedScheme::Ovr => Self::Ovr,
            SavedScheme::Ovo => Self::Ovo,
            SavedScheme::Residual => Self::Residual,
        })
    }
}

impl Persist for TrainingSummary {
    type Saved = SavedTraining;

    fn save(&self) -> SavedTraining {
        SavedTraining { converged: self.converged, iterations: self.iterations, objective: self.objective }
    }

    fn restore(saved: SavedTraining) -> Result<Self> {
        Ok(Self { converged: saved.converged, iterations: saved.iterations, objective: saved.objective })
    }
}
