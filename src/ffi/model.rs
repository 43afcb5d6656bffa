//! `limen_model`.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, check_capacity, fill, give, required};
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

/// Reads a model file.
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

/// Writes a model file. On failure any old file is left intact.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _IO.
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

/// Gives the code of a `level` of the categorical `column` in limen_model_score. Codes differ from one
/// model to the next, so ask each model.
///
/// The text is matched as by limen_predict: by its spelling, or else by its value as a number or a boolean. A level that
/// the model never saw gives -1, with a warning, and empty text gives NaN, which is missing.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, also if the model has no such column or reads it as numbers.
#[unsafe(no_mangle)]
pub extern "C" fn limen_model_level_code(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    column: Text,
    level: Text,
    out: Option<&mut MaybeUninit<f64>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let (out, model) = (required(out, "out")?, &required(model, "model")?.inner);
        let (code, report) = crate::level_code(context, model, column.read("column")?, level.read("level")?)?;
        out.write(code);
        Ok(report)
    })
}

/// Scores raw rows for a server's inner loop. It starts no thread, and allocates nothing once this context has
/// scored as many rows with this model. The results are those of limen_predict, which is faster for many rows.
///
/// `values` holds `rows` rows of `features` numbers, row-major, in the order of the model's "columns". NaN is
/// missing. A category is what limen_model_level_code gives: its "code" in the model's "levels", or -1 for any
/// other level.
///
/// The three buffers are optional, each with its length, and are filled as by limen_predictions_scores,
/// limen_predictions_probabilities and limen_predictions_labels. A label is a row of the model's "classes".
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_model_score(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    values: *const f64,
    rows: usize,
    features: usize,
    scores: *mut f64,
    scores_length: usize,
    probabilities: *mut f64,
    probabilities_length: usize,
    labels: *mut i32,
    labels_length: usize,
) -> limen_status {
    guard_with_handle(ctx, None, |limen_context { inner: context, scorer, .. }| {
        let model = &required(model, "model")?.inner;
        // SAFETY: the caller promises `rows` times `features` values.
        let values = unsafe { array(values, rows.saturating_mul(features), "values") }?;
        if !probabilities.is_null() && !model.pipeline.has_probabilities() {
            return Err(no_probabilities());
        }
        crate::score_rows(context, scorer, model, values, features)?;
        let numbers = [
            (scores, scores_length, scorer.scores(), "scores"),
            (probabilities, probabilities_length, scorer.probabilities(), "probabilities"),
        ];
        let requested = numbers.into_iter().filter(|(out, ..)| !out.is_null());
        requested
            .clone()
            .try_for_each(|(out, length, items, name)| check_capacity(out, length, items.len(), name))?;
        // SAFETY: the caller promises that each buffer that is not NULL has its length.
        unsafe {
            if !labels.is_null() {
                check_capacity(labels, labels_length, rows, "labels")?;
                fill(labels, labels_length, rows, scorer.labels().iter().map(|&label| label as i32))?;
            }
            for (out, length, items, _) in requested {
                fill(out, length, items.len(), items.iter().copied())?;
            }
        }
        Ok(Report::new())
    })
}

pub(super) fn no_probabilities() -> Error {
    Error::argument("the model gives no probabilities").with_remedy("put `calibrate` after its learner")
}
