//! SMOTE's interpolation, which its variants share. They differ only in their quotas.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::SyntheticRow;
use super::distance::row_distances;
use super::growth::ClassToGrow;
use crate::base::{Job, Result};
use crate::compute::neighbors::Neighbor;
use crate::data::{Features, TrainingSet, Unscaled};
use crate::syntax::options::{Kind, Spec};

pub const K: Spec = Spec::new("k", Kind::at_least(1), "how many neighbours a row may be joined to").or("5");

/// Joins rows to their `k` nearest neighbours in their own class.
pub struct Interpolator {
    step: &'static str,
    rows: Unscaled,
    k: usize,
}

impl Interpolator {
    /// The training set has no missing values.
    pub fn new(step: &'static str, set: &TrainingSet, k: usize) -> Self {
        Self { step, rows: set.before_scaling(), k }
    }

    /// Makes `quotas[i]` rows from the class's row i. Neighbours are sought only for sources.
    pub fn make(
        &self,
        ClassToGrow { name, rows, .. }: &ClassToGrow,
        quotas: &[usize],
        random: &mut ChaCha8Rng,
        out: &mut Vec<SyntheticRow>,
        job: &Job,
    ) -> Result<()> {
        let (step, class) = (self.step, self.rows.features.select(rows, job)?);
        let sources: Vec<usize> = (0..rows.len()).filter(|&source| quotas[source] > 0).collect();
        let neighbors = match self.k.min(rows.len() - 1) {
            0 => {
                job.warn(format!("`{step}` can only copy the class {name}, which has one row"));
                Array2::from_elem((1, 1), Neighbor { distance: 0.0, row: 0 })
            }
            k => {
                if k < self.k {
                    let size = rows.len();
                    job.warn(format!("`{step}` used k={k} for the class {name}, which has only {size} rows"));
                }
                let own = Unscaled { features: class.clone(), slopes: self.rows.slopes.clone() };
                let neighbors = row_distances(&own, job)?.nearest(&sources, k, job)?;
                if neighbors.iter().all(|neighbor| neighbor.distance == 0.0) {
                    job.warn(format!(
                        "`{step}` can only copy the class {name}, whose neighbours are identical"
                    ));
                }
                neighbors
            }
        };
        let categories = class.categories();
        for (&source, neighbors) in sources.iter().zip(neighbors.rows()) {
            job.checkpoint()?;
            let levels: Option<Arc<[f64]>> = (!categories.is_empty())
                .then(|| categories.iter().map(|&column| most_frequent(&class, column, neighbors)).collect());
            for _ in 0..quotas[source] {
                let partner = rows[neighbors[random.random_range(0..neighbors.len())].row];
                out.push(SyntheticRow {
                    source: rows[source],
                    partner,
                    fraction: random.random(),
                    levels: levels.clone(),
                });
            }
        }
        Ok(())
    }
}

/// The neighbours' most frequent level; on a tie, the nearest one's.
fn most_frequent(features: &Features, column: usize, neighbors: ArrayView1<Neighbor>) -> f64 {
    let mut votes = indexmap::IndexMap::new();
    for neighbor in neighbors {
        *votes.entry(features.row(neighbor.row).get(column).to_bits()).or_insert(0) += 1;
    }
    let winner = votes.into_iter().rev().max_by_key(|&(_, count)| count);
    winner.map_or(f64::NAN, |(level, _)| f64::from_bits(level))
}
