//! ADASYN (He, Bai, Garcia and Li, 2008): SMOTE that makes the most rows from the sources with the most
//! neighbours in other classes.

use std::cmp::Reverse;

use rand_chacha::ChaCha8Rng;

use super::growth::{RATIO, grow};
use super::interpolation::{Interpolator, K};
use super::neighborhood::Neighborhood;
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::Spec;

pub const STEP: Step = Step {
    name: "adasyn",
    summary: "Adaptive synthetic sampling: as `smote`, but each row's quota follows its proportion of neighbours in other classes.",
    example: "standardize | adasyn | svm",
    options: &[
        Spec { help: "how many neighbours set a row's quota, and how many it may be joined to", ..K },
        RATIO,
    ],
    role: Role::Sampler {
        build: |settings| Ok(Box::new(Adasyn { k: settings.get("k")?, ratio: settings.get("ratio")? })),
    },
};

struct Adasyn {
    k: usize,
    ratio: f64,
}

impl Sampler for Adasyn {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let interpolator = Interpolator::new(STEP.name, set, self.k);
        let k = neighborhood.clamp_neighbors("k", self.k, job);
        grow(STEP.name, set, self.ratio, job, |class, out| {
            let mut other_class = neighborhood.other_class_counts(&class.rows, k, job)?;
            if other_class.iter().all(|&count| count == 0) {
                let name = &class.name;
                job.warn(format!(
                    "`adasyn` found no row of {name} near another class, so it used equal quotas"
                ));
                other_class.fill(1);
            }
            interpolator.make(class, &apportion(class.wanted, &other_class), random, out, job)
        })
    }
}

/// Divides `total` in proportion to `weights`, by largest remainder and the earlier on a tie.
fn apportion(total: usize, weights: &[usize]) -> Vec<usize> {
    let sum: u128 = weights.iter().map(|&weight| weight as u128).sum();
    let scaled = |at: usize| total as u128 * weights[at] as u128;
    let mut quotas: Vec<usize> = (0..weights.len()).map(|at| (scaled(at) / sum) as usize).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_cached_key(|&at| Reverse(scaled(at) % sum));
    order.into_iter().take(total - quotas.iter().sum::<usize>()).for_each(|at| quotas[at] += 1);
    quotas
}
