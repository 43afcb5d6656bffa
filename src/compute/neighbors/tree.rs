//! A k-d tree with four of its levels in each node, so that the distances to sixteen boxes, or at the
//! bottom to sixteen rows, are computed side by side.
//!
//! A box's distance is summed as a row's is. Rounding is monotonic, so it is a true lower bound.

use pulp::Simd;

use super::distance::{NARROW, square};
use super::halving::{FAN, leaf_order};
use super::{Distance, Neighbor, Seeker};
use crate::base::{Job, Result};
use crate::compute::simd::{Lanes, Routine};

/// Queries in a piece of work that is worth a thread.
const PIECE: usize = 256;

pub struct Tree<'a> {
    metric: &'a Distance,
    /// The rows, then their boxes, and so on up to one node. Child c of node n is node 16n + c of the tier below.
    tiers: Vec<Tier>,
}

/// `low` and `high` have an entry for each node and feature. Unused places are infinitely far away.
struct Tier {
    low: Vec<[f64; FAN]>,
    /// Empty for rows.
    high: Vec<[f64; FAN]>,
    /// The earliest row under each child. With it, a search skips all but the first few of many duplicates.
    first: Vec<[usize; FAN]>,
}

impl<'a> Tree<'a> {
    /// A tree rules out little unless it can cut every feature more than once, and takes some hundreds of
    /// scans to build.
    pub fn pays(metric: &Distance, members: usize, queries: usize) -> bool {
        let width = metric.matrix.width();
        width <= NARROW && (members as f64).log2() >= 1.4 * width as f64 && members.min(queries) >= 512
    }

    pub fn new(metric: &'a Distance, members: &[usize], job: &Job) -> Result<Self> {
        let width = metric.matrix.width();
        let mut values = job.reserve(members.len(), width, "a tree of the rows")?;
        members.iter().for_each(|&row| values.extend_from_slice(&metric.matrix.row(row).in_full(width)));
        let order = leaf_order(&values, &metric.scales, job)?;

        let nodes = members.len().div_ceil(FAN);
        let mut rows = Tier::empty(nodes, width);
        for (place, &member) in order.iter().enumerate() {
            let (node, child) = (place / FAN, place % FAN);
            rows.first[node][child] = members[member];
            for (feature, &value) in
                rows.low[node * width..].iter_mut().zip(&values[member * width..][..width])
            {
                feature[child] = value;
            }
        }
        let tiers =
            std::iter::successors(Some(rows), |tier| (tier.first.len() > 1).then(|| tier.boxes(width)));
        Ok(Self { metric, tiers: tiers.collect() })
    }

    pub(super) fn offer(&self, seekers: &mut [impl Seeker], job: &Job) -> Result<()> {
        // Queries that are near each other in the tree find its nodes in the cache.
        let mut places = vec![0; self.metric.rows()];
        for (place, &row) in self.tiers[0].first.as_flattened().iter().enumerate() {
            places.get_mut(row).into_iter().for_each(|own| *own = place);
        }
        let mut seekers: Vec<_> = seekers.iter_mut().map(|seeker| (places[seeker.query()], seeker)).collect();
        seekers.sort_unstable_by_key(|(place, _)| *place);
        let searched = job.map(seekers.chunks_mut(PIECE), |seekers| {
            self.metric.level.run(Descent { tree: self, seekers });
            Ok(())
        });
        searched.map(drop)
    }
}

/// Searches depth first, the nearest child first.
struct Descent<'a, 'seeker, T> {
    tree: &'a Tree<'a>,
    seekers: &'a mut [(usize, &'seeker mut T)],
}

impl<T: Seeker> Routine for Descent<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Tree { metric, tiers } = self.tree;
        // Gathered first, so that their trips to memory overlap.
        let (width, mut queries) = (metric.matrix.width(), Vec::new());
        let rows: Vec<_> = self.seekers.iter().map(|(_, seeker)| (seeker.query(), seeker.limit())).collect();
        for &(row, _) in std::hint::black_box(&rows) {
            queries.extend_from_slice(&metric.matrix.row(row).in_full(width));
        }
        let mut path = vec![Visit::default(); tiers.len()];
        for ((_, seeker), query) in self.seekers.iter_mut().zip(queries.chunks(width)) {
            let mut tier = tiers.len() - 1;
            path[tier].begin(0, tiers[tier].distances(0, query, &metric.scales));
            while let Some(visit) = path.get_mut(tier) {
                let Some(child) = visit.next_within(simd, seeker.limit().distance) else {
                    tier += 1;
                    continue;
                };
                let bound =
                    Neighbor { distance: visit.distances[child], row: tiers[tier].first[visit.node][child] };
                if tier == 0 {
                    seeker.consider(bound);
                } else if bound < seeker.limit() {
                    let node = visit.node * FAN + child;
                    tier -= 1;
                    path[tier].begin(node, tiers[tier].distances(node, query, &metric.scales));
                }
            }
        }
    }
}

