//! What `standardize` and `minmax` learn: x ↦ (x − origin)/unit for each numeric column.

use super::{FittedTransformer, Scale};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Moments;
use crate::data::{Column, Features, TrainingSet};
use crate::persist::{SavedAffine, TransformState, inconsistent, require};

pub struct Affine {
    origins: Vec<f64>,
    /// Infinite for a constant column, which so becomes 0.
    units: Vec<f64>,
}

/// `choose` gives a column's origin and unit. Sparse data keeps its origin, so that its zeros stay.
pub fn fit(
    set: &TrainingSet,
    choose: fn(Moments) -> (f64, f64),
    job: &Job,
) -> Result<Box<dyn FittedTransformer>> {
    let is_sparse = set.features.matrix().is_sparse();
    let (origins, units) = set
        .features
        .columns
        .iter()
        .zip(set.moments(job)?)
        .map(|(column, moments)| match choose(moments) {
            _ if !column.is_number() => (0.0, 1.0),
            (origin, unit) if unit > 0.0 && origin.is_finite() => {
                (if is_sparse { 0.0 } else { origin }, unit)
            }
            _ => (0.0, f64::INFINITY),
        })
        .unzip();
    Ok(Box::new(Affine { origins, units }))
}

pub fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Affine(SavedAffine { origins, units }) = state else { return Err(inconsistent()) };
    let is_valid = |(column, (&origin, &unit)): (&Column, (&f64, &f64))| {
        if column.is_number() { origin.is_finite() && unit > 0.0 } else { (origin, unit) == (0.0, 1.0) }
    };
    require([origins.len(), units.len()] == [columns.len(); 2])?;
    require(columns.iter().zip(origins.iter().zip(&units)).all(is_valid))?;
    Ok(Box::new(Affine { origins, units }))
}

impl Affine {
    /// Adding 0 turns −0 into 0.
    #[inline]
    fn scaled(&self, column: usize, value: f64) -> f64 {
        (value - self.origins[column]) / self.units[column] + 0.0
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

    fn only_scales(&self) -> bool {
        true
    }

    fn rescale(&self, scales: &mut [Scale]) {
        for ((scale, origin), unit) in scales.iter_mut().zip(&self.origins).zip(&self.units) {
            *scale = Scale { slope: scale.slope / unit, offset: (scale.offset - origin) / unit };
        }
    }

    fn state(&self) -> TransformState {
        TransformState::Affine(SavedAffine { origins: self.origins.clone(), units: self.units.clone() })
    }
}
