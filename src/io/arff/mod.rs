//! WEKA's ARFF, and KEEL's dialect of it.

mod header;
mod rows;
mod tokens;
mod write;

use std::collections::HashSet;
use std::sync::Arc;

pub use write::write;

use super::lines::TextSource;
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::cells::{CellSource, ColumnText, PlainNumbers, Spellings, as_literal, read_columns};
use crate::data::{
    ColumnNaming, ColumnRole, ColumnValues, Data, RawColumn, RawTable, ReadRules, ambiguous_label,
    column_roles, label_by_name, label_candidates, may_be_label, pick, unused_name,
};
use crate::syntax::options::Settings;
use header::{ArffHeader, AttributeType};
use rows::ArffRows;
use tokens::ArffTokens;

/// Whether the first line that is more than a comment is a declaration.
pub fn is_likely(text: TextSource) -> Result<bool> {
    let mut lines = text.lines()?;
    while lines.advance()? && ArffTokens::new(lines.line()).is_done() {}
    let first = lines.line().split_whitespace().next().unwrap_or_default();
    Ok(["@relation", "@attribute"].iter().any(|keyword| first.eq_ignore_ascii_case(keyword)))
}

/// The data, and a sentence on how the file was read.
pub fn read(text: TextSource, settings: &Settings) -> Result<(Data, String)> {
    let (mut lines, job) = (text.lines()?, text.job());
    let header = ArffHeader::read(&mut lines)?;
    let roles = roles_of(&header, settings, job)?;
    let mut parsed = None;
    while lines.advance()? {
        let mut tokens = ArffTokens::new(lines.line());
        if !tokens.is_done() {
            let is_sparse =
                || ArffTokens::new(lines.line()).take('{') && has_only_numeric_features(&header, &roles);
            let parsed = parsed.get_or_insert_with(|| ArffRows::new(&header, &roles, is_sparse()));
            parsed.push(tokens, job).map_err(|error| error.within(text.place(lines.number)))?;
        }
    }
    let mut parsed = parsed.ok_or_else(|| Error::data("there are no rows of data"))?;
    let (rows, row_weights) = (parsed.rows, std::mem::take(&mut parsed.weights));
    let (cells, values) = parsed.finish();
    let columns = header
        .names
        .iter()
        .zip(&roles)
        .zip(cells)
        .map(|((name, &role), cells)| RawColumn::new(name, role, cells));
    let (columns, rules) = read_strings(columns.collect(), &header, rows, settings, job)?;
    let mut table = RawTable { rows, naming: ColumnNaming::Named, columns, rules, is_file: true };
    let weight_name = unused_name("weight".into(), &mut header.names.iter().cloned().collect::<HashSet<_>>());
    if !row_weights.is_empty() {
        if roles.contains(&ColumnRole::Weight) {
            let error = Error::argument("the rows already have weights, in braces")
                .with_remedy("leave out `weight=`");
            return Err(error.at(settings.span("weight")));
        }
        let mut weights = vec![1.0; rows];
        row_weights.iter().for_each(|&(row, weight)| weights[row] = weight);
        table.columns.push(RawColumn::new(&weight_name, ColumnRole::Weight, ColumnValues::Numbers(weights)));
    }
    let data = table.assemble(settings, values, job)?;
    let format = if header.inputs.is_some() || header.outputs.is_some() { "KEEL" } else { "ARFF" };
    let declared =
        header.names.into_iter().zip(header.types).filter_map(
            |(name, attribute_type)| match attribute_type {
                AttributeType::Nominal(levels) => Some((name, levels)),
                _ => None,
            },
        );
    let read_as = format!("{format}{}", if row_weights.is_empty() { "" } else { ", weights" });
    Ok((Data { declared: Arc::new(declared.collect()), ..data }, read_as))
}

fn has_only_numeric_features(header: &ArffHeader, roles: &[ColumnRole]) -> bool {
    let is_numeric =
        |at: usize| roles[at] == ColumnRole::Feature && matches!(header.types[at], AttributeType::Number);
    (0..roles.len()).all(|at| !roles[at].is_feature() || is_numeric(at))
}

