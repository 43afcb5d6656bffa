//! What `standardize` and `minmax` learn: x ↦ (x − origin)/unit for each number column.

use serde::{Deserialize, Serialize};

use super::Transform;
use crate::base::{Job, Result};
use crate::compute::{Moments, moments};
use crate::data::{Column, Examples};
use crate::steps::{from_bytes, to_bytes};

#[derive(Serialize, Deserialize)]
pub struct Affine {
    origins: Vec<f64>,
    /// Infinite for a constant column, which so becomes 0.
    units: Vec<f64>,
}

/// `choose` gives a column's origin and unit.
pub fn fit(examples: &Examples, choose: fn(Moments) -> (f64, f64), job: &Job) -> Result<Box<dyn Transform>> {
    let columns =
        examples.features.columns.iter().zip(moments(examples.features.matrix(), &examples.weights, job)?);
    let (origins, units) = columns
        .map(|(column, moments)| match choose(moments) {
            _ if !column.is_number() => (0.0, 1.0),
            (origin, unit) if unit > 0.0 && origin.is_finite() => (origin, unit),
            _ => (0.0, f64::INFINITY),
        })
        .unzip();
    Ok(Box::new(Affine { origins, units }))
}

pub fn restore(bytes: &[u8], columns: &[Column]) -> Result<Box<dyn Transform>> {
    let sound = |Affine { origins, units }: &Affine| {
        let fits = |(column, (&origin, &unit)): (&Column, (&f64, &f64))| {
            if column.is_number() { origin.is_finite() && unit > 0.0 } else { (origin, unit) == (0.0, 1.0) }
        };
        [origins.len(), units.len()] == [columns.len(); 2]
            && columns.iter().zip(origins.iter().zip(units)).all(fits)
    };
    Ok(Box::new(from_bytes(bytes, sound)?))
}

impl Transform for Affine {
    fn apply(&self, row: &[f64], out: &mut [f64]) {
        for (((out, value), origin), unit) in out.iter_mut().zip(row).zip(&self.origins).zip(&self.units) {
            // Adding 0 turns −0 into 0.
            *out = (value - origin) / unit + 0.0;
        }
    }

    fn slope(&self, column: usize) -> f64 {
        1.0 / self.units[column]
    }

    fn save(&self) -> Result<Vec<u8>> {
        to_bytes(self)
    }
}
