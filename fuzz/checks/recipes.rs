//! Recipes and options, parsed and then run.

use super::models::exercise;
use super::{DATED_TABLE, TABLES, allowed, context_with_timeout, data, printable};

/// The first line is `VERB OPTIONS with RECIPE`. Any others are the table, or the word `dated`.
pub fn recipes(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let (line, own_table) = text.split_once('\n').unwrap_or((text, ""));
    let Some((head, recipe)) = line.split_once(" with ") else { return };
    let (verb, options) = head.split_once(' ').unwrap_or((head, ""));
    let table = if own_table.len() > 4 { own_table } else { TABLES[own_table.len() % TABLES.len()] };
    let (table, roles) = match table {
        _ if own_table == "dated" => (DATED_TABLE, "time=day"),
        _ if table.starts_with("w,") => (table, "weight=w"),
        _ => (table, ""),
    };
    if let Some(data) = data(table.as_bytes(), roles).filter(|data| data.features() < 100) {
        run(verb, &data, recipe, options);
    }
}

fn run(verb: &str, data: &limen::Data, recipe: &str, options: &str) -> Option<limen::Report> {
    let context = &mut context_with_timeout();
    let report = match verb {
        "cv" => limen::cv(context, data, recipe, options).map(|(_, report)| report),
        "bootstrap" => limen::bootstrap(context, data, recipe, options).map(|(_, report)| report),
        "tune" => limen::tune(context, data, recipe, options).map(|(_, report)| report),
        "resample" => limen::resample(context, data, recipe, options).map(|(_, report)| report),
        "describe" => limen::describe(context, data, options),
        _ => {
            let (model, _) = allowed(limen::fit(context, data, recipe, ""))?;
            limen::evaluate(context, &exercise(&model, data)?, options)
        }
    };
    printable(report)
}
