//! The one guard around every export that can fail.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use super::arguments::{c_string, give, required};
use super::handles::{limen_context, limen_report};
use super::status::{self, LIMEN_ERROR_ARGUMENT, LIMEN_OK, limen_status};
use crate::base::WORKER_NAME;
use crate::{Context, Error, Report, Result};

thread_local! {
    static INSIDE_A_CALL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `call`, and leaves its error, if any, in the context.
pub(super) fn guard(
    ctx: Option<&mut limen_context>,
    call: impl FnOnce(&mut Context) -> Result<()>,
) -> limen_status {
    guard_verb(ctx, None, |context| call(context).map(|()| Report::new()))
}

/// As [`guard_verb`], for a verb whose report is its whole result.
pub(super) fn guard_report(
    ctx: Option<&mut limen_context>,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
    call: impl FnOnce(&mut Context) -> Result<Report>,
) -> limen_status {
    let has_output = required(out.as_ref(), "out").map(drop);
    guard_verb(ctx, out, |context| has_output.and_then(|()| call(context)))
}

/// As [`guard`], for a verb: its warnings go to the context, and its report to the caller who wants it.
pub(super) fn guard_verb(
    ctx: Option<&mut limen_context>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
    call: impl FnOnce(&mut Context) -> Result<Report>,
) -> limen_status {
    guard_with_handle(ctx, report, |ctx| call(&mut ctx.inner))
}

/// As [`guard_verb`], for a call that keeps something in the context.
pub(super) fn guard_with_handle(
    ctx: Option<&mut limen_context>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
    call: impl FnOnce(&mut limen_context) -> Result<Report>,
) -> limen_status {
    let Some(ctx) = ctx else { return LIMEN_ERROR_ARGUMENT };
    // The bytes lent by the last call may be this call's input, so they are freed only when it ends.
    let _lent = std::mem::take(&mut ctx.bytes);
    match catch_panic(|| call(ctx)) {
        Ok(result) => {
            ctx.error = None;
            ctx.warnings = result.warnings().iter().map(|warning| c_string(warning)).collect();
            if let Some(report) = report {
                give(report, limen_report::new(result));
            }
            LIMEN_OK
        }
        Err(error) => {
            ctx.error = Some(c_string(&error.to_string()));
            ctx.warnings.clear();
            status::of(error.kind())
        }
    }
}

/// Turns a panic into an error. Rust prints a panic even when it is caught, so a hook silences
/// limen's own and passes any other to the hook that was there before.
pub(super) fn catch_panic<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !INSIDE_A_CALL.get() && std::thread::current().name() != Some(WORKER_NAME) {
                previous(panic);
            }
        }));
    });
    let was_inside = INSIDE_A_CALL.replace(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    INSIDE_A_CALL.set(was_inside);
    result.unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffi::context::limen_context_new;

    #[test]
    fn a_panic_becomes_a_status_and_the_context_goes_on() {
        let mut ctx = limen_context_new().unwrap();
        assert_eq!(guard(Some(&mut ctx), |_| panic!("oops")), status::LIMEN_ERROR_INTERNAL);
        assert!(ctx.error.as_ref().unwrap().to_str().unwrap().contains("oops"));
        assert_eq!(guard(Some(&mut ctx), |_| Ok(())), LIMEN_OK);
        assert!(ctx.error.is_none());
    }
}
