//! Running recipes: the one place that fits steps and loops over folds and candidates.

mod fit;
mod fold_result;
mod held_out;
mod kin;
mod replay;
mod resample;
mod scorers;
mod search;
mod validation;

pub use fit::fit_to_all;
pub use resample::resample;
pub use search::{Search, SearchResult};
pub use validation::{bootstrap, cross_validate};
