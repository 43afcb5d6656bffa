//! Verbs about the session itself.

use limen::{Report, Table};

use super::{Outcome, VERBS, Verb, only_report, refuse_options};
use crate::command::Command;
use crate::fault::{Fault, closest};
use crate::session::{Object, Session};

pub const SET: Verb = Verb {
    name: "set",
    example: "set seed=7 threads=4",
    summary: "Changes or reports the seed, the threads and the memory limit.",
    operands: 0..=0,
    run: |session, command| only_report(limen::set(&mut session.context, command.options())?),
};

pub const LIST: Verb =
    Verb { name: "list", example: "list", summary: "Lists the named objects.", operands: 0..=0, run: list };

pub const HELP: Verb = Verb {
    name: "help",
    example: "help svm",
    summary: "Lists the verbs and steps, or explains one.",
    operands: 0..=1,
    run: help,
};

pub const QUIT: Verb = Verb {
    name: "quit",
    example: "quit",
    summary: "Leaves.",
    operands: 0..=0,
    run: |session, command| {
        refuse_options(command)?;
        session.has_quit = true;
        only_report(Report::new())
    },
};

fn list(session: &mut Session, command: &Command) -> Outcome {
    refuse_options(command)?;
    let about = |object: &Object| match object {
        Object::Data(data) => format!("{} by {}", data.rows(), data.features()),
        Object::Model(model) => model.recipe().into(),
        Object::Predictions(predictions) => {
            format!("{} rows, {} classes", predictions.rows(), predictions.classes().len())
        }
    };
    let objects = Table::new()
        .with_column("name", session.objects.keys())
        .with_column("kind", session.objects.values().map(Object::kind))
        .with_column("about", session.objects.values().map(about));
    only_report(Report::new().with_table("objects", objects))
}

fn help(_: &mut Session, command: &Command) -> Outcome {
    refuse_options(command)?;
    let with_tables_of = |report, other: Report| {
        other.tables().fold(report, |report: Report, (name, table)| report.with_table(name, table.clone()))
    };
    let Some(word) = command.operands.first() else {
        let verbs = Table::new()
            .with_column("verb", VERBS.iter().map(|verb| verb.name))
            .with_column("summary", VERBS.iter().map(|verb| verb.summary));
        return only_report(with_tables_of(Report::new().with_table("verbs", verbs), limen::help("")?));
    };
    let topic = word.content();
    let Some(verb) = VERBS.iter().find(|verb| verb.name == topic) else {
        return only_report(limen::help(&topic).map_err(|error| {
            let remedy =
                closest(&topic, VERBS.iter().map(|verb| verb.name)).or(error.remedy().map(String::from));
            Fault::new(error.message()).try_this(remedy.unwrap_or_default()).at(word.span())
        })?);
    };
    let report = Report::new()
        .with_value("verb", verb.name)
        .with_value("summary", verb.summary)
        .with_value("example", verb.example);
    only_report(with_tables_of(report, limen::help(verb.name).unwrap_or_default()))
}
