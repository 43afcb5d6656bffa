//! The design matrix X of a linear model: some centred rows, with a last column of ones.
//!
//! Coefficients are stored one output after another, each with its bias last. Sums over rows are taken in chunks that
//! depend on the data alone, so the number of threads changes no bit.

use std::borrow::Cow;

use faer::Mat;
use ndarray::Array2;

use super::gram::{GRAM_BLOCK, GramSums};
use super::sweep::{self, RowSweep};
use super::{Centre, PREFETCH_DISTANCE, Row, Rows, Sparse, add_scaled};
use crate::base::{Error, Job, Result, SimdLevel};
use crate::compute::simd::AlignedBuffer;

pub struct DesignMatrix<'a> {
    level: SimdLevel,
    /// Sparse rows are centred beforehand, and dense ones as they are read.
    matrix: Cow<'a, Rows>,
    rows: Cow<'a, [usize]>,
    centre: &'a Centre,
}

impl<'a> DesignMatrix<'a> {
    /// `rows` ascend, and the centre is sparse if the matrix is.
    pub fn new(matrix: &'a Rows, rows: &'a [usize], centre: &'a Centre, job: &Job) -> Result<Self> {
        let level = job.simd;
        if matrix.is_sparse() && !centre.row().values().is_empty() {
            let matrix = Cow::Owned(matrix.shifted(rows, centre.row(), job)?.into());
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

    pub fn stored_per_row(&self) -> f64 {
        self.matrix.stored_per_row() + 1.0
    }

    pub fn is_sparse(&self) -> bool {
        self.matrix.is_sparse()
    }

    /// A row without its 1, and if it is dense, before it is centred.
    #[inline(always)]
    pub fn stored(&self, at: usize) -> Row<'_> {
        self.matrix.row(self.rows[at])
    }

    /// Writes every cell of a row, its 1 too, as `convert(column, value)`. That leaves a 0 as it is.
    #[inline(always)]
    pub fn write<T: Copy + Default>(&self, at: usize, out: &mut [T], convert: impl Fn(usize, f64) -> T) {
        let width = self.matrix.width();
        match self.stored(at) {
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

    /// How many of `count` rows make a chunk of parallel work.
    fn chunk(&self, count: usize, outputs: usize) -> usize {
        /// Each has its own copy of the result.
        const MAX_CHUNKS: usize = 32;
        let min_chunk_rows = ((1 << 17) / outputs).max(8 * self.width()) as f64 / self.stored_per_row();
        count.div_ceil(1 << ((count as f64 / min_chunk_rows) as usize).clamp(1, MAX_CHUNKS).ilog2()).max(1)
    }

    fn stride(&self) -> usize {
        sweep::stride(self.matrix.width())
    }

    fn padded(&self, coefficients: &[f64]) -> Result<AlignedBuffer<f64>> {
        let mut padded = AlignedBuffer::zeroed(coefficients.len() / self.width() * self.stride())?;
        for (place, own) in
            padded.chunks_exact_mut(self.stride()).zip(coefficients.chunks_exact(self.width()))
        {
            place[..own.len()].copy_from_slice(own);
        }
        Ok(padded)
    }

    fn sweep<'b, F>(
        &'b self,
        among: &'b [usize],
        coefficients: &'b [f64],
        outputs: usize,
        change: F,
    ) -> RowSweep<'b, F> {
        let (matrix, centre, rows) = (&*self.matrix, self.centre.row().values(), &*self.rows);
        RowSweep { matrix, centre, rows, among, outputs, coefficients, sums: &mut [], squared: false, change }
    }

    /// X·coefficients: each row's outputs, row after row.
    pub fn project(&self, coefficients: &[f64], job: &Job) -> Result<Vec<f64>> {
        Ok(self.project_all(coefficients, false, |_, _| {}, job)?.0)
    }

    /// Both [`project`](Self::project) and [`project_and_gather`](Self::project_and_gather), in one pass over all rows.
    pub fn project_then_gather(
        &self,
        coefficients: &[f64],
        change: impl Fn(usize, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<(Vec<f64>, Vec<f64>)> {
        self.project_all(coefficients, true, change, job)
    }

    fn project_all(
        &self,
        coefficients: &[f64],
        gathers: bool,
        change: impl Fn(usize, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<(Vec<f64>, Vec<f64>)> {
        let (outputs, coefficients) = (coefficients.len() / self.width(), self.padded(coefficients)?);
        let (mut all, step) = (vec![0.0; self.count() * outputs], self.chunk(self.count(), outputs));
        let parts = job.map(all.chunks_mut(step * outputs).enumerate(), |(chunk, all)| {
            let (among, mut places): (Vec<usize>, _) =
                ((chunk * step..).take(all.len() / outputs).collect(), all.iter_mut());
            let mut sums = AlignedBuffer::zeroed(if gathers { coefficients.len() } else { 0 })?;
            let sweep = self.sweep(
                &among,
                &coefficients,
                outputs,
                #[inline(always)]
                |at, own: &mut [f64]| {
                    own.iter().zip(&mut places).for_each(|(&output, place)| *place = output);
                    change(at, own);
                },
            );
            self.level.run(RowSweep { sums: &mut sums, ..sweep });
            Ok(sums)
        })?;
        Ok((all, self.total(&parts, if gathers { outputs } else { 0 })))
    }

    /// Σ factor·x over the rows `among`, for each output. `factors` holds them all, row after row.
    pub fn gather(&self, among: &[usize], factors: &[f64], job: &Job) -> Result<Vec<f64>> {
        self.weighted_sum(among, factors, false, job)
    }

    /// As [`gather`](Self::gather), of x².
    pub fn squares(&self, among: &[usize], factors: &[f64], job: &Job) -> Result<Vec<f64>> {
        self.weighted_sum(among, factors, true, job)
    }

    fn weighted_sum(&self, among: &[usize], factors: &[f64], squared: bool, job: &Job) -> Result<Vec<f64>> {
        let outputs = factors.len() / self.count();
        let copy = |at: usize, own: &mut [f64]| match own {
            [only] => *only = factors[at],
            _ => own.copy_from_slice(&factors[at * outputs..][..outputs]),
        };
        self.sum(among, &[], outputs, squared, copy, job)
    }

    /// Xᵀ·f(X·coefficients) in one pass over the rows `among`. `change` is f, for one row's outputs.
    pub fn project_and_gather(
        &self,
        among: &[usize],
        coefficients: &[f64],
        change: impl Fn(usize, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<Vec<f64>> {
        self.sum(among, &self.padded(coefficients)?, coefficients.len() / self.width(), false, change, job)
    }

    fn sum(
        &self,
        among: &[usize],
        coefficients: &[f64],
        outputs: usize,
        squared: bool,
        change: impl Fn(usize, &mut [f64]) + Sync,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let parts = job.map(among.chunks(self.chunk(among.len(), outputs)), |chunk| {
            let mut sums = AlignedBuffer::zeroed(self.stride() * outputs)?;
            self.level.run(RowSweep {
                sums: &mut sums,
                squared,
                ..self.sweep(chunk, coefficients, outputs, &change)
            });
            Ok(sums)
        })?;
        Ok(self.total(&parts, outputs))
    }

    /// Adds up the chunks' sums, without their padding.
    fn total(&self, parts: &[AlignedBuffer<f64>], outputs: usize) -> Vec<f64> {
        let mut total = vec![0.0; self.width() * outputs];
        for part in parts {
            total
                .chunks_exact_mut(self.width())
                .zip(part.chunks_exact(self.stride()))
                .for_each(|(total, part)| add_scaled(total, 1.0, part));
        }
        total
    }

    /// Its columns as rows.
    pub fn transposed(&self, job: &Job) -> Result<Sparse> {
        let (width, entries) = (self.matrix.width(), (self.stored_per_row() * self.count() as f64).ceil());
        job.check_memory(24.0 * entries, "the columns of the training rows")?;
        let (mut all, mut dense) =
            (Sparse::with_capacity(width + 1, entries as usize, job)?, vec![0.0; width + 1]);
        for at in 0..self.count() {
            if self.is_sparse() {
                self.stored(at).entries().chain([(width, 1.0)]).for_each(|(column, x)| all.push(column, x));
            } else {
                self.write(at, &mut dense, |_, x| x);
                dense.iter().enumerate().for_each(|(column, &x)| all.push(column, x));
            }
            all.end_row();
        }
        Ok(all.transposed())
    }

    /// Σ factor·(x∘scales)(x∘scales)ᵀ over all the rows.
    pub fn gram(
        &self,
        factor: impl Fn(usize) -> f64 + Sync,
        scales: &[f64],
        job: &Job,
    ) -> Result<Array2<f64>> {
        const CHUNKS: usize = 8;
        let (width, step) = (self.width(), self.count().div_ceil(CHUNKS).max(256));
        job.check_memory((8 * (CHUNKS + 4) * width * width) as f64, "the Hessian")?;
        let parts = job.map((0..self.count()).step_by(step), |start| {
            let (mut sums, mut row) = (vec![0.0; width * width], vec![0.0; width]);
            for at in start..self.count().min(start + step) {
                job.checkpoint()?;
                self.write(at, &mut row, |column, x| x * scales[column]);
                let factor = factor(at);
                self.level.vectorized(
                    #[inline(always)]
                    || {
                        for (column, sums) in
                            sums.chunks_exact_mut(width).enumerate().filter(|(at, _)| row[*at] != 0.0)
                        {
                            add_scaled(&mut sums[..=column], factor * row[column], &row);
                        }
                    },
                );
            }
            Ok(sums)
        })?;
        let cell = |at: usize| {
            parts
                .iter()
                .map(|part| part[(at / width).max(at % width) * width + (at / width).min(at % width)])
                .sum()
        };
        Array2::from_shape_vec((width, width), (0..width * width).map(cell).collect())
            .map_err(Error::internal)
    }

    /// Adds Σ factor·(x∘scales)(x∘scales)ᵀ over the rows `among` to the upper triangle of `gram`, to the precision of
    /// `f32`. Returns the diagonal of that sum with each factor's size, to which its rounding errors are proportional.
    pub fn add_to_gram(
        &self,
        gram: &mut Mat<f64>,
        among: &[usize],
        factor: impl Fn(usize) -> f64 + Sync,
        scales: &[f64],
        job: &Job,
    ) -> Result<Vec<f64>> {
        let width = self.width();
        let chunks = ((1 << 23) / (width * width)).clamp(2, 16) & !1;
        job.check_memory(((4 * chunks + 24) * width * (width + 80)) as f64, "the Hessian")?;
        let (added, removed): (Vec<usize>, Vec<usize>) = among.iter().partition(|&&at| factor(at) >= 0.0);
        let step = among.len().div_ceil(chunks).max(4 * GRAM_BLOCK).max(2 * width);
        let signed = |sign: f64| move |chunk| (sign, chunk);
        let chunks = added.chunks(step).map(signed(1.0)).chain(removed.chunks(step).map(signed(-1.0)));
        let parts = job.map(chunks, |(sign, chunk): (f64, &[usize])| {
            let mut sums = GramSums::new(width)?;
            for rows in chunk.chunks(GRAM_BLOCK) {
                job.checkpoint()?;
                self.level.vectorized(
                    #[inline(always)]
                    || {
                        for ((position, &at), out) in rows.iter().enumerate().zip(sums.block()) {
                            rows.get(position + PREFETCH_DISTANCE)
                                .inspect(|&&next| self.stored(next).prefetch());
                            let (root, scales) = (factor(at).abs().sqrt(), &scales[..width]);
                            // Products of tiny values would be subnormal, which is slow.
                            let flushed = |x: f32| if x.abs() < 1e-15 { 0.0 } else { x };
                            self.write(at, out, |column, x| flushed((x * scales[column] * root) as f32));
                        }
                    },
                );
                sums.add(self.level, rows.len());
            }
            Ok((sign, sums))
        })?;
        let mut diagonal = vec![0.0; width];
        for (at, diagonal) in diagonal.iter_mut().enumerate() {
            for (sign, part) in &parts {
                let sums = gram.col_as_slice_mut(at).iter_mut().zip(part.row(at));
                sums.for_each(|(sum, &part)| *sum += sign * f64::from(part));
                *diagonal += f64::from(part.row(at)[at]);
            }
        }
        Ok(diagonal)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2, s};

    use super::*;
    use crate::base::Context;
    use crate::compute::testing;

    #[test]
    fn products_agree_with_the_scalar_reference_in_both_storages_at_every_level() {
        let mut random = testing::random(3);
        let (coefficients, factors) =
            (testing::matrix(&mut random, 3, 38), testing::matrix(&mut random, 1500, 3).abs());
        let (rows, all): (Vec<usize>, Vec<usize>) = ((0..3000).step_by(2).collect(), (0..1500).collect());
        let place = |column| if column % 5 == 0 { 0.5 } else { 0.0 };
        for (matrix, level) in testing::both_storages(&mut random, 3000, 37)
            .iter()
            .flat_map(|matrix| SimdLevel::all().into_iter().map(move |level| (matrix, level)))
        {
            let cell = |(at, j)| if j == 37 { 1.0 } else { matrix.row(rows[at]).get(j) - place(j) };
            let (x, centre) = (
                Array2::from_shape_fn((1500, 38), cell),
                Centre::at((0..37).map(place).collect(), matrix.is_sparse()),
            );
            let agree = |found: Vec<f64>, wanted: Array2<f64>, tolerance: f64| {
                assert!((Array1::from(found) - wanted.flatten()).iter().all(|error| error.abs() < tolerance));
            };
            Context::testing(2, |job| {
                let design = DesignMatrix { level, ..DesignMatrix::new(matrix, &rows, &centre, job)? };
                let (w, f) = (coefficients.as_slice().unwrap(), factors.as_slice().unwrap());
                agree(design.project(w, job)?, x.dot(&coefficients.t()), 1e-13);
                agree(design.gather(&all, f, job)?, factors.t().dot(&x), 1e-10);
                agree(design.squares(&all, f, job)?, factors.t().dot(&x.pow2()), 1e-10);
                agree(
                    design.project_and_gather(&all, w, |_, _| {}, job)?,
                    coefficients.dot(&x.t()).dot(&x),
                    1e-10,
                );
                let (projected, gathered) = design.project_then_gather(w, |_, own| own[0] *= 2.0, job)?;
                agree(projected, x.dot(&coefficients.t()), 1e-13);
                let doubled = &coefficients * &ndarray::array![[2.0], [1.0], [1.0]];
                agree(gathered, doubled.dot(&x.t()).dot(&x), 1e-10);

                let (mut gram, signed) = (Mat::zeros(38, 38), &factors.slice(s![.., ..1]) - 0.3);
                let sizes = design.add_to_gram(&mut gram, &all, |at| signed[[at, 0]], &[0.5; 38], job)?;
                let full =
                    (0..38 * 38).map(|at: usize| gram[((at / 38).min(at % 38), (at / 38).max(at % 38))]);
                agree(full.collect(), (&x * &signed).t().dot(&x) / 4.0, 1e-4);
                agree(sizes, signed.abs().t().dot(&x.pow2()) / 4.0, 1e-4);
                Ok(())
            });
        }
    }
}
