//! Verbs that validate recipes and judge predictions.

use super::{SHOW, Verb, shown_rows};
use crate::base::options::{Kind, LARGEST_WHOLE, Settings, Spec};
use crate::base::{Context, Effort, Result};
use crate::data::Data;
use crate::data::folds::Scheme;
use crate::evaluate::{self, Costs, Predictions};
use crate::recipe::Recipe;
use crate::report::Report;
use crate::train;

pub(super) const CV: Verb = Verb {
    name: "cv",
    options: &[
        Spec::new(
            "folds",
            Kind::Whole { least: 2, most: LARGEST_WHOLE, or: &["groups", "rows"] },
            "how many stratified folds, or one for each group or row",
        )
        .or("10"),
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
    ],
};

pub(super) const EVALUATE: Verb = Verb {
    name: "evaluate",
    options: &[
        Spec::new(
            "threshold",
            Kind::Finite,
            "the score from which a row is labelled positive; by default the model's",
        ),
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
    ],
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
        let report = evaluate::evaluate(&predictions, None, costs(&predictions, settings)?, job)?;
        Ok((predictions, report))
    })
}

/// Reports the confusion matrix, the rates, the AUC, the expected loss and the quality of any probabilities.
/// Costs default to those of the recipe's `threshold`, or else to 1.
pub fn evaluate(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    EVALUATE.report(context, options, |settings, job| {
        require_two_classes(predictions, settings, "threshold")?;
        evaluate::evaluate(predictions, settings.optional("threshold"), costs(predictions, settings)?, job)
    })
}

fn costs(predictions: &Predictions, settings: &Settings) -> Result<Costs> {
    Costs::OPTIONS.iter().try_for_each(|spec| require_two_classes(predictions, settings, spec.name))?;
    predictions.costs.unwrap_or(Costs::EQUAL).changed_by(settings)
}

fn require_two_classes(predictions: &Predictions, settings: &Settings, option: &str) -> Result<()> {
    match settings.span(option) {
        Some(span) => predictions.classes.require_two(&format!("`{option}`")).map_err(|error| error.at(span)),
        None => Ok(()),
    }
}

/// Reports the first rows of predictions.
pub fn show_predictions(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    SHOW.report(context, options, |settings, job| {
        let shown = shown_rows(settings, predictions.rows(), 3 * predictions.classes.count() + 6, job)?;
        Ok(Report::new().with_table("rows", predictions.table(0..shown)))
    })
}
