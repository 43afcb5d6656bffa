//! Newton's equations (I + XᵀDX)·d = −gradient, solved by preconditioned conjugate gradients.
//!
//! The preconditioner starts as the diagonal. Whenever the steps taken with it have cost as much as forming
//! XᵀDX would, that is formed in `f32` and factored, for each output.
//!
//! With one output the matrix is kept, and brought up to date from only the rows whose curvature has changed much. All
//! its eigenvalues are then about right, so unless rounding spoils it, the factor gives the direction without any step.

use faer::Mat;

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
    kept: Option<KeptHessian>,
}

/// The upper triangle of the scaled matrix, and the curvature with which each row is in it.
struct KeptHessian {
    matrix: Mat<f64>,
    curvatures: Vec<f64>,
}

impl KeptHessian {
    /// The rows whose curvature has changed by more than this `fraction`.
    fn stale_rows(&self, curvatures: &[f64], fraction: f64) -> Vec<usize> {
        let pairs = self.curvatures.iter().zip(curvatures).enumerate();
        pairs
            .filter(|(_, (old, new))| (*new - *old).abs() > fraction * old.max(**new))
            .map(|(at, _)| at)
            .collect()
    }

    /// The `scales` change so that the terms of each diagonal entry, added or removed, have a total size of 1.
    fn update(
        &mut self,
        design: &DesignMatrix,
        stale: &[usize],
        curvatures: &[f64],
        scales: &mut [f64],
        job: &Job,
    ) -> Result<()> {
        let change = |at: usize| curvatures[at] - self.curvatures[at];
        let sizes = design.add_to_gram(&mut self.matrix, stale, change, scales, job)?;
        stale.iter().for_each(|&at| self.curvatures[at] = curvatures[at]);
        let factors: Vec<f64> = sizes.iter().map(|size| (1.0 + size).sqrt().recip()).collect();
        for (at, (scale, factor)) in scales.iter_mut().zip(&factors).enumerate() {
            let column = self.matrix.col_as_slice_mut(at).iter_mut().zip(&factors[..=at]);
            column.for_each(|(entry, other)| *entry *= factor * other);
            *scale *= factor;
        }
        Ok(())
    }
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
    let (mut rows, mut count) = (vec![0; values.len() / per_row], 0);
    for (at, own) in values.chunks_exact(per_row).enumerate() {
        rows[count] = at;
        count += usize::from(own[0] != 0.0 || own[1..].iter().any(|&value| value != 0.0));
    }
    rows.truncate(count);
    rows
}

impl<'a> Hessian<'a> {
    pub fn new(design: &'a DesignMatrix<'a>, outputs: usize, bias_penalty: f64) -> Self {
        Self {
            design,
            outputs,
            bias_penalty,
            scales: Vec::new(),
            factors: Vec::new(),
            wasted: 0.0,
            kept: None,
        }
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
        let negative_gradient = self.sum_to_zero(gradient.iter().map(|slope| -slope).collect());
        let steps_before_factoring = self.prepare(&curved, curvatures, tolerance, job)?;
        if let (None, Some(_), [factor]) = (steps_before_factoring, &self.kept, &self.factors[..]) {
            let scaled: Vec<f64> = gradient.iter().zip(&self.scales).map(|(x, scale)| x * scale).collect();
            if factor.relative_residual(level, &scaled) <= tolerance {
                return Ok((self.precondition(level, &negative_gradient), true));
            }
            self.kept = None;
        }
        let apply = |coefficients: &[f64]| {
            let apply_curvature = |at: usize, change: &mut [f64]| {
                apply_curvature(&curvatures[at * outputs..][..outputs], change)
            };
            let mut image = self.design.project_and_gather(&curved, coefficients, apply_curvature, job)?;
            add_scaled(&mut image, 1.0, &self.penalty_gradient(coefficients));
            Ok(image)
        };
        let max_steps =
            steps_before_factoring.map_or(MAX_STEPS, |steps| MAX_STEPS.min((steps + 2.0) as usize));
        let found = conjugate_gradients(negative_gradient, tolerance, max_steps, apply, |residual| {
            self.precondition(level, residual)
        })?;
        self.wasted += steps_before_factoring.map_or(0, |_| found.steps.saturating_sub(1)) as f64;
        Ok((found.x, found.converged))
    }

