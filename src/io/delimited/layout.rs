//! Finding the table in delimited text: its separator, comments, titles, header and row names.

use std::collections::HashSet;

use super::escaping::unescaped;
use super::header::{count_titles, is_header, is_second_header};
use super::options::CsvOptions;
use super::records::CsvSyntax;
use super::sample::{
    SAMPLE_RECORDS, SampleRecord, is_date, is_mostly, is_number, likeliest_separator, most_frequent_length,
    sample,
};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Result};
use crate::io::lines::TextSource;

pub const ROW_NAMES: &str = "row_name";

pub struct CsvLayout<'a> {
    pub syntax: CsvSyntax<'a>,
    /// One for each column, the column of row names included.
    pub names: Vec<String>,
    /// Its cells as they are written, up to the last that is not empty.
    pub header: Option<Vec<String>>,
    pub has_row_names: bool,
    /// The numbers of lines above the table.
    pub comments: usize,
    pub titles: usize,
    /// The columns that the header leaves without a name.
    pub nameless: HashSet<usize>,
    /// For each column, whether its first cells are mostly numbers or dates.
    pub has_values: Vec<bool>,
    /// The line of the first row of data.
    pub first_line: usize,
}

impl<'a> CsvLayout<'a> {
    pub fn find(text: TextSource, options: &'a CsvOptions, quote: Option<u8>) -> Result<Self> {
        let Preamble { separator: declared, comments, end } = Preamble::read(text, options)?;
        let (known, mut syntax) = (options.separator.or(declared), options.syntax(b',', quote));
        syntax.separator = known.unwrap_or_else(|| likeliest_separator(text, syntax, end));
        let (mut records, result) = sample(text, syntax, end);
        result?;
        let no_rows = || Error::data("there are no rows of data");
        let (usual, _) = most_frequent_length(&records).ok_or_else(no_rows)?;
        // Separators at the ends of lines make no column.
        let width =
            records.iter().filter(|record| record.cells.len() <= usual).map(SampleRecord::filled).max();
        let width = width.unwrap_or(usual);
        let comments = restore_commented_rows(text, syntax, comments, &mut records, width, options.header);
        let titles = count_titles(&records, width, options.header);
        let (first, rest) = records[titles..].split_first().ok_or_else(no_rows)?;
        let place = text.place(first.line);
        let has_header = options.header.or_else(|| is_header(first, rest)).ok_or_else(|| {
            Error::data(format!("{place} could be either the header or a row of data"))
                .with_remedy("say which with `header=true` or `header=false`")
        })?;
        let rows = if has_header { rest } else { &records[titles..] };
        let has_values =
            |column| is_mostly(&rows[..rows.len().min(50)], column, |cell| is_number(cell) || is_date(cell));
        let mut layout = Self {
            syntax,
            names: (1..=width).map(|position| format!("x{position}")).collect(),
            header: None,
            has_row_names: false,
            comments,
            titles,
            nameless: HashSet::new(),
            has_values: (0..width).map(has_values).collect(),
            first_line: rows.first().ok_or_else(no_rows)?.line,
        };
        if has_header {
            // A lone column of `1,5` or `male single` looks like row names, unless R's quotes are there.
            let could_be_one_column = width == 2 && known.is_none() && !first.starts_with_quote;
            layout
                .take_names(first, rest, could_be_one_column)
                .map_err(|names| short_header(&place, names, width))?;
            if !options.has_skip
                && is_second_header(&rest[0], &rest[1..], |cell| options.rules.names_as_missing(cell))
            {
                return Err(two_headers(text, first.line, rest[0].line));
            }
        }
        Ok(layout)
    }

    /// Whether `skip=` names lines among the rows.
    pub fn skips_rows(&self) -> bool {
        self.syntax.skipped_lines.last().is_some_and(|&line| line >= self.first_line)
    }

