//! Data from a matrix in memory.

use ndarray::ArrayView2;

use super::assemble::{Cells, Parts, Role, Unread, numbers_as, roles};
use super::{Coded, Data, Naming};
use crate::base::options::Settings;
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};

pub(super) const MOST_COLUMNS: usize = 100_000_000;

/// A matrix of `f64` or `f32` in any layout, one row per example, on its way to becoming [`Data`].
/// NaN is a missing value.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    values: ArrayView2<'a, T>,
    margins: Margins<'a>,
}

/// What a caller may give beside a matrix.
#[derive(Clone, Copy, Default)]
pub(super) struct Margins<'a> {
    pub names: Option<&'a [&'a str]>,
    pub labels: Option<&'a [f64]>,
}

impl<'a, T: Copy + Into<f64> + Sync> Matrix<'a, T> {
    /// A matrix with no names and no labels.
    pub fn new(values: ArrayView2<'a, T>) -> Self {
        Self { values, margins: Margins::default() }
    }

    /// Names the columns. Without names they are matched to a model by position.
    pub fn with_names(self, names: &'a [&'a str]) -> Self {
        Self { margins: Margins { names: Some(names), ..self.margins }, ..self }
    }

    /// Gives each row's class as a number, in place of a `label=` column.
    pub fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { margins: Margins { labels: Some(labels), ..self.margins }, ..self }
    }

    pub(crate) fn copy(&self, settings: &Settings, job: &Job) -> Result<Data> {
        let (rows, width) = self.values.dim();
        job.afford(
            rows as f64 * width as f64 * size_of::<f64>() as f64,
            &format!("a {rows} by {width} matrix"),
        )?;
        let names = self.margins.names((rows, width), job)?;
        // The first test follows the order in memory, and vectorises.
        if self.values.fold(false, |found, &value| found | value.into().is_infinite())
            && let Some(((row, column), _)) =
                self.values.indexed_iter().find(|&(_, &value)| value.into().is_infinite())
        {
            return Err(infinite(row, &quoted(&names[column])));
        }
        let cell = |row, column| self.values[[row, column]].into();
        self.margins.parts(rows, &names, cell, settings)?.assemble(settings, Unread::Cells(&cell), job)
    }
}

impl Margins<'_> {
    /// The columns' names, made up if there are none.
    pub fn names(&self, (rows, width): (usize, usize), job: &Job) -> Result<Vec<String>> {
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
    pub fn parts<'n>(
        &self,
        rows: usize,
        names: &'n [String],
        cell: impl Fn(usize, usize) -> f64,
        settings: &Settings,
    ) -> Result<Parts<'n>> {
        let mut columns = Vec::new();
        for (position, (name, role)) in names.iter().zip(roles(names, settings)?).enumerate() {
            if role == Role::Label && self.labels.is_some() {
                return Err(Error::argument(format!(
                    "there are labels both in an array and in the column {}",
                    quoted(name)
                ))
                .try_this("give only one, or put the column in `ignore=`"));
            }
            columns.push((
                name.as_str(),
                role,
                numbers_as(role, name, (0..rows).map(|row| cell(row, position))),
            ));
        }
        if let Some(labels) = self.labels {
            if labels.len() != rows {
                return Err(mismatch(labels.len(), "label", rows, "row"));
            }
            if let Some(row) = labels.iter().position(|label| label.is_infinite()) {
                return Err(infinite(row, "the labels"));
            }
            columns.push((
                "class",
                Role::Label,
                Cells::Texts(Coded::of_numbers("class", labels.iter().copied())),
            ));
        }
        Ok(Parts {
            rows,
            naming: if self.names.is_some() { Naming::Named } else { Naming::Positions },
            columns,
        })
    }
}

/// `count` names such as `x1`, numbered from `first`.
pub(super) fn numbered_names(first: usize, count: usize, job: &Job) -> Result<Vec<String>> {
    /// A column's name and records, and its line in a report.
    const BYTES_A_COLUMN: f64 = 500.0;
    if count > MOST_COLUMNS {
        return Err(Error::limit(format!(
            "a table has up to {MOST_COLUMNS} columns, and this one has {count}"
        ))
        .try_this("number the columns that are in use from 1"));
    }
    job.afford(count as f64 * BYTES_A_COLUMN, &format!("{count} columns"))?;
    Ok((first..first + count).map(|number| format!("x{number}")).collect())
}

pub(super) fn mismatch(given: usize, thing: &str, wanted: usize, part: &str) -> Error {
    Error::argument(format!("the data has {} but {}", counted(wanted, part), counted(given, thing)))
        .try_this(format!("give one {thing} for each {part}"))
}

pub(super) fn infinite(row: usize, place: &str) -> Error {
    Error::data(format!("row {} of {place} is infinite", row + 1))
        .try_this("use a finite number, or NaN if it is missing")
}
