//! How a model's scores become probabilities.

use ndarray::{Array2, ArrayView1, ArrayViewMut1, Axis};

use super::coupling::{couple, pair_count, pairs};
use super::curve::CalibrationCurve;
use crate::base::{Error, Job, Result};
use crate::compute::odds::{log_probability, probability};
use crate::data::Classes;
use crate::evaluate::Scores;
use crate::report::{Report, Table};
use crate::steps::check_memory_for_report;
use crate::steps::learn::AffineLink;

#[derive(Clone, Default)]
pub enum ProbabilityLink {
    /// The scores are the log-odds, if the learner's are.
    #[default]
    Identity,
    /// The prior correction of each class, as steps number them: ln(its true proportion/its proportion in training).
    Corrected(Vec<f64>),
    /// The prior correction by `shifts`, after which each class's log probability is multiplied by `slope`, and its
    /// intercept is added.
    Recalibrated { shifts: Vec<f64>, slope: f64, intercepts: Vec<f64> },
    /// A curve for each column of scores.
    Calibrated(Vec<CalibrationCurve>),
    /// With more than two classes, a curve for the one-vs-one output of each pair.
    Coupled(Vec<CalibrationCurve>),
}

impl ProbabilityLink {
    /// By Bayes' rule, changing the class proportions multiplies each class's probability by its own factor. The
    /// arguments are each class's total weight in the real rows, and in those that the learner saw.
    pub fn prior_correction(true_weights: &[f64], training_weights: &[f64]) -> Self {
        if true_weights == training_weights {
            return Self::Identity;
        }
        let log_proportion =
            |totals: &[f64], class: usize| totals[class].ln() - totals.iter().sum::<f64>().ln();
        Self::Corrected(
            (0..true_weights.len())
                .map(|class| log_proportion(true_weights, class) - log_proportion(training_weights, class))
                .collect(),
        )
    }

    /// Whether it gives probabilities to a learner that has none.
    pub fn is_calibrated(&self) -> bool {
        matches!(self, Self::Calibrated(_) | Self::Coupled(_))
    }

    /// The log-odds of the positive class, when there are two classes.
    pub fn log_odds(&self, score: f64) -> f64 {
        match self {
            Self::Identity | Self::Coupled(_) => score,
            Self::Corrected(shifts) => score + (shifts[1] - shifts[0]),
            Self::Recalibrated { shifts, slope, intercepts } => {
                slope * (score + (shifts[1] - shifts[0])) + (intercepts[1] - intercepts[0])
            }
            Self::Calibrated(curves) => curves[0].log_odds(score),
        }
    }

    /// The log probability of one of more than two classes, up to a constant that they share.
    fn log_probability(&self, class: usize, score: f64) -> f64 {
        match self {
            Self::Identity | Self::Coupled(_) => log_probability(score),
            Self::Corrected(shifts) => log_probability(score) + shifts[class],
            Self::Recalibrated { shifts, slope, intercepts } => {
                (slope * (log_probability(score) + shifts[class]) + intercepts[class]).max(f64::MIN)
            }
            Self::Calibrated(curves) => log_probability(curves[class].log_odds(score)),
        }
    }

    /// The log-odds of two classes, or the log probabilities of more, up to a constant in each row.
    pub fn corrected(&self, scores: &Array2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(scores.dim(), |(row, class)| match scores.ncols() {
            1 => self.log_odds(scores[[row, 0]]),
            _ => self.log_probability(class, scores[[row, class]]),
        })
    }

    /// If it is an affine map of a learner's logits.
    pub fn affine(&self) -> Option<AffineLink> {
        match self {
            Self::Corrected(shifts) => Some(AffineLink { slope: 1.0, offsets: shifts.clone() }),
            Self::Recalibrated { shifts, slope, intercepts } => {
                let offsets = shifts.iter().zip(intercepts).map(|(shift, own)| slope * shift + own).collect();
                Some(AffineLink { slope: *slope, offsets })
            }
            Self::Calibrated(curves) => match curves[..] {
                [CalibrationCurve::Platt { slope, intercept }] => {
                    Some(AffineLink { slope, offsets: vec![0.0, intercept] })
                }
                _ => None,
            },
            Self::Identity | Self::Coupled(_) => None,
        }
    }

