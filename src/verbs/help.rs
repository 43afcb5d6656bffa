//! Help, from the same declarations that check options.

use super::{
    SHOW, Verb, data, decisions, explanations, files, imported, models, pages, plots, predict, predictions,
    settings, topics, validation,
};
use crate::base::wording::{did_you_mean, quoted};
use crate::base::{Error, Result};
use crate::registry::STEPS;
use crate::report::{Report, Table, TableLayout, glossary};
use crate::syntax::keywords::{alternative_to, nearest_keyword, synonym_of};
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
    &predict::PREDICT,
    &validation::CV,
    &validation::BOOTSTRAP,
    &imported::SCORES,
    &predictions::EVALUATE,
    &predictions::ROC,
    &predictions::PR,
    &predictions::COMPARE,
    &decisions::CALIBRATION,
    &decisions::GAINS,
    &decisions::BENEFIT,
    &explanations::EXPLAIN,
    &explanations::IMPORTANCE,
    &explanations::DRIFT,
    &pages::REPORT,
    &plots::PLOT,
    &SHOW,
    &files::SAVE,
];

/// Describes a step, the options of a verb, a subject such as `imbalance`, an option, or a name in a report. Other tools'
/// words for these are understood. An empty topic lists the steps.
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
        return Ok(with_options(with_meaning(report, topic), step.options));
    }
    if let Some(verb) = VERBS.iter().find(|verb| verb.name == topic) {
        return Ok(with_options(with_meaning(Report::new(), topic), verb.options));
    }
    if let Some(report) = of_word(topic) {
        return Ok(report);
    }
    let lower = topic.to_lowercase().replace([' ', '-'], "_");
    let known = help_topics();
    match synonym_of(topic, known.iter().copied()).or(known.iter().copied().find(|&own| own == lower)) {
        Some(own) => help(own),
        None => Err(Error::argument(format!("there is no help on {}", quoted(topic))).with_remedy(
            alternative_to(topic).or(nearest_keyword(topic, known).map(did_you_mean)).unwrap_or_else(|| {
                format!(
                    "there is help on each verb, step, option and name in a report, and on {}",
                    topics::list()
                )
            }),
        )),
    }
}

fn with_meaning(report: Report, name: &str) -> Report {
    glossary::meaning(name)
        .into_iter()
        .fold(report, |report, meaning| report.with_value("in_reports", meaning))
}

/// All that there is [`help`] on.
#[doc(hidden)]
pub fn help_topics() -> Vec<&'static str> {
    let (owners, options) =
        (declarations().map(|(name, _)| name), declarations().flat_map(|(_, specs)| specs));
    let all = owners.chain(topics::words()).chain(glossary::names()).chain(options.map(|spec| spec.name));
    all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// Each step and verb, with its options.
fn declarations() -> impl Iterator<Item = (&'static str, &'static [Spec])> {
    STEPS
        .iter()
        .map(|step| (step.name, step.options))
        .chain(VERBS.iter().map(|verb| (verb.name, verb.options)))
}

/// All that a word stands for: a subject, a name in reports, and an option.
fn of_word(word: &str) -> Option<Report> {
    let (topic, meaning) = (topics::find(word), glossary::meaning(word));
    let uses: Vec<_> = declarations()
        .filter_map(|(owner, specs)| Some((owner, specs.iter().find(|spec| spec.name == word)?)))
        .collect();
    let mut report = Report::new().with_value("topic", word);
    if let Some(topic) = topic {
        report = report
            .with_value("summary", topic.summary)
            .with_value("example", topic.example)
            .with_value("see", topic.see);
    }
    meaning.into_iter().for_each(|meaning| report.put("in_reports", meaning));
    if !uses.is_empty() {
        let table = Table::new()
            .with_column("option_of", uses.iter().map(|(owner, _)| *owner))
            .with_column("default", uses.iter().map(|(_, spec)| spec.default))
            .with_column("meaning", uses.iter().map(|(_, spec)| spec.help));
        report.put_table("as_an_option", table.in_full());
    }
    (topic.is_some() || meaning.is_some() || !uses.is_empty()).then_some(report)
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
