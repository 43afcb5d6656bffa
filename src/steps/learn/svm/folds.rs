//! The folds of one table, as problems on all its rows in which those held out have weight 0.
//!
//! So all the folds read the same kernel rows, and the residuals of the held rows are their scores. Their classes are
//! erased, and a variable that is fixed at 0 takes no part in any step, so their features reach a fold's solution only
//! through rounding.

use ndarray::Array2;

use super::problem::{Pair, Solution};
use super::{STEP, Svm};
use crate::base::{Error, Job, Result};
use crate::compute::KernelRows;
use crate::data::Examples;
use crate::evaluate::Scores;

/// The rows are too many to be resident, but their kernel matrix fits the default cache; and a kernel value is slower
/// to compute than to read.
pub fn pays((rows, features): (usize, f64)) -> bool {
    (KernelRows::<f32>::RESIDENT + 1..=1 << 14).contains(&rows) && features >= 16.0
}

impl Svm {
    /// For each fold, the scores of its `held` rows at each of these `places` on a `path` of C.
    pub(super) fn solve_folds(
        &self,
        (path, places): (Vec<f64>, Vec<usize>),
        examples: &Examples,
        held: &[Vec<usize>],
        job: &Job,
    ) -> Result<Vec<Vec<Scores>>> {
        let (plan, space) = (self.scheme.plan(examples), self.kernel.space(STEP.name, examples, job)?);
        let solver = self.solver(&space, &path, examples, job)?;
        let scores = |solution: &Solution| {
            solution.ending.warn(job);
            let values =
                Array2::from_shape_vec((solution.held_scores.len(), 1), solution.held_scores.clone());
            Ok(plan.scores(values.map_err(Error::internal)?))
        };
        job.with_scratch(|arena| {
            let common = solver.common_rows(arena, job)?;
            job.tasks(held.len(), (100 * path.len() * examples.rows()) as f64, |job, fold| {
                let signs = examples.targets.iter().map(|&target| 2.0 * target as f64 - 1.0).collect();
                let mut pair =
                    Pair { rows: (0..examples.rows()).collect(), signs, weights: examples.weights.clone() };
                for &row in &held[fold] {
                    (pair.signs[row], pair.weights[row]) = (1.0, 0.0);
                }
                let solutions = job.with_scratch(|arena| solver.solve(&pair, common.as_ref(), arena, job))?;
                places.iter().map(|&place| scores(&solutions[place])).collect()
            })
        })
    }
}
