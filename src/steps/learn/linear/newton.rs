//! Newton's method for ½‖w‖² + Σ lossᵢ(g(xᵢ)), with convex losses.
//!
//! Directions come from the [`Hessian`], inexactly. The outputs are linear along a direction, so the line
//! search reads no row. Most steps are whole, so the pass that finds those outputs also sums the gradient after one.

use std::ops::RangeInclusive;

use super::hessian::{Hessian, apply_curvature, nonzero_rows};
use super::overflow;
use crate::base::{Job, Result};
use crate::compute::linalg::{DesignMatrix, add_scaled, dot};

pub trait Loss: Sync {
    /// The first derivatives of a row's loss in its `outputs`, and the second as [`apply_curvature`] takes them.
    fn derivatives(&self, at: usize, outputs: &[f64], slopes: &mut [f64], curvatures: &mut [f64]);
}

pub struct Newton<'a> {
    design: &'a DesignMatrix<'a>,
    hessian: Hessian<'a>,
    /// For each weight, 1 over the size that its gradient squared has far from the optimum.
    gradient_scales: Vec<f64>,
    total_cost: f64,
    pub coefficients: Vec<f64>,
    /// These three have each row's, row after row.
    pub outputs: Vec<f64>,
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    pub iterations: usize,
    /// For each call of [`minimise`](Self::minimise).
    pub max_iterations: i32,
}

impl<'a> Newton<'a> {
    /// Starts from w = 0. `costs` multiply the rows' losses, and `bias_penalty` is 0 or 1.
    pub fn new(
        design: &'a DesignMatrix<'a>,
        costs: &[f64],
        outputs: usize,
        bias_penalty: f64,
        job: &Job,
    ) -> Result<Self> {
        let (count, total) = (design.count(), costs.iter().sum::<f64>());
        let squares = design.squares(&(0..count).collect::<Vec<_>>(), costs, job)?;
        if !squares.iter().all(|square| (square * total).is_finite()) {
            return Err(overflow());
        }
        let zeros = || vec![0.0; count * outputs];
        Ok(Self {
            design,
            hessian: Hessian::new(design, outputs, bias_penalty),
            gradient_scales: squares
                .iter()
                .map(|square| 1.0 / (square * total).max(f64::MIN_POSITIVE).max(total))
                .collect(),
            total_cost: total,
            coefficients: vec![0.0; design.width() * outputs],
            outputs: zeros(),
            slopes: zeros(),
            curvatures: zeros(),
            iterations: 0,
            max_iterations: 300,
        })
    }

    /// ½‖w‖²
    pub fn penalty(&self) -> f64 {
        dot(&self.coefficients, &self.hessian.penalty_gradient(&self.coefficients)) / 2.0
    }

