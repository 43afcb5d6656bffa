//! Sorting the cells of one column into numbers, dates and words, and so finding which of those the column holds.

use super::amounts::{Amount, DecimalMark};
use super::dates::DateReadings;
use super::markers::{is_dash, is_missing_number, without_quotes};
use super::rules::ReadRules;
use super::spellings::Spellings;
use crate::base::Error;
use crate::base::wording::quoted;
use crate::data::heuristics::has_id_name;
use crate::data::roles::ColumnRole;
use crate::syntax::options::MAX_INTEGER;

/// Where cells came from, which says something of how they are written.
#[derive(Clone, Copy, PartialEq)]
pub enum CellSource {
    /// Semicolons and tabs are what spreadsheets use where the decimal mark is a comma.
    Delimited { may_have_decimal_commas: bool },
    /// A numeric cell has a point, whatever the cells of text have.
    Sheet,
    /// Strings in a data frame or a typed file. Plain numbers among them were made text on purpose.
    Strings,
}

/// A column before its type is known.
pub struct ColumnText<'a> {
    pub name: &'a str,
    pub role: ColumnRole,
    pub spellings: Spellings,
    /// The line or row on which each of those texts first stands.
    pub places: Vec<usize>,
    pub plain: PlainNumbers,
}

/// The cells that a reader took as numbers at once, without keeping their text.
#[derive(Clone, Default)]
pub struct PlainNumbers {
    pub count: usize,
    /// The decimal mark that they were read with, if any of them has it.
    pub mark: Option<DecimalMark>,
    /// Whether one of them, as `0.5` would, shows that this mark does not group thousands.
    pub is_mark_certain: bool,
}

/// How a column's spellings are to be read.
pub enum ColumnReading {
    /// These two have the value of each text.
    Numbers(Vec<f64>),
    Dates(Vec<f64>),
    Words,
    /// It cannot be told without the text of the plain numbers.
    NeedsText,
}

#[derive(Clone, Copy)]
pub(super) enum CellKind {
    /// Also a text that no cell has any more.
    Missing,
    Dash,
    Amount(Amount),
    Date(DateReadings),
    Word,
}

pub(super) enum ColumnKind {
    Numbers(Vec<CellKind>),
    Dates(Vec<CellKind>),
    Words,
}

