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
                            bounds: &bounds,
                        });
                    }
                }
                Ok(())
            });
        searched.map(drop)
    }
}

/// Measures the members whose bounds a collector cannot rule out.
struct Scan<'a, 'collector, T> {
    distances: &'a Distance,
    members: &'a [usize],
    collectors: &'a mut [&'collector mut T],
    bounds: &'a [&'a mut [f32]],
}

impl<T: NeighborCollector> SimdRoutine for Scan<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let distances = self.distances;
        for (collector, bounds) in self.collectors.iter_mut().zip(self.bounds) {
            let mut threshold = distances.min_similarity(collector.limit().distance);
            for (bounds, members) in bounds.as_chunks::<PADDING>().0.iter().zip(self.members.chunks(PADDING))
            {
                let mut nearest = Lanes::<S, f32>::all(simd, f64::NEG_INFINITY);
                for [vector] in Lanes::<S, f32>::groups(bounds) {
                    nearest = nearest.max(Lanes::load(simd, vector));
                }
                if nearest.largest() < threshold {
                    continue;
                }
                let mut passing = 0_u64;
                for (at, &bound) in bounds.iter().enumerate() {
                    passing |= u64::from(bound >= threshold) << at;
                }
                while let at = passing.trailing_zeros() as usize
                    && let Some(&row) = members.get(at)
                {
                    passing &= passing - 1;
                    if bounds[at] >= threshold && (Neighbor { distance: 0.0, row }) < collector.limit() {
                        collector.consider(distances.between(simd, collector.query(), row));
                        threshold = distances.min_similarity(collector.limit().distance);
                    }
                }
            }
        }
    }
}
