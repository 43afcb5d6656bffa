//! Reading the columns of a table together, as one column may show how another's numbers or dates are written.

use super::amounts::DecimalMark;
use super::markers::{is_missing, is_missing_class, is_missing_number};
use super::numeric::{MarkEvidence, NumericColumn};
use super::rules::ReadRules;
use super::survey::{CellSource, ColumnKind, ColumnReading, ColumnText};
use super::temporal::DateColumn;
use super::{Amount, Spellings};
use crate::base::{Error, Job, Result};
use crate::data::categorical::Categorical;
use crate::data::heuristics::are_sentences;
use crate::data::raw_table::{ColumnValues, RawColumn};
use crate::data::roles::ColumnRole;

pub struct TableReading {
    /// For each column. An error is a cell that is ambiguous, or does not belong in a feature. The column can still be
    /// kept as words, for a model whose own rules settle it.
    pub columns: Vec<Result<ColumnReading>>,
    /// With the decimal mark and the order of dates that the cells showed.
    pub rules: ReadRules,
    /// Whether it has numbers such as `1,5`.
    pub has_bare_commas: bool,
}

pub fn read_columns(
    columns: &[ColumnText],
    rules: &ReadRules,
    source: CellSource,
    job: &Job,
) -> Result<TableReading> {
    let kinds = job.map(columns, |column| Ok(column.survey(rules, source)))?;
    let (mut marks, mut orders) = (MarkEvidence::default(), Vec::new());
    for (column, kind) in columns.iter().zip(&kinds).filter(|(column, _)| column.role != ColumnRole::Ignored)
    {
        match kind {
            ColumnKind::Numbers(kinds) => marks = marks.merge(MarkEvidence::of(column, kinds, source)),
            ColumnKind::Dates(kinds) => orders.extend(DateColumn { column, kinds, source }.proven_order()),
            ColumnKind::Words => {}
        }
    }
    let order = orders.first().copied().filter(|first| orders.iter().all(|order| order == first));
    let read = |(column, kind): (&ColumnText, &ColumnKind)| {
        let reading = match kind {
            ColumnKind::Numbers(kinds) => NumericColumn { column, kinds, source, table: marks }.read(rules),
            ColumnKind::Dates(kinds) => DateColumn { column, kinds, source }.read(rules.dates, order),
            ColumnKind::Words => Ok(ColumnReading::Words),
        };
        let has_fractions = column.role == ColumnRole::Feature && column.plain.mark.is_some();
        match reading {
            Err(_) if ColumnText::keeps_codes(column.name, column.role) && !has_fractions => {
                Ok(ColumnReading::Words)
            }
            reading => reading,
        }
    };
    Ok(TableReading {
        columns: columns.iter().zip(&kinds).map(read).collect(),
        rules: ReadRules {
            decimal: rules.decimal.or(marks.mark()),
            dates: rules.dates.or(order),
            ..rules.clone()
        },
        has_bare_commas: marks.has_bare_commas(),
    })
}

impl<'a> ColumnText<'a> {
    /// The column of so many `rows`. If it holds numbers, `numbers` is given the value of each of its spellings, and
    /// makes the column.
    pub fn into_raw(
        self,
        reading: Result<ColumnReading>,
        rows: usize,
        rules: &ReadRules,
        numbers: impl FnOnce(&Spellings, &[f64]) -> ColumnValues,
    ) -> Result<RawColumn<'a>> {
        let Self { name, role, spellings, .. } = self;
        let (reading, problem) = match reading {
            Err(error) if role != ColumnRole::Feature => return Err(error),
            Err(error) => (ColumnReading::Words, Some(error)),
            Ok(reading) => (reading, None),
        };
        let cells = match &reading {
            ColumnReading::Numbers(values) => numbers(&spellings, values),
            ColumnReading::Dates(values) => ColumnValues::Dates(spellings.to_values(values, rows)),
            ColumnReading::Words if role == ColumnRole::Label => {
                ColumnValues::Categorical(classes(&spellings, name, rows, rules))
            }
            ColumnReading::Words => {
                let words = spellings.to_categorical(name, rows, |text| rules.level(text));
                match role == ColumnRole::Text || (role.has_inferred_type() && are_sentences(&words)) {
                    true => ColumnValues::Text(words),
                    false => ColumnValues::Categorical(words),
                }
            }
            ColumnReading::NeedsText => {
                return Err(Error::internal("the text of a column's numbers was not kept"));
            }
        };
        // A model may have learnt any of these as a level.
        let spellings = spellings.filtered(|text| match reading {
            ColumnReading::Words => rules.level(text).is_none(),
            _ => !rules.names_as_missing(text),
        });
        Ok(RawColumn { name, role, cells, spellings, problem })
    }
}

fn classes(spellings: &Spellings, name: &str, rows: usize, rules: &ReadRules) -> Categorical {
    let all = spellings.to_categorical(name, rows, |text| rules.level(text));
    let mark = rules.decimal.unwrap_or(DecimalMark::Point);
    let is_number = |level: &str| {
        let plain = level.replace(mark.character(), ".");
        plain.parse::<f64>().is_ok() && Amount::parse(level).is_some_and(|amount| amount.with(mark).is_some())
    };
    let is_marker =
        |level: &str| is_missing_number(level) && !is_missing(level) && !rules.is_not_missing(level);
    if all.levels.iter().all(|level| is_number(level) || is_marker(level)) {
        let as_number =
            |level: &str| if level.parse::<f64>().is_ok() { level.into() } else { level.replace(',', ".") };
        return all.with_levels_missing(is_marker).map_levels(as_number);
    }
    all.with_levels_missing(|level| is_missing_class(level) && !rules.is_not_missing(level))
}
