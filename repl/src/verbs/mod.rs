//! The table of verbs.

mod data;
mod decisions;
mod evaluation;
mod files;
mod models;
mod session;
mod signature;
pub mod vocabulary;

use std::ops::RangeInclusive;

use limen::Report;
use limen::internal::{did_you_mean, nearest_keyword};

pub use session::topics;

use crate::command::Command;
use crate::command::script::Script;
use crate::error::CommandError;
use crate::examples::Example;
use crate::state::Session;
use crate::state::objects::{Object, ObjectKind, Objects};
use crate::state::workspace::Workspace;

/// The objects that a command made, and its report.
pub type Outcome = Result<(Vec<Object>, Report), CommandError>;

pub struct Verb {
    pub name: &'static str,
    /// A typical command. It also defines how many objects it gives, and whether it takes a recipe or a condition.
    pub example: &'static str,
    summary: &'static str,
    /// The last one also applies to any further operands.
    pub operands: &'static [Operand],
    pub count: RangeInclusive<usize>,
    run: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// May take long, and changes the session only by its outcome.
    Library(fn(&mut Workspace, &Command) -> Outcome),
    /// Reads or changes the session itself.
    Session(fn(&mut Session, &Command) -> Outcome),
    /// Opens the script that the first operand names, for the evaluator to run.
    Script(fn(&Command) -> Result<Script, CommandError>),
}

#[derive(Clone, Copy)]
pub enum Operand {
    /// The name of an object of any of these kinds.
    Object(&'static [ObjectKind]),
    /// The name of data, or else a file.
    DataOrPath,
    /// A file, or one of these examples.
    Path(&'static [Example]),
    Topic,
}

const DATA: Operand = Operand::Object(&[ObjectKind::Data]);
const MODEL: Operand = Operand::Object(&[ObjectKind::Model]);
const PREDICTIONS: Operand = Operand::Object(&[ObjectKind::Predictions]);

const VERBS: &[Verb] = &[
    files::LOAD,
    data::DESCRIBE,
    data::FILTER,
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
    decisions::CALIBRATION,
    decisions::GAINS,
    decisions::BENEFIT,
    decisions::EXPLAIN,
    decisions::IMPORTANCE,
    decisions::DRIFT,
    decisions::REPORT,
    evaluation::PLOT,
    data::SHOW,
    files::SAVE,
    session::SET,
    session::LIST,
    files::RUN,
    files::HISTORY,
    session::HELP,
    session::QUIT,
];

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    VERBS.iter().map(|verb| verb.name)
}

pub fn find(name: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == name)
}

/// Finds the command's verb and checks the command against it.
pub fn resolve(command: &Command, objects: &Objects) -> Result<Action, CommandError> {
    let name = command.verb.text;
    let verb = find(name).ok_or_else(|| {
        let error = CommandError::new(format!("there is no verb `{name}`")).at(command.verb.span());
        match objects.get(name) {
            Some(Object::Model(_)) => error.instead(format!("inspect {name}")),
            Some(_) => error.instead(format!("show {name}")),
            None if vocabulary::steps().iter().any(|step| step == name) => error
                .try_this("it is a step, which follows `with` in `fit` or `cv`")
                .instead(format!("help {name}")),
            None => error.try_this(
                nearest_keyword(name, names()).map_or("`help` lists the verbs".into(), did_you_mean),
            ),
        }
    })?;
    signature::check(verb, command, objects)?;
    Ok(verb.run)
}

impl Verb {
    pub fn operand(&self, position: usize) -> Option<Operand> {
        self.operands.get(position).or(self.operands.last()).copied().filter(|_| position < *self.count.end())
    }

    pub fn takes_a_recipe(&self) -> bool {
        self.example.contains(" with ")
    }

    pub fn takes_a_condition(&self) -> bool {
        self.example.contains(" where ")
    }
}

impl Operand {
    /// Of the objects that it may name.
    pub fn kinds(self) -> Option<&'static [ObjectKind]> {
        match self {
            Self::Object(kinds) => Some(kinds),
            Self::DataOrPath => Some(&[ObjectKind::Data]),
            Self::Path(_) | Self::Topic => None,
        }
    }

    pub fn placeholder(self) -> String {
        match self {
            Self::Object(kinds) => {
                kinds.iter().map(|kind| kind.noun().to_uppercase()).collect::<Vec<_>>().join("|")
            }
            Self::DataOrPath => "DATA|\"FILE\"".into(),
            Self::Path(_) => "\"FILE\"".into(),
            Self::Topic => "TOPIC".into(),
        }
    }
}

/// For the verbs that never reach the library, which checks all the others' options.
fn reject_options(command: &Command) -> Result<(), CommandError> {
    match command.options() {
        "" => Ok(()),
        _ => {
            Err(CommandError::new(format!("`{}` takes no options", command.verb.text))
                .at(command.options_span()))
        }
    }
}

fn only_report(report: Report) -> Outcome {
    Ok((Vec::new(), report))
}
