//! NearMiss-1 (Mani and Zhang, 2003): a large class keeps the rows that are nearest to the smallest class.

use rand_chacha::ChaCha8Rng;

use super::neighborhood::Neighborhood;
use super::undersample::{RATIO, large_classes};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::data::TrainingSet;
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "near_miss",
    summary: "Keeps the rows of each large class that are nearest to the smallest class.",
    example: "standardize | near_miss | logistic",
    options: &[
        RATIO,
        Spec::new(
            "k",
            Kind::at_least(1),
            "a row's distance is the mean to so many rows of the smallest class",
        )
        .or("3"),
    ],
    role: Role::Sampler {
        build: |settings| Ok(Box::new(NearMiss { ratio: settings.get("ratio")?, k: settings.get("k")? })),
    },
};

struct NearMiss {
    ratio: f64,
    k: usize,
}

impl Sampler for NearMiss {
    fn resample(&self, set: &TrainingSet, _: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        let ((large, size), minority) =
            (large_classes(STEP.name, self.ratio, set, job)?, set.by_class().swap_remove(set.minority));
        let (neighborhood, k) = (Neighborhood::new(STEP.name, set, job)?, self.k.min(minority.len()).max(1));
        let (index, mut is_kept) =
            (neighborhood.distances.index(minority, set.rows(), job)?, vec![true; set.rows()]);
        for rows in large {
            let nearest = index.nearest(&rows, k, job)?;
            let distances = nearest
                .rows()
                .into_iter()
                .map(|own| own.iter().map(|neighbor| neighbor.distance.sqrt()).sum::<f64>());
            let mut by_distance: Vec<(f64, usize)> = distances.zip(rows).collect();
            by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
            by_distance[size..].iter().for_each(|&(_, row)| is_kept[row] = false);
        }
        Ok(Resampling::keeping(set, |row| is_kept[row]))
    }
}
