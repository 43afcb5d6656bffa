//! Edited nearest neighbours (Wilson, 1972): removes the rows that their neighbours' vote misclassifies.

use rand_chacha::ChaCha8Rng;

use super::neighborhood::Neighborhood;
use super::removal::{K, REMOVE, Remove};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "enn",
    summary: "Edited nearest neighbours: removes each row that another class outvotes among its neighbours.",
    example: "standardize | smote | enn(remove=all) | svm",
    options: &[K, REMOVE],
    role: Role::Sampler {
        build: |settings| Ok(Box::new(Enn { k: settings.get("k")?, remove: Remove::of(settings)? })),
    },
};

struct Enn {
    k: usize,
    remove: Remove,
}

impl Sampler for Enn {
    fn resample(&self, set: &TrainingSet, _: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let candidates: Vec<usize> = (0..set.rows()).filter(|&row| self.remove.allows(set, row)).collect();
        let mut is_misclassified = vec![false; set.rows()];
        neighborhood.misclassified(&candidates, self.k, |row, _| is_misclassified[row] = true, job)?;
        Ok(Resampling::keeping(set, |row| !is_misclassified[row]))
    }
}
