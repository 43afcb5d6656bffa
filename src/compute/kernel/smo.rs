//! Sequential minimal optimisation of a small problem, in two SIMD passes per step:
//!
//! ```text
//! maximise  rᵀδ − ½ δᵀKδ   subject to  Σδᵢ = 0,  lowerᵢ ≤ βᵢ + δᵢ ≤ upperᵢ
//! ```
//!
//! Each step raises the βᵢ of largest residual rᵢ and lowers the βⱼ that then gains most,
//! (rᵢ − rⱼ)²/(Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ): the second-order rule of Fan, Chen and Lin (2005).

use pulp::Simd;

use super::{KernelCache, padded};
use crate::base::{Job, Result};
use crate::compute::simd::{AlignedBuffer, Lanes, Real, SimdRoutine};

/// Stands in for a curvature that is zero (equal rows) or negative (an indefinite kernel). It shrinks
/// with the kernel's values, so that tiny units do not slow the steps.
const MIN_CURVATURE: f64 = 1e-12;

/// How many vectors are compared between updates of the running maximum.
const GROUP: usize = 4;

/// The over-relaxation factor: a step's length as a multiple of the optimum for its own pair. Among many variables,
/// overshooting saves a sixth of the steps. Among few, exact steps often end at the exact solution.
fn relaxation(variables: usize) -> f64 {
    if variables < 200 { 1.0 } else { 1.25 }
}

/// The range of one variable.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

/// Moves `beta` until the largest KKT violation is under `gap`, or for `max_steps`. Takes at least one step if there
/// is one, and returns how many. `rows` must be resident.
pub fn smo<T: Real>(
    rows: &mut KernelCache<T>,
    beta: &mut [f64],
    bounds: &[Bounds],
    residuals: impl Iterator<Item = f64>,
    gap: f64,
    max_steps: usize,
    job: &Job,
) -> Result<usize> {
    let len = padded(beta.len());
    let mut memory = AlignedBuffer::zeroed(5 * len)?;
    let mut arrays = memory.chunks_exact_mut(len);
    let [residual, diagonal, may_rise, may_fall, keys] =
        std::array::from_fn(|_| arrays.next().unwrap_or_default());
    let largest_value = (0..beta.len()).map(|i| rows.diagonal(i).abs()).fold(0.0, f64::max);
    let min_curvature = MIN_CURVATURE * if largest_value > 1e-200 { largest_value.min(1.0) } else { 1.0 };
    let mut state = SmoState { residual, diagonal, may_rise, may_fall, keys, min_curvature };
    state.may_rise.fill(T::of(f64::NEG_INFINITY));
    state.may_fall.fill(T::of(f64::INFINITY));
    for (i, residual) in residuals.take(beta.len()).enumerate() {
        state.residual[i] = T::of(residual);
        state.diagonal[i] = T::of(rows.diagonal(i));
        state.mark(i, beta[i], bounds[i]);
    }
    rows.level().run(Smo { state, rows, beta, bounds, gap, max_steps, job })
}

/// `may_rise` is 0 or −∞, and `may_fall` 0 or +∞: adding one to a residual excludes that variable from selection.
struct SmoState<'a, T> {
    residual: &'a mut [T],
    diagonal: &'a mut [T],
    may_rise: &'a mut [T],
    may_fall: &'a mut [T],
    /// What the last pass compared.
    keys: &'a mut [T],
    min_curvature: f64,
}

struct Smo<'a, 'rows, T> {
    state: SmoState<'a, T>,
    rows: &'a mut KernelCache<'rows, T>,
    beta: &'a mut [f64],
    bounds: &'a [Bounds],
    gap: f64,
    max_steps: usize,
    job: &'a Job<'a>,
}

