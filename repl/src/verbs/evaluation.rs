//! Verbs that judge, compare and draw.

use std::sync::Arc;

use limen::{Context, Report};

use super::{Action, DATA, Operand, Outcome, PREDICTIONS, Verb, only_report};
use crate::command::Command;
use crate::fault::Fault;
use crate::lexer::Piece;
use crate::objects::{Object, Sort};
use crate::workbench::Workbench;

pub const SCORES: Verb = Verb {
    name: "scores",
    example: "theirs = scores data column=risk threshold=0.2",
    summary: "Takes a column as another tool's scores or labels.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let data = bench.data(&command.operands[0])?;
        let (predictions, report) = limen::scores(&mut bench.context, &data, command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    }),
};

pub const EVALUATE: Verb = Verb {
    name: "evaluate",
    example: "evaluate scored fn_cost=10",
    summary: "Reports the confusion matrix, the rates, the AUC and the expected loss. Costs default to those of the recipe's `threshold`, or else to 1.",
    operands: &[PREDICTIONS],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let predictions = bench.predictions(&command.operands[0])?;
        only_report(limen::evaluate(&mut bench.context, &predictions, command.options())?)
    }),
};

pub const ROC: Verb = Verb {
    name: "roc",
    example: "roc ours theirs fn_cost=10 plot=\"roc.svg\"",
    summary: "Gives ROC curves, their convex hull, and the classifier and threshold of least expected loss.",
    operands: &[PREDICTIONS],
    count: 1..=usize::MAX,
    run: Action::Work(|bench, command| of_several(limen::roc, Workbench::predictions, bench, command)),
};

pub const PR: Verb = Verb {
    name: "pr",
    example: "pr ours theirs plot=\"pr.svg\"",
    summary: "Gives precision-recall curves.",
    operands: &[PREDICTIONS],
    count: 1..=usize::MAX,
    run: Action::Work(|bench, command| of_several(limen::pr, Workbench::predictions, bench, command)),
};

pub const COMPARE: Verb = Verb {
    name: "compare",
    example: "compare ours theirs fn_cost=10",
    summary: "Tests whether predictions of the same rows differ in errors, AUC or loss.",
    operands: &[PREDICTIONS, PREDICTIONS],
    count: 2..=usize::MAX,
    run: Action::Work(|bench, command| of_several(limen::compare, Workbench::predictions, bench, command)),
};

pub const PLOT: Verb = Verb {
    name: "plot",
    example: "plot model train x=age y=income out=\"regions.svg\"",
    summary: "Draws a model's decision regions under data. Given only data, as in `plot before after`, it draws them side by side.",
    operands: &[Operand::Object(&[Sort::Model, Sort::Data]), DATA],
    count: 1..=usize::MAX,
    run: Action::Work(|bench, command| {
        let Object::Model(model) = bench.object(&command.operands[0])? else {
            return of_several(limen::plot_data, Workbench::data, bench, command);
        };
        let [_, data] = &command.operands[..] else {
            let fault = Fault::new("a model is drawn under one table of data");
            return Err(fault
                .try_this(format!("write it like `{}`", PLOT.example))
                .at(command.operands[0].span()));
        };
        let data = bench.data(data)?;
        only_report(limen::plot(&mut bench.context, &model, &data, command.options())?)
    }),
};

type OfSeveral<T> = fn(&mut Context, &[(&str, &T)], &str) -> limen::Result<Report>;

fn of_several<T>(
    verb: OfSeveral<T>,
    find: fn(&Workbench, &Piece) -> Result<Arc<T>, Fault>,
    bench: &mut Workbench,
    command: &Command,
) -> Outcome {
    let objects: Vec<Arc<T>> =
        command.operands.iter().map(|name| find(bench, name)).collect::<Result<_, _>>()?;
    let named: Vec<_> =
        command.operands.iter().zip(&objects).map(|(name, object)| (name.text, &**object)).collect();
    only_report(verb(&mut bench.context, &named, command.options())?)
}
