//! Writing the text that `svm-train` reads, where everything is a number.

use std::io::{self, Write};

use crate::base::wording::{format_number, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Data, Features, Labels, level_number};
use crate::report::{Report, Table};

pub struct LibsvmWriter<'a> {
    labels: Option<&'a Labels>,
    /// The number that stands for each class.
    codes: Vec<String>,
    /// One-hot encoded.
    features: Features,
    /// Each column's index.
    indices: Vec<usize>,
}

impl<'a> LibsvmWriter<'a> {
    pub fn new(data: &'a Data, job: &Job) -> Result<Self> {
        if let Some(column) = data.features.columns.iter().find(|column| column.encoding_step().is_some()) {
            let (name, holds, step) = (
                quoted(&column.name),
                column.column_type.plural(),
                column.encoding_step().unwrap_or_default(),
            );
            return Err(Error::data(format!("LIBSVM has only numbers, and {name} holds {holds}"))
                .with_remedy(format!(
                    "make numbers of it first, with `transform` and a model whose recipe has `{step}`"
                )));
        }
        if let Some((row, column, _)) = data.features.find(|_, value| value.is_nan()) {
            let name = quoted(&data.features.columns[column].name);
            return Err(Error::data(format!(
                "LIBSVM has no missing values, and row {} has one in {name}",
                row + 1
            ))
            .with_remedy("fill them in first, with `transform` and a model whose recipe has `impute`"));
        }
        let labels = data.labels.as_ref().filter(|labels| !labels.column.levels.is_empty());
        match labels {
            Some(labels) => (0..data.rows()).try_for_each(|row| labels.require(row).map(drop))?,
            None => {
                job.warn("LIBSVM wants a class on each line, and the data has none, so each starts with 0")
            }
        }
        let features = data.features.encoded_compactly(job)?;
        let indices = data.file_indices().unwrap_or_else(|| (1..=features.columns.len()).collect());
        let codes = labels.map(|own| class_codes(&own.column.levels, own.positive));
        Ok(Self { labels, codes: codes.unwrap_or_default(), features, indices })
    }

    pub fn write(&self, out: &mut dyn Write, job: &Job) -> io::Result<()> {
        let (rows, width) = (self.features.rows(), self.indices.len());
        for row in 0..rows {
            job.report_progress(row, rows)?;
            let class = self.labels.and_then(|labels| labels.column.codes[row]);
            write!(out, "{}", class.map_or("0", |class| &self.codes[class as usize]))?;
            let features = self.features.row(row);
            let mut entries: Vec<_> = features.entries().filter(|(_, value)| value.to_bits() != 0).collect();
            // Readers take the range of indices from those that occur.
            if row == 0 && width > 0 {
                entries.extend([0, width - 1].map(|column| (column, features.get(column))));
                entries.sort_by_key(|(column, _)| *column);
                entries.dedup_by_key(|(column, _)| *column);
            }
            for (column, value) in entries {
                write!(out, " {}:{}", self.indices[column], format_number(value))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    pub fn add_legend(&self, report: Report) -> Report {
        let classes = self.labels.map(|labels| (&labels.column.levels[..], &self.codes[..]));
        legend(report, classes, &self.indices, self.features.columns.iter().map(|column| &column.name))
    }
}

/// Adds tables of the codes of any `classes` and of the columns' `indices`, as a file cannot hold their names.
pub fn legend<'a>(
    mut report: Report,
    classes: Option<(&[String], &[String])>,
    indices: &[usize],
    names: impl Iterator<Item = &'a String>,
) -> Report {
    if let Some((classes, codes)) = classes {
        report.put_table("classes", Table::new().with_column("class", classes).with_column("code", codes));
    }
    report.with_table(
        "columns",
        Table::new().with_column("index", indices.iter().copied()).with_column("name", names),
    )
}

/// LIBSVM rounds a class to an integer. Other classes become +1 and -1 if they are two, or else 1, 2, ….
pub fn class_codes(classes: &[String], positive: Option<usize>) -> Vec<String> {
    let integer = |class: &String| level_number(class).filter(|&number| f64::from(number as i32) == number);
    if let Some(integers) = classes.iter().map(integer).collect::<Option<Vec<f64>>>() {
        return integers.into_iter().map(format_number).collect();
    }
    let code = |class: usize| match positive {
        Some(positive) if classes.len() == 2 => (if class == positive { "+1" } else { "-1" }).into(),
        _ => (class + 1).to_string(),
    };
    (0..classes.len()).map(code).collect()
}
