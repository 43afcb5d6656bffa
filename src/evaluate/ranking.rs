//! The AUC and average precision of one class against the rest.
//!
//! Both depend only on where each score falls among the scores of that class. So only those are sorted, which is cheap
//! when the class is rare. The resulting slots serve for any weights, such as those of a bootstrap sample.

use std::ops::Range;

use ndarray::ArrayView1;

use super::cases::{Case, PIECE};
use super::score_index::{LANES, ScoreIndex};
use super::variance::{Spread, TiedRows};
use crate::base::{Job, Result};
use crate::data::pick;

pub struct Ranking {
    pub class: usize,
    /// The slot of each case in a [`ScoreIndex`] of the class's scores.
    slots: Vec<u32>,
    /// The slots of each set of cases that are ranked among themselves: all the cases, or a fold's.
    blocks: Vec<Range<usize>>,
    /// Whether every pair is a tie.
    pub is_flat: bool,
}

/// The weight in each slot, of the rest and of the class.
pub struct Tally {
    weights: Vec<[f64; 2]>,
    blocks: Vec<BlockWeights>,
    totals: [f64; 2],
}

/// The slots of one block, with the total weight in them of the rest and of the class.
struct BlockWeights {
    slots: Range<usize>,
    totals: [f64; 2],
}

impl Ranking {
    /// `scores` has a score for each line.
    pub fn new(cases: &[Case], scores: ArrayView1<f64>, class: usize, job: &Job) -> Result<Self> {
        let own = cases.iter().filter(|case| case.truth() == class);
        let ruler = ScoreIndex::new(own.map(|case| scores[case.line()]).collect());
        let mut slots = vec![0; cases.len()];
        job.map(slots.chunks_mut(PIECE).zip(cases.chunks(PIECE)), |(slots, cases)| {
            for (slots, cases) in slots.chunks_mut(LANES).zip(cases.chunks(LANES)) {
                let sought =
                    std::array::from_fn(|lane| cases.get(lane).map_or(0.0, |case| scores[case.line()]));
                slots.copy_from_slice(&ruler.place(sought)[..cases.len()]);
            }
            Ok(())
        })?;
        let is_flat = ruler.slots() == 1 || (ruler.slots() == 3 && slots.iter().all(|&slot| slot == 1));
        Ok(Self { class, slots, blocks: std::iter::once(0..ruler.slots()).collect(), is_flat })
    }

    /// Ranks each of the `folds` separately. A fold is a list of positions among the cases.
    pub fn by_fold(
        cases: &[Case],
        folds: &[Vec<usize>],
        scores: ArrayView1<f64>,
        class: usize,
        job: &Job,
    ) -> Result<Self> {
        let mut all = Self { class, slots: vec![0; cases.len()], blocks: Vec::new(), is_flat: true };
        for fold in folds {
            let (own, start) = (Self::new(&pick(cases, fold), scores, class, job)?, all.slot_count());
            fold.iter().zip(&own.slots).for_each(|(&at, slot)| all.slots[at] = start as u32 + slot);
            all.blocks.push(start..start + own.slot_count());
            all.is_flat &= own.is_flat;
        }
        Ok(all)
    }

    fn slot_count(&self) -> usize {
        self.blocks.last().map_or(0, |last| last.end)
    }

    pub fn tally(&self, cases: &[Case], weight: impl Fn(usize) -> f64) -> Tally {
        let mut weights = vec![[0.0; 2]; self.slot_count()];
        for (case, &slot) in cases.iter().zip(&self.slots) {
            weights[slot as usize][usize::from(case.truth() == self.class)] += weight(case.row());
        }
        let sum = |slots: &Range<usize>| {
            [0, 1].map(|side| weights[slots.clone()].iter().map(|slot| slot[side]).sum())
        };
        let blocks: Vec<BlockWeights> = self
            .blocks
            .iter()
            .map(|slots| BlockWeights { slots: slots.clone(), totals: sum(slots) })
            .collect();
        let totals = [0, 1].map(|side| blocks.iter().map(|block| block.totals[side]).sum());
        Tally { weights, blocks, totals }
    }

