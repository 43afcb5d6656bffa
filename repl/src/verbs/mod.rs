//! The table of verbs. A command's shape is checked here, before any work starts.

mod data;
mod evaluation;
mod files;
mod models;
mod session;

use std::ops::RangeInclusive;

use limen::Report;

use crate::command::Command;
use crate::fault::{Fault, closest};
use crate::session::{Object, Session};

/// The objects that a command made, and its report.
type Outcome = Result<(Vec<Object>, Report), Fault>;

struct Verb {
    name: &'static str,
    /// A typical command. Its shape is the rule: how many objects it gives, and whether it takes a recipe.
    example: &'static str,
    summary: &'static str,
    operands: RangeInclusive<usize>,
    run: fn(&mut Session, &Command) -> Outcome,
}

const VERBS: &[Verb] = &[
    files::LOAD,
    data::DESCRIBE,
    data::SPLIT,
    data::RESAMPLE,
    models::FIT,
    models::TUNE,
    models::INSPECT,
    models::TRANSFORM,
    models::PREDICT,
    models::CV,
    models::BOOTSTRAP,
    evaluation::SCORES,
    evaluation::EVALUATE,
    evaluation::ROC,
    evaluation::PR,
    evaluation::COMPARE,
    evaluation::PLOT,
    data::SHOW,
    files::SAVE,
    session::SET,
    session::LIST,
    files::RUN,
    session::HELP,
    session::QUIT,
];

pub fn call(session: &mut Session, command: &Command) -> Outcome {
    let name = command.verb.text;
    let verb = VERBS.iter().find(|verb| verb.name == name).ok_or_else(|| {
        let remedy = match name {
            _ if session.objects.contains_key(name) => {
                format!("to look at that object, use `show {name}` or `inspect {name}`")
            }
            "exit" => "did you mean `quit`?".into(),
            _ => closest(name, VERBS.iter().map(|verb| verb.name)).unwrap_or("`help` lists the verbs".into()),
        };
        Fault::new(format!("there is no verb `{name}`")).try_this(remedy).at(command.verb.span())
    })?;
    verb.check(command).map_err(|fault| fault.try_this(format!("write it like `{}`", verb.example)))?;
    (verb.run)(session, command)
}

impl Verb {
    fn check(&self, command: &Command) -> Result<(), Fault> {
        let (name, model) = (self.name, Command::parse(self.example)?);
        if let Some(extra) = command.operands.get(*self.operands.end()) {
            return Err(Fault::new(format!("`{name}` did not expect `{}`", extra.text)).at(extra.span()));
        }
        if command.operands.len() < *self.operands.start() {
            return Err(Fault::new(format!("`{name}` needs more to work on")).at(command.verb.span()));
        }
        match (command.with, model.with) {
            (None, Some(_)) => {
                return Err(Fault::new(format!("`{name}` needs `with` and a recipe")).at(command.verb.span()));
            }
            (Some(with), None) => return Err(Fault::new(format!("`{name}` takes no recipe")).at(with.span())),
            _ => {}
        }

        let Some((first, last)) = command.targets.first().zip(command.targets.last()) else { return Ok(()) };
        let message = match model.targets.len() {
            0 => format!("`{name}` gives only a report, so there is nothing to name"),
            gives if gives != command.targets.len() => {
                format!("`{name}` needs {} before `=`", ["one name", "two names"][gives - 1])
            }
            2 if first.text == last.text => format!("`{name}` needs two different names"),
            _ => return Ok(()),
        };
        Err(Fault::new(message).at(first.start..last.span().end))
    }
}

/// For the verbs that never reach the library, which checks all the others' options.
fn refuse_options(command: &Command) -> Result<(), Fault> {
    match command.options() {
        "" => Ok(()),
        _ => Err(Fault::new(format!("`{}` takes no options", command.verb.text)).at(command.options_span())),
    }
}

fn only_report(report: Report) -> Outcome {
    Ok((Vec::new(), report))
}
