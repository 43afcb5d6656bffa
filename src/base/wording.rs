//! Pieces of messages: quoting, lists and "did you mean".

use std::fmt::Display;

const MAX_QUOTE_CHARS: usize = 60;
const MAX_LIST_ITEMS: usize = 12;

/// Control characters, and those that reverse the direction of what follows.
pub fn could_drive_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text with its control characters escaped, so that it cannot control a terminal.
pub fn escape_controls(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if could_drive_a_terminal(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A user's word as messages show it: in backticks, escaped, and truncated if it is long.
pub fn quoted(text: impl AsRef<str>) -> String {
    format!("`{}`", escape_controls(&shortened(text.as_ref(), MAX_QUOTE_CHARS)))
}

/// The first `max_chars` characters, and an ellipsis if there are more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// A list such as "`a`, `b` and `c`", truncated if it is long.
pub fn listed(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed_up_to(MAX_LIST_ITEMS, words)
}

/// For limen's own words, of which there are few.
pub fn listed_in_full(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    listed_up_to(usize::MAX, words)
}

fn listed_up_to(max_items: usize, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut words = words.into_iter();
    let mut shown: Vec<String> = words.by_ref().take(max_items).map(quoted).collect();
    let last = match words.count() {
        0 => shown.pop().unwrap_or_else(|| "none".into()),
        rest => format!("{rest} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: impl Display) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The remedy for an unknown `word`: the closest of `choices`, or else all of them after `lead`.
pub fn suggest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str> + Clone, lead: &str) -> String {
    nearest(word, choices.clone()).map_or_else(|| format!("{lead} {}", listed(choices)), did_you_mean)
}

/// The remedy that offers `choice`.
pub fn did_you_mean(choice: &str) -> String {
    format!("did you mean {}?", quoted(choice))
}

/// The one of `choices` that is most like `word`, if it is close.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes time and memory in the product of the lengths.
    let start = |text: &str| shortened(text, 2 * MAX_QUOTE_CHARS).to_lowercase();
    let word = start(word);
    let scored = choices
        .into_iter()
        .map(|choice| (strsim::normalized_damerau_levenshtein(&word, &start(choice)), choice));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(similarity, _)| similarity >= 0.6)
        .map(|(_, choice)| choice)
}

/// The shortest text that reads back as the same number.
pub fn format_number(number: f64) -> String {
    if number == 0.0 || (1e-5..1e16).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

/// A number for display: an integer in full, and any other to four significant digits.
pub fn rounded(number: f64) -> String {
    const DIGITS: i32 = 4;
    match number {
        _ if !number.is_finite() => number.to_string(),
        whole if whole.fract() == 0.0 && whole.abs() < 1e16 => (whole + 0.0).to_string(),
        _ if !(1e-4..1e16).contains(&number.abs()) => format!("{number:.3e}"),
        _ => format!("{number:.0$}", (DIGITS - 1 - number.abs().log10().floor() as i32).max(1) as usize),
    }
}

/// 0.314 as "31%".
pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(quoted("\u{1b}[2Jżółty\n"), "`\\u{1b}[2Jżółty\\n`");
    }

    #[test]
    fn lists_read_as_sentences() {
        assert_eq!(listed(["a"]), "`a`");
        assert_eq!(listed(["a", "b", "c"]), "`a`, `b` and `c`");
        assert!(listed((0..20).map(|n| n.to_string())).ends_with("`11` and 8 more"));
    }

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(suggest("Kernal", ["kernel", "c"], "use"), "did you mean `kernel`?");
        assert_eq!(suggest("width", ["kernel", "c"], "use"), "use `kernel` and `c`");
    }
}
