//! Verbs that import another tool's predictions.

use super::Verb;
use crate::base::wording::quoted;
use crate::base::{Context, Effort, Error, Job, Result};
use crate::data::{Categorical, Data, Labels, POSITIVE, RowWeights, WEIGHT_TYPE, WeightType, spelled_as};
use crate::evaluate::imported::{INVERT, ImportedOutput, THRESHOLD, import};
use crate::evaluate::{Predictions, RowMetadata};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub(super) const SCORES: Verb = Verb {
    name: "scores",
    options: &[
        Spec::new(
            "column",
            Kind::Feature,
            "a column's name: numbers are scores, larger meaning more positive, and a category is labels",
        ),
        THRESHOLD,
        INVERT,
    ],
};
const FROM_SCORES: Verb = Verb { name: "from_scores", options: &[POSITIVE, WEIGHT_TYPE, THRESHOLD, INVERT] };
const FROM_LABELS: Verb = Verb { name: "from_labels", options: &[POSITIVE, WEIGHT_TYPE, INVERT] };

/// Takes a column of the data as another tool's scores or labels. With only one feature, `column=` may be left out.
pub fn scores(context: &mut Context, data: &Data, options: &str) -> Result<(Predictions, Report)> {
    SCORES.make(context, options, Effort::SERIAL, |settings, job| {
        data.check_headroom(job)?;
        let truth = data.require_labels()?;
        let column = match settings.optional::<String>("column") {
            Some(name) => data.column(&name).map_err(|error| error.at(settings.span("column")))?,
            None if data.features() == 1 => data.features.data_column(0),
            None => {
                return Err(Error::argument("`scores` needs a column").with_remedy("name it with `column=`"));
            }
        };
        let has_labels = column.strings().is_some();
        let source = format!("the column {}", quoted(column.name));
        if let Some(span) = settings.span("threshold").filter(|_| has_labels) {
            return Err(Error::argument(format!("{source} holds labels, so it has no use for a threshold"))
                .with_remedy("leave it out")
                .at(span));
        }
        let output = match has_labels {
            false => ImportedOutput::Scores((0..data.rows()).map(|row| column.value(row)).collect()),
            true => ImportedOutput::Labels(spelled_as(
                column.to_categorical(data.rows()),
                &truth.column.levels,
                truth.rest.as_deref(),
                job,
            )),
        };
        import(output, &source, truth, RowMetadata::of(data, None), settings, job)
    })
}

/// Takes another tool's scores for two classes, larger meaning more positive. Each row's true class is a number in
/// `truth`, NaN if it is unknown. The options are `positive` and `weight_type`, and `threshold` and `invert` as in [`scores`].
pub fn from_scores(
    context: &mut Context,
    scores: &[f64],
    truth: &[f64],
    weights: Option<&[f64]>,
    options: &str,
) -> Result<(Predictions, Report)> {
    FROM_SCORES.make(context, options, Effort::Light, |settings, job| {
        let (truth, metadata) = rows_of(scores.len(), truth, weights, settings, job)?;
        import(ImportedOutput::Scores(scores.to_vec()), "`scores`", &truth, metadata, settings, job)
    })
}

/// As [`from_scores`], for a tool that gives only labels, of any number of classes.
pub fn from_labels(
    context: &mut Context,
    labels: &[f64],
    truth: &[f64],
    weights: Option<&[f64]>,
    options: &str,
) -> Result<(Predictions, Report)> {
    FROM_LABELS.make(context, options, Effort::Light, |settings, job| {
        let (truth, metadata) = rows_of(labels.len(), truth, weights, settings, job)?;
        let labels = Categorical::of_numbers("labels", labels.iter().copied());
        import(ImportedOutput::Labels(labels), "`labels`", &truth, metadata, settings, job)
    })
}

fn rows_of(
    rows: usize,
    truth: &[f64],
    weights: Option<&[f64]>,
    settings: &Settings,
    job: &Job,
) -> Result<(Labels, RowMetadata)> {
    for (name, length) in [("truth", truth.len()), ("weights", weights.map_or(rows, <[_]>::len))] {
        if length != rows {
            return Err(Error::argument(format!("`{name}` has {length} items for {rows} rows"))
                .with_remedy("give one for each row"));
        }
    }
    if truth.iter().all(|class| class.is_nan()) {
        return Err(Error::data("no row has a class in `truth`").with_remedy("give at least one"));
    }
    job.check_memory(40.0 * rows as f64, &format!("predictions of {rows} rows"))?;
    job.reserve_headroom(rows, 0)?;
    let mut row_weights = RowWeights::default();
    if let Some(weights) = weights {
        row_weights.set(WeightType::of(settings), "weights", weights.to_vec())?;
    }
    let metadata = RowMetadata::new(rows, row_weights);
    let (column, positive) =
        (Categorical::of_numbers("truth", truth.iter().copied()), settings.optional::<String>("positive"));
    let truth = Labels::new(column, positive.as_deref(), |row| metadata.count(row));
    Ok((truth.map_err(|error| error.at(settings.span("positive")))?, metadata))
}
