//! Verbs that judge the predictions of one class against the rest.

use super::predictions::effort;
use super::{LEVEL, PLOT_FILE, Verb};
use crate::base::{Context, Error, Job, Result};
use crate::evaluate::{
    CalibrationAnalysis, Costs, Cutoff, DecisionCurve, Evaluation, GainsAnalysis, Predictions, RankedCases,
};
use crate::plot::{self, PlotFile};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

const CLASS: Spec =
    Spec::new("class", Kind::Class, "the class to set against the rest; needed if there are more than two");
const BINS: Spec = Spec::new(
    "bins",
    Kind::Integer { min: 1, max: 1000, or: &[] },
    "how many equal parts the rows are divided into",
)
.or("10");

pub(super) const CALIBRATION: Verb = Verb { name: "calibration", options: &[BINS, CLASS, LEVEL, PLOT_FILE] };
pub(super) const GAINS: Verb = Verb { name: "gains", options: &[BINS, CLASS, LEVEL, PLOT_FILE] };
pub(super) const BENEFIT: Verb = Verb {
    name: "benefit",
    options: &[
        Spec::new(
            "at",
            Kind::List(&Kind::Fraction),
            "the probabilities from which one might act; by default round ones that span the model's",
        ),
        CLASS,
        LEVEL,
        PLOT_FILE,
    ],
};

/// Reports whether probabilities are right: the observed proportion in bins of them, and their calibration `slope` and
/// `intercept`.
pub fn calibration(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    judge(&CALIBRATION, context, predictions, options, |evaluation, file, settings, job| {
        let ranked = RankedCases::by_probability(evaluation, CALIBRATION.name, job)?;
        let analysis = CalibrationAnalysis::new(&ranked, settings.get("bins")?, settings.get("level")?, job)?;
        PlotFile::add_to(analysis.report(job), file, || plot::calibration(&analysis), job)
    })
}

/// Reports the lift and the cumulative capture of each decile of the scores, with `ks` and `gini`.
pub fn gains(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    judge(&GAINS, context, predictions, options, |evaluation, file, settings, job| {
        let ranked = RankedCases::by_score(evaluation, GAINS.name, job)?;
        let analysis = GainsAnalysis::new(&ranked, settings.get("bins")?, settings.get("level")?, job)?;
        PlotFile::add_to(analysis.report(), file, || plot::gains(&analysis), job)
    })
}

/// Reports the decision curve: the net benefit of acting from each probability `at`, beside flagging all the rows or none.
pub fn benefit(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    const MAX_THRESHOLDS: usize = 1000;
    judge(&BENEFIT, context, predictions, options, |evaluation, file, settings, job| {
        if settings.atoms("at").len() > MAX_THRESHOLDS {
            return Err(Error::limit(format!("`at` takes up to {MAX_THRESHOLDS} probabilities"))
                .at(settings.span("at")));
        }
        let ranked = RankedCases::by_probability(evaluation, BENEFIT.name, job)?;
        let curve = DecisionCurve::new(&ranked, settings.list("at"), settings.get("level")?, job)?;
        PlotFile::add_to(curve.report(), file, || plot::benefit(&curve), job)
    })
}

fn judge(
    verb: &Verb,
    context: &mut Context,
    predictions: &Predictions,
    options: &str,
    report: impl FnOnce(&Evaluation, Option<PlotFile>, &Settings, &Job) -> Result<Report> + Send,
) -> Result<Report> {
    verb.report_with(context, options, effort(&[("", predictions)]), |settings, job| {
        job.reserve_headroom(predictions.rows(), 0)?;
        let file = PlotFile::read(settings, "plot")?;
        let binary = predictions.one_vs_rest(settings.optional::<String>("class").as_deref(), verb.name);
        let binary = binary.map_err(|error| error.at(settings.span("class")))?;
        report(&Evaluation::new(&binary, Cutoff::Own, &Costs::EQUAL, job)?, file, settings, job)
    })
}
