//! The structure of a command. Its options, recipe and condition go to the library as they were written.
//!
//! ```text
//! command = [ name { "," name } "=" ] verb { name | text } { option } [ "with" recipe | "where" condition ]
//! ```

mod lines;
pub mod script;
pub mod variables;

use std::ops::Range;

use limen::internal::{Token, TokenKind, in_quotes, is_word, significant_tokens};

use crate::error::CommandError;
pub use lines::LineBuffer;

pub struct Command<'a> {
    pub source: &'a str,
    pub targets: Vec<Token<'a>>,
    pub verb: Token<'a>,
    pub operands: Vec<Token<'a>>,
    options: Range<usize>,
    /// The word `with` or `where`, which the recipe or the condition follows.
    pub keyword: Option<Token<'a>>,
}

impl<'a> Command<'a> {
    pub fn parse(source: &'a str) -> Result<Self, CommandError> {
        let tokens: Vec<Token> = significant_tokens(source).collect();
        if let Some(open) = tokens.last().filter(|token| token.kind == TokenKind::UnclosedText) {
            return Err(CommandError::new("this quote is never closed")
                .try_this("close it on the same line")
                .instead(format!("{}{}", source.trim_end(), &open.text[..1]))
                .at(open.start..open.start + 1));
        }
        let (targets, rest) = targets(&tokens);
        let (verb, rest) = match rest {
            [verb, rest @ ..] if is_name(verb) => (*verb, rest),
            [bar, ..] if bar.kind == TokenKind::Punctuation('|') => {
                return Err(CommandError::new("a line cannot start with `|`")
                    .try_this("to continue a recipe, end the line above with it")
                    .at(bar.span()));
            }
            _ => {
                let span = rest.first().map_or(source.len()..source.len(), Token::span);
                return Err(CommandError::new("expected a verb, such as `load` or `fit`")
                    .try_this("`help` lists them")
                    .at(span));
            }
        };
        let (rest, keyword) = before_keyword(verb.text, rest);
        let (operands, rest) = operands(rest);
        let end = keyword.map_or(source.len(), |keyword| keyword.start);
        let options = rest.first().map_or(end, |first| first.start)..end;
        Ok(Self { source, targets, verb, operands: operands.to_vec(), options, keyword })
    }

    /// The verb, or whatever is in its place, even in a command that cannot be parsed.
    pub fn verb_of(source: &str) -> String {
        let tokens: Vec<Token> = significant_tokens(source).collect();
        targets(&tokens)
            .1
            .first()
            .filter(|token| token.kind == TokenKind::Word)
            .map(Token::content)
            .unwrap_or_default()
    }

    pub fn options(&self) -> &'a str {
        &self.source[self.options.clone()]
    }

    pub fn options_span(&self) -> Range<usize> {
        self.options.clone()
    }

    /// The recipe or the condition.
    pub fn clause(&self) -> &'a str {
        &self.source[self.clause_start()..]
    }

    fn clause_start(&self) -> usize {
        self.keyword.map_or(self.source.len(), |keyword| keyword.span().end)
    }

    /// Moves a span in the options or the clause to its place in the command.
    pub fn locate(&self, span: &limen::Span) -> Range<usize> {
        let offset =
            if span.argument == limen::Argument::Options { self.options.start } else { self.clause_start() };
        offset + span.bytes.start..offset + span.bytes.end
    }
}

/// Whether it is the keyword `with`.
pub fn is_with(token: &Token) -> bool {
    token.kind == TokenKind::Word && token.text == "with"
}

/// Of the `tokens` after a `verb`, those before its keyword, and the keyword. `where` is one only for `filter`, so
/// elsewhere it may name an object or a column.
pub fn before_keyword<'a, 'b>(verb: &str, tokens: &'b [Token<'a>]) -> (&'b [Token<'a>], Option<Token<'a>>) {
    let is_keyword = |token: &Token| is_with(token) || (verb == "filter" && token.text == "where");
    tokens.iter().position(is_keyword).map_or((tokens, None), |at| (&tokens[..at], Some(tokens[at])))
}

/// The text as one value: bare if it can be, and otherwise in quotes.
pub fn as_value(text: &str) -> String {
    if is_word(text) && !matches!(text, "with" | "try") { text.into() } else { in_quotes(text, '"') }
}

pub fn replaced(source: &str, span: Range<usize>, by: &str) -> String {
    [&source[..span.start], by, &source[span.end..]].concat()
}

fn is_name(token: &Token) -> bool {
    token.kind == TokenKind::Word && !is_with(token)
}

/// The names and texts after a verb, and the tokens after those.
pub fn operands<'a, 'b>(tokens: &'b [Token<'a>]) -> (&'b [Token<'a>], &'b [Token<'a>]) {
    let is_operand = |at: usize| {
        let names_an_option = tokens.get(at + 1).is_some_and(|next| next.kind == TokenKind::Punctuation('='));
        (is_name(&tokens[at]) || tokens[at].kind == TokenKind::Text) && !names_an_option
    };
    tokens.split_at((0..tokens.len()).take_while(|&at| is_operand(at)).count())
}

/// The names before `=`, and the tokens after it.
pub fn targets<'a, 'b>(tokens: &'b [Token<'a>]) -> (Vec<Token<'a>>, &'b [Token<'a>]) {
    let (mut names, mut rest) = (Vec::new(), tokens);
    while let [name, mark, after @ ..] = rest
        && is_name(name)
    {
        names.push(*name);
        match mark.kind {
            TokenKind::Punctuation('=') => return (names, after),
            TokenKind::Punctuation(',') => rest = after,
            _ => break,
        }
    }
    (Vec::new(), tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_splits_into_its_parts() {
        let command = Command::parse("a,b = cv d 'with' folds = 3 x=[p, q] with s | t(k=1)").unwrap();
        let texts = |tokens: &[Token]| tokens.iter().map(Token::content).collect::<Vec<_>>();
        assert_eq!(
            (texts(&command.targets), texts(&command.operands)),
            (vec!["a".into(), "b".into()], vec!["d".into(), "with".into()])
        );
        assert_eq!(
            (command.verb.text, command.options(), command.clause()),
            ("cv", "folds = 3 x=[p, q] ", " s | t(k=1)")
        );
    }

    #[test]
    fn an_option_is_not_an_assignment() {
        let command = Command::parse("set seed=7").unwrap();
        assert_eq!((command.targets.len(), command.verb.text, command.options()), (0, "set", "seed=7"));
    }
}
