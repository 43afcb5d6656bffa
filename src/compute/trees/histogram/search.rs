//! The best split of a leaf, from its histogram. Gains are in the units of the [`GradientSum`]s.

use super::blocks::{Block, BlockFeature, LANES};
use super::gradients::GradientSum;
use super::{GrowthProblem, Leaf};
use crate::base::SimdLevel;
use crate::compute::trees::fixed_point::as_float;
use crate::compute::trees::{RowCounts, gain_by_chance};

/// A longer Newton step is a sign that the loss is no longer like a parabola.
const MAX_STEP: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct LeafSplit {
    pub feature: usize,
    pub gain: f64,
    pub left: GradientSum,
    pub division: BinDivision,
}

#[derive(Clone, Copy)]
pub enum BinDivision {
    /// After this bin.
    Threshold { last: usize, missing_goes_right: bool },
    /// A bit for each bin that goes right.
    Levels([u64; 4]),
}

pub struct LeafSearch<'a> {
    problem: &'a GrowthProblem<'a>,
    counts: &'a RowCounts,
    total: GradientSum,
    bounds: [f64; 2],
    penalty: f64,
    min_count: i64,
}

impl<'a> LeafSearch<'a> {
    pub(super) fn new(problem: &'a GrowthProblem<'a>, leaf: &Leaf) -> Self {
        let (counts, gradients) = (problem.counts, problem.gradients);
        let penalty =
            (problem.options.penalty * gradients.scale).clamp(1.0 + 1e-6 * gradients.mean_weight, 1e60);
        Self {
            problem,
            counts,
            total: leaf.total,
            bounds: leaf.bounds,
            penalty,
            min_count: counts.at_least(problem.options.min_rows),
        }
    }

    /// G and H + λ.
    #[inline(always)]
    fn parts(&self, sum: GradientSum) -> (f64, f64) {
        (sum.0 as f64, self.counts.weight(sum.1) + self.penalty)
    }

    pub fn step(&self, sum: GradientSum) -> f64 {
        let (gradient, hessian) = self.parts(sum);
        (-gradient / hessian).clamp(-MAX_STEP, MAX_STEP).clamp(self.bounds[0], self.bounds[1])
    }

    /// Twice the fall in the loss that the step brings.
    fn merit(&self, sum: GradientSum) -> f64 {
        let ((gradient, hessian), step) = (self.parts(sum), self.step(sum));
        -step * (2.0 * gradient + hessian * step)
    }

    fn direction(&self, feature: usize) -> f64 {
        self.problem.options.directions.get(feature).map_or(0.0, |&direction| direction.into())
    }

    /// After a split on a constrained feature, all later steps on each side stay on their side of the middle.
    pub fn bounds_of_children(&self, feature: usize, totals: [GradientSum; 2]) -> [[f64; 2]; 2] {
        let ([low, high], middle) = (self.bounds, self.step(totals[0]).midpoint(self.step(totals[1])));
        match self.direction(feature) {
            1.0 => [[low, middle], [middle, high]],
            -1.0 => [[middle, high], [low, middle]],
            _ => [self.bounds; 2],
        }
    }

