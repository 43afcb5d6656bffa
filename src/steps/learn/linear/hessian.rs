//! Newton's equations (I + XᵀDX)·d = −gradient, solved by conjugate gradients.
//!
//! The preconditioner starts as the diagonal. Whenever the steps taken with it have cost as much as forming
//! XᵀDX would, that is formed in `f32` and factored, for each output. Its errors cost steps, never accuracy.

use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{CholeskyPreconditioner, DesignMatrix, add_scaled, conjugate_gradients};

pub struct Hessian<'a> {
    design: &'a DesignMatrix<'a>,
    outputs: usize,
    bias_penalty: f64,
    /// 1/√diagonal, for each weight.
    scales: Vec<f64>,
    /// The factor of each output's block, once scaled. Empty while the diagonal serves.
    factors: Vec<CholeskyPreconditioner>,
    /// Steps that a better preconditioner might have saved, since the last was made.
    wasted: f64,
}

/// Multiplies a change in a row's outputs by its loss's second derivatives. With one output, `curvatures` is
/// that. With more it is the softmax's c·p, which stands for c·(diag p − ppᵀ).
#[inline(always)]
pub fn apply_curvature(curvatures: &[f64], change: &mut [f64]) {
    if let [only] = change {
        return *only *= curvatures[0];
    }
    let weighted: f64 =
        curvatures.iter().zip(&*change).map(|(probability, change)| probability * change).sum();
    let mean = weighted / curvatures.iter().sum::<f64>();
    change
        .iter_mut()
        .zip(curvatures)
        .for_each(|(change, probability)| *change = probability * (*change - mean));
}

/// The rows that are not all 0, where each has `per_row` values.
pub fn nonzero_rows(values: &[f64], per_row: usize) -> Vec<usize> {
    let rows = values.chunks_exact(per_row).enumerate();
    rows.filter(|(_, own)| own.iter().any(|&value| value != 0.0)).map(|(at, _)| at).collect()
}

impl<'a> Hessian<'a> {
    pub fn new(design: &'a DesignMatrix<'a>, outputs: usize, bias_penalty: f64) -> Self {
        Self { design, outputs, bias_penalty, scales: Vec::new(), factors: Vec::new(), wasted: 0.0 }
    }

    /// The gradient of the penalty at `coefficients`.
    pub fn penalty_gradient(&self, coefficients: &[f64]) -> Vec<f64> {
        let (mut gradient, width) = (coefficients.to_vec(), self.design.width());
        gradient.chunks_exact_mut(width).for_each(|hyperplane| hyperplane[width - 1] *= self.bias_penalty);
        gradient
    }

    /// A direction of descent, and whether it cuts the equations' residual to `tolerance` times its initial size.
    pub fn direction(
        &mut self,
        curvatures: &[f64],
        gradient: &[f64],
        tolerance: f64,
        job: &Job,
    ) -> Result<(Vec<f64>, bool)> {
        const MAX_STEPS: usize = 1000;
        let (outputs, level) = (self.outputs, job.simd);
        let curved = nonzero_rows(curvatures, outputs);
        let factoring_cost = self.factoring_cost(curved.len());
        let is_refactored = self.wasted >= factoring_cost;
        if is_refactored || self.factors.is_empty() {
            self.update_preconditioner(&curved, curvatures, is_refactored, job)?;
        }
        let apply = |coefficients: &[f64]| {
            let apply_curvature = |at: usize, change: &mut [f64]| {
                apply_curvature(&curvatures[at * outputs..][..outputs], change)
            };
            let mut image = self.design.project_and_gather(&curved, coefficients, apply_curvature, job)?;
            add_scaled(&mut image, 1.0, &self.penalty_gradient(coefficients));
            Ok(image)
        };
        let max_steps = if is_refactored {
            MAX_STEPS
        } else {
            MAX_STEPS.min((factoring_cost - self.wasted + 2.0).min(1e9) as usize)
        };
        let negative_gradient = self.sum_to_zero(gradient.iter().map(|slope| -slope).collect());
        let found = conjugate_gradients(negative_gradient, tolerance, max_steps, apply, |residual| {
            self.precondition(level, residual)
        })?;
        self.wasted += if is_refactored { 0 } else { found.steps.saturating_sub(1) } as f64;
        Ok((found.x, found.converged))
    }

    pub fn can_be_factored(&self) -> bool {
        const MAX_CELLS: f64 = 6e6;
        self.outputs as f64 * (self.design.width() as f64).powi(2) <= MAX_CELLS
    }

    /// What the factors would cost, in steps of conjugate gradients over `count` rows.
    fn factoring_cost(&self, count: usize) -> f64 {
        let (count, width) = (count as f64, self.design.width() as f64);
        if !self.can_be_factored() {
            return f64::INFINITY;
        }
        let step = count * (self.design.stored_per_row() + 16.0) + 10.0 * width;
        (count * width * (1.5 + width / 150.0) + width * width * (20.0 + width / 30.0)) / step
    }

    fn update_preconditioner(
        &mut self,
        curved: &[usize],
        curvatures: &[f64],
        factored: bool,
        job: &Job,
    ) -> Result<()> {
        let (width, outputs) = (self.design.width(), self.outputs);
        let mut own = curvatures.to_vec();
        for row in own.chunks_exact_mut(outputs).filter(|_| outputs > 1) {
            let cost: f64 = row.iter().sum();
            row.iter_mut().for_each(|probability| *probability *= (1.0 - *probability / cost).max(1e-12));
        }
        let penalties = self.penalty_gradient(&vec![1.0; width * outputs]);
        self.scales = self.design.squares(curved, &own, job)?;
        for (scale, penalty) in self.scales.iter_mut().zip(&penalties) {
            *scale = (*scale + penalty).max(1e-200).sqrt().recip();
        }
        if !factored {
            return Ok(());
        }
        let factors = job.map(self.scales.chunks(width).enumerate(), |(output, scales)| {
            let mut gram =
                self.design.approximate_gram(curved, |at| own[at * outputs + output], scales, job)?;
            (0..width).for_each(|at| gram[(at, at)] += penalties[at] * scales[at] * scales[at]);
            Ok(CholeskyPreconditioner::new(&gram))
        })?;
        (self.factors, self.wasted) = (factors.into_iter().collect::<Option<_>>().unwrap_or_default(), 0.0);
        Ok(())
    }

    fn precondition(&self, level: SimdLevel, residual: &[f64]) -> Vec<f64> {
        let mut solution: Vec<f64> = residual.iter().zip(&self.scales).map(|(x, scale)| x * scale).collect();
        for (factor, block) in self.factors.iter().zip(solution.chunks_exact_mut(self.design.width())) {
            factor.solve(level, block);
        }
        solution.iter_mut().zip(&self.scales).for_each(|(x, scale)| *x *= scale);
        self.sum_to_zero(solution)
    }

    /// Adding one vector to every class's coefficients changes no softmax, and at the optimum the vectors sum to 0.
    /// Staying there avoids directions that have hardly any curvature.
    fn sum_to_zero(&self, mut coefficients: Vec<f64>) -> Vec<f64> {
        if self.outputs > 1 {
            let mut mean = vec![0.0; self.design.width()];
            coefficients
                .chunks_exact(mean.len())
                .for_each(|hyperplane| add_scaled(&mut mean, 1.0 / self.outputs as f64, hyperplane));
            coefficients
                .chunks_exact_mut(mean.len())
                .for_each(|hyperplane| add_scaled(hyperplane, -1.0, &mean));
        }
        coefficients
    }
}
