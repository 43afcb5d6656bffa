//! The parts that several learners have, in a model file.

use super::TrainingSummary;
use super::linear_model::LinearModel;
use super::multiclass::{MulticlassPlan, MulticlassStrategy};
use crate::base::Result;
use crate::compute::linalg::LinearLayer;
use crate::persist::{Persist, SavedHyperplanes, SavedMulticlass, SavedStrategy, SavedTraining};

impl Persist for LinearModel {
    type Saved = SavedHyperplanes;

    fn save(&self) -> SavedHyperplanes {
        SavedHyperplanes { plan: self.plan.save(), layer: self.layer.save() }
    }

    fn restore(saved: SavedHyperplanes) -> Result<Self> {
        Ok(Self { plan: MulticlassPlan::restore(saved.plan)?, layer: LinearLayer::restore(saved.layer)? })
    }
}

impl Persist for MulticlassPlan {
    type Saved = SavedMulticlass;

    fn save(&self) -> SavedMulticlass {
        SavedMulticlass { scheme: self.strategy.save(), classes: self.classes }
    }

    fn restore(saved: SavedMulticlass) -> Result<Self> {
        Ok(Self { strategy: MulticlassStrategy::restore(saved.scheme)?, classes: saved.classes })
    }
}

impl Persist for MulticlassStrategy {
    type Saved = SavedStrategy;

    fn save(&self) -> SavedStrategy {
        match *self {
            Self::Joint => SavedStrategy::Machine,
            Self::Ovr => SavedStrategy::Ovr,
            Self::Ovo => SavedStrategy::Ovo,
            Self::Residual => SavedStrategy::Residual,
        }
    }

    fn restore(saved: SavedStrategy) -> Result<Self> {
        Ok(match saved {
            SavedStrategy::Machine => Self::Joint,
            SavedStrategy::Ovr => Self::Ovr,
            SavedStrategy::Ovo => Self::Ovo,
            SavedStrategy::Residual => Self::Residual,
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
