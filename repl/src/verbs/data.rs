//! Verbs that look at and rearrange data.

use super::{Action, DATA, Operand, Verb, only_report};
use crate::state::objects::{Object, ObjectKind};

pub const DESCRIBE: Verb = Verb {
    name: "describe",
    example: "describe data k=5",
    summary: "Reports the classes, and each column's statistics, and with `k` how much the classes overlap.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let data = workspace.data(&command.operands[0])?;
        only_report(limen::describe(&mut workspace.context, &data, command.options())?)
    }),
};

pub const FILTER: Verb = Verb {
    name: "filter",
    example: "some = filter data where age >= 30 and (region in [east, south] or income is missing)",
    summary: "Keeps the rows that meet a condition, made of `==`, `!=`, `<`, `<=`, `>`, `>=`, `in`, `is missing`, `not`, `and`, `or` and brackets.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let data = workspace.data(&command.operands[0])?;
        let (data, report) =
            limen::filter(&mut workspace.context, &data, command.clause(), command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    }),
};

pub const SPLIT: Verb = Verb {
    name: "split",
    example: "train, test = split data test=0.3",
    summary: "Divides the rows in two, stratified by class and with groups kept together, or else by their time.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let data = workspace.data(&command.operands[0])?;
        let (train, test, report) = limen::split(&mut workspace.context, &data, command.options())?;
        Ok((vec![Object::Data(train.into()), Object::Data(test.into())], report))
    }),
};

pub const RESAMPLE: Verb = Verb {
    name: "resample",
    example: "more = resample data with standardize | smote",
    summary: "Gives the rows that a recipe's samplers make, in the data's own units.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let data = workspace.data(&command.operands[0])?;
        let (data, report) =
            limen::resample(&mut workspace.context, &data, command.clause(), command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    }),
};

pub const SHOW: Verb = Verb {
    name: "show",
    example: "show data limit=5",
    summary: "Shows the first rows of data or predictions.",
    operands: &[Operand::Object(&[ObjectKind::Data, ObjectKind::Predictions])],
    count: 1..=1,
    run: Action::Library(|workspace, command| {
        let name = &command.operands[0];
        if let Object::Data(data) = workspace.object(name)? {
            return only_report(limen::show_data(&mut workspace.context, &data, command.options())?);
        }
        let predictions = workspace.predictions(name)?;
        only_report(limen::show_predictions(&mut workspace.context, &predictions, command.options())?)
    }),
};
