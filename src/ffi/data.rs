//! `limen_data`.

use std::mem::MaybeUninit;

use super::arguments::{Text, check_capacity, class_index, fill, give, give_sizes, required};
use super::guard::{guard, guard_report, guard_verb};
use super::handles::{limen_context, limen_report};
use super::matrix::{RawMatrix, RawSparse};
use super::status::limen_status;
use crate::{Compression, Data, Error};

/// Rows of features, with optional labels and other columns.
pub struct limen_data {
    pub(super) inner: Data,
}

impl limen_data {
    /// Writes a new handle to the caller's output.
    pub(super) fn give(out: &mut MaybeUninit<*mut Self>, inner: Data) {
        give(out, Self { inner });
    }
}

/// Reads CSV or other delimited text, ARFF, KEEL, LIBSVM text, Parquet or a workbook, with the options of `load`.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _IO, _MODEL_FILE, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_read(
    ctx: Option<&mut limen_context>,
    path: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        let (data, report) = crate::read_data(context, path.read("path")?, options.options()?)?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Copies a matrix whose cell (i, j) is `values[i * row_stride + j * column_stride]`: row-major is
/// strides (columns, 1), and column-major (1, rows). `length` is the length of `values`. NaN is missing.
///
/// `names` (optional) holds `columns` names; without them, columns are matched to a model by position.
/// `labels` (optional) holds `rows` classes. `options` takes those of `load` that give columns
/// their roles and read their cells; a column's position there counts from 1. No column is the label
/// unless `label=` names it.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_f64(
    ctx: Option<&mut limen_context>,
    values: *const f64,
    length: usize,
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
    names: *const Text,
    labels: *const f64,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        let matrix = RawMatrix {
            values,
            length,
            shape: (rows, columns),
            strides: (row_stride, column_stride),
            names,
            labels,
        };
        // SAFETY: the caller promises the lengths that this function's comment gives.
        let (data, report) = unsafe { matrix.copy(context, options.options()?) }?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// As limen_data_from_f64, for single precision.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_f32(
    ctx: Option<&mut limen_context>,
    values: *const f32,
    length: usize,
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
    names: *const Text,
    labels: *const f64,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        let matrix = RawMatrix {
            values,
            length,
            shape: (rows, columns),
            strides: (row_stride, column_stride),
            names,
            labels,
        };
        // SAFETY: the caller promises the lengths that this function's comment gives.
        let (data, report) = unsafe { matrix.copy(context, options.options()?) }?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Copies a sparse matrix in compressed rows, and keeps it sparse. `starts` holds `rows + 1` positions,
/// from 0 to `length`: row i's entries are those of `indices` (their columns) and `values` from
/// `starts[i]` up to `starts[i + 1]`. They may come in any order, and repeats are summed.
///
/// `names`, `labels` and `options` are as for limen_data_from_f64, but no column can be categorical.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_csr(
    ctx: Option<&mut limen_context>,
    starts: *const usize,
    indices: *const usize,
    values: *const f64,
    length: usize,
    rows: usize,
    columns: usize,
    names: *const Text,
    labels: *const f64,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let (out, compression) = (required(out, "out")?, Compression::Rows);
        let matrix =
            RawSparse { compression, starts, indices, values, length, shape: (rows, columns), names, labels };
        // SAFETY: the caller promises the lengths that this function's comment gives.
        let (data, report) = unsafe { matrix.copy(context, options.options()?) }?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// As limen_data_from_csr, for compressed columns, which R and MATLAB use: `starts` holds
/// `columns + 1` positions, and `indices` holds rows.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_csc(
    ctx: Option<&mut limen_context>,
    starts: *const usize,
    indices: *const usize,
    values: *const f64,
    length: usize,
    rows: usize,
    columns: usize,
    names: *const Text,
    labels: *const f64,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let (out, compression) = (required(out, "out")?, Compression::Columns);
        let matrix =
            RawSparse { compression, starts, indices, values, length, shape: (rows, columns), names, labels };
        // SAFETY: the caller promises the lengths that this function's comment gives.
        let (data, report) = unsafe { matrix.copy(context, options.options()?) }?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Frees data.
///
/// - Ownership: takes the handle, which may be NULL.
/// - Threads: no other may be using the handle.
/// - Errors: none.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_free(data: Option<Box<limen_data>>) {
    drop(data);
}

/// The numbers of rows and of feature columns. Both outputs are optional.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_shape(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    rows: Option<&mut MaybeUninit<usize>>,
    features: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        give_sizes([(rows, data.rows()), (features, data.features())]);
        Ok(())
    })
}

/// Copies the features, row-major, to `out`, which holds `length` items. A missing value is NaN.
/// A category is the position of its level in sorted order; limen_data_show gives the levels as text.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_values(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    out: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        let (rows, width) = (data.rows(), data.features());
        let cells =
            (0..rows).flat_map(|row| (0..width).map(move |column| data.features.row(row).get(column)));
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, rows.saturating_mul(width), cells) }
    })
}

