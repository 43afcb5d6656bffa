//! Solving the dual by decomposition. A problem is reduced to a smaller part in two ways:
//!
//! - **shrinking**: once most variables have settled at a bound, the part is all the others;
//! - **a working set**: otherwise the part is the worst violators, and it is solved only roughly.
//!
//! A part small enough for all its kernel rows to be resident is solved by SMO, helped by Newton's method where SMO
//! converges slowly. When a part returns, the residuals of its parent are brought up to date in `f64`, from the rows of
//! the variables that moved. So the last check always covers every row.

use super::dual::DualVariables;
use super::kkt::KktViolations;
use super::newton;
use super::working_set::WorkingSet;
use crate::base::{Job, Result};
use crate::compute::kernel::{KernelCache, Reuse, smo};
use crate::compute::simd::Real;

/// A problem this small gains nothing from shrinking.
const MIN_SHRINKING_SIZE: usize = 64;

/// A working set where kernel rows are costly. Nearly all of so few variables move, so their rows are computed at once.
const SMALL_SET: usize = 512;

/// When to stop: at a KKT gap under `gap`, or after about `steps` steps of SMO.
#[derive(Clone, Copy)]
pub struct StoppingRule {
    pub gap: f64,
    pub steps: usize,
}

/// The solver of one problem and all its parts.
pub struct Decomposition<'a> {
    job: &'a Job<'a>,
    /// The work that SMO has done and Newton's method has not yet matched. Spending no more than that,
    /// it can at worst double the time.
    credit: usize,
}

impl<'a> Decomposition<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, credit: 0 }
    }

    /// Returns the steps taken. It also stops if rounding leaves no step that changes anything.
    pub fn solve<T: Real>(
        &mut self,
        dual: &mut DualVariables,
        rows: &mut KernelCache<T>,
        rule: StoppingRule,
    ) -> Result<usize> {
        let (size, mut steps, mut working_set) = (dual.len(), 0, WorkingSet::new(set_size_for(rows)));
        loop {
            self.job.checkpoint()?;
            let violations = KktViolations::of(dual);
            let gap = violations.gap();
            if steps >= rule.steps || gap < rule.gap || !gap.is_finite() {
                return Ok(steps);
            }
            let nearer = |factor: f64, max_steps: usize| StoppingRule {
                gap: rule.gap.max(gap / factor),
                steps: max_steps.min(rule.steps - steps),
            };
            let (taken, has_moved) = if let Some(undecided) = shrunk(dual, rows, &violations) {
                self.solve_part(dual, rows, &undecided, nearer(3000.0, 20 * size))?
            } else if size <= KernelCache::<T>::RESIDENT {
                // Residuals are measured from the middle, and the gap is narrowed only so far, so that `T` can tell
                // them apart.
                self.solve_by_smo(dual, rows, violations.middle(), nearer(1000.0, size.max(1000)))?
            } else {
                let positions = working_set.next(dual, violations);
                self.solve_part(dual, rows, &positions, nearer(3.0, 10 * working_set.size))?
            };
            steps += taken;
            if !has_moved {
                return Ok(steps);
            }
        }
    }

    /// Solves for the variables at `positions`. Returns the steps taken, and whether any has moved.
    fn solve_part<T: Real>(
        &mut self,
        dual: &mut DualVariables,
        rows: &mut KernelCache<T>,
        positions: &[usize],
        rule: StoppingRule,
    ) -> Result<(usize, bool)> {
        let is_small_set = positions.len() <= SMALL_SET && dual.len() > KernelCache::<T>::RESIDENT;
        // Along a path of C, a working set starts near its solution, and SMO reads few of its rows.
        let reads_most = is_small_set && !rows.is_reused;
        let (mut part, mut own_rows) = (dual.part(positions), rows.submatrix(positions, self.job)?);
        if reads_most {
            own_rows.store_all(self.job)?;
        }
        let steps = self.solve(&mut part, &mut own_rows, rule)?;
        positions.iter().zip(&mut part.beta).for_each(|(&at, beta)| std::mem::swap(&mut dual.beta[at], beta));
        let moves = moves(dual, positions.iter().copied().zip(part.beta));
        // A large part knows its own residuals, so only the others' are worth computing.
        if positions.len() > KernelCache::<T>::RESIDENT && rows.computes_columns_cheaply() {
            rows.add_to_all_but(positions, &mut dual.residuals, &moves, self.job)?;
            positions.iter().zip(part.residuals).for_each(|(&at, residual)| dual.residuals[at] = residual);
        } else {
            rows.add_to(&mut dual.residuals, &moves, self.job)?;
        }
        Ok((steps, !moves.is_empty()))
    }

    /// As [`solve_part`](Self::solve_part), by SMO on all the variables.
    fn solve_by_smo<T: Real>(
        &mut self,
        dual: &mut DualVariables,
        rows: &mut KernelCache<T>,
        middle: f64,
        rule: StoppingRule,
    ) -> Result<(usize, bool)> {
        let (before, residuals) = (dual.beta.clone(), dual.residuals.iter().map(|r| r - middle));
        let steps =
            smo(rows, &mut dual.beta, &dual.bounds, residuals, 0.99 * rule.gap, rule.steps, self.job)?;
        self.credit += steps * (dual.len() + 100);
        let has_moved = self.update_residuals(dual, rows, (0..).zip(before))?;
        if has_moved && steps == rule.steps {
            self.try_newton(dual, rows)?;
        }
        Ok((steps, has_moved))
    }

    /// Newton's method, if there is credit for it.
    fn try_newton<T: Real>(&mut self, dual: &mut DualVariables, rows: &mut KernelCache<T>) -> Result<()> {
        let free: Vec<usize> = (0..dual.len()).filter(|&i| dual.is_free(i)).collect();
        let Some(credit) = self.credit.checked_sub(newton::cost(free.len())) else { return Ok(()) };
        self.credit = credit;
        let before = dual.beta.clone();
        newton::newton(dual, rows, free, self.job)?;
        self.update_residuals(dual, rows, (0..).zip(before)).map(drop)
    }

    /// Brings the residuals up to date with what has moved from where it was `before`. Returns whether anything has.
    fn update_residuals<T: Real>(
        &self,
        dual: &mut DualVariables,
        rows: &mut KernelCache<T>,
        before: impl Iterator<Item = (usize, f64)>,
    ) -> Result<bool> {
        let moves = moves(dual, before);
        rows.add_to(&mut dual.residuals, &moves, self.job)?;
        Ok(!moves.is_empty())
    }
}

