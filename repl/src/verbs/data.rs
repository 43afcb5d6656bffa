//! Verbs that look at and rearrange data.

use super::{Action, DATA, Operand, Verb, only_report};
use crate::objects::{Object, Sort};

pub const DESCRIBE: Verb = Verb {
    name: "describe",
    example: "describe data k=5",
    summary: "Reports the classes, and each column's statistics, and with `k` how the classes lie among each other.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let data = bench.data(&command.operands[0])?;
        only_report(limen::describe(&mut bench.context, &data, command.options())?)
    }),
};

pub const SPLIT: Verb = Verb {
    name: "split",
    example: "train, test = split data test=0.3",
    summary: "Divides the rows in two, keeping the class shares and keeping groups together.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let data = bench.data(&command.operands[0])?;
        let (train, test, report) = limen::split(&mut bench.context, &data, command.options())?;
        Ok((vec![Object::Data(train.into()), Object::Data(test.into())], report))
    }),
};

pub const RESAMPLE: Verb = Verb {
    name: "resample",
    example: "more = resample data with standardize | smote",
    summary: "Gives the rows that a recipe's samplers make, in the data's own units.",
    operands: &[DATA],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let data = bench.data(&command.operands[0])?;
        let (data, report) = limen::resample(&mut bench.context, &data, command.recipe(), command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    }),
};

pub const SHOW: Verb = Verb {
    name: "show",
    example: "show data limit=5",
    summary: "Shows the first rows of data or predictions.",
    operands: &[Operand::Object(&[Sort::Data, Sort::Predictions])],
    count: 1..=1,
    run: Action::Work(|bench, command| {
        let name = &command.operands[0];
        if let Object::Data(data) = bench.object(name)? {
            return only_report(limen::show_data(&mut bench.context, &data, command.options())?);
        }
        let predictions = bench.predictions(name)?;
        only_report(limen::show_predictions(&mut bench.context, &predictions, command.options())?)
    }),
};
