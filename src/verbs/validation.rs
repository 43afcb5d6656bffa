//! Verbs that refit recipes on parts of the data.

use std::borrow::Cow;
use std::sync::Arc;

use super::{GAP, KEEP, Verb, effort_of_fits, gap, kept_columns, recipe_or_auto};
use crate::base::{Context, Error, Job, Result};
use crate::data::{Data, Splitter};
use crate::evaluate::{self, Costs, EvaluateOptions, Metric, Predictions};
use crate::model::Model;
use crate::pipeline::{Pipeline, candidates, with_inputs};
use crate::registry::STEPS;
use crate::report::{Report, Table};
use crate::selection::{Search, SearchResult, Validation};
use crate::split::{StratifiedSplitter, TimeScheme, TimeSplitter};
use crate::syntax::options::{Kind, MAX_INTEGER, Settings, Spec};

const FOLDS: Spec = Spec::new(
    "folds",
    Kind::Integer { min: 2, max: MAX_INTEGER, or: &["groups", "rows"] },
    "how many folds, which are stratified or follow the time; or one for each group or row",
);
const METRIC: Spec = Spec::new(
    "metric",
    Kind::Usually(Metric::names_for_tuning),
    "the metric that chooses among the values in `try`, such as `auc`, `average_precision`, `expected_loss` or `log_loss`",
)
.or("auc");
const INNER_FOLDS: Spec = Spec::new(
    "inner_folds",
    Kind::Integer { min: 2, max: 1000, or: &[] },
    "how many folds the search in each refit has",
)
.or("5");

pub(super) const CV: Verb = Verb {
    name: "cv",
    options: &[
        FOLDS.or("10"),
        Spec::new(
            "repeats",
            Kind::Integer { min: 1, max: 10_000, or: &[] },
            "how many times the folds are drawn",
        )
        .or("1"),
        GAP,
        KEEP,
        METRIC,
        INNER_FOLDS,
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
    ],
};

pub(super) const BOOTSTRAP: Verb = Verb {
    name: "bootstrap",
    options: &[
        Spec::new("rounds", Kind::Integer { min: 1, max: 100_000, or: &[] }, "how many samples are drawn")
            .or("200"),
        METRIC,
        INNER_FOLDS,
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
    ],
};

pub(super) const TUNE: Verb = Verb {
    name: "tune",
    options: &[METRIC, FOLDS.or("5"), GAP, Costs::FN_COST, Costs::FP_COST, Costs::PREVALENCE, Costs::MATRIX],
};

/// Cross-validates a recipe, refitting all of it in each fold, and reports as [`evaluate`](crate::evaluate()) does.
/// A recipe with `try` is tuned inside each fold.
pub fn cv(context: &mut Context, data: &Data, recipe: &str, options: &str) -> Result<(Predictions, Report)> {
    let recipe = &recipe_or_auto(recipe, &CV, options)?;
    let candidates = candidates(recipe, STEPS)?;
    CV.make(context, options, effort_of_fits(&candidates, 10.0, data), |settings, job| {
        let (kept, splitter, repeats) =
            (kept_columns(data, settings, job)?, splitter(data, settings)?, settings.get("repeats")?);
        let (search, data) = search(CV.name, data, recipe, candidates, settings, job)?;
        if repeats > 1 && (data.time.is_some() || settings.optional::<usize>("folds").is_none()) {
            let cause = if data.time.is_some() {
                "as they follow the time"
            } else {
                "with one for each row or group"
            };
            return Err(Error::argument(format!("every repeat has the same folds, {cause}"))
                .with_remedy("leave out `repeats=`")
                .at(settings.span("repeats")));
        }
        let predictions =
            validation(&data, splitter, &search, settings, job)?.cross_validate(repeats, job)?;
        with_report(Predictions { kept, ..predictions }, &search, settings, job)
    })
}

/// Refits a recipe to samples drawn with replacement, and scores the rows that each sample left out. It reports as
/// [`evaluate`](crate::evaluate()) does, with the .632 estimate of the error.
pub fn bootstrap(
    context: &mut Context,
    data: &Data,
    recipe: &str,
    options: &str,
) -> Result<(Predictions, Report)> {
    let recipe = &recipe_or_auto(recipe, &BOOTSTRAP, options)?;
    let candidates = candidates(recipe, STEPS)?;
    BOOTSTRAP.make(context, options, effort_of_fits(&candidates, 200.0, data), |settings, job| {
        if data.time.is_some() {
            return Err(Error::argument(
                "`bootstrap` would train on later rows than it tests, and the data has a time",
            )
            .with_remedy("use `cv`, or load the data without `time=`"));
        }
        let (search, data) = search(BOOTSTRAP.name, data, recipe, candidates, settings, job)?;
        let validation = validation(&data, Arc::new(StratifiedSplitter::Bootstrap), &search, settings, job)?;
        let (predictions, training_error) = validation.bootstrap(settings.get("rounds")?, job)?;
        let (predictions, report) = with_report(predictions, &search, settings, job)?;
        let error_632 = 0.632 * (1.0 - report.number("accuracy")?) + 0.368 * training_error;
        Ok((
            predictions,
            report.with_value("training_error", training_error).with_value("error_632", error_632),
        ))
    })
}

