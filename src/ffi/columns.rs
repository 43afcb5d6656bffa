//! A C caller's columns.

use std::mem::MaybeUninit;

use super::arguments::{Text, array, optional_array, required, texts};
use super::data::limen_data;
use super::guard::guard_verb;
use super::handles::limen_context;
use super::status::limen_status;
use crate::{Error, Result, Roles, Series};

/// The type of a column that holds what its fields say: numbers, or levels.
pub const LIMEN_COLUMN_PLAIN: i32 = 0;
/// Its `levels` are strings, read as a file's cells are: sentences are text, and dates and amounts such as "$1,200" are
/// read as such. Any others are levels.
pub const LIMEN_COLUMN_STRINGS: i32 = 1;
/// Its `numbers` are dates, as the seconds since 1970 began.
pub const LIMEN_COLUMN_DATES: i32 = 2;

/// One column, with an item for each row. It is numeric if `numbers` is not NULL, and otherwise categorical.
#[repr(C)]
pub struct limen_column {
    /// NaN is missing.
    numbers: *const f64,
    /// Positions in `levels`. A negative one is missing.
    codes: *const i32,
    /// In any order. Unused ones are dropped, and an empty one is missing.
    levels: *const Text,
    /// The length of `levels`.
    level_count: usize,
}

/// A column whose arrays have been checked.
enum CheckedColumn<'a> {
    Numbers(&'a [f64]),
    Levels(&'a [i32], Vec<&'a str>),
}

impl limen_column {
    /// # Safety
    /// Its pointers are NULL or lead to as many items as its fields say.
    unsafe fn read(&self, rows: usize, name: &str) -> Result<CheckedColumn<'_>> {
        // SAFETY: promised by the caller.
        unsafe {
            if let Some(numbers) = optional_array(self.numbers, rows, name)? {
                return Ok(CheckedColumn::Numbers(numbers));
            }
            let levels = texts(self.levels, self.level_count, &format!("{name}.levels"))?;
            Ok(CheckedColumn::Levels(
                array(self.codes, rows, &format!("{name}.codes"))?,
                levels.unwrap_or_default(),
            ))
        }
    }
}

impl CheckedColumn<'_> {
    fn series(&self) -> Series<'_> {
        match self {
            Self::Numbers(numbers) => Series::Numbers(numbers),
            Self::Levels(codes, levels) => Series::Levels(codes, levels),
        }
    }

    /// `name` is that of the argument that gave the `column_type`.
    fn typed_series(&self, column_type: i32, name: &str) -> Result<Series<'_>> {
        match (column_type, self) {
            (LIMEN_COLUMN_PLAIN, _) => Ok(self.series()),
            (LIMEN_COLUMN_STRINGS, Self::Levels(codes, levels)) => Ok(Series::Strings(codes, levels)),
            (LIMEN_COLUMN_DATES, Self::Numbers(seconds)) => Ok(Series::Dates(seconds)),
            _ => Err(Error::argument(format!("`{name}` is {column_type}, which does not suit its column")).with_remedy(
                "give LIMEN_COLUMN_PLAIN, LIMEN_COLUMN_STRINGS with `levels`, or LIMEN_COLUMN_DATES with `numbers`",
            )),
        }
    }
}

/// Copies `count` columns of `rows` items each. `names` and `options` are as for limen_data_from_f64.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_columns(
    ctx: Option<&mut limen_context>,
    columns: *const limen_column,
    names: *const Text,
    count: usize,
    rows: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    // SAFETY: the caller makes the same promises.
    unsafe { limen_data_from_typed_columns(ctx, columns, std::ptr::null(), names, count, rows, options, out) }
}

/// As limen_data_from_columns, where `types` (optional) holds LIMEN_COLUMN_PLAIN, LIMEN_COLUMN_STRINGS or
/// LIMEN_COLUMN_DATES for each column.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_from_typed_columns(
    ctx: Option<&mut limen_context>,
    columns: *const limen_column,
    types: *const i32,
    names: *const Text,
    count: usize,
    rows: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let out = required(out, "out")?;
        // SAFETY: the caller promises the lengths that this function's comment gives.
        let (names, types, columns) = unsafe {
            let columns = array(columns, count, "columns")?.iter().enumerate();
            let columns = columns.map(|(at, column)| column.read(rows, &format!("columns[{at}]")));
            (
                texts(names, count, "names")?,
                optional_array(types, count, "types")?,
                columns.collect::<Result<Vec<_>>>()?,
            )
        };
        let column_type = |at: usize| types.map_or(LIMEN_COLUMN_PLAIN, |types| types[at]);
        let series = columns
            .iter()
            .enumerate()
            .map(|(at, own)| own.typed_series(column_type(at), &format!("types[{at}]")));
        let series = series.collect::<Result<Vec<_>>>()?;
        let (data, report) = crate::from_columns(context, &series, names.as_deref(), options.options()?)?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Gives data with the same features, which are shared and not copied, and with these classes, row weights,
/// groups and ids. All four are optional, and each has `rows` items. `options` takes positive, rest, and weight_type,
/// which says whether the weights are relative, absolute or counts. For weights and counts, call it twice.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_with_roles(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    labels: Option<&limen_column>,
    weights: *const f64,
    groups: Option<&limen_column>,
    ids: Option<&limen_column>,
    rows: usize,
    options: Text,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let (out, data) = (required(out, "out")?, &required(data, "data")?.inner);
        // SAFETY: the caller promises `rows` items in each.
        let ([labels, groups, ids], weights) = unsafe {
            let columns = [(labels, "labels"), (groups, "groups"), (ids, "ids")];
            let columns =
                columns.map(|(column, name)| column.map(|column| column.read(rows, name)).transpose());
            (columns, optional_array(weights, rows, "weights")?)
        };
        let read = [labels?, groups?, ids?];
        let [labels, groups, ids] = read.each_ref().map(|column| column.as_ref().map(CheckedColumn::series));
        let roles = Roles { labels, weights, groups, ids, times: None };
        let (data, report) = crate::with_roles(context, data, roles, options.options()?)?;
        limen_data::give(out, data);
        Ok(report)
    })
}

/// Gives data with the same features and with these `times`, of `rows` items and of a `column_type` as in
/// limen_data_from_typed_columns. Splits and folds then test later rows than they train on.
///
/// - Ownership: free `*out` with limen_data_free.
/// - Threads: one at a time for each `ctx`; other handles may be shared.
/// - Errors: LIMEN_ERROR_ARGUMENT, _DATA, _LIMIT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_data_with_time(
    ctx: Option<&mut limen_context>,
    data: Option<&limen_data>,
    times: Option<&limen_column>,
    column_type: i32,
    rows: usize,
    out: Option<&mut MaybeUninit<*mut limen_data>>,
) -> limen_status {
    guard_verb(ctx, None, |context| {
        let (out, data) = (required(out, "out")?, &required(data, "data")?.inner);
        // SAFETY: the caller promises `rows` items.
        let times = unsafe { required(times, "times")?.read(rows, "times") }?;
        let roles =
            Roles { times: Some(times.typed_series(column_type, "column_type")?), ..Roles::default() };
        let (data, report) = crate::with_roles(context, data, roles, "")?;
        limen_data::give(out, data);
        Ok(report)
    })
}
