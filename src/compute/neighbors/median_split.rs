//! Puts rows in the order of a k-d tree's leaves, by splitting them recursively near the median of the widest feature.

use super::distance::NARROW;
use crate::base::{Job, Result};

/// The children of a node, and the rows of a leaf.
pub const FANOUT: usize = 16;

/// Rows in a chunk of work that is worth a thread.
const CHUNK: usize = 1024;

/// A row's value in the feature that is being split, and its position.
type SplitKey = (f64, usize);

/// `values` has the rows one after another, and `scales` has each feature's.
pub fn leaf_order(values: &[f64], scales: &[f64], job: &Job) -> Result<Vec<usize>> {
    let mut order: Vec<SplitKey> = (0..values.len() / scales.len()).map(|at| (0.0, at)).collect();
    let mut parts = vec![&mut order[..]];
    while parts.first().is_some_and(|largest| largest.len() > CHUNK) {
        parts = job.map(parts, |part| Ok(split(part, values, scales)))?.into_iter().flatten().collect();
    }
    job.map(parts, |part| {
        let mut parts = vec![part];
        while let Some(part) = parts.pop() {
            parts.extend(split(part, values, scales).into_iter().filter(|half| half.len() > FANOUT));
        }
        Ok(())
    })?;
    Ok(order.into_iter().map(|(_, at)| at).collect())
}

/// The first half is a power of two long, so every node's rows are one part.
fn split<'a>(part: &'a mut [SplitKey], values: &[f64], scales: &[f64]) -> [&'a mut [SplitKey]; 2] {
    if part.len() <= FANOUT {
        return [part, &mut []];
    }
    let (feature, middle) = (widest(part, values, scales), part.len().next_power_of_two() / 2);
    part.iter_mut().for_each(|(value, at)| *value = values[*at * scales.len() + feature]);
    part.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    part.split_at_mut(middle).into()
}

/// The widest feature, by the mean difference within a sample of pairs, which one outlier seldom affects.
fn widest(part: &[SplitKey], values: &[f64], scales: &[f64]) -> usize {
    const PAIRS: usize = 32;
    let row = |(_, at): &SplitKey| &values[at * scales.len()..][..scales.len()];
    let mut spreads = [0.0; NARROW];
    for (a, b) in part.iter().zip(&part[part.len() / 2..]).step_by((part.len() / (2 * PAIRS)).max(1)) {
        for (spread, (x, y)) in spreads.iter_mut().zip(row(a).iter().zip(row(b))) {
            *spread += (x - y).abs();
        }
    }
    let scaled = |feature: usize| spreads[feature] * scales[feature];
    (0..scales.len()).max_by(|&a, &b| scaled(a).total_cmp(&scaled(b))).unwrap_or_default()
}
