//! The lexer of commands, options and recipes. It accepts any text, even unfinished, as completion needs.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_till1, take_while1};
use nom::character::complete::{char, one_of};
use nom::combinator::{consumed, iterator, rest, value};
use nom::multi::many1_count;
use nom::{IResult, Offset, Parser};

const PUNCTUATION: &str = "=,()[]|";
const QUOTES: &str = "\"'";
const COMMENT: char = '#';

/// The lexical class of a token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// Any Unicode whitespace, newlines included.
    Whitespace,
    /// From `#` to the end of the line.
    Comment,
    /// A bare word or a number.
    Word,
    /// Text in single or double quotes.
    Text,
    /// A quote that is never closed, and everything after it.
    UnclosedText,
    /// One of `=,()[]|`.
    Punctuation(char),
}

/// A slice of the source that the lexer has classified.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Its lexical class.
    pub kind: TokenKind,
    /// As it was written, with any quotes.
    pub text: &'a str,
    /// The byte offset in the source.
    pub start: usize,
}

impl Token<'_> {
    /// Its byte range in the source.
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether it is neither whitespace nor a comment.
    pub fn is_significant(&self) -> bool {
        !matches!(self.kind, TokenKind::Whitespace | TokenKind::Comment)
    }

    /// 1 if it opens a bracket, and -1 if it closes one.
    pub fn nesting(&self) -> isize {
        match self.kind {
            TokenKind::Punctuation('(' | '[') => 1,
            TokenKind::Punctuation(')' | ']') => -1,
            _ => 0,
        }
    }

    /// Quoted text without its quotes, or any other token as it is.
    pub fn content(&self) -> String {
        if self.kind != TokenKind::Text {
            return self.text.into();
        }
        let quote = &self.text[..1];
        self.text[1..self.text.len() - 1].replace(&quote.repeat(2), quote)
    }
}

/// Every byte of the `source` is in exactly one token.
pub fn tokenize(source: &str) -> impl Iterator<Item = Token<'_>> {
    iterator(source, consumed(kind)).map(move |(text, kind)| Token { kind, text, start: source.offset(text) })
}

/// The tokens without whitespace and comments.
pub fn significant_tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    tokenize(source).filter(Token::is_significant)
}

/// Whether `text` is a single word, and so needs no quotes.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(ends_word)
}

/// The inverse of [`Token::content`].
pub fn in_quotes(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace(quote, &format!("{quote}{quote}")))
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == COMMENT || PUNCTUATION.contains(c) || QUOTES.contains(c)
}

fn kind(input: &str) -> IResult<&str, TokenKind, ()> {
    // A doubled quote is a literal quote, so text is a run of quoted segments with nothing between them.
    let text = |quote| many1_count((char(quote), take_till(move |c| c == quote), char(quote)));
    alt((
        value(TokenKind::Whitespace, take_while1(char::is_whitespace)),
        value(TokenKind::Comment, (char(COMMENT), take_till(|c| c == '\n'))),
        value(TokenKind::Word, take_till1(ends_word)),
        one_of(PUNCTUATION).map(TokenKind::Punctuation),
        value(TokenKind::Text, alt((text('"'), text('\'')))),
        value(TokenKind::UnclosedText, (one_of(QUOTES), rest)),
    ))
    .parse(input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_quotes_and_keeps_its_backslashes() {
        let contents: Vec<String> =
            significant_tokens(r#"'it''s' "C:\a#b\" """#).map(|token| token.content()).collect();
        assert_eq!(contents, ["it's", r"C:\a#b\", ""]);
    }

    #[test]
    fn every_prefix_of_a_command_is_tokenized_in_full() {
        let command = "é = cv\u{a0}d x=['it''s', \"y\"] # why (\n with a(k=1) | b";
        for (end, _) in command.char_indices() {
            let joined: String = tokenize(&command[..end]).map(|token| token.text).collect();
            assert_eq!(joined, command[..end]);
        }
    }
}
