//! Verbs that fit a recipe to data.

use std::mem::MaybeUninit;

use super::arguments::{Text, required};
use super::data::limen_data;
use super::guard::guard_verb;
use super::handles::{limen_context, limen_report};
use super::model::limen_model;
use super::predictions::limen_predictions;
use super::status::limen_status;
use crate::{Context, Data, Report, Result};

/// Fits a recipe such as "standardize | smote | svm(c=10)". Here and in the other verbs that fit one, NULL or "" is "auto".
///
/// - Ownership: free `*out` with limen_model_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_fit(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_model>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    call_with_recipe(crate::fit, limen_model::give, ctx, data, recipe, options, out, report)
}

/// Cross-validates every candidate of a recipe such as "standardize | svm(c=try(1, 10))", and fits the
/// best to all the rows.
///
/// - Ownership: free `*out` with limen_model_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_tune(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_model>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    call_with_recipe(crate::tune, limen_model::give, ctx, data, recipe, options, out, report)
}

/// Cross-validates a recipe, refitting all of it in each fold, and reports as limen_evaluate does.
///
/// - Ownership: free `*out` with limen_predictions_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_cv(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    call_with_recipe(crate::cv, limen_predictions::give, ctx, data, recipe, options, out, report)
}

/// As limen_cv, for the out-of-bag rows of each bootstrap sample.
///
/// - Ownership: free `*out` with limen_predictions_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_bootstrap(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_predictions>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    call_with_recipe(crate::bootstrap, limen_predictions::give, ctx, data, recipe, options, out, report)
}

type RecipeVerb<T> = fn(&mut Context, &Data, &str, &str) -> Result<(T, Report)>;

#[allow(clippy::too_many_arguments, reason = "six are the C function's own")]
fn call_with_recipe<T, H>(
    verb: RecipeVerb<T>,
    give: fn(&mut MaybeUninit<*mut H>, T),
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut H>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let (out, data) = (required(out, "out")?, &required(data, "data")?.inner);
        let (object, report) =
            verb(context, data, recipe.optional("recipe")?.unwrap_or_default(), options.options()?)?;
        give(out, object);
        Ok(report)
    })
}
