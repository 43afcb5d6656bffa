//! How a model's scores become probabilities.

use ndarray::{Array2, ArrayView1, ArrayViewMut1};

use super::curve::Curve;
use crate::compute::odds::{log_probability, probability};
use crate::data::Classes;
use crate::report::{Report, Table};

#[derive(Clone, Default)]
pub enum Link {
    /// The scores are the log-odds, if the learner's are.
    #[default]
    Own,
    /// For each class, as steps number them: ln of its true share over the share that the learner saw.
    Corrected(Vec<f64>),
    /// A curve for each column of scores.
    Calibrated(Vec<Curve>),
}

impl Link {
    /// By Bayes' rule, changing the classes' shares multiplies each one's probability by a factor of its own.
    /// `truly` and `seen` are each class's total weight.
    pub fn correcting(truly: &[f64], seen: &[f64]) -> Self {
        if truly == seen {
            return Self::Own;
        }
        let log_share = |totals: &[f64], class: usize| totals[class].ln() - totals.iter().sum::<f64>().ln();
        Self::Corrected(
            (0..truly.len()).map(|class| log_share(truly, class) - log_share(seen, class)).collect(),
        )
    }

    /// Of the positive one of two classes.
    pub(super) fn log_odds(&self, score: f64) -> f64 {
        match self {
            Self::Own => score,
            Self::Corrected(shifts) => score + (shifts[1] - shifts[0]),
            Self::Calibrated(curves) => curves[0].log_odds(score),
        }
    }

    /// The least score with at least these log-odds, by bisection over the doubles in their order.
    pub(super) fn score_reaching(&self, log_odds: f64) -> f64 {
        let score = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
        let top = f64::INFINITY.to_bits() as i64;
        let (mut short, mut reaching) = (-top, top);
        while short + 1 < reaching {
            let middle = short.midpoint(reaching);
            *(if self.log_odds(score(middle)) >= log_odds { &mut reaching } else { &mut short }) = middle;
        }
        Some(score(reaching)).filter(|&least| least > f64::MIN).unwrap_or(f64::NEG_INFINITY)
    }

    /// A column for each class, in order. With more than two, each row is divided by its sum.
    pub fn probabilities(&self, scores: &Array2<f64>, classes: &Classes) -> Array2<f64> {
        let mut all = Array2::zeros((scores.nrows(), classes.count()));
        all.rows_mut()
            .into_iter()
            .zip(scores.rows())
            .for_each(|(row, scores)| self.fill_probabilities(scores, classes, row));
        all
    }

    /// Those of one `row`.
    pub fn fill_probabilities(
        &self,
        scores: ArrayView1<f64>,
        classes: &Classes,
        mut row: ArrayViewMut1<f64>,
    ) {
        if let Some(positive) = classes.positive {
            let log_odds = self.log_odds(scores[0]);
            (row[positive], row[1 - positive]) = (probability(log_odds), probability(-log_odds));
            return;
        }
        for (class, log) in row.iter_mut().enumerate() {
            *log = match self {
                Self::Own => log_probability(scores[class]),
                Self::Corrected(shifts) => log_probability(scores[class]) + shifts[class],
                Self::Calibrated(curves) => log_probability(curves[class].log_odds(scores[class])),
            };
        }
        let top = row.fold(f64::NEG_INFINITY, |top, &log| top.max(log));
        row.mapv_inplace(|log| (log - top).exp());
        row /= row.sum();
    }

    pub(super) fn fits(&self, classes: &Classes) -> bool {
        match self {
            Self::Own => true,
            Self::Corrected(shifts) => {
                shifts.len() == classes.count() && shifts.iter().all(|shift| shift.abs() < 1e4)
            }
            Self::Calibrated(curves) => {
                curves.len() == classes.score_columns() && curves.iter().all(Curve::is_sound)
            }
        }
    }

    pub fn report_tables(&self, classes: &Classes, report: &mut Report) {
        match self {
            Self::Own => {}
            Self::Corrected(shifts) => {
                let factors = (0..classes.count()).map(|class| shifts[classes.turned(class)].exp());
                let table = Table::new().with_column("class", &classes.names).with_column("factor", factors);
                report.put_table("correction", table);
            }
            Self::Calibrated(curves) => {
                let (mut lines, mut headings) = (Vec::new(), ["slope", "intercept"]);
                for (column, curve) in curves.iter().enumerate() {
                    let class = classes.name_of_scores(column);
                    match curve {
                        Curve::Platt { slope, intercept } => lines.push((class, *slope, *intercept)),
                        Curve::Isotonic { knots } => {
                            headings = ["score", "probability"];
                            lines.extend(knots.iter().map(|&(score, p)| (class, score, p)));
                        }
                    }
                }
                let table = Table::new()
                    .with_column("class", lines.iter().map(|line| line.0))
                    .with_column(headings[0], lines.iter().map(|line| line.1))
                    .with_column(headings[1], lines.iter().map(|line| line.2));
                report.put_table("calibration", table);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_for_some_odds_is_the_least_that_reaches_them() {
        let steps =
            Link::Calibrated(vec![Curve::Isotonic { knots: vec![(-1.0, 0.2), (1.0, 0.5), (4.0, 0.5)] }]);
        let line = Link::Calibrated(vec![Curve::Platt { slope: 3.0, intercept: -1.0 }]);
        for link in [&steps, &line, &Link::Own, &Link::correcting(&[9.0, 1.0], &[1.0, 1.0])] {
            for wanted in [-1.0, -0.3, 0.0] {
                let score = link.score_reaching(wanted);
                assert!(link.log_odds(score) >= wanted && link.log_odds(score.next_down()) < wanted);
            }
        }
        assert_eq!(
            [-2.0, 0.1].map(|wanted| steps.score_reaching(wanted)),
            [f64::NEG_INFINITY, f64::INFINITY]
        );
        assert_eq!(Link::Own.score_reaching(0.0).to_bits(), 0);
    }
}
