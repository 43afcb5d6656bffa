//! Predictions, and the figures that judge them.

mod confusion;
mod costs;
mod figures;
mod predictions;
mod probabilities;
mod ranking;
mod scores;
mod truth;

pub use confusion::Counts;
pub use costs::Costs;
pub use figures::evaluate;
pub use predictions::{Predictions, RESAMPLED_WARNING};
pub use ranking::{Cut, Ranked, cuts};
pub use scores::Scores;
