//! Warnings about data that is valid, but probably not what the user meant.

use std::collections::HashMap;

use super::categorical::level_number;
use super::cells::is_list_of_codes;
use super::heuristics::{is_amount_with_unit, is_date, is_malformed_number, is_total};
use super::{ColumnRole, Data};
use crate::base::Job;
use crate::base::wording::{counted, listed, quoted};
use crate::syntax::options::{MAX_INTEGER, Settings};

const MANY: usize = 10;

/// `is_given` says whether the user named a column as a category.
pub fn warn_of_categories(data: &Data, is_given: impl Fn(&str) -> bool, job: &Job) {
    // What is wrong with such data is said when it is fitted, or was meant for a model's own rules.
    if data.problem.is_some() {
        return;
    }
    for column in data.features.columns.iter() {
        let Some(levels) = column.levels() else { continue };
        let misread =
            || (!is_given(&column.name)).then(|| categorical_column_problem(levels, data.rows())).flatten();
        let misspelt = || {
            Some(format!("its levels {}; if they are one level, spell them alike", near_duplicates(levels)?))
        };
        if let Some(problem) = misread().or_else(misspelt) {
            job.warn(format!("the column {} is read as a category, but {problem}", quoted(&column.name)));
        }
    }
}

/// A file, unlike a matrix, often has columns and rows that were never meant as data.
pub fn warn_of_file_contents(data: &Data, settings: &Settings, job: &Job) {
    warn_of_totals(data, job);
    if !settings.has("features") {
        warn_of_numbers(data, job);
    }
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
    let columns = data.all_columns().filter(|column| column.role != ColumnRole::Ignored);
    // A word that other rows have too is a level like any other.
    let mut words = columns.filter_map(|column| {
        let (code, levels) = (column.code(last)?, column.strings()?);
        (is_total(&levels[code]) && (0..last).all(|row| column.code(row) != Some(code)))
            .then(|| &levels[code])
    });
    if let Some(word) = words.next() {
        job.warn(format!(
            "the last row says {}, but does not hold the sums of the others, so it is read as data; if it is not, remove it",
            quoted(word)
        ));
    }
}

fn warn_of_numbers(data: &Data, job: &Job) {
    if data.features.matrix().is_sparse() {
        return;
    }
    for (at, column) in data.features.columns.iter().enumerate().filter(|(_, column)| column.is_number()) {
        let values = data.features.column(at).filter(|value| !value.is_nan());
        if values.clone().nth(2 * MANY - 1).is_some()
            && values.clone().is_sorted_by(|a, b| a < b)
            && values.clone().all(|value| value.fract() == 0.0)
        {
            job.warn(format!(
                "the column {} is a feature, but it rises from row to row; if it is an identifier, use `id=` or `ignore=`",
                quoted(&column.name)
            ));
        }
    }
}

pub fn warn_of_labels(data: &Data, settings: &Settings, job: &Job) {
    let Some(labels) = data.labels.as_ref().map(|labels| &labels.column) else { return };
    if let Some(near_duplicates) =
        near_duplicates(&labels.levels).filter(|_| labels.levels.iter().any(|class| class.len() > 1))
    {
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
    if settings.has("positive") && labels.levels.len() > 2 {
        job.warn(format!(
            "`positive=` merges nothing: each of the {} classes is learnt by itself; for two classes, add `rest=other`",
            labels.levels.len()
        ));
    }
}

fn categorical_column_problem(levels: &[String], rows: usize) -> Option<String> {
    let is_long =
        |level: &String| level_number(level).is_some_and(|number| number.abs() >= MAX_INTEGER as f64);
    if levels.iter().any(is_long) && levels.iter().all(|level| level_number(level).is_some()) {
        return Some(
            "only because its numbers are too long to keep exactly; if they are ids, use `id=` or `group=`"
                .into(),
        );
    }
    let mut dates = levels.iter().filter(|level| is_date(level));
    if levels.len() > 1 && dates.clone().count() * 2 > levels.len() {
        return Some(format!(
            "it seems to hold dates such as {}; write them as `2025-01-31`, or use `ignore=`",
            quoted(dates.next()?)
        ));
    }
    let words: Vec<&String> =
        levels.iter().filter(|level| level_number(&level.replace(',', ".")).is_none()).collect();
    let numbers = levels.len() - words.len();
    let are_typos = numbers >= 2 * words.len()
        && words.iter().all(|word| is_malformed_number(word) && !is_list_of_codes(word));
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
    if levels.len() >= 2 * MANY && levels.len() * 10 >= rows * 9 {
        let count = levels.len();
        return Some(format!(
            "it has {count} levels in {rows} rows; if it is an identifier, leave it out, as `id=` or `ignore=` does when loading"
        ));
    }
    None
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
