//! The coordinates that are not 0, for points that have few, as indicators of categories do.

use std::ops::Range;

use super::points::FEATURE_BLOCK;
use crate::base::{Job, Result};
use crate::compute::simd::Real;

/// A listed coordinate costs as much as so many dense features, since no other point shares what it loads.
const LISTED_COST: f64 = 2.5;

/// A position in a block of features, and the coordinate there.
pub type Entry<T> = (u32, T);

/// Each point has a list for the features before the `dense` ones, and then one for the rest of each block.
pub struct Nonzeros<T> {
    /// Consecutive features of the first block that are seldom 0, as the numbers beside the indicators are.
    pub dense: Range<usize>,
    lists_per_point: usize,
    /// Where each list starts, and then where the last ends.
    starts: Vec<usize>,
    entries: Vec<Entry<T>>,
}

/// The features that are best kept dense, and then the cost of a kernel value, as that of so many dense features. That
/// is `dimensions` if lists would gain little.
pub fn plan<T: Real>(coordinates: &[T], dimensions: usize) -> (Range<usize>, usize) {
    const SAMPLE: usize = 64;
    let count = coordinates.len() / dimensions;
    let (mut costs, drawn) = (vec![0.0; dimensions], count.min(SAMPLE));
    for point in (0..drawn).map(|at| &coordinates[at * count / drawn * dimensions..][..dimensions]) {
        let each = LISTED_COST / drawn as f64;
        costs.iter_mut().zip(point).for_each(|(cost, &x)| *cost += if x == T::of(0.0) { 0.0 } else { each });
    }
    // Kadane's algorithm. A short run is not worth a pass of its own.
    let (mut dense, mut best_gain, mut start, mut gain) = (0..0, 4.0, 0, 0.0);
    for (feature, cost) in costs.iter().enumerate().take(FEATURE_BLOCK) {
        gain += cost - 1.0;
        if gain > best_gain {
            (dense, best_gain) = (start..feature + 1, gain);
        } else if gain <= 0.0 {
            (start, gain) = (feature + 1, 0.0);
        }
    }
    let listed: f64 = costs[..dense.start].iter().chain(&costs[dense.end..]).sum();
    // A pass of the lists costs about so much by itself.
    let cost = 8 + dense.len() + listed as usize;
    (dense, if 4 * cost < 3 * dimensions { cost } else { dimensions })
}

impl<T> Default for Nonzeros<T> {
    fn default() -> Self {
        Self { dense: 0..0, lists_per_point: 0, starts: Vec::new(), entries: Vec::new() }
    }
}

impl<T: Real> Nonzeros<T> {
    pub fn new(coordinates: &[T], dimensions: usize, dense: Range<usize>, job: &Job) -> Result<Self> {
        const CHUNK: usize = 1 << 16;
        // Rows that the sample missed may be full.
        job.check_memory(2.0 * size_of_val(coordinates) as f64, "the rows of the kernel")?;
        let empty = || {
            let mut empty = Self { dense: dense.clone(), ..Self::default() };
            empty.clear(dimensions);
            empty
        };
        let parts = job.map(coordinates.chunks(CHUNK.next_multiple_of(dimensions)), |points| {
            let mut part = empty();
            job.simd.vectorized(
                #[inline(always)]
                || {
                    for point in points.chunks(dimensions) {
                        part.push(point);
                    }
                },
            );
            Ok(part)
        })?;
        let mut all = empty();
        all.entries =
            job.reserve(parts.iter().map(|part| part.entries.len()).sum(), 1, "the rows of the kernel")?;
        for part in parts {
            all.starts.extend(part.starts[1..].iter().map(|end| all.entries.len() + end));
            all.entries.extend(part.entries);
        }
        Ok(all)
    }

    /// Makes it that of one `point`, in the memory that it has, and returns the cost of a kernel value.
    pub fn refill(&mut self, point: &[T]) -> usize {
        self.clear(point.len());
        self.entries.reserve(point.len());
        self.push(point);
        // With one row, a dense tile shares no load either.
        if 2 * self.entries.len() < point.len() { self.entries.len() } else { point.len() }
    }

    fn clear(&mut self, dimensions: usize) {
        self.lists_per_point = 1 + dimensions.div_ceil(FEATURE_BLOCK);
        self.starts.clear();
        self.starts.push(0);
        self.entries.clear();
    }

    #[inline(always)]
    fn push(&mut self, point: &[T]) {
        self.push_list(&point[..self.dense.start], 0);
        for (number, block) in point.chunks(FEATURE_BLOCK).enumerate() {
            self.push_list(block, if number == 0 { self.dense.end } else { 0 });
        }
    }

    /// Of a `block` from one feature on. It goes by masks, as a branch on each coordinate would be mispredicted.
    #[inline(always)]
    fn push_list(&mut self, block: &[T], from: usize) {
        for (first, coordinates) in (from as u32..).step_by(64).zip(block[from..].chunks(64)) {
            let mut mask = 0;
            for (at, &coordinate) in coordinates.iter().enumerate() {
                mask |= u64::from(coordinate != T::of(0.0)) << at;
            }
            while let Some(&coordinate) = coordinates.get(mask.trailing_zeros() as usize) {
                self.entries.push((first + mask.trailing_zeros(), coordinate));
                mask &= mask - 1;
            }
        }
        self.starts.push(self.entries.len());
    }

    #[inline(always)]
    pub fn before_dense(&self, point: usize) -> &[Entry<T>] {
        self.list(point * self.lists_per_point)
    }

    /// Those of the first block come after the dense features.
    #[inline(always)]
    pub fn in_block(&self, point: usize, feature_block: usize) -> &[Entry<T>] {
        self.list(point * self.lists_per_point + 1 + feature_block)
    }

    #[inline(always)]
    fn list(&self, index: usize) -> &[Entry<T>] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }
}
