//! The one evaluator behind the prompt, files and `-e`.

use std::collections::HashSet;
use std::path::PathBuf;

use limen::Context;

use crate::advice;
use crate::command::Command;
use crate::fault::{Fault, Place};
use crate::objects::Objects;
use crate::output::Output;
use crate::script::Script;
use crate::transcript::Transcript;
use crate::variables::{self, Variables};
use crate::verbs;
use crate::watch::Watch;

const DEEPEST_RUN: usize = 50;

pub struct Session {
    pub context: Context,
    pub objects: Objects,
    pub output: Output,
    pub transcript: Transcript,
    pub watch: Watch,
    pub has_quit: bool,
    /// At the prompt, the verbs whose result has been followed by a tip on what to do with it.
    pub taught: Option<HashSet<String>>,
    variables: Variables,
    /// The scripts that are running, outermost first.
    running: Vec<Option<PathBuf>>,
}

impl Session {
    pub fn new(output: Output, variables: Variables) -> Self {
        Self {
            context: Context::new(),
            objects: Objects::default(),
            output,
            transcript: Transcript::default(),
            watch: Watch::default(),
            has_quit: false,
            taught: None,
            variables,
            running: Vec::new(),
        }
    }

    /// Runs a script to its end, or until `on_fault` returns the fault that it is given. It goes on though no one
    /// reads its reports, as it may have files to save.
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
            while !self.has_quit
                && let Some(place) = script.next_command()?
            {
                self.output.echo(&place.text);
                match self.execute(place, &script.folder) {
                    Err(fault) if fault.is_of_output => self.output.lose(&fault),
                    result => result.or_else(|fault| on_fault(self, fault))?,
                }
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
            if self.watch.is_interrupted() {
                return Err(Fault::new("cancelled"));
            }
            place.text = expanded;
            advice::refuse_habits(&place.text)?;
            self.evaluate(&Command::parse(&place.text)?)
        });
        result.map_err(|mut fault| {
            fault.verb = verb;
            fault.place.get_or_insert(place);
            fault
        })
    }

    fn evaluate(&mut self, command: &Command) -> Result<(), Fault> {
        let verb = command.verb.text;
        let (objects, report) = verbs::call(self, command).map_err(|mut fault| {
            if let Some(span) = fault.library_span.take() {
                fault = fault.at(command.locate(&span));
            }
            if fault.place.is_none() && fault.command.is_none() {
                fault.command = advice::corrected(command.source, &fault);
            }
            fault
        })?;
        for (name, object) in command.targets.iter().zip(objects) {
            self.objects.insert(name.content(), object);
        }
        self.transcript.record(verb, command.source);
        let tip = self.tip(command, &report);
        self.output.report(verb, report, &self.watch);
        tip.inspect(|tip| self.output.tip(tip));
        Ok(())
    }

    /// Once for each verb, and always where a result is lost for want of a name.
    fn tip(&mut self, command: &Command, report: &limen::Report) -> Option<String> {
        let taught = self.taught.as_mut().filter(|_| self.running.is_empty())?;
        let tip = advice::next_step(command, report, &self.objects)?;
        let is_unfinished = command.targets.is_empty() || !tip.starts_with("next");
        (is_unfinished || taught.insert(command.verb.text.into())).then_some(tip)
    }
}
