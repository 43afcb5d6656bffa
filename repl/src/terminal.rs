//! The terminal's width and colours, and text that is safe to print on it.

use std::io::{IsTerminal, Write, stderr, stdout};

use limen::internal::could_drive_a_terminal;

const MIN_WIDTH: usize = 20;

pub fn print_to_stderr(text: &str) {
    // If standard error is gone too, there is nowhere left to say so.
    let _ = stderr().write_all(text.as_bytes());
}

pub fn width() -> usize {
    terminal_width().unwrap_or(100)
}

fn terminal_width() -> Option<usize> {
    let size =
        terminal_size::terminal_size_of(stdout()).or_else(|| terminal_size::terminal_size_of(stderr()));
    size.map(|(width, _)| usize::from(width.0).max(MIN_WIDTH))
}

pub fn may_use_colour() -> bool {
    let value = |name| std::env::var_os(name).unwrap_or_default();
    // An old console on Windows would show the escape codes.
    value("NO_COLOR").is_empty()
        && value("TERM") != "dumb"
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
}

/// Broken between words to fit beside a `margin`. In a log, a message stays on one line.
pub fn word_wrapped(text: &str, margin: usize) -> String {
    match terminal_width().filter(|_| stderr().is_terminal()) {
        Some(width) => textwrap::fill(
            text,
            textwrap::Options::new(width - margin)
                .break_words(false)
                .word_splitter(textwrap::WordSplitter::NoHyphenation),
        ),
        None => text.into(),
    }
}

/// Replaces control characters by placeholders of the same byte length, so that spans still fit.
pub fn sanitized(text: &str) -> String {
    let safe = |character: char| match character {
        _ if !could_drive_a_terminal(character) || matches!(character, '\n' | '\t') => character,
        _ => ['?', '¿', char::REPLACEMENT_CHARACTER][character.len_utf8() - 1],
    };
    text.chars().map(safe).collect()
}
