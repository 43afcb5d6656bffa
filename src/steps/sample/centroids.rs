//! Undersampling by cluster centroids: a large class is replaced by the centres of its k-means clusters.

use rand_chacha::ChaCha8Rng;

use super::undersample::{RATIO, large_classes};
use super::{Resampling, Sampler};
use crate::base::{Job, Result};
use crate::compute::linalg::{Centre, moments};
use crate::compute::{kmeans, nearest_centres};
use crate::data::{TrainingSet, pick};
use crate::steps::{Role, Step, wide_columns};

pub const STEP: Step = Step {
    name: "centroids",
    summary: "Replaces each large class by the centres of its k-means clusters.",
    example: "standardize | centroids | svm",
    options: &[RATIO],
    role: Role::Sampler {
        build: |settings| Ok(Box::new(ClusterCentroids { ratio: settings.get("ratio")? })),
    },
};

struct ClusterCentroids {
    ratio: f64,
}

impl Sampler for ClusterCentroids {
    fn resample(&self, set: &TrainingSet, random: &mut ChaCha8Rng, job: &Job) -> Result<Resampling> {
        set.require_finite(STEP.name, job)?;
        wide_columns::check_moments(set, &set.moments(job)?, job);
        let (large, size) = large_classes(STEP.name, self.ratio, set, job)?;
        let (mut is_kept, mut clusters) = (vec![true; set.rows()], Vec::new());
        for rows in large {
            let (features, weights) =
                (set.features.select(&rows, job)?.encoded_compactly(job)?, pick(&set.weights, &rows));
            let matrix = features.matrix();
            job.check_memory(32.0 * size as f64 * matrix.width() as f64, "the centres of `centroids`")?;
            let origin = Centre::of(&moments(matrix, &weights, job)?, matrix.is_thin());
            let centres = kmeans(matrix, &weights, &origin, size, random, job)?;
            let mut members = vec![Vec::new(); size];
            nearest_centres(matrix, &centres, &origin, job)?
                .into_iter()
                .enumerate()
                .for_each(|(at, cluster)| members[cluster].push(at));
            rows.iter().for_each(|&row| is_kept[row] = false);
            // Where rows coincide, some clusters are empty.
            for (cluster, mut members) in
                members.into_iter().enumerate().filter(|(_, members)| !members.is_empty())
            {
                let distance = |at: usize| matrix.row(at).squared_distance(centres.row(cluster), 1.0);
                members.sort_by_cached_key(|&at| distance(at).to_bits());
                is_kept[rows[members[0]]] = true;
                clusters.push(pick(&rows, &members));
            }
        }
        clusters.retain(|rows| rows.len() > 1);
        clusters.sort_unstable();
        Ok(Resampling { clusters, ..Resampling::keeping(set, |row| is_kept[row]) })
    }
}
