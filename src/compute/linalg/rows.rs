//! A matrix in either storage, so that a method is written once for dense and sparse data.

use std::borrow::Cow;
use std::sync::Arc;

use either::Either;
use ndarray::{ArcArray2, Array2, ArrayView2};

use super::Sparse;
use crate::base::{Job, Result};

/// How many rows ahead of its use a scattered row is [fetched](Row::fetch).
pub const FETCHED: usize = 8;

/// Cloning shares the values.
#[derive(Clone)]
pub enum Rows {
    /// In standard layout, which is the only layout that limen builds.
    Dense(ArcArray2<f64>),
    Sparse(Arc<Sparse>),
}

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Dense(&'a [f64]),
    /// Ascending columns, and their values.
    Sparse(&'a [u32], &'a [f64]),
}

/// A matrix that is ready to be read column by column.
pub enum Columns<'a> {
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
        6.0 * self.stored_a_row() < self.width() as f64
    }

    /// The stored values, row after row.
    #[inline(always)]
    pub fn stored(&self) -> &[f64] {
        match self {
            Self::Dense(matrix) => matrix.as_slice().expect("a matrix in standard layout"),
            Self::Sparse(matrix) => matrix.values(),
        }
    }

    pub fn stored_a_row(&self) -> f64 {
        self.stored().len() as f64 / self.count().max(1) as f64
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Dense(matrix) => Row::Dense(&self.stored()[row * matrix.ncols()..][..matrix.ncols()]),
            Self::Sparse(matrix) => matrix.row(row),
        }
    }

    pub fn columns(&self) -> Columns<'_> {
        match self {
            Self::Dense(matrix) => Columns::Strided(matrix.view()),
            Self::Sparse(matrix) => Columns::Transposed(matrix.transposed()),
        }
    }

    /// The chosen rows less `centre`, with only the cells that are then not zero.
    pub fn shifted(&self, rows: &[usize], centre: Row, job: &Job) -> Result<Sparse> {
        let entries = rows.iter().map(|&row| self.row(row).values().len() + centre.values().len()).sum();
        let mut shifted = Sparse::with_room(self.width(), entries, job)?;
        for &row in rows {
            self.row(row).alongside(centre, |column, x, centre| shifted.push(column, x - centre));
            shifted.end_row();
        }
        Ok(shifted)
    }

    /// Whether a matrix that came from a file is well formed, finite and of this size.
    pub fn fits(&self, dim: (usize, usize)) -> bool {
        let is_sound = if let Self::Sparse(matrix) = self { matrix.is_sound() } else { true };
        is_sound && self.dim() == dim && self.stored().iter().all(|value| value.is_finite())
    }
}

impl<'a> Row<'a> {
    pub const ZEROS: Self = Self::Sparse(&[], &[]);

