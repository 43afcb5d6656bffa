//! Evaluating, comparing and plotting.

use std::mem::MaybeUninit;

use super::arguments::{NamedHandles, Text, required};
use super::data::limen_data;
use super::guard::{guard_report, guard_verb};
use super::handles::{limen_context, limen_report};
use super::model::limen_model;
use super::predictions::limen_predictions;
use super::status::limen_status;
use crate::{Context, Predictions, Report, Result};

/// Reports the confusion matrix, the rates, the AUC with its interval and the expected loss, as in
/// "fn_cost=10". "bootstrap=2000" adds an interval for every metric.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_evaluate(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::evaluate(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Reports ROC curves, their convex hull, and the classifier and threshold of least expected loss.
/// "plot='roc.svg'" draws them. `predictions` holds `count` handles, and `names` (optional) as many
/// names for the report; without them they are "1", "2" and so on.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_roc(
    ctx: Option<&mut limen_context>,
    predictions: *const Option<&limen_predictions>,
    names: *const Text,
    count: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    // SAFETY: the caller promises `count` handles and names.
    unsafe {
        call_with_predictions(
            crate::roc,
            ctx,
            NamedHandles { handles: predictions, names, count },
            options,
            out,
        )
    }
}

/// As limen_roc, for precision-recall curves.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_pr(
    ctx: Option<&mut limen_context>,
    predictions: *const Option<&limen_predictions>,
    names: *const Text,
    count: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    // SAFETY: the caller promises `count` handles and names.
    unsafe {
        call_with_predictions(
            crate::pr,
            ctx,
            NamedHandles { handles: predictions, names, count },
            options,
            out,
        )
    }
}

/// Tests whether predictions of the same rows differ in errors, AUC or loss, and gives a "verdict".
/// `predictions` and `names` are as for limen_roc.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_compare(
    ctx: Option<&mut limen_context>,
    predictions: *const Option<&limen_predictions>,
    names: *const Text,
    count: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    // SAFETY: the caller promises `count` handles and names.
    unsafe {
        call_with_predictions(
            crate::compare,
            ctx,
            NamedHandles { handles: predictions, names, count },
            options,
            out,
        )
    }
}

type PredictionsVerb = fn(&mut Context, &[(&str, &Predictions)], &str) -> Result<Report>;

/// # Safety
/// As for [`NamedHandles::pass_to`].
unsafe fn call_with_predictions(
    verb: PredictionsVerb,
    ctx: Option<&mut limen_context>,
    predictions: NamedHandles<limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        let call = |named: &[(&str, &Predictions)]| verb(context, named, options.options()?);
        // SAFETY: passed on to this function's caller.
        unsafe { predictions.pass_to("predictions", |handle| &handle.inner, call) }
    })
}

/// Draws a model's decision regions under the data's rows, as in "x=age y=income out='regions.svg'".
/// With "x" alone, it draws the effect of that feature.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_plot(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        crate::plot(
            context,
            &required(model, "model")?.inner,
            &required(data, "data")?.inner,
            options.options()?,
        )
    })
}

/// Draws data side by side, such as before and after limen_resample, with the options of limen_plot.
/// `data` holds `count` handles, and `names` (optional) as many titles.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_plot(
    ctx: Option<&mut limen_context>,
    data: *const Option<&limen_data>,
    names: *const Text,
    count: usize,
    options: Text,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let call = |named: &[(&str, &crate::Data)]| crate::plot_data(context, named, options.options()?);
        // SAFETY: the caller promises `count` handles and names.
        unsafe { NamedHandles { handles: data, names, count }.pass_to("data", |handle| &handle.inner, call) }
    })
}
