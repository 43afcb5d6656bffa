//! `gaussian`: a row becomes its closeness to each of some k-means centres.

use std::sync::Arc;

use super::{FittedTransformer, Transformer};
use crate::base::{Job, Result};
use crate::compute::kernel::{Expansion, RowScratch};
use crate::data::{Column, Features, TrainingSet, encoded_names, encoded_width};
use crate::persist::{Persist, TransformState, inconsistent, require};
use crate::report::Report;
use crate::steps::kernels::GAMMA;
use crate::steps::rbf_features::{CENTERS, Placing, RbfFeatures};
use crate::steps::{Role, Step, wide_columns};

pub const STEP: Step = Step {
    name: "gaussian",
    summary: "Replaces the columns by Gaussian bumps on k-means centres, so that a linear learner can draw any smooth boundary.",
    example: "standardize | gaussian(centers=50) | logistic(c=100)",
    options: &[CENTERS, GAMMA],
    role: Role::Transform { build: |settings| Ok(Box::new(Placing::read(settings))), restore },
};

fn restore(state: TransformState, columns: &[Column], job: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Gaussian(saved) = state else { return Err(inconsistent()) };
    let bumps = RbfFeatures::restore(saved)?;
    require(bumps.fits(encoded_width(columns)))?;
    Gaussian::of(bumps, columns, job)
}

struct Gaussian {
    bumps: RbfFeatures,
    each: Expansion<f64>,
    inputs: Vec<String>,
    columns: Arc<[Column]>,
}

impl Transformer for Placing {
    fn output_width(&self, rows: usize, _: f64) -> f64 {
        self.count(rows) as f64
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        set.require_finite(STEP.name, job)?;
        wide_columns::check(set, job)?;
        let bumps = self.place(STEP.name, set.features.encoded(job)?.matrix(), &set.weights, job)?;
        Gaussian::of(bumps, &set.features.columns, job)
    }
}

impl Gaussian {
    fn of(bumps: RbfFeatures, inputs: &[Column], job: &Job) -> Result<Box<dyn FittedTransformer>> {
        Ok(Box::new(Self {
            each: bumps.each(job)?,
            columns: bumps.columns(),
            inputs: encoded_names(inputs),
            bumps,
        }))
    }
}

impl FittedTransformer for Gaussian {
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        features.require_finite(STEP.name, user_rows, job)?;
        let heights = self.bumps.heights(&self.each, features.encoded(job)?.matrix(), job)?;
        Ok(Features::new(self.columns.clone(), heights))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, room: &mut RowScratch, job: &Job) -> Result<bool> {
        self.each.evaluate_one(row, out, room, job)?;
        Ok(row.iter().all(|value| value.is_finite()))
    }

    fn takes_encoded(&self) -> bool {
        true
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    fn report_tables(&self, report: &mut Report, job: &Job) -> Result<()> {
        self.bumps.report_centres(&self.inputs, report, job)
    }

    fn state(&self) -> TransformState {
        TransformState::Gaussian(self.bumps.save())
    }
}
