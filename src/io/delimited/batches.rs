//! Delimited text, a batch of rows at a time.

use super::chunks;
use super::columns::{CsvReader, TableText};
use super::records::CsvRecords;
use super::rows::{CsvRows, ParseRules};
use super::totals::ColumnSum;
use crate::base::{ErrorKind, Result};
use crate::data::Data;
use crate::io::batch_plan::{BatchPlan, BatchReader, BatchSize};

pub struct CsvBatches<'a> {
    /// With the roles and the rules that the options give.
    whole: CsvReader<'a, 'a>,
    /// These two are set by the first batch.
    rules: Option<ParseRules<'a>>,
    is_in_sequence: bool,
    /// Of the next batch. None at the end.
    first_line: Option<usize>,
    /// They stand before that line, if there are any.
    records: Option<CsvRecords<'a>>,
    /// Of each column, in the rows so far.
    sums: Vec<ColumnSum>,
    /// Whether it has warned of a repeated header, and of an empty row.
    has_warned: [bool; 2],
}

impl<'a> CsvBatches<'a> {
    pub fn new(whole: CsvReader<'a, 'a>) -> Self {
        let (first_line, is_in_sequence) = (Some(whole.layout.first_line), whole.layout.skips_rows());
        Self {
            whole,
            rules: None,
            is_in_sequence,
            first_line,
            records: None,
            sums: Vec::new(),
            has_warned: [false; 2],
        }
    }

    fn records_from(&self, line: usize) -> Result<CsvRecords<'a>> {
        CsvRecords::new(self.whole.text.lines()?, self.whole.layout.syntax, line)
    }

    /// It does not end among rows that look like a footer. Once chunks have failed, it stays in sequence, as a whole
    /// file would be read.
    fn rows_from(
        &mut self,
        line: usize,
        rules: &ParseRules,
        size: BatchSize,
    ) -> Result<(CsvRows, CsvRecords<'a>)> {
        let mut records = self.records.take().map_or_else(|| self.records_from(line), Ok)?;
        if self.is_in_sequence {
            return Ok((CsvRows::read(&mut records, rules, size, Vec::new())?, records));
        }
        match chunks::read(&mut records.lines, line - 1, rules, size) {
            Err(error) if error.kind() == ErrorKind::Data => {
                self.is_in_sequence = true;
                self.rows_from(line, rules, size)
            }
            rows => Ok((rows?, records)),
        }
    }

    fn keep_first_warnings(&mut self, rows: &mut CsvRows) {
        if self.has_warned[0] {
            rows.header_lines.clear();
        }
        rows.first_blank_row.take_if(|_| self.has_warned[1]);
    }

    fn note(&mut self, table: &TableText, rules: &ParseRules) -> Result<()> {
        self.has_warned[0] |= table.repeats_header;
        self.has_warned[1] |= table.first_blank_row.is_some();
        self.sums = table.end(rules, &self.sums).sums(table.rows, self.whole.text.job())?;
        Ok(())
    }
}

impl BatchReader for CsvBatches<'_> {
    fn next(&mut self, plan: &mut BatchPlan) -> Result<Option<Data>> {
        let (Some(line), names) = (self.first_line, &self.whole.layout.names) else { return Ok(None) };
        let (roles, cell_rules) = (plan.roles(names, self.whole.roles), plan.rules.clone());
        let reader = CsvReader { roles: &roles, rules: &cell_rules, is_batch: true, ..self.whole };
        let (mut rules, mut size) =
            (self.rules.take().map_or_else(|| reader.guess_rules(), Ok)?, plan.size(names.len()));
        loop {
            let (mut rows, records) = self.rows_from(line, &rules, size)?;
            self.keep_first_warnings(&mut rows);
            let (count, next_line) = (rows.count, (!rows.has_ended).then_some(rows.last_line + 1));
            let table = reader.table_text(rows, &rules, &self.sums);
            // Only at the end of the file are such rows totals.
            if table.rows < count && next_line.is_some() {
                size = BatchSize { rows: 2 * size.rows.max(count), bytes: 2 * size.bytes };
            } else if table.rows == 0 && next_line.is_none() {
                self.first_line = None;
                table.warn_of_left_out(self.whole.text.job());
                return Ok(None);
            } else if let Some(reading) = reader.reading(&table, &mut rules)? {
                self.note(&table, &rules)?;
                (self.rules, self.first_line, self.records) = (Some(rules), next_line, Some(records));
                if table.rows == 0 {
                    return self.next(plan);
                }
                let (table, cells) = reader.finish(table, reading)?.into_raw(self.whole.layout);
                return plan.assemble(table, cells, self.whole.text.job()).map(Some);
            }
        }
    }

    fn rewind(&mut self) {
        *self = Self { has_warned: self.has_warned, ..Self::new(self.whole) };
    }

    fn place(&mut self, row: usize) -> Result<String> {
        let (layout, mut before) = (self.whole.layout, 0);
        let mut records = self.records_from(layout.first_line)?;
        while before <= row && records.advance()? {
            before += usize::from(!layout.header.as_ref().is_some_and(|header| records.repeats(header)));
        }
        Ok(self.whole.text.place(records.line))
    }
}