impl<T: Real> SimdRoutine for Smo<'_, '_, T> {
    type Output = Result<usize>;

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<usize> {
        let Self { mut state, rows, beta, bounds, gap, max_steps, job } = self;
        let zeros = vec![T::of(0.0); state.keys.len()];
        let mut highest = state.update(simd, 0.0, &zeros, &zeros);
        let relaxation = relaxation(beta.len());
        for steps in 0..max_steps {
            let Some(i) = highest else { return Ok(steps) };
            state.fetch(rows, i, job)?;
            let (second_variable, max_violation) = state.second_variable(simd, i, rows.resident(i)?);
            let Some(j) = second_variable.filter(|_| steps == 0 || max_violation >= gap) else {
                return Ok(steps);
            };
            state.fetch(rows, j, job)?;
            let (row_i, row_j) = (rows.resident(i)?, rows.resident(j)?);

            let curvature = state.diagonal[i].into() + state.diagonal[j].into() - 2.0 * row_i[j].into();
            let best =
                (state.residual[i].into() - state.residual[j].into()) / curvature.max(state.min_curvature);
            let (max_rise, max_fall) = (bounds[i].upper - beta[i], beta[j] - bounds[j].lower);
            let step = (relaxation * best).min(max_rise).min(max_fall);
            // A variable that reaches its bound must equal it exactly.
            beta[i] = if step == max_rise { bounds[i].upper } else { bounds[i].upper.min(beta[i] + step) };
            beta[j] = if step == max_fall { bounds[j].lower } else { bounds[j].lower.max(beta[j] - step) };
            state.mark(i, beta[i], bounds[i]);
            state.mark(j, beta[j], bounds[j]);
            highest = state.update(simd, step, row_i, row_j);
        }
        Ok(max_steps)
    }
}

impl<T: Real> SmoState<'_, T> {
    #[inline(always)]
    fn mark(&mut self, i: usize, beta: f64, bounds: Bounds) {
        self.may_rise[i] = T::of(if beta < bounds.upper { 0.0 } else { f64::NEG_INFINITY });
        self.may_fall[i] = T::of(if beta > bounds.lower { 0.0 } else { f64::INFINITY });
    }

    /// r −= step·(Kᵢ − Kⱼ). Returns the variable of largest residual that may rise.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, step: f64, row_i: &[T], row_j: &[T]) -> Option<usize> {
        let (groups, load) = (Lanes::<S, T>::groups::<GROUP>, Lanes::<S, T>::load);
        let step = Lanes::all(simd, step);
        let mut arg_max = ArgMax::above(simd, f64::NEG_INFINITY);
        let inputs = groups(row_i).iter().zip(groups(row_j)).zip(groups(self.may_rise));
        let residuals = Lanes::<S, T>::groups_mut::<GROUP>(self.residual).iter_mut();
        let outputs = residuals.zip(Lanes::<S, T>::groups_mut::<GROUP>(self.keys));
        for (((row_i, row_j), may_rise), (residuals, keys)) in inputs.zip(outputs) {
            for v in 0..GROUP {
                let residual =
                    step.mul_add(load(simd, &row_j[v]) - load(simd, &row_i[v]), load(simd, &residuals[v]));
                residuals[v] = residual.raw;
                keys[v] = (residual + load(simd, &may_rise[v])).raw;
            }
            arg_max.observe(keys);
        }
        arg_max.position(self.keys)
    }

    /// The j whose decrease gains most when paired with an increase of `i`, and the largest violation of any pair with
    /// `i`.
    #[inline(always)]
    fn second_variable<S: Simd>(&mut self, simd: S, i: usize, row_i: &[T]) -> (Option<usize>, f64) {
        let (groups, load) = (Lanes::<S, T>::groups::<GROUP>, Lanes::<S, T>::load);
        let (residual_i, diagonal_i) =
            (Lanes::splat(simd, self.residual[i]), Lanes::splat(simd, self.diagonal[i]));
        let (zero, floor) = (Lanes::all(simd, 0.0), Lanes::all(simd, self.min_curvature));
        let (mut arg_max, mut max_violation) = (ArgMax::above(simd, 0.0), [zero; GROUP]);
        let inputs = groups(self.residual)
            .iter()
            .zip(groups(self.may_fall))
            .zip(groups(self.diagonal))
            .zip(groups(row_i));
        for ((((residuals, may_fall), diagonal), row_i), keys) in
            inputs.zip(Lanes::<S, T>::groups_mut::<GROUP>(self.keys))
        {
            for v in 0..GROUP {
                let gap = (residual_i - (load(simd, &residuals[v]) + load(simd, &may_fall[v]))).max(zero);
                let curvature = load(simd, &row_i[v])
                    .mul_add(Lanes::all(simd, -2.0), diagonal_i + load(simd, &diagonal[v]));
                max_violation[v] = max_violation[v].max(gap);
                keys[v] = (gap * gap / curvature.max(floor)).raw;
            }
            arg_max.observe(keys);
        }
        (
            arg_max.position(self.keys),
            max_violation[0]
                .max(max_violation[1])
                .max(max_violation[2].max(max_violation[3]))
                .largest()
                .into(),
        )
    }

    #[inline(always)]
    fn fetch(&self, rows: &mut KernelCache<T>, row: usize, job: &Job) -> Result<()> {
        if rows.stored(row).is_some() { Ok(()) } else { self.fetch_with_likely_next(rows, row, job) }
    }

    /// Stores `row`, and fills its tile with the worst violators at both ends, which will soon be wanted.
    #[inline(never)]
    fn fetch_with_likely_next(&self, rows: &mut KernelCache<T>, row: usize, job: &Job) -> Result<()> {
        const SCAN: usize = 32;
        job.checkpoint()?;
        let mut batch = vec![row];
        if rows.batch_size() > 1 && rows.inherited(row).is_none() {
            let ends = [(&*self.may_rise, 1.0), (&*self.may_fall, -1.0)];
            for ((allowed, sign), count) in
                ends.into_iter().zip([rows.batch_size() / 2, rows.batch_size() / 2 - 1])
            {
                let mut worst = vec![(f64::NEG_INFINITY, row); count];
                let key = |residual: T, allowed: T| sign * (residual + allowed).into();
                let chunks = self.residual.as_chunks::<SCAN>().0.iter().zip(allowed.as_chunks::<SCAN>().0);
                rows.level().vectorized(
                    #[inline(always)]
                    || {
                        for (first, (residuals, allowed)) in (0..).step_by(SCAN).zip(chunks) {
                            let (bar, mut passing) = (worst[count - 1].0, 0_u64);
                            for at in 0..SCAN {
                                passing |= u64::from(key(residuals[at], allowed[at]) > bar) << at;
                            }
                            while let at @ ..SCAN = passing.trailing_zeros() as usize {
                                passing &= passing - 1;
                                let (i, key) = (first + at, key(residuals[at], allowed[at]));
                                if key > worst[count - 1].0
                                    && rows.stored(i).is_none()
                                    && rows.inherited(i).is_none()
                                    && !batch.contains(&i)
                                {
                                    worst.pop();
                                    worst.insert(worst.partition_point(|entry| entry.0 >= key), (key, i));
                                }
                            }
                        }
                    },
                );
                batch.extend(worst.into_iter().map(|(_, i)| i).filter(|&i| i != row));
            }
        }
        rows.store(&batch, job)
    }
}

