//! A matrix in either storage, so that a method is written once for dense and sparse data.

use std::sync::Arc;

use either::Either;
use ndarray::{ArcArray2, Array2, ArrayView2};

use super::{Row, Sparse};
use crate::base::{Error, Job, Result};

/// Cloning shares the values.
#[derive(Clone)]
pub enum Rows {
    /// In standard layout, which is the only layout that limen builds.
    Dense(ArcArray2<f64>),
    Sparse(Arc<Sparse>),
}

/// A matrix that is ready to be read column by column.
pub enum ColumnView<'a> {
    Strided(ArrayView2<'a, f64>),
    Transposed(Sparse),
}

impl From<Array2<f64>> for Rows {
    fn from(matrix: Array2<f64>) -> Self {
        Self::Dense(matrix.into_shared())
    }
}

impl From<Sparse> for Rows {
    fn from(matrix: Sparse) -> Self {
        Self::Sparse(Arc::new(matrix))
    }
}

impl Rows {
    pub fn dim(&self) -> (usize, usize) {
        match self {
            Self::Dense(matrix) => matrix.dim(),
            Self::Sparse(matrix) => matrix.dim(),
        }
    }

    pub fn count(&self) -> usize {
        self.dim().0
    }

    pub fn width(&self) -> usize {
        self.dim().1
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self, Self::Sparse(_))
    }

    /// Whether so few cells are stored that kernels are best computed from those alone.
    pub fn is_thin(&self) -> bool {
        6.0 * self.stored_per_row() < self.width() as f64
    }

    /// The stored values, row after row.
    #[inline(always)]
    pub fn stored(&self) -> &[f64] {
        match self {
            Self::Dense(matrix) => matrix.as_slice().expect("a matrix in standard layout"),
            Self::Sparse(matrix) => matrix.values(),
        }
    }

    pub fn stored_per_row(&self) -> f64 {
        self.stored().len() as f64 / self.count().max(1) as f64
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Dense(matrix) => Row::Dense(&self.stored()[row * matrix.ncols()..][..matrix.ncols()]),
            Self::Sparse(matrix) => matrix.row(row),
        }
    }

    pub fn columns(&self) -> ColumnView<'_> {
        match self {
            Self::Dense(matrix) => ColumnView::Strided(matrix.view()),
            Self::Sparse(matrix) => ColumnView::Transposed(matrix.transposed()),
        }
    }

    /// The chosen rows less `centre`, with only the cells that are then not zero.
    pub fn shifted(&self, rows: &[usize], centre: Row, job: &Job) -> Result<Sparse> {
        let entries = rows.iter().map(|&row| self.row(row).values().len() + centre.values().len()).sum();
        let mut shifted = Sparse::with_capacity(self.width(), entries, job)?;
        for &row in rows {
            self.row(row).for_each_pair(centre, |column, x, centre| shifted.push(column, x - centre));
            shifted.end_row();
        }
        Ok(shifted)
    }

    /// Its rows and then those of another matrix of its width. The result is sparse if either is.
    pub fn above(&self, other: &Self, job: &Job) -> Result<Self> {
        let (count, width, stored) =
            (self.count() + other.count(), self.width(), self.stored().len() + other.stored().len());
        if !self.is_sparse() && !other.is_sparse() {
            let mut values = job.reserve(count, width, "the rows to search")?;
            [self, other].iter().for_each(|part| values.extend(part.stored()));
            return Ok(Array2::from_shape_vec((count, width), values).map_err(Error::internal)?.into());
        }
        let mut all = Sparse::with_capacity(width, stored, job)?;
        for row in [self, other].into_iter().flat_map(|part| (0..part.count()).map(|row| part.row(row))) {
            row.entries().for_each(|(column, value)| all.push(column, value));
            all.end_row();
        }
        Ok(all.into())
    }

    /// Whether a matrix that came from a file is well formed, finite and of this size.
    pub fn is_valid_for(&self, dim: (usize, usize)) -> bool {
        let is_valid = if let Self::Sparse(matrix) = self { matrix.is_valid() } else { true };
        is_valid && self.dim() == dim && self.stored().iter().all(|value| value.is_finite())
    }
}

impl ColumnView<'_> {
    /// A column's stored values with their rows, in order. Any other row has 0 there.
    pub fn stored(&self, column: usize) -> impl ExactSizeIterator<Item = (usize, f64)> {
        match self {
            Self::Strided(matrix) => Either::Left(matrix.column(column).into_iter().copied().enumerate()),
            Self::Transposed(matrix) => {
                let (rows, values) = matrix.parts(column);
                Either::Right(rows.iter().zip(values).map(|(&row, &value)| (row as usize, value)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::compute::testing;

    #[test]
    fn both_storages_give_the_same_cells_columns_and_sums() {
        let [dense, sparse] = testing::both_storages(&mut testing::random(1), 9, 37);
        assert!(sparse.is_valid_for((9, 37)) && sparse.is_thin() && !dense.is_thin());
        for row in 1..9 {
            assert_eq!(sparse.row(row).to_dense(37), dense.row(row).values());
            let wanted = dense.row(row).squared_distance(dense.row(0), 2.0);
            let reference: f64 =
                (0..37).map(|j| (dense.row(row).get(j) - sparse.row(0).get(j)).powi(2)).sum();
            assert!((wanted - 4.0 * reference).abs() < 1e-13);
            for (a, b) in [(&dense, &sparse), (&sparse, &dense), (&sparse, &sparse)] {
                assert_eq!(a.row(row).squared_distance(b.row(0), 2.0), wanted);
            }
        }
        let (dense, sparse) = (dense.columns(), sparse.columns());
        for column in 0..37 {
            assert!(dense.stored(column).filter(|cell| cell.1 != 0.0).eq(sparse.stored(column)));
        }
    }
}
