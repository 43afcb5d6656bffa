//! The table of verbs.

mod data;
mod evaluation;
mod files;
mod models;
mod session;
mod shape;

use std::ops::RangeInclusive;

use limen::Report;

pub use session::topics;

use crate::command::Command;
use crate::examples::Example;
use crate::fault::{Fault, closest, did_you_mean};
use crate::objects::{Object, Sort};
use crate::session::Session;
use crate::workbench::Workbench;

/// The objects that a command made, and its report.
type Outcome = Result<(Vec<Object>, Report), Fault>;

pub struct Verb {
    pub name: &'static str,
    /// A typical command. Its shape is the rule: how many objects it gives, and whether it takes a recipe.
    pub example: &'static str,
    summary: &'static str,
    /// The last stands for any further ones.
    pub operands: &'static [Operand],
    pub count: RangeInclusive<usize>,
    run: Action,
}

#[derive(Clone, Copy)]
enum Action {
    /// May take long, and changes the session only by its outcome.
    Work(fn(&mut Workbench, &Command) -> Outcome),
    Steer(fn(&mut Session, &Command) -> Outcome),
}

#[derive(Clone, Copy)]
pub enum Operand {
    /// The name of an object of any of these sorts.
    Object(&'static [Sort]),
    /// A file, or one of these examples.
    Path(&'static [Example]),
    Topic,
}

const DATA: Operand = Operand::Object(&[Sort::Data]);
const MODEL: Operand = Operand::Object(&[Sort::Model]);
const PREDICTIONS: Operand = Operand::Object(&[Sort::Predictions]);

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
    files::HISTORY,
    session::HELP,
    session::QUIT,
];

pub fn names() -> impl Iterator<Item = &'static str> {
    VERBS.iter().map(|verb| verb.name)
}

pub fn find(name: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == name)
}

pub fn call(session: &mut Session, command: &Command) -> Outcome {
    let name = command.verb.text;
    let verb = find(name).ok_or_else(|| {
        let fault = Fault::new(format!("there is no verb `{name}`")).at(command.verb.span());
        match (session.objects.get(name), name) {
            (Some(Object::Model(_)), _) => fault.instead(format!("inspect {name}")),
            (Some(_), _) => fault.instead(format!("show {name}")),
            (None, "exit" | "q") => fault.try_this(did_you_mean("quit")),
            (None, "ls" | "who") => fault.try_this(did_you_mean("list")),
            (None, "?") => fault.try_this(did_you_mean("help")),
            _ if limen::help(name).is_ok() => fault
                .try_this("it is a step, which follows `with` in `fit` or `cv`")
                .instead(format!("help {name}")),
            _ => fault.try_this(closest(name, names()).unwrap_or("`help` lists the verbs".into())),
        }
    })?;
    shape::check(verb, command, &session.objects)?;
    let work = match verb.run {
        Action::Work(work) => work,
        Action::Steer(steer) => return steer(session, command),
    };
    let mut bench = Workbench { context: session.context.same_settings(), objects: session.objects.clone() };
    let source = command.source.to_owned();
    session.watch.over(name, move |progress| {
        if let Some(progress) = progress {
            bench.context.set_progress(move |share| progress.report(share));
        }
        work(&mut bench, &Command::parse(&source)?)
    })
}

impl Verb {
    pub fn operand(&self, position: usize) -> Option<Operand> {
        self.operands.get(position).or(self.operands.last()).copied().filter(|_| position < *self.count.end())
    }

    pub fn takes_a_recipe(&self) -> bool {
        self.example.contains(" with ")
    }
}

impl Operand {
    pub fn placeholder(self) -> String {
        match self {
            Self::Object(sorts) => {
                sorts.iter().map(|sort| sort.noun().to_uppercase()).collect::<Vec<_>>().join("|")
            }
            Self::Path(_) => "\"FILE\"".into(),
            Self::Topic => "VERB|STEP".into(),
        }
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
