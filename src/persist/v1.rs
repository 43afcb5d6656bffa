//! Format 1. It is released, so no field or variant here may be added, removed or renamed.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedModel {
    pub recipe: String,
    pub schema: SavedSchema,
    pub classes: SavedClasses,
    pub transforms: Vec<SavedStep>,
    pub learner: SavedStep,
    pub decision: SavedDecision,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedSchema {
    pub columns: Vec<SavedColumn>,
    pub naming: SavedNaming,
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedColumn {
    pub name: String,
    #[serde(deserialize_with = "Option::deserialize")]
    pub levels: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedNaming {
    Named,
    Positions,
    Indices,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedClasses {
    pub names: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub positive: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedDecision {
    pub link: SavedLink,
    pub threshold: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    pub costs: Option<SavedCosts>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedLink {
    Own,
    Corrected(Vec<f64>),
    Calibrated(Vec<SavedCurve>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedCurve {
    Platt { slope: f64, intercept: f64 },
    Isotonic { knots: Vec<(f64, f64)> },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedCosts {
    pub fn_cost: f64,
    pub fp_cost: f64,
    #[serde(deserialize_with = "Option::deserialize")]
    pub prevalence: Option<f64>,
}

// The states of steps. Those of `impute` and the linear learners are format 2's, without their optional keys.

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedAffine {
    pub origins: Vec<f64>,
    pub units: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPoly {
    pub degree: usize,
    pub powers: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedLog {
    pub offset: f64,
}

/// RBF features: their kernel and their centres.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedRbfFeatures {
    pub space: SavedKernelSpace,
    pub centres: SavedRows,
}

// The states of learners.

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedSvm {
    pub machines: Vec<SavedBinarySvm>,
    pub origins: Vec<SavedOrigin>,
    pub form: SavedSvmForm,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedSvmForm {
    Planes(SavedHyperplanes),
    Vectors { plan: SavedMulticlass, space: SavedKernelSpace, vectors: SavedRows, single_precision: bool },
}

/// One binary SVM.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedBinarySvm {
    pub terms: Vec<(usize, f64)>,
    pub scores: Vec<f64>,
    pub bias: f64,
    pub objective: f64,
    pub squared_norm: f64,
    pub iterations: usize,
    pub converged: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPotential {
    pub plan: SavedMulticlass,
    pub space: SavedKernelSpace,
    pub vectors: SavedRows,
    pub origins: Vec<SavedOrigin>,
    pub charges: Vec<Vec<(usize, f64)>>,
    pub training: SavedTraining,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedRbfNetwork {
    pub bumps: SavedRbfFeatures,
    pub output: SavedHyperplanes,
    pub training: SavedTraining,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedMlp {
    pub plan: SavedMulticlass,
    pub activation: SavedActivation,
    pub networks: Vec<[SavedLayer; 2]>,
    pub training: SavedTraining,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedActivation {
    Relu,
    Tanh,
    Logistic,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedNaiveBayes {
    pub density: SavedDensity,
    pub priors: Vec<f64>,
    pub evidence: Vec<SavedEvidence>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedDensity {
    Gaussian,
    Lognormal,
    Exponential,
    Poisson,
    Multinomial,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedEvidence {
    Skipped,
    Levels(SavedMatrix),
    Bells { means: Vec<f64>, deviations: Vec<f64> },
    Means(Vec<f64>),
    Shares(Vec<f64>),
}

// Parts that several states have.

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedMatrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedSparse {
    pub width: usize,
    pub starts: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedRows {
    Dense(SavedMatrix),
    Sparse(SavedSparse),
}

impl SavedRows {
    /// One sparse row of zeros.
    pub fn sparse_origin(width: usize) -> Self {
        Self::Sparse(SavedSparse { width, starts: vec![0, 0], columns: Vec::new(), values: Vec::new() })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedLayer {
    pub centre: SavedRows,
    pub weights: SavedMatrix,
    pub biases: Vec<f64>,
}

/// The multiclass strategy and the number of classes.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedMulticlass {
    pub scheme: SavedStrategy,
    pub classes: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedStrategy {
    Machine,
    Ovr,
    Ovo,
    Residual,
}

/// The hyperplanes of a linear model.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedHyperplanes {
    pub plan: SavedMulticlass,
    pub layer: SavedLayer,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedKernelSpace {
    pub kernel: SavedKernel,
    pub centre: SavedRows,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SavedKernel {
    Linear,
    Poly { gamma: f64, coef0: f64, degree: u32 },
    Rbf { gamma: f64 },
    Sigmoid { gamma: f64, coef0: f64 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedOrigin {
    pub row: usize,
    #[serde(deserialize_with = "Option::deserialize")]
    pub neighbor: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTraining {
    pub converged: bool,
    pub iterations: usize,
    #[serde(deserialize_with = "Option::deserialize")]
    pub objective: Option<f64>,
}

/// The state is CBOR inside a byte string, so that the error for an unknown step can still name it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedStep {
    pub step: String,
    #[serde(with = "serde_bytes")]
    pub(super) state: Vec<u8>,
}
