//! Weighted sums of rows of kernel values.

use pulp::Simd;

use crate::base::SimdLevel;
use crate::compute::simd::{Lanes, Real, SimdRoutine};

/// This many terms are summed in the rows' precision before the sum moves to `f64`.
const GROUP: usize = 16;

/// Enough independent sums to hide the latency of a multiply-add.
const V: usize = 4;

/// The smallest length from `len` up that tiles and these sums can take.
pub fn whole_vectors<T: Real>(level: SimdLevel, len: usize) -> usize {
    len.next_multiple_of(V * level.shape::<T>()[1])
}

/// `sums += Σ weight · row`, in the order given. All have the same length, in [`whole_vectors`].
pub fn add_rows<T: Real>(level: SimdLevel, terms: &[(T, &[T])], sums: &mut [f64]) {
    level.run(AddRows { terms, sums });
}

/// As [`add_rows`] sums each lane, for `values` of one.
#[inline(always)]
pub(super) fn add_values<S: Simd, T: Real>(simd: S, terms: &[(usize, T)], values: &[T], sum: &mut f64) {
    for group in terms.chunks(GROUP) {
        let mut partial = Lanes::<S, T>::all(simd, 0.0);
        for &(at, weight) in group {
            partial = Lanes::splat(simd, weight).mul_add(Lanes::splat(simd, values[at]), partial);
        }
        *sum += partial.values()[0].into();
    }
}

struct AddRows<'a, T> {
    terms: &'a [(T, &'a [T])],
    sums: &'a mut [f64],
}

impl<T: Real> SimdRoutine for AddRows<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let lanes = Lanes::<S, T>::COUNT;
        for group in self.terms.chunks(GROUP) {
            for (index, sums) in self.sums.chunks_exact_mut(V * lanes).enumerate() {
                let mut partial = [Lanes::<S, T>::all(simd, 0.0); V];
                for &(weight, row) in group {
                    let weight = Lanes::splat(simd, weight);
                    let values = &Lanes::<S, T>::groups::<V>(&row[index * V * lanes..][..V * lanes])[0];
                    for v in 0..V {
                        partial[v] = weight.mul_add(Lanes::load(simd, &values[v]), partial[v]);
                    }
                }
                for (sums, partial) in sums.chunks_exact_mut(lanes).zip(partial) {
                    for (sum, &value) in sums.iter_mut().zip(partial.values()) {
                        *sum += value.into();
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::testing;

    fn agrees_with_the_scalar_reference<T: Real>(tolerance: f64) {
        let mut random = testing::random(2);
        for count in [0, 1, 16, 37] {
            let rows = testing::matrix(&mut random, count, 128).mapv(T::of);
            let weights = testing::matrix(&mut random, count, 1).mapv(T::of);
            let terms: Vec<_> =
                weights.iter().zip(rows.rows()).map(|(&w, row)| (w, row.to_slice().unwrap())).collect();
            for level in SimdLevel::all() {
                let mut sums = [1.0; 128];
                add_rows(level, &terms, &mut sums);
                for (column, sum) in sums.iter().enumerate() {
                    let reference: f64 =
                        terms.iter().map(|&(weight, row)| weight.into() * row[column].into()).sum();
                    assert!((sum - 1.0 - reference).abs() < tolerance, "{}", level.name());
                }
            }
        }
    }

    #[test]
    fn both_precisions_agree_with_the_scalar_reference() {
        agrees_with_the_scalar_reference::<f32>(2e-6);
        agrees_with_the_scalar_reference::<f64>(1e-14);
    }
}
