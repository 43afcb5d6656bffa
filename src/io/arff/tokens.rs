//! The tokens of a line of ARFF. A `%` outside quotes starts a comment.

use std::borrow::Cow;

use crate::base::wording::quoted;
use crate::base::{Error, Result};

pub struct ArffToken<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// The rest of a line.
pub struct ArffTokens<'a> {
    rest: &'a str,
}

/// Whether a space ends an unquoted token. A comma, a brace or a comment always does.
#[derive(Clone, Copy, PartialEq)]
pub enum SpaceRule {
    /// As in WEKA.
    Separate,
    /// As in KEEL, where `very low` is one level.
    Join,
}

impl<'a> ArffTokens<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line }
    }

    /// Consumes `mark` if it is next.
    pub fn take(&mut self, mark: char) -> bool {
        self.skip_separators();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Whether all that is left is a comment, if anything.
    pub fn is_done(&mut self) -> bool {
        self.skip_separators();
        self.rest.is_empty() || self.rest.starts_with('%')
    }

    pub fn require_done(&mut self) -> Result<()> {
        if self.is_done() {
            return Ok(());
        }
        Err(Error::data(format!("{} is out of place", quoted(self.rest)))
            .with_remedy("put quotes around text that holds braces"))
    }

    /// Commas separate the items of a list if it has any, and otherwise spaces do.
    pub fn space_rule_of_list(&self) -> SpaceRule {
        if self.rest.split('}').next().is_some_and(|list| list.contains(',')) {
            SpaceRule::Join
        } else {
            SpaceRule::Separate
        }
    }

    /// The next token, unless a brace or the end of the line comes first.
    pub fn token(&mut self, space_rule: SpaceRule) -> Result<Option<ArffToken<'a>>> {
        self.skip_separators();
        if let Some(quote) = self.rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            return self.in_quotes(quote).map(Some);
        }
        let is_end = |byte: u8| {
            matches!(byte, b',' | b'{' | b'}' | b'%')
                || (space_rule == SpaceRule::Separate && byte.is_ascii_whitespace())
        };
        let text;
        (text, self.rest) = self.rest.split_at(self.rest.bytes().position(is_end).unwrap_or(self.rest.len()));
        Ok((!text.is_empty()).then(|| ArffToken { text: text.trim_ascii_end().into(), is_quoted: false }))
    }

    fn in_quotes(&mut self, quote: char) -> Result<ArffToken<'a>> {
        let (mut text, mut characters) = (String::new(), self.rest[1..].chars());
        while let Some(character) = characters.next() {
            match character {
                '\\' => text.extend(characters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                })),
                _ if character == quote => {
                    self.rest = characters.as_str();
                    return Ok(ArffToken { text: text.into(), is_quoted: true });
                }
                _ => text.push(character),
            }
        }
        Err(Error::data(format!("the quote in {} is not closed", quoted(self.rest)))
            .with_remedy("close it on the same line, and put a backslash before any quote inside"))
    }

    fn skip_separators(&mut self) {
        let count = self.rest.bytes().take_while(|&byte| byte == b',' || byte.is_ascii_whitespace()).count();
        self.rest = &self.rest[count..];
    }
}

/// The text as one token, quoted and escaped if necessary.
pub fn as_token(text: &str) -> Cow<'_, str> {
    if !matches!(text, "" | "?") && !text.contains(|c: char| c <= ' ' || ",{}%'\"\\".contains(c)) {
        return text.into();
    }
    let escapes = [('\\', "\\\\"), ('\'', "\\'"), ('\n', "\\n"), ('\r', "\\r"), ('\t', "\\t")];
    let escaped = escapes.iter().fold(text.to_string(), |text, (plain, escape)| text.replace(*plain, escape));
    format!("'{escaped}'").into()
}
