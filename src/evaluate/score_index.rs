//! Finds where scores fall among a few sorted keys. Equal-width buckets narrow each binary search to a few steps.

use std::hint::select_unpredictable;

/// The number of searches that run in lockstep, so that their memory loads overlap.
pub const LANES: usize = 16;

pub struct ScoreIndex {
    /// The keys are distinct and ascending. They end with NaN, which no score is above or equal to.
    marks: Vec<f64>,
    low: f64,
    divisions_a_unit: f64,
    /// The number of keys before each bucket, and lastly their total.
    before: Vec<u32>,
}

impl ScoreIndex {
    pub fn new(mut marks: Vec<f64>) -> Self {
        marks.sort_unstable_by(f64::total_cmp);
        marks.dedup();
        let mut finite = marks.iter().copied().filter(|mark| mark.is_finite());
        let low = finite.next().unwrap_or_default();
        let divisions_a_unit = finite.next_back().map_or(0.0, |high| marks.len() as f64 / (high - low));
        let mut ruler = Self { marks: Vec::new(), low, divisions_a_unit, before: vec![0; marks.len() + 2] };
        for &mark in &marks {
            let division = ruler.division(mark);
            ruler.before[division + 1] += 1;
        }
        (1..ruler.before.len()).for_each(|at| ruler.before[at] += ruler.before[at - 1]);
        marks.push(f64::NAN);
        Self { marks, ..ruler }
    }

    /// The number of slots. Slot 2i + 1 is key i, and slot 2i lies between that key and the one before.
    pub fn slots(&self) -> usize {
        2 * self.marks.len() - 1
    }

    /// It is non-decreasing in the score, however the arithmetic rounds or overflows.
    #[inline]
    fn division(&self, score: f64) -> usize {
        (((score - self.low) * self.divisions_a_unit) as u32 as usize).min(self.before.len() - 2)
    }

    /// The slot of each score, by binary searches without branches.
    #[inline]
    pub fn place(&self, sought: [f64; LANES]) -> [u32; LANES] {
        let (marks, last) = (&self.marks[..], self.marks.len() - 1);
        let (mut below, mut span) = ([0; LANES], 1);
        for (below, score) in below.iter_mut().zip(sought) {
            let division = self.division(score);
            *below = self.before[division] as usize;
            span = span.max(self.before[division + 1] as usize - *below + 1);
        }
        while span > 1 {
            let half = span / 2;
            for (below, score) in below.iter_mut().zip(sought) {
                let is_past = marks[(*below + half - 1).min(last)] < score;
                *below = select_unpredictable(is_past, *below + half, *below);
            }
            span -= half;
        }
        std::array::from_fn(|lane| 2 * below[lane] as u32 + u32::from(marks[below[lane]] == sought[lane]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_agrees_with_a_plain_search_at_any_scale() {
        let scales: [fn(f64) -> f64; 4] = [|x| x, |x| x.powi(9), |x| x * 5e306, |x| x * 1e-323];
        for (count, scale) in (0..40).flat_map(|count| scales.map(|scale| (count, scale))) {
            let mark = |at| if at == 0 { f64::NEG_INFINITY } else { scale(f64::from(at - 5)) };
            let known: Vec<f64> = (0..count).map(mark).collect();
            let ruler = ScoreIndex::new([&known[..], &known].concat());
            assert_eq!(ruler.slots(), 2 * known.len() + 1);
            for start in -20..80 {
                let mut sought: [f64; LANES] =
                    std::array::from_fn(|lane| scale(f64::from(start + lane as i32) / 2.0));
                sought[..3].copy_from_slice(&[f64::NEG_INFINITY, -0.0, f64::INFINITY]);
                let plain = |score| {
                    2 * known.partition_point(|&mark| mark < score) as u32 + u32::from(known.contains(&score))
                };
                assert_eq!(ruler.place(sought), sought.map(plain));
            }
        }
    }
}
