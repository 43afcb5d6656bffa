//! Kernel values, and what is built from them.
//!
//! One routine, [`tile`], turns a few rows and a panel of others into kernel values. Training
//! ([`KernelCache`]), scoring ([`Expansion`]) and the neighbour search all run on it.

mod cache;
mod expansion;
pub mod far_sums;
mod function;
mod one_row;
mod points;
mod postings;
mod smo;
mod sums;
pub(super) mod tile;

pub use cache::{KernelCache, Reuse};
pub use expansion::{Expansion, Term};
pub(super) use function::Formula;
pub use function::{Kernel, Space};
pub use one_row::{RowPrecision, RowScratch};
pub(super) use points::{PADDING, Panels, TILE_ROWS};
pub use points::{Points, padded};
pub use smo::{Bounds, smo};
