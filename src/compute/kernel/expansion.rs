//! Kernel expansions: sums Σ weight · K(point, row) for new rows. Many sums share the points, and each kernel value is
//! computed once for all of them.
//!
//! The new rows stand in the lanes, so a row's sums do not depend on which rows are scored with it.

use std::sync::OnceLock;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::Simd;

use super::{KernelPoints, KernelSpace, PADDING, Panels, RowPrecision, RowScratch, TILE_ROWS, sums, tile};
use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{Row, Rows};
use crate::compute::simd::{AlignedBuffer, Real, SimdRoutine};

/// Points whose kernel values are held at once.
const BLOCK: usize = 16 * TILE_ROWS;

/// One term of a sum: the index of a point, and its weight.
pub type Term = (usize, f64);

pub struct KernelExpansion<T> {
    space: KernelSpace,
    points: KernelPoints<T>,
    count: usize,
    blocks: Vec<TermBlock<T>>,
    /// The points side by side, once a single row has needed them.
    panels: OnceLock<Panels<T>>,
}

/// Some consecutive points, and the terms that each sum has among them.
struct TermBlock<T> {
    points: Vec<usize>,
    terms: Vec<(usize, Vec<(usize, T)>)>,
}

/// Buffers that one thread reuses from strip to strip.
struct StripScratch<T> {
    values: AlignedBuffer<T>,
    sums: AlignedBuffer<f64>,
}

impl<T: Real> KernelExpansion<T> {
    /// The points are the chosen `rows` of `matrix`, and terms refer to them by position in `rows`.
    pub fn new(
        space: &KernelSpace,
        matrix: &Rows,
        rows: &[usize],
        sums: &[&[Term]],
        job: &Job,
    ) -> Result<Self> {
        let block =
            |start| TermBlock { points: (start..rows.len().min(start + BLOCK)).collect(), terms: Vec::new() };
        let mut blocks: Vec<TermBlock<T>> = (0..rows.len()).step_by(BLOCK).map(block).collect();
        for (sum, terms) in sums.iter().enumerate() {
            for run in terms.chunk_by(|a, b| a.0 / BLOCK == b.0 / BLOCK) {
                let within = run.iter().map(|&(point, weight)| (point % BLOCK, T::of(weight)));
                blocks[run[0].0 / BLOCK].terms.push((sum, within.collect()));
            }
        }
        Ok(Self {
            space: space.clone(),
            points: KernelPoints::new(space, matrix, rows, job)?,
            count: sums.len(),
            blocks,
            panels: OnceLock::new(),
        })
    }

    /// How many sums there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Hands `finish` the sums (one row per sum, one column per new row) for each strip of the chosen
    /// `rows`, with that strip's rows of `out`.
    pub fn evaluate(
        &self,
        level: SimdLevel,
        matrix: &Rows,
        rows: &[usize],
        mut out: ArrayViewMut2<f64>,
        finish: impl Fn(ArrayView2<f64>, ArrayViewMut2<f64>) + Sync,
        job: &Job,
    ) -> Result<()> {
        // A wide strip reads the points less often, but its kernel values must stay in the CPU's cache.
        let is_wide = rows.len() >= 16 * PADDING * job.threads() && self.points.block_width() > PADDING;
        let strip = if is_wide { 2 * PADDING } else { PADDING };
        let strips = rows.chunks(strip).zip(out.axis_chunks_iter_mut(Axis(0), strip));
        let scratch = || StripScratch { values: AlignedBuffer::default(), sums: AlignedBuffer::default() };
        job.map_with(strips, scratch, |scratch, (rows, out)| {
            let members: Vec<usize> = (0..rows.len()).collect();
            let panels =
                Panels::pack(level, &KernelPoints::new(&self.space, matrix, rows, job)?, &members, job)?;
            let width = sums::whole_vectors::<T>(level, rows.len());
            let sums = scratch.sums.ensure_len(self.count * width)?;
            sums.fill(0.0);
            let mut values: Vec<&mut [T]> =
                scratch.values.ensure_len(BLOCK * width)?.chunks_mut(width).collect();
            for block in &self.blocks {
                tile::fill(&self.points, &block.points, &panels, 0, &mut values);
                let mut weighted = Vec::with_capacity(BLOCK);
                for (sum, terms) in &block.terms {
                    weighted.clear();
                    weighted.extend(terms.iter().map(|&(point, weight)| (weight, &*values[point])));
                    sums::add_rows(level, &weighted, &mut sums[sum * width..][..width]);
                }
            }
            let sums =
                ArrayView2::from_shape((self.count, width), sums).map_err(crate::base::Error::internal)?;
            finish(sums.slice_move(ndarray::s![.., ..rows.len()]), out);
            Ok(())
        })?;
        Ok(())
    }

