//! Finding the table in delimited text: its separator, titles, header and row names.

use std::collections::HashMap;

use super::cells::{Cell, Notation, is_missing, unescaped};
use super::records::{Records, line_at};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Result};

/// In order of preference. Decimal commas can make a comma look regular, so it follows the semicolon.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

/// The layout is judged from this many records, or bytes, at the start.
const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

pub struct Layout {
    pub separator: u8,
    /// One for each column, the column of row names included.
    pub names: Vec<String>,
    pub has_header: bool,
    pub has_row_names: bool,
    pub titles: usize,
    /// The byte at which the first row of data starts.
    pub data_start: usize,
}

struct Record {
    start: usize,
    cells: Vec<String>,
}

impl Record {
    /// Its length without the empty cells at its end.
    fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn holds_a_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }
}

impl Layout {
    pub fn find(text: &str, separator: Option<u8>, header: Option<bool>) -> Result<Self> {
        let (from, declared) = match text.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes) {
            Some(&[mark, b'"' | b'\r' | b'\n', ..]) => {
                (text.find(['\r', '\n']).unwrap_or(text.len()), Some(mark))
            }
            _ => (0, None),
        };
        let known = separator.or(declared);
        let separator = known.unwrap_or_else(|| likeliest_separator(text));
        let (records, fault) = sample(text, from, separator);
        fault?;
        let no_rows = || Error::data("there are no rows of data");
        let (usual, _) = usual_length(&records).ok_or_else(no_rows)?;
        // Separators at the ends of lines make no column.
        let width = records
            .iter()
            .filter(|record| record.cells.len() <= usual)
            .map(Record::filled)
            .max()
            .unwrap_or(usual);
        let titles = count_titles(&records, width, header);
        let (first, rest) = records[titles..].split_first().ok_or_else(no_rows)?;
        let line = line_at(text, first.start);
        let has_header = match header {
            Some(has_header) => has_header,
            None => is_header(first, rest).ok_or_else(|| {
                Error::data(format!("line {line} could be either the header or a row of data"))
                    .try_this("say which with `header=true` or `header=false`")
            })?,
        };
        if !has_header {
            let names = (1..=width).map(|position| format!("x{position}")).collect();
            return Ok(Self {
                separator,
                names,
                has_header,
                has_row_names: false,
                titles,
                data_start: first.start,
            });
        }

        let mut names: Vec<String> =
            first.cells[..first.filled()].iter().map(|name| unescaped(name).into()).collect();
        if first.cells.len() + 1 == width && names.len() + 1 == width {
            let mut row_names = std::collections::HashSet::new();
            // A lone column of `1,5` or `male single` looks just the same, unless R's quotes are there.
            let could_be_one_column = width == 2 && known.is_none() && !text[first.start..].starts_with('"');
            let is_fraction = |cell: &str| is_number(cell) && cell.contains(['.', ',']);
            if could_be_one_column
                || !rest
                    .iter()
                    .all(|record| !is_fraction(&record.cells[0]) && row_names.insert(&record.cells[0]))
            {
                return Err(short_header(line, names.len(), width));
            }
            names.insert(0, String::new());
        }
        if names.len() < width {
            return Err(short_header(line, names.len(), width));
        }
        let has_row_names = names[0].is_empty();
        for (position, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = if position == 0 { "row_name".into() } else { format!("x{}", position + 1) };
        }
        Ok(Self {
            separator,
            names,
            has_header,
            has_row_names,
            titles,
            data_start: rest.first().ok_or_else(no_rows)?.start,
        })
    }
}

fn short_header(line: usize, names: usize, width: usize) -> Error {
    Error::data(format!(
        "the header on line {line} has {}, but the rows have {width} cells",
        counted(names, "name")
    ))
    .try_this(format!("name every column, or check {} and {}", quoted("separator="), quoted("header=")))
}

/// The first records, as far as they can be read.
fn sample(text: &str, from: usize, separator: u8) -> (Vec<Record>, Result<()>) {
    let (mut reader, mut records) = (Records::new(text, from, separator), Vec::new());
    while records.len() < SAMPLE_RECORDS && (reader.start < SAMPLE_BYTES || records.len() < 20) {
        match reader.advance() {
            Ok(true) => records
                .push(Record { start: reader.start, cells: reader.cells().map(String::from).collect() }),
            other => return (records, other.map(drop)),
        }
    }
    (records, Ok(()))
}

