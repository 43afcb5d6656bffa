//! Verbs that make and use models.

use std::borrow::Cow;

use super::{GAP, Verb, effort_of_fits, gap, recipe_or_auto};
use crate::base::{Context, Effort, Error, Result};
use crate::data::describe::summary;
use crate::data::{Data, Labels, SparseMatrix, Split};
use crate::evaluate::Costs;
use crate::model::{Model, RawRows, Scorer};
use crate::pipeline::{FitDetail, FitTask, Pipeline, with_inputs};
use crate::registry::STEPS;
use crate::report::Report;
use crate::split::splitter_for;

pub(super) const FIT: Verb =
    Verb { name: "fit", options: &[GAP, Costs::FN_COST, Costs::FP_COST, Costs::PREVALENCE, Costs::MATRIX] };
pub(super) const INSPECT: Verb = Verb::plain("inspect");
pub(super) const TRANSFORM: Verb = Verb::plain("transform");

/// Fits a recipe such as `standardize | smote | svm`, and reports the values of [`inspect`]. An empty recipe is `auto`.
pub fn fit(context: &mut Context, data: &Data, recipe: &str, options: &str) -> Result<(Model, Report)> {
    let whole = recipe_or_auto(recipe, &FIT, options)?;
    let pipeline = Pipeline::parse(&whole, STEPS)?;
    FIT.make(context, options, effort_of_fits(std::slice::from_ref(&pipeline), 1.0, data), |settings, job| {
        data.check_headroom(job)?;
        if let Some(cost) = Costs::given_options(settings).next().filter(|_| whole == recipe) {
            return Err(Error::argument(format!(
                "as an option of `fit`, `{cost}` is only for a recipe that ends with `auto`"
            ))
            .with_remedy(format!("end the recipe with `threshold({cost}=…)`"))
            .at(settings.span(cost)));
        }
        let of_one_class = (!pipeline.learner()?.built.needs_both_classes()).then(|| Data {
            labels: Some(Labels::of_one_class(data.labels.as_ref(), data.rows())),
            ..data.clone()
        });
        let data = of_one_class.as_ref().unwrap_or(data);
        if let Some(step) = pipeline.step_with_inner_folds() {
            data.refuse_resampled(&format!("`{step}`"), |sampling| {
                format!("`fit original with {sampling} | {pipeline}`")
            })?;
        }
        let inputs = with_inputs(data, std::slice::from_ref(&pipeline), job)?;
        let rows = if pipeline.may_hold_rows_out() {
            inputs.prepared_for_splitting(pipeline.has_sampler(), job)?
        } else {
            Cow::Borrowed(&*inputs)
        };
        let (all, splitter) = (Split::training_only(&rows), splitter_for(data, gap(data, settings)?));
        let model = Model::fit(FitTask::new(&rows, &all, &splitter), &pipeline, FitDetail::Report, job)?
            .trained_on(data, &pipeline, job)?;
        let report = model.summary();
        Ok((model, report))
    })
    .map(|(model, report)| model.with_warnings_of(report))
}

/// Reports what a model learnt.
pub fn inspect(context: &mut Context, model: &Model, options: &str) -> Result<Report> {
    INSPECT.report_with(context, options, Effort::SERIAL, |_, job| model.inspect(job))
}

/// Reports the values of [`inspect`], and the classes, columns and levels that a model knows.
pub fn describe_model(context: &mut Context, model: &Model, options: &str) -> Result<Report> {
    Verb::plain("describe").report(context, options, |_, _| Ok(model.description()))
}

/// The data in the columns that the model's learner sees.
pub fn transform(context: &mut Context, model: &Model, data: &Data, options: &str) -> Result<(Data, Report)> {
    TRANSFORM.make(context, options, Effort::SERIAL, |_, job| {
        data.check_headroom(job)?;
        let (model, all) = (&*model.covering(data, STEPS, job)?, Vec::from_iter(0..data.rows()));
        let (features, unseen) = model.transform(data, &all, job)?;
        unseen.warn("the model", job);
        let (naming, rules) = (model.schema.naming, Default::default());
        let data =
            Data { naming, indices: None, rules, problem: None, ..data.select_with(features, &all, job)? };
        let report = summary(&data, job)?;
        Ok((data, report))
    })
}

/// Scores raw rows with no threads, and with no allocation once the `scorer` has scored as many with this model. The
/// results are those of [`predict`](crate::predict()), which is faster for many rows.
///
/// The `values` are row after row of `features` numbers, in the model's columns. NaN is missing. A category is its
/// [`level_code`], which is its `code` in the `levels` of [`describe_model`], or −1 for any other level. A date is the
/// seconds since 1970 began. A model that reads text needs [`predict`](crate::predict()).
pub fn score_rows(
    context: &mut Context,
    scorer: &mut Scorer,
    model: &Model,
    values: &[f64],
    features: usize,
) -> Result<()> {
    context.run(Effort::Light, |job| scorer.score(model, RawRows::Dense(values, features), job)).map(drop)
}

/// As [`score_rows`], for the rows of a CSR matrix. For a model that was fitted to sparse data, a row costs only its
/// entries, however many columns there are.
pub fn score_sparse_rows(
    context: &mut Context,
    scorer: &mut Scorer,
    model: &Model,
    rows: &SparseMatrix,
) -> Result<()> {
    context.run(Effort::Light, |job| scorer.score(model, RawRows::Sparse(rows), job)).map(drop)
}

/// The number that stands for a `level` of the category `column` in [`score_rows`]. Codes differ from one model to the
/// next, so ask each model.
///
/// The text is matched as by [`predict`](crate::predict()): by its spelling, or else by its value as a number or a truth. A level that
/// the model never saw gives −1, with a warning in the report, and empty text gives NaN, which is missing.
pub fn level_code(context: &mut Context, model: &Model, column: &str, level: &str) -> Result<(f64, Report)> {
    let (code, warnings) = context.run(Effort::Light, |job| model.level_code(column, level, job))?;
    Ok((code, Report::new().with_warnings(warnings)))
}
