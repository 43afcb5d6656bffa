//! Choosing a format from a file's name, and calling its writer. If writing fails, any old file is left intact.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use strum::{EnumString, VariantNames};

use super::cell_type::{CellType, Page, types_of_cells};
use super::encoder::{FlatFormat, TableEncoder};
use super::extensions::{self, extension};
use super::{arff, delimited, libsvm};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result, storage};
use crate::data::{Data, Features, describe, encoded_width};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub const OPTIONS: [Spec; 2] = [
    Spec::new(
        "format",
        Kind::Choice(OutputFormat::VARIANTS),
        "by default what the name says, or else CSV, and `limen` for a model, which may also be `onnx` or `libsvm`. For a table, `.gz` adds gzip",
    ),
    ESCAPE,
];

pub const ESCAPE: Spec = Spec::new(
    "escape",
    Kind::BOOLEAN,
    "whether text in CSV that a spreadsheet would run gets a `'` before it",
)
.or("true");

pub const MODEL_OPTIONS: [Spec; 1] = [Spec::new(
    "format",
    Kind::Choice(ModelFormat::VARIANTS),
    "by default `onnx` if the name says so, or else `limen`",
)];

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum ModelFormat {
    Limen,
    Onnx,
    Libsvm,
}

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum OutputFormat {
    Csv,
    Arff,
    Libsvm,
    Parquet,
    Limen,
    Onnx,
}

enum TableFormat {
    Flat(FlatFormat),
    Arff,
    Libsvm,
}

/// A file of predictions, which are written whole or a batch at a time.
pub struct PredictionFile<'a> {
    path: &'a Path,
    format: FlatFormat,
    /// With the names of the columns, once there are rows.
    encoder: Option<(TableEncoder, Vec<String>)>,
}

