//! A k-d tree with four of its levels in each node, so that the distances to sixteen boxes, or at the
//! bottom to sixteen rows, are computed side by side.
//!
//! A box's distance is summed as a row's is. Rounding is monotonic, so it is a true lower bound.

use std::array::from_fn;
use std::borrow::Cow;

use pulp::Simd;

use super::distance::{NARROW, square};
use super::median_split::{FANOUT, leaf_order};
use super::{Distance, Neighbor, NeighborCollector};
use crate::base::{Job, Result};
use crate::compute::simd::{Lanes, SimdRoutine, prefetch};

/// Queries in a chunk of work that is worth a thread.
const CHUNK: usize = 256;

pub struct KdTree<'a> {
    distances: &'a Distance,
    /// The rows, then their boxes, and so on up to one node. Child c of node n is node 16n + c of the level below.
    levels: Vec<TreeLevel>,
}

/// `low` and `high` have an entry for each node and feature. Unused places are infinitely far away.
struct TreeLevel {
    low: Vec<[f64; FANOUT]>,
    /// Empty for rows.
    high: Vec<[f64; FANOUT]>,
    /// The earliest row under each child. With it, a search skips all but the first few of many duplicates.
    first: Vec<[usize; FANOUT]>,
}

impl<'a> KdTree<'a> {
    /// A tree rules out little unless it can split every feature more than once, and takes some hundreds of scans to
    /// build.
    pub fn is_faster(distances: &Distance, members: usize, queries: usize) -> bool {
        let width = distances.matrix.width();
        width <= NARROW && (members as f64).log2() >= 1.4 * width as f64 && members.min(queries) >= 512
    }

    pub fn new(distances: &'a Distance, members: &[usize], job: &Job) -> Result<Self> {
        let width = distances.matrix.width();
        let is_whole = !distances.matrix.is_sparse() && members.iter().copied().eq(0..distances.rows());
        let values = if is_whole {
            Cow::Borrowed(distances.matrix.stored())
        } else {
            let mut values = job.reserve(members.len(), width, "a tree of the rows")?;
            members
                .iter()
                .for_each(|&row| values.extend_from_slice(&distances.matrix.row(row).to_dense(width)));
            Cow::Owned(values)
        };
        let order = leaf_order(&values, &distances.scales, job)?;

        job.check_memory(size_of_val(&*values) as f64, "a tree of the rows")?;
        let mut rows = TreeLevel::empty(members.len().div_ceil(FANOUT), width);
        let nodes = rows.first.chunks_mut(CHUNK).zip(rows.low.chunks_mut(CHUNK * width));
        job.map(nodes.zip(order.chunks(CHUNK * FANOUT)), |((first, low), order)| {
            for (place, &member) in order.iter().enumerate() {
                let (node, child) = (place / FANOUT, place % FANOUT);
                order.get(place + FANOUT).inspect(|&later| prefetch(&values, later * width));
                first[node][child] = members[member];
                for (feature, &value) in
                    low[node * width..].iter_mut().zip(&values[member * width..][..width])
                {
                    feature[child] = value;
                }
            }
            Ok(())
        })?;
        let levels =
            std::iter::successors(Some(rows), |level| (level.first.len() > 1).then(|| level.boxes(width)));
        Ok(Self { distances, levels: levels.collect() })
    }

    /// Once a query in the `majority` has a full list, it passes over the boxes that hold only rows of the majority.
    pub(super) fn search(
        &self,
        collectors: &mut [impl NeighborCollector],
        majority: Option<&[bool]>,
        job: &Job,
    ) -> Result<()> {
        // Queries that are near each other in the tree find its nodes in the cache.
        let mut places = vec![0; self.distances.rows()];
        for (place, &row) in self.levels[0].first.as_flattened().iter().enumerate() {
            places.get_mut(row).into_iter().for_each(|own| *own = place);
        }
        let mut collectors: Vec<_> =
            collectors.iter_mut().map(|collector| (places[collector.query()], collector)).collect();
        collectors.sort_unstable_by_key(|(place, _)| *place);
        let (are_mixed, majority) =
            (&majority.map_or(Vec::new(), |own| self.mixed(own)), majority.unwrap_or_default());
        let searched = job.map(collectors.chunks_mut(CHUNK), |collectors| {
            self.distances.level.run(TreeSearch { tree: self, collectors, majority, are_mixed });
            Ok(())
        });
        searched.map(drop)
    }

    /// For each level and node, a mask of the children that have some row outside the `majority`.
    fn mixed(&self, majority: &[bool]) -> Vec<Vec<ChildMask>> {
        let mask = |is_set: bool| u32::from(is_set).wrapping_neg();
        let leaves =
            self.levels[0].first.iter().map(|rows| rows.map(|row| mask(majority.get(row) == Some(&false))));
        let parent =
            |nodes: &[ChildMask]| from_fn(|at| mask(nodes.get(at).is_some_and(|own| *own != [0; FANOUT])));
        let above = |nodes: &Vec<ChildMask>| Some(nodes.chunks(FANOUT).map(parent).collect());
        std::iter::successors(Some(leaves.collect()), above).take(self.levels.len()).collect()
    }
}

/// For each child, all bits or none.
type ChildMask = [u32; FANOUT];

