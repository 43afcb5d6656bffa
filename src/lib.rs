//! Classification where the class that matters is rare.
//!
//! [`Data`] and a recipe make a [`Model`]; a model and data make [`Predictions`]; and every verb gives a
//! [`Report`]. Options and recipes are strings, written as in the REPL and the C ABI.
//!
//! ```
//! # fn main() -> limen::Result<()> {
//! let mut context = limen::Context::new();
//! let (credit, _) = limen::read_data(&mut context, "examples/data/german_credit.csv", "positive=bad")?;
//! let (_, report) = limen::cv(&mut context, &credit, "standardize | smote | svm", "folds=5")?;
//! assert!(report.number("auc")? > 0.75);
//! # Ok(())
//! # }
//! ```

// Each module imports only from those above it.
mod base;

mod syntax;

mod report;

mod persist;

mod compute;

mod data;

mod io;

mod split;

mod evaluate;

mod steps;

mod pipeline;

mod model;

mod interchange;

mod selection;

mod explain;

mod registry;

mod plot;

mod page;

mod verbs;

mod ffi;

pub use base::{Argument, Context, Error, ErrorKind, Result, Span};
pub use data::{Compression, Data, Matrix, Roles, Series, SparseMatrix};
pub use evaluate::Predictions;
pub use model::{Model, Scorer};
pub use report::{Report, Table, Value};
pub use verbs::*;

/// Shared with the `limen` program. Like all that is hidden from the documentation, it may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::base::storage::write_file;
    pub use crate::base::wording::{could_drive_a_terminal, did_you_mean, nearest};
    pub use crate::base::{Destination, make_executable, threads_that_fit};
    pub use crate::page::Provenance;
    pub use crate::report::write_json;
    pub use crate::syntax::keywords::{nearest_keyword, synonym_of};
    pub use crate::syntax::tokens::{Token, TokenKind, in_quotes, is_word, significant_tokens, tokenize};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct TheGuideRuns;
