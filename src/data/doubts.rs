//! Warnings about data that is valid, but probably not what its owner meant.

use std::collections::HashMap;

use super::coded::level_number;
use super::{Coded, Data};
use crate::base::Job;
use crate::base::options::Settings;
use crate::base::wording::{counted, listed, quoted};

pub fn warn(data: &Data, settings: &Settings, job: &Job) {
    for column in data.features.columns.iter() {
        if let Some(doubt) = column.levels.as_ref().and_then(|levels| about_levels(levels, data.rows())) {
            job.warn(format!("the column {} is read as a category, but {doubt}", quoted(&column.name)));
        }
    }
    warn_of_labels(data, settings, job);
}

pub fn warn_of_labels(data: &Data, settings: &Settings, job: &Job) {
    if let Some(labels) = &data.labels {
        about_labels(&labels.column, job);
        if settings.has("positive") && labels.column.levels.len() > 2 {
            job.warn(format!(
                "`positive=` merges nothing: each of the {} classes is learnt by itself",
                labels.column.levels.len()
            ));
        }
    }
}

fn about_levels(levels: &[String], rows: usize) -> Option<String> {
    const MANY: usize = 10;
    let words: Vec<&String> =
        levels.iter().filter(|level| level_number(&level.replace(',', ".")).is_none()).collect();
    if !words.is_empty() && levels.len() >= MANY * words.len().div_ceil(2) {
        return Some(format!(
            "it holds numbers apart from {}; if those mean missing, leave the cells empty",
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
    (levels.len() >= 2 * MANY && levels.len() * 10 >= rows * 9).then(|| {
        format!(
            "it has {} levels in {rows} rows; if it names or dates them, use `id=` or `ignore=`",
            levels.len()
        )
    })
}

/// `$1,200`, `12.5%`, `70 kg`.
fn is_amount_with_unit(level: &str) -> bool {
    let bare = level
        .trim_start_matches(['-', '$', '€', '£', '¥', ' '])
        .trim_end_matches(|c: char| c.is_alphabetic() || "%$€£¥ \u{a0}".contains(c));
    level_number(level).is_none() && level_number(&bare.replace([',', '.'], "")).is_some()
}

fn about_labels(labels: &Coded, job: &Job) {
    let mut folded = HashMap::new();
    if let Some(pair) =
        labels.levels.iter().find_map(|name| Some([folded.insert(name.to_lowercase(), name)?, name]))
    {
        job.warn(format!(
            "the classes {} differ only in letter case; if they are one class, spell them alike",
            listed(pair)
        ));
    }
    // Data with no class at all is simply there to be scored.
    if let Some(first) = labels.codes.iter().position(Option::is_none).filter(|_| !labels.levels.is_empty()) {
        let rows = counted(labels.codes.iter().filter(|code| code.is_none()).count(), "row");
        job.warn(format!(
            "there is no class in {rows}, first in row {}; such a row can be scored but not learnt from",
            first + 1
        ));
    }
}
