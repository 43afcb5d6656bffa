//! The records of delimited text that are not blank, each with its line number.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::decimal::read_decimal;
use crate::base::{Error, Result};
use crate::io::lines::Lines;

/// Separates the cells of a record that had to be unquoted or split. No text contains this byte.
const CELL_BOUNDARY: u8 = 0;

pub struct CsvRecords<'a> {
    pub lines: Lines<'a>,
    /// A space stands for any run of spaces and tabs.
    separator: u8,
    /// Built at the first quote.
    parser: Option<Box<Reader>>,
    /// The current record's lines, if it has quotes.
    raw: Vec<u8>,
    /// The record's cells, unless the line can simply be split at each separator.
    joined: Option<String>,
    /// The line on which the record starts.
    pub line: usize,
    pub starts_with_quote: bool,
    /// The first line that was skipped as a row of empty cells, and the first that was skipped as blank.
    pub empty_row: Option<usize>,
    pub empty_line: Option<usize>,
}

/// The cells of one record, without the spaces around them.
#[derive(Clone)]
pub struct CsvCells<'a> {
    text: &'a str,
    /// The text and what follows it, so that a number can be read a word at a time.
    bytes: &'a [u8],
    /// Where the next one starts.
    at: usize,
    separator: u8,
}

impl<'a> CsvRecords<'a> {
    /// The first record will be the first that starts at `line` or later.
    pub fn new(lines: Lines<'a>, separator: u8, line: usize) -> Result<Self> {
        let mut records = Self {
            lines,
            separator,
            parser: None,
            raw: Vec::new(),
            joined: None,
            line: 0,
            starts_with_quote: false,
            empty_row: None,
            empty_line: None,
        };
        while records.lines.number + 1 < line && records.read()? {}
        Ok(records)
    }

    /// Moves to the next record, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.read()? {
            let starts_with_a_digit =
                matches!(self.lines.line().as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
            if starts_with_a_digit || self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            let is_empty = self.lines.line().trim_matches(' ').is_empty();
            (if is_empty { &mut self.empty_line } else { &mut self.empty_row }).get_or_insert(self.line);
        }
        Ok(false)
    }

    #[inline]
    pub fn cells(&self) -> CsvCells<'_> {
        match &self.joined {
            Some(text) => CsvCells { text, bytes: text.as_bytes(), at: 0, separator: CELL_BOUNDARY },
            None => CsvCells {
                text: self.lines.line(),
                bytes: self.lines.line_and_rest(),
                at: 0,
                separator: self.separator,
            },
        }
    }

    fn read(&mut self) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        let line = self.lines.line();
        (self.line, self.starts_with_quote) = (self.lines.number, line.starts_with('"'));
        self.joined = match memchr::memchr(b'"', line.as_bytes()) {
            Some(_) => Some(self.unquote()?),
            None if self.separator == b' ' => {
                Some(line.split_ascii_whitespace().collect::<Vec<_>>().join("\0"))
            }
            None => None,
        };
        Ok(true)
    }

    /// The parser is fed cell by cell, so that a quote may follow spaces, as in `1, "red, dark"`.
    fn unquote(&mut self) -> Result<String> {
        let mut joined = self.joined.take().unwrap_or_default().into_bytes();
        let (mut read, mut written, mut result) = (0, 0, ReadFieldResult::Field { record_end: false });
        let build = || ReaderBuilder::new().delimiter(self.separator).build().into();
        let mut parser = self.parser.take().unwrap_or_else(build);
        self.raw.clear();
        while result != (ReadFieldResult::Field { record_end: true }) {
            if read == self.raw.len() {
                self.append_line()?;
                joined.resize(self.raw.len() + 1, CELL_BOUNDARY);
            }
            if result != ReadFieldResult::InputEmpty {
                let plain = self.copy_plain_cells(&self.raw[read..], &mut joined[written..]);
                (read, written) = (read + plain, written + plain);
                read += self.raw[read..].iter().take_while(|&&byte| byte == b' ').count();
            }
            let (used, made);
            (result, used, made) = parser.read_field(&self.raw[read..], &mut joined[written..]);
            (read, written) = (read + used, written + made);
            if result == (ReadFieldResult::Field { record_end: false }) {
                joined[written] = CELL_BOUNDARY;
                written += 1;
            }
        }
        // A stray quote would swallow rows up to the next one.
        if memchr::memchr(b'\n', &self.raw[..read - 1]).is_some()
            && !quotes_pair_up(&self.raw, self.separator)
        {
            return Err(self.open_quote());
        }
        self.parser = Some(parser);
        joined.truncate(written);
        String::from_utf8(joined).map_err(Error::internal)
    }

    /// Copies the cells that need no parser: those before the next cell with a quote, or else before the last cell.
    /// Returns their length.
    fn copy_plain_cells(&self, raw: &[u8], joined: &mut [u8]) -> usize {
        let unquoted = &raw[..memchr::memchr(b'"', raw).unwrap_or(raw.len())];
        let end = memchr::memrchr(self.separator, unquoted).filter(|_| self.separator != b' ');
        let plain = &raw[..end.map_or(0, |end| end + 1)];
        joined
            .iter_mut()
            .zip(plain)
            .for_each(|(to, &from)| *to = if from == self.separator { CELL_BOUNDARY } else { from });
        plain.len()
    }

    /// Adds the record's first line, or else its next.
    fn append_line(&mut self) -> Result<()> {
        if !self.raw.is_empty() {
            if !self.lines.advance()? {
                return Err(self.open_quote());
            }
            self.lines.number -= usize::from(self.lines.text.is_sheet);
            self.lines.check_row_length(self.raw.len())?;
        }
        match self.separator {
            b' ' => self.raw.extend(self.lines.line().trim_end().replace('\t', " ").bytes()),
            _ => self.raw.extend(self.lines.line().as_bytes()),
        }
        self.raw.push(b'\n');
        Ok(())
    }

    fn open_quote(&self) -> Error {
        Error::data(format!("{} opens a quote that is not closed", self.lines.text.place(self.line)))
            .with_remedy("close it, or double it inside quoted text")
    }
}