/// The commonest number of cells (the larger on a tie), and how many records have it.
fn usual_length(records: &[Record]) -> Option<(usize, usize)> {
    let mut counts = HashMap::new();
    records.iter().for_each(|record| *counts.entry(record.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(length, count)| (count, length))
}

/// The separator that cuts the most records into the same number of cells.
fn likeliest_separator(text: &str) -> u8 {
    let regularity = |separator: u8| {
        let (records, _) = sample(text, 0, separator);
        let (length, count) = usual_length(&records).filter(|&(length, _)| length > 1)?;
        // Spaces that follow another separator only pad it.
        let pads =
            |record: &Record| record.cells[0].ends_with([',', ';', '|']) || record.cells[0].contains('\t');
        if separator == b' ' && records.iter().any(pads) {
            return None;
        }
        let header_is_one_short = separator != b' ' && records[0].cells.len() + 1 == length && length > 2;
        Some((count + usize::from(header_is_one_short)) * SAMPLE_RECORDS / records.len())
    };
    let scored =
        SEPARATORS.into_iter().rev().filter_map(|separator| Some((separator, regularity(separator)?)));
    scored.max_by_key(|&(_, score)| score).map_or(b',', |(separator, _)| separator)
}

/// Titles are short records of text before the table. One with several cells might be a faulty header
/// or row, so it counts only when a header follows.
fn count_titles(records: &[Record], width: usize, header: Option<bool>) -> usize {
    let is_short = |record: &Record| {
        record.filled() < width && !record.cells[0].is_empty() && !is_number(&record.cells[0])
    };
    let short = records.iter().take_while(|record| is_short(record)).count();
    if header == Some(false) {
        return records[..short].iter().take_while(|record| record.cells.len() == 1).count();
    }
    let is_header_at = |at: usize| match &records[at..] {
        [first, rest @ ..] => {
            header == Some(true) && first.filled() == width && !first.holds_a_number()
                || stands_over_numbers(first, rest)
        }
        [] => false,
    };
    if is_header_at(short) {
        return short;
    }
    records[..short]
        .iter()
        .take_while(|record| record.filled() == 1 && (width > 2 || record.cells.len() == width))
        .count()
}

fn stands_over_numbers(first: &Record, rest: &[Record]) -> bool {
    !first.holds_a_number()
        && (0..first.cells.len()).any(|column| !is_missing(&first.cells[column]) && is_numeric(rest, column))
}

/// The first row is the header unless it holds a number; `None` where it holds one and still looks like names.
fn is_header(first: &Record, rest: &[Record]) -> Option<bool> {
    if !first.holds_a_number() {
        // With only `NA` or `?` above its numbers, it could be a row of data with gaps.
        let is_gap = |column: usize| {
            !first.cells[column].is_empty() && is_missing(&first.cells[column]) && is_numeric(rest, column)
        };
        return (stands_over_numbers(first, rest) || !(0..first.cells.len()).any(is_gap)).then_some(true);
    }
    let cells =
        || first.cells.iter().enumerate().filter(|(_, cell)| Notation::PLAIN.read(cell) != Cell::Missing);
    let words: Vec<(usize, &String)> = cells().filter(|(_, cell)| !is_number(cell)).collect();
    let recurs =
        |&(column, word): &(usize, &String)| rest.iter().any(|record| record.cells.get(column) == Some(word));
    let words_are_names = words.iter().any(|&(column, _)| is_numeric(rest, column))
        || (!words.is_empty() && !rest.is_empty() && !words.iter().any(recurs));
    // pandas numbers nameless columns from 0.
    let counts_up =
        cells().count() >= 3 && cells().zip(0..).all(|((_, cell), count)| cell.parse() == Ok(count));
    (!words_are_names && !counts_up).then_some(false)
}

fn is_number(cell: &str) -> bool {
    // `inf` and `Infinity` are likelier to be names.
    matches!(Notation::PLAIN.read(cell), Cell::Number(_) | Cell::OtherNotation { .. })
        && cell.contains(|c: char| c.is_ascii_digit())
}

fn is_numeric(records: &[Record], column: usize) -> bool {
    let cells = records.iter().filter_map(|record| record.cells.get(column));
    let known: Vec<&String> = cells.filter(|cell| Notation::PLAIN.read(cell) != Cell::Missing).collect();
    known.iter().filter(|cell| is_number(cell)).count() * 2 > known.len()
}
