//! The AUC and average precision of one class against the rest.
//!
//! Both depend only on where each score falls among the class's own. So only those are sorted, and the class
//! that matters is rare. The places found serve for any weights, such as those of a bootstrap.

use ndarray::ArrayView1;

use super::cases::{Case, PIECE};
use super::inference::Spread;
use super::ruler::{LANES, Ruler};
use crate::base::{Job, Result};

pub struct Ranking {
    pub class: usize,
    /// Each case's, on a [`Ruler`] of the class's scores.
    slots: Vec<u32>,
    slot_count: usize,
}

/// The weight in each slot, of the rest and of the class.
pub struct Tally {
    weights: Vec<[f64; 2]>,
    totals: [f64; 2],
}

impl Ranking {
    /// `scores` has one for each line.
    pub fn new(cases: &[Case], scores: ArrayView1<f64>, class: usize, job: &Job) -> Result<Self> {
        let own = cases.iter().filter(|case| case.truth() == class);
        let ruler = Ruler::new(own.map(|case| scores[case.line()]).collect());
        let mut slots = vec![0; cases.len()];
        job.map(slots.chunks_mut(PIECE).zip(cases.chunks(PIECE)), |(slots, cases)| {
            for (slots, cases) in slots.chunks_mut(LANES).zip(cases.chunks(LANES)) {
                let sought =
                    std::array::from_fn(|lane| cases.get(lane).map_or(0.0, |case| scores[case.line()]));
                slots.copy_from_slice(&ruler.place(sought)[..cases.len()]);
            }
            Ok(())
        })?;
        Ok(Self { class, slots, slot_count: ruler.slots() })
    }

    pub fn tally(&self, cases: &[Case], weight: impl Fn(usize) -> f64) -> Tally {
        let mut weights = vec![[0.0; 2]; self.slot_count];
        for (case, &slot) in cases.iter().zip(&self.slots) {
            weights[slot as usize][usize::from(case.truth() == self.class)] += weight(case.row());
        }
        let totals = [0, 1].map(|side| weights.iter().map(|slot| slot[side]).sum());
        Tally { weights, totals }
    }

    /// Each case's pull on the AUC.
    pub fn influence<'a>(&'a self, cases: &'a [Case], tally: &Tally) -> impl Fn(usize) -> f64 + use<'a> {
        let pulls: Vec<[f64; 2]> = tally.pulls().collect();
        move |at| pulls[self.slots[at] as usize][usize::from(cases[at].truth() == self.class)]
    }

    /// Whether every case has the same score.
    pub fn is_flat(&self) -> bool {
        self.slot_count == 3 && self.slots.iter().all(|&slot| slot == 1)
    }
}

impl Tally {
    /// For each slot, the share of the class above it and that of the rest below it, ties counting half.
    fn placements(&self) -> impl Iterator<Item = [f64; 2]> {
        self.weights.iter().scan([0.0; 2], |below, here| {
            let [rest, own] = [0, 1].map(|side| (below[side] + here[side] / 2.0) / self.totals[side]);
            *below = [below[0] + here[0], below[1] + here[1]];
            Some([1.0 - own, rest])
        })
    }

    /// A row's pull on the AUC, up to a constant for each side: DeLong's placement, over its side's share of the
    /// weight.
    fn pulls(&self) -> impl Iterator<Item = [f64; 2]> {
        let [rest, own] = self.totals;
        self.placements().map(move |[outranking, outranked]| {
            [outranking * (1.0 + own / rest), outranked * (1.0 + rest / own)]
        })
    }

    /// DeLong's variance of the AUC. `squares` is the tally of the squared weights.
    pub fn auc_variance(&self, squares: &Self) -> f64 {
        let slots = self.weights.iter().zip(&squares.weights).zip(self.pulls());
        let groups = slots.flat_map(|((weights, squares), pulls)| {
            [0, 1].map(|side| (side, [weights[side], squares[side]], pulls[side]))
        });
        Spread::of_groups(2, groups).variance()
    }

    pub fn has_both_sides(&self) -> bool {
        self.totals.iter().all(|&total| total > 0.0)
    }

    /// The chance that a row of the class outranks another, ties counting half. NaN without both.
    pub fn auc(&self) -> f64 {
        let wins =
            self.weights.iter().zip(self.placements()).map(|([_, own], [_, outranked])| own * outranked);
        wins.sum::<f64>() / self.totals[1]
    }

    /// The precision at each of the class's scores, weighed by the recall that it adds. NaN without both.
    pub fn average_precision(&self) -> f64 {
        let (mut false_alarms, mut hits, mut sum) = (0.0, 0.0, 0.0);
        for &[rest, own] in self.weights.iter().rev() {
            (false_alarms, hits) = (false_alarms + rest, hits + own);
            if own > 0.0 {
                sum += own * (hits / (hits + false_alarms));
            }
        }
        if self.has_both_sides() { sum / hits } else { f64::NAN }
    }
}
