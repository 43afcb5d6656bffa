//! Verbs that evaluate, compare and plot.

use std::sync::Arc;

use either::Either;
use limen::internal::Token;
use limen::{Context, Report};

use super::{Action, DATA, Operand, Outcome, PREDICTIONS, Verb, only_report};
use crate::command::Command;
use crate::error::CommandError;
use crate::state::objects::{Object, ObjectKind};
use crate::state::workspace::Workspace;

pub const SCORES: Verb = Verb {
    name: "scores",
    example: "theirs = scores data column=risk threshold=0.2",
    summary: "Takes a column as another tool's scores or labels.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let data = workspace.data(&command.operands[0])?;
        let (predictions, report) = limen::scores(&mut workspace.context, &data, command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    }),
};

pub const EVALUATE: Verb = Verb {
    name: "evaluate",
    example: "evaluate scored fn_cost=10",
    summary: "Reports the confusion matrix, the rates, the AUC and the expected loss. Costs default to those of the recipe's `threshold`, or else to 1.",
    operands: &[PREDICTIONS],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let predictions = workspace.predictions(&command.operands[0])?;
        only_report(limen::evaluate(&mut workspace.context, &predictions, command.options())?)
    }),
};

pub const ROC: Verb = Verb {
    name: "roc",
    example: "roc ours theirs fn_cost=10 plot=\"roc.svg\"",
    summary: "Gives ROC curves, their convex hull, and the classifier and threshold of least expected loss.",
    operands: &[PREDICTIONS],
    count: 1..=usize::MAX,
    run: Action::Library(|workspace, command| {
        call_with_named(limen::roc, Workspace::predictions, workspace, command)
    }),
};

pub const PR: Verb = Verb {
    name: "pr",
    example: "pr ours theirs plot=\"pr.svg\"",
    summary: "Gives precision-recall curves.",
    operands: &[PREDICTIONS],
    count: 1..=usize::MAX,
    run: Action::Library(|workspace, command| {
        call_with_named(limen::pr, Workspace::predictions, workspace, command)
    }),
};

pub const COMPARE: Verb = Verb {
    name: "compare",
    example: "compare ours theirs fn_cost=10",
    summary: "Tests whether predictions of the same rows differ in errors, AUC or loss.",
    operands: &[PREDICTIONS, PREDICTIONS],
    count: 2..=usize::MAX,
    run: Action::Library(|workspace, command| {
        call_with_named(limen::compare, Workspace::predictions, workspace, command)
    }),
};

pub const PLOT: Verb = Verb {
    name: "plot",
    example: "plot model train x=age y=income out=\"regions.svg\"",
    summary: "Draws a model's decision regions under data, or with `x=` alone that feature's effect. Given only data, as in `plot before after`, it draws them side by side, and given predictions, their scores by class.",
    operands: &[Operand::Object(&[ObjectKind::Model, ObjectKind::Data, ObjectKind::Predictions]), DATA],
    count: 1..=usize::MAX,
    run: Action::Library(|workspace, command| {
        if let Object::Data(_) = workspace.object(&command.operands[0])? {
            return call_with_named(limen::plot_data, Workspace::data, workspace, command);
        }
        only_report(match workspace.model_and_data_or_predictions(command, &PLOT)? {
            Either::Left((model, data)) => {
                limen::plot(&mut workspace.context, &model, &data, command.options())?
            }
            Either::Right(own) => limen::plot_predictions(&mut workspace.context, &own, command.options())?,
        })
    }),
};

type NamedObjectsVerb<T> = fn(&mut Context, &[(&str, &T)], &str) -> limen::Result<Report>;

fn call_with_named<T>(
    verb: NamedObjectsVerb<T>,
    find: fn(&Workspace, &Token) -> Result<Arc<T>, CommandError>,
    workspace: &mut Workspace,
    command: &Command,
) -> Outcome {
    let objects: Vec<Arc<T>> =
        command.operands.iter().map(|name| find(workspace, name)).collect::<Result<_, _>>()?;
    let named: Vec<_> =
        command.operands.iter().zip(&objects).map(|(name, object)| (name.text, &**object)).collect();
    only_report(verb(&mut workspace.context, &named, command.options())?)
}
