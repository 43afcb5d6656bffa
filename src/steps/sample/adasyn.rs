//! ADASYN (He, Bai, Garcia and Li, 2008): SMOTE that makes the most rows from the sources with the most
//! neighbours in other classes.

use std::cmp::Reverse;

use rand_chacha::ChaCha8Rng;

use super::growth::{RATIO, grow};
use super::neighborhood::Neighborhood;
use super::segments::{K, Segments};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::Spec;

pub const STEP: Step = Step {
    name: "adasyn",
    summary: "As `smote`, but each row's quota follows its share of neighbours in other classes.",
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
    fn draw(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let near = Neighborhood::new(STEP.name, set, job)?;
        let segments = Segments::new(STEP.name, set, self.k);
        let k = near.at_most("k", self.k, job);
        grow(STEP.name, set, self.ratio, job, |class, out| {
            let mut strangers = near.count_strangers(&class.rows, k, job)?;
            if strangers.iter().all(|&count| count == 0) {
                let name = &class.name;
                job.warn(format!(
                    "`adasyn` found no row of {name} near another class, so it used equal quotas"
                ));
                strangers.fill(1);
            }
            segments.make(class, &apportion(class.wanted, &strangers), random, out, job)
        })
    }
}

/// Divides `total` in proportion to `claims`, by largest remainder and the earlier on a tie.
fn apportion(total: usize, claims: &[usize]) -> Vec<usize> {
    let sum: u128 = claims.iter().map(|&claim| claim as u128).sum();
    let scaled = |at: usize| total as u128 * claims[at] as u128;
    let mut quotas: Vec<usize> = (0..claims.len()).map(|at| (scaled(at) / sum) as usize).collect();
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_cached_key(|&at| Reverse(scaled(at) % sum));
    order.into_iter().take(total - quotas.iter().sum::<usize>()).for_each(|at| quotas[at] += 1);
    quotas
}