/// The number of values that limen_data_entries gives: for sparse data those that are not 0, and
/// otherwise all.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_entry_count(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    out: Option<&mut MaybeUninit<usize>>,
) -> limen_status {
    guard(ctx, |_| {
        let count = required(data, "data")?.inner.features.matrix().stored().len();
        required(out, "out")?.write(count);
        Ok(())
    })
}

/// Copies the features as triplets, by row and then column, to three buffers that each hold `length` items.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_entries(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    rows: *mut usize,
    columns: *mut usize,
    values: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        let count = data.features.matrix().stored().len();
        check_capacity(rows, length, count, "rows")?;
        check_capacity(columns, length, count, "columns")?;
        check_capacity(values, length, count, "values")?;
        data.entries().take(count).enumerate().for_each(|(at, (row, column, value))| {
            // SAFETY: `at` is below `count`, and each buffer has room for that many.
            unsafe {
                rows.add(at).write(row);
                columns.add(at).write(column);
                values.add(at).write(value);
            }
        });
        Ok(())
    })
}

/// Copies each row's class to `out`, which holds `length` items: its row in the `classes` table of
/// limen_describe, or -1 if it is missing.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_labels(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    out: *mut i32,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        let labels = data.labels()?.map(class_index);
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, data.rows(), labels) }
    })
}

/// Copies each row's weight to `out`, which holds `length` items. Data without weights has 1 in every row.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_weights(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    out: *mut f64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        // SAFETY: the caller promises that `out` holds `length` items.
        unsafe { fill(out, length, data.rows(), data.all_weights()) }
    })
}

/// For data from limen_resample, copies where each row came from, as rows of the data that was resampled.
/// `neighbors` gets the partner of a synthetic row, and -1 for any other. Each buffer holds `length` items.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_origins(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    sources: *mut i64,
    neighbors: *mut i64,
    length: usize,
) -> limen_status {
    guard(ctx, |_| {
        let data = &required(data, "data")?.inner;
        let origins = || {
            data.origins().ok_or_else(|| {
                Error::argument("the data has no origins").with_remedy("pass data from limen_resample")
            })
        };
        check_capacity(sources, length, data.rows(), "sources")?;
        check_capacity(neighbors, length, data.rows(), "neighbors")?;
        // SAFETY: the caller promises that each buffer holds `length` items.
        unsafe {
            fill(sources, length, data.rows(), origins()?.map(|(source, _)| source as i64))?;
            fill(neighbors, length, data.rows(), origins()?.map(|(_, row)| row.map_or(-1, |row| row as i64)))
        }
    })
}

/// Reports the first rows, or all with "limit=all", and the origins of resampled rows.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_show(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::show_data(context, &required(data, "data")?.inner, options.options()?)
    })
}

/// Writes data as CSV, Parquet, ARFF or LIBSVM text. On failure any old file is left intact.
///
/// - Ownership: nothing is transferred.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _IO.
#[unsafe(no_mangle)]
pub extern "C" fn limen_data_save(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    path: Text,
    options: Text,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        crate::save_data(context, &required(data, "data")?.inner, path.read("path")?, options.options()?)
    })
}

/// Reports the classes, and each column's type and statistics. With "k=5", also each row's type of example.
///
/// - Ownership: free `*out` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_describe(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_report(ctx, out, |context| {
        crate::describe(context, &required(data, "data")?.inner, options.options()?)
    })
}

/// Gives the rows that meet a `condition`, such as "age >= 30 and region in [east, south]".
///
/// - Ownership: free `*out` with limen_data_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_filter(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    condition: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let (out, data) = (required(out, "out")?, &required(data, "data")?.inner);
        let (data, report) = crate::filter(context, data, condition.read("condition")?, options.options()?)?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Divides the rows in two, as in "test=0.3": stratified and with groups kept together, or else by their time.
///
/// - Ownership: free `*train` and `*test` with limen_data_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub extern "C" fn limen_split(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    options: Text,
    train: Option<&mut MaybeUninit<*mut limen_data>>,
    test: Option<&mut MaybeUninit<*mut limen_data>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let (train, test) = (required(train, "train")?, required(test, "test")?);
        let (first, second, report) =
            crate::split(context, &required(data, "data")?.inner, options.options()?)?;
        limen_data::give(train, first);
        limen_data::give(test, second);
        Ok(report)
    })
}

/// Runs a recipe of transforms and samplers, such as "standardize | smote". The rows keep their units.
///
/// - Ownership: free `*out` with limen_data_free, and `*report` with limen_report_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT, LIMEN_CANCELLED.
#[unsafe(no_mangle)]
pub extern "C" fn limen_resample(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    recipe: Text,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
    report: Option<&mut MaybeUninit<*mut limen_report>>,
) -> limen_status {
    guard_verb(ctx, report, |context| {
        let out = required(out, "out")?;
        let (data, report) = crate::resample(
            context,
            &required(data, "data")?.inner,
            recipe.read("recipe")?,
            options.options()?,
        )?;
        limen_data::give(out, data);
        Ok(report)
    })
}
