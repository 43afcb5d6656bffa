//! Several linear functions of a row: wᵀ(x − centre) + bias.
//!
//! Each is summed in a fixed order, so a row's outputs have the same bits in any batch and either storage.

use ndarray::Array2;

use super::{Centre, Row};
use crate::base::SimdLevel;

#[derive(Clone)]
pub struct LinearLayer {
    pub centre: Centre,
    /// One row for each column of the input, and one column for each output.
    pub weights: Array2<f64>,
    pub biases: Vec<f64>,
}

impl LinearLayer {
    pub fn zeros(centre: Centre, outputs: usize) -> Self {
        Self { weights: Array2::zeros((centre.width(), outputs)), biases: vec![0.0; outputs], centre }
    }

    /// From coefficients that are stored one output after another, each with its bias last.
    pub fn from_coefficients(centre: Centre, coefficients: &[f64]) -> Self {
        let width = centre.width();
        let biases: Vec<f64> = coefficients.iter().copied().skip(width).step_by(width + 1).collect();
        let weight = |(column, output)| coefficients[output * (width + 1) + column];
        Self { centre, weights: Array2::from_shape_fn((width, biases.len()), weight), biases }
    }

    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// Whether it is finite, and of this shape.
    pub fn is_valid_for(&self, width: usize, outputs: usize) -> bool {
        self.centre.is_valid_for(width)
            && (self.weights.dim(), self.outputs()) == ((width, outputs), outputs)
            && self.weights.iter().chain(&self.biases).all(|value| value.is_finite())
    }

    /// An output's w, and its intercept w₀ for uncentred rows.
    pub fn hyperplane(&self, output: usize) -> (Vec<f64>, f64) {
        let weights = self.weights.column(output).to_vec();
        let shift: f64 = self.centre.row().entries().map(|(column, centre)| weights[column] * centre).sum();
        (weights, self.biases[output] - shift)
    }

    pub fn apply(&self, level: SimdLevel, row: Row, out: &mut [f64]) {
        let weights = self.weights.as_slice().expect("a matrix in standard layout");
        level.vectorized(
            #[inline(always)]
            || {
                if let [only] = out {
                    *only = row.sum_with(self.centre.row(), Some(weights), |x, centre, weight| {
                        (x - centre) * weight
                    });
                } else {
                    out.fill(0.0);
                    row.for_each_pair(
                        self.centre.row(),
                        #[inline(always)]
                        |column, x, centre| {
                            let own = &weights[column * out.len()..][..out.len()];
                            out.iter_mut().zip(own).for_each(|(sum, weight)| *sum += (x - centre) * weight);
                        },
                    );
                }
                out.iter_mut().zip(&self.biases).for_each(|(sum, bias)| *sum += bias);
            },
        );
    }

    /// Adds `step` × (row − centre) to an output's weights.
    pub fn add(&mut self, output: usize, step: f64, row: Row) {
        let outputs = self.outputs();
        let weights = self.weights.as_slice_mut().expect("a matrix in standard layout");
        row.for_each_pair(self.centre.row(), |column, x, centre| {
            weights[column * outputs + output] += step * (x - centre)
        });
    }
}
