//! Help, from the same declarations that check options.

use super::{SHOW, Verb, data, files, imported, models, plots, predictions, settings, validation};
use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::registry::STEPS;
use crate::report::{Report, Table, TableLayout};
use crate::syntax::keywords::{alternative_to, suggest_keyword};
use crate::syntax::options::Spec;

const VERBS: &[&Verb] = &[
    &settings::SET,
    &files::LOAD,
    &data::DESCRIBE,
    &data::FILTER,
    &data::SPLIT,
    &data::RESAMPLE,
    &models::FIT,
    &validation::TUNE,
    &models::INSPECT,
    &models::TRANSFORM,
    &models::PREDICT,
    &validation::CV,
    &validation::BOOTSTRAP,
    &imported::SCORES,
    &predictions::EVALUATE,
    &predictions::ROC,
    &predictions::PR,
    &predictions::COMPARE,
    &plots::PLOT,
    &SHOW,
    &files::SAVE,
];

/// Describes a step, or the options of a verb. An empty topic lists the steps.
pub fn help(topic: &str) -> Result<Report> {
    if topic.is_empty() {
        let steps = Table::new()
            .with_column("step", STEPS.iter().map(|step| step.name))
            .with_column("kind", STEPS.iter().map(|step| step.role.name()))
            .with_column("summary", STEPS.iter().map(|step| step.summary));
        return Ok(Report::new().with_table("steps", steps.in_full()));
    }
    if let Some(step) = STEPS.find(topic) {
        let report = Report::new()
            .with_value("step", step.name)
            .with_value("kind", step.role.name())
            .with_value("summary", step.summary)
            .with_value("example", step.example);
        return Ok(with_options(report, step.options));
    }
    let verb = VERBS.iter().find(|verb| verb.name == topic).ok_or_else(|| {
        let topics = STEPS.iter().map(|step| step.name).chain(VERBS.iter().map(|verb| verb.name));
        let remedy =
            alternative_to(topic).unwrap_or_else(|| suggest_keyword(topic, topics, "there is help on"));
        Error::argument(format!("there is no help on {}", quoted(topic))).with_remedy(remedy)
    })?;
    Ok(with_options(Report::new(), verb.options))
}

fn with_options(report: Report, specs: &[Spec]) -> Report {
    let names = || Table::new().with_column("option", specs.iter().map(|spec| spec.name));
    let options = names()
        .with_column("default", specs.iter().map(|spec| spec.default))
        .with_column("takes", specs.iter().map(|spec| spec.kind.description()))
        .with_column("meaning", specs.iter().map(|spec| spec.help));
    let for_completion = names()
        .with_column("refers_to", specs.iter().map(|spec| spec.kind.referent()))
        .with_column("words", specs.iter().map(|spec| spec.kind.words().join(" ")));
    report
        .with_table("options", options.in_full())
        .with_table("values", for_completion.with_layout(TableLayout::Hidden))
}
