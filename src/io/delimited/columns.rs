//! Reading the columns of delimited text.
//!
//! The first rows suggest the [`ParseRules`]. The file is read again only if the text of some plain numbers turns out to
//! be needed.

use super::chunks;
use super::layout::CsvLayout;
use super::records::CsvRecords;
use super::rows::{CellStorage, CsvRows, Footer, ParseRules};
use super::totals::{ColumnSum, TableEnd};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, ErrorKind, Job, Result};
use crate::data::cells::{
    CellSource, ColumnReading, ColumnText, DecimalMark, Spellings, TableReading, read_columns,
};
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, DenseCells, NumericCells, RawColumn, RawTable, ReadRules,
};
use crate::io::batch_plan::BatchSize;
use crate::io::lines::TextSource;

const SAMPLE_CELLS: usize = 1 << 14;

/// A table's text, with what is known of it before its rows are read.
#[derive(Clone, Copy)]
pub struct CsvReader<'a, 'b> {
    pub text: TextSource<'a>,
    pub layout: &'a CsvLayout<'a>,
    pub roles: &'b [ColumnRole],
    pub rules: &'b ReadRules,
    /// Whether it reads batches, which a model scores at once.
    pub is_batch: bool,
}

pub struct CsvColumns<'a> {
    pub rows: usize,
    pub columns: Vec<RawColumn<'a>>,
    pub numbers: DenseCells,
    pub rules: ReadRules,
    /// What was left out, each in a few words for the report.
    pub left_out: Vec<String>,
}

/// The rows of the table itself, and what else was found among and under them.
pub struct TableText<'a> {
    pub rows: usize,
    columns: Vec<ColumnText<'a>>,
    numbers: DenseCells,
    /// Each is a few words for the report, and a warning.
    left_out: Vec<(String, String)>,
    pub repeats_header: bool,
    pub first_blank_row: Option<usize>,
}

impl<'a> CsvColumns<'a> {
    pub fn into_raw(self, layout: &CsvLayout) -> (RawTable<'a>, NumericCells<'static>) {
        let Self { rows, columns, numbers, rules, .. } = self;
        let naming = if layout.header.is_some() { ColumnNaming::Named } else { ColumnNaming::Positions };
        (RawTable { rows, naming, columns, rules, is_file: true }, NumericCells::Dense(numbers))
    }
}

