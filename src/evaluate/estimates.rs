//! The reported metrics of an evaluation: their means over the passes, and the bounds of the AUC's interval.

use super::auc_interval::auc_interval;
use super::evaluation::Evaluation;
use super::metrics::{MetricInput, MetricTotals, MetricValues};
use super::options::{DEFAULT_CONFIDENCE_LEVEL, IntervalMethod};

impl Evaluation<'_> {
    /// All the metrics, with the AUC's interval at this confidence `level`. `on_pass` sees the totals of each pass.
    pub fn metrics_with(
        &self,
        method: IntervalMethod,
        level: f64,
        on_pass: impl FnMut(&mut MetricTotals),
    ) -> MetricValues {
        let mut metrics = self.averaged(|row| self.predictions.metadata.weight(row), on_pass);
        let [low, high] = auc_interval(self, &metrics, method, level);
        for (metric, value) in &mut metrics.0 {
            match metric.needs() {
                MetricInput::Low => *value = low,
                MetricInput::High => *value = high,
                _ => {}
            }
        }
        metrics
    }

    /// All the metrics, with the default interval for the AUC.
    pub fn metrics(&self) -> MetricValues {
        self.metrics_with(IntervalMethod::Score, DEFAULT_CONFIDENCE_LEVEL, |_| {})
    }
}
