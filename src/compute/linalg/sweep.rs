//! One pass over some rows of a design matrix: it computes their outputs, transforms those, and sums the rows weighted
//! by the results. Dense rows go four at a time, so that each weight that is read serves them all.

use pulp::Simd;

use super::{PREFETCH_DISTANCE, Row, Rows};
use crate::base::Result;
use crate::compute::simd::{AlignedBuffer, Lanes, SimdRoutine};

const ROWS: usize = 4;

/// The length of one output's coefficients for rows of this many columns: with its bias, in whole vectors.
pub fn stride(columns: usize) -> usize {
    (columns + 1).next_multiple_of(8)
}

pub struct RowSweep<'a, F> {
    pub matrix: &'a Rows,
    /// Only dense rows are centred on it.
    pub centre: &'a [f64],
    /// `among` are positions in `rows`, which are rows of the matrix.
    pub rows: &'a [usize],
    pub among: &'a [usize],
    pub outputs: usize,
    /// Either may be empty.
    pub coefficients: &'a [f64],
    pub sums: &'a mut [f64],
    /// Whether the values are squared as they are added.
    pub squared: bool,
    pub change: F,
}

impl<F: FnMut(usize, &mut [f64])> SimdRoutine for RowSweep<'_, F> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<()> {
        if self.matrix.is_sparse() { self.sparse() } else { self.dense(simd) }
    }
}

impl<F: FnMut(usize, &mut [f64])> RowSweep<'_, F> {
    /// How many outputs are computed, and how many sums are added to.
    #[inline(always)]
    fn reads_and_adds(&self) -> [usize; 2] {
        [self.coefficients, self.sums].map(|values| if values.is_empty() { 0 } else { self.outputs })
    }

    /// Scalar code: SIMD gathers are no faster.
    #[inline(never)]
    fn sparse(mut self) -> Result<()> {
        let (ones, stride, mut own) =
            (self.matrix.width(), stride(self.matrix.width()), vec![0.0; self.outputs]);
        let [reads, adds] = self.reads_and_adds();
        for (position, &at) in self.among.iter().enumerate() {
            self.among
                .get(position + PREFETCH_DISTANCE)
                .inspect(|&&next| self.matrix.row(self.rows[next]).prefetch());
            let row = self.matrix.row(self.rows[at]);
            for (output, own) in own[..reads].iter_mut().enumerate() {
                let own_coefficients = &self.coefficients[output * stride..];
                *own = own_coefficients[ones] + row.dot(own_coefficients);
            }
            (self.change)(at, &mut own);
            for (output, &factor) in own[..adds].iter().enumerate() {
                let sums = &mut self.sums[output * stride..];
                match self.squared {
                    true => row.for_each(ones, |column, x| sums[column] += factor * x * x),
                    false => row.for_each(ones, |column, x| sums[column] += factor * x),
                }
                sums[ones] += factor;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn dense<S: Simd>(mut self, simd: S) -> Result<()> {
        let (ones, stride, outputs) = (self.matrix.width(), stride(self.matrix.width()), self.outputs);
        let (mut block, mut own) = (AlignedBuffer::<f64>::zeroed(ROWS * stride)?, vec![0.0; ROWS * outputs]);
        let (block, vectors) = (&mut *block, stride / Lanes::<S, f64>::COUNT);
        block.chunks_exact_mut(stride).for_each(|row| row[ones] = 1.0);
        let [reads, adds] = self.reads_and_adds();
        for group in self.among.chunks(ROWS) {
            for (place, &at) in group.iter().enumerate() {
                let Row::Dense(values) = self.matrix.row(self.rows[at]) else { continue };
                let (cells, tail) = S::as_mut_simd_f64s(&mut block[place * stride..][..ones]);
                let (values, centre) = (S::as_simd_f64s(values), S::as_simd_f64s(self.centre));
                for ((cell, &x), &centre) in cells.iter_mut().zip(values.0).zip(centre.0) {
                    *cell = simd.sub_f64s(x, centre);
                }
                simd.partial_store_f64s(
                    tail,
                    simd.sub_f64s(simd.partial_load_f64s(values.1), simd.partial_load_f64s(centre.1)),
                );
            }
            let all = S::as_simd_f64s(block).0;
            let rows = [
                &all[..vectors],
                &all[vectors..][..vectors],
                &all[2 * vectors..][..vectors],
                &all[3 * vectors..][..vectors],
            ];
            for output in 0..reads {
                let own_coefficients = &S::as_simd_f64s(self.coefficients).0[output * vectors..][..vectors];
                let mut sums = [simd.splat_f64s(0.0); ROWS];
                for (at, &weights) in own_coefficients.iter().enumerate() {
                    for place in 0..ROWS {
                        sums[place] = simd.mul_add_e_f64s(rows[place][at], weights, sums[place]);
                    }
                }
                for place in 0..ROWS {
                    own[place * outputs + output] = simd.reduce_sum_f64s(sums[place]);
                }
            }
            for (place, &at) in group.iter().enumerate() {
                (self.change)(at, &mut own[place * outputs..][..outputs]);
            }
            own[group.len() * outputs..].fill(0.0);
            for output in 0..adds {
                let mut factors = [simd.splat_f64s(0.0); ROWS];
                for place in 0..ROWS {
                    factors[place] = simd.splat_f64s(own[place * outputs + output]);
                }
                for (at, sum) in
                    S::as_mut_simd_f64s(self.sums).0[output * vectors..][..vectors].iter_mut().enumerate()
                {
                    let mut total = *sum;
                    for place in 0..ROWS {
                        let x = rows[place][at];
                        total = simd.mul_add_e_f64s(
                            factors[place],
                            if self.squared { simd.mul_f64s(x, x) } else { x },
                            total,
                        );
                    }
                    *sum = total;
                }
            }
        }
        Ok(())
    }
}
