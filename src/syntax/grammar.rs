//! The grammar of options, which verbs and recipes share.
//!
//! ```text
//! option = word "=" value
//! value  = atom | "[" [ atom { "," atom } ] "]" | "try" "(" atom { "," atom } ")"
//! atom   = word | text
//! ```

use std::fmt;

use nom::branch::alt;
use nom::combinator::{cut, opt, verify};
use nom::error::{ContextError, ParseError, context};
use nom::multi::{many0, separated_list0, separated_list1};
use nom::sequence::terminated;
use nom::{IResult, Offset, Parser};

use super::tokens::{Token, TokenKind, in_quotes, significant_tokens};
use crate::base::wording::quoted;
use crate::base::{Argument, Error, Result, Span};

/// A number, a word or quoted text, as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub text: String,
    pub quoted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    One(Atom),
    List(Vec<Atom>),
    Try(Vec<Atom>),
}

impl OptionValue {
    pub fn atoms(&self) -> &[Atom] {
        match self {
            Self::One(atom) => std::slice::from_ref(atom),
            Self::List(atoms) | Self::Try(atoms) => atoms,
        }
    }
}

/// `name=value`. The name and `spelling`, the value as written, are slices of the source.
#[derive(Clone)]
pub struct OptionAssignment<'a> {
    pub name: &'a str,
    pub value: OptionValue,
    pub spelling: &'a str,
}

/// An argument that is being parsed.
#[derive(Clone, Copy)]
pub struct SourceText<'a> {
    pub text: &'a str,
    pub argument: Argument,
}

/// Where parsing stopped, and what should have been there.
pub struct SyntaxError<'a> {
    rest: &'a str,
    expected: Option<&'static str>,
}

pub type Parsed<'a, T> = IResult<&'a str, T, SyntaxError<'a>>;

impl<'a> SourceText<'a> {
    /// The span of `part`, which is a slice of this source.
    pub fn span(&self, part: &str) -> Span {
        let start = self.text.offset(part);
        Span { argument: self.argument, bytes: start..start + part.len() }
    }

    /// Parses all of the source. `more` says what was expected in place of any text left over.
    pub fn parse<T>(&self, parser: fn(&'a str) -> Parsed<'a, T>, more: &'static str) -> Result<T> {
        match terminated(parser, expect(more, end)).parse(self.text) {
            Ok((_, parsed)) => Ok(parsed),
            Err(nom::Err::Error(error) | nom::Err::Failure(error)) => Err(self.explain(&error)),
            Err(incomplete) => Err(Error::internal(incomplete.map(|_| ()))),
        }
    }

    fn explain(&self, error: &SyntaxError<'a>) -> Error {
        let rest = skip_blanks(error.rest);
        let first_character = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
        let found = word(rest).map_or(first_character, |(_, word)| word);
        let described = if found.is_empty() { "nothing".into() } else { quoted(found) };
        Error::argument(format!("expected {}, found {described}", error.expected.unwrap_or("something else")))
            .at(self.span(found))
    }
}

/// A verb's options, with or without commas between them.
pub fn options(text: &str) -> Result<(SourceText<'_>, Vec<OptionAssignment<'_>>)> {
    let source = SourceText { text, argument: Argument::Options };
    let all = |input| many0(terminated(assignment, opt(symbol(',')))).parse(input);
    Ok((source, source.parse(all, "an option, written as `name=value`")?))
}

pub fn assignment(input: &str) -> Parsed<'_, OptionAssignment<'_>> {
    let (input, name) = word(input)?;
    let (input, _) = expect("`=` and the option's value", symbol('=')).parse(input)?;
    let start = skip_blanks(input);
    let (rest, value) =
        expect("a value (put text with spaces or punctuation in quotes)", value).parse(start)?;
    Ok((rest, OptionAssignment { name, value, spelling: &start[..start.offset(rest)] }))
}

/// A bare word or a number.
pub fn word(input: &str) -> Parsed<'_, &str> {
    token_of(TokenKind::Word).map(|token| token.text).parse(input)
}

pub fn symbol<'a>(mark: char) -> impl Parser<&'a str, Output = Token<'a>, Error = SyntaxError<'a>> {
    token_of(TokenKind::Punctuation(mark))
}

/// `parser` must succeed here; if it does not, the message says that `what` was expected.
pub fn expect<'a, T>(
    what: &'static str,
    parser: impl Parser<&'a str, Output = T, Error = SyntaxError<'a>>,
) -> impl Parser<&'a str, Output = T, Error = SyntaxError<'a>> {
    cut(context(what, parser))
}

