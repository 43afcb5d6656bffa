//! The column by which rows are ordered in time.

use super::cells::{DateOrder, DateReadings, SECONDS_PER_DAY, date_of_digits, format_date};
use super::{ColumnType, pick};
use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Result};

#[derive(Clone)]
pub struct TimeColumn {
    pub name: String,
    /// All finite.
    pub values: Vec<f64>,
    pub is_date: bool,
    /// Whether it is a column of the user's table, which new data will have too, and was not given beside it.
    pub is_in_table: bool,
}

impl TimeColumn {
    pub fn new(name: &str, values: Vec<f64>, is_date: bool) -> Result<Self> {
        match values.iter().position(|time| !time.is_finite()) {
            None => Ok(Self { name: name.into(), values, is_date, is_in_table: true }),
            Some(row) => {
                Err(Error::data(format!("row {} has no time in the column {}", row + 1, quoted(name)))
                    .with_remedy("give every row a time"))
            }
        }
    }

    pub fn column_type(&self) -> ColumnType {
        if self.is_date { ColumnType::Date } else { ColumnType::Number }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { name: self.name.clone(), values: pick(&self.values, rows), ..*self }
    }

    /// A length of time as the user gives it, in days for dates, in the unit of the values.
    pub fn duration(&self, given: f64) -> f64 {
        if self.is_date { given * SECONDS_PER_DAY } else { given }
    }

    /// A point in time that the user typed.
    pub fn parse(&self, text: &str, order: Option<DateOrder>) -> Result<f64> {
        if self.is_date {
            return typed_date(text, order);
        }
        text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or_else(|| {
            Error::argument(format!(
                "the time {} holds numbers, and {} is none",
                quoted(&self.name),
                quoted(text)
            ))
            .with_remedy("give a number")
        })
    }

    pub fn format(&self, time: f64) -> String {
        format_date(time).filter(|_| self.is_date).unwrap_or_else(|| format_number(time))
    }
}

/// A date in a command. `order` is that of the data's own dates, if they had one.
pub fn typed_date(text: &str, order: Option<DateOrder>) -> Result<f64> {
    let date = DateReadings::parse(text).and_then(|date| date.value(order));
    date.or_else(|| date_of_digits(text.parse().ok()?)).ok_or_else(|| {
        Error::argument(format!("{} is not one certain date", quoted(text)))
            .with_remedy("write it as `2025-01-31`, or in quotes with a time, as `\"2025-01-31 09:30\"`")
    })
}
