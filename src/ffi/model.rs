//! `limen_model`.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, fill, give, required};
use super::context::limen_context;
use super::data::limen_data;
use super::guard::{guard, guard_report, guard_verb};
use super::report::limen_report;
use super::status::limen_status;
use crate::{Model, Report};

/// A fitted recipe.
pub struct limen_model {
    pub(super) inner: Model,
}

impl limen_model {
    /// Hands what a verb made to the caller, and passes its report on.
    pub(super) fn give(out: &mut MaybeUninit<*mut Self>, (inner, report): (Model, Report)) -> Report {
        give(out, Self { inner });
        report
    }
}

/// Frees a model.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_free(model: Option<Box<limen_model>>) {
    drop(model);
}

/// Reports what a model learnt.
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
        Ok(limen_data::give(
            out,
            crate::transform(
                context,
                &required(model, "model")?.inner,
                &required(data, "data")?.inner,
                options.options()?,
            )?,
        ))
    })
}

/// Reads a model file.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_read(
    ctx: Option<&mut limen_context>,
    path: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_model>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        Ok(limen_model::give(out, crate::read_model(context, path.read("path")?, options.options()?)?))
    })
}

/// Writes a model file. On failure any old file is left whole.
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
        give(out, limen_model { inner: crate::model_from_bytes(context, bytes)? });
        Ok(())
    })
}

/// Copies the bytes of a model's file to `out`, which holds `length` items, and their number to `size`.
/// With `out` NULL it gives only the size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_model_to_bytes(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    out: *mut u8,
    length: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard(ctx, |context| {
        let size = required(size, "size")?;
        let bytes = crate::model_to_bytes(context, &required(model, "model")?.inner)?;
        if !out.is_null() {
            // SAFETY: the caller promises that `out` holds `length` items.
            unsafe { fill(out, length, bytes.len(), bytes.iter().copied()) }?;
        }
        size.write(bytes.len());
        Ok(())
    })
}
