//! Another tool's scores or labels, as predictions.

use ndarray::Array2;

use super::cases::MAX_CLASSES;
use super::{LabelSource, Predictions, RowMetadata, Scores};
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Categorical, Classes, Labels, LevelIndex};
use crate::report::Report;
use crate::syntax::options::{Kind, Settings, Spec};

pub const THRESHOLD: Spec = Spec::new(
    "threshold",
    Kind::Number,
    "the score, after any inversion, from which a row is labelled positive; without it there are no labels",
);
pub const INVERT: Spec =
    Spec::new("invert", Kind::BOOLEAN, "negates the scores, or swaps two labels").or("false");

/// What the tool predicted for each row.
pub enum ImportedOutput {
    Scores(Vec<f64>),
    Labels(Categorical),
}

/// `source` is how messages name the `output`. The `metadata` has no true classes yet.
pub fn import(
    output: ImportedOutput,
    source: &str,
    truth: &Labels,
    metadata: RowMetadata,
    settings: &Settings,
    job: &Job,
) -> Result<(Predictions, Report)> {
    let weighted_rows = || (0..metadata.rows).filter(|&row| metadata.weight(row) > 0.0);
    let (unusable, predicted) = match &output {
        ImportedOutput::Scores(scores) => (weighted_rows().find(|&row| !scores[row].is_finite()), Vec::new()),
        ImportedOutput::Labels(labels) => {
            (weighted_rows().find(|&row| labels.codes[row].is_none()), labels.levels_in(weighted_rows()))
        }
    };
    if let Some(row) = unusable {
        let is_infinite = matches!(&output, ImportedOutput::Scores(scores) if scores[row].is_infinite());
        let problem = if is_infinite { "an infinite score" } else { "a missing value (NaN)" };
        return Err(Error::data(format!("{source} has {problem} in row {}", row + 1))
            .with_remedy("correct it, remove the row, or give it weight 0"));
    }
    let classes = classes(truth, &metadata, &predicted, source, job)?;
    let mut report =
        Report::new().with_value("rows", metadata.rows).with_value("positive", classes.positive_name());
    let (scores, labelling) = match output {
        ImportedOutput::Scores(scores) => read_scores(scores, &classes, source, settings, &mut report, job)?,
        ImportedOutput::Labels(labels) => read_labels(&labels, &classes, settings)?,
    };
    let metadata = RowMetadata { truth: Some(truth.column.clone()), ..metadata };
    let plain = Predictions::new(metadata.into(), classes, Scores::plain(scores), labelling);
    Ok((Predictions { is_imported: true, ..plain }, report))
}

/// The true classes, with any that are only `predicted`. If there is just one class, a second is added.
fn classes(
    truth: &Labels,
    metadata: &RowMetadata,
    predicted: &[&str],
    source: &str,
    job: &Job,
) -> Result<Classes> {
    let known = truth.classes_with(&[], |row| metadata.count(row));
    let index = LevelIndex::new(&known.names);
    let mut others: Vec<&str> =
        predicted.iter().copied().filter(|label| index.find(label).is_none()).collect();
    if known.count() == 0 {
        return Err(Error::data(format!("no row has a class in {}", quoted(&truth.column.name)))
            .with_remedy("check `label=`"));
    }
    if known.count() + others.len() > MAX_CLASSES {
        let found = known.count() + others.len();
        return Err(Error::limit(format!(
            "up to {MAX_CLASSES} classes can be evaluated, and there are {found}"
        ))
        .with_remedy("check `label=` and `column=`"));
    }
    if !others.is_empty() {
        let problem = format!("{source} has {}, which is not the true class of any row", listed(&others));
        if known.count() == 2 || (known.count() > 2 && others.len() == predicted.len()) {
            return Err(Error::data(problem)
                .with_remedy(format!("spell the labels as the classes are: {}", listed(&known.names))));
        }
        job.warn(format!("{problem}; those rows count as wrong"));
    } else if let [only] = &known.names[..] {
        let partner = truth.other_class_name(only);
        if truth.classes_with(&[partner], |row| metadata.count(row)).positive_name() == Some(partner)
            && truth.positive.is_none()
        {
            job.warn(format!(
                "{} is the only class, and is taken as negative; if it is not, give `positive=`",
                quoted(only)
            ));
        }
        others.push(partner);
    }
    Ok(truth.classes_with(&others, |row| metadata.count(row)))
}

fn read_scores(
    mut scores: Vec<f64>,
    classes: &Classes,
    source: &str,
    settings: &Settings,
    report: &mut Report,
    job: &Job,
) -> Result<(Array2<f64>, LabelSource)> {
    classes.require_two(&format!("reading {source} as scores")).map_err(|error| {
        error
            .with_remedy("if its numbers are labels, make it a category, as `categorical=` does when loading")
    })?;
    let (invert, threshold): (bool, Option<f64>) = (settings.get("invert")?, settings.optional("threshold"));
    if invert {
        scores.iter_mut().for_each(|score| *score = 0.0 - *score);
    }
    if let Some(threshold) = threshold {
        let (side, cutoff) = if invert { ("at most", 0.0 - threshold) } else { ("at least", threshold) };
        report.put("flags", format!("rows whose value is {side} {}", format_number(cutoff)));
        let separates = |cutoff: f64| {
            scores.iter().any(|&score| score < cutoff) && scores.iter().any(|&score| score >= cutoff)
        };
        if invert && !separates(threshold) && separates(-threshold) {
            let (given, meant) = (format_number(threshold), format_number(-threshold));
            job.warn(format!(
                "the threshold applies to the negated scores, so it gives every row one label; \
                 to predict positive for values up to {given}, use `threshold={meant}`"
            ));
        }
    }
    let scores = Array2::from_shape_vec((scores.len(), 1), scores).map_err(Error::internal)?;
    Ok((scores, threshold.map_or(LabelSource::Absent, |threshold| LabelSource::Thresholds(vec![threshold]))))
}

fn read_labels(
    labels: &Categorical,
    classes: &Classes,
    settings: &Settings,
) -> Result<(Array2<f64>, LabelSource)> {
    let invert = settings.get("invert")?;
    if invert {
        classes.require_two("`invert`").map_err(|error| error.at(settings.span("invert")))?;
    }
    let index = LevelIndex::new(&classes.names);
    let class_of: Vec<_> =
        labels.levels.iter().map(|level| Some(index.find(level)? as u32 ^ u32::from(invert))).collect();
    let given = labels.codes.iter().map(|&code| class_of[code? as usize]).collect();
    Ok((Array2::zeros((labels.codes.len(), 0)), LabelSource::Given(given)))
}
