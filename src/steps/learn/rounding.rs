//! Class totals that are equal in exact arithmetic, as after `reweight`, differ in their last bits. Those bits depend
//! on the number of rows in each class, so nothing that they decide may reach a score: under `folds=rows` it would leak
//! the class of the row that was left out.

/// A bound on the relative error of a sum of so many terms of one sign, each rounded a few times.
pub fn of_sum(terms: usize) -> f64 {
    (terms + 64) as f64 * f64::EPSILON
}

/// Makes totals over so many `rows` equal where only rounding keeps them apart.
pub fn equalize(totals: &mut [f64], rows: usize) {
    for at in 1..totals.len() {
        let is_near = |earlier: &&f64| (**earlier - totals[at]).abs() <= of_sum(rows) * totals[at];
        totals[at] = *totals[..at].iter().find(is_near).unwrap_or(&totals[at]);
    }
}

/// For scores: far above rounding errors, and far below any solver's tolerance.
pub const GRID: f64 = 1.0 / (1_u64 << 34) as f64;

pub fn on_grid(score: f64) -> f64 {
    (score / GRID).round() * GRID
}
