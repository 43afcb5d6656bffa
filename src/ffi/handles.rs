//! The two handles that the guard writes to: the context and the report.

use std::collections::HashSet;
use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

use libc::c_char;

use super::arguments::c_string;
use crate::base::wording::quoted;
use crate::{Context, Error, Report, Result, Scorer, Value};

/// The seed, threads, memory limit and progress callback, and the last call's error and warnings.
pub struct limen_context {
    pub(super) inner: Context,
    pub(super) error: Option<CString>,
    pub(super) warnings: Vec<CString>,
    /// What the last call lent to the caller.
    pub(super) bytes: Vec<u8>,
    pub(super) scorer: Scorer,
}

/// Named values and named tables.
pub struct limen_report {
    pub(super) inner: Report,
    /// The strings that have been handed out. Their bytes never move.
    lent: Mutex<HashSet<CString>>,
}

impl limen_report {
    pub(super) fn new(inner: Report) -> Self {
        Self { inner, lent: Mutex::default() }
    }

    pub(super) fn lend(&self, text: &str) -> *const c_char {
        let (text, mut lent) = (c_string(text), self.lent.lock().unwrap_or_else(PoisonError::into_inner));
        if !lent.contains(&text) {
            lent.insert(text.clone());
        }
        lent.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }

    pub(super) fn lend_value(&self, value: &Value, name: &str) -> Result<*const c_char> {
        match value {
            Value::Null => Ok(std::ptr::null()),
            Value::Text(text) => Ok(self.lend(text)),
            _ => Err(Error::argument(format!("{} is a number, not text", quoted(name)))),
        }
    }
}
