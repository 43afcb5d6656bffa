//! `standardize`: z-scores, with the population standard deviation.

use super::{FittedTransformer, Transformer, affine};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "standardize",
    summary: "Gives each numeric column mean 0 and standard deviation 1. A constant column becomes 0.",
    example: "standardize | svm",
    options: &[],
    role: Role::Transform { build: |_| Ok(Box::new(Standardize)), restore: affine::restore },
};

pub struct Standardize;

impl Transformer for Standardize {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        affine::fit(set, |moments| (moments.mean, moments.std_dev), job)
    }
}
