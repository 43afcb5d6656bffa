//! Scoring raw rows, for a server's inner loop.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, check_capacity, fill, required};
use super::guard::{guard_verb, guard_with_handle};
use super::handles::limen_context;
use super::model::{limen_model, no_probabilities};
use super::status::limen_status;
use crate::{Compression, Model, Report, Result, Scorer, SparseMatrix};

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
    let outputs =
        ScoreBuffers { scores, scores_length, probabilities, probabilities_length, labels, labels_length };
    guard_with_handle(ctx, None, |limen_context { inner: context, scorer, .. }| {
        let model = outputs.suitable(model)?;
        // SAFETY: the caller promises `rows` times `features` values.
        let values = unsafe { array(values, rows.saturating_mul(features), "values") }?;
        crate::score_rows(context, scorer, model, values, features)?;
        // SAFETY: the caller promises that each buffer that is not NULL has its length.
        unsafe { outputs.fill_from(scorer) }
    })
}

/// As limen_model_score, for sparse rows, which are given as to limen_data_from_csr. For a model that was fitted to
/// sparse data, a row costs only its entries, however many `features` there are. Once warm, only a row of more than
/// 8,192 entries, and more than any before it, allocates.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_model_score_csr(
    ctx: Option<&mut limen_context>,
    model: Option<&limen_model>,
    starts: *const usize,
    indices: *const usize,
    values: *const f64,
    length: usize,
    rows: usize,
    features: usize,
    scores: *mut f64,
    scores_length: usize,
    probabilities: *mut f64,
    probabilities_length: usize,
    labels: *mut i32,
    labels_length: usize,
) -> limen_status {
    let outputs =
        ScoreBuffers { scores, scores_length, probabilities, probabilities_length, labels, labels_length };
    guard_with_handle(ctx, None, |limen_context { inner: context, scorer, .. }| {
        let model = outputs.suitable(model)?;
        // SAFETY: the caller promises the lengths that the comment of limen_data_from_csr gives.
        let (starts, indices, values) = unsafe {
            let starts = array(starts, rows.saturating_add(1), "starts")?;
            match length {
                0 => (starts, &[][..], &[][..]),
                _ => (starts, array(indices, length, "indices")?, array(values, length, "values")?),
            }
        };
        let matrix = SparseMatrix::new(Compression::Rows, (rows, features), starts, indices, values);
        crate::score_sparse_rows(context, scorer, model, &matrix)?;
        // SAFETY: the caller promises that each buffer that is not NULL has its length.
        unsafe { outputs.fill_from(scorer) }
    })
}

/// The caller's buffers. One that is NULL is not wanted.
struct ScoreBuffers {
    scores: *mut f64,
    scores_length: usize,
    probabilities: *mut f64,
    probabilities_length: usize,
    labels: *mut i32,
    labels_length: usize,
}

impl ScoreBuffers {
    /// The model, if it can fill them.
    fn suitable<'a>(&self, model: Option<&'a limen_model>) -> Result<&'a Model> {
        let model = &required(model, "model")?.inner;
        if self.probabilities.is_null() || model.pipeline.has_probabilities() {
            Ok(model)
        } else {
            Err(no_probabilities())
        }
    }

    /// It writes nothing unless all are long enough.
    ///
    /// # Safety
    /// Each buffer that is not NULL has its length.
    unsafe fn fill_from(&self, scorer: &Scorer) -> Result<Report> {
        let numbers = [
            (self.scores, self.scores_length, scorer.scores(), "scores"),
            (self.probabilities, self.probabilities_length, scorer.probabilities(), "probabilities"),
        ];
        let (requested, labels) = (numbers.into_iter().filter(|(out, ..)| !out.is_null()), scorer.labels());
        requested
            .clone()
            .try_for_each(|(out, length, items, name)| check_capacity(out, length, items.len(), name))?;
        // SAFETY: the caller's promise.
        unsafe {
            if !self.labels.is_null() {
                check_capacity(self.labels, self.labels_length, labels.len(), "labels")?;
                fill(
                    self.labels,
                    self.labels_length,
                    labels.len(),
                    labels.iter().map(|&label| label as i32),
                )?;
            }
            for (out, length, items, _) in requested {
                fill(out, length, items.len(), items.iter().copied())?;
            }
        }
        Ok(Report::new())
    }
}
