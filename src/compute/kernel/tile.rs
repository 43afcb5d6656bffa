//! Kernel values for a few points against panels of others, held in registers like a matrix product.
//!
//! Each value is summed over the features in a fixed order, in a lane of its own. So it has the same bits
//! whichever rows and columns are computed with it, and K(p, q) is exactly K(q, p).

use pulp::Simd;

use super::points::FEATURE_BLOCK;
use super::skipping::FillSkippingZeros;
use super::{KernelPoints, Panels, TILE_ROWS, TileFormula};
use crate::base::{Job, Result};
use crate::compute::simd::{Lanes, Prefetcher, Real, SimdRoutine};

/// Multiply-adds below which waking another thread costs more than it saves.
pub const WORTH_THREADS: usize = 4_000_000;

/// Fills `out[r]` with the values of point `rows[r]` against the panels' points from `start` on.
/// `start` and the common length of the outputs are whole panels, and for sparse points `start` begins a block.
pub fn fill<T: Real>(
    points: &KernelPoints<T>,
    rows: &[usize],
    panels: &Panels<T>,
    start: usize,
    out: &mut [&mut [T]],
) {
    match points.skips_zeros() {
        _ if rows.is_empty() => {}
        true => panels.level.run(FillSkippingZeros(Fill { points, rows, panels, start, out })),
        false => panels.level.run(Fill { points, rows, panels, start, out }),
    }
}

/// As [`fill`], against all the panels' points.
pub fn fill_on_threads<T: Real>(
    points: &KernelPoints<T>,
    rows: &[usize],
    panels: &Panels<T>,
    out: &mut [&mut [T]],
    job: &Job,
) -> Result<()> {
    let (columns, width) = (panels.offsets.len(), points.block_width());
    if rows.len() * columns * points.cost() < WORTH_THREADS {
        fill(points, rows, panels, 0, out);
        return Ok(());
    }
    let mut strips: Vec<Vec<&mut [T]>> = (0..columns.div_ceil(width)).map(|_| Vec::new()).collect();
    for row in out {
        strips.iter_mut().zip(row.chunks_mut(width)).for_each(|(strip, chunk)| strip.push(chunk));
    }
    let fill_strip = |(index, mut strip): (usize, Vec<_>)| {
        fill(points, rows, panels, index * width, &mut strip);
        Ok(())
    };
    job.map(strips.into_iter().enumerate(), fill_strip).map(drop)
}

pub(super) struct Fill<'a, 'out, T> {
    pub points: &'a KernelPoints<T>,
    pub rows: &'a [usize],
    pub panels: &'a Panels<T>,
    pub start: usize,
    pub out: &'a mut [&'out mut [T]],
}

impl<T: Real> SimdRoutine for Fill<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Self { points, rows, panels, start, out } = self;
        let dimensions = points.dimensions;
        let (columns, step) = (out.first().map_or(0, |row| row.len()), points.block_width());
        for at in (0..columns).step_by(step) {
            let width = step.min(columns - at);
            if let Some(sparse) = &points.sparse {
                for (&row, out) in rows.iter().zip(out.iter_mut()) {
                    let out = &mut out[at..][..width];
                    let (nonzero, values) = sparse.parts(row);
                    panels.postings[(start + at) / step].sums(points.formula, nonzero, values, out);
                    finish(
                        simd,
                        points.formula,
                        points.offsets[row],
                        &panels.offsets[start + at..][..width],
                        out,
                    );
                }
                continue;
            }
            let block = PanelBlock {
                points,
                coordinates: &panels.coordinates[(start + at) * dimensions..][..width * dimensions],
                offsets: &panels.offsets[start + at..][..width],
                at,
            };
            let steps =
                rows.len().div_ceil(TILE_ROWS) * width / (VECTORS * Lanes::<S, T>::COUNT) * dimensions;
            let (mut done, mut next) = (0, panels.prefetcher(start + at + width, width, steps));
            while done < rows.len() {
                let (rows, out) = (&rows[done..], &mut out[done..]);
                done += match rows.len() {
                    TILE_ROWS.. => block.fill::<S, TILE_ROWS, VECTORS>(simd, rows, out, &mut next),
                    3.. => block.fill::<S, 3, VECTORS>(simd, rows, out, &mut next),
                    _ => block.fill::<S, 1, VECTORS>(simd, rows, out, &mut next),
                };
            }
        }
    }
}

/// Some consecutive panels, and where their values go in each output row.
struct PanelBlock<'a, T> {
    points: &'a KernelPoints<T>,
    coordinates: &'a [T],
    offsets: &'a [T],
    at: usize,
}

