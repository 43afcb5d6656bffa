//! Matching the true classes of some rows to those that a model knows.

use super::Predictions;
use crate::base::wording::{counted, listed};
use crate::base::{Error, Job, Result};
use crate::data::LevelIndex;

/// The confusion matrix has a cell for each pair of classes.
const MOST_CLASSES: usize = 2000;

/// A row that counts, and its true class.
pub type Case = (usize, usize);

fn no_truth() -> Error {
    Error::data("these predictions have no true classes to be judged by")
        .try_this("score data that has a label column")
}

/// The model's classes, then any that only the truth has; and at least one case.
pub fn match_truth<'a>(predictions: &'a Predictions, job: &Job) -> Result<(Vec<&'a str>, Vec<Case>)> {
    let truth = predictions.truth.as_ref().ok_or_else(no_truth)?;
    let known = &predictions.classes.names;
    let counting = || (0..predictions.rows()).filter(|&row| predictions.weights[row] > 0.0);
    let mut occurs = vec![false; truth.levels.len()];
    counting().filter_map(|row| truth.codes[row]).for_each(|code| occurs[code as usize] = true);
    let (index, mut names) = (LevelIndex::new(known), known.iter().map(String::as_str).collect::<Vec<_>>());
    let mut class_of = vec![0; occurs.len()];
    for (level, name) in truth.levels.iter().enumerate().filter(|(level, _)| occurs[*level]) {
        class_of[level] = index.find(name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        });
    }
    if names.len() > known.len() {
        let fault = format!(
            "the true classes include {}, which the model does not know",
            listed(&names[known.len()..])
        );
        if known.len() == 2 || names.len() > MOST_CLASSES {
            return Err(Error::data(fault).try_this(format!("its classes are {}", listed(known))));
        }
        job.warn(format!("{fault}; those rows count as wrong"));
    }
    let cases: Vec<Case> =
        counting().filter_map(|row| Some((row, class_of[truth.codes[row]? as usize]))).collect();
    match counting().count() - cases.len() {
        _ if cases.is_empty() => return Err(no_truth()),
        0 => {}
        unknown => job.warn(format!("the figures leave out {} with no true class", counted(unknown, "row"))),
    }
    Ok((names, cases))
}
