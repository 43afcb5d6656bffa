//! Predictions, and the figures that judge them.

mod confusion;
mod figures;
mod predictions;
mod ranking;
mod scores;

pub use figures::evaluate;
pub use predictions::{Predictions, RESAMPLED_WARNING};
pub use scores::Scores;
