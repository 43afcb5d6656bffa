//! Data from a host language's columns, and the labels, weights, groups and ids that it passes beside the features.

use super::assemble::{RawTable, checked_groups};
use super::cells::{
    CellSource, ColumnText, PlainNumbers, Spellings, as_literal, civil, format_date, read_columns,
};
use super::class_names::distinct_classes;
use super::matrix::{MatrixAnnotations, infinite, mismatch};
use super::raw_table::{ColumnValues, NumericCells, RawColumn};
use super::roles::{ColumnRole, column_roles};
use super::{Categorical, ColumnNaming, Data, Grouping, ReadRules, TimeColumn, WeightType};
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
    /// As [`Levels`](Self::Levels), for strings whose type is found as in a file: sentences are text, and dates and
    /// amounts such as `$1,200` are read as such. Any others are levels.
    Strings(&'a [i32], &'a [&'a str]),
    /// The seconds since 1970 began. NaN is missing.
    Dates(&'a [f64]),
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
    /// Numbers or dates. Splits and folds then test later rows than they train on.
    pub times: Option<Series<'a>>,
}

impl Series<'_> {
    fn len(self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) => numbers.len(),
            Self::Levels(codes, _) | Self::Strings(codes, _) => codes.len(),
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
            Self::Dates(dates) => {
                match dates.iter().position(|&date| !date.is_nan() && civil(date).is_none()) {
                    Some(row) => Err(Error::data(format!(
                        "row {} of {} is not in the years 1 to 9999",
                        row + 1,
                        quoted(name)
                    ))
                    .with_remedy("give the seconds since 1970 began, or NaN if it is missing")),
                    None => Ok(()),
                }
            }
            Self::Levels(codes, levels) | Self::Strings(codes, levels) => {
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
            Self::Levels(codes, levels) | Self::Strings(codes, levels) => {
                Categorical::of_codes(name, codes, levels)
            }
            Self::Dates(dates) => Self::Numbers(dates)
                .to_categorical(name)
                .map_levels(|seconds| seconds.parse().ok().and_then(format_date).unwrap_or_default()),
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
    let (raw, rules) =
        typed_columns(columns, &names, &column_roles(&names, settings)?, ReadRules::of(settings), job)?;
    let cell = |row: usize, column: usize| {
        if let Series::Numbers(numbers) = columns[column] { numbers[row] } else { f64::NAN }
    };
    RawTable { rows, naming, columns: raw, rules, is_file: false }.assemble(
        settings,
        NumericCells::ByCell(&cell),
        job,
    )
}

/// Checks the columns and reads their strings. Columns of numbers are left where they are, unless they have levels.
pub fn typed_columns<'a>(
    columns: &[Series],
    names: &'a [String],
    roles: &[ColumnRole],
    rules: ReadRules,
    job: &Job,
) -> Result<(Vec<RawColumn<'a>>, ReadRules)> {
    let rows = columns.first().map_or(0, |column| column.len());
    let (mut raw, mut strings, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for ((name, &column), &role) in names.iter().zip(columns).zip(roles) {
        job.checkpoint()?;
        // A column that is left out may hold any numbers.
        if !(role.is_left_out() && matches!(column, Series::Numbers(numbers) if numbers.len() == rows)) {
            column.check(name, rows)?;
        }
        let is_read = matches!(column, Series::Strings(..)) && role.has_inferred_type();
        raw.push(match column {
            Series::Numbers(numbers) => RawColumn::of_numbers(name, role, numbers.iter().copied()),
            Series::Dates(dates) if !role.has_levels() => {
                RawColumn::new(name, role, ColumnValues::Dates(dates.into()))
            }
            _ if is_read || role == ColumnRole::Time => {
                let (spellings, first_rows) = Spellings::of(&column.to_categorical(name), as_literal);
                strings.push(ColumnText {
                    name,
                    role,
                    spellings,
                    places: first_rows,
                    plain: PlainNumbers::default(),
                });
                places.push(raw.len());
                RawColumn::new(name, role, ColumnValues::Deferred)
            }
            _ if role == ColumnRole::Text => {
                RawColumn::new(name, role, ColumnValues::Text(column.to_categorical(name)))
            }
            _ => RawColumn::new(name, role, ColumnValues::Categorical(column.to_categorical(name))),
        });
    }
    let reading = read_columns(&strings, &rules, CellSource::Strings, job)?;
    for ((column, own), at) in strings.into_iter().zip(reading.columns).zip(places) {
        let numbers =
            |spellings: &Spellings, values: &[f64]| ColumnValues::Numbers(spellings.to_values(values, rows));
        raw[at] = column.into_raw(own, rows, &reading.rules, numbers)?;
    }
    Ok((raw, reading.rules))
}

/// The same features, with these `roles` in place of any that the data had.
pub fn with_roles(data: &Data, roles: Roles, settings: &Settings, job: &Job) -> Result<Data> {
    let (rows, mut new) = (data.rows(), data.clone());
    // A new column takes the place of the one that had its role, and so may take its name.
    let name = |old: Option<&String>, name: &str| {
        old.filter(|old| *old == name).cloned().unwrap_or_else(|| data.unused_name(name))
    };
    let encode = |series: Option<Series>, noun: &str, old: Option<&Categorical>, own: &str| {
        let name = || name(old.map(|old| &old.name), own);
        series.map(|series| series.check(noun, rows).map(|()| series.to_categorical(&name()))).transpose()
    };
    let old_labels = data.labels.as_ref().map(|labels| &labels.column);
    let labels = encode(roles.labels, "labels", old_labels, "class")?.map(distinct_classes).transpose()?;
    let replaced = [
        (encode(roles.ids, "ids", data.ids.as_ref(), "id")?, &mut new.ids),
        (
            encode(roles.groups, "groups", data.groups.as_ref(), "group")?.map(checked_groups).transpose()?,
            &mut new.groups,
        ),
    ];
    let mut former = Vec::new();
    for (given, own) in replaced {
        former.extend(given.and_then(|given| own.replace(given)).map(|old| old.name));
    }
    if roles.ids.is_some() || roles.groups.is_some() {
        new.keep_as_others(data, &former, job)?;
        new.grouping = Grouping::by_columns(new.groups.as_ref(), new.ids.as_ref());
    }
    if let Some(times) = roles.times {
        let time = time_column(times, &name(data.time.as_ref().map(|time| &time.name), "time"), rows, job)?;
        new.time = Some(TimeColumn { is_in_table: false, ..time });
    }
    new.resampled.iter_mut().for_each(|resampled| resampled.is_repeatable = false);
    if let Some(weights) = roles.weights {
        Series::Numbers(weights).check("weights", rows)?;
        new.set_weights(WeightType::of(settings), weights.to_vec())?;
    }
    new.set_labels(labels, settings, job)?;
    Ok(new)
}

fn time_column(times: Series, name: &str, rows: usize, job: &Job) -> Result<TimeColumn> {
    times.check("times", rows)?;
    let names = [name.to_string()];
    let (mut columns, _) = typed_columns(&[times], &names, &[ColumnRole::Time], ReadRules::default(), job)?;
    match (columns.swap_remove(0).cells, times) {
        (ColumnValues::Dates(dates), _) => TimeColumn::new(name, dates, true),
        (ColumnValues::Numbers(numbers), _) => TimeColumn::new(name, numbers, false),
        (_, Series::Numbers(numbers)) => TimeColumn::new(name, numbers.into(), false),
        _ => Err(Error::internal("times that are neither numbers nor dates")),
    }
}
