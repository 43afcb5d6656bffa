//! Commands to suggest: the one that a faulty command was meant to be, and the one that comes next.

use std::ops::Range;

use crate::command::Command;
use crate::fault::Fault;
use crate::lexer::{Kind, as_value, solid_pieces};
use crate::objects::{Object, Objects, Sort};

const TYPESET_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];
pub const RECIPE: &str = "standardize | smote | svm";

pub fn replaced(source: &str, span: Range<usize>, by: &str) -> String {
    [&source[..span.start], by, &source[span.end..]].concat()
}

/// The command with the word that the `fault` points at replaced by the one that it proposes.
pub fn corrected(source: &str, fault: &Fault) -> Option<String> {
    let word = fault.remedy.as_ref()?.strip_prefix("did you mean `")?.strip_suffix("`?")?;
    let span = fault.span.clone()?;
    let is_one_piece = solid_pieces(&source[span.clone()]).count() == 1;
    (is_one_piece && !word.ends_with('…')).then(|| replaced(source, span, &as_value(word)))
}

/// Refuses what word processors do to a command, and the habits of other languages.
pub fn refuse_habits(source: &str) -> Result<(), Fault> {
    let pieces: Vec<_> = solid_pieces(source).collect();
    let tokens = || pieces.iter().filter(|piece| piece.kind == Kind::Token);
    if let Some(token) = tokens().find(|token| token.text.starts_with(TYPESET_QUOTES)) {
        let fault = Fault::new("text stands in straight quotes, not typeset ones").at(token.span());
        return Err(fault.instead(source.replace(TYPESET_QUOTES, "\"")));
    }
    if let Some(arrow) = tokens().take(3).find(|token| token.text == "<-") {
        let fault = Fault::new("a result is named with `=`").at(arrow.span());
        return Err(fault.instead(replaced(source, arrow.span(), "=")));
    }
    let verb = Command::verb_of(source);
    let after_verb = pieces.iter().position(|piece| piece.kind == Kind::Mark('(')).filter(|&at| {
        (1..=5).contains(&at) && pieces[at - 1].text == verb && crate::verbs::find(&verb).is_some()
    });
    match (after_verb, pieces.last()) {
        (Some(open), Some(close)) if close.kind == Kind::Mark(')') => {
            let (open, verb) = (&pieces[open], &pieces[open - 1]);
            let inside = pieces.iter().filter(|piece| (open.span().end..close.start).contains(&piece.start));
            let words: Vec<_> =
                inside.filter(|piece| piece.kind != Kind::Mark(',')).map(|piece| piece.text).collect();
            let command = format!("{} {}", &source[..verb.span().end], words.join(" ").replace(" = ", "="));
            let fault = Fault::new("a command takes no brackets after its verb").at(open.span());
            Err(fault.instead(command.trim_end()))
        }
        _ => Ok(()),
    }
}

/// A command that gives an object of this `sort`, or else what is needed first.
pub fn making(sort: Sort, objects: &Objects) -> String {
    let name = |wanted| objects.unused_name(wanted);
    match (sort, objects.newest(Sort::Data), objects.newest(Sort::Model)) {
        (Sort::Data, ..) | (_, None, _) => format!("{} = load credit", name("data")),
        (Sort::Model, Some(data), _) => format!("{} = fit {data} with {RECIPE}", name("model")),
        (Sort::Predictions, Some(data), Some(model)) => {
            format!("{} = predict {model} {data}", name("scored"))
        }
        (Sort::Predictions, Some(data), None) => format!("{} = cv {data} with {RECIPE}", name("scored")),
    }
}

/// What a newcomer might do after `command`, which gave the `report`.
pub fn next_step(command: &Command, report: &limen::Report, objects: &Objects) -> Option<String> {
    let names: Vec<&str> = command.targets.iter().map(|target| target.text).collect();
    let scored = objects.unused_name("scored");
    Some(match (command.verb.text, &names[..]) {
        ("load" | "fit" | "tune" | "split" | "resample" | "transform" | "predict" | "scores", []) => {
            let kept = crate::verbs::find(command.verb.text)?.example.split_once(" = ")?.0;
            format!("to keep the result, name it: start the command with `{kept} =`")
        }
        ("load" | "fit" | "tune", [model]) if matches!(objects.get(model), Some(Object::Model(_))) => {
            let data = objects.newest(Sort::Data)?;
            format!("next, try `inspect {model}` or `{scored} = predict {model} {data}`")
        }
        ("load", [_]) if report.value("label").is_err() => {
            "to learn from this data, load it with `label=` and the column of classes".into()
        }
        ("load", [data]) => {
            let missing = report.table("columns").ok()?.column("missing").ok()?;
            let impute =
                if missing.iter().all(|count| count.as_number() == Some(0.0)) { "" } else { "impute | " };
            format!("next, try `{scored} = cv {data} with {impute}{RECIPE}`")
        }
        ("split", [train, _]) => {
            format!("next, try `{} = fit {train} with {RECIPE}`", objects.unused_name("model"))
        }
        ("predict" | "scores", [scored]) => format!("next, try `evaluate {scored}` or `show {scored}`"),
        ("cv" | "bootstrap", [scored]) if report.value("positive").is_ok() => {
            format!("next, try `roc {scored} fn_cost=5`, or `compare` it with another recipe")
        }
        _ => return None,
    })
}
