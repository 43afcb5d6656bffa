//! `gaussian`: a row becomes its RBF similarity to each of some k-means centres.

use std::sync::Arc;

use super::{FittedTransformer, SparseRowTransformer, Transformer};
use crate::base::{Job, Result};
use crate::compute::kernel::{KernelExpansion, RowScratch};
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, Features, TrainingSet, encoded_names, encoded_width};
use crate::persist::{Persist, TransformState, inconsistent, require};
use crate::report::Report;
use crate::steps::kernels::GAMMA;
use crate::steps::rbf_features::{CENTERS, RbfFeatures, RbfOptions};
use crate::steps::{Role, Step, wide_columns};

pub const STEP: Step = Step {
    name: "gaussian",
    summary: "Replaces the columns by Gaussian RBF features on k-means centres, so that a linear learner can draw any smooth boundary.",
    example: "standardize | gaussian(centers=50) | logistic(c=100)",
    options: &[CENTERS, GAMMA],
    role: Role::Transform { build: |settings| Ok(Box::new(RbfOptions::read(settings))), restore },
};

fn restore(state: TransformState, columns: &[Column], job: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Gaussian(saved) = state else { return Err(inconsistent()) };
    let rbf = RbfFeatures::restore(saved)?;
    require(rbf.is_valid_for(encoded_width(columns)))?;
    FittedGaussian::of(rbf, columns, job)
}

struct FittedGaussian {
    rbf: RbfFeatures,
    identity: KernelExpansion<f64>,
    inputs: Vec<String>,
    columns: Arc<[Column]>,
}

impl Transformer for RbfOptions {
    fn output_width(&self, rows: usize, _: f64) -> f64 {
        self.count(rows) as f64
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        set.require_finite(STEP.name, job)?;
        wide_columns::check(set, job)?;
        let rbf =
            self.fit_features(STEP.name, set.features.encoded_compactly(job)?.matrix(), &set.weights, job)?;
        FittedGaussian::of(rbf, &set.features.columns, job)
    }
}

impl FittedGaussian {
    fn of(rbf: RbfFeatures, inputs: &[Column], job: &Job) -> Result<Box<dyn FittedTransformer>> {
        Ok(Box::new(Self {
            identity: rbf.identity(job)?,
            columns: rbf.columns(),
            inputs: encoded_names(inputs),
            rbf,
        }))
    }
}

impl SparseRowTransformer for FittedGaussian {
    fn apply_sparse_row(
        &self,
        row: Row,
        out: &mut Sparse,
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<bool> {
        let mut values = std::mem::take(&mut scratch.buffers[0]);
        self.identity.evaluate_one(row, &mut values, scratch, job)?;
        values.iter().enumerate().for_each(|(column, &value)| out.push(column, value));
        scratch.buffers[0] = values;
        Ok(row.values().iter().all(|value| value.is_finite()))
    }
}

impl FittedTransformer for FittedGaussian {
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        features.require_finite(STEP.name, user_rows, job)?;
        let values = self.rbf.values(&self.identity, features.encoded_compactly(job)?.matrix(), job)?;
        Ok(Features::new(self.columns.clone(), values))
    }

    fn apply_row(
        &self,
        row: &[f64],
        out: &mut Vec<f64>,
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<bool> {
        self.identity.evaluate_one(Row::Dense(row), out, scratch, job)?;
        Ok(row.iter().all(|value| value.is_finite()))
    }

    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        Some(self)
    }

    fn needs_one_hot(&self) -> bool {
        true
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    fn report_tables(&self, report: &mut Report, job: &Job) -> Result<()> {
        self.rbf.report_centres(&self.inputs, report, job)
    }

    fn state(&self) -> TransformState {
        TransformState::Gaussian(self.rbf.save())
    }
}
