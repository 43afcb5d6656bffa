//! The named objects, and the one evaluator behind the prompt, files and `-e`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use limen::{Context, Data, Model, Predictions};

use crate::command::Command;
use crate::fault::{Fault, Place, closest};
use crate::lexer::Piece;
use crate::output::Output;
use crate::script::Script;
use crate::variables::{self, Variables};
use crate::verbs;

const DEEPEST_RUN: usize = 50;

#[derive(Clone)]
pub enum Object {
    Data(Rc<Data>),
    Model(Rc<Model>),
    Predictions(Rc<Predictions>),
}

impl Object {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Data(_) => "data",
            Self::Model(_) => "model",
            Self::Predictions(_) => "predictions",
        }
    }
}

pub struct Session {
    pub context: Context,
    pub objects: BTreeMap<String, Object>,
    pub output: Output,
    pub has_quit: bool,
    variables: Variables,
    /// The scripts that are running, outermost first.
    running: Vec<Option<PathBuf>>,
}

impl Session {
    pub fn new(output: Output, variables: Variables) -> Self {
        Self {
            context: Context::new(),
            objects: BTreeMap::new(),
            output,
            has_quit: false,
            variables,
            running: Vec::new(),
        }
    }

    pub fn is_over(&self) -> bool {
        self.has_quit || self.output.is_closed()
    }

    /// Runs a script to its end, or until `on_fault` returns the fault that it is given.
    pub fn run(
        &mut self,
        mut script: Script,
        mut on_fault: impl FnMut(&mut Self, Fault) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if script.path.is_some() && self.running.contains(&script.path) {
            return Err(Fault::new("this file is already running, so this is a cycle")
                .try_this("remove the `run` that leads back to it"));
        }
        if self.running.len() >= DEEPEST_RUN {
            return Err(Fault::new(format!("files run each other more than {DEEPEST_RUN} deep")));
        }
        self.running.push(script.path.clone());
        let mut all_commands = || {
            while !self.is_over()
                && let Some(place) = script.next_command()?
            {
                self.output.echo(&place.text);
                self.execute(place, &script.folder).or_else(|fault| on_fault(self, fault))?;
            }
            Ok(())
        };
        let result = all_commands();
        self.running.pop();
        result
    }

    /// Runs one command and prints its report. If it fails, no object changes.
    pub fn execute(&mut self, mut place: Place, here: &str) -> Result<(), Fault> {
        let verb = Command::verb_of(&place.text);
        let result = variables::expand(&place.text, &self.variables, here).and_then(|expanded| {
            if verb.starts_with('$') {
                return Err(Fault::new("a variable is a value, and cannot be the verb"));
            }
            place.text = expanded;
            self.evaluate(&Command::parse(&place.text)?)
        });
        result.map_err(|mut fault| {
            fault.verb = verb;
            fault.place.get_or_insert(place);
            fault
        })
    }

    fn evaluate(&mut self, command: &Command) -> Result<(), Fault> {
        let (objects, report) =
            verbs::call(self, command).map_err(|mut fault| match fault.library_span.take() {
                Some(span) => fault.at(command.locate(&span)),
                None => fault,
            })?;
        self.objects.extend(command.targets.iter().map(Piece::content).zip(objects));
        self.output.report(command.verb.text, &report);
        Ok(())
    }

    pub fn object(&self, name: &Piece) -> Result<Object, Fault> {
        self.objects.get(name.text).cloned().ok_or_else(|| {
            let otherwise = if self.objects.is_empty() || name.text.contains('.') {
                "load data first, as in `d = load \"data.csv\"`"
            } else {
                "`list` shows what there is"
            };
            let remedy =
                closest(name.text, self.objects.keys().map(String::as_str)).unwrap_or(otherwise.into());
            Fault::new(format!("there is no object called `{}`", name.text)).try_this(remedy).at(name.span())
        })
    }

    pub fn data(&self, name: &Piece) -> Result<Rc<Data>, Fault> {
        match self.object(name)? {
            Object::Data(data) => Ok(data),
            other => Err(wrong_kind(name, &other, "data", "`load` gives data")),
        }
    }

    pub fn model(&self, name: &Piece) -> Result<Rc<Model>, Fault> {
        match self.object(name)? {
            Object::Model(model) => Ok(model),
            other => Err(wrong_kind(name, &other, "a model", "`fit` gives a model")),
        }
    }

    pub fn predictions(&self, name: &Piece) -> Result<Rc<Predictions>, Fault> {
        match self.object(name)? {
            Object::Predictions(predictions) => Ok(predictions),
            other => {
                Err(wrong_kind(name, &other, "predictions", "`predict`, `cv` and `scores` give predictions"))
            }
        }
    }
}

pub fn wrong_kind(name: &Piece, found: &Object, wanted: &str, remedy: &str) -> Fault {
    let article = if matches!(found, Object::Model(_)) { "a " } else { "" };
    Fault::new(format!("`{}` is {article}{}, not {wanted}", name.text, found.kind()))
        .try_this(remedy)
        .at(name.span())
}
