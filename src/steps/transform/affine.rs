//! What a scaler learns: x ↦ (x − center)/spread for each numeric column.

use super::{FittedTransformer, Scale, SparseRowTransformer};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, Features, TrainingSet};
use crate::persist::{SavedAffine, TransformState, inconsistent, require};

pub struct Affine {
    centers: Vec<f64>,
    /// Infinite for a constant column, which so becomes 0.
    spreads: Vec<f64>,
    keeps_zeros: bool,
}

/// From each column's center and spread. Sparse data is not centred, so that its zeros stay.
pub fn fit(set: &TrainingSet, chosen: impl Iterator<Item = (f64, f64)>) -> Box<dyn FittedTransformer> {
    let is_sparse = set.features.matrix().is_sparse();
    let (centers, spreads) = set
        .features
        .columns
        .iter()
        .zip(chosen)
        .map(|(column, chosen)| match chosen {
            _ if !column.is_number() => (0.0, 1.0),
            (center, spread) if spread > 0.0 && center.is_finite() => {
                (if is_sparse { 0.0 } else { center }, spread)
            }
            _ => (0.0, f64::INFINITY),
        })
        .unzip();
    Box::new(Affine::new(centers, spreads))
}

pub fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Affine(SavedAffine { origins: centers, units: spreads }) = state else {
        return Err(inconsistent());
    };
    let is_valid = |(column, (&center, &spread)): (&Column, (&f64, &f64))| {
        if column.is_number() { center.is_finite() && spread > 0.0 } else { (center, spread) == (0.0, 1.0) }
    };
    require([centers.len(), spreads.len()] == [columns.len(); 2])?;
    require(columns.iter().zip(centers.iter().zip(&spreads)).all(is_valid))?;
    Ok(Box::new(Affine::new(centers, spreads)))
}

impl Affine {
    fn new(centers: Vec<f64>, spreads: Vec<f64>) -> Self {
        Self { keeps_zeros: centers.iter().all(|&center| center == 0.0), centers, spreads }
    }

    /// Adding 0 turns −0 into 0.
    #[inline]
    fn scaled(&self, column: usize, value: f64) -> f64 {
        (value - self.centers[column]) / self.spreads[column] + 0.0
    }
}

impl SparseRowTransformer for Affine {
    fn apply_sparse_row(&self, row: Row, out: &mut Sparse, _: &mut RowScratch, _: &Job) -> Result<bool> {
        row.entries().for_each(|(column, value)| out.push(column, self.scaled(column, value)));
        Ok(true)
    }
}

impl FittedTransformer for Affine {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        features.map(job, |column, value| self.scaled(column, value))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(row.iter().enumerate().map(|(column, &value)| self.scaled(column, value)));
        Ok(true)
    }

    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        self.keeps_zeros.then_some(self)
    }

    fn only_scales(&self) -> bool {
        true
    }

    fn rescale(&self, scales: &mut [Scale]) {
        for ((scale, center), spread) in scales.iter_mut().zip(&self.centers).zip(&self.spreads) {
            *scale = Scale { slope: scale.slope / spread, offset: (scale.offset - center) / spread };
        }
    }

    fn state(&self) -> TransformState {
        TransformState::Affine(SavedAffine { origins: self.centers.clone(), units: self.spreads.clone() })
    }
}
