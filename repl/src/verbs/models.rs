//! Verbs that fit, use and judge models.

use super::{Verb, only_report};
use crate::session::Object;

pub const FIT: Verb = Verb {
    name: "fit",
    example: "model = fit train with standardize | smote | svm",
    summary: "Fits a recipe to all the rows.",
    operands: 1..=1,
    run: |session, command| {
        let data = session.data(&command.operands[0])?;
        let (model, report) = limen::fit(&mut session.context, &data, command.recipe(), command.options())?;
        Ok((vec![Object::Model(model.into())], report))
    },
};

pub const INSPECT: Verb = Verb {
    name: "inspect",
    example: "inspect model",
    summary: "Reports what a model learnt.",
    operands: 1..=1,
    run: |session, command| {
        let model = session.model(&command.operands[0])?;
        only_report(limen::inspect(&mut session.context, &model, command.options())?)
    },
};

pub const TRANSFORM: Verb = Verb {
    name: "transform",
    example: "seen = transform model test",
    summary: "Gives data in the columns that a model's learner sees.",
    operands: 2..=2,
    run: |session, command| {
        let (model, data) = (session.model(&command.operands[0])?, session.data(&command.operands[1])?);
        let (data, report) = limen::transform(&mut session.context, &model, &data, command.options())?;
        Ok((vec![Object::Data(data.into())], report))
    },
};

pub const PREDICT: Verb = Verb {
    name: "predict",
    example: "scored = predict model test",
    summary: "Scores and labels every row. Columns are matched by name.",
    operands: 2..=2,
    run: |session, command| {
        let (model, data) = (session.model(&command.operands[0])?, session.data(&command.operands[1])?);
        let (predictions, report) = limen::predict(&mut session.context, &model, &data, command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    },
};

pub const CV: Verb = Verb {
    name: "cv",
    example: "scored = cv data folds=5 with standardize | smote | svm",
    summary: "Cross-validates a recipe, refitting all of it in each fold.",
    operands: 1..=1,
    run: |session, command| {
        let data = session.data(&command.operands[0])?;
        let (predictions, report) =
            limen::cv(&mut session.context, &data, command.recipe(), command.options())?;
        Ok((vec![Object::Predictions(predictions.into())], report))
    },
};

pub const EVALUATE: Verb = Verb {
    name: "evaluate",
    example: "evaluate scored fn_cost=10",
    summary: "Reports the confusion matrix, the rates, the AUC and the expected loss. Costs default to those of the recipe's `threshold`, or else to 1.",
    operands: 1..=1,
    run: |session, command| {
        let predictions = session.predictions(&command.operands[0])?;
        only_report(limen::evaluate(&mut session.context, &predictions, command.options())?)
    },
};