fn value(input: &str) -> Parsed<'_, OptionValue> {
    let list = (
        symbol('['),
        separated_list0(symbol(','), atom),
        opt(symbol(',')),
        expect("`,` or `]`", symbol(']')),
    );
    let candidates = (
        verify(word, |word: &str| word == "try"),
        symbol('('),
        expect("a candidate", separated_list1(symbol(','), atom)),
        expect("`,` or `)`", symbol(')')),
    );
    alt((
        list.map(|(_, atoms, ..)| OptionValue::List(atoms)),
        candidates.map(|(_, _, atoms, _)| OptionValue::Try(atoms)),
        atom.map(OptionValue::One),
    ))
    .parse(input)
}

fn atom(input: &str) -> Parsed<'_, Atom> {
    let (rest, token) = next_token(input)?;
    let quoted = match token.kind {
        TokenKind::Word => false,
        // In `'it''s`, the doubled quote continues the text, which is then never closed.
        TokenKind::Text if !rest.starts_with(&token.text[..1]) => true,
        TokenKind::Text | TokenKind::UnclosedText => {
            let error = SyntaxError { rest: &rest[rest.len()..], expected: Some("a closing quote") };
            return Err(nom::Err::Failure(error));
        }
        _ => return Err(mismatch(input)),
    };
    Ok((rest, Atom { text: token.content(), quoted }))
}

fn token_of<'a>(kind: TokenKind) -> impl Parser<&'a str, Output = Token<'a>, Error = SyntaxError<'a>> {
    verify(next_token, move |token: &Token| token.kind == kind)
}

fn next_token(input: &str) -> Parsed<'_, Token<'_>> {
    let token = significant_tokens(input).next().ok_or_else(|| mismatch(input))?;
    Ok((&input[token.span().end..], token))
}

fn end(input: &str) -> Parsed<'_, ()> {
    if skip_blanks(input).is_empty() { Ok((input, ())) } else { Err(mismatch(input)) }
}

/// The input after any leading whitespace and comments.
fn skip_blanks(input: &str) -> &str {
    &input[significant_tokens(input).next().map_or(input.len(), |token| token.start)..]
}

fn mismatch(rest: &str) -> nom::Err<SyntaxError<'_>> {
    nom::Err::Error(SyntaxError { rest, expected: None })
}

impl<'a> ParseError<&'a str> for SyntaxError<'a> {
    fn from_error_kind(rest: &'a str, _: nom::error::ErrorKind) -> Self {
        Self { rest, expected: None }
    }

    fn append(_: &'a str, _: nom::error::ErrorKind, inner: Self) -> Self {
        inner
    }
}

impl<'a> ContextError<&'a str> for SyntaxError<'a> {
    fn add_context(rest: &'a str, expected: &'static str, inner: Self) -> Self {
        if inner.expected.is_some() { inner } else { Self { rest, expected: Some(expected) } }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.quoted { f.write_str(&in_quotes(&self.text, '"')) } else { f.write_str(&self.text) }
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |atoms: &[Atom]| atoms.iter().map(Atom::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::One(atom) => atom.fmt(f),
            Self::List(atoms) => write!(f, "[{}]", joined(atoms)),
            Self::Try(atoms) => write!(f, "try({})", joined(atoms)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        options(text).unwrap().1.iter().map(|option| format!("{}={}", option.name, option.value)).collect()
    }

    #[test]
    fn words_keep_their_spelling() {
        assert_eq!(read("a=01, b = 2nd c=>50K # why\n d=-1e-3"), ["a=01", "b=2nd", "c=>50K", "d=-1e-3"]);
    }

    #[test]
    fn backslashes_are_ordinary_and_quotes_double() {
        assert_eq!(read(r#"a='C:\it''s\' b="""#), [r#"a="C:\it's\""#, r#"b="""#]);
    }

    #[test]
    fn lists_and_candidates() {
        assert_eq!(
            read("a=[] b=[x,'y z',] c=try( 1,2 ) d=try"),
            ["a=[]", r#"b=[x, "y z"]"#, "c=try(1, 2)", "d=try"]
        );
    }

    #[test]
    fn an_error_points_at_its_place() {
        for (text, start, expected) in [
            ("a=1 b c=2", 6, "`=`"),
            ("a=[1 2]", 5, "`,` or `]`"),
            ("a='x", 4, "closing quote"),
            ("a='it''s # ", 11, "closing quote"),
            ("a='x'\"y", 5, "found `\"`"),
            ("a= # none", 9, "found nothing"),
            ("a=1 )", 4, "option"),
        ] {
            let error = options(text).err().unwrap();
            assert_eq!(error.span().unwrap().bytes.start, start, "{text}");
            assert!(error.message().contains(expected), "{error}");
        }
    }
}
