//! The best split of one node by one feature.
//!
//! A set of rows whose classes weigh wₖ, and w in all, has the impurity w − Σwₖ²/w. So the gain of a split is the
//! children's Σwₖ²/w less the parent's.

use super::{BinCode, CartProblem, Sample};
use crate::compute::trees::bins::Bins;
use crate::compute::trees::{RowCounts, gain_by_chance, scramble};

/// The packed sums of a node's classes.
pub struct NodeTotals {
    by_class: Vec<i64>,
    /// The classes that it has.
    pub present: Vec<u32>,
    pub mass: i64,
    /// Σwₖ²
    squares: f64,
}

impl NodeTotals {
    pub fn new(classes: usize) -> Self {
        Self { by_class: vec![0; classes], present: Vec::new(), mass: 0, squares: 0.0 }
    }

    /// Takes the last node's sums off a `stack` of them.
    pub(super) fn pop(&mut self, stack: &mut Vec<i64>, counts: &RowCounts) {
        let start = stack.len() - self.by_class.len();
        self.by_class.copy_from_slice(&stack[start..]);
        stack.truncate(start);
        self.present.resize(self.by_class.len(), 0);
        let mut count = 0;
        (self.mass, self.squares) = (0, 0.0);
        for (class, &mass) in (0..).zip(&self.by_class) {
            (self.present[count], count) = (class, count + usize::from(mass > 0));
        }
        self.present.truncate(count);
        for mass in self.present.iter().map(|&class| self.by_class[class as usize]) {
            (self.mass, self.squares) = (self.mass + mass, self.squares + counts.weight(mass).powi(2));
        }
    }

    /// Puts the sums of its `children` on a `stack`. The larger's are its own less the smaller's.
    pub(super) fn push(&self, children: [&[Sample]; 2], stack: &mut Vec<i64>) {
        let (start, smaller) = (stack.len(), usize::from(children[1].len() < children[0].len()));
        stack.resize(start + 2 * self.by_class.len(), 0);
        let (first, second) = stack[start..].split_at_mut(self.by_class.len());
        let (small, large) = if smaller == 0 { (first, second) } else { (second, first) };
        children[smaller].iter().for_each(|sample| small[sample.class as usize] += sample.mass);
        large
            .iter_mut()
            .zip(self.by_class.iter().zip(small))
            .for_each(|(large, (all, small))| *large = all - *small);
    }

    /// The values of a leaf.
    pub fn shares(&self, counts: &RowCounts) -> impl Iterator<Item = (u32, f64)> {
        let first = u32::from(self.by_class.len() == 2);
        let share = |class: u32| counts.weight(self.by_class[class as usize]) / counts.weight(self.mass);
        self.present
            .iter()
            .filter(move |&&class| class >= first)
            .map(move |&class| (class - first, share(class)))
    }
}

pub struct Candidate {
    pub feature: usize,
    pub gain: f64,
    pub left_mass: i64,
    pub division: CartDivision,
}

pub enum CartDivision {
    /// Between two bins that the node has.
    Threshold { last: usize, next: usize, missing_goes_right: bool },
    /// The bins that go right, ascending.
    Levels(Vec<u32>),
}

impl CartDivision {
    #[inline]
    pub fn goes_right(&self, bin: usize, missing: usize) -> bool {
        match *self {
            Self::Threshold { missing_goes_right, .. } if bin == missing => missing_goes_right,
            Self::Threshold { last, next, .. } => bin >= first_on_the_right(last, next, missing),
            Self::Levels(ref right) => right.binary_search(&(bin as u32)).is_ok(),
        }
    }
}

/// Out-of-bag rows may lie in the bins between the `last` on the left and the `next`.
pub fn first_on_the_right(last: usize, next: usize, missing: usize) -> usize {
    if next == missing { missing } else { (last + next).div_ceil(2) }
}

/// The mass of one class in one bin, or a part of it.
#[derive(Clone, Copy, Default)]
struct BinTotal {
    bin: u32,
    class: u32,
    mass: i64,
}

/// A place to cut a list of totals: before `position`.
#[derive(Clone, Copy)]
struct Cut {
    gain: f64,
    position: usize,
    left_mass: i64,
}

#[derive(Default)]
pub struct SplitSearch {
    /// Ascending by bin.
    totals: Vec<BinTotal>,
    /// All 0 between uses, as are the flags that say which of its cells are not.
    histogram: Vec<i64>,
    is_filled: Vec<u8>,
    keys: Vec<u64>,
    /// Of each class, on the left of a cut.
    left: Vec<f64>,
}

