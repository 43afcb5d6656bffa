//! CSV and its relatives, as spreadsheets, R, pandas and MATLAB write them.

use super::columns::Body;
use super::layout::Layout;
use crate::base::options::Settings;
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::assemble::{Parts, Role, Unread, roles_in_a_file};
use crate::data::{Data, Naming};

/// The data, and a sentence on how the file was read.
pub fn read(text: &str, settings: &Settings, job: &Job) -> Result<(Data, String)> {
    let layout = Layout::find(text, separator(settings)?, settings.optional("header"))?;
    let mut roles = roles_in_a_file(&layout.names, settings).map_err(|error| match layout.has_header {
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
    let columns = Body { text, layout: &layout, roles: &roles, job }.read(settings.optional("decimal"))?;
    let how = describe(&layout, columns.notation.decimal);
    let cells = layout
        .names
        .iter()
        .zip(roles)
        .zip(columns.cells)
        .map(|((name, role), cells)| (name.as_str(), role, cells));
    let naming = if layout.has_header { Naming::Named } else { Naming::Positions };
    let parts = Parts { rows: columns.rows, naming, columns: cells.collect() };
    Ok((parts.assemble(settings, Unread::Cells(&|_, _| f64::NAN), job)?, how))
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
