//! The AUC and average precision of one class against the rest.
//!
//! Both depend only on where each score falls among the scores of that class. So only those are sorted, which is cheap
//! when the class is rare. The resulting slots serve for any weights, such as those of a bootstrap sample.

use std::ops::Range;

use ndarray::ArrayView1;

use super::cases::{CHUNK_SIZE, EvaluatedCase};
use super::score_index::{LANES, ScoreIndex};
use super::variance::{TiedRows, WeightedMoments};
use crate::base::{Job, Result};
use crate::data::pick;

pub struct Ranking {
    pub class: usize,
    /// The slot of each case in a [`ScoreIndex`] of the class's scores.
    slots: Vec<u32>,
    /// The slots of each set of cases that are ranked among themselves: all the cases, or a fold's.
    blocks: Vec<Range<usize>>,
    /// Whether every pair is a tie.
    pub is_all_tied: bool,
}

/// The weight in each slot, of the rest and of the class.
pub struct SlotWeights {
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
    pub fn new(cases: &[EvaluatedCase], scores: ArrayView1<f64>, class: usize, job: &Job) -> Result<Self> {
        let own = cases.iter().filter(|case| case.truth() == class);
        let index = ScoreIndex::new(own.map(|case| scores[case.line()]).collect());
        let mut slots = vec![0; cases.len()];
        job.map(slots.chunks_mut(CHUNK_SIZE).zip(cases.chunks(CHUNK_SIZE)), |(slots, cases)| {
            for (slots, cases) in slots.chunks_mut(LANES).zip(cases.chunks(LANES)) {
                let queries =
                    std::array::from_fn(|lane| cases.get(lane).map_or(0.0, |case| scores[case.line()]));
                slots.copy_from_slice(&index.find_slots(queries)[..cases.len()]);
            }
            Ok(())
        })?;
        let is_all_tied =
            index.slot_count() == 1 || (index.slot_count() == 3 && slots.iter().all(|&slot| slot == 1));
        Ok(Self { class, slots, blocks: std::iter::once(0..index.slot_count()).collect(), is_all_tied })
    }

    /// Ranks each of the `folds` separately. A fold is a list of positions among the cases.
    pub fn by_fold(
        cases: &[EvaluatedCase],
        folds: &[Vec<usize>],
        scores: ArrayView1<f64>,
        class: usize,
        job: &Job,
    ) -> Result<Self> {
        let mut all = Self { class, slots: vec![0; cases.len()], blocks: Vec::new(), is_all_tied: true };
        for fold in folds {
            let (own, start) = (Self::new(&pick(cases, fold), scores, class, job)?, all.slot_count());
            fold.iter().zip(&own.slots).for_each(|(&at, slot)| all.slots[at] = start as u32 + slot);
            all.blocks.push(start..start + own.slot_count());
            all.is_all_tied &= own.is_all_tied;
        }
        Ok(all)
    }

    fn slot_count(&self) -> usize {
        self.blocks.last().map_or(0, |last| last.end)
    }

    pub fn slot_weights(&self, cases: &[EvaluatedCase], weight: impl Fn(usize) -> f64) -> SlotWeights {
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
        SlotWeights { weights, blocks, totals }
    }

    /// The influence of each case on the AUC.
    pub fn influence<'a>(
        &'a self,
        cases: &'a [EvaluatedCase],
        slot_weights: &SlotWeights,
    ) -> impl Fn(usize) -> f64 + use<'a> {
        let influences: Vec<[f64; 2]> = slot_weights.influences().collect();
        move |at| influences[self.slots[at] as usize][usize::from(cases[at].truth() == self.class)]
    }
}

impl SlotWeights {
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
    fn fractions(&self) -> impl Iterator<Item = [f64; 2]> {
        self.blocks.iter().map(|block| [0, 1].map(|side| block.totals[side] / self.totals[side]))
    }

    /// The fraction of all pairs that lie within a block.
    fn paired_fraction(&self) -> f64 {
        self.fractions().map(|[rest, own]| rest * own).sum()
    }

    /// A row's influence on the AUC: its placement value minus the AUC, times the row's fraction of the pairs.
    fn influences(&self) -> impl Iterator<Item = [f64; 2]> {
        let (auc, paired, [rest, own]) = (self.auc(), self.paired_fraction(), self.totals);
        self.blocks.iter().zip(self.fractions()).flat_map(move |(block, fractions)| {
            let scales =
                [fractions[1] / paired * (1.0 + own / rest), fractions[0] / paired * (1.0 + rest / own)];
            let influence =
                move |placement: f64, scale: f64| if scale > 0.0 { (placement - auc) * scale } else { 0.0 };
            self.placements(block)
                .map(move |placements| [0, 1].map(|side| influence(placements[side], scales[side])))
        })
    }

    /// DeLong's variance of the AUC. `squares` holds the sums of the squared weights.
    pub fn auc_variance(&self, squares: &Self) -> f64 {
        let slots = self.weights.iter().zip(&squares.weights).zip(self.influences());
        let groups = slots.flat_map(|((weights, squares), influences)| {
            [0, 1].map(|side| TiedRows {
                stratum: side,
                weight: weights[side],
                squares: squares[side],
                value: influences[side],
            })
        });
        WeightedMoments::of(2, groups).variance()
    }

    /// Whether some block has weight on both sides.
    pub fn has_pairs(&self) -> bool {
        self.paired_fraction() > 0.0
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
        let blocks = self.auc_by_block().zip(self.fractions()).filter(|(auc, _)| !auc.is_nan());
        blocks.map(|(auc, [rest, own])| auc * (rest * own)).sum::<f64>() / self.paired_fraction()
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
