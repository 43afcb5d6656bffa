//! `log`: x ↦ ln(x + offset) for each numeric column.

use std::collections::HashSet;
use std::sync::Arc;

use super::{FittedTransformer, Scale, SparseRowTransformer, Transformer};
use crate::base::wording::{format_number, quoted};
use crate::base::{Error, ErrorKind, Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::{Row, Sparse};
use crate::data::{Column, Features, TrainingSet, unused_name};
use crate::persist::{SavedLog, TransformState, inconsistent};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Spec};

pub const STEP: Step = Step {
    name: "log",
    summary: "Replaces each number by its natural logarithm, which tames a long tail.",
    example: "log(offset=1) | standardize | logistic",
    options: &[
        Spec::new("offset", Kind::Finite, "added to every value first; 1 keeps sparse data sparse").or("0")
    ],
    role: Role::Transform {
        build: |settings| Ok(Box::new(Log { offset: settings.get("offset")? })),
        restore: |state, columns, _| match state {
            TransformState::Log(SavedLog { offset }) if offset.is_finite() => Ok(Log { offset }.of(columns)),
            _ => Err(inconsistent()),
        },
    },
};

#[derive(Clone, Copy)]
struct Log {
    offset: f64,
}

struct FittedLog {
    log: Log,
    columns: Arc<[Column]>,
}

impl Transformer for Log {
    fn fit(&self, set: &TrainingSet, _: &Job) -> Result<Box<dyn FittedTransformer>> {
        Ok(self.of(&set.features.columns))
    }
}

impl Log {
    fn of(self, inputs: &[Column]) -> Box<dyn FittedTransformer> {
        let shift = match self.offset {
            0.0 => String::new(),
            offset => format!("{}{}", if offset < 0.0 { '-' } else { '+' }, format_number(offset.abs())),
        };
        let categories = inputs.iter().filter(|column| !column.is_number());
        let mut taken: HashSet<String> = categories.map(|column| column.name.clone()).collect();
        let columns = inputs.iter().map(|column| match column.is_number() {
            true => Column::number(unused_name(format!("log({}{shift})", column.name), &mut taken)),
            false => column.clone(),
        });
        Box::new(FittedLog { log: self, columns: columns.collect() })
    }
}

impl FittedLog {
    fn is_outside(&self, column: usize, value: f64) -> bool {
        value + self.log.offset <= 0.0 && self.columns[column].is_number()
    }

    #[inline]
    fn of(&self, column: usize, value: f64) -> f64 {
        match self.log.offset {
            _ if !self.columns[column].is_number() => value,
            1.0 => value.ln_1p(),
            offset => (value + offset).ln(),
        }
    }

    fn refuse_outside_domain(&self, features: &Features, user_rows: &[usize]) -> Result<()> {
        let Some((row, column, value)) = features.find(|column, value| self.is_outside(column, value)) else {
            return Ok(());
        };
        let (name, minimum) =
            (quoted(&features.columns[column].name), features.column(column).fold(value, f64::min));
        Err(Error::data(format!(
            "`log` cannot take the value {} of {name} in row {}",
            format_number(value),
            user_rows[row] + 1
        ))
        .with_remedy(format!(
            "give it an `offset=` above {}, and put it before any `standardize`",
            format_number(0.0 - minimum)
        )))
    }
}

impl SparseRowTransformer for FittedLog {
    fn apply_sparse_row(&self, row: Row, out: &mut Sparse, _: &mut RowScratch, _: &Job) -> Result<bool> {
        row.entries().for_each(|(column, value)| out.push(column, self.of(column, value)));
        Ok(row.entries().all(|(column, value)| !self.is_outside(column, value) && !value.is_infinite()))
    }
}

impl FittedTransformer for FittedLog {
    fn apply(&self, features: &Features, user_rows: &[usize], job: &Job) -> Result<Features> {
        self.refuse_outside_domain(features, user_rows)?;
        let logarithms = features.map(job, |column, value| self.of(column, value));
        let logarithms = logarithms.map_err(|error| match error.kind() {
            ErrorKind::Limit if features.matrix().is_sparse() => {
                error.with_remedy("use `offset=1`, which keeps zeros")
            }
            _ => error,
        })?;
        logarithms.refuse_overflow(user_rows, job)?;
        Ok(logarithms.renamed(self.columns.clone()))
    }

    fn apply_row(&self, row: &[f64], out: &mut Vec<f64>, _: &mut RowScratch, _: &Job) -> Result<bool> {
        out.extend(row.iter().enumerate().map(|(column, &value)| self.of(column, value)));
        Ok((0..row.len()).all(|column| !self.is_outside(column, row[column]) && !out[column].is_infinite()))
    }

    fn for_sparse_rows(&self) -> Option<&dyn SparseRowTransformer> {
        (self.log.offset == 1.0).then_some(self)
    }

    fn parents(&self) -> Option<Vec<usize>> {
        Some((0..self.columns.len()).collect())
    }

    fn new_columns(&self) -> Option<&Arc<[Column]>> {
        Some(&self.columns)
    }

    /// The logarithm of a scaled value is not a multiple of the value's own.
    fn unscale(&self, scales: &[Scale], weights: &mut [f64]) -> f64 {
        let mut constant = 0.0;
        for (weight, _) in weights.iter_mut().zip(scales).filter(|(_, scale)| **scale != Scale::NONE) {
            (*weight, constant) = (f64::NAN, f64::NAN);
        }
        constant
    }

    fn state(&self) -> TransformState {
        TransformState::Log(SavedLog { offset: self.log.offset })
    }
}
