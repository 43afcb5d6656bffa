//! Cutting a command into pieces. Any text can be cut; what the pieces mean is decided elsewhere.

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_till1, take_while1};
use nom::character::complete::{char, one_of};
use nom::combinator::{consumed, iterator, recognize, rest, value};
use nom::multi::many1_count;
use nom::{IResult, Offset, Parser};

const MARKS: &str = "=,()[]|";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Spaces or a comment.
    Gap,
    /// A word or a number.
    Token,
    Text,
    /// A quote that is never closed, and all after it.
    OpenText,
    Mark(char),
}

#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Piece<'_> {
    pub fn span(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_with(&self) -> bool {
        self.kind == Kind::Token && self.text == "with"
    }

    pub fn is_comment(&self) -> bool {
        self.kind == Kind::Gap && self.text.starts_with('#')
    }

    /// 1 if it opens a bracket, and -1 if it closes one.
    pub fn nesting(&self) -> isize {
        isize::from(matches!(self.kind, Kind::Mark('(' | '[')))
            - isize::from(matches!(self.kind, Kind::Mark(')' | ']')))
    }

    /// A token as it is, or text without its quotes.
    pub fn content(&self) -> String {
        if self.kind != Kind::Text {
            return self.text.into();
        }
        let quote = &self.text[..1];
        self.text[1..self.text.len() - 1].replace(&quote.repeat(2), quote)
    }
}

pub fn pieces(source: &str) -> impl Iterator<Item = Piece<'_>> {
    iterator(source, consumed(kind)).map(move |(text, kind)| Piece { kind, text, start: source.offset(text) })
}

/// The pieces that are not gaps.
pub fn solid_pieces(source: &str) -> impl Iterator<Item = Piece<'_>> {
    pieces(source).filter(|piece| piece.kind != Kind::Gap)
}

pub fn is_token(text: &str) -> bool {
    !text.is_empty() && !text.contains(ends_token)
}

/// The text as one value: bare if it can be, and otherwise in quotes.
pub fn as_value(text: &str) -> String {
    if is_token(text) && !matches!(text, "with" | "try") { text.into() } else { in_quotes(text, '"') }
}

pub fn in_quotes(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace(quote, &format!("{quote}{quote}")))
}

fn ends_token(character: char) -> bool {
    character.is_whitespace() || MARKS.contains(character) || "#\"'".contains(character)
}

fn kind(input: &str) -> IResult<&str, Kind, ()> {
    // A doubled quote is a quote, so text is a run of quoted stretches.
    let text = |quote| many1_count((char(quote), take_till(move |c| c == quote), char(quote)));
    alt((
        value(
            Kind::Gap,
            alt((take_while1(char::is_whitespace), recognize((char('#'), take_till(|c| c == '\n'))))),
        ),
        value(Kind::Token, take_till1(ends_token)),
        one_of(MARKS).map(Kind::Mark),
        value(Kind::Text, alt((text('"'), text('\'')))),
        value(Kind::OpenText, (one_of("\"'"), rest)),
    ))
    .parse(input)
}

/// Gathers lines into a command, which continues after a trailing `|` or inside an open bracket.
#[derive(Default)]
pub struct Gatherer {
    text: String,
    depth: isize,
    last: Option<Kind>,
}

impl Gatherer {
    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    /// Returns the command if `line` completes one.
    pub fn push(&mut self, line: &str) -> Option<String> {
        if !self.is_empty() {
            self.text.push('\n');
        }
        for piece in solid_pieces(line) {
            self.depth += piece.nesting();
            self.last = Some(piece.kind);
        }
        let last = self.last?;
        self.text.push_str(line);
        let continues = last != Kind::OpenText && (self.depth > 0 || last == Kind::Mark('|'));
        if continues { None } else { self.take() }
    }

    /// The lines of the unfinished command, each with its ending.
    pub fn so_far(&self) -> String {
        if self.is_empty() { String::new() } else { format!("{}\n", self.text) }
    }

    /// Whatever has been gathered, complete or not.
    pub fn take(&mut self) -> Option<String> {
        let Self { text, last, .. } = std::mem::take(self);
        last.map(|_| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_continues_after_a_bar_or_inside_a_bracket() {
        let lines = [
            "# only a comment",
            "",
            "fit d with a | # why (",
            "",
            "b(c=1,",
            "d='(')",
            "list",
            "load \"open (",
            "x",
        ];
        let mut gatherer = Gatherer::default();
        let commands: Vec<String> = lines.iter().filter_map(|line| gatherer.push(line)).collect();
        assert_eq!(commands, ["fit d with a | # why (\n\nb(c=1,\nd='(')", "list", "load \"open (", "x"]);
    }

    #[test]
    fn text_loses_its_quotes_and_keeps_its_backslashes() {
        let contents: Vec<String> =
            solid_pieces(r#"'it''s' "C:\a#b\" """#).map(|piece| piece.content()).collect();
        assert_eq!(contents, ["it's", r"C:\a#b\", ""]);
    }
}
