//! Reports as JSON: `{"values": {…}, "tables": {"name": {"column": […]}}, "warnings": […]}`.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Report, Table, Value};
use crate::base::options::LARGEST_WHOLE;

/// Pairs that serialise as an object, in order.
struct Object<I>(I);

impl<'a, T: Serialize, I: Iterator<Item = (&'a str, T)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(3))?;
        object.serialize_entry("values", &Object(self.values()))?;
        object.serialize_entry("tables", &Object(self.tables()))?;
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
            Self::Number(whole) if whole.fract() == 0.0 && whole.abs() <= LARGEST_WHOLE as f64 => {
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
