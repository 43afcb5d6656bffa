//! Edited nearest neighbours (Wilson, 1972): removes the rows that their neighbours' vote gets wrong.

use rand_chacha::ChaCha8Rng;

use super::neighborhood::Neighborhood;
use super::removal::{K, REMOVE, Remove};
use super::{Draw, Sampler};
use crate::base::{Job, Result};
use crate::data::Examples;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "enn",
    summary: "Removes each row that another class outvotes among its neighbours.",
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
    fn draw(&self, examples: &Examples, _: &mut ChaCha8Rng, job: &Job) -> Result<Draw> {
        let near = Neighborhood::new(STEP.name, examples, job)?;
        let judged: Vec<usize> =
            (0..examples.rows()).filter(|&row| self.remove.allows(examples, row)).collect();
        let mut is_wrong = vec![false; examples.rows()];
        near.misclassified(&judged, self.k, |row, _| is_wrong[row] = true, job)?;
        Ok(Draw::keeping(examples, |row| !is_wrong[row]))
    }
}
