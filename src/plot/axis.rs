//! A range of values, with ticks at round numbers.

use crate::base::wording::{format_number, shortened};
use crate::data::cells::civil;

#[derive(Clone)]
pub struct PlotAxis {
    pub title: String,
    low: f64,
    high: f64,
    /// In place of round numbers.
    labels: Option<Vec<(f64, String)>>,
}

impl PlotAxis {
    /// An axis from `low` to `high`, with a little padding at each end.
    pub fn around(title: &str, [low, high]: [f64; 2]) -> Self {
        const PADDING: f64 = 0.03;
        let is_single_point = high - low <= (1e-9 * high.abs()).max(1e-300);
        let padding =
            if is_single_point { (0.1 * high.abs()).max(1.0) } else { PADDING * high - PADDING * low };
        let (low, high) = ((low - padding).max(f64::MIN), (high + padding).min(f64::MAX));
        Self { title: title.into(), low, high, labels: None }
    }

    /// Around those of the `values` that are finite.
    pub fn spanning(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let ends = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
        Self::around(title, ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default())
    }

    /// The `labels` stand at 0, 1, 2 and so on.
    pub fn of_labels<'a>(title: &str, labels: impl Iterator<Item = &'a str>) -> Self {
        const MAX_LENGTH: usize = 24;
        let labels: Vec<_> =
            (0..).map(f64::from).zip(labels.map(|label| shortened(label, MAX_LENGTH))).collect();
        Self { title: title.into(), low: -0.6, high: labels.len() as f64 - 0.4, labels: Some(labels) }
    }

    /// Its values are seconds since 1970 began.
    pub fn with_dates(self) -> Self {
        let label =
            |fraction: f64| Some((self.value(fraction), civil(self.value(fraction))?.date().to_string()));
        Self { labels: Some([0.1, 0.5, 0.9].into_iter().filter_map(label).collect()), ..self }
    }

    /// With its ticks as they are, and this `fraction` of its new length free below them.
    pub fn with_room_below(self, fraction: f64) -> Self {
        Self { low: self.value(-fraction / (1.0 - fraction)), labels: Some(self.ticks()), ..self }
    }

    /// It works in halves, so that nothing overflows.
    fn half_length(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / self.half_length()
    }

    pub fn value(&self, fraction: f64) -> f64 {
        (2.0 * (self.low / 2.0 + fraction * self.half_length())).clamp(f64::MIN, f64::MAX)
    }

    /// A few multiples of 1, 2 or 5 times a power of ten, each with its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        if let Some(labels) = &self.labels {
            return labels.clone();
        }
        let is_plain = (1e-3..1e6).contains(&self.low.abs().max(self.high.abs()));
        let min_step = self.half_length() / if is_plain { 3.5 } else { 2.0 };
        let power = min_step.log10().floor() as i32;
        // Parsing gives the double nearest to the round number, which multiplying may not.
        let times_power = |whole: i64| format!("{whole}e{power}").parse::<f64>().unwrap_or_default();
        let factor = [1, 2, 5].into_iter().find(|&factor| times_power(factor) >= min_step).unwrap_or(10);
        let step = times_power(factor);
        let values = ((self.low / step).ceil() as i64..=(self.high / step).floor() as i64)
            .map(|at| times_power(at * factor));
        values
            .map(|value| {
                (value, if is_plain || value == 0.0 { format_number(value) } else { format!("{value:e}") })
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(range: [f64; 2]) -> Vec<String> {
        PlotAxis::around("", range).ticks().into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels([0.0, 1.0]), ["0", "0.2", "0.4", "0.6", "0.8", "1"]);
        assert_eq!(labels([-3e7, 6.1e7]), ["0", "5e7"]);
    }

    #[test]
    fn any_range_has_a_few_ticks_inside_it() {
        for range in [
            [0.0, 0.0],
            [f64::MIN, f64::MAX],
            [1e300, 1e300],
            [0.0, 5e-324],
            [1.7e9, 1.7e9 + 9.0],
            [-2e-200, 7e-200],
        ] {
            let axis = PlotAxis::around("", range);
            assert!((1..=8).contains(&axis.ticks().len()), "{range:?}");
            assert!(
                axis.ticks().iter().all(|(value, _)| (0.0..=1.0).contains(&axis.fraction(*value))),
                "{range:?}"
            );
        }
    }
}
