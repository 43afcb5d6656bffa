//! Search by brute force. Tiles in `f32` give a lower bound on every distance, and only the few rows that
//! could be of use are measured in `f64`.

use pulp::Simd;

use super::{Distance, Neighbor, Seeker};
use crate::base::{Job, Result};
use crate::compute::kernel::{PADDING, Panels, Points, TILE_ROWS, padded, tile};
use crate::compute::simd::{Buffer, Lanes, Routine};

/// Queries whose bounds are computed at once. They stay in the first-level cache until they are read.
const GROUP: usize = 2 * TILE_ROWS;

pub struct Tiles<'a> {
    metric: &'a Distance,
    points: &'a Points<f32>,
    /// Ascending.
    members: Vec<usize>,
    panels: Panels<f32>,
}

impl<'a> Tiles<'a> {
    pub fn new(metric: &'a Distance, mut members: Vec<usize>, job: &Job) -> Result<Self> {
        members.sort_unstable();
        let points = metric.points(job)?;
        Ok(Self { metric, points, panels: Panels::pack(metric.level, points, &members, job)?, members })
    }

    pub(super) fn offer(&self, seekers: &mut [impl Seeker], job: &Job) -> Result<()> {
        // A batch passes over the panels together. A large one still fills its tiles when most have stopped.
        let batch = GROUP * (seekers.len() / (16 * GROUP)).clamp(2, 16);
        let strip = self.points.block_width();
        let searched = job.map_with(seekers.chunks_mut(batch), Buffer::default, |scratch, seekers| {
            let mut seeking: Vec<_> = seekers.iter_mut().collect();
            for (start, members) in (0..).step_by(strip).zip(self.members.chunks(strip)) {
                job.checkpoint()?;
                seeking.retain(|seeker| Neighbor { distance: 0.0, row: members[0] } < seeker.limit());
                let (width, queries): (_, Vec<_>) =
                    (padded(members.len()), seeking.iter().map(|seeker| seeker.query()).collect());
                let mut bounds: Vec<_> = scratch.room_for(GROUP * width)?.chunks_mut(width).collect();
                for (seekers, queries) in seeking.chunks_mut(GROUP).zip(queries.chunks(GROUP)) {
                    tile::fill(self.points, queries, &self.panels, start, &mut bounds[..queries.len()]);
                    self.metric.level.run(Scan { metric: self.metric, members, seekers, bounds: &bounds });
                }
            }
            Ok(())
        });
        searched.map(drop)
    }
}

/// Measures the members whose bounds a seeker cannot rule out.
struct Scan<'a, 'seeker, T> {
    metric: &'a Distance,
    members: &'a [usize],
    seekers: &'a mut [&'seeker mut T],
    bounds: &'a [&'a mut [f32]],
}

impl<T: Seeker> Routine for Scan<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let metric = self.metric;
        for (seeker, bounds) in self.seekers.iter_mut().zip(self.bounds) {
            let mut bar = metric.nearness(seeker.limit().distance);
            for (bounds, members) in bounds.as_chunks::<PADDING>().0.iter().zip(self.members.chunks(PADDING))
            {
                let mut nearest = Lanes::<S, f32>::all(simd, f64::NEG_INFINITY);
                for [vector] in Lanes::<S, f32>::groups(bounds) {
                    nearest = nearest.max(Lanes::load(simd, vector));
                }
                if nearest.largest() < bar {
                    continue;
                }
                let mut passing = 0_u64;
                for (at, &bound) in bounds.iter().enumerate() {
                    passing |= u64::from(bound >= bar) << at;
                }
                while let at = passing.trailing_zeros() as usize
                    && let Some(&row) = members.get(at)
                {
                    passing &= passing - 1;
                    if bounds[at] >= bar && (Neighbor { distance: 0.0, row }) < seeker.limit() {
                        seeker.consider(metric.between(simd, seeker.query(), row));
                        bar = metric.nearness(seeker.limit().distance);
                    }
                }
            }
        }
    }
}
