//! Tables of features, with the labels, weights, groups and ids that go with their rows.

mod assemble;
mod categorical;
pub mod cells;
mod checks;
mod class_names;
mod classes;
mod column;
mod conversion;
mod default_roles;
pub mod describe;
mod duplicates;
mod features;
mod filter;
mod frame;
mod grouping;
mod hashing;
mod heuristics;
mod labelling;
mod lookup;
mod matching;
mod matrix;
mod one_hot;
mod origin;
mod quantiles;
mod raw_table;
mod resampled;
mod roles;
mod saved;
mod schema;
mod sparse_matrix;
mod split_preparation;
mod splitter;
mod time;
mod training_set;
mod warnings;
mod weights;

pub use assemble::RawTable;
pub use categorical::{Categorical, LevelEncoder, LevelIndex, level_number};
pub use cells::{ReadRules, is_missing, is_missing_number};
pub use class_names::{ClassIndex, spelled_as};
pub use classes::{Classes, Labels, default_positive};
pub use column::{
    Column, ColumnType, UNSEEN, check_memory_for_encoded_names, column_names, encoded_columns, encoded_names,
    encoded_width, unused_name,
};
pub use features::Features;
pub use filter::filter;
pub use frame::{Roles, Series, from_columns, typed_columns, with_roles};
pub use grouping::Grouping;
pub use hashing::mix;
pub use heuristics::{is_average, is_total};
pub use lookup::DataColumn;
pub use matching::{ColumnNaming, IndexRange, index_in};
pub use matrix::{MAX_COLUMNS, Matrix, numbered_names};
pub use one_hot::{encode_row, encode_sparsely, level_columns};
pub use origin::Origin;
pub use quantiles::WeightedValues;
pub use raw_table::{ColumnValues, DenseCells, NumericCells, RawColumn};
pub use resampled::Resampled;
pub use roles::{
    ColumnRole, POSITIVE, REST, TABLE_OPTIONS, ambiguous_label, column_roles, column_roles_in_file,
    label_by_name, label_candidates, may_be_label,
};
pub use schema::{Schema, UnseenValues};
pub use sparse_matrix::{Compression, SparseMatrix};
pub use splitter::{RowInfo, Split, Splits, Splitter};
pub use time::{TimeColumn, typed_date};
pub use training_set::{TrainingSet, Unscaled};
pub use warnings::warn_of_file_contents;
pub use weights::{RowWeights, WEIGHT_TYPE, WeightColumn, WeightType};

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::base::{Error, Job, Result};
use crate::compute::linalg::Rows;

/// Rows of features, with or without labels and other columns. It is immutable.
#[derive(Clone)]
pub struct Data {
    pub(crate) features: Features,
    pub(crate) naming: ColumnNaming,
    /// Present while the columns are those of a LIBSVM file.
    pub(crate) indices: Option<IndexRange>,
    /// The levels that an ARFF file declared, in its order, by the name of their column.
    pub(crate) declared: Arc<HashMap<String, Vec<String>>>,
    /// The names of the columns that no option left out, in order, if some of them are not features after all.
    pub(crate) candidates: Option<Arc<[String]>>,
    pub(crate) rules: Arc<ReadRules>,
    /// By the name of their column. A model may have learnt as levels what was read here as numbers or dates.
    pub(crate) spellings: Arc<HashMap<String, cells::Spellings>>,
    /// Why a feature could not be read, and was kept as words. A model's own rules may read it, but nothing can be
    /// fitted to it.
    pub(crate) problem: Option<Error>,
    pub(crate) others: Option<OtherColumns>,
    pub(crate) time: Option<TimeColumn>,
    pub(crate) labels: Option<Labels>,
    pub(crate) ids: Option<Categorical>,
    pub(crate) groups: Option<Categorical>,
    /// Present if some rows must stay together.
    pub(crate) grouping: Option<Grouping>,
    pub(crate) weights: RowWeights,
    pub(crate) resampled: Option<Resampled>,
    /// Present while rows with counts are divided into pieces: the user's row that each is a piece of.
    pub(crate) user_rows: Option<Vec<usize>>,
    /// A checksum of the selected rows, if the data is a subset. It distinguishes two splits that have the same
    /// labels.
    pub(crate) selection: Option<u32>,
}

