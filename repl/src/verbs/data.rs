//! Verbs that look at and rearrange data.

use super::{Verb, only_report};
use crate::session::{Object, wrong_kind};

pub const DESCRIBE: Verb = Verb {
    name: "describe",
    example: "describe data k=5",
    summary: "Reports the classes, and each column's statistics, and with `k` how the classes lie among each other.",
    operands: 1..=1,
    run: |session, command| {
        let data = session.data(&command.operands[0])?;
        only_report(limen::describe(&mut session.context, &data, command.options())?)
    },
};

pub const SPLIT: Verb = Verb {
    name: "split",
    example: "train, test = split data test=0.3",
    summary: "Divides the rows in two, keeping the class shares and keeping groups together.",
    operands: 1..=1,
    run: |session, command| {
        let data = session.data(&command.operands[0])?;
        let (train, test, report) = limen::split(&mut session.context, &data, command.options())?;
        Ok((vec![Object::Data(train.into()), Object::Data(test.into())], report))
    },
};

pub const RESAMPLE: Verb = Verb {
    name: "resample",
    example: "more = resample data with standardize | smote",
    summary: "Gives the rows that a recipe's samplers make, in the data's own units.",
    operands: 1..=1,
    run: |session, command| {
        let data = session.data(&command.operands[0])?;
        let (data, report) =
            limen::resample(&mut session.context, &data, command.recipe(), command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    },
};

pub const SHOW: Verb = Verb {
    name: "show",
    example: "show data limit=5",
    summary: "Shows the first rows of data or predictions.",
    operands: 1..=1,
    run: |session, command| {
        let name = &command.operands[0];
        only_report(match session.object(name)? {
            Object::Data(data) => limen::show_data(&mut session.context, &data, command.options())?,
            Object::Predictions(predictions) => {
                limen::show_predictions(&mut session.context, &predictions, command.options())?
            }
            model => {
                return Err(wrong_kind(
                    name,
                    &model,
                    "data or predictions",
                    &format!("use `inspect {}`", name.text),
                ));
            }
        })
    },
};
