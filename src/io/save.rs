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
use crate::data::cells::SECONDS_PER_DAY;
use crate::data::{ColumnType, Data, DataColumn, describe, encoded_width};
use crate::report::{Report, Table, Value};
use crate::syntax::options::{Kind, Settings, Spec};

pub const OPTIONS: [Spec; 2] = [
    Spec::new(
        "format",
        Kind::Choice(OutputFormat::VARIANTS),
        "by default what the name says, or else CSV, and `limen` for a model, which may also be `onnx` or `libsvm`. For a table, `.gz` adds gzip",
    ),
    Spec::new(
        "escape",
        Kind::BOOLEAN,
        "whether text in CSV that a spreadsheet would run gets a `'` before it",
    )
    .or("true"),
];

pub const MODEL_OPTIONS: [Spec; 1] =
    [Spec::new("format", Kind::Choice(ModelFormat::VARIANTS), "by default `onnx` if the name says so, or else `limen`")];

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum ModelFormat {
    Limen,
    Onnx,
    Libsvm,
}

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum OutputFormat {
    Csv,
    Arff,
    Libsvm,
    Parquet,
    Limen,
    Onnx,
}

enum TableWriter {
    Delimited(CsvDialect),
    Arff,
    Libsvm,
    Parquet,
}

/// What the cells of a column are, for a format that says so.
#[derive(Clone, Copy)]
pub enum CellType {
    Number,
    Flag,
    Level,
    Text,
    Day,
    DateAndTime,
}

impl CellType {
    /// Of a column of so many `rows`.
    pub fn of(column: &DataColumn, rows: usize) -> Self {
        match column.column_type {
            ColumnType::Number | ColumnType::Indicator => Self::Number,
            ColumnType::Category(_) => Self::Level,
            ColumnType::Text => Self::Text,
            ColumnType::Date if (0..rows).any(|row| (column.value(row) % SECONDS_PER_DAY).abs() > 0.0) => {
                Self::DateAndTime
            }
            ColumnType::Date => Self::Day,
        }
    }
}

pub fn data(path: &Path, data: &Data, settings: &Settings, job: &Job) -> Result<Report> {
    job.reserve_headroom(0, encoded_width(&data.features.columns))?;
    if data.resampled.is_some() {
        job.warn(
            "the file will not say that its rows were resampled, and metrics from validating on it will leak",
        );
    }
    let roles = data.other_columns().filter(|column| !column.role.is_ignored()).map(|column| column.name);
    match TableWriter::of(path, settings)? {
        TableWriter::Delimited(dialect) => {
            delimited::warn_of_lost_names(data, job);
            delimited::warn_of_lost_levels(data, job);
            write(path, job, |out| dialect.write(out, data.rows(), |page| describe::rows(data, page), job))
        }
        TableWriter::Parquet => {
            let types: Vec<_> = data.all_columns().map(|column| CellType::of(&column, data.rows())).collect();
            write_parquet(path, data.rows(), &types, |page| describe::rows(data, page), job)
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
                roles.chain(data.weights.columns().map(|weights| weights.name.as_str())).collect(),
                "LIBSVM",
                job,
            );
            let writer = libsvm::LibsvmWriter::new(data, job)?;
            Ok(writer.add_legend(write(path, job, |out| writer.write(out, job))?))
        }
    }
}

/// Writes `rows` rows as CSV or Parquet, asking `page` for a few at a time. The table ends with the `kept` columns,
/// each with its number of rows.
pub fn table<'a>(
    path: &Path,
    rows: usize,
    page: impl Fn(Range<usize>) -> Table,
    kept: impl Iterator<Item = (DataColumn<'a>, usize)>,
    settings: &Settings,
    job: &Job,
) -> Result<Report> {
    match TableWriter::of(path, settings)? {
        TableWriter::Delimited(dialect) => write(path, job, |out| dialect.write(out, rows, page, job)),
        TableWriter::Parquet => {
            let kept: Vec<CellType> = kept.map(|(column, rows)| CellType::of(&column, rows)).collect();
            let mut types = types_of_cells(rows, &page);
            types.truncate(types.len() - kept.len());
            write_parquet(path, rows, &[types, kept].concat(), page, job)
        }
        _ => Err(Error::argument("predictions are saved only as CSV or Parquet")
            .with_remedy("end the name with `.csv` or `.parquet`")
            .at(settings.span("format"))),
    }
}

/// Each column has the type of its first cell that is not null.
fn types_of_cells(rows: usize, page: impl Fn(Range<usize>) -> Table) -> Vec<CellType> {
    const STEP: usize = 1 << 12;
    let mut types = vec![None; page(0..0).columns().count()];
    for start in (0..rows).step_by(STEP) {
        for (own, (_, cells)) in types.iter_mut().zip(page(start..rows.min(start + STEP)).columns()) {
            *own = own.or(cells.iter().find_map(|cell| match cell {
                Value::Null => None,
                Value::Number(_) => Some(CellType::Number),
                Value::Text(_) => Some(CellType::Level),
                Value::Flag(_) => Some(CellType::Flag),
            }));
        }
        if types.iter().all(Option::is_some) {
            break;
        }
    }
    types.into_iter().map(|own| own.unwrap_or(CellType::Number)).collect()
}

#[cfg(feature = "parquet")]
fn write_parquet(
    path: &Path,
    rows: usize,
    types: &[CellType],
    page: impl Fn(Range<usize>) -> Table,
    job: &Job,
) -> Result<Report> {
    write(path, job, |out| super::parquet::write(out, rows, types, page, job))
}

#[cfg(not(feature = "parquet"))]
fn write_parquet(
    _: &Path,
    _: usize,
    _: &[CellType],
    _: impl Fn(Range<usize>) -> Table,
    _: &Job,
) -> Result<Report> {
    Err(extensions::no_parquet())
}

impl ModelFormat {
    /// A model saved with another format's extension would mislead, and might well overwrite its own training data.
    pub fn of(path: &Path, settings: &Settings) -> Result<Self> {
        match (settings.optional("format"), extension(path).as_str()) {
            (Some(format), _) => Ok(format),
            (None, "onnx") => Ok(Self::Onnx),
            (None, extension) if extensions::suits_model(extension) => Ok(Self::Limen),
            (None, extension) => {
                Err(Error::argument(format!("a model cannot be saved as `.{extension}`, which names another format"))
                    .with_remedy("end the name with `.limen` or `.onnx`, or give `format=libsvm`"))
            }
        }
    }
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
            let remedy = "end the name with `.csv` or `.parquet`, or for data also `.arff` or `.libsvm`; or keep the name and \
                          give `format=csv`";
            Error::argument(format!("a table cannot be saved as `.{extension}`"))
                .with_remedy(remedy)
                .at(settings.span("format"))
        };
        let format = match settings.optional("format") {
            Some(format) => format,
            None if extension == "arff" => OutputFormat::Arff,
            None if ["parquet", "pq"].contains(&extension.as_str()) => OutputFormat::Parquet,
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
            OutputFormat::Parquet => Ok(Self::Parquet),
            OutputFormat::Limen => Err(unsuitable("limen")),
            OutputFormat::Onnx => Err(unsuitable("onnx")),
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

fn warn_of_left_out(names: Vec<&str>, program: &str, job: &Job) {
    if !names.is_empty() {
        job.warn(format!(
            "{program} would learn from {}, so the file leaves them out; CSV can hold them",
            listed(names)
        ));
    }
}
