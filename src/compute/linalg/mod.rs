//! Dense and sparse matrices, their products, and the solvers of linear systems. Linear models work through the
//! products of a [`Design`].

mod centre;
mod cholesky;
mod conjugate;
mod design;
mod factor;
mod layer;
mod moments;
mod regression;
mod row;
mod rows;
mod sparse;
mod sweep;

pub use centre::Centre;
pub use cholesky::Cholesky;
pub use conjugate::conjugate_gradients;
pub use design::Design;
pub use factor::Factor;
pub use layer::Layer;
pub use moments::{Moments, moments, moments_among};
pub use regression::Regression;
pub use row::{FETCHED, Row, add_scaled, dot};
pub use rows::{Columns, Rows};
pub use sparse::Sparse;