    /// Brings the factors up to date if that is worth its cost. Otherwise it returns after how many more steps it would be.
    fn prepare(
        &mut self,
        curved: &[usize],
        curvatures: &[f64],
        tolerance: f64,
        job: &Job,
    ) -> Result<Option<f64>> {
        /// The steps that a direction would take even from an old factor.
        const USUAL_STEPS: f64 = 3.0;
        // Rows err both ways and most by far less than the limit, so the whole errs by about a third of it.
        let stale = self.kept.as_ref().map(|kept| kept.stale_rows(curvatures, (3.0 * tolerance).min(0.4)));
        if stale.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let saves_all_steps = stale.is_some() || (self.outputs == 1 && self.factors.is_empty());
        let stale = stale.filter(|stale| 4 * stale.len() < 3 * curved.len());
        let cost = self.factoring_cost(stale.as_deref().unwrap_or(curved).len(), curved.len());
        let shortfall = cost - self.wasted - if saves_all_steps { USUAL_STEPS } else { 0.0 };
        if shortfall > 0.0 {
            if self.factors.is_empty() {
                self.form(curved, curvatures, false, job)?;
            }
            return Ok(Some(cost - self.wasted));
        }
        self.factors.clear();
        if let Some((kept, stale)) = self.kept.as_mut().zip(stale) {
            kept.update(self.design, &stale, curvatures, &mut self.scales, job)?;
            self.factors.extend(CholeskyPreconditioner::new(&kept.matrix));
        }
        if self.factors.is_empty() {
            self.form(curved, curvatures, true, job)?;
        }
        self.wasted = 0.0;
        Ok(None)
    }

    pub fn can_be_factored(&self) -> bool {
        const MAX_CELLS: f64 = 6e6;
        self.outputs as f64 * (self.design.width() as f64).powi(2) <= MAX_CELLS
    }

    /// What summing `count` rows and factoring would cost, in steps of conjugate gradients over the `curved` rows.
    fn factoring_cost(&self, count: usize, curved: usize) -> f64 {
        let (count, width) = (count as f64, self.design.width() as f64);
        if !self.can_be_factored() {
            return f64::INFINITY;
        }
        let step = curved as f64 * (self.design.stored_per_row() + 16.0) + 10.0 * width;
        (count * width * (1.5 + width / 150.0) + width * width * (20.0 + width / 30.0)) / step
    }

    /// The scales, and the factors if it is to be `factored`.
    fn form(&mut self, curved: &[usize], curvatures: &[f64], factored: bool, job: &Job) -> Result<()> {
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
        self.kept = None;
        if !factored {
            return Ok(());
        }
        let blocks = job.map(self.scales.chunks(width).enumerate(), |(output, scales)| {
            job.check_memory((8 * width * width) as f64, "the Hessian")?;
            let mut matrix = Mat::zeros(width, width);
            self.design.add_to_gram(&mut matrix, curved, |at| own[at * outputs + output], scales, job)?;
            (0..width).for_each(|at| matrix[(at, at)] += penalties[at] * scales[at] * scales[at]);
            Ok(CholeskyPreconditioner::new(&matrix).map(|factor| (factor, (outputs == 1).then_some(matrix))))
        })?;
        let (factors, mut matrices): (_, Vec<_>) =
            blocks.into_iter().collect::<Option<_>>().unwrap_or_default();
        self.kept = matrices.pop().flatten().map(|matrix| KeptHessian { matrix, curvatures: own });
        self.factors = factors;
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
