//! Each value's bin as a byte, in blocks of features whose histograms fit in the first cache.
//!
//! A feature with one value in most rows is sparse: only its other rows are stored and summed.

use std::ops::Range;

use super::gradients::GradientSum;
use crate::base::{Job, Result};
use crate::compute::linalg::{ColumnView, Rows};
use crate::compute::simd::prefetch;
use crate::compute::trees::FeatureType;
use crate::compute::trees::bins::{BYTE_BINS, Bins, find_bins};

pub const LANES: usize = 8;
/// Not a power of two, at which the lanes would compete for the same lines of the cache.
const LANE_STRIDE: usize = 260;

pub struct BinnedRows {
    pub(super) bins: Vec<Bins>,
    blocks: Vec<Block>,
    /// For each feature that is in a block, which, and its place there.
    places: Vec<(u32, u32)>,
    rows: usize,
    /// For a histogram: the additions for each row, and the bins.
    work: (f64, f64),
}

pub struct Block {
    pub features: Vec<BlockFeature>,
    codes: BlockCodes,
    histogram_len: usize,
}

pub struct BlockFeature {
    pub index: usize,
    /// Of the block's histogram.
    pub cells: Range<usize>,
    /// If it is sparse: the bin of most rows, and the others with theirs.
    pub common: usize,
    others: Vec<(u32, u8)>,
}

enum BlockCodes {
    Dense(Vec<[u8; LANES]>),
    /// Each row's cells of the histogram, from its start.
    Sparse {
        starts: Vec<usize>,
        cells: Vec<u32>,
    },
}

/// The bins of one feature.
#[derive(Clone, Copy)]
pub struct BinColumn<'a> {
    bytes: &'a [u8],
    stride: usize,
    flipped: u8,
}

impl BinColumn<'_> {
    #[inline(always)]
    pub fn bin(self, row: u32) -> u8 {
        self.bytes[row as usize * self.stride] ^ self.flipped
    }
}

impl BinnedRows {
    pub fn new(matrix: &Rows, types: &[FeatureType], job: &Job) -> Result<Self> {
        const MIN_COMMON_SHARE: f64 = 0.8;
        const MAX_SPARSE_BLOCKS: usize = 8;
        let (bins, rows) = (find_bins(matrix, types, BYTE_BINS, job)?, matrix.count());
        let is_mostly_one = |&feature: &usize| bins[feature].commonest.1 >= MIN_COMMON_SHARE;
        let (mut sparse, mut dense): (Vec<usize>, Vec<usize>) = (0..bins.len()).partition(is_mostly_one);
        // A sparse row costs a mispredicted branch, which is worth about so many dense features.
        if sparse.len() <= 2 * LANES {
            (sparse, dense) = (Vec::new(), (0..bins.len()).collect());
        }
        let stored: f64 = sparse.iter().map(|&feature| 1.0 - bins[feature].commonest.1).sum();
        let per_row = dense.len().next_multiple_of(LANES) as f64
            + 12.0 * stored
            + 8.0 * MAX_SPARSE_BLOCKS.min(sparse.len()) as f64;
        job.check_memory(rows as f64 * per_row, "the binned rows")?;
        let view = matrix.columns();
        let mut blocks = Block::dense(matrix, &view, &bins, &dense, job)?;
        let sparse_blocks = (stored as usize / 24).max(sparse.len() / 2000).clamp(1, MAX_SPARSE_BLOCKS);
        let groups = sparse.chunks(sparse.len().div_ceil(sparse_blocks).max(1));
        blocks.extend(job.map(groups, |features| Block::sparse(&view, rows, &bins, features, job))?);
        let mut places = vec![(0, 0); bins.len()];
        for (block, number) in blocks.iter().zip(0..) {
            block.features.iter().zip(0..).for_each(|(feature, at)| places[feature.index] = (number, at));
        }
        let work =
            (dense.len() as f64 + 2.0 * stored, bins.iter().map(|bins| bins.missing() as f64 + 4.0).sum());
        Ok(Self { bins, blocks, places, rows, work })
    }

    pub(super) fn histogram_len(&self) -> usize {
        self.blocks.iter().map(|block| block.histogram_len).sum()
    }

    pub fn histogram_bytes(&self) -> f64 {
        (self.histogram_len() * size_of::<GradientSum>()) as f64
    }

    /// Roughly the additions that the histogram of so many `rows` takes, with the search of it and its sibling's.
    pub(super) fn work(&self, rows: usize) -> f64 {
        self.work.0 * rows as f64 + 6.0 * self.work.1
    }

