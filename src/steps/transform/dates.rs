//! `dates`: a date becomes numbers that recur, such as its month, or the days since another date.

use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::{FittedTransformer, Transformer};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::data::cells::{SECONDS_PER_DAY, civil, format_date};
use crate::data::{
    Column, ColumnRole, ColumnType, Data, Features, TrainingSet, column_names, typed_date, unused_name,
};
use crate::persist::{SavedDatePart, SavedDates, TransformState, inconsistent, require};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "dates",
    summary: "Makes numbers of the dates, which are otherwise not features: the month, the weekday and any hour.",
    example: "dates | standardize | logistic",
    options: &[
        Spec::new(
            "columns",
            Kind::List(&Kind::Feature),
            "the dates to use; by default all that no option left out",
        ),
        Spec::new(
            "parts",
            Kind::List(&Kind::Choice(CalendarPart::VARIANTS)),
            "by default `month` and `weekday`, and `hour` if there are times of day",
        ),
        Spec::new(
            "since",
            Kind::Feature,
            "a column of dates, or one date; adds the days from it to each of the others",
        ),
    ],
    role: Role::Transform { build, restore },
};

#[derive(Clone, Copy, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum CalendarPart {
    Year,
    Month,
    Day,
    /// Monday is 1.
    Weekday,
    Hour,
}

#[derive(Clone, Copy)]
enum DatePart {
    Calendar(CalendarPart),
    DaysSinceColumn(usize),
    DaysSince(f64),
}

struct Dates {
    columns: Vec<String>,
    parts: Option<Vec<CalendarPart>>,
    since: Option<String>,
}

struct FittedDates {
    /// Each new column, as a part of the input column at a position.
    parts: Vec<(usize, DatePart)>,
    /// The input columns that no part reads.
    kept: Vec<usize>,
    columns: Arc<[Column]>,
}

fn build(settings: &Settings) -> Result<Box<dyn Transformer>> {
    let (parts, since) = (settings.has("parts").then(|| settings.list("parts")), settings.optional("since"));
    if since.is_none() && parts.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::argument("with no `parts`, `dates` makes nothing")
            .with_remedy("name some, or give `since=`")
            .at(settings.span("parts")));
    }
    Ok(Box::new(Dates { columns: settings.list("columns"), parts, since }))
}

fn not_dates(name: &str, column_type: &ColumnType) -> Error {
    Error::argument(format!("`dates` takes dates, and {} holds {}", quoted(name), column_type.plural()))
        .with_remedy("write its cells as `2025-01-31`")
}

impl Transformer for Dates {
    fn other_inputs(&self, data: &Data) -> Result<Vec<String>> {
        let since = self.since.as_ref().filter(|since| typed_date(since, None).is_err());
        let mut inputs =
            self.columns.iter().chain(since).map(|name| data.column(name)).collect::<Result<Vec<_>>>()?;
        if let Some(other) = inputs.iter().find(|column| column.column_type != ColumnType::Date) {
            return Err(not_dates(other.name, &other.column_type));
        }
        let is_time_a_column = data.time.as_ref().is_some_and(|time| time.is_in_table);
        let by_default = data.other_columns().filter(|column| {
            column.role == ColumnRole::Date || (column.role == ColumnRole::Time && is_time_a_column)
        });
        inputs.extend(
            by_default.filter(|column| self.columns.is_empty() && column.column_type == ColumnType::Date),
        );
        Ok(inputs
            .iter()
            .filter(|column| column.role != ColumnRole::Feature)
            .map(|column| column.name.into())
            .collect())
    }

