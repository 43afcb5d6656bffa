//! A table as it was read, before its columns are checked and put in their roles.

use super::categorical::Categorical;
use super::cells::Spellings;
use super::roles::ColumnRole;
use crate::base::Error;
use crate::compute::linalg::Sparse;

pub struct RawColumn<'a> {
    pub name: &'a str,
    pub role: ColumnRole,
    pub cells: ColumnValues,
    /// The text of the cells whose values do not show it.
    pub spellings: Option<Spellings>,
    /// Why it is only kept as words, and cannot be learnt from.
    pub problem: Option<Error>,
}

pub enum ColumnValues {
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    Categorical(Categorical),
    Text(Categorical),
    /// Numbers that are in the [`NumericCells`].
    Deferred,
}

/// The values of the columns that are [`ColumnValues::Deferred`].
pub enum NumericCells<'a> {
    /// A function of the row and the column.
    ByCell(&'a (dyn Fn(usize, usize) -> f64 + Sync)),
    Dense(DenseCells),
    /// With a column for each of the table's. They stay sparse.
    Sparse(Sparse),
}

/// A row-major table with a slot for every column that may be a feature, which then becomes the features in place.
pub struct DenseCells {
    pub values: Vec<f64>,
    pub width: usize,
    /// For each column.
    pub slots: Vec<Option<usize>>,
}

impl<'a> RawColumn<'a> {
    pub fn new(name: &'a str, role: ColumnRole, cells: ColumnValues) -> Self {
        Self { name, role, cells, spellings: None, problem: None }
    }

    /// A column of these `numbers`, which the [`NumericCells`] have too.
    pub fn of_numbers(name: &'a str, role: ColumnRole, numbers: impl Iterator<Item = f64>) -> Self {
        let cells = match role {
            ColumnRole::Text => ColumnValues::Text(Categorical::of_numbers(name, numbers)),
            _ if role.has_levels() => ColumnValues::Categorical(Categorical::of_numbers(name, numbers)),
            _ => ColumnValues::Deferred,
        };
        Self::new(name, role, cells)
    }

    /// As [`Features`](super::Features) hold it. The column has this `position` in its table.
    #[inline]
    pub fn value(&self, row: usize, position: usize, cells: &NumericCells) -> f64 {
        self.cells.value(row).unwrap_or_else(|| cells.get(row, position))
    }
}

impl ColumnValues {
    /// Unless it is deferred.
    #[inline]
    pub fn value(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(values) | Self::Dates(values) => Some(values[row]),
            Self::Categorical(column) | Self::Text(column) => {
                Some(column.codes[row].map_or(f64::NAN, f64::from))
            }
            Self::Deferred => None,
        }
    }

    pub fn are_numbers(&self) -> bool {
        matches!(self, Self::Numbers(_) | Self::Deferred)
    }
}

impl NumericCells<'_> {
    #[inline]
    pub fn get(&self, row: usize, position: usize) -> f64 {
        match self {
            Self::ByCell(value) => value(row, position),
            Self::Dense(DenseCells { values, width, slots }) => {
                slots[position].map_or(f64::NAN, |slot| values[row * width + slot])
            }
            Self::Sparse(matrix) => matrix.row(row).get(position),
        }
    }
}

impl DenseCells {
    /// No rows yet, with a slot for each column that `has_slot`.
    pub fn with_slots(has_slot: impl Iterator<Item = bool>) -> Self {
        let mut next = 0..;
        let slots = has_slot.map(|has_slot| has_slot.then(|| next.next()).flatten()).collect();
        Self { values: Vec::new(), width: next.start, slots }
    }
}
