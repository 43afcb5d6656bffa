//! The records of delimited text that are not blank, each with its line number.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::decimal::read_decimal;
use super::quoting::{has_text_after_its_quotes, hides_rows, quotes_pair_up};
use crate::base::{Error, Result};
use crate::io::lines::Lines;
use crate::syntax::options::MAX_INTEGER;

/// Separates the cells of a record that had to be unquoted or split. No text contains this byte.
const CELL_BOUNDARY: u8 = 0;

const NOT_CLOSED: &str = "opens a quote that is not closed";
const AS_TEXT: &str = "if quotes are only text in this file, give `quote=none`";

#[derive(Clone, Copy)]
pub struct CsvSyntax<'a> {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    /// Without one, quotes are text.
    pub quote: Option<u8>,
    /// Whether the user named the quote, and so vouches for what it encloses.
    pub is_quote_given: bool,
    /// In ascending order.
    pub skipped_lines: &'a [usize],
}

pub struct CsvRecords<'a> {
    pub lines: Lines<'a>,
    syntax: CsvSyntax<'a>,
    /// Built at the first quote.
    parser: Option<Box<Reader>>,
    /// The current record's lines, if it has quotes.
    raw: Vec<u8>,
    /// The record's cells, unless the line can simply be split at each separator.
    joined: Option<String>,
    /// Where those of its cells start that are `NA` in quotes.
    quoted_nas: Vec<usize>,
    spans_lines: bool,
    /// The line on which the record starts.
    pub line: usize,
    pub starts_with_quote: bool,
    /// Whether a blank line comes just before it. The first record of a chunk cannot tell, and says so.
    pub follows_blank: bool,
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
    pub fn new(lines: Lines<'a>, syntax: CsvSyntax<'a>, line: usize) -> Result<Self> {
        let mut records = Self {
            lines,
            syntax,
            parser: None,
            raw: Vec::new(),
            joined: None,
            quoted_nas: Vec::new(),
            spans_lines: false,
            line: 0,
            follows_blank: false,
            starts_with_quote: false,
            empty_row: None,
            empty_line: None,
        };
        // In a sheet a row may have line breaks. In a file the lines before the table need not be records.
        let is_sheet = records.lines.text.is_sheet;
        while records.lines.number + 1 < line
            && if is_sheet { records.read()? } else { records.lines.advance()? }
        {}
        Ok(records)
    }

    /// Moves to the next record, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.follows_blank = self.lines.number == 0;
        while self.read()? {
            if self.is_skipped() {
                continue;
            }
            let starts_with_a_digit =
                matches!(self.lines.line().as_bytes(), [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]);
            if starts_with_a_digit || self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            let is_empty = self.lines.line().trim_matches(' ').is_empty();
            (if is_empty { &mut self.empty_line } else { &mut self.empty_row }).get_or_insert(self.line);
            self.follows_blank = true;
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
                separator: self.syntax.separator,
            },
        }
    }

    /// In bytes.
    #[inline]
    pub fn length(&self) -> usize {
        self.cells().text.len()
    }

    /// Whether one of the record's cells, which is `NA`, was in quotes.
    pub fn is_quoted_na(&self, cell: &str) -> bool {
        let start =
            self.joined.as_ref().map(|joined| cell.as_ptr().addr().wrapping_sub(joined.as_ptr().addr()));
        start.is_some_and(|start| self.quoted_nas.binary_search(&start).is_ok())
    }

    /// Whether the record is this `header` again, as in files that were joined end to end.
    #[inline]
    pub fn repeats(&self, header: &[String]) -> bool {
        let mut cells = self.cells();
        header.len() > 1
            && !self.lines.line().starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && header.iter().all(|name| {
                cells.next().is_some_and(|cell| cell.trim_start_matches('\u{feff}').trim_matches('"') == name)
            })
            && cells.all(str::is_empty)
    }

    /// Fails if the record's quotes enclose lines that are each a row of so many cells.
    #[inline]
    pub fn refuse_hidden_rows(&self, width: usize) -> Result<()> {
        let CsvSyntax { separator, is_quote_given, .. } = self.syntax;
        if !self.spans_lines
            || is_quote_given
            || self.lines.text.is_sheet
            || !hides_rows(&self.raw, separator, width)
        {
            return Ok(());
        }
        let (first, last) = (self.line, self.lines.number);
        Err(Error::data(format!(
            "a quote on line {first} would make one row of the lines up to {last}, though each is whole"
        ))
        .with_remedy(format!("{AS_TEXT}, and if they do enclose cells, `quote=double`")))
    }

    fn is_skipped(&self) -> bool {
        self.syntax.skipped_lines.binary_search(&self.line).is_ok()
    }

    fn read(&mut self) -> Result<bool> {
        if !self.lines.advance()? {
            return Ok(false);
        }
        let (line, CsvSyntax { separator, quote, .. }) = (self.lines.line(), self.syntax);
        (self.line, self.starts_with_quote) =
            (self.lines.number, quote.is_some() && line.bytes().next() == quote);
        self.quoted_nas.clear();
        self.spans_lines = false;
        self.joined = match quote.filter(|&quote| memchr::memchr(quote, line.as_bytes()).is_some()) {
            Some(quote) if self.lines.text.is_sheet || !self.is_skipped() => Some(self.unquote(quote)?),
            _ if separator == b' ' => Some(line.split_ascii_whitespace().collect::<Vec<_>>().join("\0")),
            _ => None,
        };
        Ok(true)
    }

    /// The parser is fed cell by cell, so that a quote may follow spaces, as in `1, "red, dark"`.
    fn unquote(&mut self, quote: u8) -> Result<String> {
        let (mut joined, separator) =
            (self.joined.take().unwrap_or_default().into_bytes(), self.syntax.separator);
        let (mut read, mut written, mut result) = (0, 0, ReadFieldResult::Field { record_end: false });
        let build = || ReaderBuilder::new().delimiter(separator).quote(quote).build().into();
        let (mut parser, mut start) = (self.parser.take().unwrap_or_else(build), 0);
        self.raw.clear();
        while result != (ReadFieldResult::Field { record_end: true }) {
            if read == self.raw.len() {
                self.append_line()?;
                joined.resize(self.raw.len() + 1, CELL_BOUNDARY);
            }
            if result != ReadFieldResult::InputEmpty {
                let plain = self.copy_plain_cells(&self.raw[read..], &mut joined[written..], quote);
                (read, written) = (read + plain, written + plain);
                read += self.raw[read..].iter().take_while(|&&byte| byte == b' ').count();
                start = read;
                if self.raw[read..].starts_with(&[quote, b'N', b'A', quote]) {
                    self.quoted_nas.push(written);
                }
            }
            let (used, made);
            (result, used, made) = parser.read_field(&self.raw[read..], &mut joined[written..]);
            (read, written) = (read + used, written + made);
            if let ReadFieldResult::Field { record_end } = result {
                // Between tabs that is a sign that quotes are text, which the parser would drop.
                if separator == b'\t'
                    && !self.syntax.is_quote_given
                    && has_text_after_its_quotes(&self.raw[start..read - 1], quote)
                {
                    return Err(self.quote_error("has text after a closing quote"));
                }
                joined[written] = CELL_BOUNDARY;
                written += usize::from(!record_end);
            }
        }
        // A stray quote would swallow rows up to the next one.
        self.spans_lines = memchr::memchr(b'\n', &self.raw[..read - 1]).is_some();
        if self.spans_lines && !quotes_pair_up(&self.raw, separator, quote) {
            return Err(self.quote_error(NOT_CLOSED));
        }
        self.parser = Some(parser);
        joined.truncate(written);
        String::from_utf8(joined).map_err(Error::internal)
    }

    /// Copies the cells that need no parser: those before the next cell with a quote, or else before the last cell.
    /// Returns their length.
    fn copy_plain_cells(&self, raw: &[u8], joined: &mut [u8], quote: u8) -> usize {
        let separator = self.syntax.separator;
        let unquoted = &raw[..memchr::memchr(quote, raw).unwrap_or(raw.len())];
        let end = memchr::memrchr(separator, unquoted).filter(|_| separator != b' ');
        let plain = &raw[..end.map_or(0, |end| end + 1)];
        joined
            .iter_mut()
            .zip(plain)
            .for_each(|(to, &from)| *to = if from == separator { CELL_BOUNDARY } else { from });
        plain.len()
    }

    /// Adds the record's first line, or else its next.
    fn append_line(&mut self) -> Result<()> {
        if !self.raw.is_empty() {
            if !self.lines.advance()? {
                return Err(self.quote_error(NOT_CLOSED));
            }
            self.lines.number -= usize::from(self.lines.text.is_sheet);
            self.lines.check_row_length(self.raw.len())?;
        }
        match self.syntax.separator {
            b' ' => self.raw.extend(self.lines.line().trim_end().replace('\t', " ").bytes()),
            _ => self.raw.extend(self.lines.line().as_bytes()),
        }
        self.raw.push(b'\n');
        Ok(())
    }

    fn quote_error(&self, problem: &str) -> Error {
        Error::data(format!("{} {problem}", self.lines.text.place(self.line))).with_remedy(format!(
            "close it where the cell ends, and double any inside quoted text; {AS_TEXT}"
        ))
    }
}

