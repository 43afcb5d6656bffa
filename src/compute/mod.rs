//! The arithmetic that takes the time: kernel and distance tiles, and what is built from them.
//! Nothing here knows about classes.
//!
//! One routine, [`tile`], turns a few rows and a panel of others into kernel values. Training
//! ([`KernelRows`]), scoring ([`Expansion`]) and the neighbour search all run on it.

mod buffer;
mod cholesky;
mod exp2;
mod expansion;
mod kernel;
mod kernel_rows;
mod lanes;
mod level;
mod moments;
pub mod neighbors;
mod points;
mod smo;
mod sums;
mod tile;

pub use buffer::Buffer;
pub use cholesky::Cholesky;
pub use expansion::{Expansion, Term};
pub use kernel::{Kernel, Space};
pub use kernel_rows::{KernelRows, Reuse};
pub use lanes::Real;
pub use level::Level;
pub use moments::{Moments, moments};
pub use points::{Points, padded, row_of};
pub use smo::{Bounds, smo};

#[cfg(test)]
pub mod testing {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    pub fn random(seed: u64) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(seed)
    }

    /// Uniform on (−1, 1).
    pub fn matrix(random: &mut ChaCha8Rng, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || random.random_range(-1.0..1.0))
    }
}
