//! Shapley values of any model, estimated from random orders of its columns (Štrumbelj and Kononenko, 2014).
//!
//! Each background row is changed into the explained row one column at a time, and each column is credited with the
//! change in the score. Every explained row gets the same orders, so its values do not depend on the others.

use ndarray::Array2;
use rand::Rng;

use super::attribution::AttributionInput;
use crate::base::{Job, Result, Stream};
use crate::compute::trees::scramble;
use crate::pipeline::FittedPipeline;
use crate::steps::learn::{Classifier, PairOutputs};

/// The way from one background row to the explained row.
struct ColumnWalk {
    /// Each column that either stores, with its value at the start and at the end, and the step at which it changes.
    cells: Vec<(usize, [f64; 2], usize)>,
    /// The columns that differ, in the order in which they change.
    order: Vec<usize>,
}

pub fn sampled_shapley_values(
    pipeline: &FittedPipeline,
    input: AttributionInput,
    values: &mut Array2<f64>,
    job: &Job,
) -> Result<()> {
    const CELLS_AT_ONCE: usize = 1 << 19;
    let (seed, count) = (job.random(Stream::Orders).next_u64(), input.background.rows());
    job.map(values.rows_mut().into_iter().enumerate(), |(row, mut values)| {
        let walk = |start: usize| {
            let mut cells = Vec::new();
            input.features.row(row).for_each_pair(input.background.row(start), |column, end, start| {
                cells.push((column, [start, end], 0))
            });
            let differs = |&at: &usize| cells[at].1[0].total_cmp(&cells[at].1[1]).is_ne();
            let mut order: Vec<usize> = (0..cells.len()).filter(differs).collect();
            // Every second order is the reverse of the one before, which cancels much of the noise.
            let key = |column: usize| {
                scramble(scramble(seed.wrapping_add(start as u64 / 2)).wrapping_add(column as u64))
            };
            order.sort_by_cached_key(|&at| key(cells[at].0) ^ if start % 2 == 1 { u64::MAX } else { 0 });
            order.iter().enumerate().for_each(|(step, &at)| cells[at].2 = step + 1);
            ColumnWalk { order: order.iter().map(|&at| cells[at].0).collect(), cells }
        };
        let walks: Vec<ColumnWalk> = (0..count).map(walk).collect();
        let steps: Vec<(&ColumnWalk, usize)> =
            walks.iter().flat_map(|walk| (0..=walk.order.len()).map(move |step| (walk, step))).collect();
        let (width, mut before) = (walks.iter().map(|walk| walk.cells.len()).max().unwrap_or(0), 0.0);
        for steps in steps.chunks(CELLS_AT_ONCE.div_ceil(width.max(1))) {
            let rows = input.features.of_entries(steps.len(), width, job, |at| {
                let (walk, step) = steps[at];
                walk.cells
                    .iter()
                    .map(move |&(column, ends, changes)| (column, ends[usize::from(step >= changes)]))
            })?;
            let scores = pipeline
                .score(&rows, &vec![input.user_rows[row]; steps.len()], PairOutputs::Dropped, job)?
                .values;
            for (&(walk, step), &score) in steps.iter().zip(scores.column(input.outputs[row])) {
                if let Some(changed) = step.checked_sub(1) {
                    values[walk.order[changed]] += (score - before) / count as f64;
                }
                before = score;
            }
        }
        Ok(())
    })?;
    Ok(())
}