/// The columns that have no part in a fit, or none by default.
#[derive(Clone)]
pub struct OtherColumns {
    values: Features,
    roles: Arc<[ColumnRole]>,
}

impl Data {
    pub(crate) fn of_features(features: Features, naming: ColumnNaming) -> Self {
        Self {
            features,
            naming,
            indices: None,
            declared: Arc::default(),
            candidates: None,
            rules: Arc::default(),
            spellings: Arc::default(),
            problem: None,
            others: None,
            time: None,
            labels: None,
            ids: None,
            groups: None,
            grouping: None,
            weights: RowWeights::default(),
            resampled: None,
            user_rows: None,
            selection: None,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.features.rows()
    }

    /// The number of feature columns. The label, ids, dates, weights and counts are not among them.
    pub fn features(&self) -> usize {
        self.features.columns.len()
    }

    /// The features in row-major order, unless the data is sparse. NaN is missing, a level or a text is its
    /// index in sorted order, and a date is the seconds since 1970 began.
    pub fn values(&self) -> Option<&[f64]> {
        Some(self.features.matrix()).filter(|matrix| !matrix.is_sparse()).map(Rows::stored)
    }

    /// The features as (row, column, value), in that order. For sparse data the zeros are left out.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let of_row =
            move |row| self.features.row(row).entries().map(move |(column, value)| (row, column, value));
        (0..self.rows()).flat_map(of_row)
    }

    /// Each row's class, as a row of the `classes` table of [`describe`](crate::describe).
    pub fn labels(&self) -> Result<impl Iterator<Item = Option<usize>>> {
        Ok(self.require_labels()?.column.codes.iter().map(|code| code.map(|code| code as usize)))
    }

    /// For resampled data, each row's source among the rows that were resampled, and for a synthetic row the
    /// neighbour that it was interpolated with.
    pub fn origins(&self) -> Option<impl Iterator<Item = (usize, Option<usize>)>> {
        Some(self.resampled.as_ref()?.origins.iter().map(|origin| (origin.row(), origin.neighbor())))
    }

    /// Rows with the same group id are never separated.
    pub(crate) fn group_id(&self, row: usize) -> usize {
        self.grouping.as_ref().map_or(row, |grouping| grouping.group_ids[row] as usize)
    }

    /// Whether the last resampling interpolated the row between two others.
    pub(crate) fn is_synthetic(&self, row: usize) -> bool {
        self.resampled.as_ref().is_some_and(|resampled| resampled.origins[row].neighbor().is_some())
    }

    /// Those of the `rows` whose weight is above 0.
    pub(crate) fn with_positive_weight(&self, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        rows.into_iter().filter(|&row| self.weight(row) > 0.0).collect()
    }

    pub(crate) fn ids_are_groups(&self) -> bool {
        self.ids.as_ref().zip(self.groups.as_ref()).is_some_and(|(ids, groups)| ids.name == groups.name)
    }

    /// The `name`, with a mark if some column has it.
    pub(crate) fn unused_name(&self, name: &str) -> String {
        unused_name(
            name.into(),
            &mut self.all_columns().map(|column| column.name.into()).collect::<HashSet<_>>(),
        )
    }

    /// Sets the weights or the counts. A new column is named `weight` or `count`, unless that name is taken.
    pub(crate) fn set_weights(&mut self, kind: WeightType, values: Vec<f64>) -> Result<()> {
        let old = if kind == WeightType::Count { &self.weights.counts } else { &self.weights.weights };
        let name = old.as_ref().map_or_else(|| self.unused_name(kind.noun()), |old| old.name.clone());
        self.weights.set(kind, &name, values)
    }

