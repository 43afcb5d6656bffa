//! What may be typed at the cursor, inferred from the unfinished command before it.

use limen::internal::{Token, TokenKind, tokenize};

use crate::command::{before_keyword, operands, targets};

#[derive(Debug, PartialEq)]
pub enum Expected<'a> {
    Verb,
    /// What follows the verb and so many operands: another, or the first option.
    Operand(usize),
    Step,
    /// A column's name, in a condition.
    Column,
    /// Of the verb or step `owner`.
    Option {
        owner: &'a str,
    },
    Value {
        owner: &'a str,
        option: &'a str,
    },
    Nothing,
}

pub struct Cursor<'a> {
    pub expected: Expected<'a>,
    pub verb: &'a str,
    pub operands: Vec<Token<'a>>,
    /// The owner's options that are complete: each one's name, and its text in full.
    pub given: Vec<(&'a str, &'a str)>,
    /// The unfinished word as it was typed, with any opening quote.
    pub typed: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn at_end_of(source: &'a str) -> Self {
        let mut before: Vec<Token> = tokenize(source).collect();
        let is_inside = |token: &Token| matches!(token.kind, TokenKind::Text | TokenKind::Comment);
        let mut cursor = Self {
            expected: Expected::Nothing,
            verb: "",
            operands: Vec::new(),
            given: Vec::new(),
            typed: "",
        };
        if before.last().is_some_and(is_inside) {
            return cursor;
        }
        let unfinished = before.pop_if(|last| matches!(last.kind, TokenKind::Word | TokenKind::UnclosedText));
        cursor.typed = unfinished.map_or("", |token| token.text);
        before.retain(Token::is_significant);
        cursor.expected = cursor.expected_after(source, targets(&before).1);
        cursor
    }

    /// The unfinished word without its quote.
    pub fn prefix(&self) -> &'a str {
        self.typed.strip_prefix(['"', '\'']).unwrap_or(self.typed)
    }

    fn expected_after(&mut self, source: &'a str, tokens: &[Token<'a>]) -> Expected<'a> {
        let Some((verb, rest)) = tokens.split_first() else { return Expected::Verb };
        self.verb = verb.text;
        let (before, keyword) = before_keyword(verb.text, rest);
        let (operands, options) = operands(before);
        self.operands = operands.to_vec();
        let Some(keyword) = keyword else {
            return if options.is_empty() {
                Expected::Operand(operands.len())
            } else {
                self.among_options(source, verb.text, options)
            };
        };
        let clause = &rest[before.len() + 1..];
        if keyword.text == "where" {
            let starts_a_test =
                clause.last().is_none_or(|last| ["and", "or", "not", "("].contains(&last.text));
            let negates_a_test = matches!(clause, [.., before, last] if last.text == "not" && !["and", "or", "("].contains(&before.text));
            return if starts_a_test && !negates_a_test { Expected::Column } else { Expected::Nothing };
        }
        match clause.rsplit(|token| token.kind == TokenKind::Punctuation('|')).next().unwrap_or_default() {
            [] => Expected::Step,
            [step, _, inside @ ..] if matches!(depth(inside), 0 | 1) => {
                self.among_options(source, step.text, inside)
            }
            _ => Expected::Nothing,
        }
    }

    fn among_options(&mut self, source: &'a str, owner: &'a str, tokens: &[Token<'a>]) -> Expected<'a> {
        let names: Vec<usize> = (1..tokens.len())
            .filter(|&at| tokens[at].kind == TokenKind::Punctuation('='))
            .map(|at| at - 1)
            .collect();
        for (&name, end) in names.iter().zip(names.iter().skip(1).copied().chain([tokens.len()])) {
            let value = &tokens[name + 2..end.max(name + 2)];
            match value.iter().rfind(|token| token.kind != TokenKind::Punctuation(',')) {
                Some(last) if depth(value) <= 0 => {
                    self.given.push((tokens[name].text, &source[tokens[name].start..last.span().end]));
                }
                _ => return Expected::Value { owner, option: tokens[name].text },
            }
        }
        Expected::Option { owner }
    }
}

fn depth(tokens: &[Token]) -> isize {
    tokens.iter().map(Token::nesting).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_before_the_cursor_say_what_is_expected() {
        for (source, expected) in [
            ("a, b = sp", Expected::Verb),
            ("predict m ", Expected::Operand(1)),
            ("load \"my f", Expected::Operand(0)),
            ("load f label=3 ig", Expected::Option { owner: "load" }),
            ("load f ignore=[a, ", Expected::Value { owner: "load", option: "ignore" }),
            ("cv d folds=3 with smote(k=2) |\n s", Expected::Step),
            ("cv d with svm(c=try(1, 2), ", Expected::Option { owner: "svm" }),
            ("cv d with svm(kernel=try(rbf, p", Expected::Value { owner: "svm", option: "kernel" }),
            ("cv d with svm(c=1) ", Expected::Nothing),
            ("filter d where a > 1 and (re", Expected::Column),
            ("filter d where a is not m", Expected::Nothing),
            ("list # fi", Expected::Nothing),
        ] {
            assert_eq!(Cursor::at_end_of(source).expected, expected, "{source}");
        }
    }
}
