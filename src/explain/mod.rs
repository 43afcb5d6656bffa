//! What a model's scores owe to each of its columns: for one row, and over many.

mod attribution;
mod contributions;
mod dependence;
mod importance;
mod sampling;

pub use contributions::{Explainer, Explanation};
pub use dependence::PartialDependence;
pub use importance::{ImportanceOptions, PermutationImportance};
