//! Predictions imported from another tool.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, optional_array, required};
use super::data::limen_data;
use super::guard::guard_verb;
use super::handles::{limen_context, limen_report};
use super::predictions::limen_predictions;
use super::status::limen_status;
use crate::{Context, Predictions, Report, Result};

/// Takes a column of the data as another tool's scores or labels, as in "column=risk threshold=0.2".
///
/// - Ownership: free `*out` with limen_predictions_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_scores(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let out = required(out, "out")?;
        let (predictions, report) =
            crate::scores(context, &required(data, "data")?.inner, options.options()?)?;
        limen_predictions::give(out, predictions);
        Ok(report)
    })
}

/// Copies another tool's scores for two classes, larger meaning more positive. `scores`, `truth` and
/// `weights` (optional) each hold `rows` items. A class is any number, or NaN if it is unknown. `options`
/// takes positive, weight_type, threshold and invert.
///
/// - Ownership: free `*out` with limen_predictions_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_predictions_from_scores(
    ctx: Option<&mut limen_context>,
    scores: *const f64,
    truth: *const f64,
    weights: *const f64,
    rows: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
) -> limen_status {
    let arrays = RawPredictions { output: scores, output_name: "scores", truth, weights, rows };
    // SAFETY: the caller promises `rows` items in each.
    unsafe { call_with_arrays(crate::from_scores, ctx, arrays, options, out) }
}

/// As limen_predictions_from_scores, for a tool that gives only labels, of any number of classes.
///
/// - Ownership: free `*out` with limen_predictions_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_predictions_from_labels(
    ctx: Option<&mut limen_context>,
    labels: *const f64,
    truth: *const f64,
    weights: *const f64,
    rows: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
) -> limen_status {
    let arrays = RawPredictions { output: labels, output_name: "labels", truth, weights, rows };
    // SAFETY: the caller promises `rows` items in each.
    unsafe { call_with_arrays(crate::from_labels, ctx, arrays, options, out) }
}

struct RawPredictions {
    /// The tool's scores or labels.
    output: *const f64,
    output_name: &'static str,
    truth: *const f64,
    weights: *const f64,
    rows: usize,
}

type ArraysVerb = fn(&mut Context, &[f64], &[f64], Option<&[f64]>, &str) -> Result<(Predictions, Report)>;

/// # Safety
/// Unless it is NULL, each pointer leads to `rows` items.
unsafe fn call_with_arrays(
    verb: ArraysVerb,
    ctx: Option<&mut limen_context>,
    arrays: RawPredictions,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
) -> limen_status {
    let RawPredictions { output, output_name, truth, weights, rows } = arrays;
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        // SAFETY: passed on to this function's caller.
        let (output, truth, weights) = unsafe {
            (
                array(output, rows, output_name)?,
                array(truth, rows, "truth")?,
                optional_array(weights, rows, "weights")?,
            )
        };
        let (predictions, report) = verb(context, output, truth, weights, options.options()?)?;
        limen_predictions::give(out, predictions);
        Ok(report)
    })
}
