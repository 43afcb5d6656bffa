//! Verbs that make and describe data.

use super::{GAP, SHOW, Verb, effort_of_fits, gap, require_time_for, shown_rows};
use crate::base::{Context, Effort, Error, Job, Result, Stream};
use crate::compute::neighbors::search_cost;
use crate::data::describe::{origins, rows, statistics, summary, summary_with};
use crate::data::{
    self, Data, Matrix, POSITIVE, REST, Roles, RowInfo, Series, SparseMatrix, Splitter, TABLE_OPTIONS,
    WEIGHT_TYPE,
};
use crate::pipeline::{self, Pipeline};
use crate::registry::STEPS;
use crate::report::Report;
use crate::split::{StratifiedSplitter, TimeScheme, TimeSplitter};
use crate::steps::sample::diagnosis::ExampleTypes;
use crate::syntax::condition::Condition;
use crate::syntax::options::{Kind, Settings, Spec};

const FROM_MATRIX: Verb = Verb { name: "from_matrix", options: &TABLE_OPTIONS };
const FROM_SPARSE: Verb = Verb { name: "from_sparse", options: &TABLE_OPTIONS };
const FROM_COLUMNS: Verb = Verb { name: "from_columns", options: &TABLE_OPTIONS };
const WITH_ROLES: Verb = Verb { name: "with_roles", options: &[POSITIVE, REST, WEIGHT_TYPE] };
pub(super) const DESCRIBE: Verb = Verb {
    name: "describe",
    options: &[
        Spec::new(
            "k",
            Kind::at_least(1),
            "marks each row safe, borderline, rare or outlier by this many neighbours; 5 is usual",
        ),
        Spec::new("impute", Kind::BOOLEAN, "with `k`, fills missing values before measuring distances")
            .or("false"),
        Spec::new("standardize", Kind::BOOLEAN, "with `k`, scales the columns before measuring distances")
            .or("false"),
    ],
};
pub(super) const RESAMPLE: Verb = Verb::plain("resample");
pub(super) const SPLIT: Verb = Verb {
    name: "split",
    options: &[
        Spec::new("test", Kind::Fraction, "the fraction of the rows to hold out").or("0.25"),
        Spec::new("at", Kind::Text, "with a time, the date or number from which rows are held out"),
        GAP,
    ],
};
pub(super) const FILTER: Verb = Verb::plain("filter");

/// Copies a matrix. The options are those of [`read_data`](crate::read_data) that give columns their roles and read their cells,
/// but no column is the label unless `label=` names it.
pub fn from_matrix<T: Copy + Into<f64> + Sync>(
    context: &mut Context,
    matrix: Matrix<T>,
    options: &str,
) -> Result<(Data, Report)> {
    FROM_MATRIX.make(context, options, Effort::Light, |settings, job| {
        matrix.copy(settings, job).and_then(|data| with_summary(data, job))
    })
}

/// As [`from_matrix`], for a sparse matrix. It has no categories.
pub fn from_sparse(context: &mut Context, matrix: SparseMatrix, options: &str) -> Result<(Data, Report)> {
    FROM_SPARSE.make(context, options, Effort::Light, |settings, job| {
        matrix.copy(settings, job).and_then(|data| with_summary(data, job))
    })
}

/// As [`from_matrix`], for columns of equal length. Without `names` they are matched to a model by position.
pub fn from_columns(
    context: &mut Context,
    columns: &[Series],
    names: Option<&[&str]>,
    options: &str,
) -> Result<(Data, Report)> {
    FROM_COLUMNS.make(context, options, Effort::Light, |settings, job| {
        data::from_columns(columns, names, settings, job).and_then(|data| with_summary(data, job))
    })
}

/// The same features, which are not copied, with these labels, weights, groups, ids or times. It takes `positive=`,
/// `rest=` and `weight_type=`.
pub fn with_roles(context: &mut Context, data: &Data, roles: Roles, options: &str) -> Result<(Data, Report)> {
    WITH_ROLES.make(context, options, Effort::Light, |settings, job| {
        data.check_headroom(job)?;
        data::with_roles(data, roles, settings, job).and_then(|data| with_summary(data, job))
    })
}

fn with_summary(data: Data, job: &Job) -> Result<(Data, Report)> {
    let report = summary(&data, job)?;
    Ok((data, report))
}

