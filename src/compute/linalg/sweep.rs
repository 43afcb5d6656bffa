//! One pass over some rows of a design matrix: it computes their outputs, transforms those, and sums the rows weighted
//! by the results. Dense rows go four at a time, so that each weight that is read serves them all.

use std::iter::repeat;

use pulp::Simd;

use super::{PREFETCH_DISTANCE, Rows};
use crate::compute::simd::{Lanes, SimdRoutine, prefetch};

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
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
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
    fn sparse(mut self) {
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
    }

    #[inline(always)]
    fn dense<S: Simd>(mut self, simd: S) {
        let (stride, outputs, mut own) =
            (stride(self.matrix.width()), self.outputs, vec![0.0; ROWS * self.outputs]);
        let (dense, [reads, adds]) = (DenseRows::new(self.matrix, self.centre), self.reads_and_adds());
        let (centre, last) =
            (Lanes::<S, f64>::groups::<1>(&dense.centre), self.matrix.width() / Lanes::<S, f64>::COUNT);
        let (centre, zero) = (&centre[..=last], Lanes::<S, f64>::all(simd, 0.0));
        let [is_own, ones] =
            [&dense.is_own, &dense.ones].map(|lanes| Lanes::<S, f64>::groups::<1>(lanes)[last][0]);
        let (is_own, ones) = (Lanes::load(simd, &is_own), Lanes::load(simd, &ones));
        for (group, members) in self.among.chunks(ROWS).enumerate() {
            let (mut rows, mut later) = ([centre; ROWS], [centre; ROWS]);
            for place in 0..ROWS {
                for (rows, group) in [(&mut rows, group), (&mut later, group + 2)] {
                    let at = self.among[(group * ROWS + place).min(self.among.len() - 1)];
                    rows[place] = &Lanes::<S, f64>::groups::<1>(dense.row(self.rows[at]))[..=last];
                }
            }
            // The body of a loop over the vectors of the centred rows, the last of which ends with a 1 and zeros.
            macro_rules! for_each_vector {
                (|$at:ident, $x:ident| $body:block) => {
                    let mut $x = [zero; ROWS];
                    for $at in 0..last {
                        for place in 0..ROWS {
                            prefetch(later[place], $at);
                            $x[place] =
                                Lanes::load(simd, &rows[place][$at][0]) - Lanes::load(simd, &centre[$at][0]);
                        }
                        $body
                    }
                    let $at = last;
                    for place in 0..ROWS {
                        let centred =
                            Lanes::load(simd, &rows[place][last][0]) - Lanes::load(simd, &centre[last][0]);
                        $x[place] = is_own.if_above(zero, centred, ones);
                    }
                    $body
                };
            }
            for output in 0..reads {
                let weights =
                    &Lanes::<S, f64>::groups::<1>(&self.coefficients[output * stride..][..stride])[..=last];
                let mut sums = [zero; ROWS];
                for_each_vector!(|at, x| {
                    for place in 0..ROWS {
                        sums[place] = x[place].mul_add(Lanes::load(simd, &weights[at][0]), sums[place]);
                    }
                });
                for place in 0..ROWS {
                    own[place * outputs + output] = simd.reduce_sum_f64s(sums[place].raw);
                }
            }
            for (place, &at) in members.iter().enumerate() {
                (self.change)(at, &mut own[place * outputs..][..outputs]);
            }
            if members.len() < ROWS {
                own[members.len() * outputs..].fill(0.0);
            }
            for output in 0..adds {
                let sums = &mut Lanes::<S, f64>::groups_mut::<1>(&mut self.sums[output * stride..][..stride])
                    [..=last];
                let mut factors = [zero; ROWS];
                for place in 0..ROWS {
                    factors[place] = Lanes::splat(simd, own[place * outputs + output]);
                }
                for_each_vector!(|at, x| {
                    let mut sum = Lanes::load(simd, &sums[at][0]);
                    for place in 0..ROWS {
                        sum = factors[place]
                            .mul_add(if self.squared { x[place] * x[place] } else { x[place] }, sum);
                    }
                    sums[at][0] = sum.raw;
                });
            }
        }
    }
}

/// Dense rows in whole vectors. Each is read past its end, which is faster than loading part of a vector.
struct DenseRows<'a> {
    values: &'a [f64],
    width: usize,
    /// The last of the values, from `end_start` on, and then zeros.
    end: Vec<f64>,
    end_start: usize,
    /// These three are a [`stride`] long. The second is 1 in the row's own columns, and the third in the next one.
    centre: Vec<f64>,
    is_own: Vec<f64>,
    ones: Vec<f64>,
}

impl<'a> DenseRows<'a> {
    fn new(matrix: &'a Rows, centre: &[f64]) -> Self {
        let (values, width, stride) = (matrix.stored(), matrix.width(), stride(matrix.width()));
        let end_start = values.len().saturating_sub(stride);
        let padded = |values: &[f64], len| values.iter().copied().chain(repeat(0.0)).take(len).collect();
        Self {
            values,
            width,
            end: padded(&values[end_start..], 2 * stride),
            end_start,
            centre: padded(centre, stride),
            is_own: (0..stride).map(|column| f64::from(column < width)).collect(),
            ones: (0..stride).map(|column| f64::from(column == width)).collect(),
        }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[f64] {
        let (start, stride) = (row * self.width, self.centre.len());
        self.values
            .get(start..start + stride)
            .unwrap_or_else(|| &self.end[start - self.end_start..][..stride])
    }
}
