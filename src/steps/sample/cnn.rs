//! The condensed nearest neighbour rule (Hart, 1968): keeps a subset of rows with which 1-NN classifies all the others
//! correctly. Rows deep inside a large class never enter it.

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::neighborhood::Neighborhood;
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::compute::neighbors::Neighbor;
use crate::data::TrainingSet;
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "cnn",
    summary: "Condensed nearest neighbour: keeps the smallest class, and only those other rows that their nearest kept row would misclassify.",
    example: "standardize | cnn | svm",
    options: &[],
    role: Role::Sampler { build: |_| Ok(Box::new(Cnn)) },
};

struct Cnn;

impl Sampler for Cnn {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let neighborhood = Neighborhood::new(STEP.name, set, job)?;
        let mut condensed = CondensedSet::seeded(&neighborhood, set, random, job)?;
        while condensed.pass(job)? {}
        Ok(Resampling::keeping(set, |row| condensed.is_kept[row]))
    }
}

/// The rule is sequential, but rows go in blocks: a block is compared with all that was kept since its last turn in one
/// search, and only what it adds itself row by row.
pub(super) struct CondensedSet<'a> {
    neighborhood: &'a Neighborhood<'a>,
    pub is_kept: Vec<bool>,
    /// In the order that they came.
    pub rows: Vec<usize>,
    blocks: Vec<CandidateBlock>,
}

struct CandidateBlock {
    /// Rows outside the subset, in order, each with its nearest among the first `seen` kept rows.
    outside: Vec<(usize, Neighbor)>,
    seen: usize,
}

impl<'a> CondensedSet<'a> {
    /// The minority class, and one random row of each other.
    pub fn seeded(
        neighborhood: &'a Neighborhood,
        set: &TrainingSet,
        random: &mut ChaCha8Rng,
        job: &Job,
    ) -> Result<Self> {
        let (mut rows, mut is_kept) = (Vec::new(), vec![false; set.rows()]);
        for (class, members) in set.by_class().iter().enumerate() {
            match class == set.minority {
                true => rows.extend(members),
                false => rows.extend(members.choose(random)),
            }
        }
        rows.iter().for_each(|&row: &usize| is_kept[row] = true);
        let mut outside: Vec<_> =
            (0..is_kept.len()).filter(|&row| !is_kept[row]).map(|row| (row, Neighbor::NONE)).collect();
        neighborhood.distances.index(rows.clone(), outside.len(), job)?.improve(&mut outside, job)?;
        let blocks = outside.chunks(4 * is_kept.len().isqrt());
        let blocks =
            blocks.map(|block| CandidateBlock { outside: block.to_vec(), seen: rows.len() }).collect();
        Ok(Self { neighborhood, is_kept, rows, blocks })
    }

    /// In row order, keeps each row that 1-NN on the subset misclassifies. Returns whether there was any.
    pub fn pass(&mut self, job: &Job) -> Result<bool> {
        let (Neighborhood { distances, targets, .. }, before) = (self.neighborhood, self.rows.len());
        for CandidateBlock { outside, seen } in &mut self.blocks {
            distances.index(self.rows[*seen..].to_vec(), outside.len(), job)?.improve(outside, job)?;
            *seen = self.rows.len();
            for (row, nearest) in outside.iter_mut() {
                job.checkpoint()?;
                *nearest = distances.closest(*row, &self.rows[*seen..], *nearest);
                if targets[nearest.row] != targets[*row] {
                    self.rows.push(*row);
                    self.is_kept[*row] = true;
                }
            }
            outside.retain(|(row, _)| !self.is_kept[*row]);
        }
        Ok(self.rows.len() > before)
    }
}
