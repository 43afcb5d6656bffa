//! The functions of `limen_context`.

use std::mem::MaybeUninit;

use libc::{c_char, c_int, c_void};

use super::arguments::Text;
use super::guard::{catch_panic, guard, guard_report, guard_verb};
use super::handles::{limen_context, limen_report};
use super::status::limen_status;
use crate::{Context, Scorer};

/// Called during long calls, on the calling thread, about every 50 ms, with the fraction of the work that is
/// done, which never decreases and stays below 1. Return 0 to go on, and anything else to cancel. It must not use the
/// context, and must return.
pub type limen_progress = Option<unsafe extern "C" fn(done: f64, user_data: *mut c_void) -> c_int>;

/// The library's version, such as "0.1.0".
///
/// - Ownership: the string is static.
/// - Threads: any.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A context with seed 0, all cores and all the memory that the process may use.
///
/// - Ownership: free it with limen_context_free.
/// - Threads: any.
/// - Errors: returns NULL.
#[unsafe(no_mangle)]
pub extern "C" fn limen_context_new() -> Option<Box<limen_context>> {
    let new = |inner| limen_context {
        inner,
        error: None,
        warnings: Vec::new(),
        bytes: Vec::new(),
        scorer: Scorer::default(),
    };
    catch_panic(|| Ok(Box::new(new(Context::new())))).ok()
}

/// Frees a context. Handles made with it stay valid.
///
/// - Ownership: takes the handle, which may be NULL.
/// - Threads: no other may be using the handle.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_context_free(ctx: Option<Box<limen_context>>) {
    drop(ctx);
}

/// Why the last call failed, with the remedy; empty if it succeeded. Never NULL.
///
/// - Ownership: the string is the context's, until its next call.
/// - Threads: one at a time for each `ctx`.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_context_error(ctx: Option<&limen_context>) -> *const c_char {
    ctx.map_or(c"`ctx` is NULL; make one with limen_context_new", |ctx| {
        ctx.error.as_deref().unwrap_or_default()
    })
    .as_ptr()
}

/// The last call's warning number `index`, or NULL if it had no more than `index` of them.
///
/// - Ownership: the string is the context's, until its next call.
/// - Threads: one at a time for each `ctx`.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_context_warning(ctx: Option<&limen_context>, index: usize) -> *const c_char {
    ctx.and_then(|ctx| ctx.warnings.get(index)).map_or(std::ptr::null(), |warning| warning.as_ptr())
}

/// Sets the progress callback, or removes it if `callback` is NULL. `user_data` is optional.
///
/// - Ownership: `user_data` stays yours, and must last as long as the callback is set.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_context_set_progress(
    ctx: Option<&mut limen_context>,
    callback: limen_progress,
    user_data: *mut c_void,
) -> limen_status {
    let address = user_data.expose_provenance();
    guard(ctx, |context| {
        match callback {
            // SAFETY: the caller promises that its callback may be called with its own data.
            Some(callback) => context.set_progress(
                move |done| unsafe { callback(done, std::ptr::with_exposed_provenance_mut(address)) } == 0,
            ),
            None => context.clear_progress(),
        }
        Ok(())
    })
}

/// Changes the context's settings, as in "seed=7 threads=4 memory_mb=2000", and reports them.
///
/// - Ownership: free `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_set(
    ctx: Option<&mut limen_context>,
    options: Text,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| crate::set(context, options.options()?))
}

/// Describes a step or the options of a verb, such as "smote" or "cv". An empty `topic` lists the steps.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_help(
    ctx: Option<&mut limen_context>,
    topic: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |_| crate::help(topic.read("topic")?))
}
