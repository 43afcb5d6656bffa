//! Colours for a command as it is typed.

use anstyle::{AnsiColor, Style};

use super::spot::{Spot, Wanted};
use crate::lexer::{Kind, Piece, pieces};
use crate::verbs;
use crate::vocabulary;

pub const FAINT: Style = Style::new().dimmed();
const KEYWORD: Style = AnsiColor::Blue.on_default().bold();
const STEP: Style = AnsiColor::Cyan.on_default();
const TEXT: Style = AnsiColor::Green.on_default();
const NUMBER: Style = AnsiColor::Magenta.on_default();
const UNKNOWN: Style = AnsiColor::Red.on_default();

/// Each word is judged from all that is before it, which would make a longer command slow to edit.
const LONGEST: usize = 2000;

/// The part of the `source` that starts at the byte `from`.
pub fn highlighted(source: &str, from: usize) -> String {
    if source.len() > LONGEST {
        return source[from..].into();
    }
    let paint = |piece: Piece| {
        let (style, text) = (style_of(source, &piece), &piece.text[from.saturating_sub(piece.start)..]);
        format!("{style}{text}{style:#}")
    };
    pieces(source).filter(|piece| piece.span().end > from).map(paint).collect()
}

fn style_of(source: &str, piece: &Piece) -> Style {
    match piece.kind {
        Kind::Text | Kind::OpenText => TEXT,
        Kind::Gap if piece.is_comment() => FAINT,
        Kind::Token if piece.is_with() => KEYWORD,
        Kind::Token if piece.text.parse::<f64>().is_ok() => NUMBER,
        Kind::Token => style_of_word(source, piece),
        _ => Style::new(),
    }
}

/// A word is wrong only once something follows it.
fn style_of_word(source: &str, word: &Piece) -> Style {
    let after = source[word.span().end..].trim_start();
    let unless_known = |is_known, style| match is_known {
        true => style,
        false if after.is_empty() => Style::new(),
        false => UNKNOWN,
    };
    let is_option_of = |owner| vocabulary::options(owner).iter().any(|option| option.name == word.text);
    let spot = Spot::at_end_of(&source[..word.span().end]);
    match spot.wanted {
        Wanted::Verb if after.starts_with(['=', ',']) => Style::new(),
        Wanted::Verb => unless_known(verbs::find(word.text).is_some(), KEYWORD),
        Wanted::Step => unless_known(vocabulary::steps().iter().any(|step| step == word.text), STEP),
        Wanted::Option { owner } if after.starts_with('=') => unless_known(is_option_of(owner), Style::new()),
        Wanted::Operand(_) if after.starts_with('=') => unless_known(is_option_of(spot.verb), Style::new()),
        _ => Style::new(),
    }
}
