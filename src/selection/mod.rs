//! Model selection: cross-validation, the bootstrap, and the search among candidates.

mod fold_result;
mod search;
mod validation;

pub use search::{Search, SearchResult};
pub use validation::Validation;
