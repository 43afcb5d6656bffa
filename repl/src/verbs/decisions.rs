//! Verbs that judge predictions, explain a model, and write a page about both.

use either::Either;
use limen::{Context, Data, Model, PageInput, Predictions, Report};

use super::{Action, DATA, MODEL, Operand, Outcome, PREDICTIONS, Verb, only_report};
use crate::command::Command;
use crate::state::objects::ObjectKind;
use crate::state::workspace::Workspace;

pub const CALIBRATION: Verb = Verb {
    name: "calibration",
    example: "calibration scored plot=\"calibration.svg\"",
    summary: "Checks probabilities against what happened: in bins, and by their slope and intercept.",
    operands: &[PREDICTIONS],
    count: 1..=1,
    run: Action::Library(|workspace, command| on_predictions(limen::calibration, workspace, command)),
};

pub const GAINS: Verb = Verb {
    name: "gains",
    example: "gains scored plot=\"gains.svg\"",
    summary: "Gives the lift and the cumulative capture of each decile of the scores, with the KS statistic and the Gini coefficient.",
    operands: &[PREDICTIONS],
    count: 1..=1,
    run: Action::Library(|workspace, command| on_predictions(limen::gains, workspace, command)),
};

pub const BENEFIT: Verb = Verb {
    name: "benefit",
    example: "benefit scored at=[0.05, 0.1, 0.2]",
    summary: "Gives the decision curve: the net benefit of acting from each probability, beside flagging all the rows or none.",
    operands: &[PREDICTIONS],
    count: 1..=1,
    run: Action::Library(|workspace, command| on_predictions(limen::benefit, workspace, command)),
};

pub const EXPLAIN: Verb = Verb {
    name: "explain",
    example: "explain model test row=2",
    summary: "Divides a row's score into the mean score in training and a contribution from each feature.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Library(|workspace, command| on_model_and_data(limen::explain, workspace, command)),
};

pub const IMPORTANCE: Verb = Verb {
    name: "importance",
    example: "importance model test metric=auc",
    summary: "Measures how much worse a metric is when each feature is shuffled, with an interval.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Library(|workspace, command| on_model_and_data(limen::importance, workspace, command)),
};

pub const DRIFT: Verb = Verb {
    name: "drift",
    example: "drift model recent",
    summary: "Measures how far each feature, and the score, have moved since training. It needs no classes.",
    operands: &[MODEL, DATA],
    count: 2..=2,
    run: Action::Library(|workspace, command| on_model_and_data(limen::drift, workspace, command)),
};

pub const REPORT: Verb = Verb {
    name: "report",
    example: "report model test out=\"model.html\"",
    summary: "Writes one HTML page on whether a model is of use, with its figures, curves, importance, segments and drift. It also takes predictions alone.",
    operands: &[Operand::Object(&[ObjectKind::Model, ObjectKind::Predictions]), DATA],
    count: 1..=2,
    run: Action::Library(|workspace, command| {
        let subject = workspace.model_and_data_or_predictions(command, &REPORT)?;
        let input = match &subject {
            Either::Left((model, data)) => PageInput::Model(model, data),
            Either::Right(predictions) => PageInput::Predictions(predictions),
        };
        let provenance = workspace.transcript.provenance(command);
        only_report(limen::write_page(&mut workspace.context, input, provenance, command.options())?)
    }),
};

type PredictionsVerb = fn(&mut Context, &Predictions, &str) -> limen::Result<Report>;
type ModelVerb = fn(&mut Context, &Model, &Data, &str) -> limen::Result<Report>;

fn on_predictions(verb: PredictionsVerb, workspace: &mut Workspace, command: &Command) -> Outcome {
    let predictions = workspace.predictions(&command.operands[0])?;
    only_report(verb(&mut workspace.context, &predictions, command.options())?)
}

fn on_model_and_data(verb: ModelVerb, workspace: &mut Workspace, command: &Command) -> Outcome {
    let (model, data) = (workspace.model(&command.operands[0])?, workspace.data(&command.operands[1])?);
    only_report(verb(&mut workspace.context, &model, &data, command.options())?)
}
