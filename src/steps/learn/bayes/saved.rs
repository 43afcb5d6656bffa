//! Naive Bayes in a model file.

use super::density::Density;
use super::fitted::{ColumnDistribution, NaiveBayesParameters};
use crate::base::Result;
use crate::persist::{Persist, SavedDensity, SavedEvidence, SavedNaiveBayes};

impl Persist for NaiveBayesParameters {
    type Saved = SavedNaiveBayes;

    fn save(&self) -> SavedNaiveBayes {
        SavedNaiveBayes {
            density: self.density.save(),
            priors: self.priors.clone(),
            evidence: self.distributions.save(),
        }
    }

    fn restore(saved: SavedNaiveBayes) -> Result<Self> {
        Ok(Self {
            density: Density::restore(saved.density)?,
            priors: saved.priors,
            distributions: Vec::restore(saved.evidence)?,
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

impl Persist for ColumnDistribution {
    type Saved = SavedEvidence;

    fn save(&self) -> SavedEvidence {
        match self {
            Self::Skipped => SavedEvidence::Skipped,
            Self::Levels(probabilities) => SavedEvidence::Levels(probabilities.save()),
            Self::Gaussians { means, std_devs } => {
                SavedEvidence::Bells { means: means.clone(), deviations: std_devs.clone() }
            }
            Self::Means(means) => SavedEvidence::Means(means.clone()),
            Self::WordProbabilities(probabilities) => SavedEvidence::Shares(probabilities.clone()),
        }
    }

    fn restore(saved: SavedEvidence) -> Result<Self> {
        Ok(match saved {
            SavedEvidence::Skipped => Self::Skipped,
            SavedEvidence::Levels(probabilities) => Self::Levels(Persist::restore(probabilities)?),
            SavedEvidence::Bells { means, deviations: std_devs } => Self::Gaussians { means, std_devs },
            SavedEvidence::Means(means) => Self::Means(means),
            SavedEvidence::Shares(probabilities) => Self::WordProbabilities(probabilities),
        })
    }
}
