//! The classes of a row's nearest neighbours.

use ndarray::{Array2, ArrayView1};

use super::distance::row_distances;
use crate::base::{Job, Result};
use crate::compute::neighbors::{Distance, Neighbor};
use crate::data::TrainingSet;
use crate::steps::wide_columns;

/// The class that most of `rows` have.
pub fn largest_class(targets: &[usize], rows: impl Iterator<Item = usize>) -> usize {
    let mut sizes = vec![0; targets.iter().max().map_or(0, |last| last + 1)];
    rows.for_each(|row| sizes[targets[row]] += 1);
    (0..sizes.len()).max_by_key(|&class| sizes[class]).unwrap_or_default()
}

pub struct Neighborhood<'a> {
    step: &'static str,
    pub targets: &'a [usize],
    pub distances: Distance,
}

impl<'a> Neighborhood<'a> {
    pub fn new(step: &'static str, set: &'a TrainingSet, job: &Job) -> Result<Self> {
        set.require_finite(step, job)?;
        wide_columns::check(set, job)?;
        Self::unchecked(step, set, job)
    }

    /// For rows that are finite, and whose scales the caller has warned of.
    pub fn unchecked(step: &'static str, set: &'a TrainingSet, job: &Job) -> Result<Self> {
        Ok(Self { step, targets: &set.targets, distances: row_distances(&set.before_scaling(), job)? })
    }

    /// The value of `option`, a number of neighbours, or else all the other rows with a warning.
    pub fn clamp_neighbors(&self, option: &str, wanted: usize, job: &Job) -> usize {
        let (step, rows) = (self.step, self.targets.len());
        if wanted >= rows {
            job.warn(format!("`{step}` used {option}={}, as there are only {rows} rows", rows - 1));
        }
        wanted.min(rows - 1)
    }

    /// Each query's `k` neighbours. A list with `enough` of the query's own class may be inexact, but then the
    /// exact one has enough too. That spares most of the search for the rows of the largest class.
    pub fn lists(&self, queries: &[usize], k: usize, enough: usize, job: &Job) -> Result<Array2<Neighbor>> {
        let largest = largest_class(self.targets, 0..self.targets.len());
        let majority: Vec<bool> = self.targets.iter().map(|&class| class == largest).collect();
        self.distances.nearest_until(queries, k, &majority, enough, job)
    }

    /// How many of a row's `neighbors` are of other classes.
    pub fn other_class_count(&self, row: usize, neighbors: ArrayView1<Neighbor>) -> usize {
        neighbors.iter().filter(|neighbor| self.targets[neighbor.row] != self.targets[row]).count()
    }

    /// For each query, how many of its `k` neighbours are of other classes.
    pub fn other_class_counts(&self, queries: &[usize], k: usize, job: &Job) -> Result<Vec<usize>> {
        let lists = self.distances.nearest(queries, k, job)?;
        Ok(queries.iter().zip(lists.rows()).map(|(&row, list)| self.other_class_count(row, list)).collect())
    }

    /// Calls `visit` with each query that some other class outvotes among its `k` neighbours, and with those.
    pub fn misclassified(
        &self,
        queries: &[usize],
        k: usize,
        mut visit: impl FnMut(usize, ArrayView1<Neighbor>),
        job: &Job,
    ) -> Result<()> {
        let k = self.clamp_neighbors("k", k, job);
        for (&row, list) in queries.iter().zip(self.lists(queries, k, k.div_ceil(2), job)?.rows()) {
            let own = k - self.other_class_count(row, list);
            if 2 * own < k {
                let mut votes: Vec<usize> = list.iter().map(|neighbor| self.targets[neighbor.row]).collect();
                votes.sort_unstable();
                if votes.chunk_by(PartialEq::eq).any(|class| class.len() > own) {
                    visit(row, list);
                }
            }
        }
        Ok(())
    }
}
