//! SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): new rows on the segments that join each row of a
//! small class to its nearest neighbours in that class.

use rand_chacha::ChaCha8Rng;

use super::growth::{RATIO, even_quotas, grow};
use super::interpolation::{Interpolator, K};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step, wide_columns};

pub const STEP: Step = Step {
    name: "smote",
    summary: "Adds synthetic rows to each small class, on the segments between its rows and their neighbours.",
    example: "standardize | smote(k=5) | svm",
    options: &[K, RATIO],
    role: Role::Sampler {
        build: |settings| Ok(Box::new(Smote { k: settings.get("k")?, ratio: settings.get("ratio")? })),
    },
};

struct Smote {
    k: usize,
    ratio: f64,
}

impl Sampler for Smote {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        set.require_finite(STEP.name, job)?;
        wide_columns::check(set, job)?;
        let interpolator = Interpolator::new(STEP.name, set, self.k);
        grow(STEP.name, set, self.ratio, job, |class, out| {
            interpolator.make(class, &even_quotas(class.rows.len(), class.wanted, random), random, out, job)
        })
    }
}
