//! CSV and its relatives, as spreadsheets, R, pandas and MATLAB write them.

mod cells;
mod chunks;
mod columns;
mod decimal;
mod layout;
mod records;
mod rows;
mod stats;
mod write;

pub use write::{CsvDialect, warn_of_lost_levels, warn_of_lost_names};

use super::lines::TextSource;
use crate::base::wording::{counted, listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, Data, FeatureValues, RawColumn, RawTable, column_roles_in_file,
    level_number,
};
use crate::syntax::options::Settings;
use cells::CellValue;
use columns::CsvReader;
use layout::CsvLayout;

/// The data, and a sentence on how the file was read.
pub fn read(text: TextSource, settings: &Settings) -> Result<(Data, String)> {
    let separator = if text.is_sheet { Some(b',') } else { separator(settings)? };
    let (mut layout, job) = (CsvLayout::find(text, separator, settings.optional("header"))?, text.job());
    let mut roles =
        column_roles_in_file(&layout.names, settings).map_err(|error| match layout.has_header {
            true => error,
            false => error.within("read as having no header (see `header=`)"),
        })?;
    if layout.titles > 0 && !layout.has_header {
        job.warn(format!(
            "the text in the first {} is skipped as a title, not read as data or a header",
            if layout.titles == 1 { "line".into() } else { counted(layout.titles, "line") }
        ));
    }
    if layout.has_row_names && roles[0] == ColumnRole::Feature {
        roles[0] = if settings.has("id") { ColumnRole::Ignored } else { ColumnRole::Id };
    }
    let (decimal, missing) = (settings.optional("decimal"), settings.list("missing"));
    let mut columns =
        CsvReader { text, layout: &layout, roles: &roles, decimal, missing: &missing }.read()?;
    if decimal.is_none() && columns.notation.decimal == ',' && layout.separator == b',' {
        job.warn("cells such as `1,5` are read with a decimal comma; if they are text, use `categorical=`");
    }
    // An empty first column is only a margin.
    if layout.has_row_names
        && matches!(&columns.cells[0], (ColumnRole::Id, ColumnValues::Categorical(ids)) if ids.levels.is_empty())
    {
        (columns.cells[0], layout.has_row_names) = ((ColumnRole::Ignored, ColumnValues::Deferred), false);
    }
    let cells =
        layout.names.iter().zip(columns.cells).map(|(name, (role, cells))| RawColumn { name, role, cells });
    let naming = if layout.has_header { ColumnNaming::Named } else { ColumnNaming::Positions };
    let table = RawTable { rows: columns.rows, naming, columns: cells.collect() };
    let mut data = table.assemble(settings, FeatureValues::Dense(columns.table), job)?;
    for word in &missing {
        let as_in_the_file =
            if let CellValue::Number(number) = columns.notation.read(word) { Some(number) } else { None };
        data.missing_codes.extend(level_number(word).into_iter().chain(as_in_the_file));
    }
    data.missing_codes.dedup();
    if text.is_sheet {
        warn_of_empty_columns(&data, job);
    }
    Ok((data, describe(&layout, columns.notation.decimal, text.is_sheet)))
}

/// The positions of the columns that `ignore=` names.
pub fn ignored_in_sheet(text: TextSource, settings: &Settings) -> Result<Vec<usize>> {
    let roles = column_roles_in_file(
        &CsvLayout::find(text, Some(b','), settings.optional("header"))?.names,
        settings,
    )?;
    Ok((0..roles.len()).filter(|&column| roles[column] == ColumnRole::Ignored).collect())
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

fn separator(settings: &Settings) -> Result<Option<u8>> {
    let Some(given) = settings.optional::<String>("separator") else { return Ok(None) };
    match given.as_bytes() {
        b"tab" | b"\\t" => Ok(Some(b'\t')),
        b"space" => Ok(Some(b' ')),
        &[mark] if !b"\"\r\n".contains(&mark) => Ok(Some(mark)),
        _ => Err(Error::argument(format!("the separator cannot be {}", quoted(&given)))
            .with_remedy("give one character, `tab` or `space`")
            .at(settings.span("separator"))),
    }
}

fn describe(layout: &CsvLayout, decimal: char, is_sheet: bool) -> String {
    let separator = match layout.separator {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        other => quoted(char::from(other).to_string()),
    };
    let facts = [
        (!is_sheet).then(|| format!("separated by {separator}")),
        (decimal == ',').then(|| "decimal commas".into()),
        (layout.titles > 0).then(|| format!("{} skipped", counted(layout.titles, "title line"))),
        Some(if layout.has_header { "a header" } else { "no header" }.into()),
        layout.has_row_names.then(|| "row names".into()),
    ];
    facts.into_iter().flatten().collect::<Vec<String>>().join(", ")
}
