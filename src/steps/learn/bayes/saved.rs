//! Naive Bayes in a model file.

use super::density::Density;
use super::fitted::{Distributions, Evidence};
use crate::base::Result;
use crate::persist::{Persist, SavedDensity, SavedEvidence, SavedNaiveBayes};

impl Persist for Distributions {
    type Saved = SavedNaiveBayes;

    fn save(&self) -> SavedNaiveBayes {
        SavedNaiveBayes {
            density: self.density.save(),
            priors: self.priors.clone(),
            evidence: self.evidence.save(),
        }
    }

    fn restore(saved: SavedNaiveBayes) -> Result<Self> {
        Ok(Self {
            density: Density::restore(saved.density)?,
            priors: saved.priors,
            evidence: Vec::restore(saved.evidence)?,
        })
    }
}

impl Persist for Density {
    type Saved = SavedDensity;

    fn save(&self) -> SavedDensity {
        match *self {
            Self::Gaussian => SavedDensity::Gaussian,
            Self::Lognormal => SavedDensity::Lognormal,
            Self::Exponential => SavedDensity::Exponential,
            Self::Poisson => SavedDensity::Poisson,
            Self::Multinomial => SavedDensity::Multinomial,
        }
    }

    fn restore(saved: SavedDensity) -> Result<Self> {
        Ok(match saved {
            SavedDensity::Gaussian => Self::Gaussian,
            SavedDensity::Lognormal => Self::Lognormal,
            SavedDensity::Exponential => Self::Exponential,
            SavedDensity::Poisson => Self::Poisson,
            SavedDensity::Multinomial => Self::Multinomial,
        })
    }
}

impl Persist for Evidence {
    type Saved = SavedEvidence;

    fn save(&self) -> SavedEvidence {
        match self {
            Self::Skipped => SavedEvidence::Skipped,
            Self::Levels(shares) => SavedEvidence::Levels(shares.save()),
            Self::Bells { means, deviations } => {
                SavedEvidence::Bells { means: means.clone(), deviations: deviations.clone() }
            }
            Self::Means(means) => SavedEvidence::Means(means.clone()),
            Self::Shares(shares) => SavedEvidence::Shares(shares.clone()),
        }
    }

    fn restore(saved: SavedEvidence) -> Result<Self> {
        Ok(match saved {
            SavedEvidence::Skipped => Self::Skipped,
            SavedEvidence::Levels(shares) => Self::Levels(Persist::restore(shares)?),
            SavedEvidence::Bells { means, deviations } => Self::Bells { means, deviations },
            SavedEvidence::Means(means) => Self::Means(means),
            SavedEvidence::Shares(shares) => Self::Shares(shares),
        })
    }
}
