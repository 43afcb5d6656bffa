//! Checking a command's shape and objects before any work starts, and proposing one that would do.

use super::{Operand, Verb};
use crate::advice::{self, replaced};
use crate::command::Command;
use crate::fault::{Fault, closest};
use crate::lexer::{Kind, Piece, as_value};
use crate::objects::{Objects, Sort};
use crate::vocabulary;

pub fn check(verb: &Verb, command: &Command, objects: &Objects) -> Result<(), Fault> {
    let example = Command::parse(verb.example)?;
    let like_the_example = |fault: Fault| match fault.command {
        Some(_) => fault,
        None => fault.try_this(format!("write it like `{}`", verb.example)),
    };
    check_count(verb, command, objects).map_err(like_the_example)?;
    check_recipe(command, &example).map_err(like_the_example)?;
    check_targets(command, &example).map_err(like_the_example)?;
    for (position, name) in command.operands.iter().enumerate() {
        if let Some(Operand::Object(sorts)) = verb.operand(position) {
            check_object(command, name, sorts, objects)?;
        }
    }
    Ok(())
}

fn check_count(verb: &Verb, command: &Command, objects: &Objects) -> Result<(), Fault> {
    let (name, source, operands) = (verb.name, command.source, &command.operands[..]);
    let end = operands.last().unwrap_or(&command.verb).span().end;
    if let Some(extra) = operands.get(*verb.count.end()) {
        let mut fault = Fault::new(format!("`{name}` did not expect `{}`", extra.text)).at(extra.span());
        if verb.takes_a_recipe()
            && command.with.is_none()
            && vocabulary::steps().iter().any(|step| step == extra.text)
        {
            fault = fault.instead(replaced(source, extra.start..extra.start, "with "));
        } else if let Some(Operand::Path(_)) = verb.operands.last()
            && let path = &operands[verb.operands.len() - 1..]
            && path.iter().all(|piece| piece.kind == Kind::Token)
            && !path[0].text.contains('.')
        {
            fault =
                fault.instead(replaced(source, path[0].start..end, &as_value(&source[path[0].start..end])));
        }
        return Err(fault);
    }
    if operands.len() >= *verb.count.start() {
        return Ok(());
    }
    let wanted = verb.operands[operands.len()];
    let noun = match wanted {
        Operand::Object(sorts) => phrase(sorts),
        _ => "a file".into(),
    };
    let after = operands.last().map(|last| format!(" after `{}`", last.text)).unwrap_or_default();
    let fault = Fault::new(format!("`{name}` needs {noun}{after}")).at(command.verb.span());
    let Operand::Object(sorts) = wanted else { return Err(fault) };
    Err(with_an_object(fault, command, sorts, objects, |name| {
        replaced(source, end..end, &format!(" {name}"))
    }))
}

fn check_recipe(command: &Command, example: &Command) -> Result<(), Fault> {
    let (name, source) = (command.verb.text, command.source);
    match (command.with, example.with) {
        (None, Some(_)) => {
            let end = crate::lexer::solid_pieces(source).last().map_or(0, |last| last.span().end);
            let fault = Fault::new(format!("`{name}` needs `with` and a recipe")).at(command.verb.span());
            Err(fault.instead(format!("{} with{}", &source[..end], example.recipe())))
        }
        (Some(with), None) => Err(Fault::new(format!("`{name}` takes no recipe"))
            .at(with.span())
            .instead(&source[..with.start])),
        _ => Ok(()),
    }
}

fn check_targets(command: &Command, example: &Command) -> Result<(), Fault> {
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
    Err(Fault::new(message).at(first.start..last.span().end).instead(named))
}

fn check_object(command: &Command, name: &Piece, sorts: &[Sort], objects: &Objects) -> Result<(), Fault> {
    let text = name.text;
    let fault = match objects.get(text).map(|object| object.sort()) {
        Some(sort) if sorts.contains(&sort) => return Ok(()),
        Some(sort) => Fault::new(format!("`{text}` is {}, not {}", sort.phrase(), phrase(sorts))),
        None => Fault::new(format!("there is no object called `{text}`")),
    };
    let fault = fault.at(name.span());
    let is_a_file = || {
        name.kind == Kind::Text
            || text.contains('.')
            || crate::examples::DATA.iter().any(|data| data.name == text)
    };
    Err(match (command.verb.text, objects.get(text)) {
        ("show" | "describe", Some(object)) if object.sort() == Sort::Model => {
            fault.instead(format!("inspect {text}"))
        }
        ("save", None) if matches!(text, "session" | "history") => {
            fault.instead(replaced(command.source, command.verb.start..name.span().end, "history"))
        }
        (_, None) if let Some(remedy) = closest(text, objects.names(sorts)) => fault.try_this(remedy),
        (_, None) if is_a_file() => fault
            .try_this("load a file before using it")
            .instead(format!("{} = load {text}", objects.unused_name("data"))),
        _ => with_an_object(fault, command, sorts, objects, |other| {
            replaced(command.source, name.span(), other)
        }),
    })
}

/// Proposes the command `using` the newest object that would do, or else one that makes such an object.
fn with_an_object(
    fault: Fault,
    command: &Command,
    sorts: &[Sort],
    objects: &Objects,
    using: impl Fn(&str) -> String,
) -> Fault {
    let mut unused =
        objects.names(sorts).filter(|name| command.operands.iter().all(|used| used.text != *name));
    fault.instead(unused.next().map_or_else(|| advice::making(sorts[0], objects), using))
}

fn phrase(sorts: &[Sort]) -> String {
    sorts.iter().map(|sort| sort.phrase()).collect::<Vec<_>>().join(" or ")
}