    /// A row's weight times its count, in the user's unit.
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.total(row)
    }

    pub(crate) fn all_weights(&self) -> Vec<f64> {
        (0..self.rows()).map(|row| self.weight(row)).collect()
    }

    /// The classes that a model of all the rows would know.
    pub(crate) fn classes(&self) -> Result<Classes> {
        Ok(TrainingSet::classes_of(self, &self.with_positive_weight(0..self.rows()))?.0)
    }

    /// The labels, for a verb that cannot do without them.
    pub(crate) fn require_labels(&self) -> Result<&Labels> {
        self.labels.as_ref().ok_or_else(|| {
            Error::data("the data has no label column")
                .with_remedy("name the column of classes with `label=` when loading")
        })
    }

    /// The chosen rows, which may repeat.
    pub(crate) fn select(&self, rows: &[usize], job: &Job) -> Result<Self> {
        let spellings = self.spellings.iter().map(|(name, own)| (name.clone(), own.select(rows))).collect();
        Ok(Self {
            spellings: Arc::new(spellings),
            ..self.select_with(self.features.select(rows, job)?, rows, job)?
        })
    }

    /// As [`select`](Self::select), with the `features` given.
    pub(crate) fn select_with(&self, features: Features, rows: &[usize], job: &Job) -> Result<Self> {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.selection.unwrap_or_default());
        checksum.update(bytemuck::cast_slice(rows));
        let is_whole = rows.iter().copied().eq(0..self.rows());
        let has_own_columns = features.columns.iter().map(|own| &own.name).eq(self
            .features
            .columns
            .iter()
            .map(|own| &own.name));
        let others = |others: &OtherColumns| {
            Ok(OtherColumns { values: others.values.select(rows, job)?, roles: others.roles.clone() })
        };
        let mut selected = Self {
            selection: if is_whole { self.selection } else { Some(checksum.finalize()) },
            indices: self.indices.filter(|_| has_own_columns),
            declared: self.declared.clone(),
            candidates: self.candidates.clone().filter(|_| has_own_columns),
            rules: if has_own_columns { self.rules.clone() } else { Arc::default() },
            spellings: Arc::default(),
            problem: self.problem.clone(),
            others: self.others.as_ref().map(others).transpose()?,
            time: self.time.as_ref().map(|time| time.select(rows)),
            features,
            naming: self.naming,
            labels: self.labels.as_ref().map(|labels| labels.select(rows)),
            ids: self.ids.as_ref().map(|ids| ids.select(rows)),
            groups: self.groups.as_ref().map(|groups| groups.select(rows)),
            grouping: self.grouping.as_ref().map(|grouping| grouping.select(rows)),
            weights: self.weights.select(rows),
            resampled: self.resampled.as_ref().map(|resampled| resampled.select(rows)),
            user_rows: None,
        };
        if !has_own_columns {
            selected.rename_columns_that_features_hide();
        }
        Ok(selected)
    }

    /// A model may make a feature of a column that has another role here.
    fn rename_columns_that_features_hide(&mut self) {
        let (mut taken, is_one) = (column_names(&self.features.columns), self.ids_are_groups());
        for column in self.ids.iter_mut().filter(|_| !is_one).chain(&mut self.groups) {
            column.name = unused_name(std::mem::take(&mut column.name), &mut taken);
        }
        self.ids = if is_one { self.groups.clone() } else { self.ids.take() };
        if let Some(OtherColumns { values, .. }) = &mut self.others {
            *values = values.with_unused_names(&mut taken);
        }
    }

    /// Fails unless there is memory for the lists of rows and columns that any work on the data makes.
    pub(crate) fn check_headroom(&self, job: &Job) -> Result<()> {
        check_memory_for_encoded_names(&self.features.columns, job)?;
        job.reserve_headroom(self.rows(), encoded_width(&self.features.columns))
    }

    /// The longest text that a row can hold, in bytes.
    pub(crate) fn text_per_row(&self) -> usize {
        self.all_columns().filter_map(|column| Some(longest(column.strings()?))).sum()
    }
}

/// The items at `rows`.
pub fn pick<T: Clone>(items: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| items[row].clone()).collect()
}

/// The length of the longest text, in bytes.
pub fn longest(texts: &[String]) -> usize {
    texts.iter().map(String::len).max().unwrap_or(0)
}
