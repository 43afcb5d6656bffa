//! Verbs that validate recipes and judge predictions.

use super::{SHOW, Verb, shown_rows};
use crate::base::options::{Kind, LARGEST_WHOLE, Settings, Spec};
use crate::base::{Context, Effort, Result};
use crate::data::folds::Scheme;
use crate::data::{Classes, Data};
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
            Kind::Number,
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
        let recipe = Recipe::parse(recipe)?;
        require_two_classes(&data.classes()?, settings, &Costs::OPTIONS)?;
        let predictions = train::cross_validate(data, &recipe, scheme, job)?;
        let report = evaluate::evaluate(&predictions, None, costs(&predictions, settings)?, job)?;
        Ok((predictions, report))
    })
}

/// Reports the confusion matrix, the rates, the AUC, the expected loss and the quality of any probabilities.
/// Costs default to those of the recipe's `threshold`, or else to 1.
pub fn evaluate(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    EVALUATE.report(context, options, |settings, job| {
        require_two_classes(&predictions.classes, settings, EVALUATE.options)?;
        evaluate::evaluate(predictions, settings.optional("threshold"), costs(predictions, settings)?, job)
    })
}

fn costs(predictions: &Predictions, settings: &Settings) -> Result<Costs> {
    predictions.costs.unwrap_or(Costs::EQUAL).changed_by(settings)
}

/// Refuses any of these options, if it is given for more classes.
fn require_two_classes(classes: &Classes, settings: &Settings, options: &[Spec]) -> Result<()> {
    let mut given = options.iter().map(|spec| spec.name).filter(|name| settings.has(name));
    given.try_for_each(|name| {
        classes.require_two(&format!("`{name}`")).map_err(|error| error.at(settings.span(name)))
    })
}

/// Reports the first rows of predictions.
pub fn show_predictions(context: &mut Context, predictions: &Predictions, options: &str) -> Result<Report> {
    SHOW.report(context, options, |settings, job| {
        let shown = shown_rows(settings, predictions.rows(), 3 * predictions.classes.count() + 6, job)?;
        Ok(Report::new().with_table("rows", predictions.table(0..shown)))
    })
}
