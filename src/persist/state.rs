//! What each step saves.

use serde::Serialize;

use super::v1::{
    SavedAffine, SavedLog, SavedMlp, SavedNaiveBayes, SavedPoly, SavedPotential, SavedRbfFeatures,
    SavedRbfNetwork, SavedStep, SavedSvm,
};
use super::v2::{
    SavedDates, SavedEnsemble, SavedImpute, SavedLinear, SavedNeighbors, SavedPipeline, SavedQuantile,
    SavedTargetEncode, SavedTrees, SavedWords,
};
use super::{from_cbor, to_cbor, unknown_step};
use crate::base::Result;

#[derive(Serialize)]
#[serde(untagged)]
pub enum TransformState {
    Impute(SavedImpute),
    Affine(SavedAffine),
    Poly(SavedPoly),
    Log(SavedLog),
    Gaussian(SavedRbfFeatures),
    Quantile(SavedQuantile),
    TargetEncode(SavedTargetEncode),
    Dates(SavedDates),
    Words(SavedWords),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum LearnerState {
    Linear(SavedLinear),
    Svm(SavedSvm),
    Potential(SavedPotential),
    RbfNetwork(SavedRbfNetwork),
    Mlp(SavedMlp),
    NaiveBayes(SavedNaiveBayes),
    Trees(SavedTrees),
    Neighbors(SavedNeighbors),
    Ensemble(SavedEnsemble),
    Pipeline(SavedPipeline),
}

impl SavedStep {
    pub fn of_transform(step: &str, state: &TransformState) -> Self {
        Self { step: step.into(), state: to_cbor(state) }
    }

    pub fn of_learner(step: &str, state: &LearnerState) -> Self {
        Self { step: step.into(), state: to_cbor(state) }
    }

    pub fn transform(&self) -> Result<TransformState> {
        let bytes = &self.state;
        match self.step.as_str() {
            "impute" => from_cbor(bytes).map(TransformState::Impute),
            "standardize" | "minmax" => from_cbor(bytes).map(TransformState::Affine),
            "poly" => from_cbor(bytes).map(TransformState::Poly),
            "log" => from_cbor(bytes).map(TransformState::Log),
            "gaussian" => from_cbor(bytes).map(TransformState::Gaussian),
            "quantile" => from_cbor(bytes).map(TransformState::Quantile),
            "target_encode" => from_cbor(bytes).map(TransformState::TargetEncode),
            "dates" => from_cbor(bytes).map(TransformState::Dates),
            "words" => from_cbor(bytes).map(TransformState::Words),
            other => Err(unknown_step(other)),
        }
    }

    pub fn learner(&self) -> Result<LearnerState> {
        let bytes = &self.state;
        match self.step.as_str() {
            "perceptron" | "least_squares" | "logistic" | "linear_svm" | "lda" => {
                from_cbor(bytes).map(LearnerState::Linear)
            }
            "svm" | "one_class_svm" => from_cbor(bytes).map(LearnerState::Svm),
            "potential" => from_cbor(bytes).map(LearnerState::Potential),
            "rbf_network" => from_cbor(bytes).map(LearnerState::RbfNetwork),
            "mlp" => from_cbor(bytes).map(LearnerState::Mlp),
            "naive_bayes" => from_cbor(bytes).map(LearnerState::NaiveBayes),
            "tree" | "forest" | "boost" => from_cbor(bytes).map(LearnerState::Trees),
            "knn" => from_cbor(bytes).map(LearnerState::Neighbors),
            "bag" | "average" | "stack" | "auto" => from_cbor(bytes).map(LearnerState::Ensemble),
            other => Err(unknown_step(other)),
        }
    }
}
