//! The verb `predict`, for data in memory and for a file of any size.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::{KEEP, Verb, kept_columns};
use crate::base::storage::{is_same_file, shown};
use crate::base::{Context, Effort, Error, Job, Result};
use crate::data::{Data, UnseenValues};
use crate::evaluate::Predictions;
use crate::explain::Explainer;
use crate::io::save::{self, PredictionFile};
use crate::io::{Batches, ByteSource, load};
use crate::model::Model;
use crate::registry::STEPS;
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

const OPTIONS: [Spec; 4] = [
    KEEP,
    Spec::new(
        "reasons",
        Kind::Integer { min: 1, max: 100, or: &[] },
        "adds so many of the features that contribute most to each row's score, as `explain` gives them",
    ),
    Spec::new(
        "out",
        Kind::Path,
        "a CSV or Parquet file to save them in. With it, the data may be a file of any size, with the options of `load`",
    ),
    save::ESCAPE,
];

pub(super) const PREDICT: Verb = Verb { name: "predict", options: &OPTIONS };
const PREDICT_FILE: Verb = Verb { name: "predict", options: &Spec::join::<30>(&OPTIONS, &load::OPTIONS) };

/// Scores every row. Columns and levels are matched to the model's by name.
pub fn predict(
    context: &mut Context,
    model: &Model,
    data: &Data,
    options: &str,
) -> Result<(Predictions, Report)> {
    let settings = Settings::parse(PREDICT.name, PREDICT.options, options)?;
    let cost = data.rows() as f64 * model.cost_per_row() * if settings.has("reasons") { 1000.0 } else { 1.0 };
    let ((predictions, report), warnings) = context.run(Effort::Heavy(cost), |job| {
        let out = settings.optional::<String>("out");
        let file =
            out.as_ref().map(|out| PredictionFile::new(out.as_ref(), None, &settings, "out")).transpose()?;
        let model = &*model.covering(data, STEPS, job)?;
        let (predictions, unseen) = predictions_of(model, data, &settings, job)?;
        unseen.warn("the model", job);
        model.warn_of_far_columns(data, job)?;
        let mut report = Report::new().with_value("rows", data.rows());
        if let Some(file) = file {
            file.write(predictions.rows(), &|rows| predictions.table(rows), predictions.kept.as_ref(), job)?;
            report.put("path", out);
        }
        Ok((predictions, report))
    })?;
    Ok((predictions, report.with_warnings(warnings)))
}

fn predictions_of(
    model: &Model,
    data: &Data,
    settings: &Settings,
    job: &Job,
) -> Result<(Predictions, UnseenValues)> {
    data.check_headroom(job)?;
    let kept = kept_columns(data, settings, job)?;
    let (plain, unseen) = model.predict_with_unseen(data, job)?;
    let reasons =
        settings.optional("reasons").map(|count| Explainer::new(model, data, None, job)?.reasons(count, job));
    Ok((Predictions { kept, reasons: reasons.transpose()?, ..plain }, unseen))
}

/// Scores the rows of a file into the CSV or Parquet file `out=`, as [`read_data`](crate::read_data), [`predict`] and
/// [`save_predictions`](crate::save_predictions) would, and takes the options of the first two. Delimited text and
/// Parquet are read a batch at a time, so they may be of any size. If it fails, any old file `out=` is left intact.
pub fn predict_file(
    context: &mut Context,
    model: &Model,
    path: impl AsRef<Path>,
    options: &str,
) -> Result<Report> {
    let path = path.as_ref();
    PREDICT_FILE.report_with(context, options, Effort::Heavy(f64::MAX), |settings, job| {
        let out = output_for(path, settings)?;
        let file = PredictionFile::new(out.as_ref(), None, settings, "out")?;
        let mut scorer =
            BatchScorer { model, settings, file, rows: 0, unseen: BTreeSet::new(), has_warned: [false; 2] };
        let source = ByteSource::open(path, job)?;
        load::in_batches(path, &source, settings, scorer.max_rows(), |batches| {
            scorer.write_all(batches, out.as_ref(), job)
        })
        .map_err(|error| error.within(shown(path)))?;
        Ok(Report::new().with_value("rows", scorer.rows).with_value("path", out.as_str()))
    })
}

fn output_for(input: &Path, settings: &Settings) -> Result<String> {
    if let Some(option) = ["positive", "rest"].into_iter().find(|option| settings.has(option)) {
        return Err(Error::argument(format!(
            "`{option}` is for data to fit to, and the model has its own classes"
        ))
        .with_remedy("leave it out")
        .at(settings.span(option)));
    }
    match settings.optional::<String>("out") {
        None => Err(Error::argument("the scores of a file need a file to go to")
            .with_remedy("name it, as in `out=\"scores.csv\"`, or load the data first")),
        Some(out) if is_same_file(input, out.as_ref()) => {
            Err(Error::argument(format!("the scores would replace the data in {}", shown(input)))
                .with_remedy("give `out` another name")
                .at(settings.span("out")))
        }
        Some(out) => Ok(out),
    }
}

struct BatchScorer<'a> {
    model: &'a Model,
    settings: &'a Settings,
    file: PredictionFile<'a>,
    /// So far.
    rows: usize,
    /// The columns whose unseen levels it has warned of.
    unseen: BTreeSet<String>,
    /// Of the classes or the reasons, and of a column's range. One batch's warnings stand for all.
    has_warned: [bool; 2],
}

impl BatchScorer<'_> {
    /// Of a batch.
    fn max_rows(&self) -> usize {
        const CELLS: usize = 1 << 19;
        let reasons = self.settings.optional::<usize>("reasons").unwrap_or(0);
        CELLS.div_ceil(2 + 3 * self.model.pipeline.classes.count() + 2 * reasons)
    }

    /// Each batch is scored while the next is read.
    fn write_all(&mut self, batches: &mut Batches, out: &Path, job: &Job) -> Result<()> {
        save::write(out, job, |out| {
            let mut next = batches.next()?;
            while let Some(data) = next {
                // Only the reader knows how far the work has come.
                let score = || Ok(job.phase(0.0, |job| self.scored(&data, job)));
                let (bytes, read) = job.join(score, || Ok(batches.next()))?;
                out.write_all(&bytes.map_err(|error| batches.locate(error, self.rows))?)?;
                (self.rows, next) = (self.rows + data.rows(), read?);
            }
            self.file.finish(out)
        })
        .map(drop)
    }

    /// The bytes that a batch adds to the file.
    fn scored(&mut self, data: &Data, job: &Job) -> Result<Vec<u8>> {
        let model = &*self.model.covering(data, STEPS, job)?;
        let ((predictions, mut unseen), of_rows) =
            job.capture_warnings(|job| predictions_of(model, data, self.settings, job))?;
        let ((), of_ranges) = job.capture_warnings(|job| model.warn_of_far_columns(data, job))?;
        unseen.keep_new_columns(&mut self.unseen);
        unseen.warn("the model", job);
        for (warnings, has_warned) in [of_rows, of_ranges].into_iter().zip(&mut self.has_warned) {
            if !warnings.is_empty() && !std::mem::replace(has_warned, true) {
                warnings.into_iter().for_each(|warning| job.warn(warning));
            }
        }
        let (first, mut bytes) = (self.rows, Vec::new());
        let page = |rows: Range<usize>| predictions.table_after(first, rows);
        let written = self.file.append(&mut bytes, data.rows(), &page, predictions.kept.as_ref(), job);
        written.map_err(|cause| cause.downcast().unwrap_or_else(Error::internal))?;
        Ok(bytes)
    }
}
