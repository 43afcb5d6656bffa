//! The options of `load` that say how delimited text is laid out.

use super::records::CsvSyntax;
use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::data::ReadRules;
use crate::syntax::options::Settings;

pub struct CsvOptions {
    pub separator: Option<u8>,
    /// The inner `None` means that quotes are text.
    pub quote: Option<Option<u8>>,
    pub header: Option<bool>,
    pub has_skip: bool,
    /// A number of lines at the start.
    pub skipped_first: usize,
    /// In ascending order.
    pub skipped_lines: Vec<usize>,
    pub rules: ReadRules,
}

impl CsvOptions {
    pub fn of(settings: &Settings, is_sheet: bool) -> Result<Self> {
        let mut skipped: Vec<usize> = settings.list("skip");
        skipped.sort_unstable();
        let skipped_first = if settings.is_list("skip") { 0 } else { skipped.pop().unwrap_or(0) };
        let quote = quote(settings)?;
        let separator = if is_sheet { Some(b',') } else { separator(settings, quote.unwrap_or(Some(b'"')))? };
        Ok(Self {
            separator,
            quote,
            header: settings.optional("header"),
            has_skip: settings.has("skip"),
            skipped_first,
            skipped_lines: skipped,
            rules: ReadRules::of(settings),
        })
    }

    pub fn syntax(&self, separator: u8, quote: Option<u8>) -> CsvSyntax<'_> {
        CsvSyntax {
            separator,
            quote,
            is_quote_given: self.quote.is_some(),
            skipped_lines: &self.skipped_lines,
        }
    }
}

fn separator(settings: &Settings, quote: Option<u8>) -> Result<Option<u8>> {
    let Some(given) = settings.optional::<String>("separator") else { return Ok(None) };
    match given.as_bytes() {
        b"tab" | b"\\t" => Ok(Some(b'\t')),
        b"space" => Ok(Some(b' ')),
        &[mark] if !b"\r\n".contains(&mark) && Some(mark) != quote => Ok(Some(mark)),
        _ => Err(Error::argument(format!("the separator cannot be {}", quoted(&given)))
            .with_remedy("give one character, `tab` or `space`")
            .at(settings.span("separator"))),
    }
}

fn quote(settings: &Settings) -> Result<Option<Option<u8>>> {
    let Some(given) = settings.optional::<String>("quote") else { return Ok(None) };
    match given.as_str() {
        "none" | "" => Ok(Some(None)),
        "double" | "\"" => Ok(Some(Some(b'"'))),
        "single" | "'" => Ok(Some(Some(b'\''))),
        _ => Err(Error::argument(format!("the quote cannot be {}", quoted(&given)))
            .with_remedy("give `double`, `single` or `none`")
            .at(settings.span("quote"))),
    }
}