    /// Makes `out` the sums for one row.
    pub fn evaluate_one(
        &self,
        row: Row,
        out: &mut Vec<f64>,
        scratch: &mut RowScratch,
        job: &Job,
    ) -> Result<()>
    where
        T: RowPrecision,
    {
        let panels = match self.panels.get() {
            Some(panels) => panels,
            None => {
                let all: Vec<usize> = (0..self.points.offsets.len()).collect();
                let packed = Panels::pack(scratch.level, &self.points, &all, job)?;
                self.panels.get_or_init(|| packed)
            }
        };
        let values = T::buffers(&mut scratch.kernel).against(panels, &self.space, row)?;
        out.clear();
        out.resize(self.count, 0.0);
        panels.level.run(SumOne { blocks: &self.blocks, values, out });
        Ok(())
    }
}

struct SumOne<'a, T> {
    blocks: &'a [TermBlock<T>],
    values: &'a [T],
    out: &'a mut [f64],
}

impl<T: Real> SimdRoutine for SumOne<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        for (block, values) in self.blocks.iter().zip(self.values.chunks(BLOCK)) {
            for (sum, terms) in &block.terms {
                sums::add_values(simd, terms, values, &mut self.out[*sum]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::Context;
    use crate::compute::kernel::Kernel;
    use crate::compute::linalg::{Centre, Rows};
    use crate::compute::testing;

    fn agrees_with_the_scalar_reference<T: Real>(tolerance: f64) {
        let mut random = testing::random(5);
        let [points, new] = [250, 70].map(|rows| Rows::from(testing::matrix(&mut random, rows, 15)));
        let space = KernelSpace::new(Kernel::Rbf { gamma: 0.1 }, Centre::origin(15, false));
        let sums: Vec<Vec<Term>> = (1..4)
            .map(|step| (0..250).step_by(step).map(|point| (point, random.random_range(-1.0..1.0))).collect())
            .collect();
        let all: Vec<usize> = (0..250).collect();
        for level in SimdLevel::all() {
            let evaluate = |rows: &[usize]| {
                Context::testing(2, |job| {
                    let sums: Vec<&[Term]> = sums.iter().map(Vec::as_slice).collect();
                    let expansion = KernelExpansion::<T>::new(&space, &points, &all, &sums, job)?;
                    let mut out = Array2::zeros((rows.len(), 3));
                    expansion.evaluate(
                        level,
                        &new,
                        rows,
                        out.view_mut(),
                        |sums, mut out| out.assign(&sums.t()),
                        job,
                    )?;
                    Ok(out)
                })
            };
            let together = evaluate(&all[..70]);
            assert_eq!(evaluate(&[67]).row(0), together.row(67));
            for ((row, sum), found) in together.indexed_iter() {
                let value = |point| space.kernel.reference(points.row(point), new.row(row));
                let reference: f64 = sums[sum].iter().map(|&(point, weight)| weight * value(point)).sum();
                assert!((found - reference).abs() < tolerance, "{}", level.name());
            }
        }
    }

    #[test]
    fn both_precisions_agree_with_the_scalar_reference_in_any_batch() {
        agrees_with_the_scalar_reference::<f32>(1e-5);
        agrees_with_the_scalar_reference::<f64>(1e-13);
    }
}
