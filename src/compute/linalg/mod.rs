//! Dense and sparse matrices, their products, and the solvers of linear systems. Linear models work through the
//! products of a [`DesignMatrix`].

mod centre;
mod cholesky;
mod conjugate;
mod design;
mod gram;
mod layer;
mod moments;
mod preconditioner;
mod regression;
mod row;
mod rows;
mod sparse;
mod sweep;

pub use centre::Centre;
pub use cholesky::Cholesky;
pub use conjugate::conjugate_gradients;
pub use design::DesignMatrix;
pub use layer::LinearLayer;
pub use moments::{Moments, moments, moments_among};
pub use preconditioner::CholeskyPreconditioner;
pub use regression::LeastSquaresProblem;
pub use row::{PREFETCH_DISTANCE, Row, add_scaled, dot};
pub use rows::{ColumnView, Rows};
pub use sparse::{RESERVED_ENTRIES, Sparse};
