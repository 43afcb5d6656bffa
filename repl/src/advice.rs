//! Commands to suggest: the one that a mistaken command was meant to be, and the one that comes next.

use limen::internal::{TokenKind, significant_tokens};

use crate::command::{Command, as_value, replaced};
use crate::error::CommandError;
use crate::state::objects::{Object, ObjectKind, Objects};
use crate::verbs;

const TYPESET_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

/// The command with the word that the `error` points at replaced by the one that it proposes.
pub fn corrected(source: &str, error: &CommandError) -> Option<String> {
    let word = error.remedy.as_ref()?.strip_prefix("did you mean `")?.strip_suffix("`?")?;
    let span = error.span.clone()?;
    let is_one_token = significant_tokens(&source[span.clone()]).count() == 1;
    (is_one_token && !word.ends_with('…')).then(|| replaced(source, span, &as_value(word)))
}

/// Rejects the typographic quotes of word processors, and the syntax of other languages.
pub fn reject_foreign_syntax(source: &str) -> Result<(), CommandError> {
    let tokens: Vec<_> = significant_tokens(source).collect();
    let words = || tokens.iter().filter(|token| token.kind == TokenKind::Word);
    if let Some(token) = words().find(|token| token.text.starts_with(TYPESET_QUOTES)) {
        let error = CommandError::new("text stands in straight quotes, not typeset ones").at(token.span());
        return Err(error.instead(source.replace(TYPESET_QUOTES, "\"")));
    }
    if let Some(arrow) = words().take(3).find(|token| token.text == "<-") {
        let error = CommandError::new("a result is named with `=`").at(arrow.span());
        return Err(error.instead(replaced(source, arrow.span(), "=")));
    }
    let verb = Command::verb_of(source);
    let after_verb = tokens
        .iter()
        .position(|token| token.kind == TokenKind::Punctuation('('))
        .filter(|&at| (1..=5).contains(&at) && tokens[at - 1].text == verb && verbs::find(&verb).is_some());
    match (after_verb, tokens.last()) {
        (Some(open), Some(close)) if close.kind == TokenKind::Punctuation(')') => {
            let (open, verb) = (&tokens[open], &tokens[open - 1]);
            let inside = tokens.iter().filter(|token| (open.span().end..close.start).contains(&token.start));
            let arguments: Vec<_> = inside
                .filter(|token| token.kind != TokenKind::Punctuation(','))
                .map(|token| token.text)
                .collect();
            let command =
                format!("{} {}", &source[..verb.span().end], arguments.join(" ").replace(" = ", "="));
            let error = CommandError::new("a command takes no brackets after its verb").at(open.span());
            Err(error.instead(command.trim_end()))
        }
        _ => Ok(()),
    }
}

/// What a newcomer might do after `command`, which gave the `report`.
pub fn next_step(command: &Command, report: &limen::Report, objects: &Objects) -> Option<String> {
    let names: Vec<&str> = command.targets.iter().map(|target| target.text).collect();
    let scored = objects.unused_name("scored");
    Some(match (command.verb.text, &names[..]) {
        ("predict", []) if report.value("path").is_ok() => return None,
        ("load" | "fit" | "tune" | "split" | "resample" | "transform" | "predict" | "scores", []) => {
            let targets = verbs::find(command.verb.text)?.example.split_once(" = ")?.0;
            format!("to keep the result, name it: start the command with `{targets} =`")
        }
        ("load" | "fit" | "tune", [model]) if matches!(objects.get(model), Some(Object::Model(_))) => {
            let data = objects.newest(ObjectKind::Data)?;
            format!("next, try `inspect {model}` or `{scored} = predict {model} {data}`")
        }
        ("load", [_]) if report.value("label").is_err() => {
            "to learn from this data, load it with `label=` and the column of classes".into()
        }
        ("load", [data]) => {
            format!(
                "next, try `{scored} = cv {data} folds=5`, or `{} = fit {data}`",
                objects.unused_name("model")
            )
        }
        ("split", [train, _]) => format!("next, try `{} = fit {train}`", objects.unused_name("model")),
        ("predict" | "scores", [scored]) => format!("next, try `evaluate {scored}` or `show {scored}`"),
        ("cv" | "bootstrap", [scored]) if report.value("positive").is_ok() => {
            format!("next, try `roc {scored} fn_cost=5`, or `compare` it with another recipe")
        }
        _ => return None,
    })
}
