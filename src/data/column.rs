//! The name and type of a column, and the names that it has after one-hot encoding.

use std::collections::HashSet;
use std::sync::Arc;

use crate::base::{Job, Result};

/// The code of a level that a model has never seen.
pub const UNSEEN: f64 = -1.0;

#[derive(Clone, PartialEq)]
pub struct Column {
    pub name: String,
    pub column_type: ColumnType,
}

#[derive(Clone, PartialEq)]
pub enum ColumnType {
    Number,
    /// 0 or 1. Like a one-hot column, it is never scaled.
    Indicator,
    /// A value is the index of one of these levels.
    Category(Arc<[String]>),
    /// A value is the index of one of the column's texts, which its table holds.
    Text,
    /// A value is the seconds since 1970 began.
    Date,
}

impl ColumnType {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number | Self::Indicator => "number",
            Self::Category(_) => "category",
            Self::Text => "text",
            Self::Date => "date",
        }
    }

    /// As messages say what a column holds.
    pub fn plural(&self) -> &'static str {
        match self {
            Self::Number | Self::Indicator => "numbers",
            Self::Category(_) => "levels",
            Self::Text => "text",
            Self::Date => "dates",
        }
    }

    /// Whether its values are indices of strings.
    pub fn has_strings(&self) -> bool {
        matches!(self, Self::Category(_) | Self::Text)
    }
}

impl Column {
    pub fn new(name: impl Into<String>, column_type: ColumnType) -> Self {
        Self { name: name.into(), column_type }
    }

    pub fn number(name: impl Into<String>) -> Self {
        Self::new(name, ColumnType::Number)
    }

    /// Whether it holds amounts, which may be scaled.
    #[inline]
    pub fn is_number(&self) -> bool {
        matches!(self.column_type, ColumnType::Number)
    }

    #[inline]
    pub fn levels(&self) -> Option<&Arc<[String]>> {
        if let ColumnType::Category(levels) = &self.column_type { Some(levels) } else { None }
    }

    /// How many values a category or an indicator can take.
    pub fn level_count(&self) -> Option<usize> {
        if self.column_type == ColumnType::Indicator {
            Some(2)
        } else {
            self.levels().map(|levels| levels.len())
        }
    }

    /// The level that a value stands for, if the column has levels and the value is neither missing nor unseen.
    pub fn level(&self, value: f64) -> Option<&str> {
        let index = (value >= 0.0).then_some(value as usize)?;
        match self.column_type {
            ColumnType::Indicator => ["0", "1"].get(index).copied(),
            _ => self.levels()?.get(index).map(String::as_str),
        }
    }

    /// The width after one-hot encoding: one per level for a categorical column, and otherwise 1.
    #[inline]
    pub fn encoded_width(&self) -> usize {
        self.levels().map_or(1, |levels| levels.len())
    }

    /// The step that makes numbers of it, if it needs one.
    pub fn encoding_step(&self) -> Option<&'static str> {
        match self.column_type {
            ColumnType::Text => Some("words"),
            ColumnType::Date => Some("dates"),
            _ => None,
        }
    }
}

/// The columns after one-hot encoding: `age`, `colour=red`, `colour=blue`, …
pub fn encoded_columns(columns: &[Column]) -> Vec<Column> {
    let mut taken = foldhash::HashSet::default();
    // Two names can collide only through a `=` in a column's own.
    if columns.iter().any(|column| column.name.contains('=')) {
        taken.extend(columns.iter().map(|column| column.name.clone()));
    }
    let mut encoded = Vec::with_capacity(encoded_width(columns));
    for column in columns {
        let Some(levels) = column.levels() else {
            encoded.push(column.clone());
            continue;
        };
        for name in levels.iter().map(|level| [&column.name, "=", level].concat()) {
            encoded.push(Column::number(if taken.is_empty() { name } else { unused_name(name, &mut taken) }));
        }
    }
    encoded
}

pub fn encoded_names(columns: &[Column]) -> Vec<String> {
    encoded_columns(columns).into_iter().map(|column| column.name).collect()
}

/// Fails if the [`encoded_names`] would not fit in memory. Each repeats its column's name, and is copied a few times.
pub fn check_memory_for_encoded_names(columns: &[Column], job: &Job) -> Result<()> {
    let repeated = |column: &Column| column.name.len() as f64 * column.level_count().unwrap_or(0) as f64;
    job.check_memory(4.0 * columns.iter().map(repeated).sum::<f64>(), "the names of the levels' columns")
}

/// Appends `'` to `name` until it is not among those `taken`, and adds it to them.
pub fn unused_name<S: std::hash::BuildHasher>(mut name: String, taken: &mut HashSet<String, S>) -> String {
    while !taken.insert(name.clone()) {
        name.push('\'');
    }
    name
}

pub fn column_names(columns: &[Column]) -> HashSet<String> {
    columns.iter().map(|column| column.name.clone()).collect()
}

/// The number of columns after one-hot encoding.
pub fn encoded_width(columns: &[Column]) -> usize {
    columns.iter().map(Column::encoded_width).sum()
}
