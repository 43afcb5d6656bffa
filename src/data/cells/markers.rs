//! The spellings of a missing value.

/// Stands for an `NA` that was in quotes, and so is text. No file's text has a zero byte.
pub const QUOTED_NA: &str = "\0NA";

/// Whether the text means missing in a column of any type.
pub fn is_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "?")
}

/// Whether the text means missing among numbers or dates.
pub fn is_missing_number(text: &str) -> bool {
    let text = without_quotes(text);
    is_missing(text)
        || matches!(text, "." | "\\N" | "<NA>" | "NaT" | "0000-00-00" | "0000-00-00 00:00:00")
        || ["#n/a", "n/a", "null", "nan", "-nan"].iter().any(|marker| text.eq_ignore_ascii_case(marker))
}

/// What spreadsheets and databases write where a row has no class.
pub fn is_missing_class(text: &str) -> bool {
    matches!(text, "#N/A" | "NULL")
}

/// Among numbers it is 0 in accounts, and a missing value elsewhere.
pub fn is_dash(text: &str) -> bool {
    matches!(text, "-" | "--" | "\u{2013}" | "\u{2014}" | "\u{2212}")
}

/// The spelling of text that is meant as it stands, even if it would otherwise mean missing.
pub fn as_literal(text: &str) -> &str {
    match text {
        "NA" => QUOTED_NA,
        "?" => "\0?",
        other => other,
    }
}

/// Undoes [`as_literal`].
pub fn without_quotes(spelling: &str) -> &str {
    spelling.strip_prefix('\0').filter(|rest| is_missing(rest)).unwrap_or(spelling)
}
