//! How far each variable is from optimal, and which to work on next. A large problem is scanned in every round, so
//! these loops are written for the compiler to vectorise.

use std::iter::StepBy;
use std::ops::Range;

use super::dual::DualVariables;
use crate::data::pick;

pub struct KktViolations {
    /// The objective's slope as each variable rises, r, and as it falls, −r; or −∞ if it is at that bound.
    slopes: [Vec<f64>; 2],
    /// The largest of each.
    max: [f64; 2],
}

impl KktViolations {
    pub fn of(dual: &DualVariables) -> Self {
        let each = || dual.beta.iter().zip(&dual.bounds).zip(&dual.residuals);
        let slope = |may_move: bool, slope: f64| if may_move { slope } else { f64::NEG_INFINITY };
        let slopes: [Vec<f64>; 2] = [
            each().map(|((&beta, bounds), &residual)| slope(beta < bounds.upper, residual)).collect(),
            each().map(|((&beta, bounds), &residual)| slope(beta > bounds.lower, -residual)).collect(),
        ];
        Self { max: [largest(&slopes[0]), largest(&slopes[1])], slopes }
    }

    /// The largest violation of the KKT conditions, as LIBSVM measures it.
    pub fn gap(&self) -> f64 {
        self.max[0] + self.max[1]
    }

    /// Between the largest residual that may rise and the smallest that may fall.
    pub fn middle(&self) -> f64 {
        self.max[0].midpoint(-self.max[1])
    }

    /// For each variable, whether it is free or in some violating pair. The others are likely to stay at their bounds.
    pub fn undecided(&self) -> impl Iterator<Item = bool> {
        let ([up, down], [max_up, max_down]) = (&self.slopes, self.max);
        up.iter().zip(down).map(move |(&up, &down)| (up >= -max_down) | (down >= -max_up))
    }

    /// Up to `size` undecided variables, oldest first: the newest of `previous` that are still free, for up to half,
    /// and then the worst violators from both ends. But for the very worst, those are at the `candidates`.
    pub fn working_set(
        mut self,
        dual: &DualVariables,
        size: usize,
        previous: &[usize],
        candidates: StepBy<Range<usize>>,
    ) -> Vec<usize> {
        let mut chosen: Vec<usize> =
            previous.iter().rev().copied().filter(|&i| dual.is_free(i)).take(size / 2).collect();
        chosen.reverse();
        let mut fresh = Vec::new();
        for (slopes, opposite) in self.slopes.iter_mut().zip([self.max[1], self.max[0]]) {
            chosen.iter().for_each(|&i| slopes[i] = f64::NEG_INFINITY);
            let wanted = (size - chosen.len()) / 2;
            if candidates.len() == slopes.len() {
                fresh.extend(largest_positions(slopes, -opposite, wanted));
                continue;
            }
            let (candidates, max): (Vec<usize>, _) = (candidates.clone().collect(), largest(slopes));
            fresh.extend(pick(
                &candidates,
                &largest_positions(&pick(slopes, &candidates), -opposite, wanted - 1),
            ));
            fresh.extend(slopes.iter().position(|&slope| slope == max && slope >= -opposite));
        }
        fresh.sort_unstable_by_key(|&i| hash_position(i));
        fresh.dedup();
        chosen.extend(fresh);
        chosen
    }
}

/// w₀: the mean residual of the free variables; with none, the middle of its feasible range.
pub fn bias(dual: &DualVariables) -> f64 {
    let free: Vec<f64> = (0..dual.len()).filter(|&i| dual.is_free(i)).map(|i| dual.residuals[i]).collect();
    if free.is_empty() {
        KktViolations::of(dual).middle()
    } else {
        free.iter().sum::<f64>() / free.len() as f64
    }
}

fn largest(values: &[f64]) -> f64 {
    let larger = |max: f64, value: f64| if value > max { value } else { max };
    let ((groups, rest), mut max) = (values.as_chunks::<8>(), [f64::NEG_INFINITY; 8]);
    for group in groups {
        max.iter_mut().zip(group).for_each(|(max, &value)| *max = larger(*max, value));
    }
    max.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger)
}

/// The positions of the largest `slopes` from `minimum` up: as a rule `wanted` of them, and always the very largest.
fn largest_positions(slopes: &[f64], minimum: f64, wanted: usize) -> Vec<usize> {
    /// A sample this sparse sets a threshold that about twice as many as are wanted reach.
    const STRIDE: usize = 13;
    let (mut sample, rank) =
        (slopes.iter().copied().step_by(STRIDE).collect::<Vec<_>>(), 2 * wanted / STRIDE + 2);
    let threshold = match rank < sample.len() {
        true => sample.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1.max(minimum),
        false => minimum,
    };
    let mut chosen: Vec<usize> = (0..slopes.len()).filter(|&i| slopes[i] >= threshold).collect();
    if wanted < chosen.len() {
        chosen.select_nth_unstable_by(wanted, |&a, &b| {
            slopes[b].total_cmp(&slopes[a]).then(hash_position(a).cmp(&hash_position(b)))
        });
        chosen.truncate(wanted);
    }
    chosen
}

/// Breaks ties evenly over the rows (Fibonacci hashing). At the start all residuals of a class tie,
/// and its first rows may be alike.
fn hash_position(position: usize) -> u32 {
    (position as u32).wrapping_mul(0x9E37_79B9)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::testing;

    #[test]
    fn the_largest_positions_agree_with_a_full_sort() {
        let mut random = testing::random(1);
        for (count, wanted, minimum) in [(5, 3, -9.0), (3000, 64, -9.0), (3000, 64, 0.99), (700, 512, 0.0)] {
            let slopes = testing::matrix(&mut random, count, 1).into_raw_vec_and_offset().0;
            let mut reference: Vec<usize> = (0..count).filter(|&i| slopes[i] >= minimum).collect();
            let mut found = largest_positions(&slopes, minimum, wanted);
            [&mut reference, &mut found]
                .into_iter()
                .for_each(|all| all.sort_by(|&a, &b| slopes[b].total_cmp(&slopes[a])));
            assert_eq!(found, reference[..wanted.min(reference.len())]);
            assert_eq!(largest(&slopes), slopes[found[0]]);
        }
    }
}
