//! Sequential minimal optimisation of a small problem, in two SIMD passes a step:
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
use crate::compute::simd::{Buffer, Lanes, Real, Routine};

/// Stands in for a curvature that is zero (equal rows) or negative (an indefinite kernel). It shrinks
/// with the kernel's values, so that tiny units do not slow the steps.
const LEAST_CURVATURE: f64 = 1e-12;

/// Vectors between two looks at whether there is a new leader.
const GROUP: usize = 4;

/// How far a step goes, as a multiple of the best for its own pair. Among many variables, going past that saves a
/// sixth of the steps. Among few, exact steps often end at the exact solution.
fn reach(variables: usize) -> f64 {
    if variables < 200 { 1.0 } else { 1.25 }
}

/// The range of one variable.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

/// Moves `beta` until no two residuals that could be evened out differ by `gap`, or for `most_steps`.
/// Takes at least one step if there is one, and returns how many. `rows` must be resident.
pub fn smo<T: Real>(
    rows: &mut KernelCache<T>,
    beta: &mut [f64],
    bounds: &[Bounds],
    residuals: impl Iterator<Item = f64>,
    gap: f64,
    most_steps: usize,
    job: &Job,
) -> Result<usize> {
    let len = padded(beta.len());
    let mut memory = Buffer::zeroed(5 * len)?;
    let mut arrays = memory.chunks_exact_mut(len);
    let [residual, diagonal, may_rise, may_fall, keys] =
        std::array::from_fn(|_| arrays.next().unwrap_or_default());
    let largest_value = (0..beta.len()).map(|i| rows.diagonal(i).abs()).fold(0.0, f64::max);
    let least_curvature = LEAST_CURVATURE * if largest_value > 1e-200 { largest_value.min(1.0) } else { 1.0 };
    let mut state = State { residual, diagonal, may_rise, may_fall, keys, least_curvature };
    state.may_rise.fill(T::of(f64::NEG_INFINITY));
    state.may_fall.fill(T::of(f64::INFINITY));
    for (i, residual) in residuals.take(beta.len()).enumerate() {
        state.residual[i] = T::of(residual);
        state.diagonal[i] = T::of(rows.diagonal(i));
        state.mark(i, beta[i], bounds[i]);
    }
    rows.level().run(Smo { state, rows, beta, bounds, gap, most_steps, job })
}

/// `may_rise` is 0 or −∞, and `may_fall` 0 or +∞: adding one to a residual puts it out of the running.
struct State<'a, T> {
    residual: &'a mut [T],
    diagonal: &'a mut [T],
    may_rise: &'a mut [T],
    may_fall: &'a mut [T],
    /// What the last pass compared.
    keys: &'a mut [T],
    least_curvature: f64,
}

struct Smo<'a, 'rows, T> {
    state: State<'a, T>,
    rows: &'a mut KernelCache<'rows, T>,
    beta: &'a mut [f64],
    bounds: &'a [Bounds],
    gap: f64,
    most_steps: usize,
    job: &'a Job<'a>,
}

impl<T: Real> Routine for Smo<'_, '_, T> {
    type Output = Result<usize>;

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<usize> {
        let Self { mut state, rows, beta, bounds, gap, most_steps, job } = self;
        let zeros = vec![T::of(0.0); state.keys.len()];
        let mut highest = state.update(simd, 0.0, &zeros, &zeros);
        let reach = reach(beta.len());
        for steps in 0..most_steps {
            let Some(i) = highest else { return Ok(steps) };
            state.fetch(rows, i, job)?;
            let (partner, widest) = state.partner(simd, i, rows.resident(i)?);
            let Some(j) = partner.filter(|_| steps == 0 || widest >= gap) else { return Ok(steps) };
            state.fetch(rows, j, job)?;
            let (row_i, row_j) = (rows.resident(i)?, rows.resident(j)?);

            let curvature = state.diagonal[i].into() + state.diagonal[j].into() - 2.0 * row_i[j].into();
            let best =
                (state.residual[i].into() - state.residual[j].into()) / curvature.max(state.least_curvature);
            let (headroom, legroom) = (bounds[i].upper - beta[i], beta[j] - bounds[j].lower);
            let step = (reach * best).min(headroom).min(legroom);
            // A variable that reaches its bound must equal it exactly.
            beta[i] = if step == headroom { bounds[i].upper } else { bounds[i].upper.min(beta[i] + step) };
            beta[j] = if step == legroom { bounds[j].lower } else { bounds[j].lower.max(beta[j] - step) };
            state.mark(i, beta[i], bounds[i]);
            state.mark(j, beta[j], bounds[j]);
            highest = state.update(simd, step, row_i, row_j);
        }
        Ok(most_steps)
    }
}