impl<'a> CsvReader<'a, '_> {
    pub fn read(&self) -> Result<CsvColumns<'a>> {
        let mut rules = self.guess_rules()?;
        loop {
            let table = self.table_text(self.all_rows(&rules)?, &rules, &[]);
            if table.rows == 0 {
                return Err(Error::data("there are no rows of data"));
            }
            if let Some(reading) = self.reading(&table, &mut rules)? {
                return self.finish(table, reading);
            }
        }
    }

    /// None if the rows must be read again, by the `rules` as this leaves them.
    pub fn reading(&self, table: &TableText, rules: &mut ParseRules) -> Result<Option<TableReading>> {
        let reading = read_columns(&table.columns, self.rules, self.source(), self.text.job())?;
        self.refuse_problems(&reading)?;
        Ok((!keep_text_where_needed(&mut rules.storage, &table.columns, &reading)).then_some(reading))
    }

    fn source(&self) -> CellSource {
        match self.text.is_sheet {
            true => CellSource::Sheet,
            false => CellSource::Delimited {
                may_have_decimal_commas: b";\t".contains(&self.layout.syntax.separator),
            },
        }
    }

    pub fn guess_rules(&self) -> Result<ParseRules<'a>> {
        let storage = |(name, &role): (&String, &ColumnRole)| match role {
            ColumnRole::Label | ColumnRole::Id | ColumnRole::Group => CellStorage::TextOnly,
            ColumnRole::Category | ColumnRole::Text => CellStorage::Text,
            _ if ColumnText::keeps_codes(name, role) => CellStorage::NumbersOrCodes,
            _ => CellStorage::Numbers,
        };
        let storage = self.layout.names.iter().zip(self.roles).map(storage).collect();
        let mut rules = ParseRules {
            layout: self.layout,
            decimal: self.rules.decimal.unwrap_or(DecimalMark::Point),
            storage,
        };
        let size = BatchSize { rows: SAMPLE_CELLS / self.roles.len() + 2, ..BatchSize::WHOLE };
        let sample = CsvRows::read(&mut self.records()?, &rules, size, Vec::new())?;
        let columns = self.table_text(sample, &rules, &[]).columns;
        let reading = read_columns(&columns, self.rules, self.source(), self.text.job())?;
        for (storage, own) in rules.storage.iter_mut().zip(&reading.columns) {
            if *storage != CellStorage::TextOnly
                && matches!(own, Ok(ColumnReading::Words | ColumnReading::Dates(_)))
            {
                *storage = CellStorage::Text;
            }
        }
        if !self.text.is_sheet {
            rules.decimal = reading.rules.decimal.unwrap_or(rules.decimal);
        }
        Ok(rules)
    }

    fn records(&self) -> Result<CsvRecords<'a>> {
        CsvRecords::new(self.text.lines()?, self.layout.syntax, self.layout.first_line)
    }

    /// A chunk cannot locate an error or a skipped line in the file, or tell an error from a quoted line break at its
    /// end. So in those cases the file is read in sequence.
    fn all_rows(&self, rules: &ParseRules) -> Result<CsvRows> {
        let in_sequence = || CsvRows::read(&mut self.records()?, rules, BatchSize::WHOLE, Vec::new());
        if self.layout.skips_rows() {
            return in_sequence();
        }
        match chunks::read(&mut self.records()?.lines, self.layout.first_line - 1, rules, BatchSize::WHOLE) {
            Err(error) if error.kind() == ErrorKind::Data => in_sequence(),
            rows => rows,
        }
    }

    /// `earlier` has the sums of any rows before these.
    pub fn table_text(&self, rows: CsvRows, rules: &ParseRules, earlier: &[ColumnSum]) -> TableText<'a> {
        let CsvRows { count, table, plain, encoders, footers, header_lines, first_blank_row, .. } = rows;
        let columns = self.layout.names.iter().zip(self.roles).zip(encoders).zip(plain);
        let columns = columns.map(|(((name, &role), encoder), plain)| {
            let (spellings, places) = encoder.finish();
            ColumnText { name, role, spellings, places, plain }
        });
        let slots =
            DenseCells::with_slots(rules.storage.iter().map(|&storage| storage != CellStorage::TextOnly));
        let numbers = DenseCells { values: table, ..slots };
        let mut table = TableText {
            rows: count,
            columns: columns.collect(),
            numbers,
            left_out: Vec::new(),
            repeats_header: !header_lines.is_empty(),
            first_blank_row: None,
        };
        if let Some(&line) = header_lines.first() {
            let (copies, place) = (counted(header_lines.len(), "repeated header"), self.text.place(line));
            table
                .left_out
                .push((copies, format!("the header recurs, first at {place}, and is not read as a row")));
        }
        if let Some(Footer { line, text, .. }) = footers.first() {
            let (place, text) = (self.text.place(*line), quoted(text));
            let warning = format!("the text from {place} on, {text}, is left out as a footer");
            table.leave_out(footers.len(), counted(footers.len(), "footer line"), warning);
        }
        let end = table.end(rules, earlier);
        if let Some((count, word)) = end.totals(table.rows) {
            let says = word.map(|word| format!(", marked {},", quoted(word))).unwrap_or_default();
            let warning = match count {
                1 => format!("the last row{says} holds the totals of the others, and is left out"),
                _ => format!("the last {count} rows{says} hold the totals of the others, and are left out"),
            };
            table.leave_out(count, format!("{} of totals", counted(count, "row")), warning);
        }
        table.first_blank_row = first_blank_row.filter(|&(_, row)| row < table.rows).map(|(line, _)| line);
        table
    }

    /// Data without classes can only be scored, and a model's own rules may read what these cannot.
    fn refuse_problems(&self, reading: &TableReading) -> Result<()> {
        let is_for_scoring = self.is_batch || !self.roles.contains(&ColumnRole::Label);
        let mut problems = reading
            .columns
            .iter()
            .zip(self.roles)
            .filter_map(|(own, role)| Some((own.as_ref().err()?, role)));
        problems
            .find(|(_, role)| !is_for_scoring || **role != ColumnRole::Feature)
            .map_or(Ok(()), |(error, _)| Err(error.clone()))
    }

    pub fn finish(&self, table: TableText<'a>, reading: TableReading) -> Result<CsvColumns<'a>> {
        let job = self.text.job();
        table.warn_of_left_out(job);
        let TableText { rows, columns, mut numbers, left_out, first_blank_row, .. } = table;
        if let Some(place) = first_blank_row.map(|line| self.text.place(line)) {
            job.warn(format!("empty rows are skipped, the first at {place}; to keep one, write `NA` in it"));
        }
        if self.rules.decimal.is_none() && reading.has_bare_commas && self.layout.syntax.separator == b',' {
            job.warn(
                "cells such as `1,5` are read with a decimal comma; if they are text, use `categorical=`",
            );
        }
        let errors = reading.columns.iter().filter_map(|own| own.as_ref().err());
        for error in errors.take(3).filter(|_| !self.is_batch) {
            job.warn(format!(
                "{error}; there is no need to if it is for a model whose training data was loaded that way"
            ));
        }
        let mut raw = Vec::new();
        for (position, (mut column, own)) in columns.into_iter().zip(reading.columns).enumerate() {
            job.checkpoint()?;
            if column.plain.count + column.spellings.cells.len() == 0 && self.is_only_a_margin(position) {
                column.role = ColumnRole::Dropped;
            }
            let into_table = |spellings: &Spellings, values: &[f64]| {
                if let Some(slot) = numbers.slots[position] {
                    for &(row, code) in &spellings.cells {
                        numbers.values[row as usize * numbers.width + slot] = values[code as usize];
                    }
                }
                ColumnValues::Deferred
            };
            raw.push(column.into_raw(own, rows, &reading.rules, into_table)?);
        }
        let left_out = left_out.into_iter().map(|(words, _)| words);
        Ok(CsvColumns { rows, columns: raw, numbers, rules: reading.rules, left_out: left_out.collect() })
    }

    /// Whether a column without any cell has no name either, and no option gave it a role.
    fn is_only_a_margin(&self, position: usize) -> bool {
        let is_row_names = position == 0 && self.layout.has_row_names && self.roles[0] == ColumnRole::Id;
        is_row_names || (self.layout.nameless.contains(&position) && self.roles[position].has_inferred_type())
    }
}

