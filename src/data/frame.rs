//! Data from a host language's columns, and the labels, weights, groups and ids that it passes beside the features.

use std::collections::HashSet;

use super::assemble::{ColumnValues, FeatureValues, RawColumn, RawTable, checked_groups, values_for_role};
use super::classes::distinct_classes;
use super::matrix::{MatrixAnnotations, infinite, mismatch};
use super::roles::{ColumnRole, column_roles};
use super::{Categorical, ColumnNaming, Data, Grouping, Labels, WeightType, unused_name, warnings};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::syntax::options::Settings;

/// One column of a table in memory.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Series<'a> {
    /// NaN is missing.
    Numbers(&'a [f64]),
    /// For each row, an index into the levels, and then the levels. A negative index or an empty level is missing.
    /// Neither the order of the levels nor unused ones matter.
    Levels(&'a [i32], &'a [&'a str]),
}

/// What goes with each row, apart from its features.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Roles<'a> {
    /// The classes.
    pub labels: Option<Series<'a>>,
    /// The sample weights. The option `weight_type` says how they are read.
    pub weights: Option<&'a [f64]>,
    /// Rows with the same value here stay together in splits and folds.
    pub groups: Option<Series<'a>>,
    /// The name of each row in predictions.
    pub ids: Option<Series<'a>>,
}

impl Series<'_> {
    fn len(self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Levels(codes, _) => codes.len(),
        }
    }

    /// Fails on a wrong length, an infinite number, or a code that has no level.
    fn check(self, name: &str, rows: usize) -> Result<()> {
        if self.len() != rows {
            return Err(mismatch(self.len(), "value", rows, "row").within(quoted(name)));
        }
        match self {
            Self::Numbers(numbers) => match numbers.iter().position(|number| number.is_infinite()) {
                Some(row) => Err(infinite(row, &quoted(name))),
                None => Ok(()),
            },
            Self::Levels(codes, levels) => {
                match codes.iter().position(|&code| i64::from(code) >= levels.len() as i64) {
                    Some(row) => Err(Error::argument(format!(
                        "row {} of {} has the code {}",
                        row + 1,
                        quoted(name),
                        codes[row]
                    ))
                    .with_remedy(format!("its {} levels are counted from 0", levels.len()))),
                    None => Ok(()),
                }
            }
        }
    }

    fn to_categorical(self, name: &str) -> Categorical {
        match self {
            Self::Numbers(numbers) => Categorical::of_numbers(name, numbers.iter().copied()),
            Self::Levels(codes, levels) => Categorical::of_codes(name, codes, levels),
        }
    }
}

pub fn from_columns(
    columns: &[Series],
    names: Option<&[&str]>,
    settings: &Settings,
    job: &Job,
) -> Result<Data> {
    let rows = columns.first().map_or(0, |column| column.len());
    let naming = if names.is_some() { ColumnNaming::Named } else { ColumnNaming::Positions };
    let names = MatrixAnnotations { names, labels: None }.names(rows, columns.len(), job)?;
    let mut table = RawTable { rows, naming, columns: Vec::new() };
    for ((name, &column), role) in names.iter().zip(columns).zip(column_roles(&names, settings)?) {
        let cells = match (role, column) {
            (ColumnRole::Ignored, _) => ColumnValues::Deferred,
            (ColumnRole::Weight | ColumnRole::Count, Series::Levels(..)) => {
                let noun = if role == ColumnRole::Count { "counts" } else { "weights" };
                return Err(Error::data(format!("the {noun} in {} are text", quoted(name)))
                    .with_remedy("give numbers"));
            }
            (_, Series::Numbers(numbers)) => {
                column.check(name, rows).map(|()| values_for_role(role, name, numbers.iter().copied()))?
            }
            (_, Series::Levels(..)) => {
                column.check(name, rows).map(|()| ColumnValues::Categorical(column.to_categorical(name)))?
            }
        };
        table.columns.push(RawColumn { name, role, cells });
    }
    let cell = |row: usize, column: usize| {
        if let Series::Numbers(numbers) = columns[column] { numbers[row] } else { f64::NAN }
    };
    table.assemble(settings, FeatureValues::ByCell(&cell), job)
}

/// The same features, with these `roles` in place of any that the data had.
pub fn with_roles(data: &Data, roles: Roles, settings: &Settings, job: &Job) -> Result<Data> {
    let (rows, mut data) = (data.rows(), data.clone());
    let mut taken: HashSet<String> = data.features.columns.iter().map(|column| column.name.clone()).collect();
    let mut encode = |series: Option<Series>, noun: &str, name: &str| {
        series
            .map(|series| {
                series
                    .check(noun, rows)
                    .map(|()| series.to_categorical(&unused_name(name.into(), &mut taken)))
            })
            .transpose()
    };
    let labels = encode(roles.labels, "labels", "class")?.map(distinct_classes).transpose()?;
    data.ids = encode(roles.ids, "ids", "id")?.or(data.ids);
    data.groups = encode(roles.groups, "groups", "group")?.map(checked_groups).transpose()?.or(data.groups);
    if roles.ids.is_some() || roles.groups.is_some() {
        data.grouping = Grouping::by_columns(data.groups.as_ref(), data.ids.as_ref());
    }
    data.resampled.iter_mut().for_each(|resampled| resampled.is_repeatable = false);
    if let Some(weights) = roles.weights {
        Series::Numbers(weights).check("weights", rows)?;
        data.set_weights(WeightType::of(settings), weights.to_vec())?;
    }
    let positive = settings.optional::<String>("positive");
    if labels.is_some() || positive.is_some() {
        let column = labels.map_or_else(|| data.require_labels().map(|own| own.column.clone()), Ok)?;
        let labels = Labels::new(column, positive.as_deref(), |row| data.weights.count(row));
        data.labels = Some(labels.map_err(|error| error.at(settings.span("positive")))?);
        warnings::warn_of_labels(&data, settings, job);
    }
    Ok(data)
}
