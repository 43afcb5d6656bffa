//! Data from a matrix in memory.

use ndarray::ArrayView2;

use super::assemble::{Cells, Parts, Role, roles};
use super::{Coded, Data};
use crate::base::options::Settings;
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};

/// A matrix of `f64` or `f32` in any layout, one row per example, on its way to becoming [`Data`].
/// NaN is a missing value.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    values: ArrayView2<'a, T>,
    names: Option<&'a [&'a str]>,
    labels: Option<&'a [f64]>,
}

impl<'a, T: Copy + Into<f64> + Sync> Matrix<'a, T> {
    /// A matrix with no names and no labels.
    pub fn new(values: ArrayView2<'a, T>) -> Self {
        Self { values, names: None, labels: None }
    }

    /// Names the columns. Without names they are matched to a model by position.
    pub fn with_names(self, names: &'a [&'a str]) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Gives each row's class as a number, in place of a `label=` column.
    pub fn with_labels(self, labels: &'a [f64]) -> Self {
        Self { labels: Some(labels), ..self }
    }

    pub(crate) fn copy(&self, settings: &Settings, job: &Job) -> Result<Data> {
        let (rows, width) = self.values.dim();
        if rows == 0 || width == 0 {
            return Err(Error::data(format!("the matrix is empty: it has {rows} rows and {width} columns")));
        }
        job.afford(
            rows as f64 * width as f64 * size_of::<f64>() as f64,
            &format!("a {rows} by {width} matrix"),
        )?;
        let names: Vec<String> = match self.names {
            Some(names) if names.len() != width => {
                return Err(mismatch(names.len(), "name", width, "column"));
            }
            Some(names) => names.iter().map(|name| name.to_string()).collect(),
            None => (1..=width).map(|position| format!("x{position}")).collect(),
        };
        if let Some(((row, column), _)) =
            self.values.indexed_iter().find(|&(_, &value)| value.into().is_infinite())
        {
            return Err(infinite(row, &quoted(&names[column])));
        }
        let mut columns = Vec::new();
        for (position, (name, role)) in names.iter().zip(roles(&names, settings)?).enumerate() {
            let numbers = self.values.column(position).into_iter().map(|&value| value.into());
            let cells = match role {
                Role::Label if self.labels.is_some() => {
                    return Err(Error::argument(format!(
                        "there are labels both in an array and in the column {}",
                        quoted(name)
                    ))
                    .try_this("give only one, or put the column in `ignore=`"));
                }
                Role::Feature | Role::Ignored => Cells::Unread,
                Role::Weight => Cells::Numbers(numbers.collect()),
                _ => Cells::Texts(Coded::of_numbers(name, numbers)),
            };
            columns.push((name.as_str(), role, cells));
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
        let parts = Parts { rows, named: self.names.is_some(), columns };
        parts.assemble(settings, |row, column| self.values[[row, column]].into(), job)
    }
}

fn mismatch(given: usize, thing: &str, wanted: usize, part: &str) -> Error {
    Error::argument(format!("the matrix has {} but {}", counted(wanted, part), counted(given, thing)))
        .try_this(format!("give one {thing} for each {part}"))
}

fn infinite(row: usize, place: &str) -> Error {
    Error::data(format!("row {} of {place} is infinite", row + 1))
        .try_this("use a finite number, or NaN if it is missing")
}
