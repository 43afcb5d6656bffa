//! The lines of keys and values that come before a model's support vectors or weights.

use std::collections::HashMap;
use std::str::FromStr;

use crate::base::wording::{counted, quoted};
use crate::base::{Error, Result};
use crate::io::Lines;

const KEYS: &str = "svm_type kernel_type degree gamma coef0 nr_class total_sv rho label probA probB prob_density_marks \
                    nr_sv solver_type nr_feature bias";

/// For each key, its line and the text after it.
pub struct ModelHeader(HashMap<&'static str, (usize, String)>);

pub fn damaged(message: String) -> Error {
    Error::data(message).with_remedy("copy the file again, or train the model again")
}

/// A word on this `line`.
pub fn finite_number(word: &str, line: usize) -> Result<f64> {
    let number = fast_float2::parse::<f64, _>(word).ok().filter(|number| number.is_finite());
    number.ok_or_else(|| damaged(format!("line {line} has {} in place of a finite number", quoted(word))))
}

impl ModelHeader {
    /// Reads up to the line `SV` or `w`.
    pub fn read(lines: &mut Lines) -> Result<Self> {
        let mut entries = HashMap::new();
        while lines.advance()? {
            let (line, number) = (lines.line().trim(), lines.number);
            let (word, values) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            match KEYS.split(' ').find(|&key| key == word) {
                None if line.is_empty() => {}
                None if ["SV", "w"].contains(&line) => return Ok(Self(entries)),
                None => {
                    return Err(Error::data(format!("line {number} has the unknown key {}", quoted(word)))
                        .with_remedy(
                            "limen reads the models that `svm-train` and LIBLINEAR's `train` write",
                        ));
                }
                Some(key) if entries.insert(key, (number, values.into())).is_some() => {
                    return Err(damaged(format!("line {number} gives `{key}` again")));
                }
                Some(_) => {}
            }
        }
        Err(damaged("the model is cut short within its header".into()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// So many values, each of which `is_valid`.
    pub fn values<T: FromStr>(
        &self,
        key: &str,
        count: usize,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>> {
        let (line, text) =
            self.0.get(key).ok_or_else(|| damaged(format!("the model has no line `{key}`")))?;
        let found = text.split_ascii_whitespace().count();
        if found != count {
            return Err(damaged(format!(
                "line {line} has {} for `{key}`, not {count}",
                counted(found, "value")
            )));
        }
        let parse = |word: &str| {
            let value = word.parse().ok().filter(&is_valid);
            value.ok_or_else(|| {
                damaged(format!("line {line} has {} for `{key}`, which cannot be", quoted(word)))
            })
        };
        text.split_ascii_whitespace().map(parse).collect()
    }

    pub fn value<T: FromStr>(&self, key: &str, is_valid: impl Fn(&T) -> bool) -> Result<T> {
        Ok(self.values(key, 1, is_valid)?.swap_remove(0))
    }

    pub fn word(&self, key: &str) -> Result<String> {
        self.value(key, |_| true)
    }

    pub fn numbers(&self, key: &str, count: usize) -> Result<Vec<f64>> {
        self.values(key, count, |number: &f64| number.is_finite())
    }

    pub fn number(&self, key: &str) -> Result<f64> {
        Ok(self.numbers(key, 1)?[0])
    }
}
