//! Verbs that validate recipes and judge predictions.

use super::{SHOW, Verb, shown_rows};
use crate::base::options::{Kind, LARGEST_WHOLE, Spec};
use crate::base::{Context, Effort, Error, Result};
use crate::data::Data;
use crate::data::folds::Scheme;
use crate::evaluate::{self, Predictions};
use crate::recipe::Recipe;
use crate::report::Report;
use crate::train;

pub(super) const CV: Verb = Verb {
    name: "cv",
    options: &[Spec::new(
        "folds",
        Kind::Whole { least: 2, most: LARGEST_WHOLE, or: &["groups", "rows"] },
        "how many stratified folds, or one for each group or row",
    )
    .or("10")],
};

pub(super) const EVALUATE: Verb = Verb {
    name: "evaluate",
    options: &[Spec::new(
        "threshold",
        Kind::Finite,
        "the score from which a row is labelled positive; by default the model's",
    )],
};

/// Cross-validates a recipe, refitting all of it in each fold, and reports as [`evaluate`] does.
pub fn cv(context: &mut Context, data: &Data, recipe: &str, options: &str) -> Result<(Predictions, Report)> {
    CV.make(context, options, Effort::Heavy(10.0 * data.pairwise_cost()), |settings, job| {
        let scheme = match settings.get::<String>("folds")?.as_str() {
            "groups" => Scheme::EachGroup,
            "rows" => Scheme::EachRow,
            _ => Scheme::Stratified(settings.get("folds")?),
        };
        let predictions = train::cross_validate(data, &Recipe::parse(recipe)?, scheme, job)?;
        let report = evaluate::evaluate(&predictions, 0.0, job)?;
        Ok((predictions, report))
    })
}

/// Reports the confusion matrix, the rates, F1 and the AUC.
pub fn evaluate(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    EVALUATE.report(context, options, |settings, job| {
        if settings.has("threshold") && predictions.classes.positive.is_none() {
            let message =
                format!("`threshold` needs two classes, and there are {}", predictions.classes.count());
            return Err(Error::argument(message).try_this("leave it out").at(settings.span("threshold")));
        }
        evaluate::evaluate(predictions, settings.optional("threshold").unwrap_or(0.0), job)
    })
}

/// Reports the first rows of predictions.
pub fn show_predictions(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    SHOW.report(context, options, |settings, job| {
        let shown = shown_rows(settings, predictions.rows(), 3 * predictions.classes.count() + 6, job)?;
        Ok(Report::new().with_table("rows", predictions.table(0..shown)))
    })
}
