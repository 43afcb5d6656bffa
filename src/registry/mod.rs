//! The one table of steps. Whatever reads a recipe or a model file is handed it.

use crate::steps::{StepTable, decide, learn, sample, transform};

pub const STEPS: StepTable = StepTable(&[
    &transform::impute::STEP,
    &transform::standardize::STEP,
    &transform::minmax::STEP,
    &transform::poly::STEP,
    &transform::gaussian::STEP,
    &transform::log::STEP,
    &sample::undersample::STEP,
    &sample::tomek::STEP,
    &sample::enn::STEP,
    &sample::cnn::STEP,
    &sample::oss::STEP,
    &sample::ncr::STEP,
    &sample::oversample::STEP,
    &sample::smote::STEP,
    &sample::borderline_smote::STEP,
    &sample::adasyn::STEP,
    &sample::reweight::STEP,
    &learn::linear::perceptron::STEP,
    &learn::linear::least_squares::STEP,
    &learn::linear::logistic::STEP,
    &learn::linear::linear_svm::STEP,
    &learn::svm::STEP,
    &learn::potential::STEP,
    &learn::mlp::STEP,
    &learn::rbf_network::STEP,
    &learn::bayes::STEP,
    &decide::calibrate::STEP,
    &decide::threshold::STEP,
]);
