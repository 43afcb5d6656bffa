//! `limen_report`.

use std::collections::HashSet;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use libc::c_char;

use super::arguments::{Text, c_string, fill, item, required};
use super::context::limen_context;
use super::guard::guard;
use super::status::limen_status;
use crate::base::wording::quoted;
use crate::{Error, Report, Result, Value};

/// Named values and named tables.
pub struct limen_report {
    inner: Report,
    /// The strings that have been handed out. Their bytes never move.
    lent: Mutex<HashSet<CString>>,
}

impl limen_report {
    pub(super) fn new(inner: Report) -> Self {
        Self { inner, lent: Mutex::default() }
    }

    fn lend(&self, text: &str) -> *const c_char {
        let (text, mut lent) = (c_string(text), self.lent.lock().unwrap_or_else(PoisonError::into_inner));
        if !lent.contains(&text) {
            lent.insert(text.clone());
        }
        lent.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }

    fn lend_value(&self, value: &Value, name: &str) -> Result<*const c_char> {
        match value {
            Value::Null => Ok(std::ptr::null()),
            Value::Text(text) => Ok(self.lend(text)),
            _ => Err(Error::argument(format!("{} is a number, not text", quoted(name)))),
        }
    }
}

/// Frees a report.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_free(report: Option<Box<limen_report>>) {
    drop(report);
}

/// The number called `name`, such as "auc". It is NaN if undefined; a flag is 0 or 1.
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
                    .try_this("read it with limen_report_cell")
            })?;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, numbers.len(), numbers) }
    })
}

/// One cell of a table's column of text. It is NULL if missing.
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_cell(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    table: Text,
    column: Text,
    row: usize,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let (report, name) = (required(report, "report")?, column.read("column")?);
        let cell = item(report.inner.table(table.read("table")?)?.column(name)?, row, "row")?;
        required(out, "out")?.write(report.lend_value(cell, name)?);
        Ok(())
    })
}

/// The values and tables as the limen program prints them.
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
#[unsafe(no_mangle)]
pub extern "C" fn limen_report_json(
    ctx: Option<&mut limen_context>,
    report: Option<&limen_report>,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let report = required(report, "report")?;
        required(out, "out")?
            .write(report.lend(&serde_json::to_string(&report.inner).map_err(Error::internal)?));
        Ok(())
    })
}
