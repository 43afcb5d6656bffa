//! Reading saved parameters, which a model has checked.

use crate::compute::linalg::Row;
use crate::persist::{SavedLayer, SavedRows};

impl SavedRows {
    pub(super) fn dim(&self) -> (usize, usize) {
        match self {
            Self::Dense(matrix) => (matrix.rows, matrix.columns),
            Self::Sparse(matrix) => (matrix.starts.len() - 1, matrix.width),
        }
    }

    pub(super) fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Dense(matrix) => Row::Dense(&matrix.values[row * matrix.columns..][..matrix.columns]),
            Self::Sparse(matrix) => {
                let own = matrix.starts[row]..matrix.starts[row + 1];
                Row::Sparse(&matrix.columns[own.clone()], &matrix.values[own])
            }
        }
    }
}

impl SavedLayer {
    pub(super) fn weights_of(&self, output: usize) -> impl Iterator<Item = f64> {
        self.weights.values.iter().copied().skip(output).step_by(self.weights.columns)
    }

    /// An output's bias for rows that are not centred.
    pub(super) fn intercept(&self, output: usize) -> f64 {
        let weight = |column: usize| self.weights.values[column * self.weights.columns + output];
        self.biases[output]
            - self.centre.row(0).entries().map(|(column, centre)| centre * weight(column)).sum::<f64>()
    }
}
