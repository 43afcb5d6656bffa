//! Writing ARFF that WEKA accepts as compatible with the file that the data came from.

use std::io::{self, Write};

use super::tokens::as_token;
use crate::base::Job;
use crate::base::wording::format_number;
use crate::compute::linalg::Row;
use crate::data::cells::civil;
use crate::data::{ColumnType, Data, LevelIndex, column_names, unused_name};

struct ArffAttribute<'a> {
    name: String,
    values: ArffValues<'a>,
}

enum ArffValues<'a> {
    Numeric,
    Nominal(NominalLevels),
    String(&'a [String]),
    Date,
}

/// Each level is written as a token.
struct NominalLevels {
    declared: Vec<String>,
    by_code: Vec<String>,
}

pub fn write(out: &mut dyn Write, relation: &str, data: &Data, job: &Job) -> io::Result<()> {
    let attributes = attributes(data);
    writeln!(out, "@relation {}\n", as_token(relation))?;
    for ArffAttribute { name, values } in &attributes {
        let attribute_type = match values {
            ArffValues::Numeric => "numeric".into(),
            ArffValues::Nominal(levels) => format!("{{{}}}", levels.declared.join(",")),
            ArffValues::String(_) => "string".into(),
            ArffValues::Date => "date".into(),
        };
        writeln!(out, "@attribute {} {attribute_type}", as_token(name))?;
    }
    writeln!(out, "\n@data")?;
    for row in 0..data.rows() {
        job.report_progress(row, data.rows())?;
        let class =
            data.labels.as_ref().and_then(|labels| labels.column.codes[row]).map_or(f64::NAN, f64::from);
        let features = data.features.row(row);
        let is_sparse = matches!(features, Row::Sparse(..));
        for (position, (at, value)) in features.entries().chain([(data.features(), class)]).enumerate() {
            let token = attributes[at].token(value);
            match (is_sparse, position) {
                (true, 0) => write!(out, "{{{at} {token}"),
                (true, _) => write!(out, ",{at} {token}"),
                (false, 0) => write!(out, "{token}"),
                (false, _) => write!(out, ",{token}"),
            }?;
        }
        let weight =
            (!data.weights.is_uniform()).then(|| format!(",{{{}}}", format_number(data.weight(row))));
        writeln!(out, "{}{}", if is_sparse { "}" } else { "" }, weight.unwrap_or_default())?;
    }
    Ok(())
}

/// The features and then the label. Unlabelled data gets an empty label, so that its last feature is not mistaken for
/// one.
fn attributes(data: &Data) -> Vec<ArffAttribute<'_>> {
    let nominal = |name: &str, levels: &[String]| {
        ArffValues::Nominal(NominalLevels::new(levels, data.declared.get(name)))
    };
    let features = data.features.data_columns().map(|column| {
        let values = match (&column.column_type, column.strings()) {
            (ColumnType::Category(levels), _) => nominal(column.name, levels),
            (_, Some(texts)) => ArffValues::String(texts),
            (ColumnType::Date, _) => ArffValues::Date,
            _ => ArffValues::Numeric,
        };
        ArffAttribute { name: column.name.into(), values }
    });
    let (name, values) = match data.labels.as_ref().map(|labels| &labels.column) {
        Some(labels) => (labels.name.clone(), nominal(&labels.name, &labels.levels)),
        None => (unused_name("class".into(), &mut column_names(&data.features.columns)), ArffValues::Numeric),
    };
    features.chain([ArffAttribute { name, values }]).collect()
}

impl ArffAttribute<'_> {
    fn token(&self, value: f64) -> String {
        match &self.values {
            ArffValues::Numeric if !value.is_nan() => format_number(value),
            ArffValues::Nominal(levels) if value >= 0.0 => levels.by_code[value as usize].clone(),
            ArffValues::String(texts) if value >= 0.0 => as_token(&texts[value as usize]).into(),
            // WEKA's own format has whole seconds.
            ArffValues::Date if let Some(moment) = civil(value.floor()) => moment.to_string(),
            _ => "?".into(),
        }
    }
}

impl NominalLevels {
    /// WEKA wants the same levels, in the same order, in a training file and a test file.
    fn new(own: &[String], declared: Option<&Vec<String>>) -> Self {
        let as_declared = declared.and_then(|declared| {
            let index = LevelIndex::new(declared);
            Some((&declared[..], own.iter().map(|level| index.spelling(level)).collect::<Option<Vec<_>>>()?))
        });
        let (declared, by_code) =
            as_declared.unwrap_or_else(|| (own, own.iter().map(String::as_str).collect()));
        Self {
            declared: declared.iter().map(|level| as_token(level).into()).collect(),
            by_code: by_code.into_iter().map(|level| as_token(level).into()).collect(),
        }
    }
}
