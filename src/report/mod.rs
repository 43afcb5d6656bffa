//! The one report type: named values, named tables and warnings.

pub mod glossary;
mod json;
mod text;

pub use json::write_json;

use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Result};

/// What a verb found. `Display` lays it out for a terminal and `Serialize` gives its JSON.
#[derive(Clone, Debug, Default)]
pub struct Report {
    values: Vec<(String, Value)>,
    tables: Vec<(String, Table)>,
    warnings: Vec<String>,
}

/// One reported value, or one cell of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Undefined, such as 0/0, or missing.
    Null,
    /// Any number but NaN.
    Number(f64),
    /// Text, including every class name.
    Text(String),
    /// True or false.
    Flag(bool),
}

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<(String, Vec<Value>)>,
    layout: TableLayout,
    /// How many of the first columns say what a row is about. As text, every band of a wide table repeats them.
    keys: usize,
}

/// How a table is laid out as text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TableLayout {
    /// Only the first rows, if there are many.
    #[default]
    Truncated,
    Full,
    /// Only enough rows to show its structure, as it is meant for programs.
    Preview,
    /// Not at all, as it is only for programs.
    Hidden,
    /// Three columns (row key, column key, cell) that list every pair, shown as a square matrix.
    Square,
}

impl Report {
    /// A report with nothing in it.
    #[doc(hidden)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a value.
    #[doc(hidden)]
    pub fn with_value(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.put(name, value);
        self
    }

    /// Adds a table.
    #[doc(hidden)]
    pub fn with_table(mut self, name: &str, table: Table) -> Self {
        self.put_table(name, table);
        self
    }

    /// The values, in order.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The tables, in order.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &Table)> + Clone {
        self.tables.iter().map(|(name, table)| (name.as_str(), table))
    }

    /// Warnings about these results.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The value called `name`.
    pub fn value(&self, name: &str) -> Result<&Value> {
        find(self.values(), name, "report", "value")
    }

    /// The number called `name`: NaN if it is undefined, and 0 or 1 for a flag.
    pub fn number(&self, name: &str) -> Result<f64> {
        self.value(name)?
            .as_number()
            .ok_or_else(|| Error::argument(format!("{} is text, not a number", quoted(name))))
    }

    /// The table called `name`.
    pub fn table(&self, name: &str) -> Result<&Table> {
        find(self.tables(), name, "report", "table")
    }

    pub(crate) fn put(&mut self, name: &str, value: impl Into<Value>) {
        self.values.push((name.into(), value.into()));
    }

    /// It replaces any table of that name.
    pub(crate) fn put_table(&mut self, name: &str, table: Table) {
        self.tables.retain(|(other, _)| other != name);
        self.tables.push((name.into(), table));
    }

    pub(crate) fn with_warnings(mut self, warnings: Vec<String>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

impl Table {
    /// A table with no columns.
    #[doc(hidden)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column.
    #[doc(hidden)]
    pub fn with_column(mut self, name: &str, cells: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.put(name, cells);
        self
    }

    /// As text, it will show all its rows however many there are.
    #[doc(hidden)]
    pub fn in_full(self) -> Self {
        self.with_layout(TableLayout::Full)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.iter().map(|(_, cells)| cells.len()).min().unwrap_or(0)
    }

    /// The columns, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &[Value])> + Clone {
        self.columns.iter().map(|(name, cells)| (name.as_str(), cells.as_slice()))
    }

    /// The column called `name`.
    pub fn column(&self, name: &str) -> Result<&[Value]> {
        find(self.columns(), name, "table", "column")
    }

    pub(crate) fn put(&mut self, name: &str, cells: impl IntoIterator<Item = impl Into<Value>>) {
        self.columns.push((name.into(), cells.into_iter().map(Into::into).collect()));
    }

    /// Marks the columns so far as key columns.
    pub(crate) fn keyed(self) -> Self {
        Self { keys: self.columns.len(), ..self }
    }

    /// In the shape in which people read it.
    pub(crate) fn as_shown(&self) -> std::borrow::Cow<'_, Self> {
        use std::borrow::Cow::{Borrowed, Owned};
        if self.layout == TableLayout::Square { Owned(text::square(self)) } else { Borrowed(self) }
    }

    pub(crate) fn with_layout(self, layout: TableLayout) -> Self {
        Self { layout, ..self }
    }
}

impl Value {
    /// The number, NaN for `Null`, 0 or 1 for a flag, and `None` for text.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Null => Some(f64::NAN),
            Self::Number(number) => Some(number),
            Self::Flag(flag) => Some(f64::from(flag)),
            Self::Text(_) => None,
        }
    }

    /// The text, if this is text.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

fn find<'a, T>(
    items: impl Iterator<Item = (&'a str, T)> + Clone,
    name: &str,
    owner: &str,
    noun: &str,
) -> Result<T> {
    items.clone().find(|(key, _)| *key == name).map(|(_, item)| item).ok_or_else(|| {
        Error::argument(format!("the {owner} has no {noun} {}", quoted(name))).with_remedy(suggest(
            name,
            items.map(|(key, _)| key),
            "it has",
        ))
    })
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Null } else { Self::Number(number) }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(known: Option<T>) -> Self {
        known.map_or(Self::Null, Into::into)
    }
}
