//! WEKA's ARFF, and KEEL's dialect of it.

mod header;
mod rows;
mod words;
mod write;

use std::sync::Arc;

pub use write::write;

use super::lines::Text;
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{
    Cells, Data, Naming, Parts, RawColumn, Role, column_roles, label_by_name, named_like_a_label, pick,
    several_labels, unused_name,
};
use crate::syntax::options::Settings;
use header::{Header, Kind};
use rows::Body;
use words::Words;

/// Whether the first line that is more than a comment is a declaration.
pub fn is_likely(text: Text) -> Result<bool> {
    let mut lines = text.lines()?;
    while lines.advance()? && Words::new(lines.line()).is_done() {}
    let first = lines.line().split_whitespace().next().unwrap_or_default();
    Ok(["@relation", "@attribute"].iter().any(|keyword| first.eq_ignore_ascii_case(keyword)))
}

/// The data, and a sentence on how the file was read.
pub fn read(text: Text, settings: &Settings) -> Result<(Data, String)> {
    let (mut lines, job) = (text.lines()?, text.job());
    let header = Header::read(&mut lines)?;
    let roles = roles_of(&header, settings, job)?;
    let mut body = None;
    while lines.advance()? {
        let mut words = Words::new(lines.line());
        if !words.is_done() {
            let is_sparse = || Words::new(lines.line()).take('{') && !roles.contains(&Role::Category);
            let body = body.get_or_insert_with(|| Body::new(&header, &roles, is_sparse()));
            body.push(words, job).map_err(|error| error.within(text.place(lines.number)))?;
        }
    }
    let mut body = body.ok_or_else(|| Error::data("there are no rows of data"))?;
    let (rows, in_braces) = (body.rows, std::mem::take(&mut body.weights));
    let (cells, values) = body.finish();
    let columns = header.names.iter().zip(&roles).zip(cells).map(|((name, &role), cells)| RawColumn {
        name,
        role,
        cells,
    });
    let mut parts = Parts { rows, naming: Naming::Named, columns: columns.collect() };
    let weight_name = unused_name("weight".into(), &mut header.names.iter().cloned().collect());
    if !in_braces.is_empty() {
        if roles.contains(&Role::Weight) {
            let error =
                Error::argument("the rows already have weights, in braces").try_this("leave out `weight=`");
            return Err(error.at(settings.span("weight")));
        }
        let mut weights = vec![1.0; rows];
        in_braces.iter().for_each(|&(row, weight)| weights[row] = weight);
        parts.columns.push(RawColumn {
            name: &weight_name,
            role: Role::Weight,
            cells: Cells::Numbers(weights),
        });
    }
    let data = parts.assemble(settings, values, job)?;
    let format = if header.inputs.is_some() || header.outputs.is_some() { "KEEL" } else { "ARFF" };
    let declared = header.names.into_iter().zip(header.kinds).filter_map(|(name, kind)| match kind {
        Kind::Nominal(levels) => Some((name, levels)),
        _ => None,
    });
    let how = format!("{format}{}", if in_braces.is_empty() { "" } else { ", weights" });
    Ok((Data { declared: Arc::new(declared.collect()), ..data }, how))
}

/// The roles that the options give, and for the other attributes those that the header implies.
fn roles_of(header: &Header, settings: &Settings, job: &Job) -> Result<Vec<Role>> {
    let mut roles = column_roles(&header.names, settings)?;
    if !settings.has("label") {
        choose_label(header, &mut roles, job)?;
    }
    let mut is_input = vec![header.inputs.is_none(); roles.len()];
    for name in header.inputs.iter().flatten() {
        is_input[header.position(name)?] = true;
    }
    let (mut texts, mut unlisted) = (Vec::new(), Vec::new());
    for (at, role) in roles.iter_mut().enumerate().filter(|(_, role)| **role == Role::Feature) {
        let left_out = match header.kinds[at] {
            _ if !is_input[at] => &mut unlisted,
            Kind::Text => &mut texts,
            Kind::Number => continue,
            Kind::Nominal(_) => {
                *role = Role::Category;
                continue;
            }
        };
        left_out.push(&header.names[at]);
        *role = Role::Ignored;
    }
    if !texts.is_empty() {
        job.warn(format!(
            "string and date attributes are left out: {}; to use one, name it in `id=`, `group=` or `categorical=`",
            listed(texts)
        ));
    }
    if !unlisted.is_empty() {
        job.warn(format!("attributes that `@inputs` does not name are left out: {}", listed(unlisted)));
    }
    Ok(roles)
}

/// The label is KEEL's output, or else the last attribute. If that one is unsuitable, it is the one called `class` or
/// `label`.
fn choose_label(header: &Header, roles: &mut [Role], job: &Job) -> Result<()> {
    let last = roles.len() - 1;
    let label = match header.outputs.as_deref() {
        Some([output]) => header.position(output)?,
        Some(several @ [_, _, ..]) => return Err(several_labels(several)),
        _ if matches!(header.kinds[last], Kind::Text) => return label_by_name(&header.names, roles),
        _ => last,
    };
    if !roles[label].is_feature() {
        return label_by_name(&header.names, roles);
    }
    let rivals = named_like_a_label(&header.names, roles);
    if header.outputs.is_none() && !rivals.is_empty() && !rivals.contains(&label) {
        let (own, rivals) = (quoted(&header.names[label]), listed(pick(&header.names, &rivals)));
        job.warn(format!("the label is the last attribute, {own}, and not {rivals}; choose with `label=`"));
    }
    roles[label] = Role::Label;
    Ok(())
}
