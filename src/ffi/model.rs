//! `limen_model`.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, give, required};
use super::data::limen_data;
use super::guard::{guard, guard_report, guard_verb, guard_with_handle};
use super::handles::{limen_context, limen_report};
use super::status::limen_status;
use crate::{Error, Model, Report};

/// A fitted recipe.
pub struct limen_model {
    pub(super) inner: Model,
}

impl limen_model {
    /// Writes a new handle to the caller's output.
    pub(super) fn give(out: &mut MaybeUninit<*mut Self>, inner: Model) {
        give(out, Self { inner });
    }
}

/// Frees a model.
///
/// - Ownership: takes the handle, which may be NULL.
/// - Threads: no other may be using the handle.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_free(model: Option<Box<limen_model>>) {
    drop(model);
}

/// Reports what a model learnt.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_inspect(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::inspect(context, &required(model, "model")?.inner, options.options()?)
    })
}

/// Gives data in the columns that a model's learner sees.
///
/// - Ownership: free `*out` with limen_data_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_transform(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let out = required(out, "out")?;
        let (data, report) = crate::transform(
            context,
            &required(model, "model")?.inner,
            &required(data, "data")?.inner,
            options.options()?,
        )?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Reads a model file of limen, LIBSVM or LIBLINEAR.
///
/// - Ownership: free `*out` with limen_model_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _IO, _MODEL_FILE, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_read(
    ctx: Option<&mut limen_context>,
    path: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_model>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        let (model, report) = crate::read_model(context, path.read("path")?, options.options()?)?;
        limen_model::give(out, model);
        Ok(report)
    })
}

/// Writes a model file, or with "format=onnx" or "format=libsvm", the model for those. On failure any old file is left intact.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _IO, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_save(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    path: Text,
    options: Text,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        crate::save_model(context, &required(model, "model")?.inner, path.read("path")?, options.options()?)
    })
}

/// Rebuilds a model from the `length` bytes of a model file.
///
/// - Ownership: free `*out` with limen_model_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _MODEL_FILE, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_model_from_bytes(
    ctx: Option<&mut limen_context>,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<*mut limen_model>>,
) -> limen_status {
    guard(ctx, |context| {
        let out = required(out, "out")?;
        // SAFETY: the caller promises that `bytes` holds `length` items.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        limen_model::give(out, crate::model_from_bytes(context, bytes)?);
        Ok(())
    })
}

/// Gives the bytes of a model's file, and their number.
///
/// - Ownership: the bytes are the context's, until its next call ends.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_to_bytes(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    out: Option<&mut MaybeUninit<*const u8>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard_with_handle(ctx, None, |ctx| {
        let (out, length) = (required(out, "out")?, required(length, "length")?);
        ctx.bytes = crate::model_to_bytes(&mut ctx.inner, &required(model, "model")?.inner)?;
        out.write(ctx.bytes.as_ptr());
        length.write(ctx.bytes.len());
        Ok(Report::new())
    })
}

/// Reports the values of limen_inspect, and what a model takes and gives: "features", whether they are "named",
/// whether it gives "probabilities", and the tables "classes", "columns" and "levels".
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_describe(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::describe_model(context, &required(model, "model")?.inner, options.options()?)
    })
}

pub(super) fn no_probabilities() -> Error {
    Error::argument("the model gives no probabilities").with_remedy("put `calibrate` after its learner")
}