    /// Starts the row on its way from memory, or as much as the processor needs to take over.
    #[inline(always)]
    pub fn fetch(self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
            // A fixed number of cache lines: a branch on the row's length would be mispredicted.
            let lines = |start: *const i8, bytes: usize, count: usize| {
                for line in 0..count {
                    sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                        start.wrapping_add(bytes.min(64 * line)),
                    );
                }
            };
            lines(self.values().as_ptr().cast(), size_of_val(self.values()), 8);
            if let Self::Sparse(columns, _) = self {
                lines(columns.as_ptr().cast(), size_of_val(columns), 5);
            }
        }
    }

    /// The stored values.
    #[inline(always)]
    pub fn values(self) -> &'a [f64] {
        match self {
            Self::Dense(values) | Self::Sparse(_, values) => values,
        }
    }

    /// The column of the stored value at `position`.
    #[inline(always)]
    fn column(self, position: usize) -> usize {
        match self {
            Self::Dense(_) => position,
            Self::Sparse(columns, _) => columns[position] as usize,
        }
    }

    /// The stored values with their columns, in order.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        self.values().iter().enumerate().map(move |(position, &value)| (self.column(position), value))
    }

    /// As [`entries`](Self::entries). Knowing the row's `width` lets the compiler vectorise a dense one.
    #[inline(always)]
    pub fn for_each(self, width: usize, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => {
                for (column, &value) in (0..width).zip(&values[..width]) {
                    visit(column, value);
                }
            }
            Self::Sparse(columns, values) => {
                for (&column, &value) in columns.iter().zip(values) {
                    visit(column as usize, value);
                }
            }
        }
    }

    #[inline]
    pub fn get(self, column: usize) -> f64 {
        match self {
            Self::Dense(values) => values[column],
            Self::Sparse(columns, values) => {
                columns.binary_search(&(column as u32)).map_or(0.0, |position| values[position])
            }
        }
    }

    /// Every one of its `width` cells.
    pub fn in_full(self, width: usize) -> Cow<'a, [f64]> {
        if let Self::Dense(values) = self {
            return values.into();
        }
        let mut cells = vec![0.0; width];
        self.entries().for_each(|(column, value)| cells[column] = value);
        cells.into()
    }

    /// Calls `visit` with each column that either row stores, in order, and the two values there.
    #[inline(always)]
    pub fn alongside(self, other: Row, mut visit: impl FnMut(usize, f64, f64)) {
        let (ours, theirs) = (self.values(), other.values());
        if let (Self::Dense(_), Row::Dense(_)) = (self, other) {
            for (column, (&x, &y)) in ours.iter().zip(theirs).enumerate() {
                visit(column, x, y);
            }
            return;
        }
        if theirs.is_empty() {
            return self.for_each(ours.len(), |column, x| visit(column, x, 0.0));
        }
        let (mut i, mut j) = (0, 0);
        while i < ours.len() || j < theirs.len() {
            let left = if i < ours.len() { self.column(i) } else { usize::MAX };
            let right = if j < theirs.len() { other.column(j) } else { usize::MAX };
            let (x, y) =
                (if left <= right { ours[i] } else { 0.0 }, if right <= left { theirs[j] } else { 0.0 });
            visit(left.min(right), x, y);
            (i, j) = (i + usize::from(left <= right), j + usize::from(right <= left));
        }
    }

    /// Σ term(x, y, weight) over the columns that either row stores, where `weights` is dense. Column j goes
    /// to partial sum j mod 16, which the compiler keeps in vectors, so both storages give the same bits.
    #[inline(always)]
    pub fn sum_with(self, other: Row, weights: Option<&[f64]>, term: impl Fn(f64, f64, f64) -> f64) -> f64 {
        const LANES: usize = 16;
        let mut sums = [0.0; LANES];
        if let (Self::Dense(ours), Row::Dense(theirs)) = (self, other) {
            let [x, y, w] = [ours, theirs, weights.unwrap_or(ours)].map(<[f64]>::as_chunks::<LANES>);
            for ((x, y), w) in x.0.iter().zip(y.0).zip(w.0) {
                for lane in 0..LANES {
                    sums[lane] += term(x[lane], y[lane], w[lane]);
                }
            }
            let mut last = [0.0; LANES];
            for (((last, &x), &y), &w) in last.iter_mut().zip(x.1).zip(y.1).zip(w.1) {
                *last = term(x, y, w);
            }
            for lane in 0..LANES {
                sums[lane] += last[lane];
            }
        } else {
            self.alongside(other, |column, x, y| {
                sums[column % LANES] += term(x, y, weights.map_or(x, |weights| weights[column]));
            });
        }
        for half in [8, 4, 2, 1] {
            for lane in 0..half {
                sums[lane] += sums[lane + half];
            }
        }
        sums[0]
    }

    /// With a dense vector, in four partial sums.
    #[inline(always)]
    pub fn dot(self, weights: &[f64]) -> f64 {
        let Self::Sparse(columns, values) = self else { return super::dot(self.values(), weights) };
        let (columns, values, mut sums) = (columns.as_chunks::<4>(), values.as_chunks::<4>(), [0.0; 4]);
        for (columns, values) in columns.0.iter().zip(values.0) {
            for lane in 0..4 {
                sums[lane] += values[lane] * weights[columns[lane] as usize];
            }
        }
        for (&column, value) in columns.1.iter().zip(values.1) {
            sums[0] += value * weights[column as usize];
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    /// ‖self − other‖²·scale².
    #[inline(always)]
    pub fn squared_distance(self, other: Row, scale: f64) -> f64 {
        self.sum_with(other, None, |x, y, _| ((x - y) * scale) * ((x - y) * scale))
    }
}

impl Columns<'_> {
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
        assert!(sparse.fits((9, 37)) && sparse.is_thin() && !dense.is_thin());
        for row in 1..9 {
            assert_eq!(sparse.row(row).in_full(37), dense.row(row).values());
            let wanted = dense.row(row).squared_distance(dense.row(0), 2.0);
            let plain: f64 = (0..37).map(|j| (dense.row(row).get(j) - sparse.row(0).get(j)).powi(2)).sum();
            assert!((wanted - 4.0 * plain).abs() < 1e-13);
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
