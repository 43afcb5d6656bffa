//! Choosing a format from a file's name, and calling its writer. If writing fails, any old file is left intact.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use strum::{EnumString, VariantNames};

use super::delimited::{self, CsvDialect};
use super::extensions::{self, extension};
use super::{arff, libsvm};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result, storage};
use crate::data::{Data, describe, encoded_width};
use crate::report::{Report, Table};
use crate::syntax::options::{Kind, Settings, Spec};

pub const OPTIONS: [Spec; 2] = [
    Spec::new(
        "format",
        Kind::Choice(OutputFormat::VARIANTS),
        "by default what the name says, or else CSV, and `limen` for a model. For a table, `.gz` adds gzip",
    ),
    Spec::new(
        "escape",
        Kind::BOOLEAN,
        "whether text in CSV that a spreadsheet would run gets a `'` before it",
    )
    .or("true"),
];

pub const MODEL_OPTIONS: [Spec; 1] =
    [Spec::new("format", Kind::Choice(&["limen"]), "a model file, whatever the name says")];

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum OutputFormat {
    Csv,
    Arff,
    Libsvm,
    Limen,
}

enum TableWriter {
    Delimited(CsvDialect),
    Arff,
    Libsvm,
}

pub fn data(path: &Path, data: &Data, settings: &Settings, job: &Job) -> Result<Report> {
    job.reserve_headroom(0, encoded_width(&data.features.columns))?;
    if data.resampled.is_some() {
        job.warn(
            "the file will not say that its rows were resampled, and metrics from validating on it will leak",
        );
    }
    let roles = data.identifiers().map(|column| &column.name);
    match TableWriter::of(path, settings)? {
        TableWriter::Delimited(dialect) => {
            delimited::warn_of_lost_names(data, job);
            delimited::warn_of_lost_levels(data, job);
            write(path, job, |out| dialect.write(out, data.rows(), |page| describe::rows(data, page), job))
        }
        TableWriter::Arff => {
            warn_of_left_out(roles.collect(), "WEKA", job);
            if data.weights.counts.is_some() {
                job.warn("ARFF holds the counts as weights, so load the file with `weight_type=count`");
            }
            let name = path.file_prefix().unwrap_or_default().to_string_lossy();
            write(path, job, |out| arff::write(out, &name, data, job))
        }
        TableWriter::Libsvm => {
            warn_of_left_out(
                roles.chain(data.weights.columns().map(|weights| &weights.name)).collect(),
                "LIBSVM",
                job,
            );
            let writer = libsvm::LibsvmWriter::new(data, job)?;
            Ok(writer.add_legend(write(path, job, |out| writer.write(out, job))?))
        }
    }
}

/// Writes `rows` rows as CSV, asking `page` for a few at a time.
pub fn table(
    path: &Path,
    rows: usize,
    page: impl Fn(Range<usize>) -> Table,
    settings: &Settings,
    job: &Job,
) -> Result<Report> {
    let TableWriter::Delimited(dialect) = TableWriter::of(path, settings)? else {
        return Err(Error::argument("predictions are saved only as CSV")
            .with_remedy("end the name with `.csv`")
            .at(settings.span("format")));
    };
    write(path, job, |out| dialect.write(out, rows, page, job))
}

/// A model saved with another format's extension would mislead, and might well overwrite its own training data.
pub fn check_model_extension(path: &Path, settings: &Settings) -> Result<()> {
    let extension = extension(path);
    if !extensions::suits_model(&extension) && !settings.has("format") {
        return Err(Error::argument(format!(
            "a model cannot be saved as `.{extension}`, which names another format"
        ))
        .with_remedy("end the name with `.limen`"));
    }
    Ok(())
}

/// The report on any file that was saved.
pub fn saved(path: &Path) -> Report {
    Report::new().with_value("path", path.to_string_lossy().into_owned())
}

impl TableWriter {
    fn of(path: &Path, settings: &Settings) -> Result<Self> {
        let extension = extension(path);
        let separator = if ["tsv", "tab"].contains(&extension.as_str()) { b'\t' } else { b',' };
        let unsuitable = |extension: &str| {
            let remedy = "end the name with `.csv`, or for data also `.arff` or `.libsvm`; or keep the name and \
                          give `format=csv`";
            Error::argument(format!("a table cannot be saved as `.{extension}`"))
                .with_remedy(remedy)
                .at(settings.span("format"))
        };
        let format = match settings.optional("format") {
            Some(format) => format,
            None if extension == "arff" => OutputFormat::Arff,
            None if libsvm::EXTENSIONS.contains(&extension.as_str()) => OutputFormat::Libsvm,
            None if extensions::suits_table(&extension) => OutputFormat::Csv,
            None => return Err(unsuitable(&extension)),
        };
        match format {
            OutputFormat::Csv => {
                Ok(Self::Delimited(CsvDialect { separator, escapes: settings.get("escape")? }))
            }
            OutputFormat::Arff => Ok(Self::Arff),
            OutputFormat::Libsvm => Ok(Self::Libsvm),
            OutputFormat::Limen => Err(unsuitable("limen")),
        }
    }
}

fn write(path: &Path, job: &Job, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Report> {
    storage::write_atomically(path, job, |out| {
        if !extensions::is_gzip(path) {
            return contents(out);
        }
        let mut compressed = io::BufWriter::new(GzEncoder::new(out, Compression::default()));
        contents(&mut compressed)?;
        compressed.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
    })?;
    Ok(saved(path))
}

fn warn_of_left_out(names: Vec<&String>, program: &str, job: &Job) {
    if !names.is_empty() {
        job.warn(format!(
            "{program} would learn from {}, so the file leaves them out; CSV can hold them",
            listed(names)
        ));
    }
}
