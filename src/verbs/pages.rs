//! The verb `report`, which writes one HTML page.

use std::path::Path;

use super::predictions::{THRESHOLD, TOP, costs_for, cutoff};
use super::{LEVEL, Verb};
use crate::base::storage::{shown, write_atomically};
use crate::base::{Context, Effort, Error, Job, Result};
use crate::data::Data;
use crate::evaluate::{Costs, EvaluateOptions, Predictions};
use crate::model::Model;
use crate::page::{Findings, PageOptions, PageSubject, Provenance, render};
use crate::registry::STEPS;
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

const MAX_SEGMENT_COLUMNS: usize = 6;

pub(super) const REPORT: Verb = Verb {
    name: "report",
    options: &[
        Spec::new("out", Kind::Path, "the HTML file to write"),
        Spec::new("title", Kind::Text, "the page's heading"),
        Spec::new(
            "by",
            Kind::List(&Kind::Feature),
            "up to six columns to evaluate by; by default the time and the first three categories of up to twelve levels",
        ),
        THRESHOLD,
        TOP,
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
        LEVEL,
    ],
};

/// Writes one HTML file, `out=`, about a model on labelled data: whether it is of use, its figures with intervals, its
/// curves, calibration, importance, segments and drift. It reports the page's first sentences as `verdict`.
pub fn html_report(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<Report> {
    let commands =
        vec![format!("model = fit train with {}", model.recipe()), format!("report model test {options}")];
    write_page(context, PageInput::Model(model, data), Provenance { commands, warnings: Vec::new() }, options)
}

/// As [`html_report`], without what needs the model.
pub fn html_report_of_predictions(
    context: &mut Context,
    predictions: &Predictions,
    options: &str,
) -> Result<Report> {
    let commands = vec![format!("report predictions {options}")];
    write_page(
        context,
        PageInput::Predictions(predictions),
        Provenance { commands, warnings: Vec::new() },
        options,
    )
}

/// What a page is about.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum PageInput<'a> {
    Model(&'a Model, &'a Data),
    Predictions(&'a Predictions),
}

/// As [`html_report`], for a caller that knows how its objects were made.
#[doc(hidden)]
pub fn write_page(
    context: &mut Context,
    input: PageInput,
    mut provenance: Provenance,
    options: &str,
) -> Result<Report> {
    REPORT.report_with(context, options, Effort::Heavy(f64::MAX), |settings, job| {
        let path = page_path(settings)?;
        let (findings, warnings) = job.capture_warnings(|job| match input {
            PageInput::Predictions(predictions) => {
                findings(PageSubject { predictions, source: None }, settings, job)
            }
            PageInput::Model(model, data) => {
                data.check_headroom(job)?;
                let model = &*model.covering(data, STEPS, job)?;
                let predictions = &model.predict(data, job)?;
                model.warn_of_far_columns(data, job)?;
                findings(PageSubject { predictions, source: Some((model, data)) }, settings, job)
            }
        })?;
        if let PageInput::Model(model, _) = input {
            provenance
                .warnings
                .extend(model.profile.iter().flat_map(|profile| profile.warnings.iter().cloned()));
        }
        let distinct: indexmap::IndexSet<String> =
            provenance.warnings.drain(..).chain(warnings.iter().cloned()).collect();
        provenance.warnings.extend(distinct);
        if !provenance.commands.iter().any(|command| command.starts_with("set ")) {
            provenance.commands.insert(0, format!("set seed={}", job.seed()));
        }
        warnings.into_iter().for_each(|warning| job.warn(warning));
        let title = settings.optional::<String>("title").unwrap_or_else(|| "Model report".into());
        let (page, sentences) = render(findings, &title, &provenance);
        write_atomically(path.as_ref(), job, |out| writeln!(out, "{page}"))?;
        Ok(Report::new().with_value("verdict", sentences.join(" ")).with_value("path", path))
    })
}

fn page_path(settings: &Settings) -> Result<String> {
    let Some(path) = settings.optional::<String>("out") else {
        return Err(Error::argument("`report` needs a file to write")
            .with_remedy("name it, as in `out=\"model.html\"`"));
    };
    if !Path::new(&path)
        .extension()
        .is_some_and(|own| ["html", "htm"].iter().any(|known| own.eq_ignore_ascii_case(known)))
    {
        return Err(Error::argument(format!(
            "a report is written as HTML, which {} is not",
            shown(path.as_ref())
        ))
        .with_remedy("end the name with `.html`")
        .at(settings.span("out")));
    }
    Ok(path)
}

fn findings(subject: PageSubject, settings: &Settings, job: &Job) -> Result<Findings> {
    let (predictions, segments) = (subject.predictions, settings.list::<String>("by"));
    job.reserve_headroom(predictions.rows(), 0)?;
    if segments.len() > MAX_SEGMENT_COLUMNS {
        return Err(
            Error::limit(format!("`by` takes up to {MAX_SEGMENT_COLUMNS} columns")).at(settings.span("by"))
        );
    }
    let evaluation = EvaluateOptions {
        cutoff: cutoff(predictions, settings)?,
        level: settings.get("level")?,
        // With many rows the intervals are narrow, and need fewer samples.
        samples: Some((20_000_000 / predictions.scores().len().max(predictions.rows())).clamp(200, 2000)),
        ..EvaluateOptions::at(costs_for(predictions, settings)?)
    };
    Findings::new(subject, &PageOptions { evaluation, segments }, job)
}
