//! The sum of some trees' leaves.

use ndarray::Array2;

use super::Tree;
use super::vector_walk::VectorWalk;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Row, Rows};

/// Each output starts from its bias, and the trees add to it in order.
pub struct TreeSum {
    pub trees: Vec<Tree>,
    pub biases: Vec<f64>,
    vector_walk: Option<VectorWalk>,
}

impl TreeSum {
    pub fn new(trees: Vec<Tree>, biases: Vec<f64>) -> Self {
        Self { vector_walk: VectorWalk::new(&trees), trees, biases }
    }

    pub fn leaf_count(&self) -> usize {
        self.trees.iter().map(Tree::leaf_count).sum()
    }

    /// Roughly, in multiply-adds.
    pub fn cost_per_row(&self) -> f64 {
        self.trees.len() as f64 * if self.vector_walk.is_some() { 20.0 } else { 400.0 }
    }

    /// The outputs of the first so many `trees`, for each row, as `finish` leaves them.
    pub fn evaluate(
        &self,
        matrix: &Rows,
        trees: usize,
        finish: impl Fn(&mut [f64]) + Sync,
        job: &Job,
    ) -> Result<Array2<f64>> {
        const CHUNK: usize = 1024;
        let outputs = self.biases.len();
        let mut all: Vec<f64> = job.zeroed(matrix.count(), outputs, "the scores")?;
        job.map(all.chunks_mut(CHUNK * outputs).enumerate(), |(chunk, sums)| {
            sums.chunks_exact_mut(outputs).for_each(|sums| sums.copy_from_slice(&self.biases));
            match &self.vector_walk {
                Some(walk) => walk.add(job.simd, matrix, chunk * CHUNK, trees, outputs, sums),
                None => {
                    for tree in &self.trees[..trees] {
                        job.checkpoint()?;
                        let rows = (chunk * CHUNK..).zip(sums.chunks_exact_mut(outputs));
                        rows.for_each(|(row, sums)| add_leaf(tree, matrix.row(row), sums));
                    }
                }
            }
            sums.chunks_exact_mut(outputs).for_each(&finish);
            Ok(())
        })?;
        Array2::from_shape_vec((matrix.count(), outputs), all).map_err(Error::internal)
    }

    pub fn evaluate_row(&self, row: Row, sums: &mut [f64]) {
        sums.copy_from_slice(&self.biases);
        self.trees.iter().for_each(|tree| add_leaf(tree, row, sums));
    }
}

#[inline]
fn add_leaf(tree: &Tree, row: Row, sums: &mut [f64]) {
    tree.values(tree.leaf_of(row)).iter().for_each(|&(output, value)| sums[output as usize] += value);
}
