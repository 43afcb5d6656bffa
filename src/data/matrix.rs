//! Data from a matrix in memory.

use ndarray::{ArrayView2, ShapeBuilder};

use super::assemble::RawTable;
use super::raw_table::{ColumnValues, NumericCells, RawColumn};
use super::roles::{ColumnRole, column_roles};
use super::{Categorical, ColumnNaming, Data, ReadRules};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::syntax::options::Settings;

pub const MAX_COLUMNS: usize = 100_000_000;

/// A matrix of `f64` or `f32` in any layout, one row per example, to be copied into [`Data`]. NaN is a missing value.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    values: &'a [T],
    shape: (usize, usize),
    strides: Option<(usize, usize)>,
    annotations: MatrixAnnotations<'a>,
}

/// The column names and labels that a caller may give with a matrix.
#[derive(Clone, Copy, Default)]
pub(super) struct MatrixAnnotations<'a> {
    pub names: Option<&'a [&'a str]>,
    pub labels: Option<&'a [f64]>,
}

impl<'a, T: Copy + Into<f64> + Sync> Matrix<'a, T> {
    /// A matrix of `shape` (rows, columns), stored row after row, with no names and no labels.
    pub fn new(values: &'a [T], shape: (usize, usize)) -> Self {
        Self { values, shape, strides: None, annotations: MatrixAnnotations::default() }
    }

    /// The distance in values from one row to the next, and from one column to the next. Column-major order is (1,
    /// rows).
    pub fn with_strides(self, strides: (usize, usize)) -> Self {
        Self { strides: Some(strides), ..self }
    }

    /// Names the columns. Without names they are matched to a model by position.
    pub fn with_names(self, names: &'a [&'a str]) -> Self {
        Self { annotations: MatrixAnnotations { names: Some(names), ..self.annotations }, ..self }
    }

    /// Gives each row's class as a number, in place of a `label=` column.
    pub fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { annotations: MatrixAnnotations { labels: Some(labels), ..self.annotations }, ..self }
    }

    fn view(&self) -> Result<ArrayView2<'a, T>> {
        let ((rows, columns), length) = (self.shape, self.values.len());
        if self.strides.is_none() && rows.checked_mul(columns) != Some(length) {
            return Err(Error::argument(format!("{length} values are not {rows} rows of {columns}"))
                .with_remedy("give the shape as (rows, columns)"));
        }
        let strides = self.strides.unwrap_or((columns, 1));
        // ndarray would take a huge stride for a negative one.
        let has_valid_strides = strides.0.max(strides.1) <= isize::MAX as usize;
        ArrayView2::from_shape(self.shape.strides(strides), self.values)
            .ok()
            .filter(|_| has_valid_strides)
            .ok_or_else(|| {
                Error::argument(format!(
                    "{rows} rows and {columns} columns with strides {strides:?} do not fit in {length} values"
                ))
                .with_remedy("row-major strides are (columns, 1), and column-major ones (1, rows)")
            })
    }

    pub(crate) fn copy(&self, settings: &Settings, job: &Job) -> Result<Data> {
        let (values, (rows, width)) = (self.view()?, self.shape);
        job.check_memory(
            rows as f64 * width as f64 * size_of::<f64>() as f64,
            &format!("a {rows} by {width} matrix"),
        )?;
        let names = self.annotations.names(rows, width, job)?;
        // The first test follows the order in memory, and vectorises.
        if values.fold(false, |found, &value| found | value.into().is_infinite())
            && let Some(((row, column), _)) =
                values.indexed_iter().find(|&(_, &value)| value.into().is_infinite())
        {
            return Err(infinite(row, &quoted(&names[column])));
        }
        let cell = |row, column| values[[row, column]].into();
        self.annotations.raw_table(rows, &names, cell, settings)?.assemble(
            settings,
            NumericCells::ByCell(&cell),
            job,
        )
    }
}

impl MatrixAnnotations<'_> {
    /// The columns' names, which are generated if there are none.
    pub fn names(&self, rows: usize, width: usize, job: &Job) -> Result<Vec<String>> {
        if rows == 0 || width == 0 {
            return Err(Error::data(format!("the data is empty: it has {rows} rows and {width} columns")));
        }
        match self.names {
            Some(names) if names.len() != width => Err(mismatch(names.len(), "name", width, "column")),
            Some(names) => Ok(names.iter().map(|name| name.to_string()).collect()),
            None => numbered_names(1, width, job),
        }
    }

    /// Gives the columns their roles, and adds the labels.
    pub fn raw_table<'n>(
        &self,
        rows: usize,
        names: &'n [String],
        cell: impl Fn(usize, usize) -> f64,
        settings: &Settings,
    ) -> Result<RawTable<'n>> {
        let mut columns = Vec::new();
        for (position, (name, role)) in names.iter().zip(column_roles(names, settings)?).enumerate() {
            if role == ColumnRole::Label && self.labels.is_some() {
                return Err(Error::argument(format!(
                    "there are labels both in an array and in the column {}",
                    quoted(name)
                ))
                .with_remedy("give only one, or put the column in `ignore=`"));
            }
            columns.push(RawColumn::of_numbers(name, role, (0..rows).map(|row| cell(row, position))));
        }
        if let Some(labels) = self.labels {
            if labels.len() != rows {
                return Err(mismatch(labels.len(), "label", rows, "row"));
            }
            if let Some(row) = labels.iter().position(|label| label.is_infinite()) {
                return Err(infinite(row, "the labels"));
            }
            let cells = ColumnValues::Categorical(Categorical::of_numbers("class", labels.iter().copied()));
            columns.push(RawColumn::new("class", ColumnRole::Label, cells));
        }
        Ok(RawTable {
            rows,
            naming: if self.names.is_some() { ColumnNaming::Named } else { ColumnNaming::Positions },
            columns,
            rules: ReadRules::of(settings),
            is_file: false,
        })
    }
}

/// `count` names such as `x1`, numbered from `first`.
pub fn numbered_names(first: usize, count: usize, job: &Job) -> Result<Vec<String>> {
    /// For a column's name and metadata, and its line in a report.
    const BYTES_PER_COLUMN: f64 = 500.0;
    if count > MAX_COLUMNS {
        return Err(Error::limit(format!(
            "a table has up to {MAX_COLUMNS} columns, and this one has {count}"
        ))
        .with_remedy("number the columns that are in use from 1"));
    }
    job.check_memory(count as f64 * BYTES_PER_COLUMN, &format!("{count} columns"))?;
    Ok((first..first + count).map(|number| format!("x{number}")).collect())
}

pub(super) fn mismatch(given: usize, thing: &str, wanted: usize, part: &str) -> Error {
    Error::argument(format!("the data has {} but {}", counted(wanted, part), counted(given, thing)))
        .with_remedy(format!("give one {thing} for each {part}"))
}

pub(super) fn infinite(row: usize, place: &str) -> Error {
    Error::data(format!("row {} of {place} is infinite", row + 1))
        .with_remedy("use a finite number, or NaN if it is missing")
}
