//! One working set after another.
//!
//! Where classes overlap, the worst violators are so alike that moving a few satisfies them all, and a round does too
//! little for its scan of every row. The next set is then drawn from every second row, then every fourth, and so on.

use super::dual::DualVariables;
use super::kkt::KktViolations;
use crate::data::pick;

pub struct WorkingSet {
    pub size: usize,
    /// Oldest first, with where they were when they were chosen.
    members: Vec<usize>,
    before: Vec<f64>,
    stride: usize,
    rounds: usize,
}

impl WorkingSet {
    pub fn new(size: usize) -> Self {
        Self { size, members: Vec::new(), before: Vec::new(), stride: 1, rounds: 0 }
    }

    /// Ascending.
    pub fn next(&mut self, dual: &DualVariables, violations: KktViolations) -> Vec<usize> {
        let moved = self.members.iter().zip(&self.before).filter(|&(&i, &old)| dual.beta[i] != old).count();
        let free = self.members.iter().filter(|&&i| dual.is_free(i)).count();
        if 2 * self.members.len() < self.size || 10 * free > self.size {
            self.stride = self.stride.div_ceil(2);
        } else if 5 * moved < self.size && 4 * self.stride * self.size <= dual.len() {
            self.stride *= 2;
        }
        let candidates = (self.rounds % self.stride..dual.len()).step_by(self.stride);
        self.members = violations.working_set(dual, self.size, &self.members, candidates);
        (self.before, self.rounds) = (pick(&dual.beta, &self.members), self.rounds + 1);
        let mut positions = self.members.clone();
        positions.sort_unstable();
        positions
    }
}
