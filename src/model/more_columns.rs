//! A model of LIBSVM on data that has more columns than its support vectors show. Those are 0 in every support vector,
//! so they add to the distances of an RBF kernel, as they do in `svm-predict`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Model, file};
use crate::base::{Job, Result};
use crate::compute::linalg::{Row, Rows};
use crate::data::{ColumnNaming, Data, index_in, numbered_names};
use crate::persist::{
    LearnerState, Persist, SavedColumn, SavedRows, SavedSparse, SavedStep, SavedSvmForm, inconsistent,
};
use crate::steps::StepTable;

impl Model {
    /// Itself, with any further columns that it takes from the `data`.
    pub(crate) fn covering(&self, data: &Data, steps: StepTable, job: &Job) -> Result<Cow<'_, Self>> {
        let further =
            if self.schema.takes_more_columns { self.further_columns(data, job)? } else { Vec::new() };
        if further.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let mut saved = file::save(self);
        let LearnerState::Svm(mut svm) = saved.learner.learner()? else { return Err(inconsistent()) };
        saved.schema.columns.extend(further.into_iter().map(|name| SavedColumn {
            name,
            levels: None,
            column_type: None,
        }));
        let width = saved.schema.columns.len();
        match &mut svm.form {
            SavedSvmForm::Planes(planes) => {
                let weights = &mut planes.layer.weights;
                let mut values = job.zeroed(width, weights.columns, "the model's weights")?;
                values[..weights.values.len()].copy_from_slice(&weights.values);
                (weights.rows, weights.values) = (width, values);
                widen(&mut planes.layer.centre, width, job)?;
            }
            SavedSvmForm::Vectors { space, vectors, .. } => {
                widen(&mut space.centre, width, job)?;
                widen(vectors, width, job)?;
            }
        }
        saved.learner = SavedStep::of_learner(&saved.learner.step, &LearnerState::Svm(svm));
        file::restore(saved, steps, job).map(Cow::Owned)
    }

    fn further_columns(&self, data: &Data, job: &Job) -> Result<Vec<String>> {
        let own = &self.schema.columns;
        if data.naming == ColumnNaming::Positions {
            let next =
                own.last().and_then(|last| index_in(&last.name)).map_or(1, |last| last.saturating_add(1));
            return numbered_names(next, data.features().saturating_sub(own.len()), job);
        }
        let known: HashSet<&String> = own.iter().map(|column| &column.name).collect();
        let names = data.features.columns.iter().map(|column| &column.name);
        Ok(names.filter(|name| !known.contains(name) && index_in(name).is_some()).cloned().collect())
    }
}

fn widen(saved: &mut SavedRows, width: usize, job: &Job) -> Result<()> {
    let rows = Rows::restore(std::mem::replace(saved, SavedRows::sparse_origin(0)))?;
    let sparse = rows.shifted(&Vec::from_iter(0..rows.count()), Row::ZEROS, job)?;
    *saved = SavedRows::Sparse(SavedSparse { width, ..sparse.save() });
    Ok(())
}
