//! The limited-memory BFGS update, which corrects an approximate Hessian by the curvature that the last steps met.

use std::collections::VecDeque;

use crate::compute::linalg::{add_scaled, dot};

#[derive(Default)]
pub struct LbfgsHistory {
    /// Each step, with the fall in the direction of steepest descent along it. The latest is first.
    pairs: VecDeque<[Vec<f64>; 2]>,
    last_descent: Vec<f64>,
}

impl LbfgsHistory {
    /// The step from a point of this negated gradient, which the `last_step` led to. `solve` inverts the approximate Hessian.
    pub fn step(
        &mut self,
        last_step: &[f64],
        mut descent: Vec<f64>,
        solve: impl FnOnce(Vec<f64>) -> Vec<f64>,
    ) -> Vec<f64> {
        const MEMORY: usize = 8;
        let fall: Vec<f64> = self.last_descent.iter().zip(&descent).map(|(last, own)| last - own).collect();
        self.last_descent.clone_from(&descent);
        let is_convex = dot(last_step, &fall) > 0.0;
        self.pairs.push_front([last_step.into(), fall]);
        self.pairs.truncate(if is_convex { MEMORY } else { 0 });
        let mut lengths = Vec::new();
        for [step, fall] in &self.pairs {
            let length = dot(step, &descent) / dot(step, fall);
            add_scaled(&mut descent, -length, fall);
            lengths.push(length);
        }
        let mut next = solve(descent);
        for ([step, fall], length) in self.pairs.iter().zip(lengths).rev() {
            let correction = length - dot(fall, &next) / dot(step, fall);
            add_scaled(&mut next, correction, step);
        }
        next
    }
}
