//! A decision in a model file.

use super::curve::CalibrationCurve;
use super::{Decision, ProbabilityLink};
use crate::base::Result;
use crate::evaluate::Costs;
use crate::persist::{Persist, SavedCurve, SavedDecision, SavedLink};

impl Persist for Decision {
    type Saved = SavedDecision;

    fn save(&self) -> SavedDecision {
        SavedDecision {
            link: self.link.save(),
            threshold: self.threshold,
            costs: self.costs.as_ref().map(Costs::save),
            validated_loss: self.validated_loss,
        }
    }

    fn restore(saved: SavedDecision) -> Result<Self> {
        Ok(Self {
            link: ProbabilityLink::restore(saved.link)?,
            threshold: saved.threshold,
            costs: saved.costs.map(Costs::restore).transpose()?,
            validated_loss: saved.validated_loss,
        })
    }
}

impl Persist for ProbabilityLink {
    type Saved = SavedLink;

    fn save(&self) -> SavedLink {
        match self {
            Self::Identity => SavedLink::Own,
            Self::Corrected(shifts) => SavedLink::Corrected(shifts.clone()),
            Self::Recalibrated { shifts, slope, intercepts } => SavedLink::Recalibrated {
                shifts: shifts.clone(),
                slope: *slope,
                intercepts: intercepts.clone(),
            },
            Self::Calibrated(curves) => SavedLink::Calibrated(curves.save()),
            Self::Coupled(curves) => SavedLink::Coupled(curves.save()),
        }
    }

    fn restore(saved: SavedLink) -> Result<Self> {
        Ok(match saved {
            SavedLink::Own => Self::Identity,
            SavedLink::Corrected(shifts) => Self::Corrected(shifts),
            SavedLink::Recalibrated { shifts, slope, intercepts } => {
                Self::Recalibrated { shifts, slope, intercepts }
            }
            SavedLink::Calibrated(curves) => Self::Calibrated(Vec::restore(curves)?),
            SavedLink::Coupled(curves) => Self::Coupled(Vec::restore(curves)?),
        })
    }
}

impl Persist for CalibrationCurve {
    type Saved = SavedCurve;

    fn save(&self) -> SavedCurve {
        match self.clone() {
            Self::Platt { slope, intercept } => SavedCurve::Platt { slope, intercept },
            Self::Isotonic { knots } => SavedCurve::Isotonic { knots },
        }
    }

    fn restore(saved: SavedCurve) -> Result<Self> {
        Ok(match saved {
            SavedCurve::Platt { slope, intercept } => Self::Platt { slope, intercept },
            SavedCurve::Isotonic { knots } => Self::Isotonic { knots },
        })
    }
}
