//! Rosenblatt's perceptron (1958): a misclassified row is added to its class's weights.
//!
//! Rows are measured from their centre, and the bias is the weight of a constant about as long as they are.
//! Otherwise the number of corrections would grow with the square of the data's distance from the origin.

use super::{Linear, restore};
use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{Centre, Layer, Rows};
use crate::data::TrainingSet;
use crate::steps::learn::correction::{Corrected, EPOCHS, correct};
use crate::steps::learn::multiclass::{ANY_SCHEME, MulticlassStrategy};
use crate::steps::learn::{Classifier, Learner};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "perceptron",
    summary: "Corrects a hyperplane row by row until no row is wrong.",
    example: "standardize | perceptron(epochs=100)",
    options: &[EPOCHS, ANY_SCHEME],
    role: Role::Learner {
        build: |settings| {
            Ok(Box::new(Perceptron {
                epochs: settings.get("epochs")?,
                scheme: MulticlassStrategy::read(settings)?,
            }))
        },
        restore,
        mixed: false,
    },
};

struct Perceptron {
    epochs: usize,
    scheme: MulticlassStrategy,
}

impl Learner for Perceptron {
    fn cost(&self, rows: usize, width: f64) -> f64 {
        self.epochs as f64 * rows as f64 * width
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (matrix, columns) = (set.features.matrix(), set.moments(job)?);
        let centre = Centre::of(&columns, matrix.is_sparse());
        let spread: f64 = columns.iter().map(|column| column.deviation.powi(2)).sum();
        // A power of two keeps whole-number data exact.
        let bias_step = if spread > 0.0 { spread.log2().round().exp2() } else { 1.0 };
        let linear = Linear::train(self.scheme.plan(set), set, centre.clone(), job, |_, problem, job| {
            let (level, layer) = (job.simd, Layer::zeros(centre.clone(), problem.outputs));
            let mut machine = Machine { level, matrix, rows: &problem.rows, layer, bias_step };
            correct(&mut machine, problem, self.epochs, job)
        })?;
        let remedy = "no hyperplane may separate the classes, so it kept the best weights that it saw; use `logistic`, or raise `epochs`";
        linear.training.warn(STEP.name, remedy, job);
        Ok(Box::new(linear))
    }
}

struct Machine<'a> {
    level: SimdLevel,
    matrix: &'a Rows,
    rows: &'a [usize],
    layer: Layer,
    bias_step: f64,
}

impl Corrected for Machine<'_> {
    fn outputs(&self, at: usize, out: &mut [f64]) {
        self.layer.apply(self.level, self.matrix.row(self.rows[at]), out);
    }

    fn expect(&self, rows: &[usize]) {
        rows.iter().for_each(|&at| self.matrix.row(self.rows[at]).fetch());
    }

    fn add(&mut self, at: usize, output: usize, step: f64, _: &Job) -> Result<()> {
        self.layer.add(output, step, self.matrix.row(self.rows[at]));
        self.layer.biases[output] += step * self.bias_step;
        Ok(())
    }

    fn parameters(&self) -> Vec<f64> {
        let planes = self.layer.weights.columns().into_iter().zip(&self.layer.biases);
        planes.flat_map(|(weights, bias)| weights.into_iter().chain([bias])).copied().collect()
    }
}
