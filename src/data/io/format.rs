//! From a file's bytes to the reader of its format.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::records::line_at;
use super::{delimited, libsvm};
use crate::base::options::{Kind, Settings, Spec};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::{Data, ROLES};

pub const OPTIONS: [Spec; 13] = {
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
            "format",
            Kind::Choice(&["csv", "libsvm"]),
            "by default what the file's name, or else its first lines, say",
        ),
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
        Spec::new(
            "zero_based",
            Kind::FLAG,
            "whether a LIBSVM file's first column has the index 0; by default, if that index occurs",
        ),
    ]
};

/// The data, and a sentence on how the file was read.
pub fn read(path: &Path, bytes: &[u8], settings: &Settings, job: &Job) -> Result<(Data, String)> {
    let text = decode(bytes, settings)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let of_tables = ["separator", "decimal", "header"].into_iter().find(|option| settings.has(option));
    let is_libsvm = match settings.optional::<String>("format") {
        Some(format) => format == "libsvm",
        None if libsvm::EXTENSIONS.contains(&extension.as_str()) => true,
        None => of_tables.is_none() && libsvm::is_likely(&text),
    };
    let (idle, format) = match is_libsvm {
        true => (of_tables, "LIBSVM"),
        false => (settings.has("zero_based").then_some("zero_based"), "delimited text"),
    };
    if let Some(option) = idle {
        return Err(Error::argument(format!(
            "`{option}` does not apply to {format}, which this file is read as"
        ))
        .try_this("leave it out, or name the file's `format=`")
        .at(settings.span(option)));
    }
    if is_libsvm {
        return libsvm::read(&text, settings, job);
    }
    delimited::read(&text, settings, job)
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