/// Reports the data's classes and the statistics of its columns, and with `k=` how much the classes overlap.
pub fn describe(context: &mut Context, data: &Data, options: &str) -> Result<Report> {
    let cost = search_cost(data.rows(), data.features.encoded_values_per_row());
    DESCRIBE.report_with(context, options, Effort::Heavy(cost), |settings, job| {
        data.check_headroom(job)?;
        let mut report = statistics(data, job)?;
        let (impute, standardize) = (settings.get("impute")?, settings.get("standardize")?);
        match settings.optional("k") {
            Some(k) => ExampleTypes { k, impute, standardize }.report(data, &mut report, job)?,
            None if impute || standardize => {
                let option = if impute { "impute" } else { "standardize" };
                let message = format!("`{option}` only affects the distances that `k` asks for");
                return Err(Error::argument(message).with_remedy("add `k=5`").at(settings.span(option)));
            }
            None => {}
        }
        Ok(report)
    })
}

/// Divides the rows into training and test data, stratified, with groups and duplicates kept together. If the
/// data has a time, the test rows are the latest.
pub fn split(context: &mut Context, data: &Data, options: &str) -> Result<(Data, Data, Report)> {
    let ((train, test), report) = SPLIT.make(context, options, Effort::SERIAL, |settings, job| {
        data.check_headroom(job)?;
        data.refuse_resampled("`split`", |sampling| {
            format!("`train, test = split original`, and then `fit train with {sampling} | svm`")
        })?;
        let data = data.prepared_for_splitting(false, job)?;
        let (splitter, all) = (hold_out(&data, settings)?, (0..data.rows()).collect::<Vec<_>>());
        let split = splitter.splits(&RowInfo::of(&data, &all)?, &mut job.random(Stream::Split), job)?.get(0);
        let (train, test) = (data.select_merged(&split.train, job)?, data.select_merged(&split.test, job)?);
        let mut report =
            Report::new().with_value("train_rows", train.rows()).with_value("test_rows", test.rows());
        if let Some((trained, tested)) = train.time.as_ref().zip(test.time.as_ref()) {
            report.put(
                "train_until",
                trained.values.iter().copied().reduce(f64::max).map(|last| trained.format(last)),
            );
            report.put(
                "test_from",
                tested.values.iter().copied().reduce(f64::min).map(|first| tested.format(first)),
            );
        }
        Ok(((train, test), report))
    })?;
    Ok((train, test, report))
}

fn hold_out(data: &Data, settings: &Settings) -> Result<Box<dyn Splitter>> {
    require_time_for("at", data, settings)?;
    let (gap, fraction) = (gap(data, settings)?, settings.get("test")?);
    let Some(time) = &data.time else { return Ok(Box::new(StratifiedSplitter::HoldOut(fraction))) };
    let scheme = match settings.optional::<String>("at") {
        None => TimeScheme::HoldOut(fraction),
        Some(_) if settings.has("test") => {
            return Err(Error::argument("`at` and `test` both say where to split")
                .with_remedy("leave one out")
                .at(settings.span("test")));
        }
        Some(at) => TimeScheme::From(
            time.parse(&at, data.rules.dates).map_err(|error| error.at(settings.span("at")))?,
        ),
    };
    Ok(Box::new(TimeSplitter { scheme, gap }))
}

/// The rows that meet a `condition` on any of the columns, such as `applied >= 2025-01-01 and region in [east, south]`.
pub fn filter(context: &mut Context, data: &Data, condition: &str, options: &str) -> Result<(Data, Report)> {
    let condition = Condition::parse(condition)?;
    FILTER.make(context, options, Effort::SERIAL, |_, job| {
        data.check_headroom(job)?;
        let kept = data::filter(data, &condition, job)?;
        let report = summary_with(&kept, &[("removed", (data.rows() - kept.rows()).into())], job)?;
        Ok((kept, report))
    })
}

/// Runs a recipe of transforms and samplers, and returns the rows in the user's units.
///
/// The result records that it was resampled, and cannot be split or used for validation.
pub fn resample(context: &mut Context, data: &Data, recipe: &str, options: &str) -> Result<(Data, Report)> {
    let pipeline = Pipeline::parse(recipe, STEPS)?;
    RESAMPLE.make(context, options, effort_of_fits(std::slice::from_ref(&pipeline), 1.0, data), |_, job| {
        data.check_headroom(job)?;
        let (data, [added, removed]) = pipeline::resample(data, &pipeline, job)?;
        let report = summary_with(&data, &[("added", added.into()), ("removed", removed.into())], job)?;
        Ok((data, report))
    })
}

/// Reports the first rows, and where they came from if the data was resampled.
pub fn show_data(context: &mut Context, data: &Data, options: &str) -> Result<Report> {
    SHOW.report(context, options, |settings, job| {
        let shown = shown_rows(settings, data.rows(), data.all_columns().count(), data.text_per_row(), job)?;
        let mut report = Report::new().with_table("rows", rows(data, 0..shown));
        if let Some(resampled) = &data.resampled {
            report.put_table("origin", origins(&resampled.origins[..shown]));
        }
        Ok(report)
    })
}
