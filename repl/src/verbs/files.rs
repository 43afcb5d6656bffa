//! Verbs that take a path.

use std::path::Path;

use limen::internal::{Destination, nearest};
use limen::{ErrorKind, Report, Table};

use super::{Action, Operand, Verb, only_report, refuse_options};
use crate::examples::{self, Example};
use crate::fault::{Fault, did_you_mean};
use crate::folders;
use crate::lexer::Piece;
use crate::objects::{Object, Sort};
use crate::script::Script;

pub const LOAD: Verb = Verb {
    name: "load",
    example: "data = load \"loans.csv\" label=status positive=bad",
    summary: "Reads data from CSV, ARFF, LIBSVM text or a workbook, or reads a saved model.",
    operands: &[Operand::Path(examples::DATA)],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let path = command.operands[0].content();
        if let Some(example) = examples::find(examples::DATA, Path::new(&path)) {
            let (data, report) =
                limen::data_from_bytes(&mut bench.context, &path, example.bytes, command.options())?;
            return Ok((vec![Object::Data(data.into())], report));
        }
        refuse_near_miss(&command.operands[0], examples::DATA)?;
        if !Path::new(&path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("limen")) {
            match limen::read_data(&mut bench.context, &path, command.options()) {
                Err(error) if error.kind() == ErrorKind::ModelFile => {}
                read => return Ok(read.map(|(data, report)| (vec![Object::Data(data.into())], report))?),
            }
        }
        let (model, report) = limen::read_model(&mut bench.context, &path, command.options())?;
        Ok((vec![Object::Model(model.into())], report))
    }),
};

pub const SAVE: Verb = Verb {
    name: "save",
    example: "save model \"loans.limen\"",
    summary: "Writes a model file, data as CSV, ARFF or LIBSVM text, or predictions as CSV.",
    operands: &[Operand::Object(&[Sort::Model, Sort::Data, Sort::Predictions]), Operand::Path(&[])],
    count: 2..=2,
    run: Action::Work(|bench, command| {
        let (object, path) = (bench.object(&command.operands[0])?, command.operands[1].content());
        let (context, options) = (&mut bench.context, command.options());
        let saved = match object {
            Object::Data(data) => limen::save_data(context, &data, &path, options),
            Object::Model(model) => limen::save_model(context, &model, &path, options),
            Object::Predictions(predictions) => {
                limen::save_predictions(context, &predictions, &path, options)
            }
        };
        only_report(saved.map_err(|error| match error.kind() {
            ErrorKind::Io => unwritten(error.into(), &path),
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
    run: Action::Steer(|session, command| {
        refuse_options(command)?;
        let path = &command.operands[0];
        let script = Script::open(Path::new(&path.content()))
            .or_else(|fault| refuse_near_miss(path, examples::SCRIPTS).and(Err(fault.at(path.span()))))?;
        session.output.enter_run();
        let result = session.run(script, |_, fault| Err(fault));
        session.output.leave_run();
        result.map_err(|fault| fault.at(path.span()))?;
        only_report(Report::new())
    }),
};

pub const HISTORY: Verb = Verb {
    name: "history",
    example: "history \"analysis.lim\"",
    summary: "Lists the commands that have succeeded, or saves them as a file that repeats them.",
    operands: &[Operand::Path(&[])],
    count: 0..=1,
    run: Action::Steer(|session, command| {
        refuse_options(command)?;
        let Some(operand) = command.operands.first() else {
            let commands = Table::new().with_column("command", &session.transcript.commands).in_full();
            return only_report(Report::new().with_table("commands", commands));
        };
        let path = operand.content();
        let saved = session.transcript.save(Path::new(&path));
        let fault = |cause| Fault::new(format!("cannot write `{path}`: {cause}")).at(operand.span());
        saved.map_err(|cause| unwritten(fault(cause), &path))?;
        only_report(
            Report::new().with_value("path", path).with_value("commands", session.transcript.commands.len()),
        )
    }),
};

/// The `fault` of a write to `path`.
fn unwritten(mut fault: Fault, path: &str) -> Fault {
    fault.is_of_output = Destination::of(Path::new(path)).is_ok_and(|to| to == Destination::StandardOutput);
    fault
}

/// Refuses a file that is not there, if one that is, or an example, has nearly its name.
fn refuse_near_miss(operand: &Piece, examples: &[Example]) -> Result<(), Fault> {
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
    let with_ending =
        names.iter().find(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')));
    let Some(other) =
        with_ending.map(String::as_str).or_else(|| nearest(name, names.iter().map(String::as_str)))
    else {
        return Ok(());
    };
    Err(Fault::new(format!("there is no file `{path}`"))
        .try_this(did_you_mean(&format!("{folder}{other}")))
        .at(operand.span()))
}
