//! The AUC and average precision of one class against the rest.
//!
//! Both depend only on where each score falls among the class's own. So only those are sorted, and the class
//! that matters is rare. The places found serve for any weights, such as those of a bootstrap.

use std::hint::select_unpredictable;

use ndarray::ArrayView1;

use super::cases::Case;
use crate::base::{Job, Result};

/// Searches that run in step, so that their loads overlap.
const LANES: usize = 16;

pub struct Ranking {
    pub class: usize,
    /// For each case: 2i + 1 if it ties with the class's distinct score number i, ascending, and 2i if it lies
    /// between that and the one before.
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
        const PIECE: usize = 1 << 16;
        let own = cases.iter().filter(|case| case.truth() == class);
        let mut edges: Vec<f64> = own.map(|case| scores[case.line()]).collect();
        edges.sort_unstable_by(f64::total_cmp);
        edges.dedup();
        let slot_count = 2 * edges.len() + 1;
        // No score is above this one, or equal to it.
        edges.push(f64::NAN);
        let mut slots = vec![0; cases.len()];
        job.map(slots.chunks_mut(PIECE).zip(cases.chunks(PIECE)), |(slots, cases)| {
            for (slots, cases) in slots.chunks_mut(LANES).zip(cases.chunks(LANES)) {
                let sought =
                    std::array::from_fn(|lane| cases.get(lane).map_or(0.0, |case| scores[case.line()]));
                slots.copy_from_slice(&place(&edges, sought)[..cases.len()]);
            }
            Ok(())
        })?;
        Ok(Self { class, slots, slot_count })
    }

    pub fn tally(&self, cases: &[Case], weight: impl Fn(usize) -> f64) -> Tally {
        let mut weights = vec![[0.0; 2]; self.slot_count];
        for (case, &slot) in cases.iter().zip(&self.slots) {
            weights[slot as usize][usize::from(case.truth() == self.class)] += weight(case.row());
        }
        let totals = [0, 1].map(|side| weights.iter().map(|slot| slot[side]).sum());
        Tally { weights, totals }
    }

    /// Each case's pull on the AUC, up to a constant for each side: DeLong's placement, over its side's share
    /// of the weight.
    pub fn influence<'a>(&'a self, cases: &'a [Case], tally: &Tally) -> impl Fn(usize) -> f64 + use<'a> {
        let [rest, own] = tally.totals;
        let pull = |[outranking, outranked]: [f64; 2]| {
            [outranking * (1.0 + own / rest), outranked * (1.0 + rest / own)]
        };
        let pulls: Vec<[f64; 2]> = tally.placements().map(pull).collect();
        move |at| pulls[self.slots[at] as usize][usize::from(cases[at].truth() == self.class)]
    }

    /// Whether every case has the same score.
    pub fn is_flat(&self) -> bool {
        self.slot_count == 3 && self.slots.iter().all(|&slot| slot == 1)
    }
}

/// Binary searches without branches.
#[inline]
fn place(edges: &[f64], sought: [f64; LANES]) -> [u32; LANES] {
    let (mut below, mut span) = ([0; LANES], edges.len());
    while span > 1 {
        let half = span / 2;
        for (below, score) in below.iter_mut().zip(sought) {
            *below = select_unpredictable(edges[*below + half - 1] < score, *below + half, *below);
        }
        span -= half;
    }
    std::array::from_fn(|lane| 2 * below[lane] as u32 + u32::from(edges[below[lane]] == sought[lane]))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_agrees_with_a_plain_search() {
        for count in 0..40 {
            let known: Vec<f64> =
                (0..count).map(|at| if at == 0 { f64::NEG_INFINITY } else { f64::from(at - 5) }).collect();
            let edges = [&known[..], &[f64::NAN]].concat();
            for start in -20..80 {
                let mut sought: [f64; LANES] =
                    std::array::from_fn(|lane| f64::from(start + lane as i32) / 2.0);
                sought[..3].copy_from_slice(&[f64::NEG_INFINITY, -0.0, f64::INFINITY]);
                let plain = |score| {
                    2 * known.partition_point(|&edge| edge < score) as u32 + u32::from(known.contains(&score))
                };
                assert_eq!(place(&edges, sought), sought.map(plain));
            }
        }
    }
}
