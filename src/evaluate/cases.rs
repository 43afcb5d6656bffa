//! Matching the true classes of some rows to those that a model knows.

use super::Predictions;
use crate::base::wording::{counted, listed};
use crate::base::{Error, Job, Result};
use crate::data::{Categorical, LevelIndex};

/// The confusion matrix has a cell for each pair of classes.
pub const MAX_CLASSES: usize = 2000;

/// The number of lines that is worth a thread.
pub const CHUNK_SIZE: usize = 1 << 16;

/// A prediction whose row has a true class and a weight above 0. It is compact, because evaluation is memory-bound.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct EvaluatedCase {
    line: u32,
    row: u32,
    truth: u16,
    label: u16,
}

impl EvaluatedCase {
    pub fn line(self) -> usize {
        self.line as usize
    }

    pub fn row(self) -> usize {
        self.row as usize
    }

    pub fn truth(self) -> usize {
        self.truth.into()
    }

    /// The predicted class, or 0 if there are no labels.
    pub fn label(self) -> usize {
        self.label.into()
    }

    pub fn is_wrong(self) -> bool {
        self.truth != self.label
    }
}

fn no_true_classes() -> Error {
    Error::data("these predictions have no true classes to be evaluated against")
        .with_remedy("score data that has a label column")
}

/// Returns the model's classes, followed by any that occur only as true classes, and the cases of each non-empty pass.
/// A `threshold` overrides the model's.
pub fn cases<'a>(
    predictions: &'a Predictions,
    threshold: Option<f64>,
    job: &Job,
) -> Result<(Vec<&'a str>, Vec<Vec<EvaluatedCase>>)> {
    let (metadata, lines) = (&*predictions.metadata, predictions.rows());
    if u32::try_from(lines.max(metadata.rows)).is_err() {
        return Err(Error::limit(format!("up to {} rows can be evaluated, and there are {lines}", u32::MAX)));
    }
    let truth = metadata.truth.as_ref().ok_or_else(no_true_classes)?;
    let (names, class_of) = match_truth(predictions, truth, job)?;
    let mut passes = Vec::new();
    for lines in predictions.passes() {
        let mut cases = job.zeroed::<EvaluatedCase>(lines.len(), 1, "evaluating these rows")?;
        let counts =
            job.map(cases.chunks_mut(CHUNK_SIZE).zip(lines.step_by(CHUNK_SIZE)), |(cases, start)| {
                let mut count = 0;
                for line in start..start + cases.len() {
                    let row = predictions.row(line);
                    let Some(code) = truth.codes[row].filter(|_| metadata.weight(row) > 0.0) else {
                        continue;
                    };
                    let label = predictions.label(line, threshold).unwrap_or_default() as u16;
                    cases[count] = EvaluatedCase {
                        line: line as u32,
                        row: row as u32,
                        truth: class_of[code as usize],
                        label,
                    };
                    count += 1;
                }
                Ok(count)
            })?;
        let mut kept = 0;
        for (start, count) in (0..).step_by(CHUNK_SIZE).zip(counts) {
            if kept < start {
                cases.copy_within(start..start + count, kept);
            }
            kept += count;
        }
        cases.truncate(kept);
        passes.extend((kept > 0).then_some(cases));
    }
    if passes.is_empty() { Err(no_true_classes()) } else { Ok((names, passes)) }
}

/// Returns all the class names, and the class of each level of `truth`.
fn match_truth<'a>(
    predictions: &'a Predictions,
    truth: &'a Categorical,
    job: &Job,
) -> Result<(Vec<&'a str>, Vec<u16>)> {
    let (mut occurs, mut unknown) = (vec![false; truth.levels.len()], 0);
    for (_, code) in truth.codes.iter().enumerate().filter(|&(row, _)| predictions.metadata.weight(row) > 0.0)
    {
        match *code {
            Some(code) => occurs[code as usize] = true,
            None => unknown += 1,
        }
    }
    let known = &predictions.classes.names;
    let (index, mut names) = (LevelIndex::new(known), known.iter().map(String::as_str).collect::<Vec<_>>());
    let mut class_of = vec![0; occurs.len()];
    for (level, name) in truth.levels.iter().enumerate().filter(|(level, _)| occurs[*level]) {
        class_of[level] = index.find(name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        }) as u16;
    }
    if names.len() > known.len() {
        let problem = format!(
            "the true classes include {}, which the model does not know",
            listed(&names[known.len()..])
        );
        if known.len() > 2 && names.len() > MAX_CLASSES {
            return Err(
                Error::limit(problem).with_remedy(format!("up to {MAX_CLASSES} classes can be evaluated"))
            );
        }
        if known.len() == 2 {
            return Err(Error::data(problem).with_remedy(format!("its classes are {}", listed(known))));
        }
        job.warn(format!("{problem}; those rows count as wrong"));
    }
    if unknown > 0 {
        job.warn(format!("the metrics leave out {} with no true class", counted(unknown, "row")));
    }
    Ok((names, class_of))
}
