//! Verbs that take a path.

use std::path::Path;

use limen::internal::{Destination, Token, nearest};
use limen::{ErrorKind, Report, Table};

use super::{Action, Operand, Verb, only_report, reject_options};
use crate::command::script::Script;
use crate::error::CommandError;
use crate::examples::{self, Example};
use crate::folders;
use crate::state::objects::{Object, ObjectKind};

pub const LOAD: Verb = Verb {
    name: "load",
    example: "data = load \"loans.csv\" label=status positive=bad",
    summary: "Reads data from CSV, Parquet, ARFF, LIBSVM text or a workbook, or reads a model of limen, LIBSVM or LIBLINEAR.",
    operands: &[Operand::Path(examples::DATA)],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let path = command.operands[0].content();
        if let Some(example) = examples::find(examples::DATA, Path::new(&path)) {
            let (data, report) =
                limen::data_from_bytes(&mut workspace.context, &path, example.bytes, command.options())?;
            return Ok((vec![Object::Data(data.into())], report));
        }
        reject_misspelled_path(&command.operands[0], examples::DATA)?;
        if !Path::new(&path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("limen")) {
            match limen::read_data(&mut workspace.context, &path, command.options()) {
                Err(error) if error.kind() == ErrorKind::ModelFile => {}
                read => return Ok(read.map(|(data, report)| (vec![Object::Data(data.into())], report))?),
            }
        }
        let (model, report) = limen::read_model(&mut workspace.context, &path, command.options())?;
        Ok((vec![Object::Model(model.into())], report))
    }),
};

pub const SAVE: Verb = Verb {
    name: "save",
    example: "save model \"loans.limen\"",
    summary: "Writes a model as a model file, as ONNX or for LIBSVM, data as CSV, Parquet, ARFF or LIBSVM text, or predictions as CSV or Parquet.",
    operands: &[
        Operand::Object(&[ObjectKind::Model, ObjectKind::Data, ObjectKind::Predictions]),
        Operand::Path(&[]),
    ],
    count: 2..=2,
    run: Action::Library(|workspace, command| {
        let (object, path) = (workspace.object(&command.operands[0])?, command.operands[1].content());
        let (context, options) = (&mut workspace.context, command.options());
        let saved = match object {
            Object::Data(data) => limen::save_data(context, &data, &path, options),
            Object::Model(model) => limen::save_model(context, &model, &path, options),
            Object::Predictions(predictions) => {
                limen::save_predictions(context, &predictions, &path, options)
            }
        };
        only_report(saved.map_err(|error| match error.kind() {
            ErrorKind::Io => write_error(error.into(), &path),
            _ => error.into(),
        })?)
    }),
};

pub const RUN: Verb = Verb {
    name: "run",
    example: "run \"analysis.lim\"",
    summary: "Runs a file of commands, up to its first error.",
    operands: &[Operand::Path(examples::SCRIPTS)],
    count: 1..=1,
    run: Action::Script(|command| {
        reject_options(command)?;
        let path = &command.operands[0];
        Script::open(Path::new(&path.content()))
            .or_else(|error| reject_misspelled_path(path, examples::SCRIPTS).and(Err(error.at(path.span()))))
    }),
};

pub const HISTORY: Verb = Verb {
    name: "history",
    example: "history \"analysis.lim\"",
    summary: "Lists the commands that have succeeded, or saves them as a file that repeats them.",
    operands: &[Operand::Path(&[])],
    count: 0..=1,
    run: Action::Session(|session, command| {
        reject_options(command)?;
        let Some(operand) = command.operands.first() else {
            let commands = Table::new().with_column("command", session.transcript.commands()).in_full();
            return only_report(Report::new().with_table("commands", commands));
        };
        let path = operand.content();
        let saved = session.transcript.save(Path::new(&path));
        let error = |cause| CommandError::new(format!("cannot write `{path}`: {cause}")).at(operand.span());
        saved.map_err(|cause| write_error(error(cause), &path))?;
        only_report(
            Report::new()
                .with_value("path", path)
                .with_value("commands", session.transcript.commands().len()),
        )
    }),
};

/// Marks the `error` of a write to `path` if that is standard output.
fn write_error(mut error: CommandError, path: &str) -> CommandError {
    error.is_output_error =
        Destination::of(Path::new(path)).is_ok_and(|to| to == Destination::StandardOutput);
    error
}

/// Rejects a missing file if an existing file or an example has nearly the same name.
pub fn reject_misspelled_path(operand: &Token, examples: &[Example]) -> Result<(), CommandError> {
    let path = operand.content();
    if Path::new(&path).exists() {
        return Ok(());
    }
    let (folder, name) = folders::split(&path);
    let mut names: Vec<String> = folders::names_in(folder).collect();
    names.extend(
        examples
            .iter()
            .filter(|_| folder.is_empty() && !name.contains('.'))
            .map(|example| example.name.into()),
    );
    names.sort();
    let with_extension =
        names.iter().find(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')));
    let Some(other) =
        with_extension.map(String::as_str).or_else(|| nearest(name, names.iter().map(String::as_str)))
    else {
        return Ok(());
    };
    Err(CommandError::new(format!("there is no file `{path}`"))
        .try_this(format!("did you mean `{folder}{other}`?"))
        .at(operand.span()))
}
