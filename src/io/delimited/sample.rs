//! The first records of delimited text, from which its layout is inferred.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::records::{CsvRecords, CsvSyntax};
use crate::base::Result;
use crate::data::cells::{Amount, DateReadings, is_dash, is_missing_number};
use crate::io::lines::TextSource;

/// In order of preference. Decimal commas can make a comma look regular, so it follows the semicolon.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

/// The layout is inferred from this many records, or bytes, at the start.
pub const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

pub struct SampleRecord {
    pub line: usize,
    pub starts_with_quote: bool,
    pub cells: Vec<String>,
}

impl SampleRecord {
    /// Its length without the empty cells at its end.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn holds_a_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }
}

/// The first records from `line` on, as far as they can be read.
pub fn sample(text: TextSource, syntax: CsvSyntax, line: usize) -> (Vec<SampleRecord>, Result<()>) {
    let (mut records, mut bytes) = (Vec::new(), 0);
    let result =
        text.lines().and_then(|lines| CsvRecords::new(lines, syntax, line)).and_then(|mut reader| {
            while records.len() < SAMPLE_RECORDS
                && (bytes < SAMPLE_BYTES || records.len() < 20)
                && reader.advance()?
            {
                let count = reader.cells().count();
                bytes += count + reader.cells().map(str::len).sum::<usize>();
                text.job().check_memory(
                    (count * (records.len() + 1) * 2 * size_of::<String>()) as f64,
                    "the first rows",
                )?;
                let cells = reader.cells().map(String::from).collect();
                records.push(SampleRecord {
                    line: reader.line,
                    starts_with_quote: reader.starts_with_quote,
                    cells,
                });
            }
            Ok(())
        });
    (records, result)
}

/// The most frequent number of cells (the larger on a tie), and how many records have it.
pub fn most_frequent_length(records: &[SampleRecord]) -> Option<(usize, usize)> {
    let mut counts = HashMap::new();
    records.iter().for_each(|record| *counts.entry(record.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(length, count)| (count, length))
}

/// The separator that splits the most records from `line` on into the same number of cells. A wrong one may do as well
/// by splitting quoted text, but it leaves the quotes in the header or in the rows.
pub fn likeliest_separator(text: TextSource, syntax: CsvSyntax, line: usize) -> u8 {
    let regularity = |separator: u8, quote: Option<u8>| {
        let (records, _) = sample(text, CsvSyntax { separator, quote, ..syntax }, line);
        let (length, count) = most_frequent_length(&records).filter(|&(length, _)| length > 1)?;
        // Spaces that follow another separator only pad it.
        let pads = |record: &SampleRecord| record.cells[0].ends_with([',', ';', '|']);
        if separator == b' ' && records.iter().any(pads) {
            return None;
        }
        let header_is_one_short = separator != b' ' && records[0].cells.len() + 1 == length && length > 2;
        let quotes_in =
            |record: &SampleRecord| record.cells.iter().map(|cell| cell.matches('"').count()).sum::<usize>();
        let quotes = [quotes_in(&records[0]), records.iter().map(quotes_in).sum()];
        Some(((count + usize::from(header_is_one_short)) * SAMPLE_RECORDS / records.len(), Reverse(quotes)))
    };
    // Between tabs, quotes may be only text.
    let is_regular = |&(score, _): &(usize, _)| score >= SAMPLE_RECORDS;
    let by_tabs = regularity(b'\t', syntax.quote).or_else(|| regularity(b'\t', None).filter(is_regular));
    // A tab also counts as a space, unless tabs alone separate the cells of most rows.
    let has_tabs = by_tabs.is_some_and(|(score, _)| 2 * score >= SAMPLE_RECORDS);
    let score = |separator| if separator == b'\t' { by_tabs } else { regularity(separator, syntax.quote) };
    let candidates = SEPARATORS.into_iter().rev().filter(|&separator| !(has_tabs && separator == b' '));
    let scored = candidates.filter_map(|separator| Some((separator, score(separator)?)));
    scored.max_by_key(|&(_, score)| score).map_or(b',', |(separator, _)| separator)
}

pub fn is_number(cell: &str) -> bool {
    // `inf` and `Infinity` are likelier to be names.
    cell.contains(|c: char| c.is_ascii_digit()) && Amount::parse(cell).is_some()
}

pub fn is_date(cell: &str) -> bool {
    DateReadings::parse(cell).is_some()
}

/// Whether the cell may stand among numbers without being one.
pub fn is_marker(cell: &str) -> bool {
    is_missing_number(cell) || is_dash(cell)
}

/// Whether most of the column's cells that have a value are of a kind.
pub fn is_mostly(records: &[SampleRecord], column: usize, is_of_kind: impl Fn(&str) -> bool) -> bool {
    let known = records.iter().filter_map(|record| record.cells.get(column)).filter(|cell| !is_marker(cell));
    known.map(|cell| if is_of_kind(cell) { 1 } else { -1 }).sum::<isize>() > 0
}

pub fn is_numeric(records: &[SampleRecord], column: usize) -> bool {
    is_mostly(records, column, is_number)
}
