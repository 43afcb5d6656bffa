//! The warning for distances that a few unscaled columns dominate.

use crate::base::wording::listed;
use crate::base::{Job, Result};
use crate::compute::linalg::Moments;
use crate::data::{Column, TrainingSet};

/// For a step that measures distances between the training rows.
pub fn check(set: &TrainingSet, job: &Job) -> Result<()> {
    if !set.is_scaled {
        check_moments(set, &set.moments(job)?, job);
    }
    Ok(())
}

/// As [`check`], where the columns' moments are known.
pub fn check_moments(set: &TrainingSet, moments: &[Moments], job: &Job) {
    if !set.is_scaled {
        warn(&set.features.columns, moments, "put `standardize` earlier in the recipe", job);
    }
}

pub fn warn(columns: &[Column], moments: &[Moments], remedy: &str, job: &Job) {
    let mut wide = wide_columns(columns, moments);
    // In the table's order, so that the folds of a validation agree on the words.
    wide.sort_unstable();
    let (varies, decides) = match wide.len() {
        0 => return,
        1 => ("varies", "it decides"),
        _ => ("vary", "they decide"),
    };
    let names = listed(wide.into_iter().map(|at| &columns[at].name));
    job.warn(format!(
        "{names} {varies} so much more than the other columns that {decides} the distances; {remedy}"
    ));
}

/// The fewest columns, up to three and up to half, that hold 95% of the variance, if each has ten times the median
/// variance of the rest.
fn wide_columns(columns: &[Column], moments: &[Moments]) -> Vec<usize> {
    let is_indicator =
        |at: usize| !columns[at].is_number() || (moments[at].min, moments[at].max) == (0.0, 1.0);
    // The indicators of a category have a total variance under 1.
    let spread = |at: usize| moments[at].std_dev.min(if is_indicator(at) { 1.0 } else { f64::MAX });
    let mut order: Vec<usize> = (0..columns.len()).filter(|&at| moments[at].std_dev > 0.0).collect();
    order.sort_by(|&a, &b| spread(b).total_cmp(&spread(a)));
    let Some(widest) = order.first().map(|&at| spread(at)) else { return Vec::new() };
    let variance = |at: &usize| (spread(*at) / widest).powi(2);
    let total: f64 = order.iter().map(variance).sum();
    let holds_most = |count: &usize| order[..*count].iter().map(variance).sum::<f64>() >= 0.95 * total;
    let Some(count) = (1..=3.min(order.len() / 2)).find(holds_most) else { return Vec::new() };
    let (wide, rest) = order.split_at(count);
    // No scaling changes a category, so a rare level counts as a common one.
    let median = rest[(rest.len() - 1) / 2];
    let typical = if is_indicator(median) { 0.5 } else { spread(median) };
    let stands_out = |&at: &usize| !is_indicator(at) && spread(at) >= 10_f64.sqrt() * typical;
    if wide.iter().all(stands_out) { wide.to_vec() } else { Vec::new() }
}
