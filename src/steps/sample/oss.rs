//! One-sided selection (Kubat and Matwin, 1997): one pass of `cnn` drops the redundant majority rows, and
//! `tomek` then drops the noisy ones.

use rand_chacha::ChaCha8Rng;

use super::cnn::CondensedSet;
use super::neighborhood::Neighborhood;
use super::removal::Remove;
use super::tomek::link_ends;
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "oss",
    summary: "One-sided selection: one pass of `cnn`, and then `tomek` on what is left.",
    example: "standardize | oss | svm",
    options: &[],
    role: Role::Sampler { build: |_| Ok(Box::new(Oss)) },
};

struct Oss;

impl Sampler for Oss {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let mut condensed = CondensedSet::seeded(&neighborhood, set, random, job)?;
        condensed.pass(job)?;
        let is_end = link_ends(&neighborhood, &condensed.rows, job)?;
        Ok(Resampling::keeping(set, |row| {
            condensed.is_kept[row] && !(is_end[row] && Remove::Majority.allows(set, row))
        }))
    }
}
