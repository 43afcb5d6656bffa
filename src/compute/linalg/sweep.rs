//! One reading of some rows of a design matrix: their outputs, a change to those, and the rows added up with
//! the results as factors. Dense rows go four at a time, so that each weight that is read serves them all.

use pulp::Simd;

use super::{FETCHED, Row, Rows};
use crate::base::Result;
use crate::compute::simd::{Buffer, Lanes, Routine};

const ROWS: usize = 4;

/// The length of a plane for rows of this many columns: with its bias, in whole vectors.
pub fn stride(columns: usize) -> usize {
    (columns + 1).next_multiple_of(8)
}

pub struct Sweep<'a, F> {
    pub matrix: &'a Rows,
    /// Only dense rows are measured from it.
    pub centre: &'a [f64],
    /// `among` are positions in `rows`, which are rows of the matrix.
    pub rows: &'a [usize],
    pub among: &'a [usize],
    pub outputs: usize,
    /// Either may be empty.
    pub planes: &'a [f64],
    pub sums: &'a mut [f64],
    /// Whether the values are squared as they are added.
    pub squared: bool,
    pub change: F,
}

impl<F: FnMut(usize, &mut [f64])> Routine for Sweep<'_, F> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<()> {
        if self.matrix.is_sparse() { self.sparse() } else { self.dense(simd) }
    }
}

impl<F: FnMut(usize, &mut [f64])> Sweep<'_, F> {
    /// How many planes are read, and how many sums are added to.
    #[inline(always)]
    fn reads_and_adds(&self) -> [usize; 2] {
        [self.planes, self.sums].map(|values| if values.is_empty() { 0 } else { self.outputs })
    }

    /// Plain code: SIMD gathers are no faster.
    #[inline(never)]
    fn sparse(mut self) -> Result<()> {
        let (ones, stride, mut own) =
            (self.matrix.width(), stride(self.matrix.width()), vec![0.0; self.outputs]);
        let [reads, adds] = self.reads_and_adds();
        for (turn, &at) in self.among.iter().enumerate() {
            self.among.get(turn + FETCHED).inspect(|&&next| self.matrix.row(self.rows[next]).fetch());
            let row = self.matrix.row(self.rows[at]);
            for (output, own) in own[..reads].iter_mut().enumerate() {
                let plane = &self.planes[output * stride..];
                *own = plane[ones] + row.dot(plane);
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
        let (mut block, mut own) = (Buffer::<f64>::zeroed(ROWS * stride)?, vec![0.0; ROWS * outputs]);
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
                let plane = &S::as_simd_f64s(self.planes).0[output * vectors..][..vectors];
                let mut sums = [simd.splat_f64s(0.0); ROWS];
                for (at, &weights) in plane.iter().enumerate() {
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
