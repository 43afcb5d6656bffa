//! The numerical routines that take most of the time. Nothing here knows about classes.

pub mod kernel;
mod kmeans;
pub mod linalg;
pub mod neighbors;
pub mod odds;
mod saved;
pub mod simd;
pub mod trees;

pub use kmeans::{kmeans, nearest_centres};

#[cfg(test)]
pub mod testing {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::linalg::{Row, Rows};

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
