//! `impute`: a missing value becomes the training rows' median, or their most frequent level, and an indicator keeps
//! the fact that it was missing.

use std::sync::Arc;

use super::{FittedTransformer, SparseRowTransformer, Transformer};
use crate::base::wording::quoted;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, ColumnType, Features, TrainingSet, UNSEEN, column_names, unused_name};
use crate::persist::{SavedImpute, TransformState, inconsistent, require};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "impute",
    summary: "Fills a missing number with the training rows' median, and a missing category with their most frequent level.",
    example: "impute | standardize | svm",
    options: &[Spec::new(
        "indicators",
        Kind::BOOLEAN,
        "whether each column with missing values in training gets another, which is 1 where it was missing",
    )
    .or("true")],
    role: Role::Transform {
        build: |settings| Ok(Box::new(Impute { indicators: settings.get("indicators")? })),
        restore,
    },
};

pub struct Impute {
    indicators: bool,
}

impl Impute {
    pub const WITHOUT_INDICATORS: Self = Self { indicators: false };
}

struct FittedImpute {
    values: Vec<f64>,
    /// The columns that get one, in ascending order.
    indicators: Vec<usize>,
    /// If there are any.
    columns: Option<Arc<[Column]>>,
}

impl Transformer for Impute {
    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn FittedTransformer>> {
        let features = &set.features;
        let typical = features.medians_and_modes(&set.weights, job)?;
        let mut has_gaps = vec![false; typical.len()];
        if self.indicators && features.has_any(job, f64::is_nan)? {
            for (column, value) in (0..set.rows()).flat_map(|row| features.row(row).entries()) {
                has_gaps[column] |= value.is_nan();
            }
        }
        let is_text = |column: usize| features.columns[column].column_type == ColumnType::Text;
        let indicators =
            (0..typical.len()).filter(|&at| has_gaps[at] && (typical[at].is_some() || is_text(at))).collect();
        let values = features.columns.iter().zip(&typical).enumerate().map(|(at, (column, typical))| {
            if typical.is_none() && !is_text(at) {
                let name = quoted(&column.name);
                job.warn(format!(
                    "`impute` found no value at all in {name}, so that column tells the model nothing"
                ));
            }
            typical.unwrap_or(if column.column_type.has_strings() { UNSEEN } else { 0.0 })
        });
        Ok(FittedImpute::of(values.collect(), indicators, &features.columns))
    }

    fn for_resampling(&self) -> Option<&dyn Transformer> {
        Some(&Self::WITHOUT_INDICATORS)
    }
}

fn restore(state: TransformState, columns: &[Column], _: &Job) -> Result<Box<dyn FittedTransformer>> {
    let TransformState::Impute(SavedImpute { values, indicators }) = state else {
        return Err(inconsistent());
    };
    let is_valid = |(column, &value): (&Column, &f64)| match column.column_type {
        ColumnType::Number | ColumnType::Date => value.is_finite(),
        _ => column.level(value).is_some() || (value == UNSEEN && column.column_type.has_strings()),
    };
    require(values.len() == columns.len() && columns.iter().zip(&values).all(is_valid))?;
    require(
        indicators.is_sorted_by(|a, b| a < b) && indicators.iter().all(|&column| column < columns.len()),
    )?;
    Ok(FittedImpute::of(values, indicators, columns))
}

impl FittedImpute {
    fn of(values: Vec<f64>, indicators: Vec<usize>, inputs: &[Column]) -> Box<dyn FittedTransformer> {
        let columns = (!indicators.is_empty()).then(|| {
            let mut taken = column_names(inputs);
            let names =
                indicators.iter().map(|&at| unused_name(format!("missing({})", inputs[at].name), &mut taken));
            inputs.iter().cloned().chain(names.map(|name| Column::new(name, ColumnType::Indicator))).collect()
        });
        Box::new(Self { values, indicators, columns })
    }

    #[inline]
    fn filled(&self, column: usize, value: f64) -> f64 {
        if value.is_nan() { self.values[column] } else { value }
    }
}

impl SparseRowTransformer for FittedImpute {
    fn apply_sparse_row(&self, row: Row, out: &mut Sparse, _: &mut RowScratch, _: &Job) -> Result<bool> {
        row.entries().for_each(|(column, value)| out.push(column, self.filled(column, value)));
        let gaps = row.entries().filter(|(_, value)| value.is_nan());
        for indicator in gaps.filter_map(|(column, _)| self.indicators.binary_search(&column).ok()) {
            out.push(self.values.len() + indicator, 1.0);
        }
        Ok(true)
    }
}

impl FittedTransformer for FittedImpute {
    fn apply(&self, features: &Features, _: &[usize], job: &Job) -> Result<Features> {
        let filled = features.map(job, |column, value| self.filled(column, value))?;
        let Some(columns) = &self.columns else { return Ok(filled) };
        filled.extended(&(0..self.values.len()).collect::<Vec<_>>(), columns.clone(), job, |row, out| {
            for (out, &column) in out.iter_mut().zip(&self.indicators) {
                *out = f64::from(features.row(row).get(column).is_nan());
            }
        })
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(row.iter().enumerate().map(|(column, &value)| self.filled(column, value)));
        out.extend(self.indicators.iter().map(|&column| f64::from(row[column].is_nan())));
        Ok(true)
    }

    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        Some(self)
    }

    fn parents(&self) -> Option<Vec<usize>> {
        Some((0..self.values.len()).chain(self.indicators.iter().copied()).collect())
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        self.columns.as_ref()
    }

    fn sources(&self) -> Option<Vec<Option<usize>>> {
        Some((0..self.values.len()).map(Some).chain(self.indicators.iter().map(|_| None)).collect())
    }

    fn state(&self) -> TransformState {
        TransformState::Impute(SavedImpute {
            values: self.values.clone(),
            indicators: self.indicators.clone(),
        })
    }
}
