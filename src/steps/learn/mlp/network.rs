//! A batch's loss and its gradient, by back-propagation on `f32` matrix products.
//!
//! The parameters are the hidden units' coefficients and then the outputs', each with its bias last. The values of one
//! unit over the batch lie together, so every loop runs along the batch.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use strum::{EnumString, VariantNames};

use crate::base::{Result, SimdLevel};
use crate::compute::linalg::{Centre, DesignMatrix, LinearLayer};
use crate::compute::odds::probability;
use crate::compute::simd::{AlignedBuffer, Real, exponentials, hyperbolic_tangents};
use crate::steps::learn::multiclass::Subproblem;

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Activation {
    Relu,
    Tanh,
    Logistic,
}

impl Activation {
    pub fn of(self, x: f64) -> f64 {
        match self {
            Self::Relu if x < 0.0 => 0.0,
            Self::Relu => x,
            Self::Tanh => x.tanh(),
            Self::Logistic => probability(x),
        }
    }

    #[inline(always)]
    fn apply(self, level: SimdLevel, values: &mut [f32]) {
        match self {
            Self::Relu => values.iter_mut().for_each(|x| *x = if *x < 0.0 { 0.0 } else { *x }),
            Self::Tanh => hyperbolic_tangents(level, values),
            Self::Logistic => {
                values.iter_mut().for_each(|x| *x *= 0.5);
                hyperbolic_tangents(level, values);
                values.iter_mut().for_each(|x| *x = 0.5 + 0.5 * *x);
            }
        }
    }

    /// Multiplies each error by the derivative where the function has that value.
    #[inline(always)]
    fn backpropagate(self, values: &[f32], errors: &mut [f32]) {
        let pairs = errors.iter_mut().zip(values);
        match self {
            Self::Relu => pairs.for_each(|(error, &y)| *error = if y > 0.0 { *error } else { 0.0 }),
            Self::Tanh => pairs.for_each(|(error, y)| *error *= 1.0 - y * y),
            Self::Logistic => pairs.for_each(|(error, y)| *error *= y * (1.0 - y)),
        }
    }
}

/// A network's shape.
#[derive(Clone, Copy)]
pub struct Network {
    pub level: SimdLevel,
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
    pub activation: Activation,
}

/// Some rows of a problem. Their losses are weighted by their weights times `scale`.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub design: &'a DesignMatrix<'a>,
    pub problem: &'a Subproblem,
    pub rows: &'a [usize],
    pub scale: f64,
}

/// Memory that is reused from batch to batch.
#[derive(Default)]
pub struct Workspace {
    inputs: AlignedBuffer<f32>,
    units: AlignedBuffer<f32>,
    errors: AlignedBuffer<f32>,
    logits: AlignedBuffer<f32>,
    pub gradient: AlignedBuffer<f32>,
}

fn product(out: &mut [f32], left: MatRef<f32>, right: MatRef<f32>) {
    let out = MatMut::from_column_major_slice_mut(
        &mut out[..left.nrows() * right.ncols()],
        left.nrows(),
        right.ncols(),
    );
    matmul(out, Accum::Replace, left, right, 1.0, Par::Seq);
}

fn columns_of(values: &[f32], length: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(values, length, values.len() / length)
}

impl Network {
    /// The number of parameters, before it is known to fit in memory.
    pub fn parameter_count(self) -> f64 {
        (self.hidden as f64 + 1.0) * (self.inputs + 1 + self.outputs) as f64
    }

    /// Where the outputs' coefficients start.
    fn output_start(self) -> usize {
        (self.inputs + 1) * self.hidden
    }

    /// 1 for each weight, and 0 for each bias.
    pub fn penalty_mask(self) -> Vec<f32> {
        let layer = |inputs: usize, count| {
            (0..(inputs + 1) * count).map(move |at| f32::from(at % (inputs + 1) < inputs))
        };
        layer(self.inputs, self.hidden).chain(layer(self.hidden, self.outputs)).collect()
    }

    /// Uniform, with the variance of Glorot and Bengio (2010).
    pub fn initial_parameters(self, random: &mut ChaCha8Rng) -> Result<AlignedBuffer<f32>> {
        let mut parameters = AlignedBuffer::zeroed(self.output_start() + (self.hidden + 1) * self.outputs)?;
        for (at, parameter) in parameters.iter_mut().enumerate() {
            let fan = self.hidden + if at < self.output_start() { self.inputs } else { self.outputs };
            *parameter = (6.0 / fan as f32).sqrt() * random.random_range(-1.0..1.0);
        }
        Ok(parameters)
    }

    pub fn layers(self, parameters: &[f32], centre: Centre) -> [LinearLayer; 2] {
        let parameters: Vec<f64> = parameters.iter().map(|&parameter| parameter.into()).collect();
        let (hidden, output) = parameters.split_at(self.output_start());
        [
            LinearLayer::from_coefficients(centre, hidden),
            LinearLayer::from_coefficients(Centre::origin(self.hidden, false), output),
        ]
    }