    /// Asks for the bins of some `rows` in the block after this `block`, which is summed next. Those of a wide table
    /// outgrow the cache, and a few rows lie too far apart for the hardware to foresee.
    pub(super) fn prefetch_after(&self, block: &Block, rows: &[u32]) {
        if 8 * rows.len() < self.rows.min(1 << 14)
            && self.rows * self.bins.len() > 1 << 20
            && let Some(feature) = block.features.first()
            && let Some(BlockCodes::Dense(codes)) =
                self.blocks.get(self.places[feature.index].0 as usize + 1).map(|next| &next.codes)
        {
            rows.iter().for_each(|&row| prefetch(codes, row as usize));
        }
    }

    pub(super) fn by_block<'a>(
        &'a self,
        mut histogram: &'a mut [GradientSum],
    ) -> impl Iterator<Item = (&'a Block, &'a mut [GradientSum])> {
        self.blocks
            .iter()
            .filter_map(move |block| Some((block, histogram.split_off_mut(..block.histogram_len)?)))
    }

    /// Lends `work` a feature's bins. Those of a sparse one are written into `spare`, which is all 0 between uses.
    pub(super) fn with_bins(
        &self,
        feature: usize,
        spare: &mut Vec<u8>,
        work: impl FnOnce(BinColumn) -> Result<()>,
    ) -> Result<()> {
        let (block, at) = (&self.blocks[self.places[feature].0 as usize], self.places[feature].1 as usize);
        if let BlockCodes::Dense(codes) = &block.codes {
            return work(BinColumn { bytes: &codes.as_flattened()[at..], stride: LANES, flipped: 0 });
        }
        let (others, flipped) = (&block.features[at].others, block.features[at].common as u8);
        spare.resize(self.rows, 0);
        others.iter().for_each(|&(row, bin)| spare[row as usize] = bin ^ flipped);
        let result = work(BinColumn { bytes: spare, stride: 1, flipped });
        others.iter().for_each(|&(row, _)| spare[row as usize] = 0);
        result
    }
}

impl Block {
    fn dense(
        matrix: &Rows,
        view: &ColumnView,
        bins: &[Bins],
        features: &[usize],
        job: &Job,
    ) -> Result<Vec<Self>> {
        const CHUNK: usize = 1024;
        let groups = features.chunks(features.len().div_ceil(features.len().div_ceil(LANES).max(1)).max(1));
        job.map(groups, |features| {
            let mut codes: Vec<[u8; LANES]> = job.zeroed(matrix.count(), 1, "the binned rows")?;
            if matrix.is_sparse() {
                for (lane, &feature) in features.iter().enumerate() {
                    let zero = bins[feature].of(0.0) as u8;
                    codes.iter_mut().for_each(|codes| codes[lane] = zero);
                    view.stored(feature)
                        .for_each(|(row, value)| codes[row][lane] = bins[feature].of(value) as u8);
                }
            } else {
                job.map(
                    codes.chunks_mut(CHUNK).zip(matrix.stored().chunks(CHUNK * matrix.width())),
                    |(codes, values)| {
                        for (lane, &feature) in features.iter().enumerate() {
                            let value = |row: usize| values[row * matrix.width() + feature];
                            bins[feature]
                                .of_each(codes.len(), value, |row, bin| codes[row][lane] = bin as u8);
                        }
                        Ok(())
                    },
                )?;
            }
            let feature = |(lane, &index): (usize, &usize)| {
                let cells = lane * LANE_STRIDE..lane * LANE_STRIDE + bins[index].missing() + 1;
                BlockFeature { index, cells, common: 0, others: Vec::new() }
            };
            let (histogram_len, features) =
                (features.len() * LANE_STRIDE, features.iter().enumerate().map(feature).collect());
            Ok(Self { features, codes: BlockCodes::Dense(codes), histogram_len })
        })
    }

    fn sparse(view: &ColumnView, rows: usize, bins: &[Bins], indices: &[usize], job: &Job) -> Result<Self> {
        let (mut features, mut starts, mut histogram_len) = (Vec::new(), vec![0; rows + 1], 0);
        for &index in indices {
            job.checkpoint()?;
            let (bins, stored) = (&bins[index], view.stored(index));
            // The rows that a sparse matrix does not store are in the bin of 0.
            let common = if stored.len() < rows { bins.of(0.0) } else { bins.commonest.0 };
            let others = stored.map(|(row, value)| (row as u32, bins.of(value) as u8));
            let others: Vec<(u32, u8)> = others.filter(|&(_, bin)| usize::from(bin) != common).collect();
            if !others.is_empty() {
                others.iter().for_each(|&(row, _)| starts[row as usize] += 1);
                let cells = histogram_len..histogram_len + bins.missing() + 1;
                histogram_len = cells.end;
                features.push(BlockFeature { index, cells, common, others });
            }
        }
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut cells = vec![0; starts[rows]];
        for feature in features.iter().rev() {
            for &(row, bin) in &feature.others {
                starts[row as usize] -= 1;
                cells[starts[row as usize]] = (feature.cells.start + usize::from(bin)) as u32;
            }
        }
        Ok(Self { features, codes: BlockCodes::Sparse { starts, cells }, histogram_len })
    }

