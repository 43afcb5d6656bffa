//! Inferring the type of each column of delimited text.
//!
//! The first rows suggest the [`ParseRules`]. The file is read a second time only if the whole of it suggests different
//! ones.

use super::cells::{CellValue, NumberNotation};
use super::chunks;
use super::layout::CsvLayout;
use super::records::CsvRecords;
use super::rows::{CsvRows, ParseRules};
use super::stats::{ColumnLocation, ColumnStats};
use crate::base::{ErrorKind, Result};
use crate::data::{ColumnRole, ColumnValues};
use crate::io::lines::TextSource;

const SAMPLE_CELLS: usize = 1 << 14;

/// A table's text, with what is known of it before its rows are read.
pub struct CsvReader<'a> {
    pub text: TextSource<'a>,
    pub layout: &'a CsvLayout,
    pub roles: &'a [ColumnRole],
    pub decimal: Option<char>,
    /// Further spellings of a missing feature.
    pub missing: &'a [String],
}

pub struct CsvColumns {
    pub rows: usize,
    pub cells: Vec<(ColumnRole, ColumnValues)>,
    /// The features in row-major order, with placeholders for the categorical ones.
    pub table: Vec<f64>,
    pub notation: NumberNotation,
}

impl<'a> CsvReader<'a> {
    pub fn read(&self) -> Result<CsvColumns> {
        let first = ParseRules {
            separator: self.layout.separator,
            notation: self
                .decimal
                .map_or(NumberNotation::PLAIN, |decimal| NumberNotation { decimal, grouped: true }),
            given: self.roles,
            roles: self.roles.to_vec(),
            missing: self.missing,
        };
        let sample =
            CsvRows::read(&mut self.records()?, &first, SAMPLE_CELLS / self.roles.len() + 2, Vec::new())?;
        let guess = self.rules_after(&first, &sample);
        let mut rows = self.all_rows(&guess)?;
        let rules = self.rules_after(&guess, &rows);
        if rules != guess {
            drop(rows);
            rows = self.all_rows(&rules)?;
        }
        self.refuse_invalid_cells(&rules, &rows)?;
        if let Some(place) = rows.first_blank_row().map(|line| self.text.place(line)) {
            let warning =
                format!("empty rows are skipped, the first at {place}; to keep one, write `NA` in it");
            self.text.job().warn(warning);
        }
        Ok(self.finish(rules, rows))
    }

    /// If `decimal` is not given, the mark is a point unless some number can only be read with a comma.
    fn rules_after(&self, used: &ParseRules<'a>, rows: &CsvRows) -> ParseRules<'a> {
        let is_comma =
            || rows.column_stats.iter().any(|stats| stats.implies_decimal_mark(',', used.notation));
        let decimal = self.decimal.unwrap_or_else(|| if is_comma() { ',' } else { '.' });
        let role = |(column, stats): (usize, &ColumnStats)| match self.roles[column] {
            ColumnRole::Feature if stats.is_blank() && self.layout.nameless.contains(&column) => {
                ColumnRole::Ignored
            }
            ColumnRole::Feature if !stats.is_numeric() => ColumnRole::Category,
            role => role,
        };
        let roles = rows.column_stats.iter().enumerate().map(role).collect();
        ParseRules { notation: NumberNotation { decimal, ..used.notation }, roles, ..*used }
    }

    fn records(&self) -> Result<CsvRecords<'a>> {
        CsvRecords::new(self.text.lines()?, self.layout.separator, self.layout.first_line)
    }

    /// A chunk cannot locate an error in the file, or tell one from a quoted line break at its end. So after an error
    /// the file is read again in sequence.
    fn all_rows(&self, rules: &ParseRules) -> Result<CsvRows> {
        match chunks::read(self.records()?.lines, rules) {
            Err(error) if error.kind() == ErrorKind::Data => {
                CsvRows::read(&mut self.records()?, rules, usize::MAX, Vec::new())
            }
            rows => rows,
        }
    }

    fn refuse_invalid_cells(&self, rules: &ParseRules, rows: &CsvRows) -> Result<()> {
        let notation = rules.notation;
        let mut numeric = (self.layout.names.iter().zip(&rows.column_stats).zip(&rules.roles))
            .filter(|(_, role)| matches!(role, ColumnRole::Feature | ColumnRole::Weight | ColumnRole::Count))
            .map(|((name, stats), _)| (ColumnLocation { text: self.text, name }, stats));
        // Semicolons and tabs are what spreadsheets use where the decimal mark is a comma.
        if notation == NumberNotation::PLAIN
            && b";\t".contains(&self.layout.separator)
            && !rows.column_stats.iter().any(|stats| stats.implies_decimal_mark('.', notation))
        {
            numeric
                .clone()
                .try_for_each(|(location, stats)| stats.refuse_marks_that_could_group(location))?;
        }
        numeric.try_for_each(|(location, stats)| stats.refuse_invalid_cells(location, notation))
    }

    fn finish(&self, ParseRules { notation, roles, .. }: ParseRules, rows: CsvRows) -> CsvColumns {
        let CsvRows { count: rows, table, mut weights, mut counts, encoders, .. } = rows;
        let cells = roles.into_iter().zip(encoders).zip(&self.layout.names).map(|((role, encoder), name)| {
            let mut categorical = match role {
                ColumnRole::Feature | ColumnRole::Ignored => return (role, ColumnValues::Deferred),
                ColumnRole::Weight => return (role, ColumnValues::Numbers(std::mem::take(&mut weights))),
                ColumnRole::Count => return (role, ColumnValues::Numbers(std::mem::take(&mut counts))),
                _ => encoder.finish(name),
            };
            if role == ColumnRole::Label
                && categorical.levels.iter().all(|level| notation.read(level).is_number_or_missing())
            {
                categorical = categorical
                    .with_levels_missing(|level| notation.read(level) == CellValue::Missing)
                    .map_levels(|level| level.replace(notation.decimal, "."));
            }
            (role, ColumnValues::Categorical(categorical))
        });
        CsvColumns { rows, cells: cells.collect(), table, notation }
    }
}
