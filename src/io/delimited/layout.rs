//! Finding the table in delimited text: its separator, titles, header and row names.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::cells::{CellValue, NumberNotation, unescaped};
use super::records::CsvRecords;
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Result};
use crate::data::is_missing;
use crate::io::lines::TextSource;

/// In order of preference. Decimal commas can make a comma look regular, so it follows the semicolon.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];

/// The layout is inferred from this many records, or bytes, at the start.
const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

pub const ROW_NAMES: &str = "row_name";

pub struct CsvLayout {
    pub separator: u8,
    /// One for each column, the column of row names included.
    pub names: Vec<String>,
    pub has_header: bool,
    pub has_row_names: bool,
    pub titles: usize,
    /// The columns that the header leaves without a name.
    pub nameless: HashSet<usize>,
    /// The line of the first row of data.
    pub first_line: usize,
}

struct SampleRecord {
    line: usize,
    starts_with_quote: bool,
    cells: Vec<String>,
}

impl SampleRecord {
    /// Its length without the empty cells at its end.
    fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn holds_a_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }
}

impl CsvLayout {
    pub fn find(text: TextSource, separator: Option<u8>, header: Option<bool>) -> Result<Self> {
        let declared = declared_separator(text)?;
        let known = separator.or(declared);
        let separator = known.unwrap_or_else(|| likeliest_separator(text));
        let (records, result) = sample(text, separator, if declared.is_some() { 2 } else { 1 });
        result?;
        let no_rows = || Error::data("there are no rows of data");
        let (usual, _) = most_frequent_length(&records).ok_or_else(no_rows)?;
        // Separators at the ends of lines make no column.
        let width = records
            .iter()
            .filter(|record| record.cells.len() <= usual)
            .map(SampleRecord::filled)
            .max()
            .unwrap_or(usual);
        let titles = count_titles(&records, width, header);
        let (first, rest) = records[titles..].split_first().ok_or_else(no_rows)?;
        let place = text.place(first.line);
        let has_header = match header {
            Some(has_header) => has_header,
            None => is_header(first, rest).ok_or_else(|| {
                Error::data(format!("{place} could be either the header or a row of data"))
                    .with_remedy("say which with `header=true` or `header=false`")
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
                nameless: HashSet::new(),
                first_line: first.line,
            });
        }

        let mut names: Vec<String> =
            first.cells[..first.filled()].iter().map(|name| unescaped(name).into()).collect();
        if first.cells.len() + 1 == width && names.len() + 1 == width {
            let mut row_names = HashSet::new();
            // A lone column of `1,5` or `male single` looks just the same, unless R's quotes are there.
            let could_be_one_column = width == 2 && known.is_none() && !first.starts_with_quote;
            let is_fraction = |cell: &str| is_number(cell) && cell.contains(['.', ',']);
            if could_be_one_column
                || !rest
                    .iter()
                    .all(|record| !is_fraction(&record.cells[0]) && row_names.insert(&record.cells[0]))
            {
                return Err(short_header(&place, names.len(), width));
            }
            names.insert(0, String::new());
        }
        if names.len() < width {
            return Err(short_header(&place, names.len(), width));
        }
        let has_row_names = names[0].is_empty() || names[0] == ROW_NAMES;
        let nameless: HashSet<usize> = (0..names.len()).filter(|&column| names[column].is_empty()).collect();
        for &column in &nameless {
            names[column] = if column == 0 { ROW_NAMES.into() } else { format!("x{}", column + 1) };
        }
        Ok(Self {
            separator,
            names,
            has_header,
            has_row_names,
            titles,
            nameless,
            first_line: rest.first().ok_or_else(no_rows)?.line,
        })
    }
}

fn short_header(place: &str, names: usize, width: usize) -> Error {
    Error::data(format!(
        "the header on {place} has {}, but the rows have {width} cells",
        counted(names, "name")
    ))
    .with_remedy(format!(
        "name every column, or check {} and {}",
        quoted("separator="),
        quoted("header=")
    ))
}

/// Excel's first line `sep=;`.
fn declared_separator(text: TextSource) -> Result<Option<u8>> {
    let mut lines = text.lines()?;
    lines.advance()?;
    Ok(match lines.line().trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes) {
        Some(&[mark] | &[mark, b'"', ..]) if mark != b'"' => Some(mark),
        _ => None,
    })
}

/// The first records from `line` on, as far as they can be read.
fn sample(text: TextSource, separator: u8, line: usize) -> (Vec<SampleRecord>, Result<()>) {
    let (mut records, mut bytes) = (Vec::new(), 0);
    let result =
        text.lines().and_then(|lines| CsvRecords::new(lines, separator, line)).and_then(|mut reader| {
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
fn most_frequent_length(records: &[SampleRecord]) -> Option<(usize, usize)> {
    let mut counts = HashMap::new();
    records.iter().for_each(|record| *counts.entry(record.cells.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(length, count)| (count, length))
}

/// The separator that splits the most records into the same number of cells. A wrong one may do as well by splitting
/// quoted text, but it leaves the quotes in the header or in the rows.
fn likeliest_separator(text: TextSource) -> u8 {
    let regularity = |separator: u8| {
        let (records, _) = sample(text, separator, 1);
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
    // A tab also counts as a space, unless tabs alone separate the cells of most rows.
    let by_tabs = regularity(b'\t');
    let has_tabs = by_tabs.is_some_and(|(score, _)| 2 * score >= SAMPLE_RECORDS);
    let score = |separator| if separator == b'\t' { by_tabs } else { regularity(separator) };
    let candidates = SEPARATORS.into_iter().rev().filter(|&separator| !(has_tabs && separator == b' '));
    let scored = candidates.filter_map(|separator| Some((separator, score(separator)?)));
    scored.max_by_key(|&(_, score)| score).map_or(b',', |(separator, _)| separator)
}

/// Titles are short records of text before the table. One with several cells might be a malformed header or row, so
/// it counts only when a header follows.
fn count_titles(records: &[SampleRecord], width: usize, header: Option<bool>) -> usize {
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
    !first.holds_a_number()
        && (0..first.cells.len()).any(|column| !is_missing(&first.cells[column]) && is_numeric(rest, column))
}

/// The first row is the header unless it holds a number; `None` where it holds one and still looks like names.
fn is_header(first: &SampleRecord, rest: &[SampleRecord]) -> Option<bool> {
    if !first.holds_a_number() {
        // With only `NA` or `?` above its numbers, it could be a row of data with missing values.
        let is_missing_marker = |column: usize| {
            !first.cells[column].is_empty() && is_missing(&first.cells[column]) && is_numeric(rest, column)
        };
        return (heads_numeric_column(first, rest) || !(0..first.cells.len()).any(is_missing_marker))
            .then_some(true);
    }
    let cells = || {
        first
            .cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| NumberNotation::PLAIN.read(cell) != CellValue::Missing)
    };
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

pub fn is_number(cell: &str) -> bool {
    // `inf` and `Infinity` are likelier to be names.
    matches!(NumberNotation::PLAIN.read(cell), CellValue::Number(_) | CellValue::OtherNotation { .. })
        && cell.contains(|c: char| c.is_ascii_digit())
}

fn is_numeric(records: &[SampleRecord], column: usize) -> bool {
    let cells = records.iter().filter_map(|record| record.cells.get(column));
    let known: Vec<&String> =
        cells.filter(|cell| NumberNotation::PLAIN.read(cell) != CellValue::Missing).collect();
    known.iter().filter(|cell| is_number(cell)).count() * 2 > known.len()
}
