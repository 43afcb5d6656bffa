//! Writing tables as CSV whose numbers read back bit for bit.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escaping::escaped;
use super::layout::ROW_NAMES;
use super::sample::is_number;
use crate::base::Job;
use crate::base::wording::{format_number, quoted};
use crate::data::cells::is_missing_class;
use crate::data::{ColumnRole, Data, describe, is_missing};
use crate::io::cell_type::Page;
use crate::report::{Table, Value};

pub struct CsvEncoder {
    separator: u8,
    /// Whether text that a spreadsheet would run as a formula is escaped.
    escapes: bool,
    quotes_all_text: bool,
}

impl CsvEncoder {
    /// Writes the names of the `header`'s columns.
    pub fn start(out: &mut dyn Write, header: &Table, separator: u8, escapes: bool) -> io::Result<Self> {
        // Without quotes, another separator could split the lines as regularly, or a name could pass for a byte-order
        // mark.
        let is_odd = |name: &str| name.contains([';', '\t']) || name.starts_with('\u{feff}');
        let quotes_all_text = header.columns().count() == 1 || header.columns().any(|(name, _)| is_odd(name));
        let (encoder, mut line) = (Self { separator, escapes, quotes_all_text }, Vec::new());
        encoder.add_line(&mut line, header.columns().map(|(name, _)| encoder.text(name)));
        out.write_all(&line).map(|()| encoder)
    }

    /// Writes `rows` rows, asking `page` for a few at a time.
    pub fn append(&self, out: &mut dyn Write, rows: usize, page: &Page, job: &Job) -> io::Result<()> {
        const CELLS_PER_PAGE: usize = 1 << 14;
        const PAGES_AT_ONCE: usize = 32;
        let step = CELLS_PER_PAGE.div_ceil(page(0..0).columns().count().max(1));
        for first in (0..rows).step_by(PAGES_AT_ONCE * step) {
            job.report_progress(first, rows)?;
            let starts = (first..rows).step_by(step).take(PAGES_AT_ONCE);
            let pages = job.map(starts, |start| Ok(self.lines(&page(start..rows.min(start + step)))))?;
            pages.iter().try_for_each(|lines| out.write_all(lines))?;
        }
        Ok(())
    }

    fn lines(&self, table: &Table) -> Vec<u8> {
        let mut lines = Vec::new();
        for row in 0..table.rows() {
            let cells = table.columns().map(|(_, cells)| match &cells[row] {
                // An empty cell would do, but a row of nothing else would read as blank.
                Value::Null => "NA".into(),
                Value::Number(number) => format_number(*number).into(),
                Value::Text(cell) => self.text(cell),
                Value::Flag(flag) => flag.to_string().into(),
            });
            self.add_line(&mut lines, cells);
        }
        lines
    }

    /// Only quotes tell the level `NA` from a missing value, so they cannot be left to a general writer of CSV.
    fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = if self.escapes { escaped(text) } else { text.into() };
        let is_special = |byte: u8| byte == self.separator || b"\"\r\n".contains(&byte);
        if self.quotes_all_text || text == "NA" || text.starts_with('#') || text.bytes().any(is_special) {
            format!("\"{}\"", text.replace('"', "\"\"")).into()
        } else {
            text
        }
    }

    fn add_line<'a>(&self, lines: &mut Vec<u8>, cells: impl Iterator<Item = Cow<'a, str>>) {
        for cell in cells {
            lines.extend_from_slice(cell.as_bytes());
            lines.push(self.separator);
        }
        lines.pop();
        lines.push(b'\n');
    }
}

/// Warns of a header that `load` would read as data, and of a column that it would read as row names.
pub fn warn_of_lost_names(data: &Data, job: &Job) {
    let header = describe::rows(data, 0..0);
    let mut names = header.columns().map(|(name, _)| name);
    let first = header.columns().next().map_or("", |(name, _)| name);
    if let Some(number) = names.find(|name| is_number(name)) {
        job.warn(format!(
            "the column {} has a number for a name, so load the file with `header=true`",
            quoted(number)
        ));
    }
    if first.starts_with("sep=") {
        job.warn("a first line that starts with `sep=` may read back as naming the separator; ARFF keeps it");
    }
    if first == ROW_NAMES && data.ids.is_none() {
        job.warn(format!("the column `{ROW_NAMES}` will read back as the id; ARFF keeps it"));
    }
}

/// ARFF and data frames can have levels that CSV cannot.
pub fn warn_of_lost_levels(data: &Data, job: &Job) {
    let is_lost = |role, level: &str| {
        (is_missing(level) && level != "NA") || (role == ColumnRole::Label && is_missing_class(level))
    };
    let mut lost = data.all_columns().filter_map(|column| {
        let level =
            column.strings()?.iter().find(|level| is_lost(column.role, level) || level.trim() != *level)?;
        Some((column.name, level))
    });
    if let Some((name, level)) = lost.next() {
        let outcome = if level.trim() == level || is_missing(level.trim()) {
            "as missing"
        } else {
            "without its spaces"
        };
        job.warn(format!(
            "the level {} of {} will read back {outcome}; ARFF keeps it",
            quoted(level),
            quoted(name)
        ));
    }
}
