//! What a query wants from a search.

use super::Neighbor;

pub trait Seeker: Send {
    fn query(&self) -> usize;

    /// Only a neighbour that comes before this is of use. It never moves later.
    fn limit(&self) -> Neighbor;

    /// Takes a neighbour that is of use.
    fn take(&mut self, neighbor: Neighbor);

    #[inline(always)]
    fn consider(&mut self, neighbor: Neighbor) {
        if neighbor < self.limit() && neighbor.row != self.query() {
            self.take(neighbor);
        }
    }
}

/// Keeps the nearest rows, as a binary heap with the furthest on top.
pub struct Nearest<'a> {
    query: usize,
    best: &'a mut [Neighbor],
}

impl<'a> Nearest<'a> {
    pub fn new(query: usize, best: &'a mut [Neighbor]) -> Self {
        Self { query, best }
    }
}

impl Seeker for Nearest<'_> {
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

/// As [`Nearest`], for a search of the `crowd` alone. A query in it stops when `enough` of a full list are too.
pub struct Until<'a> {
    nearest: Nearest<'a>,
    crowd: &'a [bool],
    /// How many more of the crowd it must hold.
    wanted: usize,
}

impl<'a> Until<'a> {
    pub fn new(nearest: Nearest<'a>, crowd: &'a [bool], enough: usize) -> Self {
        Self { wanted: if crowd[nearest.query] { enough } else { usize::MAX }, nearest, crowd }
    }
}

impl Seeker for Until<'_> {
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
        if self.crowd.get(self.nearest.limit().row) != Some(&true) {
            self.wanted = self.wanted.saturating_sub(1);
        }
        self.nearest.take(neighbor);
    }
}

/// Visits every row within a distance, and keeps none.
pub struct Within<'a> {
    pub query: usize,
    pub distance: f64,
    pub visit: &'a (dyn Fn(usize, usize) + Sync),
}

impl Seeker for Within<'_> {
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
