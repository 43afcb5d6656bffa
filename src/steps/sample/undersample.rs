//! Random undersampling: a sample, without replacement, of each large class.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Resampling, Sampler, whole_rows};
use crate::base::wording::{counted, format_number};
use crate::base::{Error, Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub(super) const RATIO: Spec =
    Spec::new("ratio", Kind::Positive, "each class shrinks until the smallest is this fraction of it")
        .or("1");

pub const STEP: Step = Step {
    name: "undersample",
    summary: "Removes rows of each large class at random.",
    example: "undersample(ratio=0.5) | standardize | svm",
    options: &[RATIO],
    role: Role::Sampler { build: |settings| Ok(Box::new(Undersample { ratio: settings.get("ratio")? })) },
};

struct Undersample {
    ratio: f64,
}

impl Sampler for Undersample {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let ((large, size), mut is_kept) =
            (large_classes(STEP.name, self.ratio, set, job)?, vec![true; set.rows()]);
        for mut rows in large {
            rows.partial_shuffle(random, size).1.iter().for_each(|&row| is_kept[row] = false);
        }
        Ok(Resampling::keeping(set, |row| is_kept[row]))
    }
}

/// The rows of each class that a `step` must shrink to reach the `ratio`, and the size that it must shrink to.
pub(super) fn large_classes(
    step: &str,
    ratio: f64,
    set: &TrainingSet,
    job: &Job,
) -> Result<(Vec<Vec<usize>>, usize)> {
    let classes = set.by_class();
    let smallest = classes.iter().map(Vec::len).filter(|&rows| rows > 0).min().unwrap_or_default();
    let (size, ratio) = (whole_rows(smallest as f64 / ratio) as usize, format_number(ratio));
    if size == 0 {
        let smallest_has = counted(smallest, "row");
        return Err(Error::data(format!(
            "`{step}(ratio={ratio})` would leave a class no rows, as the smallest has {smallest_has}"
        ))
        .with_remedy(format!("use a `ratio=` of at most {smallest}")));
    }
    let large =
        classes.into_iter().enumerate().filter(|(class, rows)| *class != set.minority && rows.len() > size);
    let large: Vec<Vec<usize>> = large.map(|(_, rows)| rows).collect();
    if large.is_empty() {
        job.warn(format!(
            "`{step}` removed no rows: no class that it may reduce is too large for `ratio={ratio}`"
        ));
    } else if size < smallest {
        job.warn(format!(
            "`{step}(ratio={ratio})` makes the larger classes the smaller ones; 1 would balance them"
        ));
    } else if size == 1 {
        job.warn(format!(
            "`{step}` left only one row of each large class; lower `ratio=`, or use `reweight`"
        ));
    }
    Ok((large, size))
}
