//! Telling titles, the header and the rows apart.

use super::sample::{SampleRecord, is_date, is_marker, is_mostly, is_number, is_numeric};
use crate::data::is_missing;

/// Titles are short records of text before the table. One with several cells might be a malformed header or row, so
/// it counts only when a header follows.
pub fn count_titles(records: &[SampleRecord], width: usize, header: Option<bool>) -> usize {
    let margins = records.iter().filter_map(|record| record.cells.iter().position(|cell| !cell.is_empty()));
    let margin = margins.min().unwrap_or(0);
    let is_short = |record: &SampleRecord| {
        let mut texts = record.cells.iter().filter(|cell| !cell.is_empty());
        let starts_with_a_word = texts.next().is_some_and(|first| !is_number(first));
        let is_alone = texts.next().is_none() && width > margin + 2;
        starts_with_a_word && (is_alone || (record.filled() < width && !record.cells[margin].is_empty()))
    };
    let short = records.iter().take_while(|record| is_short(record)).count();
    if header == Some(false) {
        return records[..short].iter().take_while(|record| record.cells.len() == 1).count();
    }
    let is_header_at = |at: usize| match &records[at..] {
        [first, rest @ ..] => {
            header == Some(true) && first.filled() == width && !first.holds_a_number()
                || heads_numeric_column(first, rest)
        }
        [] => false,
    };
    if is_header_at(short) {
        return short;
    }
    records[..short]
        .iter()
        .take_while(|record| record.filled() == margin + 1 && (width > 2 || record.cells.len() == width))
        .count()
}

fn heads_numeric_column(first: &SampleRecord, rest: &[SampleRecord]) -> bool {
    !first.holds_a_number() && (0..first.cells.len()).any(|column| is_word_over_numbers(first, rest, column))
}

fn is_word_over_numbers(first: &SampleRecord, rest: &[SampleRecord], column: usize) -> bool {
    !is_marker(&first.cells[column]) && is_numeric(rest, column)
}

/// Whether a cell of the `first` record is in its column of another, which is more than a copy of it.
fn recurs(first: &SampleRecord, rest: &[SampleRecord], column: usize) -> bool {
    rest.iter()
        .any(|record| record.cells.get(column) == Some(&first.cells[column]) && record.cells != first.cells)
}

/// The first row is the header unless it holds a number, or is like the rows below it. `None` where it could be either.
pub fn is_header(first: &SampleRecord, rest: &[SampleRecord]) -> Option<bool> {
    if heads_numeric_column(first, rest) {
        return Some(true);
    }
    if !first.holds_a_number() {
        // With only `NA` or `?` above its numbers, it could be a row of data with missing values.
        let is_missing_value = |column: usize| !first.cells[column].is_empty() && is_numeric(rest, column);
        return if (0..first.cells.len()).any(is_missing_value) {
            None
        } else {
            names_categories(first, rest)
        };
    }
    let cells = || first.cells.iter().enumerate().filter(|(_, cell)| !is_marker(cell));
    let is_word = |&(column, cell): &(usize, &String)| {
        !(is_number(cell) || is_date(cell) && is_mostly(rest, column, is_date))
    };
    let words: Vec<usize> = cells().filter(is_word).map(|(column, _)| column).collect();
    let is_in_column =
        |&column: &usize| rest.iter().any(|record| record.cells.get(column) == Some(&first.cells[column]));
    let words_are_names = words.iter().any(|&column| is_numeric(rest, column))
        || (!words.is_empty() && !rest.is_empty() && !words.iter().any(is_in_column));
    // pandas numbers nameless columns from 0.
    let counts_up =
        cells().count() >= 3 && cells().zip(0..).all(|((_, cell), count)| cell.parse() == Ok(count));
    (!words_are_names && !counts_up).then_some(false)
}

/// Of a table without numbers. A name may be a level of its own column, as `spam` is, but hardly every name.
fn names_categories(first: &SampleRecord, rest: &[SampleRecord]) -> Option<bool> {
    let is_sentence = |cell: &str| cell.split_whitespace().count() >= 5;
    let is_like_its_column = |&column: &usize| {
        let cell = &first.cells[column];
        // Under `bread`, a table of purchases has only that word or nothing.
        let has_other_levels = || {
            rest.iter()
                .filter_map(|record| record.cells.get(column))
                .any(|other| !is_missing(other) && other != cell)
        };
        (recurs(first, rest, column) && has_other_levels())
            || (is_date(cell) && is_mostly(rest, column, is_date))
            || (is_sentence(cell) && !cell.ends_with('?') && is_mostly(rest, column, is_sentence))
    };
    let columns: Vec<usize> =
        (0..first.cells.len()).filter(|&column| !first.cells[column].is_empty()).collect();
    match columns.iter().filter(|column| is_like_its_column(column)).count() {
        alike if alike == columns.len() && alike > 1 => Some(false),
        alike if 2 * alike > columns.len() && alike > 1 => None,
        _ => Some(true),
    }
}

/// Whether the record under the header is another header, such as one of units. `is_named_missing` knows `missing=`.
pub fn is_second_header(
    second: &SampleRecord,
    rest: &[SampleRecord],
    is_named_missing: impl Fn(&str) -> bool,
) -> bool {
    let words = || (0..second.cells.len()).filter(|&column| !is_missing(&second.cells[column]));
    !second.holds_a_number()
        && words().any(|column| {
            is_word_over_numbers(second, rest, column) && !is_named_missing(&second.cells[column])
        })
        && !words().any(|column| recurs(second, rest, column))
}
