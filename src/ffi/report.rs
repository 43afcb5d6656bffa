//! The functions of `limen_report`.

use std::mem::MaybeUninit;

use libc::c_char;

use super::arguments::{Text, fill, required};
use super::guard::guard;
use super::handles::{limen_context, limen_report};
use super::status::limen_status;
use crate::base::wording::quoted;
use crate::{Error, Result, Value};

/// What an entry of a report, or a column of one of its tables, holds. Later releases may add kinds.
pub type limen_kind = i32;

/// Read with limen_report_number or limen_report_column. An entry with no defined value has this kind.
pub const LIMEN_NUMBER: limen_kind = 0;
/// True or false, read as the numbers 1 and 0.
pub const LIMEN_FLAG: limen_kind = 1;
/// Read with limen_report_string or limen_report_strings.
pub const LIMEN_TEXT: limen_kind = 2;
/// A table.
pub const LIMEN_TABLE: limen_kind = 3;

fn kind_of(cells: &[Value]) -> limen_kind {
    match cells.iter().find(|cell| **cell != Value::Null) {
        Some(Value::Text(_)) => LIMEN_TEXT,
        Some(Value::Flag(_)) => LIMEN_FLAG,
        _ => LIMEN_NUMBER,
    }
}

/// The name and kind of a report's entry number `index`: its values come first, and then its tables. With
/// `table` (optional), of that table's column. Past the last, `name` becomes NULL and `kind` is not written.
///
/// - Ownership: the text lives as long as `report`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_entry(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    table: Text,
    index: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
    kind: Option<&mut MaybeUninit<limen_kind>>,
) -> limen_status {
    guard(ctx, |_| {
        let (report, name, kind) =
            (required(report, "report")?, required(name, "name")?, required(kind, "kind")?);
        let entry = match table.optional("table")? {
            Some(table) => {
                report.inner.table(table)?.columns().nth(index).map(|(name, cells)| (name, kind_of(cells)))
            }
            None => {
                let values =
                    report.inner.values().map(|(name, value)| (name, kind_of(std::slice::from_ref(value))));
                values.chain(report.inner.tables().map(|(name, _)| (name, LIMEN_TABLE))).nth(index)
            }
        };
        name.write(entry.map_or(std::ptr::null(), |(entry_name, entry_kind)| {
            kind.write(entry_kind);
            report.lend(entry_name)
        }));
        Ok(())
    })
}

/// Frees a report.
///
/// - Ownership: takes the handle, which may be NULL.
/// - Threads: no other may be using the handle.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_free(report: Option<Box<limen_report>>) {
    drop(report);
}

/// The number called `name`, such as "auc". It is NaN if undefined; a boolean is 0 or 1.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_number(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    name: Text,
    out: Option<&mut MaybeUninit<f64>>,
) -> limen_status {
    guard(ctx, |_| {
        required(out, "out")?.write(required(report, "report")?.inner.number(name.read("name")?)?);
        Ok(())
    })
}

/// The text called `name`, such as "positive". It is NULL if undefined.
///
/// - Ownership: the text lives as long as `report`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_string(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    name: Text,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let (report, name) = (required(report, "report")?, name.read("name")?);
        required(out, "out")?.write(report.lend_value(report.inner.value(name)?, name)?);
        Ok(())
    })
}

/// The number of rows in a table, such as "confusion".
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_rows(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    table: Text,
    out: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard(ctx, |_| {
        required(out, "out")?.write(required(report, "report")?.inner.table(table.read("table")?)?.rows());
        Ok(())
    })
}

/// Copies a table's column of numbers to `out`, which holds `length` items. An undefined one is NaN.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_report_column(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    table: Text,
    column: Text,
    out: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let name = column.read("column")?;
        let cells = required(report, "report")?.inner.table(table.read("table")?)?.column(name)?;
        let numbers: Vec<f64> =
            cells.iter().map(Value::as_number).collect::<Option<_>>().ok_or_else(|| {
                Error::argument(format!("{} is text, not numbers", quoted(name)))
                    .with_remedy("read it with limen_report_strings")
            })?;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, numbers.len(), numbers) }
    })
}

/// Gives a table's column of text in `out`, which holds `length` pointers. A missing cell is NULL.
///
/// - Ownership: the text lives as long as `report`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_report_strings(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    table: Text,
    column: Text,
    out: *mut *const c_char,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let (report, name) = (required(report, "report")?, column.read("column")?);
        let cells = report.inner.table(table.read("table")?)?.column(name)?;
        let strings: Vec<_> =
            cells.iter().map(|cell| report.lend_value(cell, name)).collect::<Result<_>>()?;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, strings.len(), strings) }
    })
}

/// The values and tables as the limen program prints them.
///
/// - Ownership: the text lives as long as `report`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_text(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let report = required(report, "report")?;
        required(out, "out")?.write(report.lend(&report.inner.to_string()));
        Ok(())
    })
}

/// The whole report as JSON, with the keys "values", "tables" and "warnings".
///
/// - Ownership: the text lives as long as `report`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_json(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let report = required(report, "report")?;
        let mut json = Vec::new();
        crate::report::write_json(&mut json, &report.inner).map_err(Error::internal)?;
        required(out, "out")?.write(report.lend(&String::from_utf8_lossy(&json)));
        Ok(())
    })
}