/// The children of a node that a search has yet to visit.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Visit {
    /// The largest is the nearest child's, and a visited child's is 0.
    keys: [f32; FAN],
    distances: [f64; FAN],
    node: usize,
}

impl Visit {
    /// The bits of an ordinary `f32` that falls as the distance rises, with the last four left for a child.
    #[inline(always)]
    fn key(distance: f64) -> u32 {
        (0x7000_0000 - (distance.to_bits() >> 33) as u32) & !(FAN as u32 - 1)
    }

    #[inline(always)]
    fn begin(&mut self, node: usize, distances: [f64; FAN]) {
        for (child, (key, distance)) in self.keys.iter_mut().zip(distances).enumerate() {
            *key = f32::from_bits(Self::key(distance) | (FAN - 1 - child) as u32);
        }
        (self.node, self.distances) = (node, distances);
    }

    /// Takes out about the nearest child, unless all are surely further than `distance`.
    #[inline(always)]
    fn next_within<S: Simd>(&mut self, simd: S, distance: f64) -> Option<usize> {
        let zero = Lanes::<S, f32>::all(simd, 0.0);
        let mut largest = zero;
        for [keys] in Lanes::<S, f32>::groups(&self.keys) {
            largest = largest.max(Lanes::load(simd, keys));
        }
        let key = largest.largest();
        if key.to_bits() < Self::key(distance) {
            return None;
        }
        for [keys] in Lanes::<S, f32>::groups_mut(&mut self.keys) {
            let old = Lanes::load(simd, keys);
            *keys = Lanes::splat(simd, key).if_above(old, old, zero).raw;
        }
        Some(FAN - 1 - key.to_bits() as usize % FAN)
    }
}

impl Tier {
    fn empty(nodes: usize, width: usize) -> Self {
        let (low, first) = (vec![[f64::INFINITY; FAN]; nodes * width], vec![[usize::MAX; FAN]; nodes]);
        Self { low, high: Vec::new(), first }
    }

    /// From `query` to each child of `node`.
    #[inline(always)]
    fn distances(&self, node: usize, query: &[f64], scales: &[f64]) -> [f64; FAN] {
        let (mut distances, low) = ([0.0; FAN], &self.low[node * query.len()..]);
        if self.high.is_empty() {
            for ((x, &scale), values) in query.iter().zip(scales).zip(low) {
                for child in 0..FAN {
                    distances[child] += square(x - values[child], scale);
                }
            }
            return distances;
        }
        for (((&x, &scale), low), high) in
            query.iter().zip(scales).zip(low).zip(&self.high[node * query.len()..])
        {
            for child in 0..FAN {
                let below = if x > high[child] { high[child] } else { x };
                distances[child] += square(x - if below < low[child] { low[child] } else { below }, scale);
            }
        }
        distances
    }

    /// The tier above this one.
    fn boxes(&self, width: usize) -> Self {
        let mut above = Self::empty(self.first.len().div_ceil(FAN), width);
        above.high = above.low.clone();
        let high = if self.high.is_empty() { &self.low } else { &self.high };
        for (node, first) in self.first.iter().enumerate() {
            let (parent, child, used) =
                (node / FAN, node % FAN, first.partition_point(|&row| row != usize::MAX));
            above.first[parent][child] = first.iter().fold(usize::MAX, |least, &row| least.min(row));
            for (own, theirs) in (node * width..).zip(parent * width..).take(width) {
                above.low[theirs][child] = self.low[own].into_iter().fold(f64::INFINITY, f64::min);
                above.high[theirs][child] =
                    high[own][..used].iter().copied().fold(f64::NEG_INFINITY, f64::max);
            }
        }
        above
    }
}
