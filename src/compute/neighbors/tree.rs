//! A k-d tree with four of its levels in each node, so that the distances to sixteen boxes, or at the
//! bottom to sixteen rows, are computed side by side.
//!
//! A box's distance is summed as a row's is. Rounding is monotonic, so it is a true lower bound.

use super::metric::NARROW;
use super::{Metric, Neighbor, Seeker};
use crate::base::{Job, Result};

const FAN: usize = 16;

/// Rows or queries in a piece of work that is worth a thread.
const PIECE: usize = 1024;

pub struct Tree<'a> {
    metric: &'a Metric,
    /// The rows, then their boxes, and so on up to one node. Child c of node n is node 16n + c of the tier below.
    tiers: Vec<Tier>,
}

/// `low` and `high` have an entry for each node and feature. Unused places are infinitely far away.
#[derive(Default)]
struct Tier {
    low: Vec<[f64; FAN]>,
    /// Empty for rows.
    high: Vec<[f64; FAN]>,
    /// The earliest row under each child. With it, a search skips all but the first few of many duplicates.
    first: Vec<[usize; FAN]>,
}

/// The children of a node that a search has yet to visit.
#[derive(Clone, Copy, Default)]
struct Visit {
    node: usize,
    distances: [f64; FAN],
    /// Each distance's bits with its child's number in the last four, so that the least key names the nearest.
    keys: [u64; FAN],
}

impl<'a> Tree<'a> {
    /// A tree rules out little unless it can halve every feature, and takes some hundreds of scans to build.
    pub fn pays(metric: &Metric, members: usize, queries: usize) -> bool {
        metric.matrix.width() <= NARROW && members >> metric.matrix.width() > 0 && members.min(queries) >= 512
    }

    pub fn new(metric: &'a Metric, members: &[usize], job: &Job) -> Result<Self> {
        let width = metric.matrix.width();
        let mut values = job.reserve(members.len(), width, "a tree of the rows")?;
        members.iter().for_each(|&row| values.extend_from_slice(&metric.matrix.row(row).in_full(width)));
        let order = Halver { values: &values, width }.order(job)?;

        let nodes = members.len().div_ceil(FAN);
        let mut rows = Tier::empty(nodes, width);
        for (place, &(_, member)) in order.iter().enumerate() {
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
        let searched = job.map(seekers.chunks_mut(PIECE / 4), |seekers| {
            let mut path = vec![Visit::default(); self.tiers.len()];
            self.metric.level.vectorized(
                #[inline(always)]
                || {
                    for (_, seeker) in seekers {
                        self.search(*seeker, &mut path);
                    }
                },
            );
            Ok(())
        });
        searched.map(drop)
    }

    /// Depth first, the nearest child first. `path` has room for a visit at each tier.
    #[inline(always)]
    fn search(&self, seeker: &mut impl Seeker, path: &mut [Visit]) {
        let query = self.metric.matrix.row(seeker.query()).in_full(self.metric.matrix.width());
        let mut tier = self.tiers.len() - 1;
        self.begin(&mut path[tier], &self.tiers[tier], 0, &query);
        while let Some(visit) = path.get_mut(tier) {
            let key = visit.keys.iter().fold(u64::MAX, |least, &key| least.min(key));
            let child = key as usize % FAN;
            if key - child as u64 > seeker.limit().distance.to_bits() {
                tier += 1;
                continue;
            }
            visit.keys = visit.keys.map(|other| if other == key { u64::MAX } else { other });
            let bound =
                Neighbor { distance: visit.distances[child], row: self.tiers[tier].first[visit.node][child] };
            if tier == 0 {
                seeker.consider(bound);
            } else if bound < seeker.limit() {
                let node = visit.node * FAN + child;
                tier -= 1;
                self.begin(&mut path[tier], &self.tiers[tier], node, &query);
            }
        }
    }

    #[inline(always)]
    fn begin(&self, visit: &mut Visit, tier: &Tier, node: usize, query: &[f64]) {
        let (mut distances, low) = ([0.0; FAN], &tier.low[node * query.len()..]);
        if tier.high.is_empty() {
            for (x, values) in query.iter().zip(low) {
                for child in 0..FAN {
                    distances[child] += self.metric.square(x - values[child]);
                }
            }
        } else {
            for ((&x, low), high) in query.iter().zip(low).zip(&tier.high[node * query.len()..]) {
                for child in 0..FAN {
                    let closest = if x > high[child] { high[child] } else { x };
                    distances[child] +=
                        self.metric.square(x - if closest < low[child] { low[child] } else { closest });
                }
            }
        }
        let keys = std::array::from_fn(|child| distances[child].to_bits() & !(FAN as u64 - 1) | child as u64);
        *visit = Visit { node, distances, keys };
    }
}

impl Tier {
    fn empty(nodes: usize, width: usize) -> Self {
        let (low, first) = (vec![[f64::INFINITY; FAN]; nodes * width], vec![[usize::MAX; FAN]; nodes]);
        Self { low, high: Vec::new(), first }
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

/// Puts rows in the order of a k-d tree's leaves, by cutting them again and again across the widest feature.
struct Halver<'a> {
    values: &'a [f64],
    width: usize,
}

/// A row's value in the feature that is being cut, and its position.
type Entry = (f64, usize);

impl Halver<'_> {
    fn order(&self, job: &Job) -> Result<Vec<Entry>> {
        let mut order: Vec<Entry> = (0..self.values.len() / self.width).map(|at| (0.0, at)).collect();
        let mut parts = vec![&mut order[..]];
        while parts.first().is_some_and(|largest| largest.len() > PIECE) {
            parts = job.map(parts, |part| Ok(self.halve(part)))?.into_iter().flatten().collect();
        }
        job.map(parts, |part| {
            let mut parts = vec![part];
            while let Some(part) = parts.pop() {
                parts.extend(self.halve(part).into_iter().filter(|half| half.len() > FAN));
            }
            Ok(())
        })?;
        Ok(order)
    }

    /// The first half is a power of two long, so every node's rows are one part.
    fn halve<'p>(&self, part: &'p mut [Entry]) -> [&'p mut [Entry]; 2] {
        if part.len() <= FAN {
            return [part, &mut []];
        }
        let (feature, middle) = (self.widest(part), part.len().next_power_of_two() / 2);
        part.iter_mut().for_each(|(value, at)| *value = self.values[*at * self.width + feature]);
        part.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        part.split_at_mut(middle).into()
    }

    /// By the mean difference within a sample of pairs, which one outlier seldom sways.
    fn widest(&self, part: &[Entry]) -> usize {
        const PAIRS: usize = 32;
        let row = |(_, at): &Entry| &self.values[at * self.width..][..self.width];
        let mut spreads = [0.0; NARROW];
        for (a, b) in part.iter().zip(&part[part.len() / 2..]).step_by((part.len() / (2 * PAIRS)).max(1)) {
            spreads
                .iter_mut()
                .zip(row(a).iter().zip(row(b)))
                .for_each(|(spread, (x, y))| *spread += (x - y).abs());
        }
        (0..self.width).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or_default()
    }
}
