//! Converting one column of new data to the type and levels that a model learnt, by the rules that its own data was
//! read with.

use foldhash::HashMap;

use super::categorical::{LevelEncoder, LevelIndex, level_value};
use super::cells::{
    Amount, DateReadings, DecimalMark, ReadRules, Spellings, date_of_digits, format_date, is_missing_number,
};
use super::{Categorical, Column, ColumnType, DataColumn, UNSEEN};
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Error, Result};

pub struct ColumnConversion<'a> {
    pub wanted: &'a Column,
    /// `None` is a column of zeros.
    pub found: Option<DataColumn<'a>>,
    pub spellings: Option<&'a Spellings>,
    pub rules: &'a ReadRules,
}

/// What a cell of the new data holds. Strings are numbered among the column's levels and then its spellings.
#[derive(Clone, Copy)]
enum FoundCell<'a> {
    Missing,
    Level(usize, &'a str),
    /// With the value that it was read as.
    Spelled(usize, &'a str, f64),
    Number(f64),
    Date(f64),
}

impl<'a> ColumnConversion<'a> {
    /// Whether the values can be used as they are, apart from numbers that mean missing.
    pub fn is_needless(&self) -> bool {
        let has_words = !self.rules.missing_words.is_empty() || !self.rules.zero.is_empty();
        let found = self.found.as_ref().map_or(&ColumnType::Number, |found| &found.column_type);
        match (&self.wanted.column_type, found) {
            (ColumnType::Number | ColumnType::Indicator, ColumnType::Number | ColumnType::Indicator)
            | (ColumnType::Date, ColumnType::Date) => self.spellings.is_none() || !has_words,
            _ => false,
        }
    }

    fn level_count(&self) -> usize {
        self.found.as_ref().and_then(DataColumn::strings).map_or(0, |levels| levels.len())
    }

    fn cell(&self, row: usize) -> FoundCell<'a> {
        let Some(found) = &self.found else { return FoundCell::Number(0.0) };
        let value = found.value(row);
        match (self.spellings.and_then(|own| Some((own, own.code(row)?))), found.strings()) {
            (Some((own, code)), _) => FoundCell::Spelled(self.level_count() + code, &own.texts[code], value),
            (_, Some(levels)) => {
                found.code(row).map_or(FoundCell::Missing, |code| FoundCell::Level(code, &levels[code]))
            }
            _ if value.is_nan() => FoundCell::Missing,
            _ if found.column_type == ColumnType::Date => FoundCell::Date(value),
            _ => FoundCell::Number(value),
        }
    }

    /// The values of the `rows`, for any column but text. `unseen` is called with each level that the model lacks.
    pub fn values(&self, rows: &[usize], mut unseen: impl FnMut(String)) -> Result<Vec<f64>> {
        let levels = self.wanted.levels().map(|levels| LevelIndex::new(levels));
        let mut by_string = vec![None; self.level_count() + self.spellings.map_or(0, |own| own.texts.len())];
        let (mut by_number, with_commas) = (HashMap::default(), self.levels_with_decimal_commas());
        let convert = |&row: &usize| {
            let cell = self.cell(row);
            let known = match cell {
                FoundCell::Missing => return Ok(f64::NAN),
                FoundCell::Level(at, _) | FoundCell::Spelled(at, ..) => &mut by_string[at],
                FoundCell::Number(value) | FoundCell::Date(value) if levels.is_some() => {
                    by_number.entry(value.to_bits()).or_default()
                }
                _ => &mut None,
            };
            if known.is_none() {
                *known = Some(match &levels {
                    Some(levels) => self.code(cell, levels, &with_commas, row, &mut unseen)?,
                    None => self.number_or_date(cell).ok_or_else(|| self.mismatch(cell, row))?,
                });
            }
            Ok(known.unwrap_or(f64::NAN))
        };
        rows.iter().map(convert).collect()
    }

    /// The model's levels such as `2,5`, by the bits of the number that a file with only such cells makes of them.
    fn levels_with_decimal_commas(&self) -> HashMap<u64, Vec<usize>> {
        let mut by_value = HashMap::<u64, Vec<usize>>::default();
        let are_numbers = self.found.as_ref().is_some_and(|found| found.column_type == ColumnType::Number);
        for (code, level) in self
            .wanted
            .levels()
            .filter(|_| are_numbers)
            .into_iter()
            .flat_map(|levels| levels.iter().enumerate())
        {
            if let Some(value) =
                level.contains(',').then(|| level.replace(',', ".").parse::<f64>().ok()).flatten()
            {
                by_value.entry(value.to_bits()).or_default().push(code);
            }
        }
        by_value
    }

    /// The `rows` of a column that the model reads as text.
    pub fn texts(&self, rows: &[usize]) -> Categorical {
        let mut encoder = LevelEncoder::default();
        rows.iter().for_each(|&row| encoder.push(self.level(self.cell(row)).as_deref()));
        encoder.finish_unsorted(&self.wanted.name)
    }

    /// The cell as text, unless it is missing.
    fn level(&self, cell: FoundCell<'a>) -> Option<std::borrow::Cow<'a, str>> {
        let level = match cell {
            FoundCell::Missing => return None,
            FoundCell::Level(_, level) => level.into(),
            FoundCell::Spelled(_, text, _) => self.rules.level(text)?.into(),
            FoundCell::Number(number) => format_number(number).into(),
            FoundCell::Date(date) => format_date(date)?.into(),
        };
        Some(level).filter(|level: &std::borrow::Cow<str>| !self.rules.names_as_missing(level))
    }

    fn code(
        &self,
        cell: FoundCell<'a>,
        levels: &LevelIndex,
        with_commas: &HashMap<u64, Vec<usize>>,
        row: usize,
        unseen: &mut impl FnMut(String),
    ) -> Result<f64> {
        let known = match cell {
            FoundCell::Level(_, level) => levels.find(level),
            FoundCell::Spelled(_, text, _) => self.rules.level(text).and_then(|level| levels.find(level)),
            FoundCell::Number(number) => {
                let by_comma = with_commas.get(&number.to_bits()).map_or(&[][..], Vec::as_slice);
                match Some(levels.with_value(number)).filter(|own| !own.is_empty()).unwrap_or(by_comma) {
                    several @ [_, _, ..] => return Err(self.ambiguous(several, row)),
                    one => one.first().copied(),
                }
            }
            _ => self.level(cell).and_then(|level| levels.find(&level)),
        };
        Ok(match (known, self.level(cell)) {
            (Some(code), _) => code as f64,
            (None, None) => f64::NAN,
            (None, Some(level)) => {
                unseen(level.into());
                UNSEEN
            }
        })
    }

    fn number_or_date(&self, cell: FoundCell) -> Option<f64> {
        let (rules, wants_dates) = (self.rules, self.wanted.column_type == ColumnType::Date);
        let found = self.found.as_ref().map(|found| &found.column_type);
        match cell {
            FoundCell::Missing => Some(f64::NAN),
            FoundCell::Number(number) if rules.number(number).is_nan() => Some(f64::NAN),
            FoundCell::Number(number) => {
                if wants_dates {
                    date_of_digits(number)
                } else {
                    Some(number)
                }
            }
            FoundCell::Date(date) => wants_dates.then_some(date),
            FoundCell::Level(_, text) | FoundCell::Spelled(_, text, _) => match cell {
                _ if rules.is_zero(text) && !wants_dates => Some(0.0),
                _ if rules.names_as_missing(text) || is_missing_number(text) => Some(f64::NAN),
                FoundCell::Spelled(.., value) if found == Some(&self.wanted.column_type) => Some(value),
                _ if wants_dates => DateReadings::parse(text)
                    .map_or_else(|| date_of_digits(text.parse().ok()?), |date| date.value(rules.dates)),
                _ => self.amount(text),
            },
        }
    }

    fn amount(&self, text: &str) -> Option<f64> {
        let Some(amount) = Amount::parse(text) else { return level_value(text) };
        let is_plain = amount.suggests_a_point() || (amount.unit.is_empty() && text.contains('.'));
        let mark = self.rules.decimal.or(is_plain.then_some(DecimalMark::Point));
        amount.certain().or_else(|| amount.with(mark?)).filter(|number| number.is_finite())
    }

    fn mismatch(&self, cell: FoundCell<'a>, row: usize) -> Error {
        let (name, holds) = (quoted(&self.wanted.name), self.wanted.column_type.plural());
        let found = quoted(self.level(cell).unwrap_or_default());
        Error::data(format!("the model reads {name} as {holds}, but row {} has {found}", row + 1))
            .with_remedy("correct it, or leave it empty if it is missing")
    }

    fn ambiguous(&self, codes: &[usize], row: usize) -> Error {
        let levels = listed(codes.iter().filter_map(|&code| self.wanted.level(code as f64)));
        let (row, name) = (row + 1, quoted(&self.wanted.name));
        Error::data(format!("the number in row {row} of {name} could be any of the levels {levels}"))
            .with_remedy("load the data with that column in `categorical=`")
    }
}
