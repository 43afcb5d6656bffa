//! The arithmetic of confidence intervals and tests. Every p-value is two-sided, and NaN stands for undefined.

use std::f64::consts::SQRT_2;

use special::{Beta, Error, Gamma};

/// Past these degrees of freedom, Student's t is normal to five digits.
const NORMAL_DF: f64 = 1e6;

/// Element-wise means that skip NaN.
#[derive(Default)]
pub struct NanMeans(Vec<(f64, f64)>);

impl NanMeans {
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

/// How many standard errors an interval at this `level` spans on each side: the quantile of Student's t with `df`
/// degrees of freedom, or the normal quantile if `df` is infinite.
pub fn critical_value(level: f64, df: f64) -> f64 {
    if df > NORMAL_DF {
        return SQRT_2 * level.inv_error();
    }
    let unbounded = |fraction: f64| fraction / (1.0 - fraction);
    let is_inside = |fraction| student_p(unbounded(fraction), df) > 1.0 - level;
    if df > 0.0 { unbounded(boundary(0.0, 1.0, is_inside)) } else { f64::NAN }
}

/// Φ⁻¹(p).
pub fn normal_quantile(probability: f64) -> f64 {
    SQRT_2 * (2.0 * probability - 1.0).inv_error()
}

/// The values from 0 to 1 that a score test would not reject: those θ with (estimate − θ)² ≤ critical²·variance(θ).
/// For a proportion this is Wilson's interval.
pub fn score_interval(estimate: f64, critical: f64, variance: impl Fn(f64) -> f64) -> [f64; 2] {
    if (estimate + critical + variance(0.5)).is_nan() {
        return [f64::NAN; 2];
    }
    let is_inside = |value: f64| (estimate - value).powi(2) <= critical.powi(2) * variance(value);
    [0.0, 1.0].map(|end| boundary(estimate, end, is_inside))
}

/// Finds the boundary between `inside` and `outside` by bisection.
fn boundary(mut inside: f64, mut outside: f64, is_inside: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = inside.midpoint(outside);
        *(if is_inside(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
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

pub fn student_p(t: f64, df: f64) -> f64 {
    if df > NORMAL_DF {
        return normal_p(t);
    }
    incomplete_beta(df / (df + t * t), df / 2.0, 0.5)
}

/// The upper tail of χ².
pub fn chi_squared_p(statistic: f64, df: usize) -> f64 {
    if df > 0 && statistic > 0.0 { 1.0 - (statistic.min(1e6) / 2.0).inc_gamma(df as f64 / 2.0) } else { 1.0 }
}

/// The exact binomial test that counts `a` and `b` are equally likely. They need not be whole numbers.
pub fn binomial_p(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1.0 { 1.0 } else { 2.0 * incomplete_beta(0.5, a.max(b), a.min(b) + 1.0) }
}

fn incomplete_beta(x: f64, a: f64, b: f64) -> f64 {
    if (0.0..=1.0).contains(&x) && a > 0.0 && b > 0.0 { x.inc_beta(a, b, a.ln_beta(b)) } else { f64::NAN }
}

/// Holm's adjustment (1979) of the p-values that are defined.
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

/// Interpolates linearly between the two nearest of the `sorted` values.
pub fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = fraction * last as f64;
    let (low, high) = (sorted[position as usize], sorted[(position as usize + 1).min(last)]);
    low + position.fract() * (high - low)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(actual: f64, expected: f64) {
        assert!((actual / expected - 1.0).abs() < 1e-7, "{actual} is not {expected}");
    }

    /// The values are R's.
    #[test]
    fn tails_are_right_far_out_and_for_large_counts() {
        assert_near(critical_value(0.95, f64::INFINITY), 1.959963984540054);
        assert_near(critical_value(0.99, 3.0), 5.840909309733357);
        assert_near(normal_p(-8.0), 1.244192114854357e-15);
        assert_near(student_p(2.5, 9.0), 0.03386182768);
        assert_near(chi_squared_p(20.0, 9), 0.01791240452984);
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

    /// The values are those of R's `prop.test(14, 15, correct = FALSE)`.
    #[test]
    fn a_proportion_s_score_interval_is_wilson_s() {
        let of = |fraction| {
            score_interval(fraction, critical_value(0.95, f64::INFINITY), |p| p * (1.0 - p) / 15.0)
        };
        assert_near(of(14.0 / 15.0)[0], 0.70183470);
        assert_near(of(14.0 / 15.0)[1], 0.98813310);
        assert_eq!((of(1.0)[1], of(0.0)[0]), (1.0, 0.0));
    }
}