impl<T: Real> PanelBlock<'_, T> {
    /// Fills the first `R` rows, and returns `R`.
    #[inline(always)]
    fn fill<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        rows: &[usize],
        out: &mut [&mut [T]],
        next: &mut Prefetcher,
    ) -> usize {
        let formula = self.points.formula;
        let mut points: [&[T]; R] = [&[]; R];
        for r in 0..R {
            points[r] = self.points.point(rows[r]);
        }
        let width = V * Lanes::<S, T>::COUNT;
        let panels = Lanes::<S, T>::groups::<V>(self.coordinates).chunks_exact(self.points.dimensions);
        for (index, panel) in panels.enumerate() {
            for (feature_block, features) in panel.chunks(FEATURE_BLOCK).enumerate() {
                let mut left: [&[T]; R] = [&[]; R];
                for r in 0..R {
                    left[r] = &points[r][feature_block * FEATURE_BLOCK..];
                }
                let zeros = [[Lanes::all(simd, 0.0); V]; R];
                let sums = match formula {
                    TileFormula::GaussianByDifference => {
                        tile::<S, T, R, V, true>(simd, zeros, left, features, || next.step())
                    }
                    _ => tile::<S, T, R, V, false>(simd, zeros, left, features, || next.step()),
                };
                for r in 0..R {
                    let place =
                        Lanes::<S, T>::groups_mut::<V>(&mut out[r][self.at + index * width..][..width]);
                    put(sums[r], &mut place[0], feature_block);
                }
            }
        }
        for r in 0..R {
            let sums = &mut out[r][self.at..][..self.offsets.len()];
            finish(simd, formula, self.points.offsets[rows[r]], self.offsets, sums);
        }
        R
    }
}

/// The `sums` plus Σ pₖqₖ, or Σ (pₖ − qₖ)², for `R` points p and a panel of points q.
#[inline(always)]
pub(super) fn tile<S: Simd, T: Real, const R: usize, const V: usize, const DIFFERENCES: bool>(
    simd: S,
    mut sums: [[Lanes<S, T>; V]; R],
    mut left: [&[T]; R],
    panel: &[[T::Vector<S>; V]],
    mut at_each_feature: impl FnMut(),
) -> [[Lanes<S, T>; V]; R] {
    // Equal lengths let the compiler drop every bounds check from the loop.
    for point in &mut left {
        *point = &point[..panel.len()];
    }
    for k in 0..panel.len() {
        at_each_feature();
        for r in 0..R {
            let p = Lanes::splat(simd, left[r][k]);
            for v in 0..V {
                let q = Lanes::load(simd, &panel[k][v]);
                sums[r][v] =
                    if DIFFERENCES { (p - q).mul_add(p - q, sums[r][v]) } else { p.mul_add(q, sums[r][v]) };
            }
        }
    }
    sums
}

/// Adds the `sums` of one block of features to those of the earlier ones.
#[inline(always)]
pub(super) fn put<S: Simd, T: Real, const V: usize>(
    sums: [Lanes<S, T>; V],
    place: &mut [T::Vector<S>; V],
    feature_block: usize,
) {
    for v in 0..V {
        place[v] =
            if feature_block == 0 { sums[v] } else { sums[v] + Lanes::load(sums[v].simd, &place[v]) }.raw;
    }
}

