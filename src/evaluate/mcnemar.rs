//! McNemar's test of the rows that only one of two classifiers gets wrong.

use super::cases::EvaluatedCase;
use super::evaluation::Evaluation;
use super::inference::{NanMeans, binomial_p};
use super::pass::TestPass;
use super::variance::{Observation, squared_group_sums};

/// The effective numbers of independent rows that only the first gets wrong, and only the second.
#[derive(Clone, Copy)]
pub struct DiscordantCounts(pub [f64; 2]);

impl DiscordantCounts {
    pub const UNDEFINED: Self = Self([f64::NAN; 2]);

    /// Counts the discordant rows of one `class`, or of all classes. The counts are scaled so that their sum, which is
    /// the test's variance, equals the variance over weighted rows, or over groups if that is larger.
    pub fn among(class: Option<usize>, passes: &[[&TestPass; 2]], reference: &Evaluation) -> Self {
        let (metadata, mut means) = (&reference.predictions.metadata, NanMeans::default());
        for [a, b] in passes {
            let is_included = |case: &EvaluatedCase| class.is_none_or(|class| case.truth() == class);
            let cases =
                a.cases.iter().zip(&b.cases).filter(|(a, b)| is_included(a) && a.is_wrong() != b.is_wrong());
            let rows = cases.map(|(a, _)| Observation {
                row: a.row(),
                stratum: 0,
                value: if a.is_wrong() { 1.0 } else { -1.0 },
            });
            let mut sums = [0.0; 3];
            for Observation { row, value, .. } in rows.clone() {
                sums[usize::from(value < 0.0)] += metadata.weight(row);
                sums[2] += metadata.squared_weight(row);
            }
            if reference.is_clustered {
                sums[2] = sums[2].max(squared_group_sums(metadata, rows));
            }
            means.add(sums.map(|sum| sum / reference.fraction_tested(a)));
        }
        let [first, second, squares] = means.finish()[..] else { return Self::UNDEFINED };
        let rows_per_weight = if squares == 0.0 { 1.0 } else { (first + second) / squares };
        Self([first * rows_per_weight, second * rows_per_weight])
    }

    /// How many more errors the second classifier makes than the first.
    pub fn lead(self) -> f64 {
        self.0[1] - self.0[0]
    }

    /// The z statistic, with continuity correction.
    pub fn z(self) -> f64 {
        let [a, b] = self.0;
        if (a - b).abs() <= 1.0 { 0.0 } else { ((a - b).abs() - 1.0) / (a + b).sqrt() }
    }

    /// The p-value of the exact test, for a variance that is `factor` times that of a test set.
    pub fn p(self, factor: f64) -> f64 {
        binomial_p(self.0[0] / factor, self.0[1] / factor)
    }
}
