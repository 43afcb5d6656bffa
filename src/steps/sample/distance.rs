//! The distance between rows, for every sampler.

use crate::base::{Job, Result};
use crate::compute::linalg::Sparse;
use crate::compute::neighbors::Distance;
use crate::data::{Features, UNSEEN, Unscaled};

/// Euclidean, with a differing category adding 2 to the square.
pub fn row_distances(Unscaled { features, slopes }: &Unscaled, job: &Job) -> Result<Distance> {
    let each = features.columns.iter().zip(slopes);
    let slopes: Vec<f64> =
        each.flat_map(|(column, &slope)| std::iter::repeat_n(slope, column.encoded_width())).collect();
    // Tiles are about this much faster for each cell than an inverted index is.
    const THIN: usize = 32;
    let matrix = match slopes.len() > THIN * features.columns.len() {
        true => sparsely_encoded(features, slopes.len(), job)?.into(),
        false => features.encoded(job)?.matrix().clone(),
    };
    Distance::new(job.simd, matrix, &slopes, job)
}

/// One indicator for each level, without the zeros.
fn sparsely_encoded(features: &Features, width: usize, job: &Job) -> Result<Sparse> {
    let mut encoded = Sparse::with_capacity(width, features.matrix().stored().len(), job)?;
    for row in 0..features.rows() {
        let mut start = 0;
        for (column, &value) in features.columns.iter().zip(features.row(row).values()) {
            if column.is_number() {
                encoded.push(start, value);
            } else if value != UNSEEN {
                encoded.push(start + value as usize, 1.0);
            }
            start += column.encoded_width();
        }
        encoded.end_row();
    }
    Ok(encoded)
}
