//! Tomek links (Tomek, 1976): two rows of different classes, with no row strictly nearer to either.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rand_chacha::ChaCha8Rng;

use super::neighborhood::{Neighborhood, largest_class};
use super::removal::{REMOVE, Remove};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "tomek",
    summary: "Removes the majority end of each Tomek link: two rows that differ in class and are each other's nearest.",
    example: "standardize | smote | tomek(remove=all) | svm",
    options: &[REMOVE],
    role: Role::Sampler { build: |settings| Ok(Box::new(Tomek(Remove::of(settings)?))) },
};

struct Tomek(Remove);

impl Sampler for Tomek {
    fn resample(&self, set: &TrainingSet, _: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let is_end = link_ends(&neighborhood, &(0..set.rows()).collect::<Vec<_>>(), job)?;
        Ok(Resampling::keeping(set, |row| !(is_end[row] && self.0.allows(set, row))))
    }
}

/// Marks the ends of the links among `rows`.
///
/// Call a row's distance to its nearest its radius. A link is as long as the radii of both its ends, and one end is
/// outside the largest class. So of that class, only the rows at exactly another's radius need a search.
pub(super) fn link_ends(neighborhood: &Neighborhood, rows: &[usize], job: &Job) -> Result<Vec<bool>> {
    let (targets, largest) =
        (neighborhood.targets, largest_class(neighborhood.targets, rows.iter().copied()));
    let (majority, starts): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| targets[row] == largest);
    let index = neighborhood.distances.index(rows.to_vec(), starts.len(), job)?;

    // A single nearest neighbour is known at once. A row with tied ones is searched again, not stored, and just once
    // for all the duplicates of one class: neither memory nor time grows with the square of their number.
    let mut radii = vec![f64::NAN; targets.len()];
    let (mut pairs, mut tied, mut duplicates, mut firsts) =
        (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
    for (&row, two) in starts.iter().zip(index.nearest(&starts, 2, job)?.rows()) {
        radii[row] = two[0].distance;
        let first = match radii[row] {
            0.0 => *firsts.entry((row.min(two[0].row), targets[row])).or_insert(row),
            _ => row,
        };
        if first != row {
            duplicates.push((row, first));
        } else if two[0].distance < two[1].distance {
            pairs.push((row, two[0].row));
        } else {
            tied.push((row, radii[row]));
        }
    }
    let mark_links = |counts: &(dyn Fn(usize, usize) -> bool + Sync)| -> Result<Vec<bool>> {
        let marks: Vec<AtomicBool> = targets.iter().map(|_| false.into()).collect();
        let visit = |start: usize, end: usize| {
            if targets[start] != targets[end] && counts(start, end) {
                marks[start].store(true, Relaxed);
                marks[end].store(true, Relaxed);
            }
        };
        pairs.iter().for_each(|&(start, end)| visit(start, end));
        index.within(&tied, &visit, job)?;
        Ok(marks.into_iter().map(AtomicBool::into_inner).collect())
    };

    let is_reached = mark_links(&|_, _| true)?;
    let reached: Vec<usize> = majority.into_iter().filter(|&row| is_reached[row]).collect();
    for (&row, nearest) in reached.iter().zip(index.nearest(&reached, 1, job)?) {
        radii[row] = nearest.distance;
    }
    let mut is_end = mark_links(&|start, end| radii[start] == radii[end])?;
    duplicates.into_iter().for_each(|(row, first)| is_end[row] = is_end[first]);
    Ok(is_end)
}
