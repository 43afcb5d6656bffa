//! The spellings of a missing value.

/// Whether the text means missing in a column of any type.
pub fn is_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "?")
}

/// Whether the text means missing in a numeric column.
pub fn is_missing_number(text: &str) -> bool {
    is_missing(text) || text == "#N/A" || text.trim_start_matches('-').eq_ignore_ascii_case("nan")
}