/// Cross-validates every candidate of a recipe such as `standardize | svm(c=try(1, 10))`, and fits the best to all
/// the rows. It reports `validated_score`, the score to expect of the winner on new rows.
pub fn tune(context: &mut Context, data: &Data, recipe: &str, options: &str) -> Result<(Model, Report)> {
    let recipe = &recipe_or_auto(recipe, &TUNE, options)?;
    let candidates = candidates(recipe, STEPS)?;
    TUNE.make(context, options, effort_of_fits(&candidates, 6.0, data), |settings, job| {
        let (search, rows) = search(TUNE.name, data, recipe, candidates, settings, job)?;
        warn_of_idle_costs(&search, settings, job);
        let SearchResult { model, winner, metrics, validated, scores } =
            search.tune(&rows, &splitter(data, settings)?, job)?;
        let metric = search.metric;
        let mut report = Report::new()
            .with_value("metric", metric.name())
            .with_value("validated_score", validated.get(metric))
            .with_value("best_score", metrics.get(metric));
        metric.baseline().into_iter().for_each(|baseline| report.put(baseline.name(), metrics.get(baseline)));
        // The model's own estimate does not allow for the choice among the candidates.
        let mut shown = model.clone();
        if search.candidates[0].threshold.is_some()
            && *model.pipeline.decision.costs.as_ref().unwrap_or(&Costs::EQUAL)
                == search.costs.for_classes(&search.classes)?
        {
            shown.pipeline.decision.validated_loss = Some(validated.get(Metric::ExpectedLoss));
        }
        let summary = shown.summary();
        summary
            .values()
            .filter(|(name, _)| *name != "validated_score")
            .for_each(|(name, value)| report.put(name, value.clone()));
        summary.tables().for_each(|(name, table)| report.put_table(name, table.clone()));
        let recipes = search.candidates.iter().map(Pipeline::to_string);
        report.put_table(
            "candidates",
            Table::new().with_column("recipe", recipes).with_column("score", scores),
        );
        Ok((model.trained_on(data, &search.candidates[winner], job)?, report))
    })
    .map(|(model, report)| model.with_warnings_of(report))
}

/// And the data, ready to be divided.
fn search<'a>(
    verb: &str,
    data: &'a Data,
    recipe: &str,
    candidates: Vec<Pipeline>,
    settings: &Settings,
    job: &Job,
) -> Result<(Search, Cow<'a, Data>)> {
    data.check_headroom(job)?;
    data.refuse_resampled(&format!("`{verb}`"), |sampling| {
        format!("`{verb} original with {sampling} | {}`", recipe.trim())
    })?;
    let classes = data.classes()?;
    Costs::require_two_classes(&classes, settings)?;
    candidates.iter().try_for_each(|candidate| candidate.require_suits(&classes))?;
    let costs = Costs::shared(candidates.iter().map(Pipeline::costs), settings, job)?.unwrap_or(Costs::EQUAL);
    costs.for_classes(&classes)?.columns_in(data)?;
    let metric = Metric::for_tuning(&settings.get::<String>("metric")?, &classes, &costs)
        .map_err(|error| error.at(settings.span("metric")))?;
    let has_sampler = candidates.iter().any(Pipeline::has_sampler);
    let data = match with_inputs(data, &candidates, job)? {
        Cow::Borrowed(data) => data.prepared_for_splitting(has_sampler, job)?,
        Cow::Owned(data) => Cow::Owned(data.prepared_for_splitting(has_sampler, job)?.into_owned()),
    };
    Ok((Search { candidates, classes, metric, costs }, data))
}

fn splitter(data: &Data, settings: &Settings) -> Result<Arc<dyn Splitter>> {
    let (gap, folds) = (gap(data, settings)?, settings.get::<String>("folds")?);
    Ok(match (folds.parse(), &data.time) {
        (Ok(count), Some(_)) => Arc::new(TimeSplitter { scheme: TimeScheme::Folds(count), gap }),
        (Ok(count), None) => Arc::new(StratifiedSplitter::KFold(count)),
        (Err(_), Some(_)) => {
            return Err(Error::argument(format!(
                "`folds={folds}` would train on later rows than it tests, and the data has a time"
            ))
            .with_remedy("give a number of folds, or load the data without `time=`")
            .at(settings.span("folds")));
        }
        (Err(_), None) if folds == "groups" => Arc::new(StratifiedSplitter::LeaveOneGroupOut),
        (Err(_), None) => Arc::new(StratifiedSplitter::LeaveOneOut),
    })
}

fn validation<'a>(
    data: &'a Data,
    splitter: Arc<dyn Splitter>,
    search: &'a Search,
    settings: &Settings,
    job: &Job,
) -> Result<Validation<'a>> {
    for option in ["metric", "inner_folds"]
        .into_iter()
        .filter(|option| settings.has(option) && search.candidates.len() == 1)
    {
        job.warn(format!("`{option}` has no effect, as the recipe has no `try` to choose among"));
    }
    if search.candidates.len() > 1 && !settings.has("metric") {
        warn_of_idle_costs(search, settings, job);
    }
    Ok(Validation { data, splitter, search, inner_folds: settings.get("inner_folds")? })
}

fn warn_of_idle_costs(search: &Search, settings: &Settings, job: &Job) {
    let metric = search.metric.name();
    if let Some(cost) =
        Costs::given_options(settings).next().filter(|_| search.metric != Metric::ExpectedLoss)
    {
        job.warn(format!("the search goes by `{metric}`, which `{cost}` does not change; to go by the costs, give `metric=expected_loss`"));
    }
}

/// The user's costs stay with the predictions.
fn with_report(
    mut predictions: Predictions,
    search: &Search,
    settings: &Settings,
    job: &Job,
) -> Result<(Predictions, Report)> {
    let report = evaluate::evaluate(&predictions, &EvaluateOptions::at(search.costs.clone()), job)?;
    if Costs::given_options(settings).next().is_some() {
        predictions.costs = Some(search.costs.clone());
    }
    Ok((predictions, report))
}
