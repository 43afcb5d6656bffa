//! The point that rows are centred on, so that their distance from the origin costs no precision.

use ndarray::{Array1, Axis};

use super::{Moments, Row, Rows, Sparse};

/// A matrix of one row. Where it is sparse, so are the rows that are centred on it.
#[derive(Clone)]
pub struct Centre(pub(in crate::compute) Rows);

impl Centre {
    /// Near the columns' means. A sparse centre shifts only the columns that are far from 0, which have few zeros
    /// anyway.
    pub fn of(columns: &[Moments], sparse: bool) -> Self {
        let place =
            |column: &Moments| if sparse && !column.is_far_from_origin() { 0.0 } else { column.anchor() };
        Self::at(columns.iter().map(place).collect(), sparse)
    }

    /// As [`of`](Self::of), but at the minimum of any column whose mean is within a standard deviation of it. That at
    /// most doubles a mean square, and makes zeros for tiles to skip. By Cantelli's inequality it covers any column
    /// that has half its values at the minimum.
    pub fn for_tiles(columns: &[Moments], sparse: bool) -> Self {
        if sparse {
            return Self::of(columns, true);
        }
        let place = |own: &Moments| {
            if own.mean - own.min <= own.std_dev { own.min } else { own.anchor() }
        };
        Self::at(columns.iter().map(place).collect(), false)
    }

    pub fn origin(width: usize, sparse: bool) -> Self {
        Self::at(vec![0.0; width], sparse)
    }

    pub fn at(values: Vec<f64>, sparse: bool) -> Self {
        if !sparse {
            return Self(Array1::from(values).insert_axis(Axis(0)).into());
        }
        let mut row = Sparse::new(values.len());
        values.into_iter().enumerate().for_each(|(column, value)| row.push(column, value));
        row.end_row();
        Self(row.into())
    }

    #[inline(always)]
    pub fn row(&self) -> Row<'_> {
        self.0.row(0)
    }

    pub fn width(&self) -> usize {
        self.0.width()
    }

    pub fn is_sparse(&self) -> bool {
        self.0.is_sparse()
    }

    pub fn is_valid_for(&self, width: usize) -> bool {
        self.0.is_valid_for((1, width))
    }
}
