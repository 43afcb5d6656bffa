//! Random oversampling: copies of the rows of each small class.

use rand_chacha::ChaCha8Rng;

use super::growth::{RATIO, even_quotas, grow};
use super::{Resampling, Sampler, SyntheticRow};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "oversample",
    summary: "Adds copies of the rows of each small class, as evenly as the numbers allow.",
    example: "oversample(ratio=0.5) | naive_bayes",
    options: &[RATIO],
    role: Role::Sampler { build: |settings| Ok(Box::new(Oversample { ratio: settings.get("ratio")? })) },
};

struct Oversample {
    ratio: f64,
}

impl Sampler for Oversample {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        grow(STEP.name, set, self.ratio, job, |class, out| {
            if class.rows.len() == 1 {
                job.warn(format!("`oversample` has only one row of the class {} to copy", class.name));
            }
            for (&row, copies) in class.rows.iter().zip(even_quotas(class.rows.len(), class.wanted, random)) {
                out.extend((0..copies).map(|_| SyntheticRow {
                    source: row,
                    partner: row,
                    fraction: 0.0,
                    levels: None,
                }));
            }
            Ok(())
        })
    }
}