    /// Among the features of one `block`.
    pub fn best(&self, level: SimdLevel, block: &Block, histogram: &[GradientSum]) -> Option<LeafSplit> {
        let parent = self.merit(self.total);
        // A split must gain more than rounding could.
        let (mut bar, mut best) = (parent * (1.0 + 1e-9) + 1e-9 * self.problem.gradients.mean_weight, None);
        // Most sparse features have hardly a row of most leaves.
        let may_split = |feature: &BlockFeature| {
            self.problem.may_use(feature.index)
                && self.counts.count(self.total.1 - histogram[feature.cells.start + feature.common].1)
                    >= self.min_count
        };
        for features in block.features.chunks(LANES) {
            let mut bounds = [f64::NEG_INFINITY; LANES];
            for (bound, feature) in bounds.iter_mut().zip(features).filter(|(_, feature)| may_split(feature))
            {
                *bound = self.bound(level, feature.index, &histogram[feature.cells.clone()]);
            }
            // The features that are nearly the best go first, and as a rule then rule the others out.
            let floor =
                bounds.into_iter().filter(|bound| bound.is_finite()).fold(0.0, f64::max) * (1.0 - 1e-9);
            for goes_first in [true, false] {
                for (feature, bound) in features.iter().zip(bounds) {
                    if bound < bar || (bound >= floor) != goes_first {
                        continue;
                    }
                    let cells = &histogram[feature.cells.clone()];
                    let found = match self.problem.rows.bins[feature.index].other_levels() {
                        Some(others) => self.by_level(cells, others, &mut bar),
                        None => self.by_threshold(cells, self.direction(feature.index), &mut bar),
                    };
                    if let Some((left, division)) = found {
                        best = Some(LeafSplit { feature: feature.index, gain: bar - parent, left, division });
                    }
                }
            }
        }
        best
    }

    /// The most merit that a split by this `feature` can have. It is ∞ where the search itself is as quick.
    #[inline(always)]
    fn bound(&self, level: SimdLevel, feature: usize, cells: &[GradientSum]) -> f64 {
        const CHUNK: usize = 64;
        let (counts, has_missing) = (self.counts, cells.last().is_some_and(|missing| missing.1 != 0));
        if cells.len() < CHUNK || has_missing || self.problem.rows.bins[feature].other_levels().is_some() {
            return f64::INFINITY;
        }
        let (max_count, (gradient, hessian)) =
            (counts.count(self.total.1) - self.min_count, self.parts(self.total));
        let bits = level.vectorized(
            #[inline(always)]
            || {
                let (mut left, mut gradients, mut masses) = (GradientSum::default(), [0; CHUNK], [0; CHUNK]);
                // The bits of positive numbers are in their order, and the largest of some integers vectorises.
                let mut largest = 0_i64;
                for cells in cells.chunks(CHUNK) {
                    for (&cell, (gradient, mass)) in cells.iter().zip(gradients.iter_mut().zip(&mut masses)) {
                        left += cell;
                        (*gradient, *mass) = (left.0, left.1);
                    }
                    for (&left_gradient, &mass) in gradients.iter().zip(&masses) {
                        let (left_gradient, left_hessian) =
                            (as_float(left_gradient), counts.weight_in_lanes(mass) + self.penalty);
                        let (right_gradient, right_hessian) =
                            (gradient - left_gradient, hessian + self.penalty - left_hessian);
                        let sum = left_gradient * left_gradient * right_hessian
                            + right_gradient * right_gradient * left_hessian;
                        let is_allowed =
                            (counts.count(mass) >= self.min_count) & (counts.count(mass) <= max_count);
                        largest = largest.max(
                            (sum / (left_hessian * right_hessian)).to_bits() as i64 & -i64::from(is_allowed),
                        );
                    }
                }
                largest
            },
        );
        f64::from_bits(bits as u64) * (1.0 + 1e-13)
    }

    /// A split whose children's merit is above the `bar`, which is then raised to that.
    #[inline(always)]
    fn by_threshold(
        &self,
        cells: &[GradientSum],
        direction: f64,
        bar: &mut f64,
    ) -> Option<(GradientSum, BinDivision)> {
        let (&missing, known) = cells.split_last()?;
        let has_missing = self.counts.count(missing.1) > 0;
        let found = self.scan(known, GradientSum::default(), direction, bar).map(|(last, left)| {
            // With none to learn from, missing values go with most of the rows.
            let missing_goes_right =
                has_missing || 2 * self.counts.count(left.1) < self.counts.count(self.total.1);
            (left, BinDivision::Threshold { last, missing_goes_right })
        });
        if !has_missing {
            return found;
        }
        let on_the_left = self.scan(known, missing, direction, bar);
        on_the_left
            .map(|(last, left)| (left, BinDivision::Threshold { last, missing_goes_right: false }))
            .or(found)
    }

