//! Kernel values, and what is built from them.
//!
//! One routine, [`tile`], turns a few rows and a panel of others into kernel values. Training
//! ([`KernelCache`]), scoring ([`KernelExpansion`]) and the neighbour search all run on it.

mod cache;
mod expansion;
pub mod far_sums;
mod function;
mod nonzeros;
mod one_row;
mod points;
mod postings;
mod skipping;
mod smo;
mod sums;
pub(super) mod tile;

pub use cache::{KernelCache, Reuse};
pub use expansion::{KernelExpansion, Term};
pub(super) use function::TileFormula;
pub use function::{Kernel, KernelSpace};
pub use one_row::{RowPrecision, RowScratch};
pub use points::{KernelPoints, padded};
pub(super) use points::{PADDING, Panels, TILE_ROWS};
pub use smo::{Bounds, smo};
