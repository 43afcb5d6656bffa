//! `minmax`: scaling by the training rows' range. New rows may fall outside it.

use super::{FittedTransformer, Transformer, affine};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "minmax",
    summary: "Maps each numeric column's training range to 0 to 1. A constant column becomes 0.",
    example: "minmax | svm",
    options: &[],
    role: Role::Transform { build: |_| Ok(Box::new(MinMax)), restore: affine::restore },
};

struct MinMax;

impl Transformer for MinMax {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        Ok(affine::fit(set, set.moments(job)?.iter().map(|own| (own.min, (own.max - own.min).min(f64::MAX)))))
    }
}