impl<'a> CsvCells<'a> {
    /// Passes the next cell if it is nothing but a plain, finite number. Gives its text too, unless that surely
    /// has no `mark`.
    #[inline(always)]
    pub fn number(&mut self, mark: u8) -> Option<(f64, Option<&'a [u8]>)> {
        let rest = self.bytes.get(self.at..)?;
        let (number, length, may_have_mark) = match read_decimal(rest, mark) {
            Some(usual) if self.ends_at(self.at + usual.1) => usual,
            _ if mark != b'.' => return None,
            _ => match fast_float2::parse_partial::<f64, _>(rest) {
                Ok((number, length)) if number.is_finite() && self.ends_at(self.at + length) => {
                    (number, length, true)
                }
                _ => return None,
            },
        };
        self.at += length + 1;
        Some((number, may_have_mark.then_some(&rest[..length])))
    }

    #[inline(always)]
    fn ends_at(&self, end: usize) -> bool {
        self.text.as_bytes().get(end).map_or(end == self.text.len(), |&next| next == self.separator)
    }
}

impl<'a> Iterator for CsvCells<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.text.get(self.at..)?;
        let cell = &rest[..rest.bytes().position(|byte| byte == self.separator).unwrap_or(rest.len())];
        self.at += cell.len() + 1;
        Some(match cell.as_bytes() {
            [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
            _ => cell.trim(),
        })
    }
}

/// Whether each quoted stretch that spans lines ends where a cell does.
fn quotes_pair_up(raw: &[u8], separator: u8) -> bool {
    let pieces: Vec<&[u8]> = raw.split(|&byte| byte == b'"').collect();
    let ends_cell = |after: &[u8]| {
        let next = after.iter().find(|&&byte| byte != b' ' || separator == b' ');
        next.is_none_or(|&byte| byte == separator || byte == b'\n')
    };
    pieces.len() % 2 == 1 && pieces[1..].chunks(2).all(|pair| !pair[0].contains(&b'\n') || ends_cell(pair[1]))
}
