//! Borderline-SMOTE (Han, Wang and Mao, 2005): SMOTE from the rows in danger, which have at least half of
//! their neighbours in other classes. A row with all of them there is taken for noise.

use rand_chacha::ChaCha8Rng;

use super::growth::{RATIO, even_quotas, grow};
use super::interpolation::{Interpolator, K};
use super::neighborhood::Neighborhood;
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "borderline_smote",
    summary: "As `smote`, but only from rows that have at least half, and not all, of their neighbours in other classes.",
    example: "standardize | borderline_smote(m=10) | svm",
    options: &[
        K,
        Spec::new("m", Kind::at_least(1), "how many neighbours show whether a row is on the border").or("10"),
        RATIO,
    ],
    role: Role::Sampler { build },
};

struct BorderlineSmote {
    k: usize,
    m: usize,
    ratio: f64,
}

fn build(settings: &Settings) -> Result<Box<dyn Sampler>> {
    Ok(Box::new(BorderlineSmote {
        k: settings.get("k")?,
        m: settings.get("m")?,
        ratio: settings.get("ratio")?,
    }))
}

impl Sampler for BorderlineSmote {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let interpolator = Interpolator::new(STEP.name, set, self.k);
        let m = neighborhood.clamp_neighbors("m", self.m, job);
        grow(STEP.name, set, self.ratio, job, |class, out| {
            let (other_class, all) =
                (neighborhood.other_class_counts(&class.rows, m, job)?, 0..class.rows.len());
            let mut sources: Vec<usize> =
                all.clone().filter(|&at| (m.div_ceil(2)..m).contains(&other_class[at])).collect();
            if sources.is_empty() {
                let name = &class.name;
                job.warn(format!(
                    "`borderline_smote` found no row of {name} on a border, so it used plain SMOTE"
                ));
                sources.extend(all);
            }
            let mut quotas = vec![0; class.rows.len()];
            for (&source, quota) in sources.iter().zip(even_quotas(sources.len(), class.wanted, random)) {
                quotas[source] = quota;
            }
            interpolator.make(class, &quotas, random, out, job)
        })
    }
}