    fn fit(&self, set: &TrainingSet, _: &Job) -> Result<Box<dyn FittedTransformer>> {
        let features = &set.features;
        let position = |name: &String| match features.position(name)? {
            at if features.columns[at].column_type == ColumnType::Date => Ok(at),
            at => Err(not_dates(name, &features.columns[at].column_type)),
        };
        let since = |since| {
            typed_date(since, None)
                .map(DatePart::DaysSince)
                .or_else(|_| position(&since.into()).map(DatePart::DaysSinceColumn))
        };
        let since = self.since.as_deref().map(since).transpose()?;
        let is_since = |at: usize| matches!(since, Some(DatePart::DaysSinceColumn(column)) if column == at);
        let mut positions = self.columns.iter().map(position).collect::<Result<Vec<_>>>()?;
        if positions.is_empty() {
            positions.extend(
                (0..features.columns.len())
                    .filter(|&at| features.columns[at].column_type == ColumnType::Date && !is_since(at)),
            );
        }
        let mut parts = Vec::new();
        for at in positions {
            let has_times = features.column(at).any(|date| (date % SECONDS_PER_DAY).abs() > 0.0);
            let usual = [CalendarPart::Month, CalendarPart::Weekday, CalendarPart::Hour];
            let calendar = self.parts.as_deref().unwrap_or(&usual[..2 + usize::from(has_times)]);
            let own = calendar.iter().copied().map(DatePart::Calendar).chain(since.filter(|_| !is_since(at)));
            parts.extend(own.map(|part| (at, part)));
        }
        if parts.is_empty() {
            return Err(Error::data("`dates` found no column of dates").with_remedy(
                "name one that `ignore=` or `features=` left out, as in `dates(columns=[opened])`",
            ));
        }
        Ok(FittedDates::of(parts, &features.columns))
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Dates(SavedDates { parts }) = state else { return Err(inconsistent()) };
    let date = |at: usize| {
        require(columns.get(at).is_some_and(|own| own.column_type == ColumnType::Date)).map(|()| at)
    };
    let restored = |(at, part)| {
        let part = match part {
            SavedDatePart::Calendar(name) => DatePart::Calendar(name.parse().map_err(|_| inconsistent())?),
            SavedDatePart::DaysSinceColumn(other) => DatePart::DaysSinceColumn(date(other)?),
            SavedDatePart::DaysSince(start) => {
                DatePart::DaysSince(civil(start).map(|_| start).ok_or_else(inconsistent)?)
            }
        };
        Ok((date(at)?, part))
    };
    Ok(FittedDates::of(parts.into_iter().map(restored).collect::<Result<_>>()?, columns))
}

impl FittedDates {
    fn of(parts: Vec<(usize, DatePart)>, inputs: &[Column]) -> Box<dyn FittedTransformer> {
        let (mut is_kept, mut taken, mut made) = (vec![true; inputs.len()], column_names(inputs), Vec::new());
        for &(at, part) in &parts {
            let own = &inputs[at].name;
            is_kept[at] = false;
            let name = match part {
                DatePart::Calendar(part) => format!("{}({own})", <&str>::from(part)),
                DatePart::DaysSince(start) => {
                    format!("days({own} since {})", format_date(start).unwrap_or_default())
                }
                DatePart::DaysSinceColumn(other) => {
                    is_kept[other] = false;
                    format!("days({own} since {})", inputs[other].name)
                }
            };
            made.push(Column::number(unused_name(name, &mut taken)));
        }
        let kept: Vec<usize> = (0..inputs.len()).filter(|&at| is_kept[at]).collect();
        Box::new(Self {
            columns: kept.iter().map(|&at| inputs[at].clone()).chain(made).collect(),
            parts,
            kept,
        })
    }

    /// The new columns of a row, whose `value` in each input column is given.
    fn made(&self, value: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        self.parts.iter().map(move |&(at, part)| match part {
            DatePart::DaysSince(start) => (value(at) - start) / SECONDS_PER_DAY,
            DatePart::DaysSinceColumn(other) => (value(at) - value(other)) / SECONDS_PER_DAY,
            DatePart::Calendar(part) => civil(value(at)).map_or(f64::NAN, |moment| match part {
                CalendarPart::Year => moment.year().into(),
                CalendarPart::Month => moment.month().into(),
                CalendarPart::Day => moment.day().into(),
                CalendarPart::Weekday => moment.weekday().to_monday_one_offset().into(),
                CalendarPart::Hour => moment.hour().into(),
            }),
        })
    }
}

impl FittedTransformer for FittedDates {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        features.extended(&self.kept, self.columns.clone(), job, |row, out| {
            out.iter_mut()
                .zip(self.made(|at| features.row(row).get(at)))
                .for_each(|(out, value)| *out = value)
        })
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(self.kept.iter().map(|&at| row[at]).chain(self.made(|at| row[at])));
        Ok(true)
    }

    fn parents(&self) -> Option<Vec<usize>> {
        Some(self.kept.iter().copied().chain(self.parts.iter().map(|&(at, _)| at)).collect())
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    fn sources(&self) -> Option<Vec<Option<usize>>> {
        Some(self.kept.iter().copied().map(Some).chain(self.parts.iter().map(|_| None)).collect())
    }

    fn state(&self) -> TransformState {
        let saved = |&(at, part): &(usize, DatePart)| match part {
            DatePart::Calendar(part) => (at, SavedDatePart::Calendar(<&str>::from(part).into())),
            DatePart::DaysSinceColumn(other) => (at, SavedDatePart::DaysSinceColumn(other)),
            DatePart::DaysSince(start) => (at, SavedDatePart::DaysSince(start)),
        };
        TransformState::Dates(SavedDates { parts: self.parts.iter().map(saved).collect() })
    }
}
