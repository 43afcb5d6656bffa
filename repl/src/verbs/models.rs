//! Verbs that fit and use models.

use std::sync::Arc;

use limen::{Context, Data, Model, Report};

use super::files::reject_misspelled_path;
use super::{Action, DATA, MODEL, Operand, Outcome, Verb, only_report};
use crate::command::Command;
use crate::error::CommandError;
use crate::state::objects::Object;
use crate::state::workspace::Workspace;

pub const FIT: Verb = Verb {
    name: "fit",
    example: "model = fit train with standardize | logistic",
    summary: "Fits a recipe to all the rows. With no `with`, the recipe is `auto`.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        call_with_recipe(limen::fit, Object::Model, workspace, command)
    }),
};

pub const TUNE: Verb = Verb {
    name: "tune",
    example: "model = tune train metric=auc with standardize | svm(c=try(1, 10), gamma=try(0.01, 0.1))",
    summary: "Cross-validates every combination of the values in `try`, and fits the best to all the rows.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        call_with_recipe(limen::tune, Object::Model, workspace, command)
    }),
};

pub const INSPECT: Verb = Verb {
    name: "inspect",
    example: "inspect model",
    summary: "Reports what a model learnt.",
    operands: &[MODEL],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let model = workspace.model(&command.operands[0])?;
        only_report(limen::inspect(&mut workspace.context, &model, command.options())?)
    }),
};

pub const TRANSFORM: Verb = Verb {
    name: "transform",
    example: "seen = transform model test",
    summary: "Gives data in the columns that a model's learner sees.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Library(|workspace, command| {
        let (model, data) = (workspace.model(&command.operands[0])?, workspace.data(&command.operands[1])?);
        let (data, report) = limen::transform(&mut workspace.context, &model, &data, command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    }),
};

pub const PREDICT: Verb = Verb {
    name: "predict",
    example: "scored = predict model test",
    summary: "Scores and labels every row. Columns are matched by name. A file of any size is scored into the file `out`.",
    operands: &[MODEL, Operand::DataOrPath],
    count: 2..=2,
    run: Action::Library(|workspace, command| {
        let (model, rows) = (workspace.model(&command.operands[0])?, &command.operands[1]);
        let Ok(data) = workspace.data(rows) else { return predict_file(&model, workspace, command) };
        let (predictions, report) = limen::predict(&mut workspace.context, &model, &data, command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    }),
};

pub const CV: Verb = Verb {
    name: "cv",
    example: "scored = cv data folds=5 with standardize | logistic",
    summary: "Cross-validates a recipe, refitting all of it in each fold. Any `try` is searched inside the fold.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        call_with_recipe(limen::cv, Object::Predictions, workspace, command)
    }),
};

pub const BOOTSTRAP: Verb = Verb {
    name: "bootstrap",
    example: "scored = bootstrap data rounds=100 with standardize | svm",
    summary: "Refits a recipe to bootstrap samples, and scores the out-of-bag rows of each.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        call_with_recipe(limen::bootstrap, Object::Predictions, workspace, command)
    }),
};

fn predict_file(model: &Model, workspace: &mut Workspace, command: &Command) -> Outcome {
    let path = &command.operands[1];
    if let Some(target) = command.targets.first() {
        return Err(CommandError::new("the scores of a file go to `out`, so there is nothing to name")
            .try_this("to keep them as predictions, `load` the file first")
            .instead(&command.source[command.verb.start..])
            .at(target.span()));
    }
    reject_misspelled_path(path, &[])?;
    only_report(limen::predict_file(&mut workspace.context, model, path.content(), command.options())?)
}

type RecipeVerb<T> = fn(&mut Context, &Data, &str, &str) -> limen::Result<(T, Report)>;

fn call_with_recipe<T>(
    verb: RecipeVerb<T>,
    object: fn(Arc<T>) -> Object,
    workspace: &mut Workspace,
    command: &Command,
) -> Outcome {
    let data = workspace.data(&command.operands[0])?;
    let (made, report) = verb(&mut workspace.context, &data, command.clause(), command.options())?;
    Ok((vec![object(made.into())], report))
}
