//! Conversions between probabilities and log-odds.

#[inline]
pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// ln of [`probability`], without underflow.
#[inline]
pub fn log_probability(log_odds: f64) -> f64 {
    log_odds.min(0.0) - (-log_odds.abs()).exp().ln_1p()
}

pub fn log_odds(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}
