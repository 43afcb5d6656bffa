//! One dense or sparse row, and arithmetic on vectors.

use std::borrow::Cow;

use crate::compute::simd::prefetch;

/// How many rows ahead of its use a scattered row is [prefetched](Row::prefetch).
pub const PREFETCH_DISTANCE: usize = 8;

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Dense(&'a [f64]),
    /// Ascending columns, and their values.
    Sparse(&'a [u32], &'a [f64]),
}

/// aᵀb, in a fixed order.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    Row::Dense(a).sum_with(Row::Dense(b), None, |a, b, _| a * b)
}

/// `sums += factor · values`
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

impl<'a> Row<'a> {
    pub const ZEROS: Self = Self::Sparse(&[], &[]);

    /// Prefetches enough of the row for the hardware prefetcher to take over.
    #[inline(always)]
    pub fn prefetch(self) {
        // A fixed number of cache lines: a branch on the row's length would be mispredicted.
        let lines = |bytes: &[u8], count: usize| {
            for line in 0..count {
                prefetch(bytes, bytes.len().min(64 * line));
            }
        };
        lines(bytemuck::cast_slice(self.values()), 8);
        if let Self::Sparse(columns, _) = self {
            lines(bytemuck::cast_slice(columns), 5);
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
    pub fn to_dense(self, width: usize) -> Cow<'a, [f64]> {
        if let Self::Dense(values) = self {
            return values.into();
        }
        let mut cells = vec![0.0; width];
        self.entries().for_each(|(column, value)| cells[column] = value);
        cells.into()
    }

    /// As [`to_dense`](Self::to_dense), in a `buffer` that is reused.
    pub fn dense_in<'b>(self, width: usize, buffer: &'b mut Vec<f64>) -> &'b [f64]
    where
        'a: 'b,
    {
        if let Self::Dense(values) = self {
            return values;
        }
        buffer.clear();
        buffer.resize(width, 0.0);
        self.entries().for_each(|(column, value)| buffer[column] = value);
        buffer
    }

    /// Calls `visit` with each column that either row stores, in order, and the two values there.
    #[inline(always)]
    pub fn for_each_pair(self, other: Row, mut visit: impl FnMut(usize, f64, f64)) {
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
            // A loop of fixed length stays in registers.
            let (mut last, rest) = ([0.0; LANES], x.1.len().min(y.1.len()).min(w.1.len()));
            for (lane, last) in last.iter_mut().enumerate() {
                *last = if lane < rest { term(x.1[lane], y.1[lane], w.1[lane]) } else { 0.0 };
            }
            for lane in 0..LANES {
                sums[lane] += last[lane];
            }
        } else {
            self.for_each_pair(other, |column, x, y| {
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

    /// The dot product with a dense vector, in four partial sums.
    #[inline(always)]
    pub fn dot(self, weights: &[f64]) -> f64 {
        let Self::Sparse(columns, values) = self else { return dot(self.values(), weights) };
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
