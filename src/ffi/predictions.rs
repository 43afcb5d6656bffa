//! `limen_predictions`.

use std::ffi::CString;
use std::mem::MaybeUninit;

use libc::c_char;

use super::arguments::{Text, c_string, class_index, fill, give, give_sizes, item, required};
use super::data::limen_data;
use super::guard::{guard, guard_report, guard_verb};
use super::handles::{limen_context, limen_report};
use super::model::{limen_model, no_probabilities};
use super::status::limen_status;
use crate::Predictions;

/// Scores and labels, one row for each row of some data. After repeats or rounds, the test rows of each follow
/// one another, and limen_predictions_show says which they are.
pub struct limen_predictions {
    pub(super) inner: Predictions,
    classes: Vec<CString>,
}

impl limen_predictions {
    /// Writes a new handle to the caller's output.
    pub(super) fn give(out: &mut MaybeUninit<*mut Self>, inner: Predictions) {
        give(out, Self { classes: inner.classes().iter().map(|name| c_string(name)).collect(), inner });
    }
}

/// Scores every row. Columns and levels are matched to the model by name.
///
/// - Ownership: free `*out` with limen_predictions_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predict(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let out = required(out, "out")?;
        let (predictions, report) = crate::predict(
            context,
            &required(model, "model")?.inner,
            &required(data, "data")?.inner,
            options.options()?,
        )?;
        limen_predictions::give(out, predictions);
        Ok(report)
    })
}

/// Scores the rows of a file into the CSV or Parquet file that the option `out` names. It takes the options of
/// limen_data_read too. Delimited text and Parquet are read a batch at a time, so they may be of any size. On failure
/// any old file is left intact.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predict_file(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    path: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::predict_file(context, &required(model, "model")?.inner, path.read("path")?, options.options()?)
    })
}

/// Frees predictions.
///
/// - Ownership: takes the handle, which may be NULL.
/// - Threads: no other may be using the handle.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_free(predictions: Option<Box<limen_predictions>>) {
    drop(predictions);
}

/// The numbers of rows, of scores in a row (1 for two classes, else one per class; 0 for another
/// tool's labels), and of classes. All three outputs are optional.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_shape(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    rows: Option<&mut MaybeUninit<usize>>,
    scores: Option<&mut MaybeUninit<usize>>,
    classes: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard(ctx, |_| {
        let predictions = &required(predictions, "predictions")?.inner;
        give_sizes([
            (rows, predictions.rows()),
            (scores, predictions.scores.values.ncols()),
            (classes, predictions.classes().len()),
        ]);
        Ok(())
    })
}

/// Copies the scores, row-major, to `out`, which holds `length` items. With two classes, a larger score
/// is more positive.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_predictions_scores(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    out: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let scores = required(predictions, "predictions")?.inner.scores();
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, scores.len(), scores.iter().copied()) }
    })
}

/// Copies the probabilities, row-major with one column for each class, to `out`, which holds `length`
/// items. It fails if the model gives none.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_predictions_probabilities(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    out: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let probabilities =
            required(predictions, "predictions")?.inner.probabilities().ok_or_else(no_probabilities)?;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, probabilities.len(), probabilities.iter().copied()) }
    })
}

/// Copies each row's label to `out`, which holds `length` items, as an index for limen_predictions_class.
/// It is -1 for another tool's scores without a threshold, and for a row of weight 0 that could not be scored.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_predictions_labels(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    out: *mut i32,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let predictions = &required(predictions, "predictions")?.inner;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, predictions.rows(), predictions.labels().map(class_index)) }
    })
}

/// The name of the class number `index`.
///
/// - Ownership: the text lives as long as `predictions`.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_class(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    index: usize,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> limen_status {
    guard(ctx, |_| {
        let name = item(&required(predictions, "predictions")?.classes, index, "class")?;
        required(out, "out")?.write(name.as_ptr());
        Ok(())
    })
}

/// Reports the first rows of predictions, or all with "limit=all".
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_show(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::show_predictions(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Writes predictions as CSV. On failure any old file is left intact.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _IO.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_save(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    path: Text,
    options: Text,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        crate::save_predictions(
            context,
            &required(predictions, "predictions")?.inner,
            path.read("path")?,
            options.options()?,
        )
    })
}
