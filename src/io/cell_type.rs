//! The types of the columns of a table that is being written.

use std::ops::Range;

use crate::data::cells::SECONDS_PER_DAY;
use crate::data::{ColumnType, DataColumn};
use crate::report::{Table, Value};

/// Gives some rows of the table.
pub type Page<'a> = dyn Fn(Range<usize>) -> Table + Sync + 'a;

/// What the cells of a column are, for a format that says so.
#[derive(Clone, Copy)]
pub enum CellType {
    Number,
    Flag,
    Level,
    Text,
    Day,
    DateAndTime,
}

impl CellType {
    /// Of a column of so many `rows`.
    pub fn of(column: &DataColumn, rows: usize) -> Self {
        match column.column_type {
            ColumnType::Number | ColumnType::Indicator => Self::Number,
            ColumnType::Category(_) => Self::Level,
            ColumnType::Text => Self::Text,
            ColumnType::Date if (0..rows).any(|row| (column.value(row) % SECONDS_PER_DAY).abs() > 0.0) => {
                Self::DateAndTime
            }
            ColumnType::Date => Self::Day,
        }
    }
}

/// Each column has the type of its first cell that is not null.
pub fn types_of_cells(rows: usize, page: &Page) -> Vec<CellType> {
    const STEP: usize = 1 << 12;
    let mut types = vec![None; page(0..0).columns().count()];
    for start in (0..rows).step_by(STEP) {
        for (own, (_, cells)) in types.iter_mut().zip(page(start..rows.min(start + STEP)).columns()) {
            *own = own.or(cells.iter().find_map(|cell| match cell {
                Value::Null => None,
                Value::Number(_) => Some(CellType::Number),
                Value::Text(_) => Some(CellType::Level),
                Value::Flag(_) => Some(CellType::Flag),
            }));
        }
        if types.iter().all(Option::is_some) {
            break;
        }
    }
    types.into_iter().map(|own| own.unwrap_or(CellType::Level)).collect()
}
