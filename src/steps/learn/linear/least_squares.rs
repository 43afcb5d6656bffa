//! The hyperplane whose scores are nearest to −1 and 1, in the sense of least squares.

use super::{LinearClassifier, bias, restore};
use crate::base::{Job, Result};
use crate::compute::linalg::{Centre, LeastSquaresProblem};
use crate::data::TrainingSet;
use crate::steps::learn::multiclass::{ANY_STRATEGY, MulticlassStrategy};
use crate::steps::learn::{Classifier, Learner, TrainingSummary};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const RIDGE: Spec = Spec::new("ridge", Kind::NotNegative, "the penalty on the squared weights");

pub const STEP: Step = Step {
    name: "least_squares",
    summary: "The linear function that comes closest to -1 on one class and 1 on the other.",
    example: "standardize | least_squares(ridge=2)",
    options: &[RIDGE.or("0"), ANY_STRATEGY],
    role: Role::Learner {
        build: |settings| {
            Ok(Box::new(LeastSquares {
                ridge: settings.get("ridge")?,
                strategy: MulticlassStrategy::read(settings)?,
            }))
        },
        restore,
        takes_raw_features: false,
    },
};

pub struct LeastSquares {
    pub ridge: f64,
    pub strategy: MulticlassStrategy,
}

impl LeastSquares {
    pub fn train(
        &self,
        step: &str,
        set: &TrainingSet,
        centre: Centre,
        job: &Job,
    ) -> Result<LinearClassifier> {
        let linear = LinearClassifier::train(
            self.strategy.plan(set),
            set,
            centre.clone(),
            job,
            |design, problem, job| {
                let outputs = problem.outputs;
                let target = &|at: usize, output: usize| match outputs {
                    1 => problem.sign(at),
                    _ if problem.targets[at] == output => 1.0,
                    _ => -1.0,
                };
                let mut found = LeastSquaresProblem {
                    design,
                    weights: &problem.weights,
                    target,
                    outputs,
                    ridge: self.ridge,
                }
                .solve(job)?;
                bias::round_bias(&mut found.coefficients, set.features.matrix(), &centre, problem, 1.0);
                Ok((
                    found.coefficients,
                    TrainingSummary { converged: found.converged, iterations: found.steps, objective: None },
                ))
            },
        )?;
        linear.training.warn(step, "put `standardize` before it, or raise `ridge`", job);
        Ok(linear)
    }
}

impl Learner for LeastSquares {
    /// A QR factorisation.
    fn cost(&self, rows: usize, width: f64) -> f64 {
        2.0 * rows as f64 * (width + 10.0).powi(2)
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        Ok(Box::new(self.train(STEP.name, set, set.centre(job)?, job)?))
    }
}
