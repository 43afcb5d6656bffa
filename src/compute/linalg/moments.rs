//! Weighted means and standard deviations of columns, accurate at any offset and any scale. NaN is skipped.

use super::{Rows, Sparse};
use crate::base::{Job, Result};

/// Partial sums are taken over fixed blocks of about this many values, whatever the thread count.
const BLOCK: usize = 1 << 17;

/// All NaN, with weight 0, for a column with no value.
#[derive(Clone, Copy)]
pub struct Moments {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// The population standard deviation.
    pub std_dev: f64,
    /// The total weight of the rows that have a value.
    pub weight: f64,
}

impl Moments {
    /// A point near the mean that is a round distance from the minimum. Unlike the mean, it moves by
    /// exactly as much as the data is shifted, so centring on it leaves no trace of the origin.
    pub fn anchor(self) -> f64 {
        let step = (self.std_dev.log2().floor() - 4.0).exp2();
        let anchor = self.min + ((self.mean - self.min) / step).round() * step;
        if anchor.is_finite() { anchor } else { self.mean }
    }

    /// Whether the values lie much further from 0 than from each other.
    pub fn is_far_from_origin(self) -> bool {
        self.mean.abs() > 10.0 * self.std_dev
    }
}

pub fn moments(matrix: &Rows, weights: &[f64], job: &Job) -> Result<Vec<Moments>> {
    let weighted_rows: Vec<usize> = (0..matrix.count()).filter(|&row| weights[row] > 0.0).collect();
    moments_among(matrix, &weighted_rows, weights, job)
}

/// The moments of the chosen rows, whose weights are above 0.
///
/// Two passes: the range and a first mean, then the residuals about that mean in units of the range,
/// whose squares can neither overflow nor underflow.
pub fn moments_among(matrix: &Rows, rows: &[usize], weights: &[f64], job: &Job) -> Result<Vec<Moments>> {
    let total: f64 = rows.iter().map(|&row| weights[row]).sum();
    let fraction = |row: usize| weights[row] / total;
    let (columns, level) = (matrix.width(), job.simd);
    let zeros =
        if let Rows::Sparse(matrix) = matrix { zero_fractions(matrix, rows, fraction) } else { Vec::new() };
    // Each block has sums for every column, so a wide sparse matrix gets few blocks.
    let blocks =
        || rows.chunks((BLOCK.max(64 * columns) as f64 / matrix.stored_per_row().max(1.0)).ceil() as usize);

    let first = job.map(blocks(), |block| {
        let mut sums = [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0].map(|x| vec![x; columns]);
        level.vectorized(
            #[inline(always)]
            || {
                let [min, max, known, sum] = sums.each_mut().map(|sums| &mut sums[..columns]);
                for &row in block {
                    let fraction = fraction(row);
                    matrix.row(row).for_each(
                        columns,
                        #[inline(always)]
                        |c, x| {
                            min[c] = if x < min[c] { x } else { min[c] };
                            max[c] = if x > max[c] { x } else { max[c] };
                            known[c] += if x.is_nan() { 0.0 } else { fraction };
                            sum[c] += if x.is_nan() { 0.0 } else { fraction * x };
                        },
                    );
                }
            },
        );
        Ok(sums)
    })?;
    let gather = |part: usize, start: f64, merge: fn(f64, f64) -> f64| -> Vec<f64> {
        (0..columns).map(|c| first.iter().map(|block| block[part][c]).fold(start, merge)).collect()
    };
    let (mut min, mut max) = (gather(0, f64::INFINITY, f64::min), gather(1, f64::NEG_INFINITY, f64::max));
    let (mut known, sum) = (gather(2, 0.0, |a, b| a + b), gather(3, 0.0, |a, b| a + b));
    for (c, fraction) in zeros.iter().enumerate().filter(|(_, fraction)| **fraction > 0.0) {
        (min[c], max[c], known[c]) = (min[c].min(0.0), max[c].max(0.0), known[c] + fraction);
    }
    let centre: Vec<f64> = (0..columns).map(|c| (sum[c] / known[c]).max(min[c]).min(max[c])).collect();
    let per_unit: Vec<f64> = (0..columns).map(|c| 1.0 / (max[c] - min[c]).clamp(1e-300, 1e300)).collect();

    let second = job.map(blocks(), |block| {
        let mut sums = [vec![0.0; columns], vec![0.0; columns]];
        level.vectorized(
            #[inline(always)]
            || {
                let [sum, squares] = sums.each_mut().map(|sums| &mut sums[..columns]);
                let (centre, per_unit) = (&centre[..columns], &per_unit[..columns]);
                for &row in block {
                    let fraction = fraction(row);
                    matrix.row(row).for_each(
                        columns,
                        #[inline(always)]
                        |c, x| {
                            let residual = if x.is_nan() { 0.0 } else { (x - centre[c]) * per_unit[c] };
                            sum[c] += fraction * residual;
                            squares[c] += fraction * residual * residual;
                        },
                    );
                }
            },
        );
        Ok(sums)
    })?;
    let of_column = |c: usize| {
        if known[c] == 0.0 {
            let unknown = f64::NAN;
            return Moments { min: unknown, max: unknown, mean: unknown, std_dev: unknown, weight: 0.0 };
        }
        let [shift, square] = [0, 1].map(|part| {
            let of_zeros = zeros.get(c).filter(|fraction| **fraction > 0.0);
            let of_zeros =
                of_zeros.map_or(0.0, |fraction| fraction * (-centre[c] * per_unit[c]).powi(part as i32 + 1));
            (second.iter().map(|block| block[part][c]).sum::<f64>() + of_zeros) / known[c]
        });
        let std_dev = (square - shift * shift).max(0.0).sqrt() / per_unit[c];
        let mean = centre[c] + shift / per_unit[c];
        Moments { min: min[c], max: max[c], mean, std_dev, weight: known[c] * total }
    };
    Ok((0..columns).map(of_column).collect())
}

