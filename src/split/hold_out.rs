//! One split into training and test rows.

use rand_chacha::ChaCha8Rng;

use super::strata::Strata;
use crate::base::{Error, Job, Result};
use crate::data::{RowInfo, Split};

pub fn split(info: &RowInfo, fraction: f64, random: &mut ChaCha8Rng, job: &Job) -> Result<Split> {
    let strata = Strata::of(info);
    let part_of = if info.grouping.is_some() {
        strata.assign_groups(strata.groups(), &[1.0 - fraction, fraction], random)
    } else {
        let mut part_of = strata.unassigned();
        for (rows, tested) in strata.shuffled(random).iter().zip(test_sizes(&strata.rows, fraction)) {
            rows.iter().enumerate().for_each(|(at, &row)| part_of[row] = Some(usize::from(at < tested)));
        }
        part_of
    };
    for (part, name) in ["training", "test"].into_iter().enumerate() {
        if !part_of.contains(&Some(part)) {
            return Err(Error::data(format!("with `test={fraction}` the {name} part would be empty"))
                .with_remedy("use a fraction nearer 0.5, or more data"));
        }
        for rows in strata.rows.iter().filter(|rows| rows.iter().all(|&row| part_of[row] != Some(part))) {
            job.warn(format!("the {name} part has no row of the class {}", strata.class_of(rows)));
        }
    }
    let mut parts = strata.parts(&part_of, 2);
    Ok(Split { test: parts.swap_remove(1), train: parts.swap_remove(0) })
}

/// Each class's fraction, rounded by largest remainder so that the total is right. Training keeps a row of each.
fn test_sizes(strata: &[Vec<usize>], fraction: f64) -> Vec<usize> {
    let exact: Vec<f64> = strata.iter().map(|rows| rows.len() as f64 * fraction).collect();
    let mut sizes: Vec<usize> = exact.iter().map(|&rows| rows as usize).collect();
    let total = (strata.iter().map(Vec::len).sum::<usize>() as f64 * fraction).round() as usize;
    let mut order: Vec<usize> =
        (0..strata.len()).filter(|&class| sizes[class] + 1 < strata[class].len()).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    order.into_iter().take(total.saturating_sub(sizes.iter().sum())).for_each(|class| sizes[class] += 1);
    sizes
}
