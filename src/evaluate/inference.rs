//! The arithmetic of intervals and tests. Every p is two-sided, and NaN stands for undefined.

use std::f64::consts::SQRT_2;

use special::{Beta, Error};

/// The sampling variance of a weighted mean over rows, whose strata have fixed shares of the weight.
pub struct Spread(Vec<Stratum>);

/// Sums of the values' distances from the first, so that equal values have a variance of exactly 0.
#[derive(Clone, Copy, Default)]
struct Stratum {
    first: f64,
    weight: f64,
    sum: f64,
    /// Σw², Σw²d and Σw²d².
    squared: [f64; 3],
}

impl Spread {
    /// Each row is its stratum, its weight and its value.
    pub fn of(strata: usize, rows: impl Iterator<Item = (usize, f64, f64)>) -> Self {
        Self::of_groups(
            strata,
            rows.map(|(stratum, weight, value)| (stratum, [weight, weight * weight], value)),
        )
    }

    /// Each group of rows is its stratum, its Σw and Σw², and the value that they all have.
    pub fn of_groups(strata: usize, groups: impl Iterator<Item = (usize, [f64; 2], f64)>) -> Self {
        let mut all = vec![Stratum::default(); strata];
        for (stratum, [weight, squares], value) in groups {
            let own = &mut all[stratum];
            if own.weight == 0.0 {
                own.first = value;
            }
            let distance = value - own.first;
            own.weight += weight;
            own.sum += weight * distance;
            own.squared[0] += squares;
            own.squared[1] += squares * distance;
            own.squared[2] += squares * distance * distance;
        }
        all.retain(|stratum| stratum.weight > 0.0);
        Self(all)
    }

    fn weight(&self) -> f64 {
        self.0.iter().map(|stratum| stratum.weight).sum()
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().map(|own| own.first * own.weight + own.sum).sum::<f64>() / self.weight()
    }

    /// Σw²(value − its stratum's mean)²/(Σw)², which holds however the values depend on the weights. Each stratum's
    /// part is raised by n/(n − 1), n being Kish's effective number of its rows. NaN if one has a single row.
    pub fn variance(&self) -> f64 {
        let total = self.weight();
        let term = |own: &Stratum| {
            let (mean, [weights, sum, squares]) = (own.sum / own.weight, own.squared);
            let scatter = (squares - mean * (2.0 * sum - mean * weights)).clamp(0.0, f64::INFINITY);
            let rows = own.weight.powi(2) / weights;
            if rows > 1.0 { scatter / total.powi(2) * rows / (rows - 1.0) } else { f64::NAN }
        };
        self.0.iter().map(term).sum()
    }
}

/// Means, place by place, of the values that are defined.
#[derive(Default)]
pub struct Means(Vec<(f64, f64)>);

impl Means {
    pub fn add(&mut self, values: impl IntoIterator<Item = f64>) {
        for (at, value) in values.into_iter().enumerate() {
            self.0.resize(self.0.len().max(at + 1), (0.0, 0.0));
            if !value.is_nan() {
                self.0[at] = (self.0[at].0 + value, self.0[at].1 + 1.0);
            }
        }
    }

    pub fn finish(self) -> Vec<f64> {
        self.0.into_iter().map(|(sum, count)| sum / count).collect()
    }
}

/// The mean of the values that are defined.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let defined = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = defined.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// Half the width of a normal interval at this `level`.
pub fn margin(variance: f64, level: f64) -> f64 {
    SQRT_2 * level.inv_error() * variance.sqrt()
}

/// A difference in standard errors. With no variance it is 0 if there is no difference, and else undefined.
pub fn standardized(difference: f64, variance: f64) -> f64 {
    match (difference == 0.0, variance == 0.0) {
        (true, true) => 0.0,
        (false, true) => f64::NAN,
        _ => difference / variance.sqrt(),
    }
}

pub fn normal_p(z: f64) -> f64 {
    (z.abs() / SQRT_2).compl_error()
}

pub fn student_p(t: f64, freedom: f64) -> f64 {
    incomplete_beta(freedom / (freedom + t * t), freedom / 2.0, 0.5)
}

/// That a fair coin splits as unevenly as `a` to `b`. They need not be whole.
pub fn binomial_p(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1.0 { 1.0 } else { 2.0 * incomplete_beta(0.5, a.max(b), a.min(b) + 1.0) }
}

fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    if (0.0..=1.0).contains(&x) && a > 0.0 && b > 0.0 { x.inc_beta(a, b, a.ln_beta(b)) } else { f64::NAN }
}

/// Holm's adjustment (1979) of the p that are defined.
pub fn holm(mut all: Vec<f64>) -> Vec<f64> {
    let mut order: Vec<usize> = (0..all.len()).filter(|&at| !all[at].is_nan()).collect();
    order.sort_by(|&a, &b| all[a].total_cmp(&all[b]));
    let mut highest = 0.0;
    for (rank, &at) in order.iter().enumerate() {
        highest = (all[at] * (order.len() - rank) as f64).clamp(highest, 1.0);
        all[at] = highest;
    }
    all
}

/// By a straight line between the two nearest of the `sorted` values.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (low, high) = (sorted[place as usize], sorted[(place as usize + 1).min(last)]);
    low + place.fract() * (high - low)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-7, "{found} is not {expected}");
    }

    /// The values are R's.
    #[test]
    fn tails_are_right_far_out_and_for_large_counts() {
        assert_near(margin(4.0, 0.95), 2.0 * 1.959963984540054);
        assert_near(normal_p(-8.0), 1.244192114854357e-15);
        assert_near(student_p(2.5, 9.0), 0.03386182768);
        assert_near(binomial_p(20.0, 14.0), 0.3915283051);
        assert_near(binomial_p(0.0, 50.0), 2.0_f64.powi(-49));
        assert_near(binomial_p(5_003_000.0, 4_997_000.0), 0.0578212853158);
        assert_eq!([binomial_p(0.0, 0.0), binomial_p(3.0, 4.0), student_p(0.0, 4.0)], [1.0; 3]);
        assert!(student_p(f64::NAN, 4.0).is_nan() && normal_p(f64::NAN).is_nan());
    }

    #[test]
    fn holm_s_adjustment_keeps_the_order_and_skips_what_is_undefined() {
        let adjusted = holm(vec![0.04, f64::NAN, 0.01, 0.03, 0.9]);
        assert_eq!([0, 2, 3, 4].map(|at| adjusted[at]), [0.09, 0.04, 0.09, 0.9]);
        assert!(adjusted[1].is_nan());
    }

    #[test]
    fn the_scale_of_the_weights_changes_no_variance() {
        let variance =
            |unit: f64| Spread::of(1, [1.0, 2.0, 6.0].into_iter().map(|value| (0, unit, value))).variance();
        [1.0, 0.001, 1e90].into_iter().for_each(|unit| assert_near(variance(unit), 7.0 / 3.0));
    }
}
