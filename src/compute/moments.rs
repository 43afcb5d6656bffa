//! Weighted means and deviations of columns, accurate at any offset and any scale. NaN is skipped.

use ndarray::ArrayView2;

use super::row_of;
use crate::base::{Job, Result};

/// Partial sums are taken over fixed blocks of about this many values, whatever the thread count.
const BLOCK: usize = 1 << 17;

/// All NaN for a column with no value.
#[derive(Clone, Copy)]
pub struct Moments {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// The population's standard deviation.
    pub deviation: f64,
}

impl Moments {
    /// A point near the mean that is a round distance from the minimum. Unlike the mean, it moves by
    /// exactly as much as the data is shifted, so centring on it leaves no trace of the origin.
    pub fn anchor(self) -> f64 {
        let step = (self.deviation.log2().floor() - 4.0).exp2();
        let anchor = self.min + ((self.mean - self.min) / step).round() * step;
        if anchor.is_finite() { anchor } else { self.mean }
    }
}

/// Two passes: the range and a first mean, then the residuals about that mean in units of the range,
/// whose squares can neither overflow nor underflow.
pub fn moments(matrix: ArrayView2<f64>, weights: &[f64], job: &Job) -> Result<Vec<Moments>> {
    let (rows, columns) = matrix.dim();
    let step = BLOCK.div_ceil(columns.max(1));
    let blocks = || (0..rows).step_by(step).map(move |start| start..rows.min(start + step));
    let total: f64 = weights.iter().sum();
    let shares = |block: std::ops::Range<usize>| {
        block.filter(|&row| weights[row] > 0.0).map(|row| (row_of(matrix, row), weights[row] / total))
    };

    let first = job.map(blocks(), |block| {
        let [mut min, mut max, mut share, mut sum] =
            [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0].map(|x| vec![x; columns]);
        for (row, weight) in shares(block) {
            for ((((&x, min), max), share), sum) in
                row.iter().zip(&mut min).zip(&mut max).zip(&mut share).zip(&mut sum)
            {
                *min = if x < *min { x } else { *min };
                *max = if x > *max { x } else { *max };
                *share += if x.is_nan() { 0.0 } else { weight };
                *sum += if x.is_nan() { 0.0 } else { weight * x };
            }
        }
        Ok([min, max, share, sum])
    })?;
    let gather = |blocks: &[[Vec<f64>; 4]], part: usize, merge: fn(f64, f64) -> f64| -> Vec<f64> {
        (0..columns)
            .map(|column| blocks.iter().map(|block| block[part][column]).reduce(merge).unwrap_or(0.0))
            .collect()
    };
    let (min, max) = (gather(&first, 0, f64::min), gather(&first, 1, f64::max));
    let (share, sum) = (gather(&first, 2, |a, b| a + b), gather(&first, 3, |a, b| a + b));
    let centre: Vec<f64> = (0..columns).map(|c| (sum[c] / share[c]).max(min[c]).min(max[c])).collect();
    let per_unit: Vec<f64> = (0..columns).map(|c| 1.0 / (max[c] - min[c]).clamp(1e-300, 1e300)).collect();

    let second = job.map(blocks(), |block| {
        let (mut sum, mut squares) = (vec![0.0; columns], vec![0.0; columns]);
        for (row, weight) in shares(block) {
            for ((((&x, centre), per_unit), sum), squares) in
                row.iter().zip(&centre).zip(&per_unit).zip(&mut sum).zip(&mut squares)
            {
                let residual = if x.is_nan() { 0.0 } else { (x - centre) * per_unit };
                *sum += weight * residual;
                *squares += weight * residual * residual;
            }
        }
        Ok([sum, squares])
    })?;
    let of_column = |c: usize| {
        if share[c] == 0.0 {
            return Moments { min: f64::NAN, max: f64::NAN, mean: f64::NAN, deviation: f64::NAN };
        }
        let [shift, square] =
            [0, 1].map(|part| second.iter().map(|block| block[part][c]).sum::<f64>() / share[c]);
        let deviation = (square - shift * shift).max(0.0).sqrt() / per_unit[c];
        Moments { min: min[c], max: max[c], mean: centre[c] + shift / per_unit[c], deviation }
    };
    Ok((0..columns).map(of_column).collect())
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::base::Context;

    fn of(values: &[f64], weights: &[f64]) -> Moments {
        let matrix = Array2::from_shape_vec((values.len(), 1), values.to_vec()).unwrap();
        Context::testing(1, |job| moments(matrix.view(), weights, job))[0]
    }

    #[test]
    fn any_offset_and_scale_give_the_same_shape() {
        for (offset, scale) in [(0.0, 1.0), (1.7e9, 1.0), (0.0, 1e-200), (0.0, 1e200)] {
            let found = of(&[1.0, 2.0, 3.0].map(|x| offset + x * scale), &[1.0; 3]);
            assert!(((found.mean - offset) / scale - 2.0).abs() < 1e-14);
            assert!((found.deviation / scale - (2.0_f64 / 3.0).sqrt()).abs() < 1e-14);
        }
    }

    #[test]
    fn a_constant_has_no_deviation_at_all() {
        let found = of(&[0.1; 7], &[1.0; 7]);
        assert_eq!((found.mean, found.deviation), (0.1, 0.0));
    }

    #[test]
    fn weights_repeat_rows_and_gaps_are_skipped() {
        let found = of(&[1.0, f64::NAN, 4.0, 100.0], &[2.0, 5.0, 1.0, 0.0]);
        assert_eq!((found.min, found.max), (1.0, 4.0));
        assert!((found.mean - 2.0).abs() < 1e-15 && (found.deviation - 2_f64.sqrt()).abs() < 1e-15);
        assert!(of(&[f64::NAN], &[1.0]).mean.is_nan());
    }
}
