//! `calibrate`: a curve from each class's out-of-fold scores to its probability. With one-vs-one, each pair of classes
//! gets a curve instead, and those are [coupled](super::coupling).

use ndarray::Array2;
use strum::{EnumString, VariantNames};

use super::curve::CalibrationCurve;
use super::samples::{CalibrationSample, cross_entropy, mean_target, smoothed};
use super::{FOLDS, OutOfFoldScores, ProbabilityLink, coupling, isotonic, platt};
use crate::base::wording::quoted;
use crate::base::{Job, Result};
use crate::compute::odds::log_odds;
use crate::data::Classes;
use crate::evaluate::ScoredRow;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "calibrate",
    summary: "Learns probabilities from out-of-fold scores. Scores and labels stay as they are.",
    example: "standardize | svm | calibrate",
    options: &[
        Spec::new(
            "method",
            Kind::Choice(CalibrationMethod::VARIANTS),
            "a sigmoid, or any non-decreasing curve, which needs more rows",
        )
        .or("platt"),
        FOLDS,
    ],
    role: Role::Calibrate,
};

/// Log-odds are clipped at this, as probabilities are in `log_loss`.
const MAX_LOG_ODDS: f64 = 34.5;

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum CalibrationMethod {
    Platt,
    Isotonic,
}

pub struct Calibrate {
    method: CalibrationMethod,
    pub folds: usize,
}

impl Calibrate {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { method: settings.get("method")?, folds: settings.get("folds")? })
    }

    pub fn fit(
        &self,
        out_of_fold: &OutOfFoldScores,
        classes: &Classes,
        job: &Job,
    ) -> Result<ProbabilityLink> {
        if let Some(pairs) = &out_of_fold.pairs {
            return self.fit_pairs(out_of_fold, pairs, classes, job);
        }
        let fits = job
            .map(0..out_of_fold.scores.ncols(), |column| Ok(self.curve(&out_of_fold.scored_rows(column))))?;
        let (curves, misfits): (Vec<CalibrationCurve>, Vec<f64>) = fits.into_iter().unzip();
        misfits.into_iter().for_each(|misfit| warn_of_misfit(misfit, job));
        for (column, _) in curves.iter().enumerate().filter(|(_, curve)| curve.is_flat()) {
            warn_of_flat(classes.score_column_name(column), job);
        }
        Ok(ProbabilityLink::Calibrated(curves))
    }

    fn fit_pairs(
        &self,
        out_of_fold: &OutOfFoldScores,
        outputs: &Array2<f64>,
        classes: &Classes,
        job: &Job,
    ) -> Result<ProbabilityLink> {
        let (mut members, pairs) = (vec![Vec::new(); classes.count()], coupling::pairs(classes.count()));
        out_of_fold.targets.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        let fits = job.map(pairs.clone(), |(earlier, later)| {
            let side = |own: usize, opponent: usize| {
                members[own].iter().map(move |&row| ScoredRow {
                    score: outputs[[row, opponent]],
                    positive: own == later,
                    weight: out_of_fold.weights[row],
                })
            };
            Ok(self.curve(&side(earlier, later).chain(side(later, earlier)).collect::<Vec<_>>()))
        })?;
        let (curves, misfits): (Vec<CalibrationCurve>, Vec<f64>) = fits.into_iter().unzip();
        warn_of_misfit(misfits.iter().sum(), job);
        let mut is_flat = vec![true; classes.count()];
        for ((earlier, later), _) in pairs.zip(&curves).filter(|(_, curve)| !curve.is_flat()) {
            (is_flat[earlier], is_flat[later]) = (false, false);
        }
        classes.names.iter().zip(is_flat).filter(|own| own.1).for_each(|(class, _)| warn_of_flat(class, job));
        Ok(ProbabilityLink::Coupled(curves))
    }

    /// Fits a curve, and returns it with its [`misfit`].
    fn curve(&self, rows: &[ScoredRow]) -> (CalibrationCurve, f64) {
        // Two classes that were never held out are taken as equally likely.
        let even = CalibrationSample { score: 0.0, target: 0.5, weight: 1.0 };
        let samples = if rows.is_empty() { vec![even] } else { smoothed(rows) };
        let curve = match self.method {
            CalibrationMethod::Platt => platt::fit(samples.clone()),
            CalibrationMethod::Isotonic => isotonic::fit(samples.clone()),
        };
        let misfit = misfit(&curve, &samples);
        (curve, misfit)
    }
}

fn warn_of_misfit(misfit: f64, job: &Job) {
    if misfit > 0.0 {
        job.warn("no sigmoid fits these scores well; use `calibrate(method=isotonic)`");
    }
}

fn warn_of_flat(class: &str, job: &Job) {
    job.warn(format!(
        "`calibrate` found that higher scores do not make {} more likely, so it ignores them",
        quoted(class)
    ));
}

/// It is above 0 if a sigmoid's cross-entropy exceeds the isotonic curve's by more than a tenth of the null model's,
/// beyond what the isotonic curve gains by having a parameter for each knot.
fn misfit(curve: &CalibrationCurve, samples: &[CalibrationSample]) -> f64 {
    let CalibrationCurve::Platt { .. } = curve else { return 0.0 };
    let best = isotonic::fit(samples.to_vec());
    let (flat, knots) = (log_odds(mean_target(samples)), best.parameters() as f64 / samples.len() as f64);
    let loss = |curve: &CalibrationCurve| {
        cross_entropy(samples, |score| curve.log_odds(score).clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS))
    };
    loss(curve) - loss(&best) - (0.1 * cross_entropy(samples, |_| flat) + knots)
}

#[cfg(test)]
mod tests {
    use super::super::samples::random_samples;
    use super::*;

    #[test]
    fn a_sigmoid_fits_badly_where_one_wrong_score_flattens_it() {
        let is_bad = |samples: Vec<CalibrationSample>| misfit(&platt::fit(samples.clone()), &samples) > 0.0;
        let row = |at: usize| ScoredRow {
            score: (at % 30 + 20 * usize::from(at < 60)) as f64,
            positive: at < 60,
            weight: 1.0,
        };
        let mut rows: Vec<ScoredRow> = (0..600).map(row).collect();
        assert!(!is_bad(smoothed(&rows)) && !(0..100).map(random_samples).any(is_bad));
        rows[0].score = -1e6;
        assert!(is_bad(smoothed(&rows)));
    }
}
