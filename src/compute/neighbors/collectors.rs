//! Collectors, which receive a query's candidate neighbours and keep those that it needs.

use super::Neighbor;

pub trait NeighborCollector: Send {
    fn query(&self) -> usize;

    /// Only a neighbour that comes before this is accepted. It never increases.
    fn limit(&self) -> Neighbor;

    /// Takes an accepted neighbour.
    fn take(&mut self, neighbor: Neighbor);

    #[inline(always)]
    fn consider(&mut self, neighbor: Neighbor) {
        if neighbor < self.limit() && neighbor.row != self.query() {
            self.take(neighbor);
        }
    }
}

/// Keeps the nearest rows, as a binary heap with the furthest on top.
pub struct KNearest<'a> {
    query: usize,
    best: &'a mut [Neighbor],
}

impl<'a> KNearest<'a> {
    pub fn new(query: usize, best: &'a mut [Neighbor]) -> Self {
        Self { query, best }
    }
}

impl NeighborCollector for KNearest<'_> {
    #[inline(always)]
    fn query(&self) -> usize {
        self.query
    }

    #[inline(always)]
    fn limit(&self) -> Neighbor {
        self.best[0]
    }

    #[inline(always)]
    fn take(&mut self, neighbor: Neighbor) {
        let mut at = 0;
        while let Some(&left) = self.best.get(2 * at + 1) {
            let child =
                2 * at + 1 + usize::from(self.best.get(2 * at + 2).is_some_and(|&right| left < right));
            if self.best[child] < neighbor {
                break;
            }
            self.best[at] = self.best[child];
            at = child;
        }
        self.best[at] = neighbor;
    }
}

/// As [`KNearest`], for a search of the `majority` alone. A query in it stops when `enough` of a full list are too.
pub struct KNearestUntil<'a> {
    nearest: KNearest<'a>,
    majority: &'a [bool],
    /// How many more majority rows it must hold.
    wanted: usize,
}

impl<'a> KNearestUntil<'a> {
    pub fn new(nearest: KNearest<'a>, majority: &'a [bool], enough: usize) -> Self {
        Self { wanted: if majority[nearest.query] { enough } else { usize::MAX }, nearest, majority }
    }
}

impl NeighborCollector for KNearestUntil<'_> {
    #[inline(always)]
    fn query(&self) -> usize {
        self.nearest.query
    }

    #[inline(always)]
    fn limit(&self) -> Neighbor {
        let last = self.nearest.limit();
        if self.wanted == 0 && last != Neighbor::NONE { Neighbor { distance: 0.0, row: 0 } } else { last }
    }

    #[inline(always)]
    fn take(&mut self, neighbor: Neighbor) {
        if self.majority.get(self.nearest.limit().row) != Some(&true) {
            self.wanted = self.wanted.saturating_sub(1);
        }
        self.nearest.take(neighbor);
    }
}

/// Visits every row within a distance, and keeps none.
pub struct WithinRadius<'a> {
    pub query: usize,
    pub distance: f64,
    pub visit: &'a (dyn Fn(usize, usize) + Sync),
}

impl NeighborCollector for WithinRadius<'_> {
    #[inline(always)]
    fn query(&self) -> usize {
        self.query
    }

    #[inline(always)]
    fn limit(&self) -> Neighbor {
        Neighbor { distance: self.distance, ..Neighbor::NONE }
    }

    #[inline(always)]
    fn take(&mut self, neighbor: Neighbor) {
        (self.visit)(self.query, neighbor.row);
    }
}
