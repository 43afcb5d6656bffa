//! The condensed nearest neighbour rule (Hart, 1968): keeps a store of rows by which 1-NN labels all the
//! others rightly. Rows deep inside a large class never enter it.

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
    summary: "Keeps the smallest class, and only those other rows that their nearest kept row would get wrong.",
    example: "standardize | cnn | svm",
    options: &[],
    role: Role::Sampler { build: |_| Ok(Box::new(Cnn)) },
};

struct Cnn;

impl Sampler for Cnn {
    fn draw(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let near = Neighborhood::new(STEP.name, set, job)?;
        let mut store = Store::seeded(&near, set, random, job)?;
        while store.pass(job)? {}
        Ok(Resampling::keeping(set, |row| store.holds[row]))
    }
}

/// The rule is sequential, but rows go in blocks: a block meets all that was stored since its last turn in
/// one search, and only what it adds itself row by row.
pub(super) struct Store<'a> {
    near: &'a Neighborhood<'a>,
    pub holds: Vec<bool>,
    /// In the order that they came.
    pub rows: Vec<usize>,
    blocks: Vec<Block>,
}

struct Block {
    /// Rows outside the store, in order, each with its nearest among the first `seen` stored rows.
    outside: Vec<(usize, Neighbor)>,
    seen: usize,
}

impl<'a> Store<'a> {
    /// The rare class, and one random row of each other.
    pub fn seeded(
        near: &'a Neighborhood,
        set: &TrainingSet,
        random: &mut ChaCha8Rng,
        job: &Job,
    ) -> Result<Self> {
        let (mut rows, mut holds) = (Vec::new(), vec![false; set.rows()]);
        for (class, members) in set.by_class().iter().enumerate() {
            match class == set.rare {
                true => rows.extend(members),
                false => rows.extend(members.choose(random)),
            }
        }
        rows.iter().for_each(|&row: &usize| holds[row] = true);
        let mut outside: Vec<_> =
            (0..holds.len()).filter(|&row| !holds[row]).map(|row| (row, Neighbor::NONE)).collect();
        near.metric.index(rows.clone(), outside.len(), job)?.improve(&mut outside, job)?;
        let blocks = outside.chunks(4 * holds.len().isqrt());
        let blocks = blocks.map(|block| Block { outside: block.to_vec(), seen: rows.len() }).collect();
        Ok(Self { near, holds, rows, blocks })
    }

    /// In row order, stores each row that 1-NN on the store gets wrong. Says whether there was any.
    pub fn pass(&mut self, job: &Job) -> Result<bool> {
        let (Neighborhood { metric, targets, .. }, before) = (self.near, self.rows.len());
        for Block { outside, seen } in &mut self.blocks {
            metric.index(self.rows[*seen..].to_vec(), outside.len(), job)?.improve(outside, job)?;
            *seen = self.rows.len();
            for (row, nearest) in outside.iter_mut() {
                job.checkpoint()?;
                *nearest = metric.closest(*row, &self.rows[*seen..], *nearest);
                if targets[nearest.row] != targets[*row] {
                    self.rows.push(*row);
                    self.holds[*row] = true;
                }
            }
            outside.retain(|(row, _)| !self.holds[*row]);
        }
        Ok(self.rows.len() > before)
    }
}
