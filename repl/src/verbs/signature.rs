//! Checking a command against its verb's signature before any work starts, and suggesting a valid one.

use limen::internal::{Token, TokenKind, significant_tokens};

use super::vocabulary;
use super::{Operand, Verb};
use crate::command::{Command, as_value, replaced};
use crate::error::{CommandError, closest};
use crate::state::objects::{Object, ObjectKind, Objects};

pub fn check(verb: &Verb, command: &Command, objects: &Objects) -> Result<(), CommandError> {
    let example = Command::parse(verb.example)?;
    let like_the_example = |error: CommandError| match error.command {
        Some(_) => error,
        None => error.try_this(format!("write it like `{}`", verb.example)),
    };
    check_model_and_data(verb, command, objects)?;
    check_count(verb, command, objects).map_err(like_the_example)?;
    check_clause(command, &example).map_err(like_the_example)?;
    check_targets(command, &example).map_err(like_the_example)?;
    for (position, name) in command.operands.iter().enumerate() {
        let operand = verb
            .operand(position)
            .filter(|own| !matches!(own, Operand::DataOrPath) || !names_a_file(command, name, objects));
        if let Some(kinds) = operand.and_then(Operand::kinds) {
            check_object(command, name, kinds, objects)?;
        }
    }
    Ok(())
}

/// Whether an `operand` that may be data or a file is a file. Without options it is data that has yet to be loaded.
fn names_a_file(command: &Command, operand: &Token, objects: &Objects) -> bool {
    let looks_like_one = operand.kind == TokenKind::Text || operand.text.contains('.');
    looks_like_one && objects.get(operand.text).is_none() && !command.options().is_empty()
}

/// A model and data may be given in the wrong order, or in place of their predictions.
fn check_model_and_data(verb: &Verb, command: &Command, objects: &Objects) -> Result<(), CommandError> {
    use ObjectKind::{Data, Model, Predictions};
    let ([first, second], Some(Operand::Object(expected))) = (&command.operands[..], verb.operand(0)) else {
        return Ok(());
    };
    let (name, span) = (verb.name, first.start..second.span().end);
    match ([first, second].map(|operand| objects.get(operand.text).map(Object::kind)), expected) {
        ([Some(Data), Some(Model)], [Model]) => {
            Err(CommandError::new(format!("`{name}` takes the model first"))
                .at(span.clone())
                .instead(replaced(command.source, span, &format!("{} {}", second.text, first.text))))
        }
        ([Some(Model), Some(Data)], [Predictions]) => {
            let scored = objects.unused_name("scored");
            Err(CommandError::new(format!("`{name}` takes predictions, which `predict` makes"))
                .at(span)
                .instead(format!("{scored} = predict {} {}", first.text, second.text)))
        }
        _ => Ok(()),
    }
}

fn check_count(verb: &Verb, command: &Command, objects: &Objects) -> Result<(), CommandError> {
    let (name, source, operands) = (verb.name, command.source, &command.operands[..]);
    let end = operands.last().unwrap_or(&command.verb).span().end;
    if let Some(extra) = operands.get(*verb.count.end()) {
        let mut error =
            CommandError::new(format!("`{name}` did not expect `{}`", extra.text)).at(extra.span());
        if verb.takes_a_recipe()
            && command.keyword.is_none()
            && vocabulary::steps().iter().any(|step| step == extra.text)
        {
            error = error.instead(replaced(source, extra.start..extra.start, "with "));
        } else if let Some(Operand::Path(_)) = verb.operands.last()
            && let path = &operands[verb.operands.len() - 1..]
            && path.iter().all(|token| token.kind == TokenKind::Word)
            && !path[0].text.contains('.')
        {
            error =
                error.instead(replaced(source, path[0].start..end, &as_value(&source[path[0].start..end])));
        }
        return Err(error);
    }
    if operands.len() >= *verb.count.start() {
        return Ok(());
    }
    let expected = verb.operands[operands.len()];
    let noun = expected.kinds().map_or("a file".into(), phrase);
    let after = operands.last().map(|last| format!(" after `{}`", last.text)).unwrap_or_default();
    let error = CommandError::new(format!("`{name}` needs {noun}{after}")).at(command.verb.span());
    let Some(kinds) = expected.kinds() else { return Err(error) };
    Err(with_an_object(error, command, kinds, objects, |name| {
        replaced(source, end..end, &format!(" {name}"))
    }))
}