/// Finds the types of the string and date attributes. Those that are then neither dates nor named by an option are left
/// out, as few of WEKA's learners take them.
fn read_strings<'a>(
    mut columns: Vec<RawColumn<'a>>,
    header: &ArffHeader,
    rows: usize,
    settings: &Settings,
    job: &Job,
) -> Result<(Vec<RawColumn<'a>>, ReadRules)> {
    let (mut places, mut strings, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for (at, RawColumn { name, role, cells, .. }) in columns.iter().enumerate() {
        if let (AttributeType::Text, ColumnValues::Categorical(words)) = (&header.types[at], cells)
            && (role.has_inferred_type() || *role == ColumnRole::Time)
        {
            let (spellings, first_rows) = Spellings::of(words, as_literal);
            strings.push(ColumnText {
                name,
                role: *role,
                spellings,
                places: first_rows,
                plain: PlainNumbers::default(),
            });
            places.push(at);
        }
    }
    let reading = read_columns(&strings, &ReadRules::of(settings), CellSource::Strings, job)?;
    for ((strings, own), at) in strings.into_iter().zip(reading.columns).zip(places) {
        let numbers =
            |spellings: &Spellings, values: &[f64]| ColumnValues::Numbers(spellings.to_values(values, rows));
        columns[at] = strings.into_raw(own, rows, &reading.rules, numbers)?;
        let is_dates = matches!(columns[at].cells, ColumnValues::Dates(_));
        if columns[at].role == ColumnRole::Feature && !is_dates && !settings.has("features") {
            columns[at].role = ColumnRole::Ignored;
            left_out.push(columns[at].name);
        }
    }
    if !left_out.is_empty() {
        job.warn(format!(
            "string attributes are left out: {}; to use one, name it in `text=`, `categorical=`, `id=` or `group=`",
            listed(left_out)
        ));
    }
    Ok((columns, reading.rules))
}

/// The roles that the options give, and for the other attributes those that the header implies.
fn roles_of(header: &ArffHeader, settings: &Settings, job: &Job) -> Result<Vec<ColumnRole>> {
    let mut roles = column_roles(&header.names, settings)?;
    if !settings.has("label") {
        choose_label(header, &mut roles, settings, job)?;
    }
    let mut is_input = vec![header.inputs.is_none(); roles.len()];
    for name in header.inputs.iter().flatten() {
        is_input[header.position(name)?] = true;
    }
    let mut unlisted = Vec::new();
    for at in (0..roles.len()).filter(|&at| !is_input[at] && !settings.has("features")) {
        if roles[at] == ColumnRole::Feature {
            unlisted.push(&header.names[at]);
            roles[at] = ColumnRole::Ignored;
        }
    }
    if !unlisted.is_empty() {
        job.warn(format!("attributes that `@inputs` does not name are left out: {}", listed(unlisted)));
    }
    Ok(roles)
}

/// The label is KEEL's output, or else the last attribute. If that one is unsuitable, it is the one called `class` or
/// `label`.
fn choose_label(header: &ArffHeader, roles: &mut [ColumnRole], settings: &Settings, job: &Job) -> Result<()> {
    let last = roles.len() - 1;
    let label = match header.outputs.as_deref() {
        Some([output]) => header.position(output)?,
        Some(several @ [_, _, ..]) => return Err(ambiguous_label(several)),
        _ if matches!(header.types[last], AttributeType::Text) => {
            return label_by_name(&header.names, roles, settings);
        }
        _ => last,
    };
    if !may_be_label(roles[label], settings) {
        return label_by_name(&header.names, roles, settings);
    }
    let candidates = label_candidates(&header.names, roles, settings);
    if header.outputs.is_none() && !candidates.is_empty() && !candidates.contains(&label) {
        let (own, candidates) = (quoted(&header.names[label]), listed(pick(&header.names, &candidates)));
        job.warn(format!(
            "the label is the last attribute, {own}, and not {candidates}; choose with `label=`"
        ));
    }
    roles[label] = ColumnRole::Label;
    Ok(())
}
