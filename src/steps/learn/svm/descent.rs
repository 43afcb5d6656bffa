//! Solving the dual by parts. A problem is handed down to a smaller one in two ways:
//!
//! - **shrinking**: once most variables have settled at a bound, the part is all the others;
//! - **a working set**: otherwise the part is the worst violators, and it is solved only roughly.
//!
//! A part small enough for all its kernel rows to be resident is solved by SMO. When a part returns,
//! the residuals of its whole are brought up to date in `f64`, from the rows of the variables that moved.
//! So the last check always covers every row.

use super::dual::Dual;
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

/// Returns the steps taken. It also stops if rounding leaves no step that changes anything.
pub fn descend<T: Real>(dual: &mut Dual, rows: &mut KernelRows<T>, goal: Goal, job: &Job) -> Result<usize> {
    let (mut steps, mut working_set) = (0, Vec::new());
    let size = dual.len();
    loop {
        job.checkpoint()?;
        let extremes = dual.extremes();
        if steps >= goal.steps || extremes.gap() < goal.gap || !extremes.gap().is_finite() {
            return Ok(steps);
        }
        let nearer = |factor: f64, most_steps: usize| Goal {
            gap: goal.gap.max(extremes.gap() / factor),
            steps: most_steps.min(goal.steps - steps),
        };
        let before = dual.beta.clone();
        let undecided = dual.undecided(extremes);
        steps += if is_worth_shrinking(dual, rows, &undecided) {
            descend_part(dual, rows, &undecided, nearer(300.0, 20 * size), job)?
        } else if size <= KernelRows::<T>::RESIDENT {
            // Residuals are measured from the middle, and only so far, so that `T` can tell them apart.
            let Goal { gap, steps } = nearer(1000.0, size.max(1000));
            let residuals = dual.residuals.iter().map(|residual| residual - extremes.middle());
            smo(rows, &mut dual.beta, &dual.bounds, residuals, (0.99 * gap, steps), job)?
        } else {
            // A smaller set takes more rounds, but moves fewer variables that later return to 0.
            let set_size = if rows.worth_keeping(Reuse::Unlikely) { 512 } else { 1024 };
            working_set = dual.working_set(set_size, &undecided, &working_set);
            let mut positions = working_set.clone();
            positions.sort_unstable();
            descend_part(dual, rows, &positions, nearer(3.0, 10 * set_size), job)?
        };
        let reuse = |i| if dual.is_free(i) { Reuse::Likely } else { Reuse::Unlikely };
        let moved = (0..size).filter(|&i| dual.beta[i] != before[i]);
        let moves: Vec<_> = moved.map(|i| (i, before[i] - dual.beta[i], reuse(i))).collect();
        if moves.is_empty() {
            return Ok(steps);
        }
        rows.add_to(&mut dual.residuals, &moves, job)?;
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

/// Changes `dual.beta` at `positions`, and leaves its residuals as they were.
fn descend_part<T: Real>(
    dual: &mut Dual,
    rows: &mut KernelRows<T>,
    positions: &[usize],
    goal: Goal,
    job: &Job,
) -> Result<usize> {
    let mut part = dual.part(positions);
    let steps = descend(&mut part, &mut rows.part(positions, job)?, goal, job)?;
    positions.iter().zip(part.beta).for_each(|(&position, beta)| dual.beta[position] = beta);
    Ok(steps)
}
