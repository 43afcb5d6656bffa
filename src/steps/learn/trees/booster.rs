//! One run of gradient boosting, round by round.

use std::sync::{Mutex, PoisonError};

use crate::base::{Job, Result};
use crate::compute::odds::log_probability;
use crate::compute::simd::exponentials;
use crate::compute::trees::histogram::{
    BinnedRows, Gradients, GrowthOptions, GrowthProblem, HistogramGrower, RowWeighting,
};
use crate::compute::trees::{RowCounts, Tree, scramble};

/// What the runs on all the rows and in each fold share.
pub struct BoostProblem<'a> {
    pub rows: BinnedRows,
    pub counts: RowCounts,
    pub weighting: RowWeighting,
    pub growth: GrowthOptions<'a>,
    pub targets: &'a [usize],
    pub weights: &'a [f64],
    pub classes: usize,
    pub features: usize,
    pub row_share: f64,
    pub column_share: f64,
}

pub struct Booster<'a> {
    problem: &'a BoostProblem<'a>,
    /// Ascending: those that it learns from, and those that it only scores.
    rows: [Vec<u32>; 2],
    seed: u64,
    /// The log odds of two classes, or the log of each of more classes' share.
    pub biases: Vec<f64>,
    trees_grown: usize,
    /// These two have all the rows' values for one output, and then for the next.
    scores: Vec<f64>,
    residuals: Vec<f32>,
    workspaces: Mutex<Vec<(HistogramGrower, Gradients)>>,
}

impl BoostProblem<'_> {
    pub fn outputs(&self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    /// Of one run, without its trees.
    pub fn bytes(&self, threads: usize) -> f64 {
        let per_tree = 28.0 * self.targets.len() as f64
            + self.growth.max_leaves.min(self.targets.len()) as f64 * self.rows.histogram_bytes();
        12.0 * (self.outputs() * self.targets.len()) as f64 + self.outputs().min(threads) as f64 * per_tree
    }
}

impl<'a> Booster<'a> {
    pub fn new(problem: &'a BoostProblem<'a>, rows: [Vec<u32>; 2], seed: u64, job: &Job) -> Result<Self> {
        let mut totals = vec![0.0; problem.classes];
        rows[0]
            .iter()
            .for_each(|&row| totals[problem.targets[row as usize]] += problem.weights[row as usize]);
        let total: f64 = totals.iter().sum();
        let logs: Vec<f64> = totals.iter().map(|own| (own / total).max(1e-300).ln()).collect();
        let biases = if problem.classes == 2 { vec![logs[1] - logs[0]] } else { logs };
        let count = problem.targets.len();
        let mut scores = job.zeroed(biases.len(), count, "the scores of `boost`")?;
        scores.chunks_exact_mut(count).zip(&biases).for_each(|(scores, &bias)| scores.fill(bias));
        let residuals = job.zeroed(biases.len(), count, "the residuals of `boost`")?;
        Ok(Self {
            problem,
            rows,
            seed,
            biases,
            trees_grown: 0,
            scores,
            residuals,
            workspaces: Mutex::default(),
        })
    }

    /// Grows a tree for each output.
    pub fn add_round(&mut self, job: &Job) -> Result<Vec<Tree>> {
        self.update_residuals(job)?;
        let (problem, count, first) = (self.problem, self.problem.targets.len(), self.trees_grown);
        let workspaces = || self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        let by_output =
            self.scores.chunks_exact_mut(count).zip(self.residuals.chunks_exact(count)).enumerate();
        let trees = job.map(by_output, |(output, (scores, residuals))| {
            let (mut grower, mut gradients) = workspaces().pop().unwrap_or_default();
            let seed = scramble(self.seed.wrapping_add((first + output) as u64));
            let floor = draw_rows(problem, &self.rows, residuals, seed, &mut grower.rows);
            gradients.set(residuals, &problem.weighting, floor, &problem.counts, &grower.rows[0], job)?;
            let (rows, counts, is_drawn) = (&problem.rows, &problem.counts, &draw_features(problem, !seed));
            let growth = GrowthProblem {
                rows,
                counts,
                options: &problem.growth,
                gradients: &gradients,
                weights: (!problem.weighting.are_all_one).then_some(problem.weights),
                is_drawn,
                output,
            };
            let tree = grower.grow(&growth, scores, job)?;
            workspaces().push((grower, gradients));
            Ok(tree)
        })?;
        self.trees_grown += trees.len();
        Ok(trees)
    }