impl<T: Real> State<'_, T> {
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
        let mut leader = Leader::above(simd, f64::NEG_INFINITY);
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
            leader.see(keys);
        }
        leader.position(self.keys)
    }

    /// The variable whose fall gains most beside the rise of `i`, and the widest gap to any that may fall.
    #[inline(always)]
    fn partner<S: Simd>(&mut self, simd: S, i: usize, row_i: &[T]) -> (Option<usize>, f64) {
        let (groups, load) = (Lanes::<S, T>::groups::<GROUP>, Lanes::<S, T>::load);
        let (residual_i, diagonal_i) =
            (Lanes::splat(simd, self.residual[i]), Lanes::splat(simd, self.diagonal[i]));
        let (zero, least) = (Lanes::all(simd, 0.0), Lanes::all(simd, self.least_curvature));
        let (mut leader, mut widest) = (Leader::above(simd, 0.0), [zero; GROUP]);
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
                widest[v] = widest[v].max(gap);
                keys[v] = (gap * gap / curvature.max(least)).raw;
            }
            leader.see(keys);
        }
        (leader.position(self.keys), widest[0].max(widest[1]).max(widest[2].max(widest[3])).largest().into())
    }

    #[inline(always)]
    fn fetch(&self, rows: &mut KernelCache<T>, row: usize, job: &Job) -> Result<()> {
        if rows.stored(row).is_some() { Ok(()) } else { self.fetch_with_likely_next(rows, row, job) }
    }

    /// Stores `row`, and fills its tile with the worst violators at both ends, which will soon be wanted.
    #[inline(never)]
    fn fetch_with_likely_next(&self, rows: &mut KernelCache<T>, row: usize, job: &Job) -> Result<()> {
        job.checkpoint()?;
        let mut batch = vec![row];
        if rows.batch_size() > 1 && rows.inherited(row).is_none() {
            let ends = [(&*self.may_rise, 1.0), (&*self.may_fall, -1.0)];
            for ((allowed, sign), room) in
                ends.into_iter().zip([rows.batch_size() / 2, rows.batch_size() / 2 - 1])
            {
                let mut worst = vec![(f64::NEG_INFINITY, row); room];
                for (i, (&residual, &allowed)) in self.residual.iter().zip(allowed).enumerate() {
                    let key = sign * (residual + allowed).into();
                    if key > worst[room - 1].0
                        && rows.stored(i).is_none()
                        && rows.inherited(i).is_none()
                        && !batch.contains(&i)
                    {
                        worst.pop();
                        worst.insert(worst.partition_point(|entry| entry.0 >= key), (key, i));
                    }
                }
                batch.extend(worst.into_iter().map(|(_, i)| i).filter(|&i| i != row));
            }
        }
        rows.store(&batch, job)
    }
}

/// The largest key so far in each lane, and the group that it came from. The earliest wins a tie.
struct Leader<S: Simd, T: Real> {
    floor: T,
    key: Lanes<S, T>,
    /// Groups count down from 0, so that the earliest is the largest.
    group: Lanes<S, T>,
    next_group: Lanes<S, T>,
}

impl<S: Simd, T: Real> Leader<S, T> {
    #[inline(always)]
    fn above(simd: S, floor: f64) -> Self {
        let zero = Lanes::all(simd, 0.0);
        Self { floor: T::of(floor), key: Lanes::all(simd, floor), group: zero, next_group: zero }
    }

    #[inline(always)]
    fn see(&mut self, [a, b, c, d]: &[T::Vector<S>; GROUP]) {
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
    use crate::compute::kernel::{Kernel, Points, Space};
    use crate::compute::linalg::{Centre, Rows};
    use crate::compute::testing;

    fn plain_smo(gram: &[Vec<f64>], bounds: &[Bounds], mut residual: Vec<f64>, steps: usize) -> Vec<f64> {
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
            let step = (reach(beta.len()) * ((top - residual[j]) / curvature(j)))
                .min(bounds[i].upper - beta[i])
                .min(beta[j] - bounds[j].lower);
            (beta[i], beta[j]) = (beta[i] + step, beta[j] - step);
            residual.iter_mut().enumerate().for_each(|(k, r)| *r -= step * (gram[i][k] - gram[j][k]));
        }
        beta
    }

    fn takes_the_plain_steps<T: Real>(tolerance: f64) {
        const STEPS: usize = 12;
        let mut random = testing::random(4);
        for (size, dimensions) in [(40, 3), (64, 20), (150, 40), (301, 300)] {
            let matrix = Rows::from(testing::matrix(&mut random, size, dimensions));
            let space =
                Space::new(Kernel::Rbf { gamma: 1.0 / dimensions as f64 }, Centre::origin(dimensions, false));
            let value = |i, j| space.kernel.plain(matrix.row(i), matrix.row(j));
            let gram: Vec<Vec<f64>> = (0..size).map(|i| (0..size).map(|j| value(i, j)).collect()).collect();
            let signs: Vec<f64> =
                (0..size).map(|_| if random.random_bool(0.4) { 1.0 } else { -1.0 }).collect();
            let bounds: Vec<_> = signs
                .iter()
                .map(|y| Bounds { lower: (2.0 * y).min(0.0), upper: (2.0 * y).max(0.0) })
                .collect();
            let plain = plain_smo(&gram, &bounds, signs.clone(), STEPS);
            for level in SimdLevel::all() {
                let mut beta = vec![0.0; size];
                let steps = Context::testing(1, |job| {
                    let all: Vec<usize> = (0..size).collect();
                    let points = Points::<T>::new(&space, &matrix, &all, job)?;
                    let mut arena = Buffer::zeroed(KernelCache::<T>::arena_len(size, 0))?;
                    let mut rows = KernelCache::new(level, &points, all, &mut arena, job)?;
                    smo(&mut rows, &mut beta, &bounds, signs.iter().copied(), 0.0, STEPS, job)
                });
                assert_eq!(steps, STEPS);
                assert!(
                    beta.iter().zip(&plain).all(|(a, b)| (a - b).abs() < tolerance),
                    "{size} {}",
                    level.name()
                );
            }
        }
    }

    #[test]
    fn both_precisions_take_the_same_steps_as_plain_code() {
        takes_the_plain_steps::<f32>(1e-4);
        takes_the_plain_steps::<f64>(1e-12);
    }
}
