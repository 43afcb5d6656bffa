//! The one evaluator behind the prompt, files and `-e`.

use crate::advice;
use crate::command::Command;
use crate::command::script::Script;
use crate::command::variables;
use crate::error::{CommandError, Location};
use crate::state::Session;
use crate::state::workspace::Workspace;
use crate::verbs::{self, Action, Outcome};

const MAX_RUN_DEPTH: usize = 50;

impl Session {
    /// Runs a script to its end, or until `on_error` returns the error that it is given. It continues even if nothing
    /// reads its reports, as it may have files to save.
    pub fn run(
        &mut self,
        mut script: Script,
        mut on_error: impl FnMut(&mut Self, CommandError) -> Result<(), CommandError>,
    ) -> Result<(), CommandError> {
        if script.path.is_some() && self.running.contains(&script.path) {
            return Err(CommandError::new("this file is already running, so this is a cycle")
                .try_this("remove the `run` that leads back to it"));
        }
        if self.running.len() >= MAX_RUN_DEPTH {
            return Err(CommandError::new(format!("files run each other more than {MAX_RUN_DEPTH} deep")));
        }
        self.running.push(script.path.clone());
        let mut all_commands = || {
            while !self.has_quit
                && let Some(location) = script.next_command()?
            {
                self.output.echo(&location.text);
                match self.execute(location, &script.folder) {
                    Err(error) if error.is_output_error => self.output.report_failed_write(&error),
                    result => result.or_else(|error| on_error(self, error))?,
                }
            }
            Ok(())
        };
        let result = all_commands();
        self.running.pop();
        result
    }

    /// Runs one command and prints its report. If it fails, no object changes.
    pub fn execute(&mut self, mut location: Location, here: &str) -> Result<(), CommandError> {
        let verb = Command::verb_of(&location.text);
        let result = variables::expand(&location.text, &self.variables, here).and_then(|expanded| {
            if verb.starts_with('$') {
                return Err(CommandError::new("a variable is a value, and cannot be the verb"));
            }
            if self.monitor.is_interrupted() {
                return Err(CommandError::new("cancelled"));
            }
            location.text = expanded;
            advice::reject_foreign_syntax(&location.text)?;
            self.evaluate(&Command::parse(&location.text)?)
        });
        result.map_err(|mut error| {
            error.verb = verb;
            error.location.get_or_insert(location);
            error
        })
    }

    fn evaluate(&mut self, command: &Command) -> Result<(), CommandError> {
        let verb = command.verb.text;
        let (objects, report) = self.dispatch(command).map_err(|mut error| {
            if let Some(span) = error.library_span.take() {
                error = error.at(command.locate(&span));
            }
            if error.location.is_none() && error.command.is_none() {
                error.command = advice::corrected(command.source, &error);
            }
            error
        })?;
        for (name, object) in command.targets.iter().zip(objects) {
            self.objects.insert(name.content(), object);
        }
        self.transcript.record(command, report.warnings());
        let tip = self.tip(command, &report);
        self.output.report(verb, report, &self.monitor);
        tip.inspect(|tip| self.output.tip(tip));
        Ok(())
    }

    fn dispatch(&mut self, command: &Command) -> Outcome {
        match verbs::resolve(command, &self.objects)? {
            Action::Library(work) => {
                let mut workspace = Workspace {
                    context: self.context.same_settings(),
                    objects: self.objects.clone(),
                    transcript: self.transcript.clone(),
                };
                let source = command.source.to_owned();
                self.monitor.run(command.verb.text, move |progress| {
                    if let Some(progress) = progress {
                        workspace.context.set_progress(move |fraction| progress.report(fraction));
                    }
                    work(&mut workspace, &Command::parse(&source)?)
                })
            }
            Action::Session(action) => action(self, command),
            Action::Script(open) => {
                let script = open(command)?;
                self.output.enter_run();
                let result = self.run(script, |_, error| Err(error));
                self.output.leave_run();
                result.map_err(|error| error.at(command.operands[0].span()))?;
                Ok((Vec::new(), limen::Report::new()))
            }
        }
    }

    /// Once for each verb, and always where a result is lost because it was not named.
    fn tip(&mut self, command: &Command, report: &limen::Report) -> Option<String> {
        let tipped_verbs = self.tipped_verbs.as_mut().filter(|_| self.running.is_empty())?;
        let tip = advice::next_step(command, report, &self.objects)?;
        let is_unfinished = command.targets.is_empty() || !tip.starts_with("next");
        (is_unfinished || tipped_verbs.insert(command.verb.text.into())).then_some(tip)
    }
}