/// The largest key so far in each lane, and the group that it came from. The earliest wins a tie.
struct ArgMax<S: Simd, T: Real> {
    floor: T,
    key: Lanes<S, T>,
    /// Groups count down from 0, so that the earliest is the largest.
    group: Lanes<S, T>,
    next_group: Lanes<S, T>,
}

impl<S: Simd, T: Real> ArgMax<S, T> {
    #[inline(always)]
    fn above(simd: S, floor: f64) -> Self {
        let zero = Lanes::all(simd, 0.0);
        Self { floor: T::of(floor), key: Lanes::all(simd, floor), group: zero, next_group: zero }
    }

    #[inline(always)]
    fn observe(&mut self, [a, b, c, d]: &[T::Vector<S>; GROUP]) {
        let (simd, load) = (self.key.simd, Lanes::<S, T>::load);
        let key = load(simd, a).max(load(simd, b)).max(load(simd, c).max(load(simd, d)));
        self.group = key.if_above(self.key, self.next_group, self.group);
        self.key = self.key.max(key);
        self.next_group = self.next_group - Lanes::all(simd, 1.0);
    }

    #[inline(always)]
    fn position(&self, keys: &[T]) -> Option<usize> {
        let (simd, best) = (self.key.simd, self.key.largest());
        let nowhere = Lanes::all(simd, f64::NEG_INFINITY);
        let group: f64 = Lanes::splat(simd, best).if_above(self.key, nowhere, self.group).largest().into();
        let width = GROUP * Lanes::<S, T>::COUNT;
        let start = -group as usize * width;
        let matches = keys.get(start..start + width)?.iter().enumerate();
        let found = matches.fold(
            0_u64,
            #[inline(always)]
            |found, (at, &key)| found | u64::from(key == best) << at,
        );
        (best > self.floor && found != 0).then_some(start + found.trailing_zeros() as usize)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::{Context, SimdLevel};
    use crate::compute::kernel::{Kernel, KernelPoints, KernelSpace};
    use crate::compute::linalg::{Centre, Rows};
    use crate::compute::testing;

    fn reference_smo(gram: &[Vec<f64>], bounds: &[Bounds], mut residual: Vec<f64>, steps: usize) -> Vec<f64> {
        let mut beta = vec![0.0; bounds.len()];
        let first_largest =
            |keys: Vec<(usize, f64)>| keys.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        for _ in 0..steps {
            let rising = (0..beta.len()).filter(|&i| beta[i] < bounds[i].upper);
            let (i, top) = first_largest(rising.map(|i| (i, residual[i])).collect()).unwrap();
            let curvature = |j: usize| gram[i][i] + gram[j][j] - 2.0 * gram[i][j];
            let falling = (0..beta.len()).filter(|&j| beta[j] > bounds[j].lower && residual[j] < top);
            let (j, _) =
                first_largest(falling.map(|j| (j, (top - residual[j]).powi(2) / curvature(j))).collect())
                    .unwrap();
            let step = (relaxation(beta.len()) * ((top - residual[j]) / curvature(j)))
                .min(bounds[i].upper - beta[i])
                .min(beta[j] - bounds[j].lower);
            (beta[i], beta[j]) = (beta[i] + step, beta[j] - step);
            residual.iter_mut().enumerate().for_each(|(k, r)| *r -= step * (gram[i][k] - gram[j][k]));
        }
        beta
    }

    fn takes_the_reference_steps<T: Real>(tolerance: f64) {
        const STEPS: usize = 12;
        let mut random = testing::random(4);
        for (size, dimensions) in [(40, 3), (64, 20), (150, 40), (301, 300)] {
            let matrix = Rows::from(testing::matrix(&mut random, size, dimensions));
            let space = KernelSpace::new(
                Kernel::Rbf { gamma: 1.0 / dimensions as f64 },
                Centre::origin(dimensions, false),
            );
            let value = |i, j| space.kernel.reference(matrix.row(i), matrix.row(j));
            let gram: Vec<Vec<f64>> = (0..size).map(|i| (0..size).map(|j| value(i, j)).collect()).collect();
            let signs: Vec<f64> =
                (0..size).map(|_| if random.random_bool(0.4) { 1.0 } else { -1.0 }).collect();
            let bounds: Vec<_> = signs
                .iter()
                .map(|y| Bounds { lower: (2.0 * y).min(0.0), upper: (2.0 * y).max(0.0) })
                .collect();
            let reference = reference_smo(&gram, &bounds, signs.clone(), STEPS);
            for level in SimdLevel::all() {
                let mut beta = vec![0.0; size];
                let steps = Context::testing(1, |job| {
                    let all: Vec<usize> = (0..size).collect();
                    let points = KernelPoints::<T>::new(&space, &matrix, &all, job)?;
                    let mut arena = AlignedBuffer::zeroed(KernelCache::<T>::arena_len(size, 0))?;
                    let mut rows = KernelCache::new(level, &points, all, &mut arena, job)?;
                    smo(&mut rows, &mut beta, &bounds, signs.iter().copied(), 0.0, STEPS, job)
                });
                assert_eq!(steps, STEPS);
                assert!(
                    beta.iter().zip(&reference).all(|(a, b)| (a - b).abs() < tolerance),
                    "{size} {}",
                    level.name()
                );
            }
        }
    }

    #[test]
    fn both_precisions_take_the_same_steps_as_the_scalar_reference() {
        takes_the_reference_steps::<f32>(1e-4);
        takes_the_reference_steps::<f64>(1e-12);
    }
}
