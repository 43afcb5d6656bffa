//! Keeping text from being run as a spreadsheet's formula.

use std::borrow::Cow;

/// Whether a spreadsheet would run this text as a formula, perhaps once its leading apostrophes are removed.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
        && !matches!(text, "+" | "-")
        && !text.parse().is_ok_and(f64::is_finite)
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`escaped`].
pub fn unescaped(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_is_undone_exactly() {
        for text in ["=1+1", "'=1+1", "'tis", "-", "-5", "+x", "@me", "plain"] {
            assert_eq!(unescaped(&escaped(text)), text);
        }
        assert_eq!(["=1+1", "-5", "-"].map(escaped), ["'=1+1", "-5", "-"]);
    }
}
