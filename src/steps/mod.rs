//! The steps that recipes are made of. Each is a file that declares a [`Step`], and a line in the
//! table of steps.
//!
//! A step is built from checked options, and then fitted. What it learnt goes into a model file as one of the
//! plain types of `persist`.

pub mod decide;
mod kernels;
pub mod learn;
mod rbf_features;
pub mod sample;
pub mod transform;
mod wide_columns;

use std::sync::Arc;

use crate::base::{Job, Result};
use crate::data::{Column, Features};
use crate::persist::{LearnerState, TransformState};
use crate::syntax::options::{Settings, Spec};
use learn::{Classifier, Learner};
use sample::Sampler;
use transform::{FittedTransformer, Transformer};

/// All that is declared about a step. Validation, help and the reference page come from here.
pub struct Step {
    pub name: &'static str,
    pub summary: &'static str,
    pub example: &'static str,
    pub options: &'static [Spec],
    pub role: Role,
}

/// The steps that a recipe or a model file may name.
#[derive(Clone, Copy)]
pub struct StepTable(pub &'static [&'static Step]);

impl StepTable {
    pub fn iter(self) -> impl Iterator<Item = &'static Step> + Clone {
        self.0.iter().copied()
    }

    pub fn find(self, name: &str) -> Option<&'static Step> {
        self.iter().find(|step| step.name == name)
    }
}

type Build<T> = fn(&Settings) -> Result<Box<T>>;
/// Takes the columns that reach the step.
type RestoreTransform = fn(TransformState, &[Column], &Job) -> Result<Box<dyn FittedTransformer>>;
type RestoreClassifier = fn(LearnerState, learn::ProblemShape, &Job) -> Result<Box<dyn Classifier>>;

/// `restore` rebuilds a fitted step from its saved state, and must check every shape in it.
pub enum Role {
    Transform {
        build: Build<dyn Transformer>,
        restore: RestoreTransform,
    },
    Sampler {
        build: Build<dyn Sampler>,
    },
    Learner {
        build: Build<dyn Learner>,
        restore: RestoreClassifier,
        /// Whether it takes categorical features and missing values as they are. Other learners see only finite numbers.
        takes_raw_features: bool,
    },
    /// A learner that is made of recipes, which only a pipeline can build. They take the columns as they are.
    Ensemble(EnsembleKind),
    Calibrate,
    Threshold,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EnsembleKind {
    Bag,
    Average,
    Stack,
    Auto,
}

impl Step {
    pub fn takes_raw_features(&self) -> bool {
        matches!(self.role, Role::Learner { takes_raw_features: true, .. } | Role::Ensemble(_))
    }

    /// For a learner, the features as it takes them.
    pub fn learner_input(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        if let Role::Ensemble(_) = self.role {
            return Ok(features.clone());
        }
        if self.takes_raw_features() {
            features.require_no_text_or_dates(self.name)?;
            features.refuse_overflow(user_rows, job)?;
            return Ok(features.clone());
        }
        features.require_finite(self.name, user_rows, job)?;
        features.encoded_compactly(job)
    }
}

impl Role {
    pub fn is_learner(&self) -> bool {
        matches!(self, Self::Learner { .. } | Self::Ensemble(_))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Transform { .. } => "transform",
            Self::Sampler { .. } => "sampler",
            Self::Learner { .. } | Self::Ensemble(EnsembleKind::Auto) => "learner",
            Self::Ensemble(_) => "ensemble",
            Self::Calibrate | Self::Threshold => "decision",
        }
    }
}

/// What a step has learnt.
pub struct FittedStep<T: ?Sized> {
    pub step: &'static Step,
    pub state: Arc<T>,
}

impl<T: ?Sized> FittedStep<T> {
    pub fn new(step: &'static Step, state: Box<T>) -> Self {
        Self { step, state: state.into() }
    }
}

impl<T: ?Sized> Clone for FittedStep<T> {
    fn clone(&self) -> Self {
        Self { step: self.step, state: self.state.clone() }
    }
}

/// Refuses a report whose tables would be past the memory limit.
fn check_memory_for_report(lines: usize, job: &Job) -> Result<()> {
    const BYTES_A_LINE: f64 = 400.0;
    job.check_memory(lines as f64 * BYTES_A_LINE, &format!("a report of {lines} lines"))
}
