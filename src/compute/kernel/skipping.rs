//! As [`tile`](super::tile), for points that are mostly zeros. It skips those, and takes the other features in the same
//! order, so it gives the same bits.

use pulp::Simd;

use super::TILE_ROWS;
use super::nonzeros::Entry;
use super::points::FEATURE_BLOCK;
use super::tile::{Fill, finish, put, tile};
use crate::compute::simd::{Lanes, Real, SimdOps, SimdRoutine};

pub struct FillSkippingZeros<'a, 'out, T>(pub Fill<'a, 'out, T>);

/// The same features of `P` panels.
type PanelFeatures<'a, S, T, const P: usize, const V: usize> = [&'a [[<T as SimdOps>::Vector<S>; V]]; P];

impl<T: Real> SimdRoutine for FillSkippingZeros<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(mut self, simd: S) {
        let (columns, mut at) = (self.0.out.first().map_or(0, |row| row.len()), 0);
        // Narrow panels go four at a time, for enough independent sums.
        let (width, are_narrow) = (VECTORS * Lanes::<S, T>::COUNT, size_of::<T::Vector<S>>() < 64);
        while at < columns {
            at += match are_narrow && at + 4 * width <= columns {
                true => self.fill::<S, 4, VECTORS>(simd, at),
                false => self.fill::<S, 1, VECTORS>(simd, at),
            };
        }
    }
}

impl<T: Real> FillSkippingZeros<'_, '_, T> {
    /// Fills the columns of `P` panels from `at` on, and returns how many they are. One block of their features stays
    /// in the first cache while all the rows pass over it.
    #[inline(always)]
    fn fill<S: Simd, const P: usize, const V: usize>(&mut self, simd: S, at: usize) -> usize {
        const PREFETCHES: usize = 8;
        let Fill { points, rows, panels, start, .. } = self.0;
        let (dimensions, width, first) = (points.dimensions, P * V * Lanes::<S, T>::COUNT, start + at);
        let own = Lanes::<S, T>::groups::<V>(&panels.coordinates[first * dimensions..][..width * dimensions]);
        let (offsets, steps) =
            (&panels.offsets[first..][..width], rows.len() * dimensions.div_ceil(FEATURE_BLOCK));
        let mut next = panels.prefetcher(first + width, width, steps * PREFETCHES);
        for (feature_block, from) in (0..dimensions).step_by(FEATURE_BLOCK).enumerate() {
            let (count, mut features) = (FEATURE_BLOCK.min(dimensions - from), [&own[..0]; P]);
            for p in 0..P {
                features[p] = &own[p * dimensions + from..][..count];
            }
            let has_begun = feature_block == 0 && !points.nonzeros.dense.is_empty();
            if has_begun {
                self.begin::<S, P, V>(simd, features, at);
            }
            for (&row, out) in rows.iter().zip(self.0.out.iter_mut()) {
                (0..PREFETCHES).for_each(|_| next.step());
                let (out, mut sums) = (&mut out[at..][..width], [[Lanes::all(simd, 0.0); V]; P]);
                let places = &mut Lanes::<S, T>::groups_mut::<V>(out)[..P];
                for p in (0..P).filter(|_| has_begun) {
                    sums[p] = loaded(simd, &places[p]);
                }
                add_listed(simd, points.nonzeros.in_block(row, feature_block), features, &mut sums);
                for p in 0..P {
                    put(sums[p], &mut places[p], feature_block);
                }
                if from + count == dimensions {
                    finish(simd, points.formula, points.offsets[row], offsets, out);
                }
            }
        }
        width
    }

    /// Writes the sums up to the last dense feature.
    #[inline(always)]
    fn begin<S: Simd, const P: usize, const V: usize>(
        &mut self,
        simd: S,
        features: PanelFeatures<S, T, P, V>,
        at: usize,
    ) {
        let (points, rows, width) = (self.0.points, self.0.rows, P * V * Lanes::<S, T>::COUNT);
        for (&row, out) in rows.iter().zip(self.0.out.iter_mut()).filter(|_| points.nonzeros.dense.start > 0)
        {
            let mut sums = [[Lanes::all(simd, 0.0); V]; P];
            add_listed(simd, points.nonzeros.before_dense(row), features, &mut sums);
            for (place, sums) in Lanes::<S, T>::groups_mut::<V>(&mut out[at..][..width]).iter_mut().zip(sums)
            {
                put(sums, place, 0);
            }
        }
        let mut done = 0;
        while done < rows.len() {
            done += match rows.len() - done {
                TILE_ROWS.. => self.add_dense::<S, TILE_ROWS, P, V>(simd, features, done, at),
                _ => self.add_dense::<S, 1, P, V>(simd, features, done, at),
            };
        }
    }

    /// For `R` rows from the `first` on. Returns `R`.
    #[inline(always)]
    fn add_dense<S: Simd, const R: usize, const P: usize, const V: usize>(
        &mut self,
        simd: S,
        features: PanelFeatures<S, T, P, V>,
        first: usize,
        at: usize,
    ) -> usize {
        let (points, rows, width) = (self.0.points, self.0.rows, V * Lanes::<S, T>::COUNT);
        let (dense, out, mut left) = (&points.nonzeros.dense, &mut self.0.out[first..][..R], [&[][..]; R]);
        for r in 0..R {
            left[r] = &points.point(rows[first + r])[dense.clone()];
        }
        for (p, features) in features.iter().enumerate() {
            let (columns, mut sums) = (at + p * width..at + (p + 1) * width, [[Lanes::all(simd, 0.0); V]; R]);
            for r in (0..R).filter(|_| dense.start > 0) {
                sums[r] = loaded(simd, &Lanes::<S, T>::groups::<V>(&out[r][columns.clone()])[0]);
            }
            let sums = tile::<S, T, R, V, false>(simd, sums, left, &features[dense.clone()], || {});
            for r in 0..R {
                put(sums[r], &mut Lanes::<S, T>::groups_mut::<V>(&mut out[r][columns.clone()])[0], 0);
            }
        }
        R
    }
}

#[inline(always)]
fn add_listed<S: Simd, T: Real, const P: usize, const V: usize>(
    simd: S,
    entries: &[Entry<T>],
    features: PanelFeatures<S, T, P, V>,
    sums: &mut [[Lanes<S, T>; V]; P],
) {
    for (k, coordinate) in entries {
        for p in 0..P {
            let (others, coordinate) = (&features[p][*k as usize], Lanes::splat(simd, *coordinate));
            for v in 0..V {
                sums[p][v] = coordinate.mul_add(Lanes::load(simd, &others[v]), sums[p][v]);
            }
        }
    }
}

#[inline(always)]
fn loaded<S: Simd, T: Real, const V: usize>(simd: S, place: &[T::Vector<S>; V]) -> [Lanes<S, T>; V] {
    let mut sums = [Lanes::all(simd, 0.0); V];
    for v in 0..V {
        sums[v] = Lanes::load(simd, &place[v]);
    }
    sums
}
