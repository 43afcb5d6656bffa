//! `standardize`: z-scores, with the population's deviation.

use super::{Transform, Transformer, affine};
use crate::base::{Job, Result};
use crate::data::Examples;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "standardize",
    summary: "Gives each number column mean 0 and deviation 1. A constant column becomes 0.",
    example: "standardize | svm",
    options: &[],
    role: Role::Transform { build: |_| Ok(Box::new(Standardize)), restore: affine::restore },
};

pub struct Standardize;

impl Transformer for Standardize {
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Transform>> {
        affine::fit(examples, |column| (column.mean, column.deviation), job)
    }
}