    /// Goes on until the gradient and the duality gap are small, and a whole step moves no training score by more
    /// than `tolerance`. Returns whether it got there.
    pub fn minimise(&mut self, loss: &impl Loss, tolerance: f64, job: &Job) -> Result<bool> {
        /// Inexact directions zigzag near a hard margin, so after this many each is found more exactly.
        const INEXACT_ITERATIONS: i32 = 25;
        const MAX_DRIFT: f64 = 1e-3;
        let per_row = self.coefficients.len() / self.design.width();
        // Exact directions are cheap only with a factor.
        let tightening: f64 = if self.hessian.can_be_factored() { 0.8 } else { 0.96 };
        self.differentiate(loss, &vec![0.0; self.outputs.len()], 0.0, job)?;
        let mut gathered = None;
        for iteration in 0..self.max_iterations {
            self.iterations += 1;
            let sloped = nonzero_rows(&self.slopes, per_row);
            let mut gradient = gathered.map_or_else(|| self.design.gather(&sloped, &self.slopes, job), Ok)?;
            add_scaled(&mut gradient, 1.0, &self.hessian.penalty_gradient(&self.coefficients));
            let size = gradient
                .iter()
                .zip(self.gradient_scales.iter().cycle())
                .map(|(g, scale)| g * g * scale)
                .sum::<f64>()
                .sqrt();
            let cg_tolerance =
                size.sqrt().clamp(0.05, 0.2) * tightening.powi((iteration - INEXACT_ITERATIONS).clamp(0, 60));
            let (direction, is_accurate) =
                self.hessian.direction(&self.curvatures, &gradient, cg_tolerance, job)?;
            let (change, after_whole_step) = self.project(loss, &direction, sloped.len(), job)?;
            let (slope, max_change) =
                (dot(&gradient, &direction), change.iter().fold(0.0, |max, x| x.abs().max(max)));
            if !(slope + max_change).is_finite() {
                return Err(overflow());
            }
            let converged = max_change <= tolerance
                && size <= tolerance
                && (is_accurate || size <= 1e-9 * tolerance)
                && self.relative_gap(&gradient) <= tolerance / 100.0
                && self.drift(&gradient) <= MAX_DRIFT;
            if slope >= 0.0 {
                return Ok(converged);
            }
            // A whole step saves a pass, so it may stop further short of the minimum.
            let shortness = if after_whole_step.is_some() { 0.3 } else { 0.05 };
            let slopes = shortness * slope..=-0.05 * slope;
            let length = self.line_search(loss, &direction, &change, slopes, max_change, job)?;
            gathered = after_whole_step.filter(|_| length == 1.0);
            add_scaled(&mut self.coefficients, length, &direction);
            add_scaled(&mut self.outputs, length, &change);
            if converged && length * max_change <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The change in the outputs along a `direction`. If the `sloped` rows would take longer to read again than to sum
    /// now, it also gives the losses' gradient after a whole step.
    fn project(
        &self,
        loss: &impl Loss,
        direction: &[f64],
        sloped: usize,
        job: &Job,
    ) -> Result<(Vec<f64>, Option<Vec<f64>>)> {
        const MIN_WIDTH: usize = 32;
        let design = self.design;
        let has_one_output = direction.len() == design.width();
        if !has_one_output || design.is_sparse() || design.width() < MIN_WIDTH || 2 * sloped < design.count()
        {
            return Ok((design.project(direction, job)?, None));
        }
        let slope =
            |at: usize, own: &mut [f64]| loss.derivatives(at, &[self.outputs[at] + own[0]], own, &mut [0.0]);
        design.project_then_gather(direction, slope, job).map(|(change, gathered)| (change, Some(gathered)))
    }

    /// The duality gap ½‖gradient‖², less what rounding explains, over an estimate of the objective. Where the
    /// losses dwarf the penalty, inexact steps can be short far from the optimum, and only this shows it.
    fn relative_gap(&self, gradient: &[f64]) -> f64 {
        let squares = self.beyond_rounding(gradient).map(|g| g * g).sum::<f64>();
        squares / (2.0 * self.penalty() + self.total_slope()).max(f64::MIN_POSITIVE)
    }

    /// How far scores could yet move along a direction that only the penalty resists. The weights of huge columns
    /// add next to nothing to the objective, so the gap does not show this.
    fn drift(&self, gradient: &[f64]) -> f64 {
        const STIFF: f64 = 1e9;
        if self.stiffness() < STIFF || !self.has_free_direction() {
            return 0.0;
        }
        self.beyond_rounding(gradient)
            .zip(self.column_rms().cycle())
            .map(|(g, size)| g * size)
            .fold(0.0, f64::max)
    }

    /// Whether the penalty chooses among hyperplanes that fit alike, and yet some weight's is so lost in rounding that
    /// scores could be further than the `tolerance` from the optimum's. There is one output.
    pub fn is_lost_in_rounding(&self, tolerance: f64) -> bool {
        let noise = self.noise();
        let is_lost = |(size, weight): (f64, &f64)| {
            10.0 * noise * size > weight.abs() && noise * size * size > tolerance
        };
        self.has_free_direction() && self.column_rms().zip(&self.coefficients).any(is_lost)
    }

    /// Whether the rows whose loss curves may be too few to determine the hyperplane. On a hard margin their count says
    /// nothing, as they may repeat.
    fn has_free_direction(&self) -> bool {
        let per_row = self.coefficients.len() / self.design.width();
        nonzero_rows(&self.curvatures, per_row).len() < self.design.width()
            || self.total_slope() <= 1e-6 * self.curvatures.iter().sum::<f64>()
    }

    /// Σ cost·‖x‖², by which the losses' curvature can outweigh the penalty's.
    pub fn stiffness(&self) -> f64 {
        self.gradient_scales.iter().map(|scale| 1.0 / (scale * self.total_cost)).sum()
    }

    fn total_slope(&self) -> f64 {
        self.slopes.iter().map(|slope| slope.abs()).sum()
    }

    /// Sums round, and so do the outputs that the slopes come from.
    fn noise(&self) -> f64 {
        // A row that rounding has put just outside the margin has no curvature.
        let one_row = self.total_cost / self.design.count() as f64;
        1e-12 * self.total_slope() + 2.0 * f64::EPSILON * self.curvatures.iter().sum::<f64>().max(one_row)
    }

    /// The root mean square of each column.
    fn column_rms(&self) -> impl Iterator<Item = f64> + Clone {
        self.gradient_scales.iter().map(|scale| 1.0 / (self.total_cost * scale.sqrt()))
    }

    /// Rounding in a weight's gradient is the noise times its column's size.
    fn beyond_rounding(&self, gradient: &[f64]) -> impl Iterator<Item = f64> {
        let noise = self.noise();
        gradient.iter().zip(self.column_rms().cycle()).map(move |(g, size)| (g.abs() - noise * size).max(0.0))
    }

    /// The line search: a step length at which the objective's slope along the direction is among `slopes`, by Newton's
    /// method in one variable, kept within a bracket. It leaves the rows' derivatives as they are there.
    fn line_search(
        &mut self,
        loss: &impl Loss,
        direction: &[f64],
        change: &[f64],
        slopes: RangeInclusive<f64>,
        max_change: f64,
        job: &Job,
    ) -> Result<f64> {
        let penalty_gradient = self.hessian.penalty_gradient(direction);
        let (offset, stiffness) =
            (dot(&self.coefficients, &penalty_gradient), dot(direction, &penalty_gradient));
        let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
        // Where no row has curvature, a direction is too long by the square of the columns' scale.
        const MAX_TRIALS: usize = 1100;
        for _ in 0..MAX_TRIALS {
            let [slope, curvature] = self.differentiate(loss, change, length, job)?;
            let slope = slope + offset + length * stiffness;
            if slopes.contains(&slope) {
                return Ok(length);
            }
            *if slope < 0.0 { &mut low } else { &mut high } = length;
            if low >= (1.0 - 1e-12) * high || high * max_change < 1e-18 || low > 1e24 {
                break;
            }
            let guess = (length - slope / (curvature + stiffness)).min(4.0 * length);
            length = if low < guess && guess < high { guess } else { low.midpoint(high.min(4.0 * length)) };
        }
        // Only the near end of the bracket is sure to be downhill.
        self.differentiate(loss, change, low, job).map(|_| low)
    }

    /// Sets each row's derivatives at `outputs + length·change`, and returns the losses' two along `change`.
    fn differentiate(
        &mut self,
        loss: &impl Loss,
        change: &[f64],
        length: f64,
        job: &Job,
    ) -> Result<[f64; 2]> {
        let per_row = self.coefficients.len() / self.design.width();
        let step = 4096_usize.div_ceil(per_row);
        let chunks = self.slopes.chunks_mut(step * per_row).zip(self.curvatures.chunks_mut(step * per_row));
        let parts = job.map(chunks.enumerate(), |(chunk, (slopes, curvatures))| {
            let own = chunk * step * per_row..chunk * step * per_row + slopes.len();
            let (mut moved, change) = (self.outputs[own.clone()].to_vec(), &change[own]);
            add_scaled(&mut moved, length, change);
            let rows = slopes.chunks_exact_mut(per_row).zip(curvatures.chunks_exact_mut(per_row));
            for ((at, outputs), (slopes, curvatures)) in
                (chunk * step..).zip(moved.chunks_exact(per_row)).zip(rows)
            {
                loss.derivatives(at, outputs, slopes, curvatures);
            }
            moved.copy_from_slice(change);
            for (change, curvatures) in moved.chunks_exact_mut(per_row).zip(curvatures.chunks_exact(per_row))
            {
                apply_curvature(curvatures, change);
            }
            Ok([dot(slopes, change), dot(&moved, change)])
        })?;
        Ok([0, 1].map(|order| parts.iter().map(|part| part[order]).sum()))
    }
}
