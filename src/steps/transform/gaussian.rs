//! `gaussian`: a row becomes its closeness to each of some k-means centres.

use std::sync::Arc;

use super::{Transform, Transformer};
use crate::base::{Job, Result};
use crate::compute::kernel::{Expansion, Room};
use crate::data::{Column, Examples, Features, encoded_names, encoded_width};
use crate::persist::{Persist, TransformState, inconsistent, require};
use crate::report::Report;
use crate::steps::bumps::{Bumps, CENTERS, Placing};
use crate::steps::kernels::GAMMA;
use crate::steps::{Role, Step, wide_columns};

pub const STEP: Step = Step {
    name: "gaussian",
    summary: "Replaces the columns by Gaussian bumps on k-means centres, so that a linear learner can draw any smooth boundary.",
    example: "standardize | gaussian(centers=50) | logistic(c=100)",
    options: &[CENTERS, GAMMA],
    role: Role::Transform { build: |settings| Ok(Box::new(Placing::read(settings))), restore },
};

fn restore(state: TransformState, columns: &[Column], job: &Job) -> Result<Box<dyn Transform>> {
    let TransformState::Gaussian(saved) = state else { return Err(inconsistent()) };
    let bumps = Bumps::restore(saved)?;
    require(bumps.fits(encoded_width(columns)))?;
    Gaussian::of(bumps, columns, job)
}

struct Gaussian {
    bumps: Bumps,
    each: Expansion<f64>,
    inputs: Vec<String>,
    columns: Arc<[Column]>,
}

impl Transformer for Placing {
    fn fit(&self, examples: &Examples, job: &Job) -> Result<Box<dyn Transform>> {
        examples.require_finite(STEP.name, job)?;
        wide_columns::check(examples, job)?;
        let bumps =
            self.place(STEP.name, examples.features.encoded(job)?.matrix(), &examples.weights, job)?;
        Gaussian::of(bumps, &examples.features.columns, job)
    }
}

impl Gaussian {
    fn of(bumps: Bumps, inputs: &[Column], job: &Job) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Self {
            each: bumps.each(job)?,
            columns: bumps.columns(),
            inputs: encoded_names(inputs),
            bumps,
        }))
    }
}

impl Transform for Gaussian {
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        features.require_finite(STEP.name, user_rows, job)?;
        let heights = self.bumps.heights(&self.each, features.encoded(job)?.matrix(), job)?;
        Ok(Features::new(self.columns.clone(), heights))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, room: &mut Room, job: &Job) -> Result<bool> {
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