impl SplitSearch {
    /// Sums the samples by their bins of a feature, and returns whether they are in several.
    pub(super) fn sum_by_bin<C: BinCode>(
        &mut self,
        problem: &CartProblem<C>,
        feature: usize,
        samples: &[Sample],
        node: &NodeTotals,
    ) -> bool {
        let (classes, bins) = (problem.classes, problem.columns.bins[feature].missing() + 1);
        self.totals.clear();
        match problem.columns.dense(feature) {
            Some(codes) if bins * classes < (64 * samples.len()).min(1 << 22) => problem.level.vectorized(
                #[inline(always)]
                || self.sum_in_histogram(codes, bins, classes, samples),
            ),
            Some(codes) => {
                self.keys.clear();
                self.keys.extend(
                    samples
                        .iter()
                        .zip(0..)
                        .map(|(sample, at)| (codes[sample.row as usize].bin() as u64) << 32 | at),
                );
                self.keys.sort_unstable();
                self.totals.extend(self.keys.iter().map(|&key| {
                    let Sample { class, mass, .. } = samples[key as u32 as usize];
                    BinTotal { bin: (key >> 32) as u32, class, mass }
                }));
            }
            None => self.sum_sparse(problem, feature, samples, node),
        }
        self.totals.first().zip(self.totals.last()).is_some_and(|(first, last)| first.bin != last.bin)
    }

    #[inline(always)]
    fn sum_in_histogram<C: BinCode>(&mut self, codes: &[C], bins: usize, classes: usize, samples: &[Sample]) {
        const FEW_CELLS: usize = 16;
        const COPIES: usize = 4;
        // A cell's number has the class in its low bits.
        let class_bits = classes.next_power_of_two().ilog2();
        let words = (bins << class_bits).div_ceil(64);
        if self.histogram.len() < 64 * words {
            self.histogram.resize(64 * words, 0);
            self.is_filled.resize(64 * words, 0);
        }
        let (histogram, is_filled) = (&mut self.histogram[..64 * words], &mut self.is_filled[..64 * words]);
        let cell = |sample: &Sample| codes[sample.row as usize].bin() << class_bits | sample.class as usize;
        if 2 * samples.len() > histogram.len() {
            let mut rest = samples;
            // Among few cells, each addition would wait for the last, so rows take turns among copies.
            if bins << class_bits <= FEW_CELLS {
                let (groups, mut copies) = (samples.as_chunks::<COPIES>(), [[0; FEW_CELLS]; COPIES]);
                for group in groups.0 {
                    copies
                        .iter_mut()
                        .zip(group)
                        .for_each(|(copy, sample)| copy[cell(sample) % FEW_CELLS] += sample.mass);
                }
                for copy in copies {
                    histogram.iter_mut().zip(copy).for_each(|(sum, mass)| *sum += mass);
                }
                rest = groups.1;
            }
            rest.iter().for_each(|sample| histogram[cell(sample)] += sample.mass);
            is_filled.iter_mut().zip(&*histogram).for_each(|(flag, &mass)| *flag = u8::from(mass != 0));
        } else {
            for sample in samples {
                let cell = cell(sample);
                (histogram[cell], is_filled[cell]) = (histogram[cell] + sample.mass, 1);
            }
        }
        let by_word = is_filled.as_chunks_mut::<64>().0.iter_mut().zip(histogram.as_chunks_mut::<64>().0);
        for (first, (flags, cells)) in (0..).step_by(64).zip(by_word) {
            // The product gathers eight flags into its top byte.
            let bits = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            let mut word = flags.as_chunks().0.iter().rev().fold(0, |word, flags| word << 8 | bits(flags));
            flags.fill(0);
            self.totals.extend((0..word.count_ones()).map(|_| {
                let at = word.trailing_zeros() % 64;
                word &= word - 1;
                let (cell, mass) = (first + at, std::mem::take(&mut cells[at as usize]));
                BinTotal { bin: cell >> class_bits, class: cell & ((1 << class_bits) - 1), mass }
            }));
        }
    }

