//! Verbs that read and write files.

use std::path::Path;

use super::Verb;
use crate::base::storage::{self, shown};
use crate::base::{Context, Effort, Error, ErrorKind, Job, Result};
use crate::data::Data;
use crate::data::describe::summary_with;
use crate::evaluate::Predictions;
use crate::interchange::libsvm::{self, LibsvmModel};
use crate::interchange::onnx;
use crate::io::save::{ModelFormat, PredictionFile};
use crate::io::{ByteSource, load, save};
use crate::model::{Model, file};
use crate::persist::{self, MAGIC};
use crate::registry::STEPS;
use crate::report::Report;
use crate::syntax::options::Settings;

pub(super) const LOAD: Verb = Verb { name: "load", options: &load::OPTIONS };
pub(super) const SAVE: Verb = Verb { name: "save", options: &save::OPTIONS };
const LOAD_MODEL: Verb = Verb::plain("load");
const SAVE_MODEL: Verb = Verb { name: "save", options: &save::MODEL_OPTIONS };

/// Reads CSV or other delimited text, ARFF, KEEL or LIBSVM text, any of them in gzip, Parquet, or a sheet of a
/// workbook.
pub fn read_data(context: &mut Context, path: impl AsRef<Path>, options: &str) -> Result<(Data, Report)> {
    let path = path.as_ref();
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    LOAD.make(context, options, Effort::Heavy(length as f64), |settings, job| {
        load_data(path, &ByteSource::open(path, job)?, settings)
    })
}

/// As [`read_data`], for the contents of a file called `name`.
pub fn data_from_bytes(
    context: &mut Context,
    name: &str,
    bytes: &[u8],
    options: &str,
) -> Result<(Data, Report)> {
    LOAD.make(context, options, Effort::Heavy(bytes.len() as f64), |settings, job| {
        load_data(Path::new(name), &ByteSource::of_bytes(bytes.into(), job)?, settings)
    })
}

fn load_data(path: &Path, source: &ByteSource, settings: &Settings) -> Result<(Data, Report)> {
    if source.head.starts_with(MAGIC) || (libsvm::is_model(&source.head) && !settings.has("format")) {
        return Err(Error::new(ErrorKind::ModelFile, format!("{} is a model, not data", shown(path))));
    }
    let (data, read_as) = load::read(path, source, settings).map_err(|error| error.within(shown(path)))?;
    let report = summary_with(&data, &[("read_as", read_as.into())], source.job)?;
    Ok((data, report))
}

/// Reads a model file of limen, LIBSVM or LIBLINEAR, and reports the values of [`inspect`](crate::inspect).
pub fn read_model(context: &mut Context, path: impl AsRef<Path>, options: &str) -> Result<(Model, Report)> {
    let path = path.as_ref();
    LOAD_MODEL.make(context, options, Effort::SERIAL, |_, job| {
        let model = model_of(&storage::read(path, job)?, job).map_err(|error| error.within(shown(path)))?;
        let report = model.summary();
        Ok((model, report))
    })
}

/// Rebuilds a model from the contents of a model file.
pub fn model_from_bytes(context: &mut Context, bytes: &[u8]) -> Result<Model> {
    Ok(context.run(Effort::SERIAL, |job| model_of(bytes, job))?.0)
}

fn model_of(bytes: &[u8], job: &Job) -> Result<Model> {
    let source = ByteSource::of_bytes(bytes.into(), job)?;
    let saved = if libsvm::is_model(&source.head) { libsvm::read(&source) } else { persist::decode(bytes) };
    file::restore(saved?, STEPS, job)
}

/// The contents of the model's file.
pub fn model_to_bytes(context: &mut Context, model: &Model) -> Result<Vec<u8>> {
    Ok(context.run(Effort::Light, |_| file::encode(model))?.0)
}

/// Writes a model file, or the model as ONNX or for LIBSVM. If that fails, any old file at `path` is left intact.
pub fn save_model(
    context: &mut Context,
    model: &Model,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE_MODEL.report_with(context, options, Effort::SERIAL, |settings, job| {
        let bytes = match ModelFormat::of(path, settings)? {
            ModelFormat::Limen => file::encode(model)?,
            ModelFormat::Onnx => onnx::encode(model, job)?,
            ModelFormat::Libsvm => {
                let converted = LibsvmModel::new(model, job)?;
                storage::write_atomically(path, job, |out| converted.write(out, job))?;
                return Ok(converted.add_legend(save::saved(path)));
            }
        };
        storage::write_atomically(path, job, |out| out.write_all(&bytes))?;
        Ok(save::saved(path))
    })
}

/// Writes data as CSV, Parquet, ARFF or LIBSVM text. If that fails, any old file at `path` is left intact.
pub fn save_data(
    context: &mut Context,
    data: &Data,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE.report_with(context, options, Effort::SERIAL, |settings, job| save::data(path, data, settings, job))
}

/// Writes predictions as CSV or Parquet. If that fails, any old file at `path` is left intact.
pub fn save_predictions(
    context: &mut Context,
    predictions: &Predictions,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE.report_with(context, options, Effort::SERIAL, |settings, job| {
        let file = PredictionFile::new(path, settings.optional("format"), settings, "format")?;
        file.write(predictions.rows(), &|rows| predictions.table(rows), predictions.kept.as_ref(), job)
    })
}
