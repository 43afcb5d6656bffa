//! How far each variable is from optimal, and which to work on next. A large problem is surveyed in every round,
//! so these loops are written for the compiler to vectorise.

use super::dual::Dual;

pub struct KktViolations {
    /// How hard each variable is pushed up, r, and down, −r; or −∞ if it is at that bound.
    pushes: [Vec<f64>; 2],
    /// The largest of each.
    most: [f64; 2],
}

impl KktViolations {
    pub fn of(dual: &Dual) -> Self {
        let each = || dual.beta.iter().zip(&dual.bounds).zip(&dual.residuals);
        let push = |may_move: bool, push: f64| if may_move { push } else { f64::NEG_INFINITY };
        let pushes: [Vec<f64>; 2] = [
            each().map(|((&beta, bounds), &residual)| push(beta < bounds.upper, residual)).collect(),
            each().map(|((&beta, bounds), &residual)| push(beta > bounds.lower, -residual)).collect(),
        ];
        Self { most: [largest(&pushes[0]), largest(&pushes[1])], pushes }
    }

    /// The largest violation of the KKT conditions, as LIBSVM measures it.
    pub fn gap(&self) -> f64 {
        self.most[0] + self.most[1]
    }

    /// Between the largest residual that may rise and the smallest that may fall.
    pub fn middle(&self) -> f64 {
        self.most[0].midpoint(-self.most[1])
    }

    /// For each variable, whether it is free or in some violating pair. The others are likely to stay at their bounds.
    pub fn undecided(&self) -> impl Iterator<Item = bool> {
        let ([up, down], [most_up, most_down]) = (&self.pushes, self.most);
        up.iter().zip(down).map(move |(&up, &down)| (up >= -most_down) | (down >= -most_up))
    }

    /// Up to `size` undecided variables, oldest first: the newest of `previous` that are still free, for up to half,
    /// and then the worst violators from both ends.
    pub fn working_set(mut self, dual: &Dual, size: usize, previous: &[usize]) -> Vec<usize> {
        let mut chosen: Vec<usize> =
            previous.iter().rev().copied().filter(|&i| dual.is_free(i)).take(size / 2).collect();
        chosen.reverse();
        let mut fresh = Vec::new();
        for (pushes, opposite) in self.pushes.iter_mut().zip([self.most[1], self.most[0]]) {
            chosen.iter().for_each(|&i| pushes[i] = f64::NEG_INFINITY);
            fresh.extend(hardest(pushes, -opposite, (size - chosen.len()) / 2));
        }
        fresh.sort_unstable_by_key(|&i| scatter(i));
        fresh.dedup();
        chosen.extend(fresh);
        chosen
    }
}

/// w₀: the mean residual of the free variables; with none, the middle of its feasible range.
pub fn bias(dual: &Dual) -> f64 {
    let free: Vec<f64> = (0..dual.len()).filter(|&i| dual.is_free(i)).map(|i| dual.residuals[i]).collect();
    if free.is_empty() {
        KktViolations::of(dual).middle()
    } else {
        free.iter().sum::<f64>() / free.len() as f64
    }
}

fn largest(values: &[f64]) -> f64 {
    let larger = |most: f64, value: f64| if value > most { value } else { most };
    let ((groups, rest), mut most) = (values.as_chunks::<8>(), [f64::NEG_INFINITY; 8]);
    for group in groups {
        most.iter_mut().zip(group).for_each(|(most, &value)| *most = larger(*most, value));
    }
    most.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger)
}

/// The positions of the largest `pushes` from `least` up: as a rule `wanted` of them, and always the very largest.
fn hardest(pushes: &[f64], least: f64, wanted: usize) -> Vec<usize> {
    /// A sample this sparse sets a bar that about twice as many as are wanted clear.
    const STRIDE: usize = 13;
    let (mut sample, rank) =
        (pushes.iter().copied().step_by(STRIDE).collect::<Vec<_>>(), 2 * wanted / STRIDE + 2);
    let bar = match rank < sample.len() {
        true => sample.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1.max(least),
        false => least,
    };
    let mut clear: Vec<usize> = (0..pushes.len()).filter(|&i| pushes[i] >= bar).collect();
    if wanted < clear.len() {
        clear.select_nth_unstable_by(wanted, |&a, &b| {
            pushes[b].total_cmp(&pushes[a]).then(scatter(a).cmp(&scatter(b)))
        });
        clear.truncate(wanted);
    }
    clear
}

/// Breaks ties evenly over the rows (Fibonacci hashing). At the start all residuals of a class tie,
/// and its first rows may be alike.
fn scatter(position: usize) -> u32 {
    (position as u32).wrapping_mul(0x9E37_79B9)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::testing;

    #[test]
    fn the_hardest_pushes_lead_a_plain_sort() {
        let mut random = testing::random(1);
        for (count, wanted, least) in [(5, 3, -9.0), (3000, 64, -9.0), (3000, 64, 0.99), (700, 512, 0.0)] {
            let pushes = testing::matrix(&mut random, count, 1).into_raw_vec_and_offset().0;
            let mut plain: Vec<usize> = (0..count).filter(|&i| pushes[i] >= least).collect();
            let mut found = hardest(&pushes, least, wanted);
            [&mut plain, &mut found]
                .into_iter()
                .for_each(|all| all.sort_by(|&a, &b| pushes[b].total_cmp(&pushes[a])));
            assert_eq!(found, plain[..wanted.min(plain.len())]);
            assert_eq!(largest(&pushes), pushes[found[0]]);
        }
    }
}
