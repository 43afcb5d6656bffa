//! Verbs that make and describe data.

use super::{SHOW, Verb, effort_of_fits, shown_rows};
use crate::base::{Context, Effort, Error, Job, Result, Stream};
use crate::compute::neighbors::search_cost;
use crate::data::describe::{origins, rows, statistics, summary, summary_with};
use crate::data::{
    self, Data, Matrix, POSITIVE, ROLES, Roles, RowInfo, Series, SparseMatrix, Splitter, WEIGHT_TYPE,
};
use crate::pipeline::{self, Pipeline};
use crate::registry::STEPS;
use crate::report::Report;
use crate::split::StratifiedSplitter;
use crate::steps::sample::diagnosis::ExampleTypes;
use crate::syntax::options::{Kind, Spec};

const FROM_MATRIX: Verb = Verb { name: "from_matrix", options: &ROLES };
const FROM_SPARSE: Verb = Verb { name: "from_sparse", options: &ROLES };
const FROM_COLUMNS: Verb = Verb { name: "from_columns", options: &ROLES };
const WITH_ROLES: Verb = Verb { name: "with_roles", options: &[POSITIVE, WEIGHT_TYPE] };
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
    options: &[Spec::new("test", Kind::Fraction, "the fraction of the rows to hold out").or("0.25")],
};

/// Copies a matrix. The options are those of [`read_data`](crate::read_data) that give columns their roles,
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

/// The same features, which are not copied, with these labels, weights, groups or ids. It takes `positive=` and
/// `weight_type=`.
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

/// Divides the rows into training and test data, stratified, with groups and duplicates kept together.
pub fn split(context: &mut Context, data: &Data, options: &str) -> Result<(Data, Data, Report)> {
    let ((train, test), report) = SPLIT.make(context, options, Effort::SERIAL, |settings, job| {
        data.check_headroom(job)?;
        data.refuse_resampled("`split`", |sampling| {
            format!("`train, test = split original`, and then `fit train with {sampling} | svm`")
        })?;
        let data = data.prepared_for_splitting(false, job)?;
        let (splitter, all) =
            (StratifiedSplitter::HoldOut(settings.get("test")?), (0..data.rows()).collect::<Vec<_>>());
        let split = splitter.splits(&RowInfo::of(&data, &all)?, &mut job.random(Stream::Split), job)?.get(0);
        let (train, test) = (data.select_merged(&split.train, job)?, data.select_merged(&split.test, job)?);
        let report =
            Report::new().with_value("train_rows", train.rows()).with_value("test_rows", test.rows());
        Ok(((train, test), report))
    })?;
    Ok((train, test, report))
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
        let shown = shown_rows(settings, data.rows(), data.features() + 6, data.text_per_row(), job)?;
        let mut report = Report::new().with_table("rows", rows(data, 0..shown));
        if let Some(resampled) = &data.resampled {
            report.put_table("origin", origins(&resampled.origins[..shown]));
        }
        Ok(report)
    })
}
