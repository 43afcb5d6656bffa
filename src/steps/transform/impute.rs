//! `impute`: a missing value becomes the training rows' median, or their most frequent level.

use super::{FittedTransformer, Transformer};
use crate::base::wording::quoted;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::data::{Column, Features, TrainingSet, UNSEEN};
use crate::persist::{SavedImpute, TransformState, inconsistent, require};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "impute",
    summary: "Fills a missing number with the training rows' median, and a missing category with their most frequent level.",
    example: "impute | standardize | svm",
    options: &[],
    role: Role::Transform { build: |_| Ok(Box::new(Impute)), restore },
};

pub struct Impute;

struct FittedImpute {
    values: Vec<f64>,
}

impl Transformer for Impute {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let features = &set.features;
        let typical = features.medians_and_modes(&set.weights, job)?;
        let values = features.columns.iter().zip(typical).map(|(column, typical)| {
            typical.unwrap_or_else(|| {
                job.warn(format!(
                    "`impute` found no value at all in {}, so that column tells the model nothing",
                    quoted(&column.name)
                ));
                if column.is_number() { 0.0 } else { UNSEEN }
            })
        });
        Ok(Box::new(FittedImpute { values: values.collect() }))
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Impute(SavedImpute { values }) = state else { return Err(inconsistent()) };
    let is_valid = |(column, &value): (&Column, &f64)| {
        if column.is_number() { value.is_finite() } else { value == UNSEEN || column.level(value).is_some() }
    };
    require(values.len() == columns.len() && columns.iter().zip(&values).all(is_valid))?;
    Ok(Box::new(FittedImpute { values }))
}

impl FittedImpute {
    #[inline]
    fn filled(&self, column: usize, value: f64) -> f64 {
        if value.is_nan() { self.values[column] } else { value }
    }
}

impl FittedTransformer for FittedImpute {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        features.map(job, |column, value| self.filled(column, value))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(row.iter().enumerate().map(|(column, &value)| self.filled(column, value)));
        Ok(true)
    }

    fn state(&self) -> TransformState {
        TransformState::Impute(SavedImpute { values: self.values.clone() })
    }
}
