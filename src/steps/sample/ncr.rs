//! The neighbourhood cleaning rule (Laurikkala, 2001): removes the majority rows that their neighbours misclassify, and
//! the neighbours of each misclassified minority row. All is decided before any row is removed.

use rand_chacha::ChaCha8Rng;

use super::neighborhood::Neighborhood;
use super::removal::K;
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "ncr",
    summary: "Neighbourhood cleaning rule: as `enn`, and also removes the other classes' rows around each outvoted row of the smallest class.",
    example: "standardize | ncr | svm",
    options: &[K],
    role: Role::Sampler { build: |settings| Ok(Box::new(Ncr { k: settings.get("k")? })) },
};

struct Ncr {
    k: usize,
}

impl Sampler for Ncr {
    fn resample(&self, set: &TrainingSet, _: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let is_rare = |row: usize| set.targets[row] == set.minority;
        let (all, mut is_removed) = ((0..set.rows()).collect::<Vec<_>>(), vec![false; set.rows()]);
        neighborhood.misclassified(
            &all,
            self.k,
            |row, neighbors| match is_rare(row) {
                true => neighbors.iter().for_each(|neighbor| is_removed[neighbor.row] = true),
                false => is_removed[row] = true,
            },
            job,
        )?;
        Ok(Resampling::keeping(set, |row| is_rare(row) || !is_removed[row]))
    }
}