    /// Makes the `histogram` of some `rows`, whose `gradients` sum to `total`.
    pub fn sum(
        &self,
        rows: &[u32],
        gradients: &[GradientSum],
        total: GradientSum,
        histogram: &mut [GradientSum],
        job: &Job,
    ) -> Result<()> {
        /// More rows than this are shared between threads, of which there may be more than blocks.
        const CHUNK: usize = 1 << 16;
        match &self.codes {
            BlockCodes::Dense(_) => {
                self.features.iter().for_each(|own| histogram[own.cells.clone()].fill(GradientSum::default()))
            }
            BlockCodes::Sparse { .. } => histogram.fill(GradientSum::default()),
        }
        if rows.len() < 2 * CHUNK || job.threads() <= 2 {
            self.add(rows, gradients, histogram);
        } else {
            let parts = job.map(rows.chunks(CHUNK.max(rows.len().div_ceil(job.threads()))), |rows| {
                let mut part = job.zeroed(1, histogram.len(), "a histogram")?;
                self.add(rows, gradients, &mut part);
                Ok(part)
            })?;
            parts
                .iter()
                .for_each(|part| histogram.iter_mut().zip(part).for_each(|(sum, &part)| *sum += part));
        }
        if let BlockCodes::Sparse { .. } = self.codes {
            for BlockFeature { cells, common, .. } in &self.features {
                histogram[cells.start + common] =
                    histogram[cells.clone()].iter().fold(total, |rest, &cell| rest - cell);
            }
        }
        Ok(())
    }

    fn add(&self, rows: &[u32], gradients: &[GradientSum], histogram: &mut [GradientSum]) {
        match &self.codes {
            BlockCodes::Dense(codes) => {
                let by_width = [
                    add_dense::<1>,
                    add_dense::<2>,
                    add_dense::<3>,
                    add_dense::<4>,
                    add_dense::<5>,
                    add_dense::<6>,
                    add_dense::<7>,
                    add_dense::<8>,
                ];
                by_width[self.features.len() - 1](codes, rows, gradients, histogram.as_chunks_mut().0)
            }
            BlockCodes::Sparse { starts, cells } => {
                for row in rows.iter().map(|&row| row as usize) {
                    let gradient = gradients[row];
                    cells[starts[row]..starts[row + 1]]
                        .iter()
                        .for_each(|&cell| histogram[cell as usize] += gradient);
                }
            }
        }
    }

    /// Takes a `part` from a `histogram`, and returns the rest.
    pub fn subtract<'a>(&self, histogram: &'a mut [GradientSum], part: &[GradientSum]) -> &'a [GradientSum] {
        let mut subtract = |cells: Range<usize>| {
            histogram[cells.clone()].iter_mut().zip(&part[cells]).for_each(|(sum, &part)| *sum = *sum - part)
        };
        match self.codes {
            BlockCodes::Dense(_) => self.features.iter().for_each(|feature| subtract(feature.cells.clone())),
            BlockCodes::Sparse { .. } => subtract(0..self.histogram_len),
        }
        histogram
    }
}

fn add_dense<const WIDTH: usize>(
    codes: &[[u8; LANES]],
    rows: &[u32],
    gradients: &[GradientSum],
    histogram: &mut [[GradientSum; LANE_STRIDE]],
) {
    const AHEAD: usize = 24;
    let (histogram, codes) = (&mut histogram[..WIDTH], &codes[..gradients.len()]);
    // The hardware does not foresee rows that lie far apart.
    let are_scattered = 4 * rows.len() < gradients.len() && gradients.len() > 1 << 15;
    for (at, &row) in rows.iter().enumerate() {
        if are_scattered && let Some(&later) = rows.get(at + AHEAD) {
            prefetch(gradients, later as usize);
            prefetch(codes, later as usize);
        }
        let (gradient, codes) = (gradients[row as usize], &codes[row as usize]);
        for lane in 0..WIDTH {
            histogram[lane][usize::from(codes[lane])] += gradient;
        }
    }
}