    fn sum_sparse<C: BinCode>(
        &mut self,
        problem: &CartProblem<C>,
        feature: usize,
        samples: &[Sample],
        node: &NodeTotals,
    ) {
        let zero = problem.columns.for_each_stored(feature, samples, |Sample { class, mass, .. }, bin| {
            self.totals.push(BinTotal { bin: bin as u32, class, mass })
        });
        if self.totals.is_empty() {
            return;
        }
        let mut unstored = node.by_class.clone();
        self.totals.iter().for_each(|total| unstored[total.class as usize] -= total.mass);
        let zeros = (0..).zip(unstored).filter(|&(_, mass)| mass > 0);
        self.totals.extend(zeros.map(|(class, mass)| BinTotal { bin: zero as u32, class, mass }));
        self.totals.sort_unstable_by_key(|total| total.bin);
    }

    /// The better of the `best` so far and the split by the feature that was just summed. The `seed` is for a random cut.
    pub(super) fn best<C: BinCode>(
        &mut self,
        problem: &CartProblem<C>,
        feature: usize,
        node: &NodeTotals,
        seed: u64,
        best: Option<Candidate>,
    ) -> Option<Candidate> {
        let (counts, bins) = (problem.counts, &problem.columns.bins[feature]);
        let sweep = Sweep { counts, node, min_count: counts.at_least(problem.options.min_rows) };
        let seed = problem.options.has_random_cuts.then_some(seed);
        // As in scikit-learn, a split may gain nothing, since its children's can.
        let to_beat = best.as_ref().map_or(-1e-12 * counts.weight(node.mass), |best| best.gain);
        let found = match bins.other_levels() {
            Some(others) => self.by_level(&sweep, others, seed, to_beat),
            None => self.by_threshold(&sweep, bins, seed, to_beat),
        };
        found
            .map(|(Cut { gain, left_mass, .. }, division)| Candidate { feature, gain, left_mass, division })
            .or(best)
    }

    fn by_threshold(
        &mut self,
        sweep: &Sweep,
        bins: &Bins,
        seed: Option<u64>,
        to_beat: f64,
    ) -> Option<(Cut, CartDivision)> {
        let (totals, missing) = (&mut self.totals[..], bins.missing() as u32);
        let known = totals.len() - totals.iter().rev().take_while(|total| total.bin == missing).count();
        let random_cut = seed.filter(|_| known > 0).map(|seed| {
            let (first, last) = (totals[0].bin, totals[known - 1].bin);
            let value =
                bins.interpolate(first as usize, last as usize, (seed >> 11) as f64 / (1_u64 << 53) as f64);
            let cut = (bins.of(value) as u32).clamp(first, last.saturating_sub(1).max(first));
            totals.partition_point(|total| total.bin <= cut)
        });
        let only = |wanted: Option<usize>| {
            // Not the option itself, whose unset half the optimiser would compare, and Valgrind report.
            let (first, spread) = wanted.map_or((0, usize::MAX), |own| (own, 0));
            move |position: usize| if position.wrapping_sub(first) <= spread { 0.0 } else { f64::INFINITY }
        };
        let threshold = |totals: &[BinTotal], cut: Cut, missing_goes_right| {
            let [last, next] = [cut.position - 1, cut.position].map(|at| totals[at].bin as usize);
            (cut, CartDivision::Threshold { last, next, missing_goes_right })
        };
        let found = sweep.best_cut(totals, &mut self.left, to_beat, only(random_cut));
        // With none to learn from, missing values go with most of the rows.
        let found = found
            .map(|cut| threshold(totals, cut, known < totals.len() || 2 * cut.left_mass < sweep.node.mass));
        let unknown = totals.len() - known;
        if unknown == 0 {
            return found;
        }
        totals.rotate_right(unknown);
        let (to_beat, allowed) =
            (found.as_ref().map_or(to_beat, |(cut, _)| cut.gain), only(random_cut.map(|at| at + unknown)));
        let penalty = |position| if position > unknown { allowed(position) } else { f64::INFINITY };
        sweep
            .best_cut(totals, &mut self.left, to_beat, penalty)
            .map(|cut| threshold(totals, cut, false))
            .or(found)
    }