    /// Fails with the number of names, if they are too few.
    fn take_names(
        &mut self,
        header: &SampleRecord,
        rows: &[SampleRecord],
        could_be_one_column: bool,
    ) -> std::result::Result<(), usize> {
        let (cells, width) = (&header.cells[..header.filled()], self.names.len());
        let mut names: Vec<String> = cells.iter().map(|name| unescaped(name).into()).collect();
        if header.cells.len() + 1 == width && names.len() + 1 == width {
            let mut row_names = HashSet::new();
            let is_fraction = |cell: &str| is_number(cell) && cell.contains(['.', ',']);
            if could_be_one_column
                || !rows.iter().all(|row| !is_fraction(&row.cells[0]) && row_names.insert(&row.cells[0]))
            {
                return Err(names.len());
            }
            names.insert(0, String::new());
        }
        if names.len() < width {
            return Err(names.len());
        }
        self.has_row_names = names[0].is_empty() || names[0] == ROW_NAMES;
        self.nameless = (0..names.len()).filter(|&column| names[column].is_empty()).collect();
        for &column in &self.nameless {
            names[column] = if column == 0 { ROW_NAMES.into() } else { format!("x{}", column + 1) };
        }
        self.has_values.resize(names.len(), false);
        (self.names, self.header) = (names, Some(cells.to_vec()));
        Ok(())
    }
}

/// What comes before the first record.
struct Preamble {
    /// From Excel's first line `sep=;`.
    separator: Option<u8>,
    /// The lines that start with `#`.
    comments: Vec<usize>,
    /// The first line after all that, and after those that `skip=` counts.
    end: usize,
}

impl Preamble {
    fn read(text: TextSource, options: &CsvOptions) -> Result<Self> {
        let mut preamble =
            Self { separator: None, comments: Vec::new(), end: options.skipped_first.saturating_add(1) };
        if text.is_sheet {
            return Ok(preamble);
        }
        let mut lines = text.lines()?;
        while preamble.comments.len() < SAMPLE_RECORDS && lines.advance()? {
            let (line, number) = (lines.line(), lines.number);
            match line.trim_start_matches('"').strip_prefix("sep=").map(str::as_bytes) {
                Some(&[mark] | &[mark, b'"', ..]) if mark != b'"' && number == 1 => {
                    (preamble.separator, preamble.end) = (Some(mark), preamble.end.max(2))
                }
                _ if number < preamble.end || options.skipped_lines.binary_search(&number).is_ok() => {}
                _ if line.starts_with('#') => preamble.comments.push(number),
                _ if line.trim().is_empty() => {}
                _ => {
                    return Ok(Self {
                        end: preamble.comments.last().map_or(preamble.end, |last| last + 1),
                        ..preamble
                    });
                }
            }
        }
        // The rows themselves start with `#`.
        Ok(Self { comments: Vec::new(), ..preamble })
    }
}

/// The last lines that start with `#` belong to the table if they are as wide, and it has no header without them.
/// Returns how many are comments after all.
fn restore_commented_rows(
    text: TextSource,
    syntax: CsvSyntax,
    mut comments: Vec<usize>,
    records: &mut Vec<SampleRecord>,
    width: usize,
    header: Option<bool>,
) -> usize {
    while let Some(&line) = comments.last()
        && let [first, rest @ ..] = &records[..]
        && (header == Some(false) || is_header(first, rest) != Some(true))
        && let Some(record) = sample(text, syntax, line).0.into_iter().next()
        && record.filled() == width
        && !(header == Some(false) && record.cells[0].starts_with("# "))
    {
        comments.pop();
        records.insert(0, record);
    }
    comments.len()
}

fn short_header(place: &str, names: usize, width: usize) -> Error {
    Error::data(format!(
        "the header on {place} has {}, but the rows have {width} cells",
        counted(names, "name")
    ))
    .with_remedy(format!(
        "name every column, or check {}, {} and {}",
        quoted("separator="),
        quoted("header="),
        quoted("skip=")
    ))
}

fn two_headers(text: TextSource, first: usize, second: usize) -> Error {
    Error::data(format!("{} and {} both look like a header", text.place(first), text.place(second))).with_remedy(format!(
        "take the names from the first with `skip=[{second}]`, or from the second with `skip={first}`; if the second \
         is a row of data, give `skip=0`"
    ))
}
