//! The page's markup. `maud` escapes all text, and only the style sheet and the charts are put in as they are.
//!
//! Every table, list and text is cut to a fixed size, so the page stays under 2 MB.

use std::cell::Cell;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::findings::IllustratedReport;
use super::{Findings, Provenance, verdict};
use crate::base::wording::{escape_controls, percent, rounded, shortened};
use crate::evaluate::Metric;
use crate::plot::Chart;
use crate::report::{Report, Table, Value, glossary};

const MAX_TABLE_ROWS: usize = 36;
const MAX_TABLE_COLUMNS: usize = 16;
const MAX_LIST_ITEMS: usize = 50;

const METRICS: [Metric; 15] = [
    Metric::Auc,
    Metric::AveragePrecision,
    Metric::Recall,
    Metric::Precision,
    Metric::Lift,
    Metric::Fpr,
    Metric::ExpectedLoss,
    Metric::BaselineLoss,
    Metric::MacroF1,
    Metric::Accuracy,
    Metric::MajorityAccuracy,
    Metric::Brier,
    Metric::LogLoss,
    Metric::Prevalence,
    Metric::MeanProbability,
];

/// Returns the page, and the sentences that it starts with.
pub fn render(mut findings: Findings, title: &str, provenance: &Provenance) -> (String, Vec<String>) {
    let (sentences, charts) = (verdict::sentences(&findings), Cell::new(0));
    let figure = |chart: Chart| html! { figure { (PreEscaped(chart.into_inline(charts.replace(charts.get() + 1)).to_string())) } };
    let illustrated = |own: IllustratedReport, name: &str| {
        html! { div.pair { (figure(own.chart)) (values(&own.report)) } (table_of(&own.report, name)) }
    };
    let mut curves = std::mem::take(&mut findings.curves);
    curves.extend(findings.scores.take().into_iter().chain(findings.benefit.take()));
    let metrics = metrics(&findings);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (plain(title, 200)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (plain(title, 200)) }
                section.verdict { @for sentence in &sentences { p { (prose(sentence)) } } }
                @if !provenance.warnings.is_empty() { section { h2 { "Warnings" } (list(&provenance.warnings)) } }
                section {
                    h2 { "Figures" }
                    p { "Intervals are at " (percent(findings.level)) " confidence." }
                    (metrics)
                    div.pair {
                        (values_of(&findings.evaluation, |name| ["rows", "positive", "threshold"].contains(&name) || name.ends_with("_cost") || name == "assumed_prevalence"))
                        div { (table_of(&findings.evaluation, "confusion")) (table_of(&findings.evaluation, "costs")) }
                    }
                    (table_of(&findings.evaluation, "classes"))
                }
                @if !curves.is_empty() { section { h2 { "Curves" } div.pair { @for chart in curves { (figure(chart)) } } } }
                @if let Some(own) = findings.calibration {
                    section { h2 { "Calibration" } p { "Right probabilities lie on the diagonal, with a slope of 1 and an intercept of 0." } (illustrated(own, "calibration")) }
                }
                @if let Some(own) = findings.gains {
                    section { h2 { "Gains" } p { "What is caught by working down the rows from the highest score." } (illustrated(own, "gains")) }
                }
                @if let Some(own) = findings.importance {
                    section { h2 { "Importance" } p { "How far the AUC falls when one column is shuffled. Columns that can stand in for each other each seem to matter less." } (illustrated(own, "importance")) }
                }
                @if !findings.segments.is_empty() {
                    section { h2 { "Segments" } @for (name, own) in &findings.segments { h3 { "By " (plain(name, 60)) } (table(own)) } }
                }
                @if let Some(own) = findings.drift {
                    section { h2 { "Drift" } p { "How far these rows are from the training rows. An index under 0.1 is stable." } (illustrated(own, "drift")) }
                }
                @if let Some(model) = &findings.model {
                    section { h2 { "Model" } (values(model)) @for name in ["recipes", "coefficients", "rules"] { (table_of(model, name)) } }
                }
                @if let Some(data) = &findings.data {
                    section { h2 { "Data" } (values(data)) div.pair { @for name in ["columns", "other_columns", "classes"] { (table_of(data, name)) } } }
                }
                @if !findings.omissions.is_empty() { section { h2 { "Not on this page" } (list(&findings.omissions)) } }
                section {
                    h2 { "To repeat this" }
                    pre { @for command in provenance.commands.iter().rev().take(MAX_LIST_ITEMS).rev() { @for line in shortened(command, 1000).lines() { (escape_controls(line)) "\n" } } }
                }
                footer { "Made by limen " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    (page.into_string(), sentences)
}

fn plain(text: &str, most: usize) -> String {
    shortened(&escape_controls(text), most)
}

/// A message, with what stands in backticks as code.
fn prose(text: &str) -> Markup {
    html! { @for (at, part) in plain(text, 500).split('`').enumerate() { @if at % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn list(items: &[String]) -> Markup {
    html! { ul {
        @for item in items.iter().take(MAX_LIST_ITEMS) { li { (prose(item)) } }
        @if items.len() > MAX_LIST_ITEMS { li { "and " (items.len() - MAX_LIST_ITEMS) " more" } }
    } }
}

fn cell(value: &Value, most: usize) -> Markup {
    match value {
        Value::Text(text) => html! { td.text { (plain(text, most)) } },
        Value::Number(number) => html! { td { (rounded(*number)) } },
        Value::Flag(flag) => html! { td { (if *flag { "yes" } else { "no" }) } },
        Value::Null => html! { td { "–" } },
    }
}

fn values(report: &Report) -> Markup {
    values_of(report, |_| true)
}

fn values_of(report: &Report, is_shown: impl Fn(&str) -> bool) -> Markup {
    html! { table.values { @for (name, value) in report.values().filter(|(name, _)| is_shown(name)) {
        tr { th scope="row" title=[glossary::meaning(name)] { (name) } (cell(value, 1000)) }
    } } }
}

fn table_of(report: &Report, name: &str) -> Markup {
    html! { @if let Ok(own) = report.table(name) { (table(&own.as_shown())) } }
}

/// A column `x` with `x_low` and `x_high` is shown as one, with its interval.
fn table(table: &Table) -> Markup {
    let is_an_end = |name: &str| {
        name.strip_suffix("_low")
            .or(name.strip_suffix("_high"))
            .is_some_and(|stem| table.column(stem).is_ok())
    };
    let is_known = |cells: &[Value]| cells.iter().any(|own| *own != Value::Null);
    let columns: Vec<_> = table
        .columns()
        .filter(|(name, cells)| !is_an_end(name) && is_known(cells))
        .take(MAX_TABLE_COLUMNS)
        .collect();
    let ends = |name: &str, row: usize| {
        let [low, high] = ["low", "high"].map(|end| {
            table.column(&format!("{name}_{end}")).ok()?[row].as_number().filter(|own| !own.is_nan())
        });
        low.zip(high)
    };
    html! { div.scrolls { table {
        thead { tr { @for (name, cells) in &columns {
            th.text[cells.iter().any(|own| own.as_text().is_some())] scope="col" title=[glossary::meaning(name)] { (plain(name, 40)) }
        } } }
        tbody { @for row in 0..table.rows().min(MAX_TABLE_ROWS) { tr { @for (name, cells) in &columns {
            @match (ends(name, row), cells[row].as_number()) {
                (Some((low, high)), Some(value)) => td { (format!("{value:.3}")) small { (format!("{low:.3}–{high:.3}")) } },
                _ => (cell(&cells[row], if ["recipe", "rule"].contains(name) { 200 } else { 40 })),
            }
        } } } }
        @if table.rows() > MAX_TABLE_ROWS { caption { "The first " (MAX_TABLE_ROWS) " of " (table.rows()) " rows." } }
    } } }
}

fn metrics(findings: &Findings) -> Markup {
    let is_relevant = |metric: &Metric| {
        findings.has_costs || ![Metric::ExpectedLoss, Metric::BaselineLoss].contains(metric)
    };
    let known = |metric: Metric| {
        Some((metric, findings.evaluation.number(metric.name()).ok().filter(|own| !own.is_nan())?))
    };
    html! { div.scrolls { table.metrics {
        thead { tr { th.text { "metric" } th { "value" } th { "low" } th { "high" } th.text { "meaning" } } }
        tbody { @for (metric, value) in METRICS.into_iter().filter(is_relevant).filter_map(known) { tr {
            td.text { (metric.name()) }
            td { (rounded(value)) }
            @for end in findings.interval(metric) { (cell(&end.into(), 0)) }
            td.text { (prose(glossary::meaning(metric.name()).unwrap_or_default())) }
        } } }
    } } }
}
