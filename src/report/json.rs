//! Reports as JSON: `{"values": {…}, "tables": {"name": {"column": […]}}, "warnings": […]}`.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Report, Table, Value};
use crate::base::wording::could_drive_a_terminal;
use crate::syntax::options::MAX_INTEGER;

/// On one line. Beyond what JSON demands, it escapes all that could drive a terminal, end a line or start a tag.
pub fn write_json(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, EscapingFormatter))?)
}

struct EscapingFormatter;

impl serde_json::ser::Formatter for EscapingFormatter {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        let is_escaped = |&(_, character): &(usize, char)| {
            could_drive_a_terminal(character) || matches!(character, '<' | '\u{2028}' | '\u{2029}')
        };
        while let Some((at, character)) = text.char_indices().find(is_escaped) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// Pairs that serialise as an object, in order.
struct JsonObject<I>(I);

impl<'a, T: Serialize, I: Iterator<Item = (&'a str, T)> + Clone> Serialize for JsonObject<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(3))?;
        object.serialize_entry("values", &JsonObject(self.values()))?;
        object.serialize_entry("tables", &JsonObject(self.tables()))?;
        object.serialize_entry("warnings", self.warnings())?;
        object.end()
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_none(),
            Self::Number(f64::INFINITY) => serializer.serialize_str("inf"),
            Self::Number(f64::NEG_INFINITY) => serializer.serialize_str("-inf"),
            Self::Number(whole) if whole.fract() == 0.0 && whole.abs() <= MAX_INTEGER as f64 => {
                serializer.serialize_i64(whole as i64)
            }
            Self::Number(number) => serializer.serialize_f64(number),
            Self::Text(ref text) => serializer.serialize_str(text),
            Self::Flag(flag) => serializer.serialize_bool(flag),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_and_infinite_numbers_are_valid_json() {
        let table = Table::new().with_column("x", [1.0, 0.1, f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
        let report =
            Report::new().with_value("positive", "1").with_value("converged", true).with_table("t", table);
        assert_eq!(
            serde_json::to_string(&report).unwrap(),
            r#"{"values":{"positive":"1","converged":true},"tables":{"t":{"x":[1,0.1,null,"inf","-inf"]}},"warnings":[]}"#
        );
    }
}
