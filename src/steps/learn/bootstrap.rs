//! The bootstrap samples of a forest's trees and a bag's members.

use std::ops::Range;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Poisson};

use crate::data::TrainingSet;

/// Each class is drawn by itself, so that no sample lacks a rare one. Groups are drawn whole, so that a row out of the bag
/// is new to its tree. A group of several classes counts towards its rarest.
pub struct BootstrapSampler<'a> {
    /// Group after group.
    rows: Vec<u32>,
    /// For each class, its groups among those `rows`, and how many to draw.
    strata: Vec<(Vec<Range<u32>>, f64)>,
    counts: Option<&'a [f64]>,
}

impl<'a> BootstrapSampler<'a> {
    /// If it is `balanced`, each class gets as many draws as the smallest.
    pub fn new(set: &'a TrainingSet, balanced: bool) -> Self {
        let (mut sizes, mut rows) = (vec![0; set.classes.count()], Vec::from_iter(0..set.rows() as u32));
        set.targets.iter().for_each(|&class| sizes[class] += 1);
        rows.sort_by_key(|&row| (set.group_ids[row as usize], sizes[set.targets[row as usize]]));
        let mut sampler =
            Self { rows, strata: vec![(Vec::new(), 0.0); sizes.len()], counts: set.counts.as_deref() };
        let mut start = 0;
        for group in sampler.rows.chunk_by(|&a, &b| set.group_ids[a as usize] == set.group_ids[b as usize]) {
            let (own, class) = (start..start + group.len() as u32, set.targets[group[0] as usize]);
            start = own.end;
            sampler.strata[class].1 += sampler.size(&own);
            sampler.strata[class].0.push(own);
        }
        sampler.strata.retain(|(groups, _)| !groups.is_empty());
        let smallest = sampler.strata.iter().map(|&(_, size)| size).fold(f64::INFINITY, f64::min);
        sampler.strata.iter_mut().filter(|_| balanced).for_each(|(_, draws)| *draws = smallest);
        sampler
    }

    /// A lone row with a count is so many independent rows.
    fn size(&self, group: &Range<u32>) -> f64 {
        self.counts
            .filter(|_| group.len() == 1)
            .map_or(1.0, |counts| counts[self.rows[group.start as usize] as usize])
    }

    /// Sets the number of `times` that each row is in one sample. For a row with a count, it is a mean.
    pub fn draw(&self, random: &mut ChaCha8Rng, times: &mut Vec<f64>) {
        times.clear();
        times.resize(self.rows.len(), 0.0);
        let mut by_group = Vec::new();
        for (groups, draws) in &self.strata {
            by_group.clear();
            by_group.resize(groups.len(), 0.0);
            let mut left = *draws as usize;
            if self.counts.is_some() {
                let rate = draws / groups.iter().map(|group| self.size(group)).sum::<f64>();
                for (times, size) in by_group.iter_mut().zip(groups.iter().map(|group| self.size(group))) {
                    *times = Poisson::new(rate * size).map_or(0.0, |poisson| poisson.sample(random)) / size;
                }
                left = usize::from(by_group.iter().all(|&times| times == 0.0));
            }
            (0..left).for_each(|_| by_group[random.random_range(0..groups.len() as u32) as usize] += 1.0);
            for (group, &own) in groups.iter().zip(&by_group) {
                self.rows[group.start as usize..group.end as usize]
                    .iter()
                    .for_each(|&row| times[row as usize] = own);
            }
        }
    }
}
