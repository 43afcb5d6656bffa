//! Judging predictions, explaining a model, and the page that reports on both.

use std::mem::MaybeUninit;

use super::arguments::{Text, required};
use super::data::limen_data;
use super::guard::guard_report;
use super::handles::{limen_context, limen_report};
use super::model::limen_model;
use super::predictions::limen_predictions;
use super::status::limen_status;

/// Reports whether probabilities are right: "slope", "intercept" and the table "calibration".
/// "plot='calibration.svg'" draws it.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_calibration(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::calibration(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Reports "ks", "gini" and the table "gains", with each decile's lift and cumulative capture.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_gains(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::gains(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Reports the decision curve as the table "benefit", as in "at=[0.05, 0.1]".
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_benefit(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::benefit(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Draws the scores of each true class, as in "out='scores.svg'".
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_plot(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::plot_predictions(context, &required(predictions, "predictions")?.inner, options.options()?)
    })
}

/// Reports "base", "score" and the table "contributions" for one row, as in "row=2". Without
/// "row", the table "by_row" has the contributions to every row.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_explain(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        let (model, data) = (&required(model, "model")?.inner, &required(data, "data")?.inner);
        crate::explain(context, model, data, options.options()?)
    })
}

/// Reports the table "importance": how much worse a metric is when each column is shuffled.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_importance(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        let (model, data) = (&required(model, "model")?.inner, &required(data, "data")?.inner);
        crate::importance(context, model, data, options.options()?)
    })
}

/// Reports "score_psi" and the table "drift": how far the data has moved from the training rows.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_drift(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        let (model, data) = (&required(model, "model")?.inner, &required(data, "data")?.inner);
        crate::drift(context, model, data, options.options()?)
    })
}

/// Writes one HTML page about a model on labelled data, as in "out='model.html'", and reports its
/// "verdict".
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_html_report(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        let (model, data) = (&required(model, "model")?.inner, &required(data, "data")?.inner);
        crate::html_report(context, model, data, options.options()?)
    })
}

/// As limen_html_report, without what needs the model.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_predictions_html_report(
    ctx: Option<&mut limen_context>,
    predictions: Option<&limen_predictions>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::html_report_of_predictions(
            context,
            &required(predictions, "predictions")?.inner,
            options.options()?,
        )
    })
}
