//! Newton's method for ½‖w‖² + Σ lossᵢ(g(xᵢ)), with convex losses.
//!
//! Directions come from the [`Hessian`], inexactly. The outputs are linear along a direction, so the line
//! search reads no row.

use super::hessian::{Hessian, bend, nonzero_rows};
use super::overflow;
use crate::base::{Job, Result};
use crate::compute::linalg::{Design, add_scaled, dot};

pub trait Loss: Sync {
    /// The first derivatives of a row's loss in its `outputs`, and the second as [`bend`] takes them.
    fn derivatives(&self, at: usize, outputs: &[f64], slopes: &mut [f64], curvatures: &mut [f64]);
}

pub struct Newton<'a> {
    design: &'a Design<'a>,
    hessian: Hessian<'a>,
    /// For each weight, 1 over the size that its gradient squared has far from the optimum.
    gauges: Vec<f64>,
    total_cost: f64,
    pub planes: Vec<f64>,
    /// These three have each row's, row after row.
    pub outputs: Vec<f64>,
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
    pub iterations: usize,
}

impl<'a> Newton<'a> {
    /// Starts from w = 0. `costs` multiply the rows' losses, and `bias_penalty` is 0 or 1.
    pub fn new(
        design: &'a Design<'a>,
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
            gauges: squares
                .iter()
                .map(|square| 1.0 / (square * total).max(f64::MIN_POSITIVE).max(total))
                .collect(),
            total_cost: total,
            planes: vec![0.0; design.width() * outputs],
            outputs: zeros(),
            slopes: zeros(),
            curvatures: zeros(),
            iterations: 0,
        })
    }

    /// ½‖w‖²
    pub fn penalty(&self) -> f64 {
        dot(&self.planes, &self.hessian.penalised(&self.planes)) / 2.0
    }

    /// Goes on until the gradient and the duality gap are small, and a whole step moves no training score by more
    /// than `tolerance`. Returns whether it got there.
    pub fn minimise(&mut self, loss: &impl Loss, tolerance: f64, job: &Job) -> Result<bool> {
        const MOST_ITERATIONS: i32 = 300;
        /// Rough directions zigzag near a hard margin, so after this many each is found more exactly.
        const ROUGH_ITERATIONS: i32 = 25;
        const DRIFT: f64 = 1e-3;
        let together = self.planes.len() / self.design.width();
        self.differentiate(loss, &vec![0.0; self.outputs.len()], 0.0, job)?;
        for turn in 0..MOST_ITERATIONS {
            self.iterations += 1;
            let mut gradient =
                self.design.gather(&nonzero_rows(&self.slopes, together), &self.slopes, job)?;
            add_scaled(&mut gradient, 1.0, &self.hessian.penalised(&self.planes));
            let size = gradient
                .iter()
                .zip(self.gauges.iter().cycle())
                .map(|(g, gauge)| g * g * gauge)
                .sum::<f64>()
                .sqrt();
            let share = size.sqrt().clamp(0.05, 0.2) * 0.8_f64.powi((turn - ROUGH_ITERATIONS).clamp(0, 60));
            let (direction, is_newtons) = self.hessian.direction(&self.curvatures, &gradient, share, job)?;
            let change = self.design.project(&direction, job)?;
            let (slope, reach) =
                (dot(&gradient, &direction), change.iter().fold(0.0, |most, x| x.abs().max(most)));
            if !(slope + reach).is_finite() {
                return Err(overflow());
            }
            let settled = reach <= tolerance
                && size <= tolerance
                && (is_newtons || size <= 1e-9 * tolerance)
                && self.relative_gap(&gradient) <= tolerance / 100.0
                && self.drift(&gradient) <= DRIFT;
            if slope >= 0.0 {
                return Ok(settled);
            }
            let length = self.search(loss, &direction, &change, slope, reach, job)?;
            add_scaled(&mut self.planes, length, &direction);
            add_scaled(&mut self.outputs, length, &change);
            if settled && length * reach <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The duality gap ½‖gradient‖², less what rounding explains, over an estimate of the objective. Where the
    /// losses dwarf the penalty, inexact steps can be short far from the optimum, and only this shows it.
    fn relative_gap(&self, gradient: &[f64]) -> f64 {
        let squares = self.beyond_rounding(gradient).map(|g| g * g).sum::<f64>();
        squares / (2.0 * self.penalty() + self.pull()).max(f64::MIN_POSITIVE)
    }

    /// How far scores could yet move along a direction that only the penalty resists. The weights of huge columns
    /// add next to nothing to the objective, so the gap does not show this.
    fn drift(&self, gradient: &[f64]) -> f64 {
        const STIFF: f64 = 1e9;
        if self.stiffness() < STIFF || !self.has_free_direction() {
            return 0.0;
        }
        self.beyond_rounding(gradient).zip(self.sizes().cycle()).map(|(g, size)| g * size).fold(0.0, f64::max)
    }

    /// Whether the penalty chooses among planes that fit alike, and yet some weight's is so lost in rounding that
    /// scores could be further than the `tolerance` from the optimum's. There is one output.
    pub fn is_blind(&self, tolerance: f64) -> bool {
        let noise = self.noise();
        let is_lost = |(size, weight): (f64, &f64)| {
            10.0 * noise * size > weight.abs() && noise * size * size > tolerance
        };
        self.has_free_direction() && self.sizes().zip(&self.planes).any(is_lost)
    }

    /// Whether the rows whose loss curves may be too few to hold the plane. On a hard margin their count says
    /// nothing, as they may repeat.
    fn has_free_direction(&self) -> bool {
        let together = self.planes.len() / self.design.width();
        nonzero_rows(&self.curvatures, together).len() < self.design.width()
            || self.pull() <= 1e-6 * self.curvatures.iter().sum::<f64>()
    }

    /// Σ cost·‖x‖², by which the losses' curvature can outweigh the penalty's.
    pub fn stiffness(&self) -> f64 {
        self.gauges.iter().map(|gauge| 1.0 / (gauge * self.total_cost)).sum()
    }

    fn pull(&self) -> f64 {
        self.slopes.iter().map(|slope| slope.abs()).sum()
    }

    /// Sums round, and so do the outputs that the slopes come from.
    fn noise(&self) -> f64 {
        // A row that rounding has put just outside the margin has no curvature.
        let one_row = self.total_cost / self.design.count() as f64;
        1e-12 * self.pull() + 2.0 * f64::EPSILON * self.curvatures.iter().sum::<f64>().max(one_row)
    }

    /// The root mean square of each column.
    fn sizes(&self) -> impl Iterator<Item = f64> + Clone {
        self.gauges.iter().map(|gauge| 1.0 / (self.total_cost * gauge.sqrt()))
    }

    /// Rounding in a weight's gradient is the noise times its column's size.
    fn beyond_rounding(&self, gradient: &[f64]) -> impl Iterator<Item = f64> {
        let noise = self.noise();
        gradient.iter().zip(self.sizes().cycle()).map(move |(g, size)| (g.abs() - noise * size).max(0.0))
    }

    /// A length at which the objective's slope along the direction is nearly 0: Newton's method in one
    /// variable, kept within a bracket. It leaves the rows' derivatives as they are there.
    fn search(
        &mut self,
        loss: &impl Loss,
        direction: &[f64],
        change: &[f64],
        first: f64,
        reach: f64,
        job: &Job,
    ) -> Result<f64> {
        let penalised = self.hessian.penalised(direction);
        let (offset, stiffness) = (dot(&self.planes, &penalised), dot(direction, &penalised));
        let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
        // Where no row has curvature, a direction is too long by the square of the columns' scale.
        const MOST_TURNS: usize = 1100;
        for _ in 0..MOST_TURNS {
            let [slope, curvature] = self.differentiate(loss, change, length, job)?;
            let slope = slope + offset + length * stiffness;
            if slope.abs() <= -0.05 * first {
                return Ok(length);
            }
            *if slope < 0.0 { &mut low } else { &mut high } = length;
            if low >= (1.0 - 1e-12) * high || high * reach < 1e-18 || low > 1e24 {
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
        let together = self.planes.len() / self.design.width();
        let step = 4096_usize.div_ceil(together);
        let pieces = self.slopes.chunks_mut(step * together).zip(self.curvatures.chunks_mut(step * together));
        let parts = job.map(pieces.enumerate(), |(piece, (slopes, curvatures))| {
            let own = piece * step * together..piece * step * together + slopes.len();
            let (mut moved, change) = (self.outputs[own.clone()].to_vec(), &change[own]);
            add_scaled(&mut moved, length, change);
            let rows = slopes.chunks_exact_mut(together).zip(curvatures.chunks_exact_mut(together));
            for ((at, outputs), (slopes, curvatures)) in
                (piece * step..).zip(moved.chunks_exact(together)).zip(rows)
            {
                loss.derivatives(at, outputs, slopes, curvatures);
            }
            moved.copy_from_slice(change);
            for (change, curvatures) in
                moved.chunks_exact_mut(together).zip(curvatures.chunks_exact(together))
            {
                bend(curvatures, change);
            }
            Ok([dot(slopes, change), dot(&moved, change)])
        })?;
        Ok([0, 1].map(|order| parts.iter().map(|part| part[order]).sum()))
    }
}
