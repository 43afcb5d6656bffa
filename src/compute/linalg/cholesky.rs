//! A Cholesky factor from which variables can be removed in quadratic time.

/// The upper triangular R of A = RᵀR. Row i holds columns i and after.
pub struct Cholesky {
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Factors the matrix whose upper triangle is `rows`, if it is positive definite.
    pub fn new(mut rows: Vec<Vec<f64>>) -> Option<Self> {
        let mut rest = &mut rows[..];
        while let [row, below @ ..] = rest {
            let pivot = Some(row[0].sqrt()).filter(|&pivot| pivot > 0.0)?;
            row.iter_mut().for_each(|entry| *entry /= pivot);
            for (later, at) in below.iter_mut().zip(1..) {
                later.iter_mut().zip(&row[at..]).for_each(|(entry, above)| *entry -= row[at] * above);
            }
            rest = below;
        }
        Some(Self { rows })
    }

    /// Of A.
    pub fn log_determinant(&self) -> f64 {
        2.0 * self.rows.iter().map(|row| row[0].ln()).sum::<f64>()
    }

    /// The x with Ax = b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (i, row) in self.rows.iter().enumerate() {
            let y = b[i] / row[0];
            b[i] = y;
            b[i + 1..].iter_mut().zip(&row[1..]).for_each(|(b, entry)| *b -= y * entry);
        }
        for (i, row) in self.rows.iter().enumerate().rev() {
            b[i] =
                (b[i] - b[i + 1..].iter().zip(&row[1..]).map(|(x, entry)| x * entry).sum::<f64>()) / row[0];
        }
        b
    }

    /// Becomes the factor of A without row and column `index`: Givens rotations fold its row into those below.
    pub fn remove(&mut self, index: usize) {
        let mut spill = self.rows.remove(index);
        let (above, below) = self.rows.split_at_mut(index);
        for (i, row) in above.iter_mut().enumerate() {
            row.remove(index - i);
        }
        for (row, at) in below.iter_mut().zip(1..) {
            let length = row[0].hypot(spill[at]);
            let (cos, sin) = (row[0] / length, spill[at] / length);
            for (entry, spilt) in row.iter_mut().zip(&mut spill[at..]) {
                (*entry, *spilt) = (cos * *entry + sin * *spilt, cos * *spilt - sin * *entry);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Axis};

    use super::*;
    use crate::compute::testing;

    #[test]
    fn it_solves_the_system_that_is_left_after_each_removal() {
        let root = testing::matrix(&mut testing::random(9), 12, 20);
        let mut matrix = root.dot(&root.t());
        let mut factor =
            Cholesky::new((0..12).map(|i| matrix.row(i).to_vec()[i..].to_vec()).collect()).unwrap();
        for index in [0, 10, 4, 4, 1] {
            factor.remove(index);
            matrix.remove_index(Axis(0), index);
            matrix.remove_index(Axis(1), index);
            let x = Array1::from_iter((0..matrix.nrows()).map(|i| i as f64));
            assert!((Array1::from(factor.solve(matrix.dot(&x).to_vec())) - x).abs().sum() < 1e-10);
        }
    }

    #[test]
    fn an_indefinite_matrix_has_no_factor() {
        assert!(Cholesky::new(vec![vec![1.0, 2.0], vec![1.0]]).is_none());
    }
}
