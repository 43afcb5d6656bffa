//! Random undersampling: a sample, without replacement, of each large class.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Resampling, Sampler, whole_rows};
use crate::base::wording::{counted, format_number};
use crate::base::{Error, Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "undersample",
    summary: "Removes rows of each large class at random.",
    example: "undersample(ratio=0.5) | standardize | svm",
    options: &[Spec::new(
        "ratio",
        Kind::Positive,
        "each class shrinks until the smallest is this fraction of it",
    )
    .or("1")],
    role: Role::Sampler { build: |settings| Ok(Box::new(Undersample { ratio: settings.get("ratio")? })) },
};

struct Undersample {
    ratio: f64,
}

impl Sampler for Undersample {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let (classes, ratio) = (set.by_class(), format_number(self.ratio));
        let smallest = classes.iter().map(Vec::len).filter(|&rows| rows > 0).min().unwrap_or_default();
        let size = whole_rows(smallest as f64 / self.ratio) as usize;
        if size == 0 {
            let smallest_has = counted(smallest, "row");
            return Err(Error::data(format!(
                "`undersample(ratio={ratio})` would leave a class no rows, as the smallest has {smallest_has}"
            ))
            .with_remedy(format!("use a `ratio=` of at most {smallest}")));
        }
        let mut is_kept = vec![true; set.rows()];
        for (_, mut rows) in classes.into_iter().enumerate().filter(|(class, _)| *class != set.minority) {
            if rows.len() > size {
                rows.partial_shuffle(random, size).1.iter().for_each(|&row| is_kept[row] = false);
            }
        }
        if !is_kept.contains(&false) {
            job.warn(format!(
                "`undersample` removed no rows: no class that it may reduce is too large for `ratio={ratio}`"
            ));
        } else if size < smallest {
            job.warn(format!(
                "`undersample(ratio={ratio})` makes the larger classes the smaller ones; 1 would balance them"
            ));
        } else if size == 1 {
            job.warn(
                "`undersample` left only one row of each large class; lower `ratio=`, or use `reweight`",
            );
        }
        Ok(Resampling::keeping(set, |row| is_kept[row]))
    }
}