    /// The last bin on the left of the best cut, and the sum there, which starts as `left`.
    #[inline(always)]
    fn scan(
        &self,
        cells: &[GradientSum],
        mut left: GradientSum,
        direction: f64,
        bar: &mut f64,
    ) -> Option<(usize, GradientSum)> {
        let (counts, mut best) = (self.counts, None);
        let (max_count, (gradient, hessian)) =
            (counts.count(self.total.1) - self.min_count, self.parts(self.total));
        let mut first = 0;
        while first < cells.len() && counts.count(left.1 + cells[first].1) < self.min_count {
            (left, first) = (left + cells[first], first + 1);
        }
        for (bin, &cell) in (first..).zip(&cells[first..]) {
            left += cell;
            if counts.count(left.1) > max_count {
                break;
            }
            // The merit of unbounded steps, which is the most that it can be, without a division.
            let (left_gradient, left_hessian) = self.parts(left);
            let (right_gradient, right_hessian) =
                (gradient - left_gradient, hessian + self.penalty - left_hessian);
            let sum = left_gradient * left_gradient * right_hessian
                + right_gradient * right_gradient * left_hessian;
            if sum > *bar * left_hessian * right_hessian && self.raises(left, direction, 0.0, bar) {
                best = Some((bin, left));
            }
        }
        best
    }

    /// Raises the `bar` to the merit of a split, less a `penalty`, if that is higher and the steps go in the `direction`.
    #[inline(never)]
    fn raises(&self, left: GradientSum, direction: f64, penalty: f64, bar: &mut f64) -> bool {
        let right = self.total - left;
        let merit = self.merit(left) + self.merit(right) - penalty;
        let raises = merit > *bar && direction * (self.step(right) - self.step(left)) >= 0.0;
        if raises {
            *bar = merit * (1.0 + 1e-12);
        }
        raises
    }

    /// The best division is a cut of the levels in the order of their steps. Levels too rare to be a leaf are taken
    /// together with the `others`, and go left.
    fn by_level(
        &self,
        cells: &[GradientSum],
        others: usize,
        bar: &mut f64,
    ) -> Option<(GradientSum, BinDivision)> {
        let (mut levels, mut rare) = (Vec::with_capacity(cells.len()), GradientSum::default());
        for (bin, &cell) in cells.iter().enumerate() {
            if bin == others || self.counts.count(cell.1) < self.min_count {
                rare += cell;
            } else {
                levels.push((self.step(cell), bin, cell));
            }
        }
        levels.extend((self.counts.count(rare.1) > 0).then(|| (self.step(rare), others, rare)));
        levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let allowed = self.min_count..=self.counts.count(self.total.1) - self.min_count;
        let (mut best, mut before) = (None, GradientSum::default());
        for (at, &(.., cell)) in levels.iter().enumerate() {
            before += cell;
            let by_chance = self.problem.gradients.mean_weight * gain_by_chance(levels.len(), at + 1);
            for (apart, sum, penalty) in [(at..at + 1, cell, 0.0), (0..at + 1, before, by_chance)] {
                if allowed.contains(&self.counts.count(sum.1)) && self.raises(sum, 0.0, penalty, bar) {
                    best = Some((apart, sum));
                }
            }
        }
        let (apart, sum) = best?;
        let is_left = match levels.iter().position(|&(_, bin, _)| bin == others) {
            Some(at) => apart.contains(&at),
            None => 2 * self.counts.count(sum.1) > self.counts.count(self.total.1),
        };
        let mut right = [0; 4];
        for (_, &(_, bin, _)) in levels.iter().enumerate().filter(|(at, _)| apart.contains(at) != is_left) {
            right[bin / 64] |= 1 << (bin % 64);
        }
        Some((if is_left { sum } else { self.total - sum }, BinDivision::Levels(right)))
    }
}
