//! Newton's equations (I + XᵀDX)·d = −gradient, solved by conjugate gradients.
//!
//! The preconditioner starts as the diagonal. Whenever the steps taken with it have cost as much as forming
//! XᵀDX would, that is formed in `f32` and factored, for each output. Its errors cost steps, never accuracy.

use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{Design, Factor, add_scaled, conjugate_gradients};

pub struct Hessian<'a> {
    design: &'a Design<'a>,
    outputs: usize,
    bias_penalty: f64,
    /// 1/√diagonal, for each weight.
    scales: Vec<f64>,
    /// Of each output's block, once scaled. Empty while the diagonal serves.
    factors: Vec<Factor>,
    /// Steps that a better preconditioner might have saved, since the last was made.
    wasted: f64,
}

/// Multiplies a change in a row's outputs by its loss's second derivatives. With one output, `curvatures` is
/// that. With more it is the softmax's c·p, which stands for c·(diag p − ppᵀ).
#[inline(always)]
pub fn bend(curvatures: &[f64], change: &mut [f64]) {
    if let [only] = change {
        return *only *= curvatures[0];
    }
    let weighted: f64 = curvatures.iter().zip(&*change).map(|(share, change)| share * change).sum();
    let mean = weighted / curvatures.iter().sum::<f64>();
    change.iter_mut().zip(curvatures).for_each(|(change, share)| *change = share * (*change - mean));
}

/// The rows that have a value other than 0 among their `together`.
pub fn nonzero_rows(values: &[f64], together: usize) -> Vec<usize> {
    let rows = values.chunks_exact(together).enumerate();
    rows.filter(|(_, own)| own.iter().any(|&value| value != 0.0)).map(|(at, _)| at).collect()
}

impl<'a> Hessian<'a> {
    pub fn new(design: &'a Design<'a>, outputs: usize, bias_penalty: f64) -> Self {
        Self { design, outputs, bias_penalty, scales: Vec::new(), factors: Vec::new(), wasted: 0.0 }
    }

    /// The gradient of the penalty at `planes`.
    pub fn penalised(&self, planes: &[f64]) -> Vec<f64> {
        let (mut gradient, width) = (planes.to_vec(), self.design.width());
        gradient.chunks_exact_mut(width).for_each(|plane| plane[width - 1] *= self.bias_penalty);
        gradient
    }

    /// A direction of descent, and whether it leaves no more than `share` of the equations' residual.
    pub fn direction(
        &mut self,
        curvatures: &[f64],
        gradient: &[f64],
        share: f64,
        job: &Job,
    ) -> Result<(Vec<f64>, bool)> {
        const MOST_STEPS: usize = 1000;
        let (outputs, level) = (self.outputs, job.simd);
        let curved = nonzero_rows(curvatures, outputs);
        let price = self.price(curved.len());
        let is_renewed = self.wasted >= price;
        if is_renewed || self.factors.is_empty() {
            self.renew(&curved, curvatures, is_renewed, job)?;
        }
        let apply = |planes: &[f64]| {
            let bend = |at: usize, change: &mut [f64]| bend(&curvatures[at * outputs..][..outputs], change);
            let mut image = self.design.there_and_back(&curved, planes, bend, job)?;
            add_scaled(&mut image, 1.0, &self.penalised(planes));
            Ok(image)
        };
        let most_steps = if is_renewed {
            MOST_STEPS
        } else {
            MOST_STEPS.min((price - self.wasted + 2.0).min(1e9) as usize)
        };
        let downhill = self.balanced(gradient.iter().map(|slope| -slope).collect());
        let found = conjugate_gradients(downhill, share, most_steps, apply, |residual| {
            self.precondition(level, residual)
        })?;
        self.wasted += if is_renewed { 0 } else { found.steps.saturating_sub(1) } as f64;
        Ok((found.x, found.reached))
    }

    /// What the factors would cost, in steps of conjugate gradients over `count` rows.
    fn price(&self, count: usize) -> f64 {
        const MOST_CELLS: f64 = 6e6;
        let (count, width) = (count as f64, self.design.width() as f64);
        if self.outputs as f64 * width * width > MOST_CELLS {
            return f64::INFINITY;
        }
        let step = count * (self.design.stored_a_row() + 16.0) + 10.0 * width;
        (count * width * (1.5 + width / 150.0) + width * width * (20.0 + width / 30.0)) / step
    }

    fn renew(&mut self, curved: &[usize], curvatures: &[f64], factored: bool, job: &Job) -> Result<()> {
        let (width, outputs) = (self.design.width(), self.outputs);
        let mut own = curvatures.to_vec();
        for row in own.chunks_exact_mut(outputs).filter(|_| outputs > 1) {
            let cost: f64 = row.iter().sum();
            row.iter_mut().for_each(|share| *share *= (1.0 - *share / cost).max(1e-12));
        }
        let penalties = self.penalised(&vec![1.0; width * outputs]);
        self.scales = self.design.squares(curved, &own, job)?;
        for (scale, penalty) in self.scales.iter_mut().zip(&penalties) {
            *scale = (*scale + penalty).max(1e-200).sqrt().recip();
        }
        if !factored {
            return Ok(());
        }
        let factors = job.map(self.scales.chunks(width).enumerate(), |(output, scales)| {
            let mut gram = self.design.rough_gram(curved, |at| own[at * outputs + output], scales, job)?;
            (0..width).for_each(|at| gram[(at, at)] += penalties[at] * scales[at] * scales[at]);
            Ok(Factor::new(&gram))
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
        self.balanced(solution)
    }

    /// Adding one plane to every class changes no softmax, and at the optimum the planes sum to 0. Staying
    /// there avoids directions that have hardly any curvature.
    fn balanced(&self, mut planes: Vec<f64>) -> Vec<f64> {
        if self.outputs > 1 {
            let mut mean = vec![0.0; self.design.width()];
            planes
                .chunks_exact(mean.len())
                .for_each(|plane| add_scaled(&mut mean, 1.0 / self.outputs as f64, plane));
            planes.chunks_exact_mut(mean.len()).for_each(|plane| add_scaled(plane, -1.0, &mean));
        }
        planes
    }
}
