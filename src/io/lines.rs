//! Text, line by line. Lines end with LF, CRLF or CR.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::ByteSource;
use crate::base::{Error, Job, Result};

const BLOCK: usize = 1 << 16;
const MAX_LINE_MB: usize = 256;

/// A source of bytes, with the encoding that makes them text.
#[derive(Clone, Copy)]
pub struct TextSource<'a> {
    pub source: &'a ByteSource<'a>,
    /// A byte-order mark overrides this.
    pub encoding: &'static Encoding,
    /// Whether the text was made from a sheet, so that messages cite rows and not lines.
    pub is_sheet: bool,
}

pub struct Lines<'a> {
    pub text: TextSource<'a>,
    bytes: BufReader<Box<dyn Read + Send + 'a>>,
    decoder: Decoder,
    /// The current line, and what has been decoded beyond it.
    window: String,
    line: Range<usize>,
    /// Why nothing more can be added to the window.
    end: Option<EndOfText>,
    /// The number of the current line, from 1.
    pub number: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum EndOfText {
    OfFile,
    Malformed,
    ZeroByte,
}

impl<'a> TextSource<'a> {
    /// Reads from the start. Earlier lines must not be used again.
    pub fn lines(self) -> Result<Lines<'a>> {
        Ok(Lines {
            text: self,
            bytes: BufReader::with_capacity(BLOCK, self.source.reader()?),
            decoder: self.encoding.new_decoder(),
            window: String::new(),
            line: 0..0,
            end: None,
            number: 0,
        })
    }

    pub fn job(self) -> &'a Job<'a> {
        self.source.job
    }

    /// A location for a message, such as "line 7".
    pub fn place(self, number: usize) -> String {
        format!("{} {number}", if self.is_sheet { "row" } else { "line" })
    }
}

impl<'a> Lines<'a> {
    /// The lines of a [chunk](Self::take_chunk) of the `text`, numbered from its start.
    pub fn of(chunk: String, text: TextSource<'a>) -> Self {
        let bytes = BufReader::with_capacity(0, Box::new(std::io::empty()) as _);
        let decoder = text.encoding.new_decoder();
        Self { text, bytes, decoder, window: chunk, line: 0..0, end: Some(EndOfText::OfFile), number: 0 }
    }

    /// The current line, without its line ending.
    #[inline]
    pub fn line(&self) -> &str {
        &self.window[self.line.clone()]
    }

    /// The current line, followed by all that has been decoded beyond it.
    #[inline]
    pub fn line_and_rest(&self) -> &[u8] {
        &self.window.as_bytes()[self.line.start..]
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let mut start = self.next_start();
        let mut searched = start;
        self.number += 1;
        loop {
            let found = memchr::memchr2(b'\n', b'\r', &self.window.as_bytes()[searched..]);
            searched = found.map_or(self.window.len(), |at| searched + at);
            // One byte past the ending must be in view, in case it is the LF of a CRLF.
            if searched + 1 < self.window.len() || (found.is_some() && self.end.is_some()) {
                self.line = start..searched;
                return Ok(true);
            }
            match self.end {
                None => {}
                Some(EndOfText::OfFile) => {
                    self.line = start..searched;
                    return Ok(start < searched);
                }
                Some(problem) => return Err(self.not_text(problem)),
            }
            self.window.drain(..start);
            (searched, start) = (searched - start, 0);
            self.check_row_length(self.window.len())?;
            self.decode_block()?;
        }
    }

    /// Fills `chunk` with about `length` bytes of whole lines, without counting them. Returns whether any were left.
    pub fn take_chunk(&mut self, chunk: &mut String, length: usize) -> Result<bool> {
        self.window.drain(..self.next_start());
        (self.line, self.number) = (0..0, 0);
        let mut searched = 0;
        let split_at = loop {
            match self.end {
                Some(EndOfText::OfFile) => break self.window.len(),
                Some(problem) => return Err(self.not_text(problem)),
                None if self.window.len() < length => {}
                None => {
                    // A CR at the very end may be half of a CRLF.
                    let known = self.window.strip_suffix('\r').unwrap_or(&self.window).as_bytes();
                    match memchr::memrchr2(b'\n', b'\r', &known[searched..]) {
                        Some(at) => break searched + at + 1,
                        None => searched = known.len(),
                    }
                    self.check_row_length(searched)?;
                }
            }
            self.decode_block()?;
        };
        chunk.replace_range(.., &self.window[split_at..]);
        self.window.truncate(split_at);
        std::mem::swap(chunk, &mut self.window);
        Ok(split_at > 0)
    }

    /// Returns the chunk's buffer, for reuse.
    pub fn into_chunk(self) -> String {
        self.window
    }

    fn next_start(&self) -> usize {
        match self.window.as_bytes()[self.line.end..] {
            _ if self.number == 0 => 0,
            [b'\r', b'\n', ..] => self.line.end + 2,
            [b'\r' | b'\n', ..] => self.line.end + 1,
            _ => self.line.end,
        }
    }

    pub fn check_row_length(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_LINE_MB << 20 {
            let place = self.text.place(self.number);
            return Err(Error::limit(format!("the row at {place} is past the limit of {MAX_LINE_MB} MB"))
                .with_remedy("check that the file is a table, and that its quotes are closed"));
        }
        self.text.job().check_memory(4.0 * bytes as f64, "one row of the file")
    }

    fn decode_block(&mut self) -> Result<()> {
        self.text.job().checkpoint()?;
        let block = self.bytes.fill_buf().map_err(|cause| self.text.source.read_error(cause))?;
        let (is_last, known) = (block.is_empty(), self.window.len());
        self.window.reserve(2 * BLOCK);
        let (result, used) =
            self.decoder.decode_to_string_without_replacement(block, &mut self.window, is_last);
        self.bytes.consume(used);
        self.end = match result {
            DecoderResult::Malformed(..) => Some(EndOfText::Malformed),
            _ => is_last.then_some(EndOfText::OfFile),
        };
        if let Some(zero) = memchr::memchr(0, &self.window.as_bytes()[known..]) {
            self.window.truncate(known + zero);
            self.end = Some(EndOfText::ZeroByte);
        }
        Ok(())
    }

    fn not_text(&self, end: EndOfText) -> Error {
        let (problem, likely) = if end == EndOfText::ZeroByte {
            ("has a zero byte, so it is", "utf-16")
        } else {
            ("is", "windows-1252")
        };
        let (place, encoding) = (self.text.place(self.number), self.decoder.encoding().name());
        Error::data(format!("{place} {problem} not {encoding} text")).with_remedy(format!(
            "name the file's encoding, as in `encoding=\"{likely}\"`, or save it as CSV in UTF-8"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;

    #[test]
    fn a_line_ending_or_a_character_may_straddle_two_blocks() {
        for newline in ["\n", "\r\n", "\r"] {
            for length in BLOCK - 8..BLOCK + 2 {
                let wanted = ["", &"a".repeat(length), "ż€", "", "last"].map(String::from);
                let found = Context::testing(1, |job| {
                    let source = ByteSource::of_bytes(wanted.join(newline).into_bytes().into(), job)?;
                    let mut lines =
                        TextSource { source: &source, encoding: encoding_rs::UTF_8, is_sheet: false }
                            .lines()?;
                    let mut found = Vec::new();
                    while lines.advance()? {
                        found.push(lines.line().to_string());
                        assert_eq!(lines.number, found.len());
                    }
                    Ok(found)
                });
                assert!(found == wanted, "{newline:?} {length}");
            }
        }
    }
}