/// Searches depth first, the nearest child first.
struct TreeSearch<'a, 'collector, T> {
    tree: &'a KdTree<'a>,
    /// Each with its query's place among the leaves, if it is a member.
    collectors: &'a mut [(usize, &'collector mut T)],
    /// Both may be empty.
    majority: &'a [bool],
    are_mixed: &'a [Vec<ChildMask>],
}

impl<T: NeighborCollector> SimdRoutine for TreeSearch<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let KdTree { distances, levels } = self.tree;
        // Read first, so that their cache misses overlap.
        std::hint::black_box(Vec::from_iter(self.collectors.iter().map(|(_, collector)| collector.limit())));
        let (width, mut path) = (distances.matrix.width(), vec![Visit::default(); levels.len()]);
        let query = &mut [0.0; NARROW][..width];
        for (place, collector) in self.collectors {
            let (leaf, lane, row) = (*place / FANOUT, *place % FANOUT, collector.query());
            // A member's values are in its leaf, which is in the cache.
            match levels[0].first[leaf][lane] == row {
                true => {
                    query.iter_mut().zip(&levels[0].low[leaf * width..]).for_each(|(x, own)| *x = own[lane])
                }
                false => query.copy_from_slice(&distances.matrix.row(row).to_dense(width)),
            }
            let (mut level, may_pass_over) = (levels.len() - 1, self.majority.get(row) == Some(&true));
            path[level].begin(0, levels[level].distances(0, query, &distances.scales));
            while let Some(visit) = path.get_mut(level) {
                if may_pass_over && level > 0 && collector.limit() != Neighbor::NONE {
                    visit.keep_only(&self.are_mixed[level][visit.node]);
                }
                let Some(child) = visit.next_within(simd, collector.limit().distance) else {
                    level += 1;
                    continue;
                };
                let bound = Neighbor {
                    distance: visit.distances[child],
                    row: levels[level].first[visit.node][child],
                };
                if level == 0 {
                    collector.consider(bound);
                } else if bound < collector.limit() {
                    let node = visit.node * FANOUT + child;
                    level -= 1;
                    path[level].begin(node, levels[level].distances(node, query, &distances.scales));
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
    keys: [f32; FANOUT],
    distances: [f64; FANOUT],
    node: usize,
}

impl Visit {
    /// The bits of an ordinary `f32` that falls as the distance rises, with the last four left for a child.
    #[inline(always)]
    fn key(distance: f64) -> u32 {
        (0x7000_0000 - (distance.to_bits() >> 33) as u32) & !(FANOUT as u32 - 1)
    }

    #[inline(always)]
    fn begin(&mut self, node: usize, distances: [f64; FANOUT]) {
        for (child, (key, distance)) in self.keys.iter_mut().zip(distances).enumerate() {
            *key = f32::from_bits(Self::key(distance) | (FANOUT - 1 - child) as u32);
        }
        (self.node, self.distances) = (node, distances);
    }

    #[inline(always)]
    fn keep_only(&mut self, children: &ChildMask) {
        self.keys = from_fn(|child| f32::from_bits(self.keys[child].to_bits() & children[child]));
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
        Some(FANOUT - 1 - key.to_bits() as usize % FANOUT)
    }
}

impl TreeLevel {
    fn empty(nodes: usize, width: usize) -> Self {
        let (low, first) = (vec![[f64::INFINITY; FANOUT]; nodes * width], vec![[usize::MAX; FANOUT]; nodes]);
        Self { low, high: Vec::new(), first }
    }

    /// From `query` to each child of `node`.
    #[inline(always)]
    fn distances(&self, node: usize, query: &[f64], scales: &[f64]) -> [f64; FANOUT] {
        let (mut distances, low) = ([0.0; FANOUT], &self.low[node * query.len()..]);
        if self.high.is_empty() {
            for ((x, &scale), values) in query.iter().zip(scales).zip(low) {
                for child in 0..FANOUT {
                    distances[child] += square(x - values[child], scale);
                }
            }
            return distances;
        }
        for (((&x, &scale), low), high) in
            query.iter().zip(scales).zip(low).zip(&self.high[node * query.len()..])
        {
            for child in 0..FANOUT {
                let below = if x > high[child] { high[child] } else { x };
                distances[child] += square(x - if below < low[child] { low[child] } else { below }, scale);
            }
        }
        distances
    }

    /// The level above this one.
    fn boxes(&self, width: usize) -> Self {
        let mut above = Self::empty(self.first.len().div_ceil(FANOUT), width);
        above.high = above.low.clone();
        let high = if self.high.is_empty() { &self.low } else { &self.high };
        for (node, first) in self.first.iter().enumerate() {
            let (parent, child, used) =
                (node / FANOUT, node % FANOUT, first.partition_point(|&row| row != usize::MAX));
            above.first[parent][child] = first.iter().fold(usize::MAX, |earliest, &row| earliest.min(row));
            for (own, theirs) in (node * width..).zip(parent * width..).take(width) {
                above.low[theirs][child] =
                    self.low[own].into_iter().fold(f64::INFINITY, |a, b| if b < a { b } else { a });
                above.high[theirs][child] =
                    high[own][..used].iter().fold(f64::NEG_INFINITY, |a, &b| if b > a { b } else { a });
            }
        }
        above
    }
}