impl ColumnText<'_> {
    /// Whether numbers such as `007` are codes to keep as they are, and a cell that is no number no error.
    pub fn keeps_codes(name: &str, role: ColumnRole) -> bool {
        role.is_ignored() || (role == ColumnRole::Feature && has_id_name(name))
    }

    /// A column holds numbers, or dates, if nine in ten of its cells are. The rest are then errors.
    pub(super) fn survey(&self, rules: &ReadRules, source: CellSource) -> ColumnKind {
        let must_be_numeric = self.role.is_weight_or_count() || self.role == ColumnRole::Time;
        if !must_be_numeric && !self.role.has_inferred_type() {
            return ColumnKind::Words;
        }
        let (mut numbers, mut dates, mut dashes, mut words) = (self.plain.count, 0, 0, 0);
        let (all, mut kinds) = (numbers + self.spellings.cells.len(), Vec::new());
        for (text, count) in self.spellings.texts.iter().zip(self.spellings.counts()) {
            let kind = if count > 0 { self.kind_of(text, rules, source) } else { CellKind::Missing };
            match kind {
                CellKind::Missing => {}
                CellKind::Dash => dashes += count,
                CellKind::Amount(_) => numbers += count,
                CellKind::Date(_) => dates += count,
                CellKind::Word => words += count,
            }
            let is_word = matches!(kind, CellKind::Word);
            if is_word && !must_be_numeric && (10 * words > all || is_list_of_codes(text)) {
                return ColumnKind::Words;
            }
            kinds.push(kind);
        }
        if self.role == ColumnRole::Time && dates > numbers {
            ColumnKind::Dates(kinds)
        } else if must_be_numeric {
            ColumnKind::Numbers(kinds)
        } else if dates > 0 && dates >= 9 * (numbers + words) && !self.are_seasons(&kinds) {
            ColumnKind::Dates(kinds)
        } else if numbers >= 9 * (dates + words)
            && (numbers > 0 || dashes == 0)
            && !self.are_codes(&kinds, source)
        {
            ColumnKind::Numbers(kinds)
        } else {
            ColumnKind::Words
        }
    }

    fn kind_of(&self, text: &str, rules: &ReadRules, source: CellSource) -> CellKind {
        let is_named = !self.role.is_weight_or_count() && rules.names_as_missing(text);
        match Amount::parse(text) {
            _ if rules.is_zero(text) => CellKind::Amount(Amount::ZERO),
            _ if is_named || is_missing_number(text) => CellKind::Missing,
            Some(amount)
                if source == CellSource::Sheet && rules.decimal.is_none() && has_plain_point(text) =>
            {
                CellKind::Amount(amount.restricted_to(DecimalMark::Point))
            }
            Some(amount) => CellKind::Amount(amount),
            None if is_dash(text) => CellKind::Dash,
            None => DateReadings::parse(text).map_or(CellKind::Word, CellKind::Date),
        }
    }

    /// The texts that are amounts.
    pub(super) fn amounts<'k>(
        &'k self,
        kinds: &'k [CellKind],
    ) -> impl Iterator<Item = (usize, &'k str, Amount)> + Clone {
        kinds.iter().enumerate().filter_map(|(at, kind)| match kind {
            CellKind::Amount(amount) => Some((at, self.spellings.texts[at].as_str(), *amount)),
            _ => None,
        })
    }

    /// Whether its numbers are labels, whose digits matter more than their size.
    fn are_codes(&self, kinds: &[CellKind], source: CellSource) -> bool {
        let mut texts = self.amounts(kinds).map(|(_, text, _)| text);
        if source == CellSource::Strings {
            return texts.all(|text| text.parse::<f64>().is_ok());
        }
        let has_leading_zero =
            |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) && is_whole(text);
        if Self::keeps_codes(self.name, self.role) && texts.clone().any(has_leading_zero) {
            return true;
        }
        // Past 2⁵³ a double cannot hold every whole number.
        let is_long =
            |text: &&str| is_whole(text) && text.parse().is_ok_and(|n: f64| n.abs() >= MAX_INTEGER as f64);
        let mut long: Vec<f64> = texts.clone().filter(is_long).filter_map(|text| text.parse().ok()).collect();
        let is_rounded =
            |text: &str| text.parse().is_ok_and(|n: f64| !text.ends_with(&format!("{:.0}", n.abs())));
        long.sort_by(f64::total_cmp);
        let are_all_long = self.plain.count == 0 && long.len() == texts.clone().count();
        long.windows(2).any(|pair| pair[0] == pair[1])
            || ((are_all_long || Self::keeps_codes(self.name, self.role))
                && texts.filter(is_long).any(is_rounded))
    }

    /// Such as `2010-11` and `2011-12`.
    fn are_seasons(&self, kinds: &[CellKind]) -> bool {
        let is_season = |text: &str| {
            let years =
                text.split_once(['-', '/']).and_then(|(a, b)| a.parse::<u32>().ok().zip(b.parse().ok()));
            years.is_some_and(|(first, second): (u32, u32)| first > 99 && (first + 1) % 100 == second)
        };
        let mut texts = self.spellings.texts.iter().zip(kinds);
        texts.all(|(text, kind)| !matches!(kind, CellKind::Date(_)) || is_season(text))
    }

    /// The error for the first cell that has the text number `at`.
    pub(super) fn refuse(&self, at: usize, source: CellSource, problem: &str, remedy: &str) -> Error {
        let noun = if matches!(source, CellSource::Delimited { .. }) { "line" } else { "row" };
        let (text, name) = (quoted(without_quotes(&self.spellings.texts[at])), quoted(self.name));
        Error::data(format!("{noun} {} has {text} in the column {name}, {problem}", self.places[at]))
            .with_remedy(remedy)
    }

    /// The error for a cell that is not what the column `holds`.
    pub(super) fn refuse_stray(&self, at: usize, source: CellSource, holds: &str) -> Error {
        let option = quoted(format!(
            "missing=[\"{}\"]",
            without_quotes(&self.spellings.texts[at]).replace('"', "\"\"")
        ));
        let remedy = match self.role.has_inferred_type() {
            true => format!(
                "correct it, name it as in {option} if it means that, or put the column in `categorical=`"
            ),
            false => "correct it".into(),
        };
        self.refuse(at, source, &format!("which holds {holds}"), &remedy)
    }
}

pub(super) fn has_plain_point(text: &str) -> bool {
    text.contains('.') && text.parse::<f64>().is_ok()
}

fn is_whole(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as `1,2,3` or `4, 7`.
pub fn is_list_of_codes(text: &str) -> bool {
    text.contains(',') && text.split(',').all(|code| !code.is_empty() && is_whole(code.trim()))
}
