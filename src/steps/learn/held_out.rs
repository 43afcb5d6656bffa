//! The inner folds of a learner that validates itself, and the metrics of its held-out scores.

use ndarray::Array2;

use crate::base::{Job, Result, Stream};
use crate::compute::odds::log_probability;
use crate::data::{Split, TrainingSet};

const FOLDS: usize = 5;

/// Inner folds whose training rows have every class. They may be none. Of a large set, only as many are used as hold out
/// plenty of rows of each class: the last ones, which with a time are the latest.
pub fn held_out_splits(set: &TrainingSet, job: &Job) -> Result<Vec<Split>> {
    const ENOUGH_OF_A_CLASS: usize = 2000;
    const ENOUGH_ROWS: usize = 100_000;
    let (all, random) = (Vec::from_iter(0..set.rows()), &mut job.random(Stream::Folds(0)));
    let (splits, _) =
        job.capture_warnings(|job| set.splitter.inner(FOLDS).splits(&set.row_info(&all), random, job))?;
    let sizes = |rows: &[usize]| {
        let mut sizes = vec![0; set.classes.count()];
        rows.iter().for_each(|&row| sizes[set.targets[row]] += 1);
        sizes
    };
    let (mut chosen, mut tested) = (Vec::new(), Vec::new());
    for mut split in (0..splits.count()).rev().map(|fold| splits.get(fold)) {
        let smallest = sizes(&tested).into_iter().min().unwrap_or_default();
        if smallest >= ENOUGH_OF_A_CLASS
            || (tested.len() >= ENOUGH_ROWS && 10 * smallest >= ENOUGH_OF_A_CLASS)
        {
            break;
        }
        // A synthetic row lies between training rows, so it would be easier than a new one.
        split.test.retain(|&row| set.origins[row].neighbor().is_none());
        if !split.test.is_empty() && !sizes(&split.train).contains(&0) {
            tested.extend(&split.test);
            chosen.push(split);
        }
    }
    Ok(chosen)
}

/// The AUC, which needs two classes, and the log loss of the rows whose log odds are not NaN. None if they are of one class.
pub fn held_out_metrics(scores: &Array2<f64>, set: &TrainingSet) -> Option<[f64; 2]> {
    let mut rows: Vec<usize> = (0..set.rows()).filter(|&row| !scores[[row, 0]].is_nan()).collect();
    rows.iter().find(|&&row| set.targets[row] != set.targets[rows[0]])?;
    let log_odds = |row: usize| match (scores.ncols(), set.targets[row]) {
        (1, 0) => -scores[[row, 0]],
        (1, _) => scores[[row, 0]],
        (_, class) => scores[[row, class]],
    };
    let weight = |rows: &[usize], class: Option<usize>| -> f64 {
        rows.iter()
            .filter(|&&row| class.is_none_or(|class| set.targets[row] == class))
            .map(|&row| set.weights[row])
            .sum()
    };
    let log_loss = -rows.iter().map(|&row| set.weights[row] * log_probability(log_odds(row))).sum::<f64>()
        / weight(&rows, None);
    if scores.ncols() > 1 {
        return Some([f64::NAN, log_loss]);
    }
    rows.sort_unstable_by(|&a, &b| scores[[a, 0]].total_cmp(&scores[[b, 0]]));
    let (mut below, mut pairs) = (0.0, 0.0);
    for ties in rows.chunk_by(|&a, &b| scores[[a, 0]] == scores[[b, 0]]) {
        pairs += weight(ties, Some(1)) * (below + weight(ties, Some(0)) / 2.0);
        below += weight(ties, Some(0));
    }
    Some([pairs / below / weight(&rows, Some(1)), log_loss])
}
