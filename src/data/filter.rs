//! The rows that meet a condition. As in SQL and dplyr, a comparison with a missing value is neither true nor false, and
//! keeps no row.

use std::cmp::Ordering;

use super::cells::{Amount, DecimalMark, SECONDS_PER_DAY};
use super::time::typed_date;
use super::{ClassIndex, ColumnRole, ColumnType, Data, DataColumn, Labels, LevelIndex, level_number};
use crate::base::wording::{counted, quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::syntax::condition::{Comparator, Condition, Operand};

/// For each row, whether it meets a condition, if that is known.
type RowTruths = Vec<Option<bool>>;

/// The rows that meet the `condition`, without the levels and classes that none of them has.
pub fn filter(data: &Data, condition: &Condition, job: &Job) -> Result<Data> {
    let truths = evaluate(data, condition, job)?;
    let rows: Vec<usize> = (0..data.rows()).filter(|&row| truths[row] == Some(true)).collect();
    if rows.is_empty() {
        return Err(
            Error::data("no row meets the condition").with_remedy("`describe` shows what the columns hold")
        );
    }
    let unknown = truths.iter().filter(|truth| truth.is_none()).count();
    if unknown > 0 && condition.has_negation() {
        job.warn(format!(
            "a missing value neither meets a test nor fails it, so the result also leaves out {} with one; to keep \
             those, add `or COLUMN is missing`",
            counted(unknown, "row")
        ));
    }
    let mut kept = data.select(&rows, job)?;
    kept.features = kept.features.without_unused_levels(job)?;
    kept.labels = kept.labels.take().map(|labels| without_unused_classes(labels, &kept));
    Ok(kept)
}

/// With fewer than two classes left, the others stay, so that the positive one is still known.
fn without_unused_classes(labels: Labels, data: &Data) -> Labels {
    let used = labels.column.levels_in(0..data.rows());
    if used.len() < 2 || used.len() == labels.column.levels.len() {
        return labels;
    }
    let column = labels.column.clone().with_levels_missing(|class| !used.contains(&class));
    let (classes, _) =
        labels.present(&labels.column.totals(|row| data.weights.count(row).max(f64::MIN_POSITIVE)));
    let kept = labels.positive.map(|positive| labels.column.levels[positive].as_str());
    let find = |name: &str| column.levels.iter().position(|class| class == name);
    let positive = kept.and_then(find).or_else(|| find(classes.positive_name()?));
    Labels { column, positive, ..labels.clone() }
}

fn evaluate(data: &Data, condition: &Condition, job: &Job) -> Result<RowTruths> {
    job.checkpoint()?;
    let column = |name: &Operand| data.column(&name.text).map_err(|error| error.at(name.span.clone()));
    let rows = 0..data.rows();
    Ok(match condition {
        Condition::Not(inner) => evaluate(data, inner, job)?.into_iter().map(|truth| Some(!truth?)).collect(),
        Condition::And(parts) => combine(parts.iter().map(|part| evaluate(data, part, job)), false)?,
        Condition::Or(parts) => combine(parts.iter().map(|part| evaluate(data, part, job)), true)?,
        Condition::IsMissing(name) => {
            let column = column(name)?;
            rows.map(|row| Some(column.value(row).is_nan())).collect()
        }
        Condition::In(name, values) => ColumnTest { data, column: column(name)? }.is_among(values, job)?,
        Condition::Compare(name, comparator, value) => {
            ColumnTest { data, column: column(name)? }.compare(*comparator, value, job)?
        }
    })
}

/// One part that has the `decisive` truth settles the whole. Otherwise one that is unknown leaves it unknown.
fn combine(mut parts: impl Iterator<Item = Result<RowTruths>>, decisive: bool) -> Result<RowTruths> {
    let first = parts.next().unwrap_or_else(|| Ok(Vec::new()))?;
    parts.try_fold(first, |mut all, part| {
        for (all, own) in all.iter_mut().zip(part?) {
            *all =
                if *all == Some(decisive) || own == Some(decisive) { Some(decisive) } else { all.and(own) };
        }
        Ok(all)
    })
}

struct ColumnTest<'a> {
    data: &'a Data,
    column: DataColumn<'a>,
}