    /// The lowest score with at least these log-odds, by bisection over the ordered doubles.
    pub(super) fn score_reaching(&self, log_odds: f64) -> f64 {
        let score = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
        let top = f64::INFINITY.to_bits() as i64;
        let (mut short, mut reaching) = (-top, top);
        while short + 1 < reaching {
            let middle = short.midpoint(reaching);
            *(if self.log_odds(score(middle)) >= log_odds { &mut reaching } else { &mut short }) = middle;
        }
        Some(score(reaching)).filter(|&lowest| lowest > f64::MIN).unwrap_or(f64::NEG_INFINITY)
    }

    /// Gives the `scores` a probability for each class, in order, and drops the outputs of their pairs.
    pub fn apply(&self, scores: &mut Scores, classes: &Classes, job: &Job) -> Result<()> {
        const CHUNK_SIZE: usize = 1 << 16;
        let (values, pairs) = (&scores.values, scores.pairs.take());
        if pairs.is_none() && matches!(self, Self::Coupled(_)) && !values.is_empty() {
            return Err(Error::internal("the outputs of the pairs are missing"));
        }
        let (mut all, step) =
            (Array2::zeros((values.nrows(), classes.count())), CHUNK_SIZE.div_ceil(classes.count().pow(2)));
        job.map_with(
            all.axis_chunks_iter_mut(Axis(0), step).enumerate(),
            Vec::new,
            |scratch, (chunk, mut out)| {
                for (row, out) in (chunk * step..).zip(out.rows_mut()) {
                    let pairs = pairs.as_ref().map_or(ArrayView1::from(&[]), |pairs| pairs.row(row));
                    self.fill_probabilities(values.row(row), pairs, classes, out, scratch);
                }
                Ok(())
            },
        )?;
        scores.probabilities = Some(all);
        Ok(())
    }

    /// Fills one `row` of probabilities from its scores and any pairwise outputs. It allocates nothing once `scratch`
    /// has grown.
    pub fn fill_probabilities(
        &self,
        scores: ArrayView1<f64>,
        pairs: ArrayView1<f64>,
        classes: &Classes,
        mut row: ArrayViewMut1<f64>,
        scratch: &mut Vec<f64>,
    ) {
        if let Some(positive) = classes.positive {
            let log_odds = self.log_odds(scores[0]);
            (row[positive], row[1 - positive]) = (probability(log_odds), probability(-log_odds));
            return;
        }
        if let Self::Coupled(curves) = self {
            let of_later =
                curves.iter().zip(pairs).map(|(curve, &output)| probability(curve.log_odds(output)));
            return couple(of_later, row, scratch);
        }
        row.iter_mut().enumerate().for_each(|(class, log)| *log = self.log_probability(class, scores[class]));
        let top = row.fold(f64::NEG_INFINITY, |top, &log| top.max(log));
        row.mapv_inplace(|log| (log - top).exp());
        row /= row.sum();
    }

    pub(super) fn is_valid_for(&self, classes: &Classes) -> bool {
        let each_under = |values: &[f64], max: f64| {
            values.len() == classes.count() && values.iter().all(|value| value.abs() < max)
        };
        let are_valid = |curves: &[CalibrationCurve], count: usize| {
            curves.len() == count && curves.iter().all(CalibrationCurve::is_valid)
        };
        match self {
            Self::Identity => true,
            Self::Corrected(shifts) => each_under(shifts, 1e4),
            Self::Recalibrated { shifts, slope, intercepts } => {
                each_under(shifts, 1e4) && each_under(intercepts, 1e100) && 0.0 < *slope && *slope < 1e100
            }
            Self::Calibrated(curves) => are_valid(curves, classes.score_columns()),
            Self::Coupled(curves) => classes.count() > 2 && are_valid(curves, pair_count(classes.count())),
        }
    }