impl TableText<'_> {
    pub fn end<'a>(&'a self, rules: &ParseRules, earlier: &'a [ColumnSum]) -> TableEnd<'a> {
        TableEnd { columns: &self.columns, numbers: &self.numbers, decimal: rules.decimal, earlier }
    }

    pub fn warn_of_left_out(&self, job: &Job) {
        self.left_out.iter().for_each(|(_, warning)| job.warn(warning));
    }

    /// Drops so many of the last rows.
    fn leave_out(&mut self, count: usize, words: String, warning: String) {
        let DenseCells { values, width, slots } = &mut self.numbers;
        self.rows -= count;
        for (column, slot) in self.columns.iter_mut().zip(slots) {
            let dropped =
                slot.iter().flat_map(|slot| values[self.rows * *width..].iter().skip(*slot).step_by(*width));
            column.plain.count -= dropped.filter(|value| !value.is_nan()).count();
            column.spellings.truncate(self.rows);
        }
        values.truncate(self.rows * *width);
        self.left_out.push((words, warning));
    }
}

/// Returns whether the file must be read again, with the `storage` that this changed.
fn keep_text_where_needed(
    storage: &mut [CellStorage],
    columns: &[ColumnText],
    reading: &TableReading,
) -> bool {
    let mut is_changed = false;
    for ((storage, column), own) in storage.iter_mut().zip(columns).zip(&reading.columns) {
        let is_needed = match own {
            Ok(ColumnReading::Numbers(_) | ColumnReading::Dates(_)) => false,
            Ok(ColumnReading::NeedsText) => true,
            Ok(ColumnReading::Words) | Err(_) => column.plain.count > 0,
        };
        if is_needed && matches!(storage, CellStorage::Numbers | CellStorage::NumbersOrCodes) {
            (*storage, is_changed) = (CellStorage::Text, true);
        }
    }
    is_changed
}
