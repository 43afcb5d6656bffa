//! Verbs that take a path.

use std::path::Path;

use limen::{ErrorKind, Report};

use super::{Verb, only_report, refuse_options};
use crate::script::Script;
use crate::session::Object;

pub const LOAD: Verb = Verb {
    name: "load",
    example: "data = load \"loans.csv\" label=status positive=bad",
    summary: "Reads a table of data, or a saved model.",
    operands: 1..=1,
    run: |session, command| {
        let path = command.operands[0].content();
        if !Path::new(&path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("limen")) {
            match limen::read_data(&mut session.context, &path, command.options()) {
                Err(error) if error.kind() == ErrorKind::ModelFile => {}
                read => return Ok(read.map(|(data, report)| (vec![Object::Data(data.into())], report))?),
            }
        }
        let (model, report) = limen::read_model(&mut session.context, &path, command.options())?;
        Ok((vec![Object::Model(model.into())], report))
    },
};

pub const SAVE: Verb = Verb {
    name: "save",
    example: "save model \"loans.limen\"",
    summary: "Writes a model file, or data or predictions as CSV.",
    operands: 2..=2,
    run: |session, command| {
        let (object, path) = (session.object(&command.operands[0])?, command.operands[1].content());
        let (context, options) = (&mut session.context, command.options());
        only_report(match object {
            Object::Data(data) => limen::save_data(context, &data, path, options)?,
            Object::Model(model) => limen::save_model(context, &model, path, options)?,
            Object::Predictions(predictions) => {
                limen::save_predictions(context, &predictions, path, options)?
            }
        })
    },
};

pub const RUN: Verb = Verb {
    name: "run",
    example: "run \"analysis.lim\"",
    summary: "Runs a file of commands, up to its first error.",
    operands: 1..=1,
    run: |session, command| {
        refuse_options(command)?;
        let path = &command.operands[0];
        let script = Script::open(Path::new(&path.content())).map_err(|fault| fault.at(path.span()))?;
        session.output.enter_run();
        let result = session.run(script, |_, fault| Err(fault));
        session.output.leave_run();
        result.map_err(|fault| fault.at(path.span()))?;
        only_report(Report::new())
    },
};
