//! Weighted k-means: the seeding of k-means++ (Arthur and Vassilvitskii, 2007), then Lloyd's algorithm.

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::kernel::{Kernel, KernelExpansion, KernelSpace, Term};
use super::linalg::{Centre, Rows};
use crate::base::{Job, Result};

/// Lloyd's algorithm stops when no row changes cluster, or after this many iterations: centres for RBF features need
/// not converge fully.
const MAX_ITERATIONS: usize = 30;

/// `count` centres for the rows of `matrix`, which lie around `origin`. If there are fewer distinct rows,
/// some centres coincide.
pub fn kmeans(
    matrix: &Rows,
    weights: &[f64],
    origin: &Centre,
    count: usize,
    random: &mut ChaCha8Rng,
    job: &Job,
) -> Result<Rows> {
    let seeds = seeds(matrix, weights, count, random, job)?;
    let mut centres =
        Array2::from_shape_fn((count, matrix.width()), |(at, column)| matrix.row(seeds[at]).get(column));
    let mut assignments = Vec::new();
    for _ in 0..MAX_ITERATIONS {
        let nearest = nearest_centres(matrix, &centres.clone().into(), origin, job)?;
        if nearest == assignments {
            break;
        }
        assignments = nearest;
        let (mut sums, mut totals) = (Array2::<f64>::zeros(centres.dim()), vec![0.0; count]);
        for (row, (&cluster, weight)) in assignments.iter().zip(weights).enumerate() {
            let mut sum = sums.row_mut(cluster);
            matrix
                .row(row)
                .for_each_pair(origin.row(), |column, x, origin| sum[column] += weight * (x - origin));
            totals[cluster] += weight;
        }
        let origin = origin.row().to_dense(matrix.width());
        for ((cluster, column), sum) in sums.indexed_iter().filter(|((cluster, _), _)| totals[*cluster] > 0.0)
        {
            centres[[cluster, column]] = origin[column] + sum / totals[cluster];
        }
    }
    let (centres, all) = (Rows::from(centres), (0..count).collect::<Vec<_>>());
    if origin.is_sparse() {
        return Ok(centres.shifted(&all, super::linalg::Row::ZEROS, job)?.into());
    }
    Ok(centres)
}

/// Each seed is drawn in proportion to a row's weight times its squared distance from the seeds so far.
fn seeds(
    matrix: &Rows,
    weights: &[f64],
    count: usize,
    random: &mut ChaCha8Rng,
    job: &Job,
) -> Result<Vec<usize>> {
    let (level, step) = (job.simd, (1e5 / matrix.stored_per_row().max(1.0)).ceil() as usize);
    let (mut seeds, mut distances) = (Vec::new(), vec![f64::INFINITY; matrix.count()]);
    let mut probabilities = weights.to_vec();
    while seeds.len() < count {
        let mut left = random.random::<f64>() * probabilities.iter().sum::<f64>();
        let drawn = probabilities.iter().position(|probability| {
            left -= probability;
            left < 0.0
        });
        let seed = drawn.unwrap_or(seeds.len());
        seeds.push(seed);
        job.map(distances.chunks_mut(step).enumerate(), |(chunk, distances)| {
            level.vectorized(
                #[inline(always)]
                || {
                    for (row, distance) in (chunk * step..).zip(distances) {
                        *distance = distance.min(matrix.row(row).squared_distance(matrix.row(seed), 1.0));
                    }
                },
            );
            Ok(())
        })?;
        probabilities = weights.iter().zip(&distances).map(|(weight, distance)| weight * distance).collect();
    }
    Ok(seeds)
}

/// The nearest centre c has the largest xᵀc − ½‖c‖².
pub fn nearest_centres(matrix: &Rows, centres: &Rows, origin: &Centre, job: &Job) -> Result<Vec<usize>> {
    let [rows, all] = [matrix, centres].map(|rows| (0..rows.count()).collect::<Vec<_>>());
    let half_norms: Vec<f64> =
        all.iter().map(|&at| centres.row(at).squared_distance(origin.row(), 1.0) / 2.0).collect();
    let each: Vec<[Term; 1]> = all.iter().map(|&at| [(at, 1.0)]).collect();
    let sums: Vec<&[Term]> = each.iter().map(|term| &term[..]).collect();
    let products = KernelExpansion::<f64>::new(
        &KernelSpace::new(Kernel::Linear, origin.clone()),
        centres,
        &all,
        &sums,
        job,
    )?;
    let choose = |products: ArrayView2<f64>, mut out: ArrayViewMut2<f64>| {
        for (out, products) in out.iter_mut().zip(products.columns()) {
            let mut best = f64::NEG_INFINITY;
            for (at, (product, half_norm)) in products.iter().zip(&half_norms).enumerate() {
                if product - half_norm > best {
                    (best, *out) = (product - half_norm, at as f64);
                }
            }
        }
    };
    let mut nearest = Array2::zeros((rows.len(), 1));
    products.evaluate(job.simd, matrix, &rows, nearest.view_mut(), choose, job)?;
    Ok(nearest.iter().map(|&at| at as usize).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::compute::testing;

    #[test]
    fn centres_end_on_the_weighted_means_of_separate_clusters() {
        let matrix = Rows::from(ndarray::array![[0.0], [1.0], [100.0], [104.0], [1000.0], [1000.0]] + 1.7e9);
        for (seed, sparse) in (0..6).zip([false, true].into_iter().cycle()) {
            let (origin, weights) = (Centre::at(vec![1.7e9], sparse), [1.0, 1.0, 3.0, 1.0, 1.0, 1.0]);
            let found = |count| {
                let centres = Context::testing(1, |job| {
                    kmeans(&matrix, &weights, &origin, count, &mut testing::random(seed), job)
                });
                let mut found: Vec<f64> = centres.stored().iter().map(|x| x - 1.7e9).collect();
                found.sort_by(f64::total_cmp);
                found.dedup();
                found
            };
            assert_eq!(
                (found(3), found(6)),
                (vec![0.5, 101.0, 1000.0], vec![0.0, 1.0, 100.0, 104.0, 1000.0])
            );
        }
    }
}
