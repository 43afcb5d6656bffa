//! CSV and its relatives, as spreadsheets, R, pandas and MATLAB write them.

mod batches;
mod chunks;
mod columns;
mod decimal;
mod escaping;
mod footers;
mod header;
mod layout;
mod options;
mod quoting;
mod records;
mod rows;
mod sample;
mod totals;
mod write;

pub use write::{CsvEncoder, warn_of_lost_levels, warn_of_lost_names};

use super::batch_plan::BatchReader;
use super::lines::TextSource;
use crate::base::wording::{counted, listed, quoted};
use crate::base::{ErrorKind, Job, Result};
use crate::data::cells::DecimalMark;
use crate::data::{ColumnRole, Data, column_roles_in_file};
use crate::syntax::options::Settings;
use batches::CsvBatches;
use columns::{CsvColumns, CsvReader};
use layout::CsvLayout;
use options::CsvOptions;
use records::CsvRecords;

const QUOTE: Option<u8> = Some(b'"');

/// The data, and a sentence on how the file was read.
pub fn read(text: TextSource, settings: &Settings) -> Result<(Data, String)> {
    let options = CsvOptions::of(settings, text.is_sheet)?;
    match read_with(text, &options, options.quote.unwrap_or(QUOTE), settings) {
        Err(error) if error.kind() == ErrorKind::Data && has_quotes_as_text(text, &options) => {
            read_with(text, &options, None, settings)
        }
        read => read,
    }
}

/// Hands `consume` a reader of its rows. Whether quotes are text must be known beforehand.
pub fn in_batches<T>(
    text: TextSource,
    settings: &Settings,
    consume: impl FnOnce(&mut dyn BatchReader) -> Result<T>,
) -> Result<T> {
    let options = CsvOptions::of(settings, false)?;
    let quote = if has_quotes_as_text(text, &options) { None } else { options.quote.unwrap_or(QUOTE) };
    let layout = CsvLayout::find(text, &options, quote)?;
    warn_of_skipped_lines(&layout, text.job());
    let roles = roles_of(&layout, settings)?;
    consume(&mut CsvBatches::new(CsvReader {
        text,
        layout: &layout,
        roles: &roles,
        rules: &options.rules,
        is_batch: true,
    }))
}

/// Whether it is separated by tabs, and all its rows are as wide only if its quotes are text.
fn has_quotes_as_text(text: TextSource, options: &CsvOptions) -> bool {
    let Ok(layout) = CsvLayout::find(text, options, None) else { return false };
    let is_regular = |quote| -> Result<bool> {
        let mut records = CsvRecords::new(text.lines()?, options.syntax(b'\t', quote), layout.first_line)?;
        let (width, mut has_ended) = (layout.names.len(), false);
        while records.advance()? {
            records.refuse_hidden_rows(width)?;
            let is_row = records.cells().count() >= width && records.cells().skip(width).all(str::is_empty);
            // Only a footer may follow the rows.
            if is_row == has_ended && (has_ended || records.cells().count() > 1) {
                return Ok(false);
            }
            has_ended = !is_row;
        }
        Ok(true)
    };
    options.quote.is_none()
        && layout.syntax.separator == b'\t'
        && has_a_quote(text).unwrap_or(false)
        && !is_regular(QUOTE).unwrap_or(false)
        && is_regular(None).unwrap_or(false)
}

fn has_a_quote(text: TextSource) -> Result<bool> {
    let (mut lines, mut chunk) = (text.lines()?, String::new());
    while lines.take_chunk(&mut chunk, 1 << 16)? && !chunk.contains('"') {}
    Ok(chunk.contains('"'))
}

fn read_with(
    text: TextSource,
    options: &CsvOptions,
    quote: Option<u8>,
    settings: &Settings,
) -> Result<(Data, String)> {
    let (layout, job) = (CsvLayout::find(text, options, quote)?, text.job());
    let roles = roles_of(&layout, settings)?;
    let table =
        CsvReader { text, layout: &layout, roles: &roles, rules: &options.rules, is_batch: false }.read()?;
    warn_of_skipped_lines(&layout, job);
    let read_as = describe(&layout, &table, text.is_sheet);
    let (table, cells) = table.into_raw(&layout);
    let data = table.assemble(settings, cells, job)?;
    if text.is_sheet {
        warn_of_empty_columns(&data, job);
    }
    Ok((data, read_as))
}

fn roles_of(layout: &CsvLayout, settings: &Settings) -> Result<Vec<ColumnRole>> {
    let mut roles = column_roles_in_file(&layout.names, settings).map_err(|error| match layout.header {
        Some(_) => error,
        None => error.within("read as having no header (see `header=`)"),
    })?;
    let is_undecided =
        roles[0] == if settings.has("features") { ColumnRole::Unlisted } else { ColumnRole::Feature };
    if layout.has_row_names && is_undecided {
        roles[0] = if settings.has("id") { ColumnRole::Ignored } else { ColumnRole::Id };
    }
    Ok(roles)
}

/// The positions of the columns that are left out.
pub fn ignored_in_sheet(text: TextSource, settings: &Settings) -> Result<Vec<usize>> {
    let options = CsvOptions::of(settings, true)?;
    let roles = column_roles_in_file(&CsvLayout::find(text, &options, QUOTE)?.names, settings)?;
    Ok((0..roles.len()).filter(|&column| roles[column].is_left_out()).collect())
}

fn warn_of_skipped_lines(layout: &CsvLayout, job: &Job) {
    if layout.comments > 0 {
        job.warn("the lines that start with `#` above the table are left out as comments");
    }
    if layout.titles > 0 && layout.header.is_none() {
        job.warn(format!(
            "the text in the first {} is skipped as a title, not read as data or a header",
            if layout.titles == 1 { "line".into() } else { counted(layout.titles, "line") }
        ));
    }
}

/// In xls, a formula that was never calculated looks like one whose result is empty text.
fn warn_of_empty_columns(data: &Data, job: &Job) {
    let columns = data.features.columns.iter().enumerate();
    let mut empty = columns.filter(|(at, _)| data.features.column(*at).all(f64::is_nan)).peekable();
    if empty.peek().is_some() {
        job.warn(format!(
            "there are no values in {}; if there are formulas, open and save the workbook to calculate them",
            listed(empty.map(|(_, column)| &column.name))
        ));
    }
}

fn describe(layout: &CsvLayout, table: &CsvColumns, is_sheet: bool) -> String {
    let separator = match layout.syntax.separator {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        other => quoted(char::from(other).to_string()),
    };
    let skipped = |count: usize, noun: &str| (count > 0).then(|| format!("{} skipped", counted(count, noun)));
    let facts = [
        (!is_sheet).then(|| format!("separated by {separator}")),
        layout.syntax.quote.is_none().then(|| "quotes as text".into()),
        (table.rules.decimal == Some(DecimalMark::Comma)).then(|| "decimal commas".into()),
        table.rules.dates.map(|order| format!("dates as {}", <&str>::from(order))),
        skipped(layout.comments, "comment line"),
        skipped(layout.titles, "title line"),
        Some(if layout.header.is_some() { "a header" } else { "no header" }.into()),
        (layout.has_row_names && table.columns[0].role != ColumnRole::Dropped).then(|| "row names".into()),
    ];
    let left_out = table.left_out.iter().map(|words| format!("{words} left out"));
    facts.into_iter().flatten().chain(left_out).collect::<Vec<String>>().join(", ")
}