/// For each column, the weighted fraction of the rows that store nothing in it: exactly 0 only if there are none.
fn zero_fractions(matrix: &Sparse, rows: &[usize], fraction: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut left = vec![(rows.len(), 1.0); matrix.dim().1];
    for &row in rows {
        let fraction = fraction(row);
        for &column in matrix.parts(row).0 {
            let (count, rest) = &mut left[column as usize];
            (*count, *rest) = (*count - 1, *rest - fraction);
        }
    }
    left.into_iter().map(|(count, rest)| if count == 0 { 0.0 } else { rest.max(f64::MIN_POSITIVE) }).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::base::Context;

    fn of(values: &[f64], weights: &[f64]) -> Moments {
        let matrix = Array2::from_shape_vec((values.len(), 1), values.to_vec()).unwrap();
        Context::testing(1, |job| moments(&matrix.into(), weights, job))[0]
    }

    #[test]
    fn the_cells_that_a_sparse_matrix_leaves_out_count_as_zeros() {
        let dense = Rows::from(ndarray::array![[0.0, 1.7e9, 0.0], [-3.0, 1.7e9, 0.0], [f64::NAN, 2e9, 0.0]]);
        let [wanted, found] = [dense.clone(), crate::compute::testing::sparse(&dense)]
            .map(|matrix| Context::testing(1, |job| moments(&matrix, &[2.0, 1.0, 1.0], job)));
        for (a, b) in wanted.iter().zip(found) {
            assert_eq!((a.min, a.max), (b.min, b.max));
            for (a, b) in [(a.mean, b.mean), (a.std_dev, b.std_dev), (a.weight, b.weight)] {
                assert!((a - b).abs() <= 1e-15 * a.abs());
            }
        }
    }

    #[test]
    fn any_offset_and_scale_give_the_same_shape() {
        for (offset, scale) in [(0.0, 1.0), (1.7e9, 1.0), (0.0, 1e-200), (0.0, 1e200)] {
            let found = of(&[1.0, 2.0, 3.0].map(|x| offset + x * scale), &[1.0; 3]);
            assert!(((found.mean - offset) / scale - 2.0).abs() < 1e-14);
            assert!((found.std_dev / scale - (2.0_f64 / 3.0).sqrt()).abs() < 1e-14);
        }
    }

    #[test]
    fn a_constant_has_a_standard_deviation_of_exactly_zero() {
        let found = of(&[0.1; 7], &[1.0; 7]);
        assert_eq!((found.mean, found.std_dev), (0.1, 0.0));
    }

    #[test]
    fn weights_repeat_rows_and_missing_values_are_skipped() {
        let found = of(&[1.0, f64::NAN, 4.0, 100.0], &[2.0, 5.0, 1.0, 0.0]);
        assert_eq!((found.min, found.max), (1.0, 4.0));
        assert!((found.mean - 2.0).abs() < 1e-15 && (found.std_dev - 2_f64.sqrt()).abs() < 1e-15);
        assert!(of(&[f64::NAN], &[1.0]).mean.is_nan());
    }
}
