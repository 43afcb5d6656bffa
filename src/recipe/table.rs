//! The one table of steps.

use crate::steps::{Step, learn, sample, transform};

pub const STEPS: &[&Step] = &[
    &transform::impute::STEP,
    &transform::standardize::STEP,
    &transform::minmax::STEP,
    &sample::smote::STEP,
    &learn::svm::STEP,
];

pub fn find(name: &str) -> Option<&'static Step> {
    STEPS.iter().copied().find(|step| step.name == name)
}
