//! The non-blank records of delimited text, each with its place in the file.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::base::{Error, Result};

pub struct Records<'a> {
    text: &'a str,
    from: usize,
    separator: u8,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
    /// The byte at which the current record starts.
    pub start: usize,
    /// Whether a row of empty cells, as opposed to an empty line, was skipped on the way to it.
    pub follows_empty_row: bool,
}

impl<'a> Records<'a> {
    /// Reads `text` from the byte `from`.
    pub fn new(text: &'a str, from: usize, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(&text.as_bytes()[from..]);
        Self {
            text,
            from,
            separator,
            reader,
            record: StringRecord::new(),
            start: from,
            follows_empty_row: false,
        }
    }

    /// Moves to the next record that is not blank, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.follows_empty_row = false;
        loop {
            let before = self.position();
            if !self.reader.read_record(&mut self.record).map_err(Error::internal)? {
                return Ok(false);
            }
            let raw = self.text[before..self.position()].trim_start_matches(['\r', '\n']);
            self.start = self.position() - raw.len();
            // The csv crate lets an open quote run to the end of the file, which would swallow rows.
            if self.record.as_slice().contains(['\r', '\n']) && !quotes_pair_up(raw, self.separator) {
                return Err(Error::data(format!("line {} opens a quote that is not closed", self.line()))
                    .try_this("close it, or double it inside quoted text"));
            }
            if self.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            self.follows_empty_row |= !raw.trim_matches([' ', '\r', '\n']).is_empty();
        }
    }

    /// The cells of the current record, without the spaces around them.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let aligned = self.separator == b' ';
        self.record.iter().filter(move |cell| !(aligned && cell.is_empty())).map(|cell| {
            // After a space, as in `1, "red"`, the csv crate takes quotes for ordinary characters.
            let trimmed = cell.trim();
            let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            unquoted.filter(|_| !cell.starts_with('"')).map_or(trimmed, str::trim)
        })
    }

    pub fn follows_empty_line(&self) -> bool {
        let before = &self.text[..self.start];
        ["\n\n", "\r\r", "\n\r\n"].iter().any(|ending| before.ends_with(ending))
    }

    pub fn line(&self) -> usize {
        line_at(self.text, self.start)
    }

    fn position(&self) -> usize {
        self.from + self.reader.position().byte() as usize
    }
}

/// Whether each quoted stretch that spans lines ends where a cell does.
fn quotes_pair_up(raw: &str, separator: u8) -> bool {
    let pieces: Vec<&str> = raw.split('"').collect();
    let ends_cell = |after: &str| {
        after
            .trim_start_matches(' ')
            .bytes()
            .next()
            .is_none_or(|byte| [separator, b'\r', b'\n'].contains(&byte))
    };
    pieces.len() % 2 == 1
        && pieces[1..]
            .chunks(2)
            .all(|pair| separator == b' ' || !pair[0].contains(['\r', '\n']) || ends_cell(pair[1]))
}

/// The line, counting from 1, that holds `byte`. Lines end with LF, CRLF or CR.
pub fn line_at(text: &str, byte: usize) -> usize {
    let before = &text[..byte];
    1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count()
}
