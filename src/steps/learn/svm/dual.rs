//! The variables of the dual problem, and what their residuals say about them.
//!
//! The residual rᵢ = yᵢ − ΣβⱼK(xᵢ, xⱼ) is the objective's gradient. At the optimum no variable that
//! may rise has a larger residual than one that may fall, and w₀ lies between the two groups.

use crate::compute::kernel::{Bounds, padded};
use crate::data::pick;
use crate::steps::learn::rounding;

pub struct DualVariables {
    pub beta: Vec<f64>,
    pub bounds: Vec<Bounds>,
    /// Padded to the length of a kernel row; the padding means nothing.
    pub residuals: Vec<f64>,
}

impl DualVariables {
    pub fn new(beta: Vec<f64>, bounds: Vec<Bounds>, mut residuals: Vec<f64>) -> Self {
        residuals.resize(padded(beta.len()), 0.0);
        Self { beta, bounds, residuals }
    }

    pub fn len(&self) -> usize {
        self.beta.len()
    }

    /// The problem in the variables at `positions`, with the others fixed.
    pub fn part(&self, positions: &[usize]) -> Self {
        Self::new(
            pick(&self.beta, positions),
            pick(&self.bounds, positions),
            pick(&self.residuals, positions),
        )
    }

    pub fn is_free(&self, i: usize) -> bool {
        self.bounds[i].lower < self.beta[i] && self.beta[i] < self.bounds[i].upper
    }

    /// Puts a variable that only rounding keeps off a bound onto it. Counted as free, it would set w₀.
    pub fn snap(&mut self) {
        self.snap_within(1e-14 * self.beta.iter().fold(0.0, |max, beta| beta.abs().max(max)));
        // Since Σβ = 0, the last free variables hold the rounding errors of all the bounds that the others are at.
        let of_all = rounding::of_sum(self.len()) * self.beta.iter().map(|beta| beta.abs()).sum::<f64>();
        if (0..self.len()).all(|i| self.clearance(i) <= of_all) {
            self.snap_within(of_all);
        }
    }

    /// The distance to the nearer bound.
    fn clearance(&self, i: usize) -> f64 {
        (self.bounds[i].upper - self.beta[i]).min(self.beta[i] - self.bounds[i].lower)
    }

    fn snap_within(&mut self, rounding: f64) {
        for i in 0..self.len() {
            if self.clearance(i) <= rounding {
                let (beta, Bounds { lower, upper }) = (self.beta[i], self.bounds[i]);
                self.beta[i] = if upper - beta < beta - lower { upper } else { lower };
            }
        }
    }
}
