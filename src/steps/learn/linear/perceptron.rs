//! Rosenblatt's perceptron (1958): a misclassified row is added to its class's weights.
//!
//! Rows are centred, and the bias is the weight of a constant about as long as they are. Otherwise the number of
//! corrections would grow with the square of the data's distance from the origin.

use super::{LinearClassifier, restore};
use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{Centre, LinearLayer, Rows};
use crate::data::TrainingSet;
use crate::steps::learn::correction::{EPOCHS, ErrorCorrecting, correct_errors};
use crate::steps::learn::multiclass::{ANY_STRATEGY, MulticlassStrategy};
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "perceptron",
    summary: "Corrects a hyperplane row by row until no row is misclassified.",
    example: "standardize | perceptron(epochs=100)",
    options: &[EPOCHS, ANY_STRATEGY],
    role: Role::Learner {
        build: |settings| {
            Ok(Box::new(Perceptron {
                epochs: settings.get("epochs")?,
                strategy: MulticlassStrategy::read(settings)?,
            }))
        },
        restore,
        takes_raw_features: false,
    },
};

struct Perceptron {
    epochs: usize,
    strategy: MulticlassStrategy,
}

impl Learner for Perceptron {
    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.epochs as f64 * rows as f64 * width
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (matrix, columns) = (set.features.matrix(), set.moments(job)?);
        let centre = Centre::of(&columns, matrix.is_sparse());
        let spread: f64 = columns.iter().map(|column| column.std_dev.powi(2)).sum();
        // A power of two keeps whole-number data exact.
        let bias_step = if spread > 0.0 { spread.log2().round().exp2() } else { 1.0 };
        let linear =
            LinearClassifier::train(self.strategy.plan(set), set, centre.clone(), job, |_, problem, job| {
                let (level, layer) = (job.simd, LinearLayer::zeros(centre.clone(), problem.outputs));
                let mut model = PerceptronWeights { level, matrix, rows: &problem.rows, layer, bias_step };
                correct_errors(&mut model, problem, self.epochs, job)
            })?;
        let remedy = "no hyperplane may separate the classes, so it kept the best weights that it saw; use `logistic`, or raise `epochs`";
        linear.training.warn(STEP.name, remedy, job);
        Ok(Box::new(linear))
    }
}

struct PerceptronWeights<'a> {
    level: SimdLevel,
    matrix: &'a Rows,
    rows: &'a [usize],
    layer: LinearLayer,
    bias_step: f64,
}

impl ErrorCorrecting for PerceptronWeights<'_> {
    fn outputs(&self, at: usize, out: &mut [f64]) {
        self.layer.apply(self.level, self.matrix.row(self.rows[at]), out);
    }

    fn prefetch(&self, rows: &[usize]) {
        rows.iter().for_each(|&at| self.matrix.row(self.rows[at]).prefetch());
    }

    fn add(&mut self, at: usize, output: usize, step: f64, _: &Job) -> Result<()> {
        self.layer.add(output, step, self.matrix.row(self.rows[at]));
        self.layer.biases[output] += step * self.bias_step;
        Ok(())
    }

    fn parameters(&self) -> Vec<f64> {
        let coefficients = self.layer.weights.columns().into_iter().zip(&self.layer.biases);
        coefficients.flat_map(|(weights, bias)| weights.into_iter().chain([bias])).copied().collect()
    }
}
