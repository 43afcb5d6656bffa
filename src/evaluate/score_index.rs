//! Finds where scores fall among a few sorted keys. Equal-width buckets narrow each binary search to a few steps.

use std::hint::select_unpredictable;

/// The number of searches that run in lockstep, so that their memory loads overlap.
pub const LANES: usize = 16;

pub struct ScoreIndex {
    /// The keys are distinct and ascending. They end with NaN, which no score is above or equal to.
    keys: Vec<f64>,
    low: f64,
    buckets_per_unit: f64,
    /// The number of keys before each bucket, and lastly their total.
    before: Vec<u32>,
}

impl ScoreIndex {
    pub fn new(mut keys: Vec<f64>) -> Self {
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup();
        let mut finite = keys.iter().copied().filter(|key| key.is_finite());
        let low = finite.next().unwrap_or_default();
        let buckets_per_unit = finite.next_back().map_or(0.0, |high| keys.len() as f64 / (high - low));
        let mut index = Self { keys: Vec::new(), low, buckets_per_unit, before: vec![0; keys.len() + 2] };
        for &key in &keys {
            let bucket = index.bucket(key);
            index.before[bucket + 1] += 1;
        }
        (1..index.before.len()).for_each(|at| index.before[at] += index.before[at - 1]);
        keys.push(f64::NAN);
        Self { keys, ..index }
    }

    /// The number of slots. Slot 2i + 1 is key i, and slot 2i lies between that key and the one before.
    pub fn slot_count(&self) -> usize {
        2 * self.keys.len() - 1
    }

    /// It is non-decreasing in the score, however the arithmetic rounds or overflows.
    #[inline]
    fn bucket(&self, score: f64) -> usize {
        (((score - self.low) * self.buckets_per_unit) as u32 as usize).min(self.before.len() - 2)
    }

    /// The slot of each score, by binary searches without branches.
    #[inline]
    pub fn find_slots(&self, queries: [f64; LANES]) -> [u32; LANES] {
        let (keys, last) = (&self.keys[..], self.keys.len() - 1);
        let (mut below, mut span) = ([0; LANES], 1);
        for (below, score) in below.iter_mut().zip(queries) {
            let bucket = self.bucket(score);
            *below = self.before[bucket] as usize;
            span = span.max(self.before[bucket + 1] as usize - *below + 1);
        }
        while span > 1 {
            let half = span / 2;
            for (below, score) in below.iter_mut().zip(queries) {
                let is_past = keys[(*below + half - 1).min(last)] < score;
                *below = select_unpredictable(is_past, *below + half, *below);
            }
            span -= half;
        }
        std::array::from_fn(|lane| 2 * below[lane] as u32 + u32::from(keys[below[lane]] == queries[lane]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_agrees_with_a_scalar_search_at_any_scale() {
        let scales: [fn(f64) -> f64; 4] = [|x| x, |x| x.powi(9), |x| x * 5e306, |x| x * 1e-323];
        for (count, scale) in (0..40).flat_map(|count| scales.map(|scale| (count, scale))) {
            let key = |at| if at == 0 { f64::NEG_INFINITY } else { scale(f64::from(at - 5)) };
            let known: Vec<f64> = (0..count).map(key).collect();
            let index = ScoreIndex::new([&known[..], &known].concat());
            assert_eq!(index.slot_count(), 2 * known.len() + 1);
            for start in -20..80 {
                let mut queries: [f64; LANES] =
                    std::array::from_fn(|lane| scale(f64::from(start + lane as i32) / 2.0));
                queries[..3].copy_from_slice(&[f64::NEG_INFINITY, -0.0, f64::INFINITY]);
                let reference = |score| {
                    2 * known.partition_point(|&key| key < score) as u32 + u32::from(known.contains(&score))
                };
                assert_eq!(index.find_slots(queries), queries.map(reference));
            }
        }
    }
}
