//! Colours for a command as it is typed.

use anstyle::{AnsiColor, Style};
use limen::internal::{Token, TokenKind, tokenize};

use super::cursor::{Cursor, Expected};
use crate::command::is_with;
use crate::verbs;
use crate::verbs::vocabulary;

pub const FAINT: Style = Style::new().dimmed();
const KEYWORD: Style = AnsiColor::Blue.on_default().bold();
const STEP: Style = AnsiColor::Cyan.on_default();
const TEXT: Style = AnsiColor::Green.on_default();
const NUMBER: Style = AnsiColor::Magenta.on_default();
const UNKNOWN: Style = AnsiColor::Red.on_default();

/// Each word is classified from everything before it, which would make a longer command slow to edit.
const MAX_LENGTH: usize = 2000;

/// The part of the `source` that starts at the byte `from`.
pub fn highlighted(source: &str, from: usize) -> String {
    if source.len() > MAX_LENGTH {
        return source[from..].into();
    }
    let paint = |token: Token| {
        let (style, text) = (style_of(source, &token), &token.text[from.saturating_sub(token.start)..]);
        format!("{style}{text}{style:#}")
    };
    tokenize(source).filter(|token| token.span().end > from).map(paint).collect()
}

fn style_of(source: &str, token: &Token) -> Style {
    match token.kind {
        TokenKind::Text | TokenKind::UnclosedText => TEXT,
        TokenKind::Comment => FAINT,
        TokenKind::Word if is_with(token) || token.text == "where" => KEYWORD,
        TokenKind::Word if token.text.parse::<f64>().is_ok() => NUMBER,
        TokenKind::Word => style_of_word(source, token),
        _ => Style::new(),
    }
}

/// A word is wrong only once something follows it.
fn style_of_word(source: &str, word: &Token) -> Style {
    let after = source[word.span().end..].trim_start();
    let unless_known = |is_known, style| match is_known {
        true => style,
        false if after.is_empty() => Style::new(),
        false => UNKNOWN,
    };
    let is_option_of = |owner| vocabulary::options(owner).iter().any(|option| option.name == word.text);
    let cursor = Cursor::at_end_of(&source[..word.span().end]);
    match cursor.expected {
        Expected::Verb if after.starts_with(['=', ',']) => Style::new(),
        Expected::Verb => unless_known(verbs::find(word.text).is_some(), KEYWORD),
        Expected::Step => unless_known(vocabulary::steps().iter().any(|step| step == word.text), STEP),
        Expected::Option { owner } if after.starts_with('=') => {
            unless_known(is_option_of(owner), Style::new())
        }
        Expected::Operand(_) if after.starts_with('=') => {
            unless_known(is_option_of(cursor.verb), Style::new())
        }
        _ => Style::new(),
    }
}
