//! `quantile`: x ↦ Φ⁻¹(F(x)), the normal score of a value's rank among the training rows. Ties get their middle rank.

use super::{FittedTransformer, Scale, SparseRowTransformer, Transformer};
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, Features, TrainingSet, WeightedValues};
use crate::evaluate::normal_quantile;
use crate::persist::{SavedQuantile, TransformState, inconsistent, require};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "quantile",
    summary: "Replaces each number by the normal score of its rank, which takes away skew and outliers.",
    example: "quantile | logistic",
    options: &[],
    role: Role::Transform { build: |_| Ok(Box::new(Quantile)), restore },
};

/// Interpolating between the knots errs by less than this.
const SCORE_STEP: f64 = 0.01;

struct Quantile;

/// Ascending values, each with its score.
type Knots = Vec<(f64, f64)>;

struct FittedQuantile {
    /// A column that is not numeric has none.
    knots: Vec<Knots>,
    keeps_zeros: bool,
}

impl FittedQuantile {
    fn new(knots: Vec<Knots>) -> Self {
        Self { keeps_zeros: knots.iter().all(|knots| interpolate(knots, 0.0) == 0.0), knots }
    }
}

impl Transformer for Quantile {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let features = &set.features;
        let knots = features.summarise_columns(&set.weights, job, |column, values| {
            if features.columns[column].is_number() {
                knots(&values, features.matrix().is_sparse())
            } else {
                Vec::new()
            }
        })?;
        Ok(Box::new(FittedQuantile::new(knots)))
    }
}

/// If zeros are to be kept, all the scores are shifted by that of 0.
fn knots(values: &WeightedValues, keeps_zeros: bool) -> Knots {
    let (total, mut below) = (values.total(), 0.0);
    let score = |&(value, weight): &(f64, f64)| {
        below += weight;
        (value, normal_quantile(((below - weight / 2.0) / total).clamp(1e-12, 1.0 - 1e-12)))
    };
    let (all, mut knots): (Knots, Knots) = (values.0.iter().map(score).collect(), Vec::new());
    for (at, &(value, score)) in all.iter().enumerate() {
        // A knot stands just before the next score that would be too far from the last knot's.
        let is_next_near =
            all.get(at + 1).zip(knots.last()).is_some_and(|(next, last)| next.1 - last.1 < SCORE_STEP);
        if !is_next_near || value == 0.0 {
            knots.push((value, score));
        }
    }
    if knots.len() < 2 {
        return vec![(0.0, 0.0)];
    }
    if keeps_zeros {
        let (at, shift) = (knots.partition_point(|knot| knot.0 < 0.0), interpolate(&knots, 0.0));
        if knots.get(at).is_none_or(|knot| knot.0 != 0.0) {
            knots.insert(at, (0.0, shift));
        }
        knots.iter_mut().for_each(|knot| knot.1 -= shift);
    }
    knots
}

/// Beyond the training range, a value gets the score of the nearer end.
#[inline]
fn interpolate(knots: &[(f64, f64)], value: f64) -> f64 {
    if knots.is_empty() || value.is_nan() {
        return value;
    }
    let above = knots.partition_point(|knot| knot.0 <= value);
    match (above.checked_sub(1).map(|below| knots[below]), knots.get(above)) {
        (Some((low, score)), Some(&(high, next))) if value > low => {
            // A difference of halves cannot overflow.
            let scale = if (high - low).is_finite() { 1.0 } else { 0.5 };
            score + (next - score) * ((value * scale - low * scale) / (high * scale - low * scale))
        }
        (Some((_, score)), _) | (None, Some(&(_, score))) => score,
        (None, None) => value,
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Quantile(SavedQuantile { knots }) = state else { return Err(inconsistent()) };
    let is_valid = |(column, knots): (&Column, &Knots)| {
        column.is_number() != knots.is_empty()
            && knots.is_sorted_by(|a, b| a.0 < b.0)
            && knots.iter().all(|(value, score)| value.is_finite() && score.abs() < 100.0)
    };
    require(knots.len() == columns.len() && columns.iter().zip(&knots).all(is_valid))?;
    Ok(Box::new(FittedQuantile::new(knots)))
}

impl SparseRowTransformer for FittedQuantile {
    fn apply_sparse_row(&self, row: Row, out: &mut Sparse, _: &mut RowScratch, _: &Job) -> Result<bool> {
        row.entries().for_each(|(column, value)| out.push(column, interpolate(&self.knots[column], value)));
        Ok(true)
    }
}

impl FittedTransformer for FittedQuantile {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        features.map(job, |column, value| interpolate(&self.knots[column], value))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(self.knots.iter().zip(row).map(|(knots, &value)| interpolate(knots, value)));
        Ok(true)
    }

    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        self.keeps_zeros.then_some(self)
    }

    fn only_scales(&self) -> bool {
        true
    }

    /// No slope describes it.
    fn rescale(&self, scales: &mut [Scale]) {
        for (scale, _) in scales.iter_mut().zip(&self.knots).filter(|(_, knots)| !knots.is_empty()) {
            *scale = Scale { slope: f64::NAN, offset: f64::NAN };
        }
    }

    fn state(&self) -> TransformState {
        TransformState::Quantile(SavedQuantile { knots: self.knots.clone() })
    }
}
