//! Kernel values of one new row against all of a model's points, with no allocation once warm.
//!
//! Here the model's points stand in the lanes. K(p, q) is exactly K(q, p), so the bits are those of a batch.

use super::{KernelPoints, KernelSpace, Panels, tile};
use crate::base::{Result, SimdLevel};
use crate::compute::linalg::{Row, Sparse};
use crate::compute::simd::{AlignedBuffer, Real};

/// Scratch space for scoring one row after another.
pub struct RowScratch {
    pub level: SimdLevel,
    /// For a step's intermediate values.
    pub buffers: [Vec<f64>; 2],
    /// For each depth of pipeline: the row that a step is given, and the one that it makes.
    pub rows: Vec<[Vec<f64>; 2]>,
    /// The same, while they are sparse.
    pub sparse_rows: Vec<[Sparse; 2]>,
    pub(super) kernel: KernelScratch,
}

#[derive(Default)]
pub struct KernelScratch {
    single: RowBuffers<f32>,
    double: RowBuffers<f64>,
}

#[derive(Default)]
pub struct RowBuffers<T> {
    point: Option<KernelPoints<T>>,
    values: AlignedBuffer<T>,
    dense: Vec<f64>,
}

/// A precision for which a [`RowScratch`] has buffers.
pub trait RowPrecision: Real {
    fn buffers(both: &mut KernelScratch) -> &mut RowBuffers<Self>;
}

impl RowPrecision for f32 {
    fn buffers(both: &mut KernelScratch) -> &mut RowBuffers<Self> {
        &mut both.single
    }
}

impl RowPrecision for f64 {
    fn buffers(both: &mut KernelScratch) -> &mut RowBuffers<Self> {
        &mut both.double
    }
}

impl RowScratch {
    pub fn new(level: SimdLevel) -> Self {
        Self {
            level,
            buffers: Default::default(),
            rows: Vec::new(),
            sparse_rows: Vec::new(),
            kernel: KernelScratch::default(),
        }
    }
}

impl<T: Real> RowBuffers<T> {
    /// The row's value against each point of the `panels`, which are in this `space`.
    pub(super) fn against(&mut self, panels: &Panels<T>, space: &KernelSpace, row: Row) -> Result<&[T]> {
        let centre = &space.centre;
        let row =
            if centre.is_sparse() { row } else { Row::Dense(row.dense_in(centre.width(), &mut self.dense)) };
        let old = self.point.take();
        let point = self.point.insert(KernelPoints::of_one(space, row, old)?);
        let values = self.values.ensure_len(panels.offsets.len())?;
        tile::fill(point, &[0], panels, 0, &mut [&mut *values]);
        Ok(values)
    }
}
