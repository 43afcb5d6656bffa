//! Steps that add, remove or reweight training rows. They act while fitting only.

pub mod adasyn;
pub mod borderline_smote;
pub mod centroids;
pub mod cnn;
pub mod diagnosis;
mod distance;
pub mod enn;
mod growth;
mod interpolation;
pub mod ncr;
pub mod near_miss;
mod neighborhood;
pub mod oss;
pub mod oversample;
mod removal;
mod resampling;
pub mod reweight;
pub mod smote;
pub mod tomek;
pub mod undersample;

use rand_chacha::ChaCha8Rng;
pub use resampling::{Resampling, SyntheticRow};

use crate::base::{Job, Result};
use crate::data::TrainingSet;

pub trait Sampler: Send + Sync {
    /// Decides which rows stay and which are made. At least two classes have rows; others may have none.
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling>;
}

/// A number of rows that a ratio gives. The nudge keeps 0.29 × 100 from rounding down to 28.
fn whole_rows(rows: f64) -> f64 {
    (rows * (1.0 + 1e-14)).floor()
}