    /// The influence of each case on the AUC.
    pub fn influence<'a>(&'a self, cases: &'a [Case], tally: &Tally) -> impl Fn(usize) -> f64 + use<'a> {
        let pulls: Vec<[f64; 2]> = tally.pulls().collect();
        move |at| pulls[self.slots[at] as usize][usize::from(cases[at].truth() == self.class)]
    }
}

impl Tally {
    /// DeLong's placement values for each slot of a block: the fraction of the class above it, and the fraction of the
    /// rest below it. A tie counts as half.
    fn placements(&self, block: &BlockWeights) -> impl Iterator<Item = [f64; 2]> {
        let BlockWeights { slots, totals } = block;
        self.weights[slots.clone()].iter().scan([0.0; 2], move |below, here| {
            let [rest, own] = [0, 1].map(|side| (below[side] + here[side] / 2.0) / totals[side]);
            *below = [below[0] + here[0], below[1] + here[1]];
            Some([1.0 - own, rest])
        })
    }

    /// Each block's fraction of the rest's weight, and of the class's.
    fn shares(&self) -> impl Iterator<Item = [f64; 2]> {
        self.blocks.iter().map(|block| [0, 1].map(|side| block.totals[side] / self.totals[side]))
    }

    /// The fraction of all pairs that lie within a block.
    fn paired_share(&self) -> f64 {
        self.shares().map(|[rest, own]| rest * own).sum()
    }

    /// A row's influence on the AUC: its placement value minus the AUC, times the row's fraction of the pairs.
    fn pulls(&self) -> impl Iterator<Item = [f64; 2]> {
        let (auc, paired, [rest, own]) = (self.auc(), self.paired_share(), self.totals);
        self.blocks.iter().zip(self.shares()).flat_map(move |(block, shares)| {
            let scales = [shares[1] / paired * (1.0 + own / rest), shares[0] / paired * (1.0 + rest / own)];
            let pull =
                move |placement: f64, scale: f64| if scale > 0.0 { (placement - auc) * scale } else { 0.0 };
            self.placements(block)
                .map(move |placements| [0, 1].map(|side| pull(placements[side], scales[side])))
        })
    }

    /// DeLong's variance of the AUC. `squares` holds the sums of the squared weights.
    pub fn auc_variance(&self, squares: &Self) -> f64 {
        let slots = self.weights.iter().zip(&squares.weights).zip(self.pulls());
        let groups = slots.flat_map(|((weights, squares), pulls)| {
            [0, 1].map(|side| TiedRows {
                stratum: side,
                weight: weights[side],
                squares: squares[side],
                value: pulls[side],
            })
        });
        Spread::of(2, groups).variance()
    }

    /// Whether some block has weight on both sides.
    pub fn has_pairs(&self) -> bool {
        self.paired_share() > 0.0
    }

    /// The AUC within each block. It is NaN for a block that lacks the class or the rest.
    pub fn auc_by_block(&self) -> impl Iterator<Item = f64> {
        self.blocks.iter().map(|block| {
            let slots = self.weights[block.slots.clone()].iter().zip(self.placements(block));
            slots.map(|([_, own], [_, outranked])| own * outranked).sum::<f64>() / block.totals[1]
        })
    }

    /// The probability that a row of the class outranks one of the rest in its block. A tie counts as half, and it is
    /// NaN without pairs.
    pub fn auc(&self) -> f64 {
        let blocks = self.auc_by_block().zip(self.shares()).filter(|(auc, _)| !auc.is_nan());
        blocks.map(|(auc, [rest, own])| auc * (rest * own)).sum::<f64>() / self.paired_share()
    }

    /// The precision at each of the class's scores, weighted by the increase in recall. It needs a single block.
    pub fn average_precision(&self) -> f64 {
        let (mut fp, mut tp, mut sum) = (0.0, 0.0, 0.0);
        for &[rest, own] in self.weights.iter().rev() {
            (fp, tp) = (fp + rest, tp + own);
            if own > 0.0 {
                sum += own * (tp / (tp + fp));
            }
        }
        if self.has_pairs() { sum / tp } else { f64::NAN }
    }
}
