//! Running recipes: the one place that fits steps and loops over folds.

mod cv;
mod fit;
mod held_out;
mod resample;

pub use cv::cross_validate;
pub use fit::fit;
pub use resample::resample;
