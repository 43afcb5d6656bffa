//! The grammar of the conditions that `filter` takes.
//!
//! ```text
//! condition = all { "or" all }
//! all       = negation { "and" negation }
//! negation  = "not" negation | "(" condition ")" | test
//! test      = atom ( comparator atom | [ "not" ] "in" "[" [ atom { "," atom } ] "]" | "is" [ "not" ] "missing" )
//! ```

use std::cmp::Ordering;
use std::iter::Peekable;

use super::tokens::{Token, TokenKind, significant_tokens};
use crate::base::wording::quoted;
use crate::base::{Argument, Error, Result, Span};

const MAX_DEPTH: usize = 32;
/// The characters of the comparators. Except for `=`, the lexer leaves them inside words.
const MARKS: [char; 4] = ['<', '>', '!', '='];

pub enum Condition {
    Compare(Operand, Comparator, Operand),
    In(Operand, Vec<Operand>),
    IsMissing(Operand),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
}

/// A column's name or a value.
pub struct Operand {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparator {
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = ConditionParser { tokens: tokens(text).into_iter().peekable(), end: text.len() };
        let condition = parser.any(0)?;
        match parser.tokens.peek() {
            None => Ok(condition),
            Some(_) => Err(parser.expected("`and` or `or` (put text with spaces in quotes)")),
        }
    }

    /// Whether it asks for rows that fail some test, among which a user may expect those with missing values.
    pub fn has_negation(&self) -> bool {
        match self {
            Self::Compare(_, comparator, _) => *comparator == Comparator::NotEqual,
            Self::In(..) | Self::IsMissing(_) => false,
            Self::Not(inner) => !matches!(**inner, Self::IsMissing(_)),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::has_negation),
        }
    }
}

/// Each run of [`MARKS`] becomes one token, `Punctuation('=')`, so that `amount<=5` needs no spaces.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut all: Vec<Token> = Vec::new();
    for token in significant_tokens(text) {
        if !matches!(token.kind, TokenKind::Word | TokenKind::Punctuation('=')) {
            all.push(token);
            continue;
        }
        let (is_mark, mut start) = (|byte: &u8| MARKS.contains(&char::from(*byte)), token.start);
        for run in token.text.as_bytes().chunk_by(|a, b| is_mark(a) == is_mark(b)) {
            let kind = if is_mark(&run[0]) { TokenKind::Punctuation('=') } else { TokenKind::Word };
            let joined =
                all.pop_if(|last| kind != TokenKind::Word && last.kind == kind && last.span().end == start);
            let (from, end) = (joined.map_or(start, |last| last.start), start + run.len());
            all.push(Token { kind, text: &text[from..end], start: from });
            start = end;
        }
    }
    all
}

struct ConditionParser<'a> {
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
    end: usize,
}

impl ConditionParser<'_> {
    /// Passes the next token if it is this keyword, in any letter case, or this punctuation.
    fn take(&mut self, text: &str) -> bool {
        self.tokens.next_if(|token| token.text.eq_ignore_ascii_case(text)).is_some()
    }

    fn require(&mut self, text: &str, what: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expected(&mut self, what: &str) -> Error {
        let (found, bytes) = match self.tokens.peek() {
            Some(token) => (quoted(token.text), token.span()),
            None => ("nothing".into(), self.end..self.end),
        };
        Error::argument(format!("expected {what}, found {found}"))
            .with_remedy("a condition is like `age >= 30 and (region in [east, south] or income is missing)`")
            .at(Span { argument: Argument::Condition, bytes })
    }

    fn any(&mut self, depth: usize) -> Result<Condition> {
        let all =
            |parser: &mut Self| parser.separated("and", |parser| parser.negation(depth)).map(Condition::And);
        self.separated("or", all).map(Condition::Or)
    }

    fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn negation(&mut self, depth: usize) -> Result<Condition> {
        if depth > MAX_DEPTH {
            return Err(Error::limit(format!("a condition nests up to {MAX_DEPTH} deep"))
                .with_remedy("use fewer brackets"));
        }
        if self.take("not") {
            return Ok(Condition::Not(self.negation(depth + 1)?.into()));
        }
        if !self.take("(") {
            return self.test();
        }
        let inner = self.any(depth + 1)?;
        self.require(")", "`and`, `or` or `)`").map(|()| inner)
    }

    fn test(&mut self) -> Result<Condition> {
        const COMPARATORS: [(&str, Comparator); 7] = [
            ("==", Comparator::Equal),
            ("=", Comparator::Equal),
            ("!=", Comparator::NotEqual),
            ("<", Comparator::Less),
            ("<=", Comparator::AtMost),
            (">", Comparator::Greater),
            (">=", Comparator::AtLeast),
        ];
        let column = self.operand("a column")?;
        if let Some((_, comparator)) = COMPARATORS.into_iter().find(|(text, _)| self.take(text)) {
            return Ok(Condition::Compare(column, comparator, self.operand("a value")?));
        }
        let (is_missing_test, is_negated) = (self.take("is"), self.take("not"));
        let test = if is_missing_test {
            self.require("missing", "`missing`").map(|()| Condition::IsMissing(column))?
        } else {
            self.require("in", "`==`, `!=`, `<`, `<=`, `>`, `>=`, `in` or `is missing`")?;
            self.require("[", "a list in `[` and `]`")?;
            let values = match self.tokens.peek().map(|token| token.text) {
                Some("]") => Vec::new(),
                _ => self.separated(",", |parser| parser.operand("a value"))?,
            };
            self.require("]", "`,` or `]`").map(|()| Condition::In(column, values))?
        };
        Ok(if is_negated { Condition::Not(test.into()) } else { test })
    }

    fn operand(&mut self, what: &str) -> Result<Operand> {
        let token = self.tokens.next_if(|token| matches!(token.kind, TokenKind::Word | TokenKind::Text));
        let token = token.ok_or_else(|| self.expected(what))?;
        Ok(Operand {
            text: token.content(),
            span: Span { argument: Argument::Condition, bytes: token.span() },
        })
    }
}
