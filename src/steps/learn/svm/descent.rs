//! Solving the dual by parts. A problem is handed down to a smaller one in two ways:
//!
//! - **shrinking**: once most variables have settled at a bound, the part is all the others;
//! - **a working set**: otherwise the part is the worst violators, and it is solved only roughly.
//!
//! A part small enough for all its kernel rows to be resident is solved by SMO, helped by Newton's
//! method where SMO crawls. When a part returns, the residuals of its whole are brought up to date in
//! `f64`, from the rows of the variables that moved. So the last check always covers every row.

use super::dual::Dual;
use super::newton;
use crate::base::{Job, Result};
use crate::compute::{KernelRows, Real, Reuse, smo};

/// A problem this small gains nothing from shrinking.
const SMALLEST: usize = 64;

/// When to stop: at a KKT gap under `gap`, or after about `steps` steps of SMO.
#[derive(Clone, Copy)]
pub struct Goal {
    pub gap: f64,
    pub steps: usize,
}

/// One problem's descent, through all its parts.
pub struct Descent<'a> {
    job: &'a Job<'a>,
    /// The work that SMO has done and Newton's method has not yet matched. Spending no more than that,
    /// it can at worst double the time.
    credit: usize,
}

impl<'a> Descent<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, credit: 0 }
    }

    /// Returns the steps taken. It also stops if rounding leaves no step that changes anything.
    pub fn descend<T: Real>(
        &mut self,
        dual: &mut Dual,
        rows: &mut KernelRows<T>,
        goal: Goal,
    ) -> Result<usize> {
        let (size, mut steps, mut working_set) = (dual.len(), 0, Vec::new());
        loop {
            self.job.checkpoint()?;
            let extremes = dual.extremes();
            if steps >= goal.steps || extremes.gap() < goal.gap || !extremes.gap().is_finite() {
                return Ok(steps);
            }
            let nearer = |factor: f64, most_steps: usize| Goal {
                gap: goal.gap.max(extremes.gap() / factor),
                steps: most_steps.min(goal.steps - steps),
            };
            let (before, undecided) = (dual.beta.clone(), dual.undecided(extremes));
            let mut is_crawling = false;
            steps += if is_worth_shrinking(dual, rows, &undecided) {
                self.descend_part(dual, rows, &undecided, nearer(300.0, 20 * size))?
            } else if size <= KernelRows::<T>::RESIDENT {
                // Residuals are measured from the middle, and only so far, so that `T` can tell them apart.
                let (stretch, residuals) =
                    (nearer(1000.0, size.max(1000)), dual.residuals.iter().map(|r| r - extremes.middle()));
                let taken = smo(
                    rows,
                    &mut dual.beta,
                    &dual.bounds,
                    residuals,
                    (0.99 * stretch.gap, stretch.steps),
                    self.job,
                )?;
                self.credit += taken * (size + 100);
                is_crawling = taken == stretch.steps;
                taken
            } else {
                // A smaller set takes more rounds, but moves fewer variables that later return to 0.
                let set_size = if rows.worth_keeping(Reuse::Unlikely) { 512 } else { 1024 };
                working_set = dual.working_set(set_size, &undecided, &working_set);
                let mut positions = working_set.clone();
                positions.sort_unstable();
                self.descend_part(dual, rows, &positions, nearer(3.0, 10 * set_size))?
            };
            if !self.catch_up(dual, rows, &before)? {
                return Ok(steps);
            }
            if is_crawling {
                self.leap(dual, rows)?;
            }
        }
    }

    /// Changes `dual.beta` at `positions`, and leaves its residuals as they were.
    fn descend_part<T: Real>(
        &mut self,
        dual: &mut Dual,
        rows: &mut KernelRows<T>,
        positions: &[usize],
        goal: Goal,
    ) -> Result<usize> {
        let mut part = dual.part(positions);
        let steps = self.descend(&mut part, &mut rows.part(positions, self.job)?, goal)?;
        positions.iter().zip(part.beta).for_each(|(&position, beta)| dual.beta[position] = beta);
        Ok(steps)
    }

    /// Newton's method, if there is credit for it.
    fn leap<T: Real>(&mut self, dual: &mut Dual, rows: &mut KernelRows<T>) -> Result<()> {
        let free: Vec<usize> = (0..dual.len()).filter(|&i| dual.is_free(i)).collect();
        let Some(credit) = self.credit.checked_sub(newton::cost(free.len())) else { return Ok(()) };
        self.credit = credit;
        let before = dual.beta.clone();
        newton::newton(dual, rows, free, self.job)?;
        self.catch_up(dual, rows, &before).map(drop)
    }

    /// Brings the residuals up to date with what has moved since `before`. Returns whether anything has.
    fn catch_up<T: Real>(&self, dual: &mut Dual, rows: &mut KernelRows<T>, before: &[f64]) -> Result<bool> {
        let reuse = |i| if dual.is_free(i) { Reuse::Likely } else { Reuse::Unlikely };
        let moved = (0..dual.len()).filter(|&i| dual.beta[i] != before[i]);
        let moves: Vec<_> = moved.map(|i| (i, before[i] - dual.beta[i], reuse(i))).collect();
        rows.add_to(&mut dual.residuals, &moves, self.job)?;
        Ok(!moves.is_empty())
    }
}

/// A row first computed in a part is computed again for the whole. So where rows are dear, a large part
/// waits until most of its variables are support vectors already. The cache's contents play no part in
/// this, so its size changes no result.
fn is_worth_shrinking<T: Real>(dual: &Dual, rows: &KernelRows<T>, undecided: &[usize]) -> bool {
    let at_zero = || undecided.iter().filter(|&&i| dual.beta[i] == 0.0).count();
    dual.len() > SMALLEST
        && 2 * undecided.len() <= dual.len()
        && (undecided.len() <= KernelRows::<T>::RESIDENT
            || !rows.worth_keeping(Reuse::Likely)
            || 4 * at_zero() <= undecided.len())
}
