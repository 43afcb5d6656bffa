//! The gradients and Hessians of the log loss, in fixed point.

use std::ops::{Add, AddAssign, Sub};

use bytemuck::Zeroable;

use crate::base::{Job, Result};
use crate::compute::trees::RowCounts;
use crate::compute::trees::fixed_point::rounded;

const CHUNK: usize = 1 << 14;

/// A sum of gradients, and one of Hessians packed with the rows' counts. One SIMD addition serves both.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, align(16))]
pub struct GradientSum(pub i64, pub i64);

impl Add for GradientSum {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0), self.1.wrapping_add(other.1))
    }
}

impl Sub for GradientSum {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0), self.1.wrapping_sub(other.1))
    }
}

impl AddAssign for GradientSum {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// The rows' weights, as the gradients of every round need them.
pub struct RowWeighting {
    /// Multiplied by the `scale`. If all are 1, one chunk of them serves for every other.
    weights: Vec<f32>,
    pub are_all_one: bool,
    scale: f64,
    /// Of one counted row, likewise.
    mean: f64,
}

impl RowWeighting {
    /// A sample of `share` of the rows may weigh up to 1/`share` times as much as they all do.
    pub fn new(weights: &[f64], counts: &RowCounts, share: f64) -> Self {
        let total: f64 = weights.iter().sum();
        let scale = counts.weight_scale(total * (1.0 + 1.0 / share));
        let rows: i64 = (0..weights.len()).map(|row| counts.of(row)).sum();
        let are_all_one = weights.iter().all(|&weight| weight == 1.0);
        Self {
            are_all_one,
            weights: weights
                .iter()
                .take(if are_all_one { CHUNK } else { usize::MAX })
                .map(|weight| (weight * scale) as f32)
                .collect(),
            scale,
            mean: total * scale / rows as f64,
        }
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> f32 {
        self.weights[self.position(row)]
    }

    #[inline(always)]
    fn position(&self, row: usize) -> usize {
        if self.are_all_one { 0 } else { row }
    }
}

#[derive(Default)]
pub struct Gradients {
    pub(super) by_row: Vec<GradientSum>,
    /// Of the rows that the tree learns from.
    pub(super) total: GradientSum,
    /// What the weights were multiplied by, and a row's mean weight after that.
    pub(super) scale: f64,
    pub(super) mean_weight: f64,
}

impl Gradients {
    /// A row whose probability is off by the residual r has the gradient r and the Hessian |r|(1 − |r|). A gradient
    /// that is under the `floor` in size is raised to it, and its Hessian in proportion, as sampling requires.
    pub fn set(
        &mut self,
        residuals: &[f32],
        weighting: &RowWeighting,
        floor: f32,
        counts: &RowCounts,
        rows: &[u32],
        job: &Job,
    ) -> Result<()> {
        let (count, level) = (residuals.len(), job.simd);
        if self.by_row.len() != count {
            self.by_row = job.zeroed(count, 1, "the gradients")?;
        }
        let sums = job.map(self.by_row.chunks_mut(CHUNK).enumerate(), |(chunk, out)| {
            let own = chunk * CHUNK..chunk * CHUNK + out.len();
            let inputs =
                residuals[own.clone()].iter().zip(&weighting.weights[weighting.position(own.start)..]);
            level.vectorized(
                #[inline(always)]
                || {
                    for ((out, (&residual, &weight)), row) in out.iter_mut().zip(inputs).zip(own.clone()) {
                        let size = (residual.abs() * weight).max(floor);
                        let hessian = rounded((size * (1.0 - residual.abs())).into());
                        *out =
                            GradientSum(rounded(size.copysign(residual).into()), counts.pack(hessian, row));
                    }
                },
            );
            let [first, end] =
                [own.start, own.end].map(|bound| rows.partition_point(|&row| (row as usize) < bound));
            Ok(rows[first..end]
                .iter()
                .fold(GradientSum::default(), |sum, &row| sum + out[row as usize - own.start]))
        })?;
        self.total = sums.into_iter().fold(GradientSum::default(), Add::add);
        (self.scale, self.mean_weight) = (weighting.scale, weighting.mean);
        Ok(())
    }
}
