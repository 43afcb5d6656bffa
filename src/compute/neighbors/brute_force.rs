//! Search by brute force. Tiles in `f32` give a lower bound on every distance, and only the few rows that could be
//! accepted are measured in `f64`.

use pulp::Simd;

use super::{Distance, Neighbor, NeighborCollector};
use crate::base::{Job, Result};
use crate::compute::kernel::{KernelPoints, PADDING, Panels, TILE_ROWS, padded, tile};
use crate::compute::simd::{AlignedBuffer, Lanes, SimdRoutine};

/// Queries whose bounds are computed at once. They stay in the first-level cache until they are read.
const GROUP: usize = 2 * TILE_ROWS;

pub struct BruteForce<'a> {
    distances: &'a Distance,
    points: &'a KernelPoints<f32>,
    /// Ascending.
    members: Vec<usize>,
    panels: Panels<f32>,
}

impl<'a> BruteForce<'a> {
    pub fn new(distances: &'a Distance, mut members: Vec<usize>, job: &Job) -> Result<Self> {
        members.sort_unstable();
        let points = distances.points(job)?;
        Ok(Self { distances, points, panels: Panels::pack(distances.level, points, &members, job)?, members })
    }

    pub(super) fn search(&self, collectors: &mut [impl NeighborCollector], job: &Job) -> Result<()> {
        // A batch passes over the panels together. A large one still fills its tiles when most have stopped.
        let batch = GROUP * (collectors.len() / (16 * GROUP)).clamp(2, 16);
        let strip = self.points.block_width();
        let searched =
            job.map_with(collectors.chunks_mut(batch), AlignedBuffer::default, |scratch, collectors| {
                let mut active: Vec<_> = collectors.iter_mut().collect();
                for (start, members) in (0..).step_by(strip).zip(self.members.chunks(strip)) {
                    job.checkpoint()?;
                    active
                        .retain(|collector| Neighbor { distance: 0.0, row: members[0] } < collector.limit());
                    let (width, queries): (_, Vec<_>) =
                        (padded(members.len()), active.iter().map(|collector| collector.query()).collect());
                    let mut bounds: Vec<_> = scratch.ensure_len(GROUP * width)?.chunks_mut(width).collect();
                    for (collectors, queries) in active.chunks_mut(GROUP).zip(queries.chunks(GROUP)) {
                        tile::fill(self.points, queries, &self.panels, start, &mut bounds[..queries.len()]);
                        self.distances.level.run(Scan {
                            distances: self.distances,
                            members,
                            collectors,
                            bounds: &mut bounds,
                        });
                    }
                }
                Ok(())
            });
        searched.map(drop)
    }
}

/// Measures the members whose bounds a collector cannot rule out.
struct Scan<'a, 'collector, 'bounds, T> {
    distances: &'a Distance,
    members: &'a [usize],
    collectors: &'a mut [&'collector mut T],
    bounds: &'a mut [&'bounds mut [f32]],
}

impl<T: NeighborCollector> SimdRoutine for Scan<'_, '_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        /// The nearest bounds are tried first, as they rule most others out. Finding each takes a pass over all.
        const BEST_FIRST: usize = 8;
        let distances = self.distances;
        for (collector, bounds) in self.collectors.iter_mut().zip(self.bounds) {
            bounds[self.members.len()..].fill(f32::NAN);
            let mut threshold = distances.min_similarity(collector.limit().distance);
            for pass in 0..=BEST_FIRST {
                let nearest = largest(simd, bounds);
                if nearest < threshold {
                    break;
                }
                let bar = if pass < BEST_FIRST { nearest } else { f32::NEG_INFINITY };
                for (bounds, members) in
                    bounds.as_chunks_mut::<PADDING>().0.iter_mut().zip(self.members.chunks(PADDING))
                {
                    let (bar, mut passing) = (bar.max(threshold), 0_u64);
                    for (at, &bound) in bounds.iter().enumerate() {
                        passing |= u64::from(bound >= bar) << at;
                    }
                    while let at = passing.trailing_zeros() as usize
                        && let Some(&row) = members.get(at)
                    {
                        passing &= passing - 1;
                        if bounds[at] >= threshold && (Neighbor { distance: 0.0, row }) < collector.limit() {
                            collector.consider(distances.between(simd, collector.query(), row));
                            threshold = distances.min_similarity(collector.limit().distance);
                        }
                        bounds[at] = f32::NAN;
                    }
                }
            }
        }
    }
}

/// NaN stands for a member that needs no look, and is passed over.
#[inline(always)]
fn largest<S: Simd>(simd: S, bounds: &[f32]) -> f32 {
    let mut largest = [Lanes::<S, f32>::all(simd, f64::NEG_INFINITY); 4];
    for group in Lanes::<S, f32>::groups::<4>(bounds) {
        for (largest, vector) in largest.iter_mut().zip(group) {
            let bounds = Lanes::load(simd, vector);
            *largest = bounds.if_above(*largest, bounds, *largest);
        }
    }
    largest[0].max(largest[1]).max(largest[2].max(largest[3])).largest()
}