impl<'a> CsvCells<'a> {
    /// Whether a number with this decimal `mark` must end at a separator.
    pub fn ends_numbers(&self, mark: u8) -> bool {
        !(self.separator == mark || self.separator.is_ascii_alphanumeric() || b"+-".contains(&self.separator))
    }

    /// Whether the next cell starts as `007` does.
    pub fn has_leading_zero(&self) -> bool {
        matches!(self.bytes.get(self.at..), Some([b'0', b'0'..=b'9', ..]))
    }

    /// Passes the next cell if it is nothing but a plain number that [is exact](is_exact). Gives its text too, unless that surely
    /// has no `mark`.
    #[inline(always)]
    pub fn number(&mut self, mark: u8) -> Option<(f64, Option<&'a [u8]>)> {
        let rest = self.bytes.get(self.at..)?;
        let (number, length, may_have_mark) = match read_decimal(rest, mark) {
            Some(usual) if self.ends_at(self.at + usual.1) => usual,
            _ if mark != b'.' => return None,
            _ => match fast_float2::parse_partial::<f64, _>(rest) {
                Ok((number, length)) if self.ends_at(self.at + length) => (number, length, true),
                _ => return None,
            },
        };
        if !is_exact(number, &rest[..length]) {
            return None;
        }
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

/// Whether the `number` is finite, and its `text` is not a whole number too long for a double to keep.
#[inline(always)]
pub fn is_exact(number: f64, text: &[u8]) -> bool {
    number.abs() < MAX_INTEGER as f64
        || (number.is_finite() && text.iter().any(|byte| b".,eE".contains(byte)))
}
