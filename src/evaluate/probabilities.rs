//! Metrics of predicted probabilities. Each is a weighted mean over the rows.

use ndarray::ArrayView1;

/// The log loss clips the probability of the true class at this.
const MIN_PROBABILITY: f64 = 1e-15;

#[derive(Default)]
pub struct ProbabilityMetrics {
    pub brier: f64,
    pub log_loss: f64,
    pub mean_of_positive: f64,
}

impl ProbabilityMetrics {
    /// Each item is a row's probabilities, its true class, which may be one that the model lacks, and its weight.
    pub fn of<'a>(
        rows: impl Iterator<Item = (ArrayView1<'a, f64>, usize, f64)>,
        positive: Option<usize>,
    ) -> Self {
        let [mut total, mut squares, mut logs, mut of_positive] = [0.0; 4];
        for (row, truth, weight) in rows {
            let of_truth = row.get(truth).copied().unwrap_or(0.0);
            let of_others: f64 =
                row.indexed_iter().filter(|&(class, _)| class != truth).map(|(_, p)| p * p).sum();
            total += weight;
            // With two classes, the convention is to count only one of the two equal squares.
            squares += weight * (of_others + if positive.is_some() { 0.0 } else { (1.0 - of_truth).powi(2) });
            logs -= weight * of_truth.max(MIN_PROBABILITY).ln();
            of_positive += weight * positive.map_or(0.0, |positive| row[positive]);
        }
        Self { brier: squares / total, log_loss: logs / total, mean_of_positive: of_positive / total }
    }
}
