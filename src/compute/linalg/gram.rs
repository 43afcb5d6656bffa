//! The lower triangle of XᵀX in `f32`, summed over blocks of rows.

use pulp::Simd;

use crate::base::{Result, SimdLevel};
use crate::compute::simd::{AlignedBuffer, Lanes, SimdRoutine};

/// The rows of X whose products are summed in registers. One panel of their columns stays in the first cache.
pub const GRAM_BLOCK: usize = 96;
const TILE_ROWS: usize = 6;

pub struct GramSums {
    width: usize,
    stride: usize,
    block: AlignedBuffer<f32>,
    sums: AlignedBuffer<f32>,
}

impl GramSums {
    pub fn new(width: usize) -> Result<Self> {
        // Whole panels, and an odd number of cache lines, so that rows do not compete for places in the cache.
        let stride = width.next_multiple_of(64) + 16;
        let block = AlignedBuffer::zeroed(GRAM_BLOCK * stride)?;
        Ok(Self { width, stride, block, sums: AlignedBuffer::zeroed((width + TILE_ROWS) * stride)? })
    }

    /// Where the rows of the next block are to be written.
    pub fn block(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.block.chunks_exact_mut(self.stride).map(|row| &mut row[..self.width])
    }

    /// Adds the products of the first `count` rows of the block.
    pub fn add(&mut self, level: SimdLevel, count: usize) {
        level.run(AddBlock { gram: self, count });
    }

    /// One row of the triangle, up to its diagonal.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.sums[row * self.stride..][..=row]
    }
}

struct AddBlock<'a> {
    gram: &'a mut GramSums,
    count: usize,
}

impl SimdRoutine for AddBlock<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const V: usize>(self, simd: S) {
        let (GramSums { width, stride, block, sums }, panel) = (self.gram, V * Lanes::<S, f32>::COUNT);
        let (stride, block, sums) = (*stride, &block[..self.count * *stride], &mut **sums);
        for column in (0..*width).step_by(panel) {
            for first in (column..*width).step_by(TILE_ROWS) {
                let mut tile = [[Lanes::<S, f32>::all(simd, 0.0); V]; TILE_ROWS];
                for row in block.chunks_exact(stride) {
                    let (left, right) = (
                        &row[first..][..TILE_ROWS],
                        &Lanes::<S, f32>::groups::<V>(&row[column..][..panel])[0],
                    );
                    for r in 0..TILE_ROWS {
                        let left = Lanes::splat(simd, left[r]);
                        for v in 0..V {
                            tile[r][v] = left.mul_add(Lanes::load(simd, &right[v]), tile[r][v]);
                        }
                    }
                }
                for r in 0..TILE_ROWS {
                    let own = &mut sums[(first + r) * stride + column..][..panel];
                    for (sum, added) in Lanes::<S, f32>::groups_mut::<V>(own)[0].iter_mut().zip(tile[r]) {
                        *sum = (Lanes::load(simd, sum) + added).raw;
                    }
                }
            }
        }
    }
}
