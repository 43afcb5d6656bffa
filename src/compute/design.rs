//! The design matrix X of a linear model: some rows, less a centre, with a last column of ones.
//!
//! Planes lie one after another, each with its bias last. Sums over rows are taken in pieces that depend on
//! the data alone, so the number of threads changes no bit.

use std::borrow::Cow;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};

use super::{Buffer, Centre, Level, Row, Rows};
use crate::base::{Job, Result};

pub struct Design<'a> {
    level: Level,
    /// Sparse rows are centred beforehand, and dense ones as they are read.
    matrix: Cow<'a, Rows>,
    rows: Cow<'a, [usize]>,
    centre: &'a Centre,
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

impl<'a> Design<'a> {
    /// The most pieces that a sum is taken in. Each has its own copy of the result.
    pub const MOST_PIECES: usize = 32;

    /// The centre is sparse if the matrix is.
    pub fn new(matrix: &'a Rows, rows: &'a [usize], centre: &'a Centre, job: &Job) -> Result<Self> {
        let level = Level::choose(job.simd);
        if matrix.is_sparse() && !centre.row().values().is_empty() {
            let matrix = Cow::Owned(matrix.shifted(rows, centre.row(), 1.0, job)?.into());
            return Ok(Self { level, matrix, rows: (0..rows.len()).collect(), centre });
        }
        Ok(Self { level, matrix: Cow::Borrowed(matrix), rows: Cow::Borrowed(rows), centre })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// With the column of ones.
    pub fn width(&self) -> usize {
        self.matrix.width() + 1
    }

    pub fn stored_a_row(&self) -> f64 {
        self.matrix.stored_a_row() + 1.0
    }

    fn scratch(&self) -> Vec<f64> {
        vec![0.0; if self.matrix.is_sparse() { 0 } else { self.matrix.width() }]
    }

    /// Without its 1.
    #[inline(always)]
    fn row<'b>(&'b self, at: usize, scratch: &'b mut [f64]) -> Row<'b> {
        let row = self.matrix.row(self.rows[at]);
        let Row::Dense(values) = row else { return row };
        for ((place, x), centre) in scratch.iter_mut().zip(values).zip(self.centre.row().values()) {
            *place = x - centre;
        }
        Row::Dense(scratch)
    }

    /// Writes every cell of a row, its 1 too, as `convert(column, value)`. That leaves a 0 as it is.
    #[inline(always)]
    pub fn write<T: Copy + Default>(&self, at: usize, out: &mut [T], convert: impl Fn(usize, f64) -> T) {
        let width = self.matrix.width();
        match self.matrix.row(self.rows[at]) {
            Row::Dense(values) => {
                let (values, centre) = (&values[..width], &self.centre.row().values()[..width]);
                for (column, place) in out[..width].iter_mut().enumerate() {
                    *place = convert(column, values[column] - centre[column]);
                }
            }
            row => {
                out.fill(T::default());
                row.for_each(width, |column, x| out[column] = convert(column, x));
            }
        }
        out[width] = convert(width, 1.0);
    }

    /// How many of `count` rows make a piece.
    fn piece(&self, count: usize, outputs: usize) -> usize {
        let worth_a_thread = ((1 << 16) / outputs).max(4 * self.width()) as f64 / self.stored_a_row();
        count.div_ceil(((count as f64 / worth_a_thread) as usize).clamp(1, Self::MOST_PIECES)).max(1)
    }

    /// X·planes: each row's outputs, row after row.
    pub fn project(&self, planes: &[f64], job: &Job) -> Result<Vec<f64>> {
        let outputs = planes.len() / self.width();
        let (mut all, step) = (vec![0.0; self.count() * outputs], self.piece(self.count(), outputs));
        job.map(all.chunks_mut(step * outputs).enumerate(), |(piece, all)| {
            let mut scratch = self.scratch();
            self.level.vectorized(
                #[inline(always)]
                || {
                    for (at, out) in (piece * step..).zip(all.chunks_exact_mut(outputs)) {
                        self.outputs_of(self.row(at, &mut scratch), planes, out);
                    }
                },
            );
            Ok(())
        })?;
        Ok(all)
    }

    #[inline(always)]
    fn outputs_of(&self, row: Row, planes: &[f64], out: &mut [f64]) {
        let width = self.width();
        for (output, out) in out.iter_mut().enumerate() {
            let plane = &planes[output * width..][..width];
            *out = plane[width - 1]
                + match row {
                    Row::Dense(values) => dot(values, &plane[..width - 1]),
                    Row::Sparse(columns, values) => {
                        let (columns, values) = (columns.as_chunks::<4>(), values.as_chunks::<4>());
                        let mut sums = [0.0; 4];
                        for (columns, values) in columns.0.iter().zip(values.0) {
                            for lane in 0..4 {
                                sums[lane] += values[lane] * plane[columns[lane] as usize];
                            }
                        }
                        for (&column, value) in columns.1.iter().zip(values.1) {
                            sums[0] += value * plane[column as usize];
                        }
                        (sums[0] + sums[1]) + (sums[2] + sums[3])
                    }
                };
        }
    }

    /// Σ factor·x over the rows `among`, for each output. `factors` holds them all, row after row.
    pub fn gather(&self, among: &[usize], factors: &[f64], job: &Job) -> Result<Vec<f64>> {
        let outputs = factors.len() / self.count();
        self.sum(
            among,
            outputs,
            |x| x,
            |at, _, own| own.copy_from_slice(&factors[at * outputs..][..outputs]),
            job,
        )
    }

    /// As [`gather`](Self::gather), of x².
    pub fn squares(&self, among: &[usize], factors: &[f64], job: &Job) -> Result<Vec<f64>> {
        let outputs = factors.len() / self.count();
        let factors = |at, _: Row, own: &mut [f64]| own.copy_from_slice(&factors[at * outputs..][..outputs]);
        self.sum(among, outputs, |x| x * x, factors, job)
    }

    /// Xᵀ·f(X·planes) in one reading of the rows `among`. `change` is f, for one row's outputs.
    pub fn there_and_back(
        &self,
        among: &[usize],
        planes: &[f64],
        change: impl Fn(usize, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<Vec<f64>> {
        self.sum(
            among,
            planes.len() / self.width(),
            |x| x,
            #[inline(always)]
            |at, row, own| {
                self.outputs_of(row, planes, own);
                change(at, own);
            },
            job,
        )
    }

    fn sum(
        &self,
        among: &[usize],
        outputs: usize,
        term: impl Fn(f64) -> f64 + Sync,
        factors: impl Fn(usize, Row, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let width = self.width();
        let parts = job.map(among.chunks(self.piece(among.len(), outputs)), |piece| {
            let (mut sums, mut own, mut scratch) =
                (vec![0.0; width * outputs], vec![0.0; outputs], self.scratch());
            self.level.vectorized(
                #[inline(always)]
                || {
                    for &at in piece {
                        let row = self.row(at, &mut scratch);
                        factors(at, row, &mut own);
                        for (output, &factor) in own.iter().enumerate() {
                            let (sums, bias) = sums[output * width..][..width].split_at_mut(width - 1);
                            row.for_each(
                                sums.len(),
                                #[inline(always)]
                                |column, x| sums[column] += factor * term(x),
                            );
                            bias[0] += factor;
                        }
                    }
                },
            );
            Ok(sums)
        })?;
        let total = parts.into_iter().reduce(|mut total, part| {
            add_scaled(&mut total, 1.0, &part);
            total
        });
        Ok(total.unwrap_or_else(|| vec![0.0; width * outputs]))
    }

    /// The lower triangle of Σ factor·(x∘scales)(x∘scales)ᵀ over the rows `among`, to the precision of `f32`.
    pub fn rough_gram(
        &self,
        among: &[usize],
        factor: impl Fn(usize) -> f64 + Sync,
        scales: &[f64],
        job: &Job,
    ) -> Result<Mat<f64>> {
        const BLOCK: usize = 256;
        let width = self.width();
        let stride = width.next_multiple_of(16);
        let pieces = ((1 << 23) / (width * width)).clamp(2, 16) & !1;
        let parts = job.map(among.chunks(among.len().div_ceil(pieces).max(BLOCK)), |piece| {
            let (mut sum, mut block) = (Mat::<f32>::zeros(width, width), Buffer::zeroed(BLOCK * stride)?);
            for rows in piece.chunks(BLOCK) {
                job.checkpoint()?;
                self.level.vectorized(
                    #[inline(always)]
                    || {
                        for (&at, out) in rows.iter().zip(block.chunks_exact_mut(stride)) {
                            let (root, scales) = (factor(at).sqrt(), &scales[..width]);
                            // Products of tiny values would be subnormal, which is slow.
                            let flushed = |x: f32| if x.abs() < 1e-15 { 0.0 } else { x };
                            self.write(at, out, |column, x| flushed((x * scales[column] * root) as f32));
                        }
                    },
                );
                let block = MatRef::from_column_major_slice_with_stride(&block, width, rows.len(), stride);
                let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                matmul(&mut sum, lower, Accum::Add, block, whole, block.transpose(), whole, 1.0, Par::Seq);
            }
            Ok(sum)
        })?;
        let mut total = Mat::zeros(width, width);
        for (part, column) in parts.iter().flat_map(|part| (0..width).map(move |column| (part, column))) {
            let pairs = total.col_as_slice_mut(column).iter_mut().zip(part.col_as_slice(column));
            pairs.skip(column).for_each(|(total, &part)| *total += f64::from(part));
        }
        Ok(total)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2, Axis};

    use super::*;
    use crate::base::Context;
    use crate::compute::testing;

    #[test]
    fn products_agree_with_plain_ones_in_both_storages_at_every_level() {
        let mut random = testing::random(3);
        let (planes, factors) =
            (testing::matrix(&mut random, 3, 38), testing::matrix(&mut random, 1500, 3).abs());
        let (rows, all): (Vec<usize>, Vec<usize>) = ((0..3000).step_by(2).collect(), (0..1500).collect());
        let place = |column| if column % 5 == 0 { 0.5 } else { 0.0 };
        for (matrix, level) in testing::both_storages(&mut random, 3000, 37)
            .iter()
            .flat_map(|matrix| Level::all().into_iter().map(move |level| (matrix, level)))
        {
            let cell = |(at, j)| if j == 37 { 1.0 } else { matrix.row(rows[at]).get(j) - place(j) };
            let (x, centre) = (
                Array2::from_shape_fn((1500, 38), cell),
                Centre::at((0..37).map(place).collect(), matrix.is_sparse()),
            );
            let agree = |found: Vec<f64>, wanted: Array2<f64>, tolerance: f64| {
                assert!((Array1::from(found) - wanted.flatten()).iter().all(|gap| gap.abs() < tolerance));
            };
            Context::testing(2, |job| {
                let design = Design { level, ..Design::new(matrix, &rows, &centre, job)? };
                let (w, f) = (planes.as_slice().unwrap(), factors.as_slice().unwrap());
                agree(design.project(w, job)?, x.dot(&planes.t()), 1e-13);
                agree(design.gather(&all, f, job)?, factors.t().dot(&x), 1e-10);
                agree(design.squares(&all, f, job)?, factors.t().dot(&x.pow2()), 1e-10);
                agree(design.there_and_back(&all, w, |_, _| {}, job)?, planes.dot(&x.t()).dot(&x), 1e-10);
                let gram = design.rough_gram(&all, |at| f[3 * at], &[0.5; 38], job)?;
                let full =
                    (0..38 * 38).map(|at: usize| gram[((at / 38).max(at % 38), (at / 38).min(at % 38))]);
                agree(full.collect(), (&x * &factors.column(0).insert_axis(Axis(1))).t().dot(&x) / 4.0, 1e-4);
                Ok(())
            });
        }
    }
}
