//! Verbs that read and write files.

use std::ops::Range;
use std::path::Path;

use super::Verb;
use crate::base::storage::{self, shown};
use crate::base::{Context, Effort, Error, ErrorKind, Result};
use crate::data::describe::{rows, summary_with};
use crate::data::{Data, io};
use crate::evaluate::Predictions;
use crate::model::{Model, file};
use crate::report::{Report, Table};

pub(super) const LOAD: Verb = Verb { name: "load", options: &io::OPTIONS };
pub(super) const SAVE: Verb = Verb::plain("save");
const LOAD_MODEL: Verb = Verb::plain("load");

/// Reads delimited text, such as CSV, or the sparse text of LIBSVM.
pub fn read_data(context: &mut Context, path: impl AsRef<Path>, options: &str) -> Result<(Data, Report)> {
    let path = path.as_ref();
    LOAD.make(context, options, Effort::Heavy(0.0), |settings, job| {
        let bytes = storage::read(path, job)?;
        if bytes.starts_with(file::MAGIC) {
            return Err(Error::new(ErrorKind::ModelFile, format!("{} is a model, not data", shown(path))));
        }
        let (data, how) = io::read(path, &bytes, settings, job).map_err(|error| error.within(shown(path)))?;
        let report = summary_with(&data, &[("read_as", how.into())]);
        Ok((data, report))
    })
}

/// Reads a model file, and reports the values of [`inspect`](crate::inspect).
pub fn read_model(context: &mut Context, path: impl AsRef<Path>, options: &str) -> Result<(Model, Report)> {
    let path = path.as_ref();
    LOAD_MODEL.make(context, options, Effort::Light, |_, job| {
        let model =
            file::decode(&storage::read(path, job)?, job).map_err(|error| error.within(shown(path)))?;
        let report = model.summary();
        Ok((model, report))
    })
}

/// Rebuilds a model from the contents of a model file.
pub fn model_from_bytes(context: &mut Context, bytes: &[u8]) -> Result<Model> {
    Ok(context.run(Effort::Light, |job| file::decode(bytes, job))?.0)
}

/// The contents of the model's file.
pub fn model_to_bytes(context: &mut Context, model: &Model) -> Result<Vec<u8>> {
    Ok(context.run(Effort::Light, |_| file::encode(model))?.0)
}

/// Writes a model file. If that fails, any old file at `path` is left whole.
pub fn save_model(
    context: &mut Context,
    model: &Model,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE.report(context, options, |_, _| {
        let bytes = file::encode(model)?;
        storage::write_atomically(path, |out| out.write_all(&bytes))?;
        Ok(saved(path))
    })
}

/// Writes data as CSV. If that fails, any old file at `path` is left whole.
pub fn save_data(
    context: &mut Context,
    data: &Data,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE.report(context, options, |_, job| {
        if data.sources.is_some() {
            job.warn("the file will not say that its rows were resampled, and figures from validating on it will leak");
        }
        save_table(path, data.rows(), |page| rows(data, page))
    })
}

/// Writes predictions as CSV. If that fails, any old file at `path` is left whole.
pub fn save_predictions(
    context: &mut Context,
    predictions: &Predictions,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    SAVE.report(context, options, |_, _| save_table(path, predictions.rows(), |page| predictions.table(page)))
}

fn save_table(path: &Path, rows: usize, page: impl Fn(Range<usize>) -> Table) -> Result<Report> {
    const OTHER_FORMATS: [&str; 7] = ["limen", "arff", "xlsx", "xls", "ods", "gz", "json"];
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if OTHER_FORMATS.iter().chain(&io::LIBSVM_EXTENSIONS).any(|other| *other == extension) {
        return Err(Error::argument(format!("a table is saved as CSV, which a `.{extension}` file is not"))
            .try_this("end the name with `.csv`"));
    }
    let separator = if extension == "tsv" { b'\t' } else { b',' };
    storage::write_atomically(path, |out| io::write_csv(out, separator, rows, page))?;
    Ok(saved(path))
}

fn saved(path: &Path) -> Report {
    Report::new().with_value("path", path.to_string_lossy().into_owned())
}