/// The terms that each residual changes by, for the variables that are not where they were `before`.
fn moves(dual: &DualVariables, before: impl Iterator<Item = (usize, f64)>) -> Vec<(usize, f64, Reuse)> {
    let reuse = |i| if dual.is_free(i) { Reuse::Likely } else { Reuse::Unlikely };
    let moved = before.filter(|&(i, old)| dual.beta[i] != old);
    moved.map(|(i, old)| (i, old - dual.beta[i], reuse(i))).collect()
}

/// A smaller working set takes more rounds, but moves fewer variables that later return to 0. Where most rows are kept
/// already, the set's own block costs most.
fn set_size_for<T: Real>(rows: &KernelCache<T>) -> usize {
    match (rows.worth_keeping(Reuse::Unlikely), rows.is_reused) {
        (false, _) => KernelCache::<T>::RESIDENT / 2,
        (true, false) => SMALL_SET,
        (true, true) => SMALL_SET / 2,
    }
}

/// The positions of the undecided variables, if they are worth solving for by themselves.
///
/// A row first computed in a part is computed again for the parent. So where rows are costly, a large part waits until
/// most of its variables are support vectors already, and is never made if the parent's rows will serve further
/// problems. The cache's contents play no part in this, so its size changes no result.
fn shrunk<T: Real>(
    dual: &DualVariables,
    rows: &KernelCache<T>,
    violations: &KktViolations,
) -> Option<Vec<usize>> {
    let are_cheap = !rows.worth_keeping(Reuse::Likely);
    let count: usize = violations.undecided().map(usize::from).sum();
    let at_zero =
        || violations.undecided().zip(&dual.beta).filter(|&(is_in, &beta)| is_in & (beta == 0.0)).count();
    let is_worthwhile = dual.len() > MIN_SHRINKING_SIZE
        && 2 * count <= dual.len()
        && (count <= KernelCache::<T>::RESIDENT || are_cheap || (!rows.is_reused && 4 * at_zero() <= count));
    is_worthwhile.then(|| (0..).zip(violations.undecided()).filter(|own| own.1).map(|own| own.0).collect())
}
