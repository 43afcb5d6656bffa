//! Formulas that were never calculated. A program that writes one leaves it with no value, or, as XlsxWriter does,
//! with 0.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor};
use std::ops::ControlFlow;

use calamine::Data as Cell;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::open::{Workbook, damaged};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};

const CALCULATE: &str = "open the workbook, recalculate it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice) and \
                         save it, or write the values in place of the formulas";

/// What the formulas of a sheet hold, by column.
#[derive(Default)]
pub struct SheetFormulas(BTreeMap<u32, FormulaRows>);

/// The first row in which a formula holds each kind of value.
#[derive(Default)]
struct FormulaRows {
    nothing: Option<u32>,
    zero: Option<u32>,
    other: Option<u32>,
}

/// The first formula of a column whose values are, or may be, only placeholders.
pub struct UncalculatedFormula {
    row: u32,
    pub column: u32,
    holds: &'static str,
    is_certain: bool,
}

impl SheetFormulas {
    pub fn add(&mut self, (row, column): (u32, u32), value: &Cell) {
        let column = self.0.entry(column).or_default();
        let first = match value {
            Cell::Empty => &mut column.nothing,
            Cell::Float(0.0) | Cell::Int(0) => &mut column.zero,
            Cell::DateTime(moment) if moment.as_f64() == 0.0 => &mut column.zero,
            _ => &mut column.other,
        };
        first.get_or_insert(row);
    }

    /// `bytes` are those of the whole `workbook`.
    pub fn uncalculated(
        &self,
        workbook: &Workbook,
        bytes: &[u8],
        job: &Job,
    ) -> Result<Vec<UncalculatedFormula>> {
        if self.0.values().all(|own| own.nothing.is_none() && own.other.is_some()) {
            return Ok(Vec::new());
        }
        let valueless = |(&column, own): (&u32, &FormulaRows)| {
            Some(UncalculatedFormula { row: own.nothing?, column, holds: "no value", is_certain: true })
        };
        Ok(match workbook {
            Workbook::Xlsx(_) if awaits_calculation(bytes, job)? => self.with_only_placeholders(),
            Workbook::Ods(_) if !has_bare_formula(bytes, job)? => Vec::new(),
            _ => self.0.iter().filter_map(valueless).collect(),
        })
    }

    /// A program that gave some formulas their values may have given others 0 or empty text, which look the same as
    /// its placeholders.
    fn with_only_placeholders(&self) -> Vec<UncalculatedFormula> {
        let is_certain = self.0.values().all(|own| own.other.is_none());
        let formula = |(&column, own): (&u32, &FormulaRows)| {
            let (row, holds) =
                own.zero.map(|row| (row, "only 0")).or(own.nothing.map(|row| (row, "no value")))?;
            Some(UncalculatedFormula { row, column, holds, is_certain })
        };
        self.0.iter().filter(|(_, own)| own.other.is_none()).filter_map(formula).collect()
    }
}

impl UncalculatedFormula {
    /// Fails if the formula was certainly never calculated, and otherwise warns.
    pub fn warn_or_fail(&self, sheet: &str, job: &Job) -> Result<()> {
        let (cell, holds) = (quoted(format!("{}{}", letters(self.column), self.row + 1)), self.holds);
        if self.is_certain {
            let message = format!("its formulas were never calculated, so the one in {cell} holds {holds}");
            return Err(Error::data(message).with_remedy(CALCULATE).within(sheet));
        }
        job.warn(format!(
            "{sheet}: the formulas from {cell} down hold {holds}, and may never have been calculated; if so, {CALCULATE}"
        ));
        Ok(())
    }
}

/// `A` for 0, and `AA` for 26.
fn letters(column: u32) -> String {
    let before = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// Whether an xlsx file is flagged to be calculated when it is opened. Excel and LibreOffice clear that flag.
fn awaits_calculation(bytes: &[u8], job: &Job) -> Result<bool> {
    /// In manual calculation mode, XlsxWriter leaves no trace but this `calcId` beside `calcOnSave`.
    const XLSXWRITER: &str = "124519";
    search(bytes, "xl/workbook.xml", job, |event| match event {
        Event::Start(tag) if tag.local_name().as_ref() == "calcPr" => {
            let is = |name, values: &[&str]| {
                attribute(tag, name).is_some_and(|own| values.contains(&own.as_str()))
            };
            let is_manual = is("calcOnSave", &["0", "false"]) && is("calcId", &[XLSXWRITER]);
            ControlFlow::Break(is("fullCalcOnLoad", &["1", "true"]) || is_manual)
        }
        _ => ControlFlow::Continue(()),
    })
}

/// Whether an ods file has a formula with neither a value nor text. One whose result is empty text has a paragraph.
fn has_bare_formula(bytes: &[u8], job: &Job) -> Result<bool> {
    let mut is_bare = false;
    search(bytes, "content.xml", job, |event| {
        match event {
            Event::Start(tag) => {
                is_bare = attribute(tag, "table:formula").is_some()
                    && attribute(tag, "office:value-type").is_none();
            }
            Event::End(_) if is_bare => return ControlFlow::Break(true),
            _ => {}
        }
        ControlFlow::Continue(())
    })
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// Passes each XML event in one `part` of an archive to `inspect`, until that gives an answer. If it gives none, the
/// result is false.
fn search(
    bytes: &[u8],
    part: &str,
    job: &Job,
    mut inspect: impl FnMut(&Event) -> ControlFlow<bool>,
) -> Result<bool> {
    let mut scan = || -> io::Result<bool> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        let Some(index) = archive.index_for_name(part) else { return Ok(false) };
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_index(index)?));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        loop {
            job.checkpoint()?;
            buffer.clear();
            let event = reader.read_event_into(&mut buffer).map_err(io::Error::other)?;
            match inspect(&event) {
                ControlFlow::Break(answer) => return Ok(answer),
                ControlFlow::Continue(()) if event == Event::Eof => return Ok(false),
                ControlFlow::Continue(()) => {}
            }
        }
    };
    scan().map_err(|cause| cause.downcast().unwrap_or_else(|_| damaged()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 701, 702, 16_383].map(super::letters), ["A", "Z", "AA", "ZZ", "AAA", "XFD"]);
    }
}