    /// The batch's loss. If `with_gradient`, its gradient is left in the workspace.
    pub fn pass(
        self,
        parameters: &[f32],
        batch: Batch,
        with_gradient: bool,
        workspace: &mut Workspace,
    ) -> Result<f64> {
        let (count, width, hidden) = (batch.rows.len(), self.inputs + 1, self.hidden);
        let (inputs, units) =
            (workspace.inputs.ensure_len(count * width)?, workspace.units.ensure_len(count * (hidden + 1))?);
        let (errors, logits) = (
            workspace.errors.ensure_len(count * hidden)?,
            workspace.logits.ensure_len(count * self.outputs.max(2))?,
        );
        let (gradient, (first, second)) =
            (workspace.gradient.ensure_len(parameters.len())?, parameters.split_at(self.output_start()));
        let (first, second) = (columns_of(first, width), columns_of(second, hidden + 1));
        // A single output is the second of two logits, and the first is 0.
        let fixed = logits.len() - count * self.outputs;
        Ok(self.level.vectorized(
            #[inline(always)]
            || {
                for (&at, out) in batch.rows.iter().zip(inputs.chunks_exact_mut(width)) {
                    batch
                        .design
                        .write(at, out, |_, x| x.clamp(-f32::MAX_COORDINATE, f32::MAX_COORDINATE) as f32);
                }
                product(units, columns_of(inputs, width).transpose(), first);
                self.activation.apply(self.level, &mut units[..count * hidden]);
                units[count * hidden..].fill(1.0);
                logits[..fixed].fill(0.0);
                product(&mut logits[fixed..], columns_of(units, count), second);
                let loss = self.cross_entropy(batch, logits);
                if with_gradient {
                    let slopes = columns_of(&logits[fixed..], count);
                    product(
                        &mut gradient[self.output_start()..],
                        columns_of(units, count).transpose(),
                        slopes,
                    );
                    product(errors, slopes, second.get(..hidden, ..).transpose());
                    self.activation.backpropagate(units, errors);
                    product(gradient, columns_of(inputs, width), columns_of(errors, count));
                }
                loss
            },
        ))
    }

    /// Returns the loss, and replaces each logit by the loss's derivative in it.
    #[inline(always)]
    fn cross_entropy(self, Batch { problem, rows, scale, .. }: Batch, logits: &mut [f32]) -> f64 {
        let count = rows.len();
        let (mut tops, mut sums) = (vec![f32::MIN; count], vec![0.0; count]);
        for class in logits.chunks_exact(count) {
            tops.iter_mut()
                .zip(class)
                .for_each(|(top, &logit)| *top = if logit > *top { logit } else { *top });
        }
        for class in logits.chunks_exact_mut(count) {
            class.iter_mut().zip(&tops).for_each(|(logit, top)| *logit -= top);
        }
        let own = |line: usize| problem.targets[rows[line]] * count + line;
        let weights: Vec<f32> = rows.iter().map(|&at| (problem.weights[at] * scale) as f32).collect();
        let mut loss: f64 = (0..count).map(|line| f64::from(-weights[line] * logits[own(line)])).sum();
        exponentials(self.level, logits);
        for class in logits.chunks_exact(count) {
            sums.iter_mut().zip(class).for_each(|(sum, power)| *sum += power);
        }
        for (sum, weight) in sums.iter_mut().zip(&weights) {
            loss += f64::from(weight * sum.ln());
            *sum = weight / *sum;
        }
        for class in logits.chunks_exact_mut(count) {
            class.iter_mut().zip(&sums).for_each(|(power, factor)| *power *= factor);
        }
        (0..count).for_each(|line| logits[own(line)] -= weights[line]);
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::compute::linalg::Rows;
    use crate::compute::testing;
    use crate::steps::learn::mlp::fitted::forward;

    /// The differences are taken in `f64`, through the code that scores.
    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        let mut random = testing::random(4);
        let (matrix, centre) =
            (Rows::from(testing::matrix(&mut random, 21, 3)), Centre::at(vec![0.1; 3], false));
        let activations = [Activation::Relu, Activation::Tanh, Activation::Logistic];
        for (activation, outputs) in
            activations.into_iter().flat_map(|activation| [(activation, 1), (activation, 3)])
        {
            let rows: Vec<usize> = (0..21).collect();
            let (targets, weights) =
                rows.iter().map(|row| (row % outputs.max(2), 1.0 + (row % 4) as f64)).unzip();
            let problem = &Subproblem { index: 0, rows, targets, weights, outputs };
            for level in SimdLevel::all() {
                let network = Network { level, inputs: 3, hidden: 5, outputs, activation };
                let (parameters, mut workspace) =
                    (network.initial_parameters(&mut random).unwrap(), Workspace::default());
                let loss = Context::testing(1, |job| {
                    let design = &DesignMatrix::new(&matrix, &problem.rows, &centre, job)?;
                    network.pass(
                        &parameters,
                        Batch { design, problem, rows: &problem.rows, scale: 0.02 },
                        true,
                        &mut workspace,
                    )
                });
                let reference = |parameters: &[f32]| -> f64 {
                    let layers = network.layers(parameters, centre.clone());
                    let of_row = |at: usize| {
                        let mut logits = vec![0.0; outputs.max(2)];
                        forward(
                            level,
                            activation,
                            &layers,
                            matrix.row(at),
                            &mut logits[usize::from(outputs == 1)..],
                            &mut Vec::new(),
                        );
                        logits.iter().map(|logit| logit.exp()).sum::<f64>().ln() - logits[problem.targets[at]]
                    };
                    (0..21).map(|at| 0.02 * problem.weights[at] * of_row(at)).sum()
                };
                assert!((loss - reference(&parameters)).abs() < 1e-6);
                for at in 0..parameters.len() {
                    let [mut below, mut above] = [parameters.to_vec(), parameters.to_vec()];
                    (below[at], above[at]) = (below[at] - 1e-6, above[at] + 1e-6);
                    let slope = (reference(&above) - reference(&below))
                        / (f64::from(above[at]) - f64::from(below[at]));
                    assert!(
                        (slope - f64::from(workspace.gradient[at])).abs() < 1e-6,
                        "parameter {at}, {}",
                        level.name()
                    );
                }
            }
        }
    }
}
