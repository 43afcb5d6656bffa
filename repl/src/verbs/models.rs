//! Verbs that fit and use models.

use std::sync::Arc;

use limen::{Context, Data, Report};

use super::{Action, DATA, MODEL, Outcome, Verb, only_report};
use crate::command::Command;
use crate::objects::Object;
use crate::workbench::Workbench;

pub const FIT: Verb = Verb {
    name: "fit",
    example: "model = fit train with standardize | smote | svm",
    summary: "Fits a recipe to all the rows.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| of_recipe(limen::fit, Object::Model, bench, command)),
};

pub const TUNE: Verb = Verb {
    name: "tune",
    example: "model = tune train metric=auc with standardize | svm(c=try(1, 10), gamma=try(0.01, 0.1))",
    summary: "Cross-validates every combination of the values in `try`, and fits the best to all the rows.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| of_recipe(limen::tune, Object::Model, bench, command)),
};

pub const INSPECT: Verb = Verb {
    name: "inspect",
    example: "inspect model",
    summary: "Reports what a model learnt.",
    operands: &[MODEL],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let model = bench.model(&command.operands[0])?;
        only_report(limen::inspect(&mut bench.context, &model, command.options())?)
    }),
};

pub const TRANSFORM: Verb = Verb {
    name: "transform",
    example: "seen = transform model test",
    summary: "Gives data in the columns that a model's learner sees.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Work(|bench, command| {
        let (model, data) = (bench.model(&command.operands[0])?, bench.data(&command.operands[1])?);
        let (data, report) = limen::transform(&mut bench.context, &model, &data, command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    }),
};

pub const PREDICT: Verb = Verb {
    name: "predict",
    example: "scored = predict model test",
    summary: "Scores and labels every row. Columns are matched by name.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Work(|bench, command| {
        let (model, data) = (bench.model(&command.operands[0])?, bench.data(&command.operands[1])?);
        let (predictions, report) = limen::predict(&mut bench.context, &model, &data, command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    }),
};

pub const CV: Verb = Verb {
    name: "cv",
    example: "scored = cv data folds=5 with standardize | smote | svm",
    summary: "Cross-validates a recipe, refitting all of it in each fold. Any `try` is searched inside the fold.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| of_recipe(limen::cv, Object::Predictions, bench, command)),
};

pub const BOOTSTRAP: Verb = Verb {
    name: "bootstrap",
    example: "scored = bootstrap data rounds=100 with standardize | svm",
    summary: "Refits a recipe to samples drawn with replacement, and scores the rows that each left out.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| of_recipe(limen::bootstrap, Object::Predictions, bench, command)),
};

type OfRecipe<T> = fn(&mut Context, &Data, &str, &str) -> limen::Result<(T, Report)>;

fn of_recipe<T>(
    verb: OfRecipe<T>,
    object: fn(Arc<T>) -> Object,
    bench: &mut Workbench,
    command: &Command,
) -> Outcome {
    let data = bench.data(&command.operands[0])?;
    let (made, report) = verb(&mut bench.context, &data, command.recipe(), command.options())?;
    Ok((vec![object(made.into())], report))
}
