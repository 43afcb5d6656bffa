//! What Tab offers.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use limen::internal::{in_quotes, is_word};
use limen::{Context, Data, Report, Roles};
use rustyline::completion::Pair;

use super::cursor::{Cursor, Expected};
use crate::command::as_value;
use crate::command::variables;
use crate::examples::{self, Example};
use crate::folders;
use crate::state::objects::{Object, Objects};
use crate::verbs::vocabulary::{self, OptionInfo, texts};
use crate::verbs::{self, Operand};

/// A longer file's columns are taken from this much of it.
const PREVIEW_BYTES: usize = 2 << 20;

/// The words of the language, and the names of objects. These are quick to find.
pub fn words(cursor: &Cursor, objects: &Objects) -> Vec<Pair> {
    let with_suffix =
        |suffix: &str, words: Vec<String>| words.into_iter().map(|word| word + suffix).collect();
    let verb = verbs::find(cursor.verb);
    let options = |owner: &str| -> Vec<String> {
        let own = verb.filter(|verb| owner == verb.name);
        let with = own.filter(|verb| verb.takes_a_recipe()).map(|_| "with ".into());
        let with = with.or(own.filter(|verb| verb.takes_a_condition()).map(|_| "where ".into()));
        unused_options(cursor, owner).into_iter().map(|option| option.name + "=").chain(with).collect()
    };
    let all: Vec<String> = match (&cursor.expected, verb) {
        (Expected::Verb, _) => with_suffix(" ", verbs::names().map(String::from).collect()),
        (Expected::Step, _) => vocabulary::steps(),
        (Expected::Option { owner }, _) => options(owner),
        (Expected::Value { owner, option }, _) => {
            declared(owner, option).map(|info| info.words).unwrap_or_default()
        }
        (&Expected::Operand(count), Some(verb)) => {
            let names = |among: &[Example]| among.iter().map(|example| example.name.into()).collect();
            let operands = match verb.operand(count) {
                Some(own @ (Operand::Object(_) | Operand::DataOrPath)) => {
                    objects.names(own.kinds().unwrap_or_default()).map(String::from).collect()
                }
                Some(Operand::Path(among)) => names(among),
                Some(Operand::Topic) => verbs::topics(),
                None => Vec::new(),
            };
            let options = if count >= *verb.count.start() { options(verb.name) } else { Vec::new() };
            [with_suffix(" ", operands), options].concat()
        }
        _ => Vec::new(),
    };
    let matching = all.into_iter().filter(|word| word.starts_with(cursor.typed));
    matching.map(|word| Pair { display: word.trim_end().into(), replacement: word }).collect()
}

/// The names of files, columns and classes.
pub fn names(cursor: &Cursor, objects: &Objects) -> Vec<Pair> {
    let refers_to = match cursor.expected {
        Expected::Operand(count) => match verbs::find(cursor.verb).and_then(|verb| verb.operand(count)) {
            Some(Operand::Path(_)) => Some("path".into()),
            Some(Operand::DataOrPath) if cursor.typed.starts_with(['"', '\'']) => Some("path".into()),
            _ => None,
        },
        Expected::Value { owner, option } => declared(owner, option).and_then(|info| info.refers_to),
        Expected::Column => Some("feature".into()),
        _ => None,
    };
    let context = &mut Context::new();
    let names = match refers_to.as_deref() {
        None => None,
        Some("path") => return paths(cursor),
        Some("class") => summary(context, cursor, objects).map(|report| texts(&report, "classes", "class")),
        Some("feature") => summary(context, cursor, objects).map(|report| {
            [texts(&report, "columns", "name"), texts(&report, "other_columns", "name")].concat()
        }),
        Some(_) => preview(context, cursor).and_then(|(data, _)| {
            let shown = limen::show_data(context, &data, "limit=0").ok()?;
            Some(shown.table("rows").ok()?.columns().map(|(name, _)| Some(name.into())).collect())
        }),
    };
    // A bare number would be a column's position.
    let is_bare = |name: &str| refers_to.as_deref() != Some("column") || name.parse::<usize>().is_err();
    let matching = names.into_iter().flatten().flatten().filter(|name| is_candidate(name, cursor.prefix()));
    matching
        .map(|name| Pair { replacement: quoted_if_needed(cursor, &name, is_bare(&name)), display: name })
        .collect()
}

pub fn unused_options(cursor: &Cursor, owner: &str) -> Vec<OptionInfo> {
    let mut options = vocabulary::options(owner);
    options.retain(|option| cursor.given.iter().all(|(name, _)| *name != option.name));
    options
}

pub fn declared(owner: &str, option: &str) -> Option<OptionInfo> {
    vocabulary::options(owner).into_iter().find(|declared| declared.name == option)
}

/// A name that could drive the terminal is never offered.
fn is_candidate(name: &str, prefix: &str) -> bool {
    name.starts_with(prefix) && crate::terminal::sanitized(name) == name && !name.contains(['\n', '\t'])
}

/// In quotes if it needs them, or if the user has opened some.
fn quoted_if_needed(cursor: &Cursor, name: &str, may_be_bare: bool) -> String {
    match cursor.typed.chars().next() {
        Some('\'') => in_quotes(name, '\''),
        first if first != Some('"') && may_be_bare => variables::literal(&as_value(name)),
        _ => variables::literal(&in_quotes(name, '"')),
    }
}

fn paths(cursor: &Cursor) -> Vec<Pair> {
    let (folder, start) = folders::split(cursor.prefix());
    let on_disk = variables::from_home(folder);
    let pair = |name: String| {
        let is_folder = Path::new(&*on_disk).join(&name).is_dir();
        let display = if is_folder { name + "/" } else { name };
        let mut replacement = quoted_if_needed(cursor, &format!("{folder}{display}"), true);
        // More is to come after a folder, so its quote stays open.
        match is_folder {
            true if !is_word(&replacement) => drop(replacement.pop()),
            true => {}
            false => replacement.push(' '),
        }
        (!display.starts_with('.') || start.starts_with('.')).then_some(Pair { display, replacement })
    };
    let mut pairs: Vec<Pair> =
        folders::names_in(&on_disk).filter(|name| is_candidate(name, start)).filter_map(pair).collect();
    pairs.sort_by(|a, b| a.display.cmp(&b.display));
    pairs
}

/// The report on the data that the command is about.
fn summary(context: &mut Context, cursor: &Cursor, objects: &Objects) -> Option<Report> {
    if cursor.verb == "load" {
        return Some(preview(context, cursor)?.1);
    }
    cursor.operands.iter().find_map(|name| match objects.get(name.text)? {
        Object::Data(data) => Some(limen::with_roles(context, data, Roles::default(), "").ok()?.1),
        _ => None,
    })
}

/// The start of the file that is about to be loaded, read with the options given so far.
fn preview(context: &mut Context, cursor: &Cursor) -> Option<(Data, Report)> {
    let path = variables::from_home(&cursor.operands.first()?.content()).into_owned();
    let mut bytes = Vec::new();
    if let Some(example) = examples::find(examples::DATA, Path::new(&path)) {
        bytes.extend(example.bytes);
    } else if Path::new(&path).is_file() {
        File::open(&path).ok()?.take(PREVIEW_BYTES as u64).read_to_end(&mut bytes).ok()?;
    }
    if bytes.len() == PREVIEW_BYTES {
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n')?);
    }
    let options: Vec<&str> = cursor.given.iter().map(|(_, text)| *text).collect();
    limen::data_from_bytes(context, &path, &bytes, &options.join(" ")).ok()
}
