//! The grammar of options, which verbs and recipes share.
//!
//! ```text
//! option = word "=" value
//! value  = atom | "[" [ atom { "," atom } ] "]" | "try" "(" atom { "," atom } ")"
//! atom   = token | text
//! ```

use std::fmt;

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_till1, take_while1};
use nom::character::complete::char;
use nom::combinator::{cut, eof, opt, peek, recognize};
use nom::error::{ContextError, ParseError, context};
use nom::multi::{many0, many0_count, many1_count, separated_list0, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Offset, Parser};

use crate::base::wording::quoted;
use crate::base::{Argument, Error, Result, Span};

/// A number, a word or quoted text, in its own spelling.
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    pub text: String,
    pub quoted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    One(Atom),
    List(Vec<Atom>),
    Try(Vec<Atom>),
}

impl Value {
    pub fn atoms(&self) -> &[Atom] {
        match self {
            Self::One(atom) => std::slice::from_ref(atom),
            Self::List(atoms) | Self::Try(atoms) => atoms,
        }
    }
}

/// `name=value`. The name and `spelling`, the value as written, are slices of the source.
#[derive(Clone)]
pub struct Assignment<'a> {
    pub name: &'a str,
    pub value: Value,
    pub spelling: &'a str,
}

/// An argument that is being parsed.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub argument: Argument,
}

/// Where parsing stopped, and what should have been there.
pub struct Stop<'a> {
    rest: &'a str,
    expected: Option<&'static str>,
}

pub type Parsed<'a, T> = IResult<&'a str, T, Stop<'a>>;

impl<'a> Source<'a> {
    /// The span of `part`, which is a slice of this source.
    pub fn span(&self, part: &str) -> Span {
        let start = self.text.offset(part);
        Span { argument: self.argument, bytes: start..start + part.len() }
    }

    /// Parses all of the source. `more` says what could have stood in place of anything left over.
    pub fn parse<T>(&self, parser: fn(&'a str) -> Parsed<'a, T>, more: &'static str) -> Result<T> {
        match terminated(parser, expect(more, preceded(gap, eof))).parse(self.text) {
            Ok((_, parsed)) => Ok(parsed),
            Err(nom::Err::Error(stop) | nom::Err::Failure(stop)) => Err(self.explain(&stop)),
            Err(incomplete) => Err(Error::internal(incomplete.map(|_| ()))),
        }
    }

    fn explain(&self, stop: &Stop<'a>) -> Error {
        let rest = gap(stop.rest).map_or(stop.rest, |(rest, _)| rest);
        let first_character = &rest[..rest.chars().next().map_or(0, char::len_utf8)];
        let found = token(rest).map_or(first_character, |(_, token)| token);
        let described = if found.is_empty() { "nothing".into() } else { quoted(found) };
        Error::argument(format!("expected {}, found {described}", stop.expected.unwrap_or("something else")))
            .at(self.span(found))
    }
}

/// A verb's options, with or without commas between them.
pub fn options(text: &str) -> Result<(Source<'_>, Vec<Assignment<'_>>)> {
    let source = Source { text, argument: Argument::Options };
    let all = |input| many0(terminated(assignment, opt(symbol(',')))).parse(input);
    Ok((source, source.parse(all, "an option, written as `name=value`")?))
}

pub fn assignment(input: &str) -> Parsed<'_, Assignment<'_>> {
    let (input, name) = token(input)?;
    let (input, _) = expect("`=` and the option's value", symbol('=')).parse(input)?;
    let (start, _) = gap(input)?;
    let (rest, value) =
        expect("a value (put text with spaces or punctuation in quotes)", value).parse(start)?;
    Ok((rest, Assignment { name, value, spelling: &start[..start.offset(rest)] }))
}

/// A number or a word: everything up to a space or a punctuation mark of the grammar.
pub fn token(input: &str) -> Parsed<'_, &str> {
    preceded(gap, take_till1(|c: char| c.is_whitespace() || "=,()[]|#\"'".contains(c))).parse(input)
}

pub fn symbol<'a>(mark: char) -> impl Parser<&'a str, Output = char, Error = Stop<'a>> {
    preceded(gap, char(mark))
}

/// `parser` must succeed here; if it does not, the message says that `what` was expected.
pub fn expect<'a, T>(
    what: &'static str,
    parser: impl Parser<&'a str, Output = T, Error = Stop<'a>>,
) -> impl Parser<&'a str, Output = T, Error = Stop<'a>> {
    cut(context(what, parser))
}

fn value(input: &str) -> Parsed<'_, Value> {
    let list = (
        symbol('['),
        separated_list0(symbol(','), atom),
        opt(symbol(',')),
        expect("`,` or `]`", symbol(']')),
    );
    let candidates = (
        nom::combinator::verify(token, |word: &str| word == "try"),
        symbol('('),
        expect("a candidate", separated_list1(symbol(','), atom)),
        expect("`,` or `)`", symbol(')')),
    );
    alt((
        list.map(|(_, atoms, ..)| Value::List(atoms)),
        candidates.map(|(_, _, atoms, _)| Value::Try(atoms)),
        atom.map(Value::One),
    ))
    .parse(input)
}

fn atom(input: &str) -> Parsed<'_, Atom> {
    let bare = token.map(|text| Atom { text: text.into(), quoted: false });
    preceded(gap, alt((text('"'), text('\''), bare))).parse(input)
}

/// A doubled quote is a quote, so text is a run of quoted pieces with nothing between them.
fn text<'a>(quote: char) -> impl Parser<&'a str, Output = Atom, Error = Stop<'a>> {
    let piece = (char(quote), take_till(move |c| c == quote), expect("a closing quote", char(quote)));
    preceded(peek(char(quote)), recognize(many1_count(piece))).map(move |whole: &str| Atom {
        text: whole[1..whole.len() - 1].replace(&format!("{quote}{quote}"), &quote.to_string()),
        quoted: true,
    })
}

/// Spaces and comments.
fn gap(input: &str) -> Parsed<'_, usize> {
    let comment = recognize((char('#'), take_till(|c| c == '\n')));
    many0_count(alt((take_while1(char::is_whitespace), comment))).parse(input)
}

impl<'a> ParseError<&'a str> for Stop<'a> {
    fn from_error_kind(rest: &'a str, _: nom::error::ErrorKind) -> Self {
        Self { rest, expected: None }
    }

    fn append(_: &'a str, _: nom::error::ErrorKind, inner: Self) -> Self {
        inner
    }
}

impl<'a> ContextError<&'a str> for Stop<'a> {
    fn add_context(rest: &'a str, expected: &'static str, inner: Self) -> Self {
        if inner.expected.is_some() { inner } else { Self { rest, expected: Some(expected) } }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.quoted {
            write!(f, "\"{}\"", self.text.replace('"', "\"\""))
        } else {
            f.write_str(&self.text)
        }
    }
}

impl fmt::Display for Value {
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
    fn tokens_keep_their_spelling() {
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
    fn a_fault_is_pointed_at() {
        for (text, start, expected) in [
            ("a=1 b c=2", 6, "`=`"),
            ("a=[1 2]", 5, "`,` or `]`"),
            ("a='x", 4, "closing quote"),
            ("a=1 )", 4, "option"),
        ] {
            let error = options(text).err().unwrap();
            assert_eq!(error.span().unwrap().bytes.start, start, "{text}");
            assert!(error.message().contains(expected), "{error}");
        }
    }
}