    pub fn report_tables(&self, classes: &Classes, report: &mut Report, job: &Job) -> Result<()> {
        let in_order = |values: &[f64]| {
            (0..classes.count()).map(|class| values[classes.target_index(class)]).collect::<Vec<_>>()
        };
        let correction = |shifts: &[f64]| {
            let factors = in_order(shifts).into_iter().map(f64::exp);
            Table::new().with_column("class", &classes.names).with_column("factor", factors)
        };
        match self {
            Self::Identity => {}
            Self::Corrected(shifts) => report.put_table("correction", correction(shifts)),
            Self::Recalibrated { shifts, slope, intercepts } => {
                let table = correction(shifts)
                    .with_column("slope", vec![*slope; classes.count()])
                    .with_column("intercept", in_order(intercepts));
                report.put_table("correction", table);
            }
            Self::Calibrated(curves) => {
                let names = (0..curves.len()).map(|column| (classes.score_column_name(column), None));
                report.put_table("calibration", table_of(curves, names, job)?);
            }
            Self::Coupled(curves) => {
                let name = |class| classes.target_name(class);
                let names = pairs(classes.count()).map(|(earlier, later)| (name(later), Some(name(earlier))));
                report.put_table("calibration", table_of(curves, names, job)?);
            }
        }
        Ok(())
    }
}

/// A row of the `calibration` table.
struct CalibrationRow<'a> {
    class: &'a str,
    opponent: Option<&'a str>,
    /// A sigmoid's slope and intercept, or a knot's score and probability.
    values: [f64; 2],
}

/// Each curve is named by its class, and by its opponent if it is for a pair.
fn table_of<'a>(
    curves: &[CalibrationCurve],
    names: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    job: &Job,
) -> Result<Table> {
    check_memory_for_report(curves.iter().map(CalibrationCurve::parameters).sum(), job)?;
    let (mut rows, mut headings) = (Vec::new(), ["slope", "intercept"]);
    for ((class, opponent), curve) in names.zip(curves) {
        match curve {
            CalibrationCurve::Platt { slope, intercept } => {
                rows.push(CalibrationRow { class, opponent, values: [*slope, *intercept] })
            }
            CalibrationCurve::Isotonic { knots } => {
                headings = ["score", "probability"];
                rows.extend(knots.iter().map(|&(score, p)| CalibrationRow {
                    class,
                    opponent,
                    values: [score, p],
                }));
            }
        }
    }
    let mut table = Table::new().with_column("class", rows.iter().map(|row| row.class));
    if rows.iter().any(|row| row.opponent.is_some()) {
        table.put("against", rows.iter().map(|row| row.opponent));
    }
    Ok(table
        .with_column(headings[0], rows.iter().map(|row| row.values[0]))
        .with_column(headings[1], rows.iter().map(|row| row.values[1])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_score_for_some_odds_is_the_lowest_that_reaches_them() {
        let steps = ProbabilityLink::Calibrated(vec![CalibrationCurve::Isotonic {
            knots: vec![(-1.0, 0.2), (1.0, 0.5), (4.0, 0.5)],
        }]);
        let line = ProbabilityLink::Calibrated(vec![CalibrationCurve::Platt { slope: 3.0, intercept: -1.0 }]);
        for link in [
            &steps,
            &line,
            &ProbabilityLink::Identity,
            &ProbabilityLink::prior_correction(&[9.0, 1.0], &[1.0, 1.0]),
        ] {
            for wanted in [-1.0, -0.3, 0.0] {
                let score = link.score_reaching(wanted);
                assert!(link.log_odds(score) >= wanted && link.log_odds(score.next_down()) < wanted);
            }
        }
        assert_eq!(
            [-2.0, 0.1].map(|wanted| steps.score_reaching(wanted)),
            [f64::NEG_INFINITY, f64::INFINITY]
        );
        assert_eq!(ProbabilityLink::Identity.score_reaching(0.0).to_bits(), 0);
    }
}