impl ColumnTest<'_> {
    fn each(&self, test: impl Fn(usize, f64) -> Option<bool>) -> RowTruths {
        let truth = |row| {
            Some(self.column.value(row)).filter(|value| !value.is_nan()).and_then(|value| test(row, value))
        };
        (0..self.data.rows()).map(truth).collect()
    }

    fn is_among(&self, values: &[Operand], job: &Job) -> Result<RowTruths> {
        let Some(levels) = self.column.strings() else {
            let mut all = values.iter().map(|value| self.compare(Comparator::Equal, value, job)).peekable();
            return if all.peek().is_some() { combine(all, true) } else { Ok(self.each(|_, _| Some(false))) };
        };
        let (index, mut is_listed) = (LevelIndex::new(levels), vec![false; levels.len()]);
        let classes = (self.column.role == ColumnRole::Label).then(|| ClassIndex::new(levels));
        for Operand { text, span, .. } in values {
            match index.find(text).or_else(|| classes.as_ref()?.find(text)) {
                Some(level) => is_listed[level] = true,
                None if self.column.column_type == ColumnType::Text => {}
                None => {
                    let remedy = match super::is_missing_number(text) || text == "missing" {
                        true => "to find missing values, test it by `is missing`".into(),
                        false => suggest(text, levels.iter().map(String::as_str), "its levels are"),
                    };
                    let message =
                        format!("the column {} has no level {}", quoted(self.column.name), quoted(text));
                    return Err(Error::argument(message).with_remedy(remedy).at(span.clone()));
                }
            }
        }
        Ok(self.each(|row, _| Some(is_listed[self.column.code(row)?])))
    }

    fn compare(&self, comparator: Comparator, value: &Operand, job: &Job) -> Result<RowTruths> {
        job.checkpoint()?;
        let holds = |a: f64, b: f64| a.partial_cmp(&b).map(|order| comparator.holds(order));
        let at_value = |error: Error| error.at(value.span.clone());
        if let Some(levels) = self.column.strings() {
            if let Comparator::Equal | Comparator::NotEqual = comparator {
                let truths = self.is_among(std::slice::from_ref(value), job)?.into_iter();
                return Ok(truths.map(|truth| Some(truth? == comparator.holds(Ordering::Equal))).collect());
            }
            let numbers: Vec<f64> = levels
                .iter()
                .map(|level| level_number(level))
                .collect::<Option<_>>()
                .ok_or_else(|| {
                    let (name, holds) = (quoted(self.column.name), self.column.column_type.plural());
                    Error::argument(format!("the column {name} holds {holds}, which have no order"))
                        .with_remedy("compare it by `==`, `!=` or `in`")
                })
                .map_err(at_value)?;
            let bound = self.number(&value.text).map_err(at_value)?;
            return Ok(self.each(|row, _| holds(numbers[self.column.code(row)?], bound)));
        }
        let is_date = self.column.column_type == ColumnType::Date;
        let typed =
            if is_date { typed_date(&value.text, self.data.rules.dates) } else { self.number(&value.text) };
        match (typed, self.data.column(&value.text)) {
            // A date without a time stands for its whole day.
            (Ok(day), _) if is_date && !value.text.contains(':') => {
                Ok(self.each(|_, time| holds((time / SECONDS_PER_DAY).floor() * SECONDS_PER_DAY, day)))
            }
            (Ok(bound), _) => Ok(self.each(|_, own| holds(own, bound))),
            (_, Ok(other)) if other.column_type.name() == self.column.column_type.name() => {
                Ok(self.each(|row, own| holds(own, other.value(row))))
            }
            (Err(error), _) => Err(at_value(error)),
        }
    }

    fn number(&self, text: &str) -> Result<f64> {
        let number = Amount::parse(text).and_then(|amount| amount.with(DecimalMark::Point));
        number.ok_or_else(|| {
            let remedy = match super::is_missing_number(text) {
                true => "to find missing values, test it by `is missing`",
                false => "compare it with a number, or with another column of numbers",
            };
            Error::argument(format!(
                "the column {} holds numbers, and {} is none",
                quoted(self.column.name),
                quoted(text)
            ))
            .with_remedy(remedy)
        })
    }
}