fn check_clause(command: &Command, example: &Command) -> Result<(), CommandError> {
    let (name, source) = (command.verb.text, command.source);
    match (command.keyword, example.keyword) {
        (None, Some(keyword)) if keyword.text == "where" => {
            Err(CommandError::new(format!("`{name}` needs `where` and a condition")).at(command.verb.span()))
        }
        (None, Some(_)) if name == "resample" => {
            let end = significant_tokens(source).last().map_or(0, |last| last.span().end);
            let error =
                CommandError::new(format!("`{name}` needs `with` and a recipe")).at(command.verb.span());
            Err(error.instead(format!("{} with{}", &source[..end], example.clause())))
        }
        (Some(with), Some(_))
            if with.text == "with" && significant_tokens(command.clause()).next().is_none() =>
        {
            Err(CommandError::new("`with` needs a recipe after it").at(with.span()))
        }
        (Some(with), wanted) if wanted.is_none_or(|wanted| wanted.text != with.text) => {
            let instead = wanted
                .map_or(source[..with.start].into(), |wanted| replaced(source, with.span(), wanted.text));
            Err(CommandError::new(format!("`{name}` takes no recipe")).at(with.span()).instead(instead))
        }
        _ => Ok(()),
    }
}

fn check_targets(command: &Command, example: &Command) -> Result<(), CommandError> {
    let Some((first, last)) = command.targets.first().zip(command.targets.last()) else { return Ok(()) };
    let name = command.verb.text;
    let message = match example.targets.len() {
        0 => format!("`{name}` gives only a report, so there is nothing to name"),
        gives if gives != command.targets.len() => {
            format!("`{name}` needs {} before `=`", ["one name", "two names"][gives - 1])
        }
        2 if first.text == last.text => format!("`{name}` needs two different names"),
        _ => return Ok(()),
    };
    let named = [&example.source[..example.verb.start], &command.source[command.verb.start..]].concat();
    Err(CommandError::new(message).at(first.start..last.span().end).instead(named))
}

fn check_object(
    command: &Command,
    name: &Token,
    kinds: &[ObjectKind],
    objects: &Objects,
) -> Result<(), CommandError> {
    let text = name.text;
    let error = match objects.get(text).map(|object| object.kind()) {
        Some(kind) if kinds.contains(&kind) => return Ok(()),
        Some(kind) => CommandError::new(format!("`{text}` is {}, not {}", kind.phrase(), phrase(kinds))),
        None => CommandError::new(format!("there is no object called `{text}`")),
    };
    let error = error.at(name.span());
    let is_a_file = || {
        name.kind == TokenKind::Text
            || text.contains('.')
            || crate::examples::DATA.iter().any(|data| data.name == text)
    };
    Err(match (command.verb.text, objects.get(text)) {
        ("show" | "describe", Some(object)) if object.kind() == ObjectKind::Model => {
            error.instead(format!("inspect {text}"))
        }
        ("save", None) if matches!(text, "session" | "history") => {
            error.instead(replaced(command.source, command.verb.start..name.span().end, "history"))
        }
        (_, None) if let Some(remedy) = closest(text, objects.names(kinds)) => error.try_this(remedy),
        (_, None) if is_a_file() => error
            .try_this("load a file before using it")
            .instead(format!("{} = load {text}", objects.unused_name("data"))),
        _ => with_an_object(error, command, kinds, objects, |other| {
            replaced(command.source, name.span(), other)
        }),
    })
}

/// Suggests the command `using` the newest suitable object, or else one that makes such an object.
fn with_an_object(
    error: CommandError,
    command: &Command,
    kinds: &[ObjectKind],
    objects: &Objects,
    using: impl Fn(&str) -> String,
) -> CommandError {
    let mut unused =
        objects.names(kinds).filter(|name| command.operands.iter().all(|used| used.text != *name));
    error.instead(unused.next().map_or_else(|| command_to_make(kinds[0], objects), using))
}

/// A command that gives an object of this `kind`, or else what is needed first.
fn command_to_make(kind: ObjectKind, objects: &Objects) -> String {
    let name = |expected| objects.unused_name(expected);
    match (kind, objects.newest(ObjectKind::Data), objects.newest(ObjectKind::Model)) {
        (ObjectKind::Data, ..) | (_, None, _) => format!("{} = load credit", name("data")),
        (ObjectKind::Model, Some(data), _) => format!("{} = fit {data}", name("model")),
        (ObjectKind::Predictions, Some(data), Some(model)) => {
            format!("{} = predict {model} {data}", name("scored"))
        }
        (ObjectKind::Predictions, Some(data), None) => {
            format!("{} = cv {data}", name("scored"))
        }
    }
}

fn phrase(kinds: &[ObjectKind]) -> String {
    kinds.iter().map(|kind| kind.phrase()).collect::<Vec<_>>().join(" or ")
}