    /// Each is the probability of its class, less 1 if the row has that class.
    fn update_residuals(&mut self, job: &Job) -> Result<()> {
        const CHUNK: usize = 1 << 12;
        let (targets, level) = (self.problem.targets, job.simd);
        if self.problem.classes == 2 {
            let chunks =
                self.residuals.chunks_mut(CHUNK).zip(self.scores.chunks(CHUNK).zip(targets.chunks(CHUNK)));
            job.map(chunks, |(residuals, (scores, targets))| {
                residuals.iter_mut().zip(scores).for_each(|(odds, score)| *odds = -(*score as f32).abs());
                exponentials(level, residuals);
                level.vectorized(
                    #[inline(always)]
                    || {
                        for (odds, (&score, &target)) in residuals.iter_mut().zip(scores.iter().zip(targets))
                        {
                            let size =
                                if (score > 0.0) == (target == 1) { *odds } else { 1.0 } / (1.0 + *odds);
                            *odds = if target == 1 { -size } else { size };
                        }
                    },
                );
                Ok(())
            })?;
            return Ok(());
        }
        let (count, mut chunks) = (targets.len(), Vec::from_iter(targets.chunks(CHUNK).map(|_| Vec::new())));
        for residuals in self.residuals.chunks_exact_mut(count) {
            chunks.iter_mut().zip(residuals.chunks_mut(CHUNK)).for_each(|(chunk, own)| chunk.push(own));
        }
        job.map(
            chunks.into_iter().zip(targets.chunks(CHUNK)).enumerate(),
            |(chunk, (mut residuals, targets))| {
                let scores =
                    self.scores.chunks_exact(count).map(|scores| &scores[chunk * CHUNK..][..targets.len()]);
                let (mut tops, mut totals) = (vec![f64::MIN; targets.len()], vec![0.0; targets.len()]);
                scores.clone().for_each(|scores| {
                    tops.iter_mut().zip(scores).for_each(|(top, &score)| *top = top.max(score))
                });
                for (odds, scores) in residuals.iter_mut().zip(scores) {
                    odds.iter_mut()
                        .zip(scores.iter().zip(&tops))
                        .for_each(|(odds, (score, top))| *odds = (score - top) as f32);
                    exponentials(level, odds);
                    totals.iter_mut().zip(&**odds).for_each(|(total, odds)| *total += odds);
                }
                residuals
                    .iter_mut()
                    .for_each(|odds| odds.iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total));
                targets.iter().enumerate().for_each(|(row, &class)| residuals[class][row] -= 1.0);
                Ok(())
            },
        )?;
        Ok(())
    }

    /// Of the rows that it only scores, row after row.
    pub fn held_out_scores(&self) -> Vec<f64> {
        let count = self.problem.targets.len();
        self.rows[1]
            .iter()
            .flat_map(|&row| self.scores[row as usize..].iter().step_by(count).copied())
            .collect()
    }

    /// The weighted sum of the log losses of such `scores`.
    pub fn held_out_loss(&self, scores: &[f64]) -> f64 {
        let loss = |(&row, scores): (&u32, &[f64])| {
            let (target, weight) = (self.problem.targets[row as usize], self.problem.weights[row as usize]);
            weight
                * match *scores {
                    [log_odds] => -log_probability(if target == 1 { log_odds } else { -log_odds }),
                    _ => {
                        let top = scores.iter().copied().fold(f64::MIN, f64::max);
                        top - scores[target]
                            + scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln()
                    }
                }
        };
        self.rows[1].iter().zip(scores.chunks_exact(self.biases.len())).map(loss).sum()
    }
}

/// Minimal variance sampling (Ibragimov and Gusev, 2019): a row is drawn with the probability |gradient|/μ, or 1, and its
/// gradient is divided by that. Returns μ. The rows that are not drawn join those that are only scored.
fn draw_rows(
    problem: &BoostProblem,
    [train, test]: &[Vec<u32>; 2],
    residuals: &[f32],
    seed: u64,
    out: &mut [Vec<u32>; 2],
) -> f32 {
    const SAMPLE: usize = 1024;
    let [drawn, others] = out;
    others.clone_from(test);
    if problem.row_share == 1.0 {
        drawn.clone_from(train);
        return 0.0;
    }
    let size = |row: u32| residuals[row as usize].abs() * problem.weighting.of(row as usize);
    let sizes: Vec<f32> =
        train.iter().step_by(train.len().div_ceil(SAMPLE) | 1).map(|&row| size(row)).collect();
    let wanted = (problem.row_share * sizes.len() as f64) as f32;
    let floor = (0..6).fold(f32::INFINITY, |floor, _| {
        let sure = sizes.iter().filter(|&&size| size >= floor).count() as f32;
        let rest: f32 = sizes.iter().map(|&size| size * f32::from(size < floor)).sum();
        floor.min(rest / (wanted - sure).max(1.0))
    });
    drawn.clear();
    let (mut kept, mut left_out) = ([0; SAMPLE], [0; SAMPLE]);
    for rows in train.chunks(SAMPLE) {
        let mut count = 0;
        for (at, &row) in rows.iter().enumerate() {
            (kept[count % SAMPLE], left_out[(at - count) % SAMPLE]) = (row, row);
            let uniform = (scramble(seed.wrapping_add(row.into())) >> 40) as f32 / (1 << 24) as f32;
            count += usize::from(size(row) >= uniform * floor);
        }
        drawn.extend(&kept[..count]);
        others.extend(&left_out[..rows.len() - count]);
    }
    floor
}

/// Whether a tree may use each feature.
fn draw_features(problem: &BoostProblem, seed: u64) -> Vec<bool> {
    let wanted = (problem.column_share * problem.features as f64).ceil() as usize;
    if wanted >= problem.features {
        return Vec::new();
    }
    let keys: Vec<u64> =
        (0..problem.features as u64).map(|feature| scramble(seed.wrapping_add(feature))).collect();
    let first_left_out = *keys.clone().select_nth_unstable(wanted).1;
    keys.into_iter().map(|key| key < first_left_out).collect()
}
