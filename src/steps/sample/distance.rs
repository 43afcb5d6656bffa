//! The distance between rows, for every sampler.

use crate::base::{Job, Result};
use crate::compute::neighbors::Distance;
use crate::data::Unscaled;

/// Euclidean, with a differing category adding 2 to the square.
pub fn row_distances(Unscaled { features, slopes }: &Unscaled, job: &Job) -> Result<Distance> {
    let each = features.columns.iter().zip(slopes);
    let slopes: Vec<f64> =
        each.flat_map(|(column, &slope)| std::iter::repeat_n(slope, column.encoded_width())).collect();
    // Tiles are about this much faster for each cell than an inverted index is.
    const THIN: usize = 32;
    let matrix = match slopes.len() > THIN * features.columns.len() {
        true => features.sparse_indicators(job)?.into(),
        false => features.encoded(job)?.matrix().clone(),
    };
    Distance::new(job.simd, matrix, &slopes, job)
}
