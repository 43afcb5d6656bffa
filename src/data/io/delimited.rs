//! CSV and its relatives, as spreadsheets, R, pandas and MATLAB write them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::columns::Body;
use super::layout::Layout;
use super::records::line_at;
use crate::base::options::{Kind, Settings, Spec};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::assemble::{Parts, Role, roles};
use crate::data::{Data, ROLES};

pub const OPTIONS: [Spec; 11] = {
    let [label, positive, id, weight, group, ignore, categorical] = ROLES;
    [
        label,
        positive,
        id,
        weight,
        group,
        ignore,
        categorical,
        Spec::new(
            "separator",
            Kind::Text,
            "one character, `tab` or `space`; by default whichever gives regular rows",
        ),
        Spec::new(
            "decimal",
            Kind::Choice(&[".", ","]),
            "the decimal mark; once it is named, the other may group thousands",
        ),
        Spec::new(
            "header",
            Kind::FLAG,
            "whether the first row holds names; by default it does unless it holds a number",
        ),
        Spec::new(
            "encoding",
            Kind::Text,
            "such as `windows-1252`; by default UTF-8, or what a byte-order mark says",
        ),
    ]
};

/// The data, and a sentence on how the file was read.
pub fn read(bytes: Vec<u8>, settings: &Settings, job: &Job) -> Result<(Data, String)> {
    let text = decode(&bytes, settings)?;
    let layout = Layout::find(&text, separator(settings)?, settings.optional("header"))?;
    let mut roles = roles(&layout.names, settings).map_err(|error| match layout.has_header {
        true => error,
        false => error.within("read as having no header (see `header=`)"),
    })?;
    if layout.titles > 0 && !layout.has_header {
        job.warn(format!(
            "the text in the first {} is skipped as a title, not read as data or a header",
            if layout.titles == 1 { "line".into() } else { counted(layout.titles, "line") }
        ));
    }
    if layout.has_row_names && roles[0] == Role::Feature {
        roles[0] = if roles.contains(&Role::Id) { Role::Ignored } else { Role::Id };
    }
    let columns =
        Body { text: &text, layout: &layout, roles: &roles, job }.read(settings.optional("decimal"))?;
    drop(text);
    drop(bytes);
    let how = describe(&layout, columns.notation.decimal);
    let cells = layout
        .names
        .iter()
        .zip(roles)
        .zip(columns.cells)
        .map(|((name, role), cells)| (name.as_str(), role, cells));
    let parts = Parts { rows: columns.rows, named: layout.has_header, columns: cells.collect() };
    Ok((parts.assemble(settings, |_, _| f64::NAN, job)?, how))
}

fn decode<'a>(bytes: &'a [u8], settings: &Settings) -> Result<Cow<'a, str>> {
    let encoding = match settings.optional::<String>("encoding") {
        None => UTF_8,
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::argument(format!("there is no encoding {}", quoted(&label)))
                .try_this("use a name such as `windows-1252`, `latin2`, `shift_jis` or `utf-16`")
                .at(settings.span("encoding"))
        })?,
    };
    let (text, used, malformed) = encoding.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text),
        Some(at) => {
            let (fault, likely) = if text[at..].starts_with('\0') {
                ("has a zero byte, so it is", "utf-16")
            } else {
                ("is", "windows-1252")
            };
            Err(Error::data(format!("line {} {fault} not {} text", line_at(&text, at), used.name()))
                .try_this(format!(
                    "name the file's encoding, as in `encoding=\"{likely}\"`, or save it as CSV in UTF-8"
                )))
        }
    }
}

fn separator(settings: &Settings) -> Result<Option<u8>> {
    let Some(given) = settings.optional::<String>("separator") else { return Ok(None) };
    match given.as_bytes() {
        b"tab" | b"\\t" => Ok(Some(b'\t')),
        b"space" => Ok(Some(b' ')),
        &[mark] if !b"\"\r\n".contains(&mark) => Ok(Some(mark)),
        _ => Err(Error::argument(format!("the separator cannot be {}", quoted(&given)))
            .try_this("give one character, `tab` or `space`")
            .at(settings.span("separator"))),
    }
}

fn describe(layout: &Layout, decimal: char) -> String {
    let separator = match layout.separator {
        b',' => "commas".into(),
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b' ' => "spaces".into(),
        other => quoted(char::from(other).to_string()),
    };
    let facts = [
        Some(format!("separated by {separator}")),
        (decimal == ',').then(|| "decimal commas".into()),
        (layout.titles > 0).then(|| format!("{} skipped", counted(layout.titles, "title line"))),
        Some(if layout.has_header { "a header" } else { "no header" }.into()),
        layout.has_row_names.then(|| "row names".into()),
    ];
    facts.into_iter().flatten().collect::<Vec<String>>().join(", ")
}