/// Turns one row of a tile's sums into values of the formula.
#[inline(always)]
pub(super) fn finish<S: Simd, T: Real>(
    simd: S,
    formula: TileFormula,
    own_offset: T,
    offsets: &[T],
    sums: &mut [T],
) {
    let own_offset = Lanes::<S, T>::splat(simd, own_offset);
    macro_rules! each {
        (|$sum:ident, $offsets:pat_param| $value:expr) => {
            for ([place], [offset]) in
                Lanes::<S, T>::groups_mut(sums).iter_mut().zip(Lanes::<S, T>::groups(offsets))
            {
                let ($sum, $offsets) =
                    (Lanes::<S, T>::load(simd, place), own_offset + Lanes::load(simd, offset));
                *place = $value.raw;
            }
        };
    }
    match formula {
        TileFormula::Dot => {}
        TileFormula::Similarity => each!(|dot, offsets| dot + offsets),
        TileFormula::GaussianByDot => each!(|dot, offsets| T::exp2(dot + offsets)),
        TileFormula::GaussianByDifference => each!(|square, _| T::exp2(square * Lanes::all(simd, -0.5))),
        TileFormula::Poly { coef0, degree } => each!(|dot, _| {
            let base = dot + Lanes::all(simd, coef0);
            (1..degree).fold(
                base,
                #[inline(always)]
                |power, _| power * base,
            )
        }),
        TileFormula::Sigmoid { coef0 } => each!(|dot, _| (dot + Lanes::all(simd, coef0)).tanh()),
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::{Context, SimdLevel};
    use crate::compute::kernel::{Kernel, KernelSpace, padded};
    use crate::compute::linalg::{Centre, Rows};
    use crate::compute::testing;

    fn gram<T: Real>(level: SimdLevel, space: &KernelSpace, matrix: &Rows, batch: usize) -> Vec<Vec<T>> {
        let all: Vec<usize> = (0..matrix.count()).collect();
        Context::testing(1, |job| {
            let points = KernelPoints::new(space, matrix, &all, job)?;
            let panels = Panels::pack(level, &points, &all, job)?;
            let mut gram = vec![vec![T::of(0.0); padded(all.len())]; all.len()];
            for (rows, out) in all.chunks(batch).zip(gram.chunks_mut(batch)) {
                fill(
                    &points,
                    rows,
                    &panels,
                    0,
                    &mut out.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(),
                );
            }
            Ok(gram)
        })
    }

    fn agrees_with_the_definition<T: Real>(tolerance: f64) {
        let mut random = testing::random(1);
        let dense = [1, 2, 12, 13, 40, 900].map(|dimensions| (dimensions, false));
        for (dimensions, sparse) in dense.into_iter().chain([(3, true), (60, true)]) {
            let gamma = 1.0 / dimensions as f64;
            let rows = random.random_range(1..80);
            let matrix = match sparse {
                true => testing::both_storages(&mut random, rows, dimensions)[1].clone(),
                false => testing::matrix(&mut random, rows, dimensions).into(),
            };
            for kernel in [
                Kernel::Linear,
                Kernel::Rbf { gamma },
                Kernel::Poly { gamma, coef0: 1.0, degree: 3 },
                Kernel::Sigmoid { gamma: 3.0 * gamma, coef0: -0.2 },
            ] {
                let space = KernelSpace::new(
                    kernel,
                    Centre::at(vec![if kernel == Kernel::Linear { 0.0 } else { 0.1 }; dimensions], sparse),
                );
                let size = if kernel == Kernel::Linear { dimensions as f64 } else { 4.0 };
                for level in SimdLevel::all() {
                    let (together, alone) =
                        (gram::<T>(level, &space, &matrix, 10), gram::<T>(level, &space, &matrix, 1));
                    for (i, j) in (0..rows).flat_map(|i| (0..rows).map(move |j| (i, j))) {
                        let reference = kernel.reference(matrix.row(i), matrix.row(j));
                        assert!(
                            (together[i][j].into() - reference).abs() < tolerance * size,
                            "{kernel:?} {}",
                            level.name()
                        );
                        assert!(together[i][j] == alone[j][i], "{kernel:?} {}", level.name());
                    }
                }
            }
        }
    }

    #[test]
    fn skipping_zeros_changes_no_bit() {
        let mut random = testing::random(2);
        for (dimensions, dense) in [(30, 0..0), (64, 0..9), (129, 0..0), (129, 40..60), (300, 115..135)] {
            let mut thin = testing::matrix(&mut random, 70, dimensions);
            for ((_, column), x) in thin.indexed_iter_mut() {
                *x *= f64::from(x.abs() < if dense.contains(&column) { 0.9 } else { 0.04 });
            }
            // Full rows that follow make skipping too costly.
            let full = testing::matrix(&mut random, 70, dimensions);
            let mixed = Rows::from(ndarray::concatenate![ndarray::Axis(0), thin, full]);
            let (thin, space) =
                (Rows::from(thin), KernelSpace::new(Kernel::Linear, Centre::origin(dimensions, false)));
            let points = |matrix: &Rows| {
                let all: Vec<usize> = (0..matrix.count()).collect();
                Context::testing(1, |job| KernelPoints::<f32>::new(&space, matrix, &all, job))
            };
            assert!(points(&thin).skips_zeros() && !points(&mixed).skips_zeros());
            assert_eq!(points(&thin).nonzeros.dense, dense.start..dense.end.min(FEATURE_BLOCK));
            for level in SimdLevel::all() {
                let [skipping, reference] =
                    [&thin, &mixed].map(|matrix| gram::<f32>(level, &space, matrix, 10));
                assert!(
                    skipping
                        .iter()
                        .zip(reference)
                        .all(|(skipping, reference)| skipping[..70] == reference[..70])
                );
            }
        }
    }

    #[test]
    fn single_precision_is_close_symmetric_and_free_of_batching() {
        agrees_with_the_definition::<f32>(1e-6);
    }

    #[test]
    fn double_precision_is_close_symmetric_and_free_of_batching() {
        agrees_with_the_definition::<f64>(1e-14);
    }
}
