//! What Tab offers.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use limen::{Context, Data, Report, Roles};
use rustyline::completion::Pair;

use super::spot::{Spot, Wanted};
use crate::examples::{self, Example};
use crate::folders;
use crate::lexer::{as_value, in_quotes, is_token};
use crate::objects::{Object, Objects};
use crate::variables;
use crate::verbs::{self, Operand};
use crate::vocabulary::{self, Declared, texts};

/// A longer file's columns are taken from this much of it.
const GLIMPSE: usize = 2 << 20;

/// The words of the language, and the names of objects. These are quick to find.
pub fn words(spot: &Spot, objects: &Objects) -> Vec<Pair> {
    let ending_in = |ending: &str, words: Vec<String>| words.into_iter().map(|word| word + ending).collect();
    let verb = verbs::find(spot.verb);
    let options = |owner: &str| -> Vec<String> {
        let with = verb.filter(|verb| owner == verb.name && verb.takes_a_recipe()).map(|_| "with ".into());
        unused_options(spot, owner).into_iter().map(|option| option.name + "=").chain(with).collect()
    };
    let all: Vec<String> = match (&spot.wanted, verb) {
        (Wanted::Verb, _) => ending_in(" ", verbs::names().map(String::from).collect()),
        (Wanted::Step, _) => vocabulary::steps(),
        (Wanted::Option { owner }, _) => options(owner),
        (Wanted::Value { owner, option }, _) => {
            declared(owner, option).map(|own| own.words).unwrap_or_default()
        }
        (&Wanted::Operand(count), Some(verb)) => {
            let names = |among: &[Example]| among.iter().map(|example| example.name.into()).collect();
            let operands = match verb.operand(count) {
                Some(Operand::Object(sorts)) => objects.names(sorts).map(String::from).collect(),
                Some(Operand::Path(among)) => names(among),
                Some(Operand::Topic) => verbs::topics(),
                None => Vec::new(),
            };
            let options = if count >= *verb.count.start() { options(verb.name) } else { Vec::new() };
            [ending_in(" ", operands), options].concat()
        }
        _ => Vec::new(),
    };
    let fitting = all.into_iter().filter(|word| word.starts_with(spot.typed));
    fitting.map(|word| Pair { display: word.trim_end().into(), replacement: word }).collect()
}

/// The names of files, columns and classes.
pub fn names(spot: &Spot, objects: &Objects) -> Vec<Pair> {
    let refers_to = match spot.wanted {
        Wanted::Operand(count) => match verbs::find(spot.verb).and_then(|verb| verb.operand(count)) {
            Some(Operand::Path(_)) => Some("path".into()),
            _ => None,
        },
        Wanted::Value { owner, option } => declared(owner, option).and_then(|own| own.refers_to),
        _ => None,
    };
    let context = &mut Context::new();
    let names = match refers_to.as_deref() {
        None => None,
        Some("path") => return paths(spot),
        Some("class") => summary(context, spot, objects).map(|report| texts(&report, "classes", "class")),
        Some("feature") => summary(context, spot, objects).map(|report| texts(&report, "columns", "name")),
        Some(_) => glimpse(context, spot).and_then(|(data, _)| {
            let shown = limen::show_data(context, &data, "limit=0").ok()?;
            Some(shown.table("rows").ok()?.columns().map(|(name, _)| Some(name.into())).collect())
        }),
    };
    // A bare number would be a column's position.
    let is_bare = |name: &str| refers_to.as_deref() != Some("column") || name.parse::<usize>().is_err();
    let fitting = names.into_iter().flatten().flatten().filter(|name| fits(name, spot.prefix()));
    fitting.map(|name| Pair { replacement: spelled(spot, &name, is_bare(&name)), display: name }).collect()
}

pub fn unused_options(spot: &Spot, owner: &str) -> Vec<Declared> {
    let mut options = vocabulary::options(owner);
    options.retain(|option| spot.given.iter().all(|(name, _)| *name != option.name));
    options
}

pub fn declared(owner: &str, option: &str) -> Option<Declared> {
    vocabulary::options(owner).into_iter().find(|declared| declared.name == option)
}

/// A name that could drive the terminal is never offered.
fn fits(name: &str, prefix: &str) -> bool {
    name.starts_with(prefix) && crate::output::inert(name) == name && !name.contains(['\n', '\t'])
}

/// In quotes if it needs them, or if the user has opened some.
fn spelled(spot: &Spot, name: &str, may_be_bare: bool) -> String {
    match spot.typed.chars().next() {
        Some('\'') => in_quotes(name, '\''),
        first if first != Some('"') && may_be_bare => variables::literal(&as_value(name)),
        _ => variables::literal(&in_quotes(name, '"')),
    }
}

fn paths(spot: &Spot) -> Vec<Pair> {
    let (folder, start) = folders::split(spot.prefix());
    let on_disk = variables::from_home(folder);
    let pair = |name: String| {
        let is_folder = Path::new(&*on_disk).join(&name).is_dir();
        let display = if is_folder { name + "/" } else { name };
        let mut replacement = spelled(spot, &format!("{folder}{display}"), true);
        // More is to come after a folder, so its quote stays open.
        match is_folder {
            true if !is_token(&replacement) => drop(replacement.pop()),
            true => {}
            false => replacement.push(' '),
        }
        (!display.starts_with('.') || start.starts_with('.')).then_some(Pair { display, replacement })
    };
    let mut pairs: Vec<Pair> =
        folders::names_in(&on_disk).filter(|name| fits(name, start)).filter_map(pair).collect();
    pairs.sort_by(|a, b| a.display.cmp(&b.display));
    pairs
}

/// The report on the data that the command is about.
fn summary(context: &mut Context, spot: &Spot, objects: &Objects) -> Option<Report> {
    if spot.verb == "load" {
        return Some(glimpse(context, spot)?.1);
    }
    spot.operands.iter().find_map(|name| match objects.get(name.text)? {
        Object::Data(data) => Some(limen::with_roles(context, data, Roles::default(), "").ok()?.1),
        _ => None,
    })
}

/// The start of the file that is about to be loaded, read with the options given so far.
fn glimpse(context: &mut Context, spot: &Spot) -> Option<(Data, Report)> {
    let path = variables::from_home(&spot.operands.first()?.content()).into_owned();
    let mut bytes = Vec::new();
    if let Some(example) = examples::find(examples::DATA, Path::new(&path)) {
        bytes.extend(example.bytes);
    } else if Path::new(&path).is_file() {
        File::open(&path).ok()?.take(GLIMPSE as u64).read_to_end(&mut bytes).ok()?;
    }
    if bytes.len() == GLIMPSE {
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n')?);
    }
    let options: Vec<&str> = spot.given.iter().map(|(_, text)| *text).collect();
    limen::data_from_bytes(context, &path, &bytes, &options.join(" ")).ok()
}
