//! Warnings about data that is valid, but probably not what the user meant.

use std::collections::{HashMap, HashSet};

use super::categorical::level_number;
use super::heuristics::{
    is_amount_with_unit, is_date, is_date_as_a_number, is_malformed_number, is_total, name_has_word,
};
use super::{Categorical, Data};
use crate::base::Job;
use crate::base::wording::{counted, listed, quoted};
use crate::syntax::options::Settings;

const MANY: usize = 10;
/// Words that mark a column's name as an identifier's.
const ID_WORDS: [&str; 4] = ["id", "identifier", "uid", "uuid"];
/// Words that do so only if the column's values are all distinct.
const SERIAL_NUMBER_WORDS: [&str; 7] = ["index", "key", "no", "nr", "number", "row", "unnamed"];
const DATE_REMEDY: &str = "leave it out with `ignore=`, or turn it into days or years first";

pub fn warn(data: &Data, settings: &Settings, job: &Job) {
    for column in data.features.columns.iter() {
        if let Some(problem) = column
            .levels
            .as_ref()
            .and_then(|levels| categorical_column_problem(&column.name, levels, data.rows()))
        {
            job.warn(format!("the column {} is read as a category, but {problem}", quoted(&column.name)));
        }
    }
    warn_of_labels(data, settings, job);
}

/// A file, unlike a matrix, often has columns and rows that were never meant as data.
pub fn warn_of_file_contents(data: &Data, settings: &Settings, job: &Job) {
    warn_of_totals(data, job);
    warn_of_numbers(data, job);
    // Saved predictions have both of these columns.
    if !settings.has("label")
        && data.labels.as_ref().is_some_and(|labels| labels.column.name == "label")
        && data.features.columns.iter().any(|column| column.name == "truth")
    {
        job.warn(
            "the column `label` is taken as the true class, though there is one called `truth`; if `label` holds \
             predictions, give `label=truth`",
        );
    }
}

fn warn_of_totals(data: &Data, job: &Job) {
    let Some(last) = data.rows().checked_sub(1) else { return };
    let roles = data.ids.iter().chain(data.labels.as_ref().map(|labels| &labels.column));
    let cells = data.features.columns.iter().zip(data.features.row(last).values());
    let mut words = roles
        .filter_map(|role| role.text(last))
        .chain(cells.filter_map(|(column, &value)| column.level(value)));
    if let Some(word) = words.find(|word| is_total(word)) {
        job.warn(format!(
            "the last row says {}, and is read as data; if it sums up the others, remove it",
            quoted(word)
        ));
    }
}

fn warn_of_numbers(data: &Data, job: &Job) {
    if data.features.matrix().is_sparse() {
        return;
    }
    for (at, column) in data.features.columns.iter().enumerate().filter(|(_, column)| column.is_number()) {
        if let Some(problem) =
            numeric_column_problem(&column.name, data.features.column(at).filter(|value| !value.is_nan()))
        {
            job.warn(format!("the column {} is read as numeric, but {problem}", quoted(&column.name)));
        }
    }
}

pub fn warn_of_labels(data: &Data, settings: &Settings, job: &Job) {
    if let Some(labels) = &data.labels {
        warn_of_label_column(&labels.column, job);
        if settings.has("positive") && labels.column.levels.len() > 2 {
            job.warn(format!(
                "`positive=` merges nothing: each of the {} classes is learnt by itself",
                labels.column.levels.len()
            ));
        }
    }
}

fn numeric_column_problem(name: &str, values: impl Iterator<Item = f64> + Clone) -> Option<String> {
    let has = |count: usize| values.clone().nth(count - 1).is_some();
    if has(2) && values.clone().all(is_date_as_a_number) {
        return Some(format!("it holds dates such as {}; {DATE_REMEDY}", values.clone().next()?));
    }
    let are_whole = || values.clone().all(|value| value.fract() == 0.0);
    let are_distinct = || {
        let mut seen = HashSet::new();
        values.clone().all(|value| seen.insert(value.to_bits()))
    };
    let looks_like_id = (has(2 * MANY) && values.clone().is_sorted_by(|a, b| a < b) && are_whole())
        || (name_has_word(name, &ID_WORDS) && has(2) && are_whole())
        || (name_has_word(name, &SERIAL_NUMBER_WORDS) && has(MANY) && are_whole() && are_distinct());
    looks_like_id
        .then(|| "it looks like an identifier; if it is one, use `id=`, `group=` or `ignore=`".into())
}

fn categorical_column_problem(name: &str, levels: &[String], rows: usize) -> Option<String> {
    let mut dates = levels.iter().filter(|level| is_date(level));
    if levels.len() > 1 && dates.clone().count() * 2 > levels.len() {
        return Some(format!("it holds dates such as {}; {DATE_REMEDY}", quoted(dates.next()?)));
    }
    let words: Vec<&String> =
        levels.iter().filter(|level| level_number(&level.replace(',', ".")).is_none()).collect();
    let numbers = levels.len() - words.len();
    let are_typos = numbers >= 2 * words.len() && words.iter().all(|word| is_malformed_number(word));
    if !words.is_empty() && (are_typos || levels.len() >= MANY * words.len().div_ceil(2)) {
        return Some(format!(
            "it holds numbers apart from {}; if those mean missing, name them in `missing=` or leave the cells empty",
            listed(words)
        ));
    }
    let mut amounts = levels.iter().filter(|level| is_amount_with_unit(level));
    if levels.len() >= MANY && amounts.clone().count() * 2 > levels.len() {
        return Some(format!(
            "it holds amounts such as {}; save them as plain numbers",
            quoted(amounts.next()?)
        ));
    }
    let min_levels = if name_has_word(name, &ID_WORDS) { 2 } else { 2 * MANY };
    if levels.len() >= min_levels && levels.len() * 10 >= rows * 9 {
        let count = levels.len();
        return Some(format!(
            "it has {count} levels in {rows} rows; if it is an identifier, leave it out, as `id=` or `ignore=` does when loading"
        ));
    }
    near_duplicates(levels).map(|near_duplicates| {
        format!("its levels {near_duplicates}; if they are one level, spell them alike")
    })
}

/// Describes two levels that are nearly the same, as in "`Yes` and `yes` differ only in letter case".
fn near_duplicates(levels: &[String]) -> Option<String> {
    let mut seen = HashMap::new();
    let normalize = |level: &str| level.split_whitespace().collect::<String>().to_lowercase();
    let pair = levels.iter().find_map(|level| Some([seen.insert(normalize(level), level)?, level]))?;
    let difference = if pair[0].to_lowercase() == pair[1].to_lowercase() {
        "letter case"
    } else {
        "spaces or letter case"
    };
    Some(format!("{} differ only in {difference}", listed(pair)))
}

fn warn_of_label_column(labels: &Categorical, job: &Job) {
    if let Some(near_duplicates) = near_duplicates(&labels.levels) {
        job.warn(format!("the classes {near_duplicates}; if they are one class, spell them alike"));
    }
    // Data with no labels at all is meant for scoring, and needs no warning.
    if let Some(first) = labels.codes.iter().position(Option::is_none).filter(|_| !labels.levels.is_empty()) {
        let rows = counted(labels.codes.iter().filter(|code| code.is_none()).count(), "row");
        job.warn(format!(
            "there is no class in {rows}, first in row {}; such a row can be scored but not learnt from",
            first + 1
        ));
    }
}
