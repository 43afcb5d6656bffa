//! What the text of one cell means.

use std::borrow::Cow;

use crate::data::is_missing_number;

/// How a file writes its numbers.
#[derive(Clone, Copy, PartialEq)]
pub struct NumberNotation {
    pub decimal: char,
    /// Whether the other mark may group thousands. That is never guessed: only `decimal=` allows it.
    pub grouped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellValue {
    Missing,
    Number(f64),
    /// A number only under the other decimal mark. `1,234` is not `certain`, as its comma could group thousands.
    OtherNotation {
        certain: bool,
    },
    Text,
}

impl CellValue {
    pub fn is_number_or_missing(self) -> bool {
        matches!(self, Self::Number(_) | Self::Missing)
    }
}

impl NumberNotation {
    pub const PLAIN: Self = Self { decimal: '.', grouped: false };

    pub fn other_mark(self) -> char {
        if self.decimal == '.' { ',' } else { '.' }
    }

    /// Whether a number with the decimal mark in it, such as `1.234`, is also a whole one with grouped thousands.
    pub fn mark_could_group(self, text: &str) -> bool {
        is_grouped(text, |c| c == self.decimal)
    }

    /// Whether this `separator` could be part of a number.
    pub fn could_hold(self, separator: u8) -> bool {
        char::from(separator) == self.decimal
            || separator.is_ascii_alphanumeric()
            || b"+-".contains(&separator)
    }

    pub fn read(self, text: &str) -> CellValue {
        match self.number(text) {
            Some(number) if !number.is_nan() => CellValue::Number(number),
            _ if is_missing_number(text) => CellValue::Missing,
            _ => {
                let other = |grouped| Self { decimal: self.other_mark(), grouped }.number(text).is_some();
                let as_grouped = Self { grouped: true, ..self }.number(text).is_some();
                if other(true) || as_grouped {
                    CellValue::OtherNotation { certain: other(false) && !as_grouped }
                } else {
                    CellValue::Text
                }
            }
        }
    }

    fn number(self, text: &str) -> Option<f64> {
        if self.decimal == '.'
            && let Ok(number) = fast_float2::parse(text)
        {
            return Some(number);
        }
        if !text.ends_with(|c: char| c.is_ascii_alphanumeric())
            || !text.starts_with(|c: char| !c.is_alphabetic() || c == 'i' || c == 'I')
        {
            return None;
        }
        if let Some(number) = with_a_comma(text).filter(|_| self.decimal == ',') {
            return Some(number);
        }
        let (whole, fraction) = text.split_at(text.find(self.decimal).unwrap_or(text.len()));
        let is_mark = |c| c == self.other_mark() || matches!(c, ' ' | '\u{a0}' | '\u{202f}');
        if fraction.contains(is_mark)
            || (whole.contains(is_mark) && !(self.grouped && is_grouped(whole, is_mark)))
        {
            return None;
        }
        let map_levels = text.chars().filter(|&c| !is_mark(c)).map(|c| match c {
            ',' => '.',
            '\u{2212}' => '-',
            other => other,
        });
        fast_float2::parse(map_levels.collect::<String>()).ok()
    }
}

/// Parses a number that is plain apart from its decimal comma, without allocating.
fn with_a_comma(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let exchanged = |byte| if byte == b',' || byte == b'.' { byte ^ b',' ^ b'.' } else { byte };
    buffer.iter_mut().zip(text.bytes()).for_each(|(to, from)| *to = exchanged(from));
    fast_float2::parse(buffer.get(..text.len())?).ok()
}

/// One to three digits that do not start with 0, then groups of three.
fn is_grouped(whole: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-', '\u{2212}']).split(is_mark);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && digits(group))
}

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
    fn a_comma_is_never_guessed_to_group_thousands() {
        let read = |text| NumberNotation::PLAIN.read(text);
        assert_eq!(
            ["-1.5e3", "\u{2212}2", "NaN", "12O", "1,2,3"].map(read),
            [
                CellValue::Number(-1500.0),
                CellValue::Number(-2.0),
                CellValue::Missing,
                CellValue::Text,
                CellValue::Text
            ]
        );
        assert_eq!(["1,5", "0,123", "1234,567"].map(read), [CellValue::OtherNotation { certain: true }; 3]);
        assert_eq!(
            ["1,234", "1,234.5", "1.234,5", "1 234"].map(read),
            [CellValue::OtherNotation { certain: false }; 4]
        );
    }

    #[test]
    fn a_named_decimal_mark_removes_the_ambiguity() {
        let (point, comma) =
            (NumberNotation { decimal: '.', grouped: true }, NumberNotation { decimal: ',', grouped: true });
        assert_eq!(
            [point.read("1,234"), comma.read("1,234"), comma.read("-1.234,5")],
            [1234.0, 1.234, -1234.5].map(CellValue::Number)
        );
        assert_eq!(comma.read("1.5"), CellValue::OtherNotation { certain: true });
    }

    #[test]
    fn escaping_is_undone_exactly() {
        for text in ["=1+1", "'=1+1", "'tis", "-", "-5", "+x", "@me", "plain"] {
            assert_eq!(unescaped(&escaped(text)), text);
        }
        assert_eq!(["=1+1", "-5", "-"].map(escaped), ["'=1+1", "-5", "-"]);
    }
}
