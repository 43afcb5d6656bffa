//! The arithmetic that takes the time: kernel and distance tiles, and what is built from them.
//! Nothing here knows about classes.
//!
//! One routine, [`tile`], turns a few rows and a panel of others into kernel values. Training
//! ([`KernelRows`]), scoring ([`Expansion`]) and the neighbour search all run on it. Linear models work
//! through the products of a [`Design`].

mod activations;
mod buffer;
mod centre;
mod cholesky;
mod conjugate;
mod design;
mod exp2;
mod expansion;
mod factor;
pub mod far_sums;
mod kernel;
mod kernel_rows;
mod kmeans;
mod lanes;
mod layer;
mod level;
mod moments;
pub mod neighbors;
pub mod odds;
mod one_row;
mod points;
mod postings;
mod regression;
mod rows;
mod saved;
mod smo;
mod sparse;
mod sums;
mod sweep;
mod tile;

pub use activations::{exponentials, hyperbolic_tangents};
pub use buffer::Buffer;
pub use centre::Centre;
pub use cholesky::Cholesky;
pub use conjugate::conjugate_gradients;
pub use design::{Design, add_scaled, dot};
pub use expansion::{Expansion, Term};
pub use factor::Factor;
pub use kernel::{Kernel, Space};
pub use kernel_rows::{KernelRows, Reuse};
pub use kmeans::kmeans;
pub use lanes::Real;
pub use layer::Layer;
pub use level::Level;
pub use moments::{Moments, moments, moments_among};
pub use one_row::Room;
pub use points::{Points, padded};
pub use regression::Regression;
pub use rows::{Columns, FETCHED, Row, Rows};
pub use smo::{Bounds, smo};
pub use sparse::Sparse;

#[cfg(test)]
pub mod testing {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::{Row, Rows};

    pub fn random(seed: u64) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(seed)
    }

    /// Uniform on (−1, 1).
    pub fn matrix(random: &mut ChaCha8Rng, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || random.random_range(-1.0..1.0))
    }

    /// One matrix, nine tenths of it zeros, as dense and as sparse.
    pub fn both_storages(random: &mut ChaCha8Rng, rows: usize, columns: usize) -> [Rows; 2] {
        let dense = matrix(random, rows, columns).mapv(|x| if x.abs() < 0.1 { 10.0 * x } else { 0.0 }).into();
        let sparse = sparse(&dense);
        [dense, sparse]
    }

    pub fn sparse(matrix: &Rows) -> Rows {
        let all: Vec<usize> = (0..matrix.count()).collect();
        crate::base::Context::testing(1, |job| matrix.shifted(&all, Row::ZEROS, job)).into()
    }
}
