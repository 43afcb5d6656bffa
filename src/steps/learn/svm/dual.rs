//! The variables of the dual problem, and what their residuals say about them.
//!
//! The residual rᵢ = yᵢ − ΣβⱼK(xᵢ, xⱼ) is the objective's gradient. At the optimum no variable that
//! may rise has a larger residual than one that may fall, and w₀ lies between the two groups.

use crate::compute::{Bounds, padded};
use crate::data::pick;

pub struct Dual {
    pub beta: Vec<f64>,
    pub bounds: Vec<Bounds>,
    /// Padded to the length of a kernel row; the padding means nothing.
    pub residuals: Vec<f64>,
}

/// The largest residual that may rise and the smallest that may fall.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub top: f64,
    pub bottom: f64,
}

impl Extremes {
    /// The largest violation of the KKT conditions, as LIBSVM measures it.
    pub fn gap(self) -> f64 {
        self.top - self.bottom
    }

    pub fn middle(self) -> f64 {
        self.top.midpoint(self.bottom)
    }
}

impl Dual {
    pub fn new(beta: Vec<f64>, bounds: Vec<Bounds>, mut residuals: Vec<f64>) -> Self {
        residuals.resize(padded(beta.len()), 0.0);
        Self { beta, bounds, residuals }
    }

    pub fn len(&self) -> usize {
        self.beta.len()
    }

    /// The problem in the variables at `positions`, with the others held still.
    pub fn part(&self, positions: &[usize]) -> Self {
        Self::new(
            pick(&self.beta, positions),
            pick(&self.bounds, positions),
            pick(&self.residuals, positions),
        )
    }

    /// Each residual twice: as −∞ if its variable may not rise, and as +∞ if it may not fall.
    fn keys(&self) -> impl Iterator<Item = (f64, f64)> {
        self.beta.iter().zip(&self.bounds).zip(&self.residuals).map(|((&beta, bounds), &residual)| {
            let rising = if beta < bounds.upper { residual } else { f64::NEG_INFINITY };
            (rising, if beta > bounds.lower { residual } else { f64::INFINITY })
        })
    }

    pub fn is_free(&self, i: usize) -> bool {
        self.bounds[i].lower < self.beta[i] && self.beta[i] < self.bounds[i].upper
    }

    pub fn extremes(&self) -> Extremes {
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for (rising, falling) in self.keys() {
            top = if rising > top { rising } else { top };
            bottom = if falling < bottom { falling } else { bottom };
        }
        Extremes { top, bottom }
    }

    /// The variables that are free or in some violating pair. The others are likely to stay at their bounds.
    pub fn undecided(&self, Extremes { top, bottom }: Extremes) -> Vec<usize> {
        let keys = self.keys().enumerate();
        keys.filter(|&(_, (rising, falling))| rising >= bottom || falling <= top).map(|(i, _)| i).collect()
    }

    /// Up to `size` of the `undecided` variables, oldest first: the newest of `previous` that are still
    /// free, for up to half, and then the worst violators from both ends.
    pub fn working_set(&self, size: usize, undecided: &[usize], previous: &[usize]) -> Vec<usize> {
        let mut chosen: Vec<usize> =
            previous.iter().rev().copied().filter(|&i| self.is_free(i)).take(size / 2).collect();
        chosen.reverse();
        let mut taken = vec![false; self.len()];
        chosen.iter().for_each(|&i| taken[i] = true);
        let kept = chosen.len();
        let candidates = |sign: f64| -> Vec<(f64, usize)> {
            let may_move = |&&i: &&usize| {
                self.beta[i] != if sign > 0.0 { self.bounds[i].upper } else { self.bounds[i].lower }
            };
            undecided
                .iter()
                .filter(may_move)
                .filter(|&&i| !taken[i])
                .map(|&i| (-sign * self.residuals[i], i))
                .collect()
        };
        let mut fresh = Vec::new();
        for mut end in [candidates(1.0), candidates(-1.0)] {
            let wanted = (size - kept) / 2;
            if wanted < end.len() {
                end.select_nth_unstable_by(wanted, |a, b| {
                    a.0.total_cmp(&b.0).then(scatter(a.1).cmp(&scatter(b.1)))
                });
                end.truncate(wanted);
            }
            fresh.extend(end.into_iter().map(|(_, i)| i));
        }
        fresh.sort_unstable_by_key(|&i| scatter(i));
        fresh.dedup();
        chosen.extend(fresh);
        chosen
    }

    /// w₀: the mean residual of the free variables; with none, the middle of its feasible range.
    pub fn bias(&self) -> f64 {
        let free: Vec<f64> =
            (0..self.len()).filter(|&i| self.is_free(i)).map(|i| self.residuals[i]).collect();
        if free.is_empty() { self.extremes().middle() } else { free.iter().sum::<f64>() / free.len() as f64 }
    }
}

/// Breaks ties evenly over the rows (Fibonacci hashing). At the start all residuals of a class tie,
/// and its first rows may be alike.
fn scatter(position: usize) -> u32 {
    (position as u32).wrapping_mul(0x9E37_79B9)
}