pub fn data(path: &Path, data: &Data, settings: &Settings, job: &Job) -> Result<Report> {
    job.reserve_headroom(0, encoded_width(&data.features.columns))?;
    if data.resampled.is_some() {
        job.warn(
            "the file will not say that its rows were resampled, and metrics from validating on it will leak",
        );
    }
    let roles = data.other_columns().filter(|column| !column.role.is_ignored()).map(|column| column.name);
    match TableFormat::of(path, settings.optional("format"), settings, "format")? {
        TableFormat::Flat(format) => {
            if let FlatFormat::Delimited { .. } = format {
                delimited::warn_of_lost_names(data, job);
                delimited::warn_of_lost_levels(data, job);
            }
            let types = || data.all_columns().map(|column| CellType::of(&column, data.rows())).collect();
            write(path, job, |out| {
                let mut encoder = TableEncoder::start(out, format, &describe::rows(data, 0..0), types)?;
                encoder.append(out, data.rows(), &|rows| describe::rows(data, rows), job)?;
                encoder.finish(out)
            })
        }
        TableFormat::Arff => {
            warn_of_left_out(roles.collect(), "WEKA", job);
            if data.weights.counts.is_some() {
                job.warn("ARFF holds the counts as weights, so load the file with `weight_type=count`");
            }
            let name = path.file_prefix().unwrap_or_default().to_string_lossy();
            write(path, job, |out| arff::write(out, &name, data, job))
        }
        TableFormat::Libsvm => {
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

impl<'a> PredictionFile<'a> {
    /// An error points at the `option`.
    pub fn new(
        path: &'a Path,
        format: Option<OutputFormat>,
        settings: &Settings,
        option: &str,
    ) -> Result<Self> {
        match TableFormat::of(path, format, settings, option)? {
            TableFormat::Flat(format) => Ok(Self { path, format, encoder: None }),
            _ => Err(Error::argument("predictions are saved only as CSV or Parquet")
                .with_remedy("end the name with `.csv` or `.parquet`")
                .at(settings.span(option))),
        }
    }

    /// All its `rows`. The table ends with any `kept` columns.
    pub fn write(self, rows: usize, page: &Page, kept: Option<&Features>, job: &Job) -> Result<Report> {
        write(self.path, job, |out| {
            let mut encoder =
                TableEncoder::start(out, self.format, &page(0..0), || column_types(rows, page, kept))?;
            encoder.append(out, rows, page, job)?;
            encoder.finish(out)
        })
    }

    /// As [`write`](Self::write), for one batch of its rows.
    pub fn append(
        &mut self,
        out: &mut dyn Write,
        rows: usize,
        page: &Page,
        kept: Option<&Features>,
        job: &Job,
    ) -> io::Result<()> {
        let header = page(0..0);
        let names: Vec<String> = header.columns().map(|(name, _)| name.into()).collect();
        // Later rows may have times of day.
        let with_times = |own| if let CellType::Day = own { CellType::DateAndTime } else { own };
        let types = || column_types(rows, page, kept).into_iter().map(with_times).collect();
        let (encoder, first_names) = match &mut self.encoder {
            Some(started) => started,
            none => none.insert((TableEncoder::start(out, self.format, &header, types)?, names.clone())),
        };
        if names != *first_names {
            let error = Error::data(
                "from row 1 on, the rows have ids that the earlier ones lack, or the other way round",
            );
            return Err(error.with_remedy("name the column with `id=`").into());
        }
        encoder.append(out, rows, page, job)
    }

    /// After the last batch.
    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.encoder.take().map_or(Ok(()), |(encoder, _)| encoder.finish(out))
    }
}

fn column_types(rows: usize, page: &Page, kept: Option<&Features>) -> Vec<CellType> {
    let of_kept =
        |kept: &Features| kept.data_columns().map(|column| CellType::of(&column, kept.rows())).collect();
    let (mut types, kept): (_, Vec<_>) = (types_of_cells(rows, page), kept.map(of_kept).unwrap_or_default());
    types.truncate(types.len() - kept.len());
    [types, kept].concat()
}

impl ModelFormat {
    /// A model saved with another format's extension would mislead, and might well overwrite its own training data.
    pub fn of(path: &Path, settings: &Settings) -> Result<Self> {
        match (settings.optional("format"), extension(path).as_str()) {
            (Some(format), _) => Ok(format),
            (None, "onnx") => Ok(Self::Onnx),
            (None, extension) if extensions::suits_model(extension) => Ok(Self::Limen),
            (None, extension) => Err(Error::argument(format!(
                "a model cannot be saved as `.{extension}`, which names another format"
            ))
            .with_remedy("end the name with `.limen` or `.onnx`, or give `format=libsvm`")),
        }
    }
}

/// The report on any file that was saved.
pub fn saved(path: &Path) -> Report {
    Report::new().with_value("path", path.to_string_lossy().into_owned())
}

impl TableFormat {
    fn of(path: &Path, format: Option<OutputFormat>, settings: &Settings, option: &str) -> Result<Self> {
        let extension = extension(path);
        let separator = if ["tsv", "tab"].contains(&extension.as_str()) { b'\t' } else { b',' };
        let unsuitable = |extension: &str| {
            let remedy = "end the name with `.csv` or `.parquet`, or for data also `.arff` or `.libsvm`; or keep the name and \
                          give `format=csv`";
            Error::argument(format!("a table cannot be saved as `.{extension}`"))
                .with_remedy(if option == "format" {
                    remedy
                } else {
                    "end the name with `.csv` or `.parquet`"
                })
                .at(settings.span(option))
        };
        let format = match format {
            Some(format) => format,
            None if extension == "arff" => OutputFormat::Arff,
            None if ["parquet", "pq"].contains(&extension.as_str()) => OutputFormat::Parquet,
            None if libsvm::EXTENSIONS.contains(&extension.as_str()) => OutputFormat::Libsvm,
            None if extensions::suits_table(&extension) => OutputFormat::Csv,
            None => return Err(unsuitable(&extension)),
        };
        match format {
            OutputFormat::Csv => {
                Ok(Self::Flat(FlatFormat::Delimited { separator, escapes: settings.get("escape")? }))
            }
            OutputFormat::Arff => Ok(Self::Arff),
            OutputFormat::Libsvm => Ok(Self::Libsvm),
            #[cfg(feature = "parquet")]
            OutputFormat::Parquet => Ok(Self::Flat(FlatFormat::Parquet)),
            #[cfg(not(feature = "parquet"))]
            OutputFormat::Parquet => Err(extensions::no_parquet()),
            OutputFormat::Limen => Err(unsuitable("limen")),
            OutputFormat::Onnx => Err(unsuitable("onnx")),
        }
    }
}

/// With gzip, if the name says so.
pub fn write(
    path: &Path,
    job: &Job,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Report> {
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
