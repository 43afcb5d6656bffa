//! Consecutive rows, parsed straight into a table.

use super::cells::{CellValue, NumberNotation, unescaped};
use super::records::CsvRecords;
use super::stats::ColumnStats;
use crate::base::wording::counted;
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::data::{ColumnRole, LevelEncoder, is_missing, level_number};

/// How the cells are to be read.
#[derive(PartialEq)]
pub struct ParseRules<'a> {
    pub separator: u8,
    pub notation: NumberNotation,
    /// The roles that the user gave.
    pub given: &'a [ColumnRole],
    /// Here a feature is a `Category` if it has levels, and `Ignored` if it has neither a name nor any cell.
    pub roles: Vec<ColumnRole>,
    /// Further spellings of a missing feature.
    pub missing: &'a [String],
}

#[derive(Default)]
pub struct CsvRows {
    pub count: usize,
    /// The features in row-major order, with placeholders for the categorical ones.
    pub table: Vec<f64>,
    pub weights: Vec<f64>,
    pub counts: Vec<f64>,
    pub column_stats: Vec<ColumnStats>,
    pub encoders: Vec<LevelEncoder>,
    /// The first line that was skipped though it might be a row of missing values.
    first_blank_row: Option<usize>,
    last_row: usize,
    last_line: usize,
    allowance: MemoryAllowance,
}

impl CsvRows {
    /// No rows yet, with `lines` lines already read.
    pub fn new(width: usize, lines: usize, job: &Job) -> Result<Self> {
        job.check_memory(
            (width * (size_of::<ColumnStats>() + size_of::<LevelEncoder>())) as f64,
            "reading so many columns",
        )?;
        let (column_stats, encoders) = (0..width).map(|_| Default::default()).unzip();
        Ok(Self { column_stats, encoders, last_line: lines, ..Self::default() })
    }

    /// Reads up to `max_rows` rows into the `table`, which is empty but may have capacity.
    pub fn read(
        records: &mut CsvRecords,
        rules: &ParseRules,
        max_rows: usize,
        table: Vec<f64>,
    ) -> Result<Self> {
        let (width, job) = (rules.roles.len(), records.lines.text.job());
        let mut rows = Self { table, ..Self::new(width, 0, job)? };
        while rows.count < max_rows && records.advance()? {
            job.ensure_capacity(&mut rows.table, width, "the table")?;
            if !rows.add(records, rules) {
                return Err(wrong_width(records, rules));
            }
            rows.last_row = records.line;
            if rows.count.is_multiple_of(1024) {
                rows.check_memory(job)?;
            }
        }
        rows.first_blank_row =
            records.empty_row.into_iter().chain(records.empty_line.filter(|_| width == 1)).min();
        rows.last_line = records.lines.number - 1;
        Ok(rows)
    }

    /// Appends the `next` rows, whose lines count from 1, and returns their emptied table for reuse.
    pub fn append(&mut self, mut next: Self, job: &Job) -> Result<Vec<f64>> {
        job.ensure_capacity(&mut self.table, next.table.len(), "the table")?;
        self.table.append(&mut next.table);
        self.weights.extend(next.weights);
        self.counts.extend(next.counts);
        self.column_stats
            .iter_mut()
            .zip(next.column_stats)
            .for_each(|(own, next)| own.append(next, self.last_line));
        self.encoders.iter_mut().zip(next.encoders).for_each(|(own, next)| own.append(next));
        self.first_blank_row =
            self.first_blank_row.or(next.first_blank_row.map(|line| self.last_line + line));
        if next.count > 0 {
            self.last_row = self.last_line + next.last_row;
        }
        self.count += next.count;
        self.last_line += next.last_line;
        self.check_memory(job).map(|()| next.table)
    }

    /// The first line between two rows that might be a row of missing values.
    pub fn first_blank_row(&self) -> Option<usize> {
        self.first_blank_row.filter(|&line| line < self.last_row)
    }

    fn check_memory(&mut self, job: &Job) -> Result<()> {
        self.allowance.cover(
            self.encoders.iter().map(LevelEncoder::bytes).sum(),
            "the text of the columns",
            job,
        )
    }

    /// Returns whether the record has a cell for each column, and only empty ones beyond.
    fn add(&mut self, records: &CsvRecords, rules: &ParseRules) -> bool {
        let (notation, line, mut cells) = (rules.notation, records.line, records.cells());
        let is_simple = rules.missing.is_empty() && !notation.could_hold(rules.separator);
        let readers = self.column_stats.iter_mut().zip(&mut self.encoders);
        for ((&given, &role), (stats, encoder)) in rules.given.iter().zip(&rules.roles).zip(readers) {
            // Nearly every cell is a plain number, which ends where its parser stops.
            if role == ColumnRole::Feature
                && is_simple
                && let Some((number, text)) = cells.number(notation.decimal as u8)
            {
                stats.add_number(text, notation, line);
                self.table.push(number);
                continue;
            }
            let Some(text) = cells.next() else { return false };
            let text = if given.is_feature() && rules.names_as_missing(text) { "NA" } else { text };
            let needs_stats = matches!(given, ColumnRole::Feature | ColumnRole::Weight | ColumnRole::Count);
            let number = if needs_stats { stats.add(text, notation, line) } else { f64::NAN };
            match role {
                ColumnRole::Feature => self.table.push(number),
                ColumnRole::Weight => self.weights.push(number),
                ColumnRole::Count => self.counts.push(number),
                ColumnRole::Ignored => {}
                other => {
                    encoder.push((!is_missing(text)).then(|| unescaped(text)));
                    self.table.extend((other == ColumnRole::Category).then_some(f64::NAN));
                }
            }
        }
        self.count += 1;
        cells.all(str::is_empty)
    }
}

impl ParseRules<'_> {
    /// `-999` also names `-999.0`.
    fn names_as_missing(&self, text: &str) -> bool {
        let is_same_number = |number| self.notation.read(text) == CellValue::Number(number);
        self.missing.iter().any(|word| word == text || level_number(word).is_some_and(is_same_number))
    }
}

fn wrong_width(records: &CsvRecords, rules: &ParseRules) -> Error {
    let (width, filled) = (rules.roles.len(), records.cells().filter(|cell| !cell.is_empty()).count());
    let remedy = match rules.separator {
        b'\t' if filled == width => "if runs of tabs only line the columns up, use `separator=space`",
        _ => "give every row all its cells, and quote text that holds the separator",
    };
    let (place, found) = (records.lines.text.place(records.line), counted(records.cells().count(), "cell"));
    Error::data(format!("{place} has {found}, but the table has {}", counted(width, "column")))
        .with_remedy(remedy)
}