    /// With two classes, the best division is a cut of the levels in the order of one class's share. With more, the
    /// orders of the largest classes are tried. The bin of the `others` must go left.
    fn by_level(
        &mut self,
        sweep: &Sweep,
        others: usize,
        seed: Option<u64>,
        mut to_beat: f64,
    ) -> Option<(Cut, CartDivision)> {
        const MAX_ORDERS: usize = 8;
        let Sweep { counts, node, .. } = *sweep;
        let levels: Vec<&[BinTotal]> = self.totals.chunk_by(|a, b| a.bin == b.bin).collect();
        let mut classes = node.present.clone();
        classes.sort_by_key(|&class| -node.by_class[class as usize]);
        classes.truncate(if classes.len() == 2 || seed.is_some() { 1 } else { MAX_ORDERS });
        let weight = counts.weight(node.mass);
        let variance = (weight - node.squares / weight) / counts.count(node.mass) as f64;
        let mut best = None;
        for class in classes {
            let key = |level: &[BinTotal]| match seed {
                Some(seed) => scramble(seed ^ u64::from(level[0].bin)) as f64,
                None => {
                    let own = level.iter().filter(|total| total.class == class).map(|total| total.mass).sum();
                    counts.weight(own) / counts.weight(level.iter().map(|total| total.mass).sum())
                }
            };
            let mut ordered: Vec<(f64, &[BinTotal])> =
                levels.iter().map(|&level| (key(level), level)).collect();
            ordered.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut totals, mut before) =
                (Vec::with_capacity(self.totals.len()), Vec::with_capacity(self.totals.len()));
            for (rank, (_, level)) in ordered.iter().enumerate() {
                totals.extend_from_slice(level);
                before.resize(totals.len(), rank);
            }
            let penalty = |position: usize| match seed {
                Some(seed) if before[position] != 1 + (seed >> 32) as usize % (levels.len() - 1) => {
                    f64::INFINITY
                }
                Some(_) => 0.0,
                None => variance * gain_by_chance(levels.len(), before[position]),
            };
            let Some(mut cut) = sweep.best_cut(&totals, &mut self.left, to_beat, penalty) else { continue };
            let (mut left, mut right) = totals.split_at(cut.position);
            let has_others = |side: &[BinTotal]| side.iter().any(|total| total.bin as usize == others);
            if has_others(right) || (2 * cut.left_mass < node.mass && !has_others(left)) {
                std::mem::swap(&mut left, &mut right);
                cut.left_mass = node.mass - cut.left_mass;
            }
            let mut right: Vec<u32> = right.iter().map(|total| total.bin).collect();
            right.sort_unstable();
            right.dedup();
            (best, to_beat) = (Some((cut, CartDivision::Levels(right))), cut.gain);
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Sweep<'a> {
    counts: &'a RowCounts,
    node: &'a NodeTotals,
    min_count: i64,
}

impl Sweep<'_> {
    /// The first of the best cuts between two bins, if its gain less its `penalty` is above `to_beat`.
    #[inline(always)]
    fn best_cut(
        &self,
        totals: &[BinTotal],
        left: &mut Vec<f64>,
        to_beat: f64,
        penalty: impl Fn(usize) -> f64,
    ) -> Option<Cut> {
        let Self { counts, node, min_count } = *self;
        left.resize(node.by_class.len(), 0.0);
        node.present.iter().for_each(|&class| left[class as usize] = 0.0);
        let (parent, max_count) =
            (node.squares / counts.weight(node.mass), counts.count(node.mass) - min_count);
        let (mut left_mass, mut left_squares, mut right_squares) = (0, 0.0, node.squares);
        // The margin keeps rounding from deciding a tie.
        let (mut best, mut bar) = (None, (parent + to_beat) * (1.0 + 1e-14));
        let (by_class, left) = (&node.by_class[..], &mut left[..node.by_class.len()]);
        for (pair, position) in totals.windows(2).zip(1..) {
            let (class, moved) = (pair[0].class as usize, counts.weight(pair[0].mass));
            let (on_left, in_all) = (left[class], counts.weight(by_class[class]));
            left_squares += moved * (2.0 * on_left + moved);
            right_squares -= moved * (2.0 * (in_all - on_left) - moved);
            (left[class], left_mass) = (on_left + moved, left_mass + pair[0].mass);
            let [left_weight, right_weight] =
                [left_mass, node.mass - left_mass].map(|mass| counts.weight(mass));
            let (sum, product) =
                (left_squares * right_weight + right_squares * left_weight, left_weight * right_weight);
            if (sum > bar * product) & (pair[0].bin != pair[1].bin)
                && (min_count..=max_count).contains(&counts.count(left_mass))
            {
                let quality = sum / product - penalty(position);
                if quality > bar {
                    (best, bar) =
                        (Some(Cut { gain: quality - parent, position, left_mass }), quality * (1.0 + 1e-14));
                }
            }
        }
        best
    }
}
