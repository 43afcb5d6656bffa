//! Verbs that evaluate and show predictions.

use strum::VariantNames;

use super::{LEVEL, PLOT_FILE, SHOW, Verb, shown_rows};
use crate::base::{Context, Effort, Error, Job, Result};
use crate::evaluate::{
    self, ClassifierCurves, Comparison, Costs, CurveKind, Cutoff, EvaluateOptions, Evaluation,
    IntervalMethod, Predictions,
};
use crate::plot::{self, Chart, PlotFile};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub(super) const THRESHOLD: Spec = Spec::new(
    "threshold",
    Kind::Number,
    "the score from which a row is labelled positive; by default the model's",
);
pub(super) const TOP: Spec = Spec::new(
    "top",
    Kind::Positive,
    "labels so many of the highest rows positive, or under 1 that share of them",
);

pub(super) const EVALUATE: Verb = Verb {
    name: "evaluate",
    options: &[
        THRESHOLD,
        TOP,
        Spec::new("by", Kind::Feature, "a column of the data: adds the main metrics in each of its levels or months"),
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
        LEVEL,
        Spec::new(
            "interval",
            Kind::Choice(IntervalMethod::VARIANTS),
            "the AUC's interval; `delong` matches pROC, and is too narrow with few minority rows, with groups or after `cv`",
        )
        .or("score"),
        Spec::new(
            "bootstrap",
            Kind::Integer { min: 1, max: 1_000_000, or: &[] },
            "adds an interval for every metric, from this many samples of the rows; 2000 is usual",
        ),
    ],
};

const CURVE_OPTIONS: &[Spec] = &Spec::join::<4>(&Costs::FIXED_OPTIONS, &[PLOT_FILE]);

pub(super) const ROC: Verb = Verb { name: CurveKind::Roc.verb(), options: CURVE_OPTIONS };
pub(super) const PR: Verb = Verb { name: CurveKind::PrecisionRecall.verb(), options: CURVE_OPTIONS };
pub(super) const COMPARE: Verb = Verb { name: "compare", options: &Costs::OPTIONS };

/// Reports the confusion matrix, the rates, the AUC with its interval, the expected loss and the quality of any
/// probabilities. Costs default to those of the recipe's `threshold`, or else to 1.
pub fn evaluate(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    EVALUATE.report_with(context, options, effort(&[("", predictions)]), |settings, job| {
        job.reserve_headroom(predictions.rows(), 0)?;
        let request = EvaluateOptions {
            cutoff: cutoff(predictions, settings)?,
            costs: costs_for(predictions, settings)?,
            level: settings.get("level")?,
            method: settings.get("interval")?,
            samples: settings.optional("bootstrap"),
        };
        let evaluation = Evaluation::new(predictions, request.cutoff, &request.costs, job)?;
        let mut report = evaluate::report_of(&evaluation, &request, job)?;
        if let Some(column) = settings.optional::<String>("by") {
            let table = evaluate::by_segment(&evaluation, &column, &request, job);
            report.put_table("by", table.map_err(|error| error.at(settings.span("by")))?);
        }
        Ok(report)
    })
}

/// The user's, or else those that the predictions were made for.
pub(super) fn costs_for(predictions: &Predictions, settings: &Settings) -> Result<Costs> {
    Costs::require_two_classes(&predictions.classes, settings)?;
    predictions.costs.as_ref().unwrap_or(&Costs::EQUAL).changed_by(settings)
}

/// What the options `threshold` and `top` say.
pub(super) fn cutoff(predictions: &Predictions, settings: &Settings) -> Result<Cutoff> {
    let (name, cutoff) = match (settings.optional("threshold"), settings.optional("top")) {
        (None, None) => return Ok(Cutoff::Own),
        (Some(score), None) => ("threshold", Cutoff::Score(score)),
        (None, Some(top)) => ("top", Cutoff::Top(top)),
        (Some(_), Some(_)) => {
            return Err(Error::argument("`threshold` and `top` each say which rows are positive")
                .with_remedy("keep one")
                .at(settings.span("top")));
        }
    };
    predictions.classes.require_two(&format!("`{name}`")).map_err(|error| error.at(settings.span(name)))?;
    if !predictions.has_scores() {
        return Err(Error::argument("these are labels without scores, so they have no use for a threshold")
            .with_remedy("leave it out")
            .at(settings.span(name)));
    }
    Ok(cutoff)
}

/// Reports the ROC curves of named predictions, their convex hull, and the classifier and threshold of least
/// expected loss.
pub fn roc(context: &mut Context, named: &[(&str, &Predictions)], options: &str) -> Result<Report> {
    ROC.report_with(context, options, effort(named), |settings, job| {
        report_curves(CurveKind::Roc, named, settings, job)
    })
}

/// Reports the precision-recall curves of named predictions.
pub fn pr(context: &mut Context, named: &[(&str, &Predictions)], options: &str) -> Result<Report> {
    PR.report_with(context, options, effort(named), |settings, job| {
        report_curves(CurveKind::PrecisionRecall, named, settings, job)
    })
}

/// Tests whether named predictions of the same rows differ in errors, AUC or loss, and gives a `verdict` and
/// any `winner`.
pub fn compare(context: &mut Context, named: &[(&str, &Predictions)], options: &str) -> Result<Report> {
    COMPARE.report_with(context, options, effort(named), |settings, job| {
        with_comparison(named, settings, job, |comparison| evaluate::compare(comparison, job))
    })
}

/// Reports the first rows of predictions.
pub fn show_predictions(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    SHOW.report(context, options, |settings, job| {
        let shown = shown_rows(
            settings,
            predictions.rows(),
            3 * predictions.classes.count() + 8 + predictions.kept_columns().count(),
            predictions.text_per_row(),
            job,
        )?;
        Ok(Report::new().with_table("rows", predictions.table(0..shown)))
    })
}

fn report_curves(
    kind: CurveKind,
    named: &[(&str, &Predictions)],
    settings: &Settings,
    job: &Job,
) -> Result<Report> {
    let file = PlotFile::read(settings, "plot")?;
    with_comparison(named, settings, job, |comparison| {
        let curves = ClassifierCurves::new(comparison, kind, job)?;
        let (report, draw): (_, fn(&ClassifierCurves) -> Chart) = match kind {
            CurveKind::Roc => (curves.roc_report(job)?, |curves| plot::roc(curves, true)),
            CurveKind::PrecisionRecall => (curves.pr_report(job)?, plot::pr),
        };
        PlotFile::add_to(report, file, || draw(&curves), job)
    })
}

fn with_comparison(
    named: &[(&str, &Predictions)],
    settings: &Settings,
    job: &Job,
    report: impl FnOnce(&Comparison) -> Result<Report>,
) -> Result<Report> {
    let (names, all): (Vec<&str>, Vec<&Predictions>) = named.iter().copied().unzip();
    let alike = evaluate::divide_counts_alike(&all, job)?;
    report(&Comparison::new(
        &names.into_iter().zip(alike.iter().map(AsRef::as_ref)).collect::<Vec<_>>(),
        settings,
        job,
    )?)
}

pub(super) fn effort(named: &[(&str, &Predictions)]) -> Effort {
    const COST_PER_SCORE: f64 = 100.0;
    Effort::Heavy(
        named.iter().map(|(_, own)| COST_PER_SCORE * own.scores().len().max(own.rows()) as f64).sum(),
    )
}
