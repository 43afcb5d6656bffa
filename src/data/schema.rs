//! The columns that a model was trained on, and the conversion of new data to them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::cells::ReadRules;
use super::class_names::{merge_spellings, spelled_as};
use super::conversion::ColumnConversion;
use super::matching::{ColumnMatcher, ColumnPositions, ColumnSource};
use super::{Categorical, Classes, Column, ColumnNaming, ColumnType, Data, Features};
use crate::base::wording::{listed, quoted};
use crate::base::{Job, Result};
use crate::compute::linalg::Rows;

#[derive(Clone)]
pub struct Schema {
    pub columns: Arc<[Column]>,
    pub naming: ColumnNaming,
    /// Where they stood in the training table, if some of its columns were left out by default.
    pub positions: Option<ColumnPositions>,
    pub rules: Arc<ReadRules>,
    pub label: String,
    /// The class that `rest=` made of all but the positive one.
    pub rest: Option<String>,
    /// Whether data may have further columns, in which all the training rows had 0. A model of LIBSVM does not say how
    /// many columns it was trained on.
    pub takes_more_columns: bool,
    /// Whether a cell that a sparse row leaves out is the number 0 in every column.
    pub suits_sparse_rows: bool,
}

/// What occurred in scoring but never in training.
#[derive(Clone, Default)]
pub struct UnseenValues {
    /// As (column, level).
    levels: BTreeSet<(String, String)>,
    /// Sparse columns that hold values, by position and name.
    columns: BTreeSet<(usize, String)>,
}

impl Schema {
    /// The schema of a model that was trained on `data`, and saw these of its `columns` and levels.
    pub fn of(data: &Data, columns: &Arc<[Column]>) -> Result<Self> {
        let labels = data.require_labels()?;
        Ok(Self {
            columns: columns.clone(),
            naming: data.naming,
            positions: ColumnPositions::of(data, columns),
            rules: data.rules.clone(),
            label: labels.column.name.clone(),
            rest: labels.rest.clone(),
            takes_more_columns: false,
            suits_sparse_rows: suits_sparse_rows(columns, &data.rules),
        })
    }

    /// A table of `features` that are already in its columns, and so are read as they are.
    pub fn table_of(&self, features: Features) -> Data {
        Data { rules: self.rules.clone(), ..Data::of_features(features, self.naming) }
    }

    /// The chosen rows of `data` in this schema's columns, order, types and levels.
    pub fn conform(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, UnseenValues)> {
        let is_own = Arc::ptr_eq(&self.rules, &data.rules);
        let (features, unseen) = self.arrange(data, rows, is_own, job)?;
        let is_code = |value| self.rules.missing_numbers.contains(&value);
        if is_own
            || self.rules.missing_numbers.is_empty()
            || !(is_code(0.0) || features.has_any(job, is_code)?)
        {
            return Ok((features, unseen));
        }
        Ok((features.map(job, |column, value| self.known(column, value))?, unseen))
    }

    /// The `value` in one of its columns, unless that number meant missing in training.
    #[inline]
    pub fn known(&self, column: usize, value: f64) -> f64 {
        if self.columns[column].is_number() { self.rules.number(value) } else { value }
    }

    /// The data `is_own` if it was read together with the training rows.
    fn arrange(
        &self,
        data: &Data,
        rows: &[usize],
        is_own: bool,
        job: &Job,
    ) -> Result<(Features, UnseenValues)> {
        let (columns, mut unseen) = (self.columns.clone(), UnseenValues::default());
        if is_own && (Arc::ptr_eq(&columns, &data.features.columns) || columns == data.features.columns) {
            return Ok((data.features.select(rows, job)?, unseen));
        }
        let matcher =
            ColumnMatcher { columns: &self.columns, naming: self.naming, positions: self.positions.as_ref() };
        let sources = matcher.sources(data, job)?;
        let mut targets = vec![None; data.features()];
        for (target, source) in sources.iter().enumerate() {
            if let ColumnSource::Feature(source) = *source {
                targets[source] = Some(target);
            }
        }
        if matcher.has_open_width(data) {
            let entries = rows.iter().flat_map(|&row| data.features.row(row).entries());
            let extra: BTreeSet<usize> =
                entries.map(|(column, _)| column).filter(|&at| targets[at].is_none()).collect();
            unseen.columns.extend(extra.into_iter().map(|at| (at, data.features.columns[at].name.clone())));
        }
        let is_in_place = targets.iter().copied().eq((0..columns.len()).map(Some));
        if let Rows::Sparse(matrix) = data.features.matrix()
            && columns.iter().all(Column::is_number)
            && !sources.iter().any(|source| matches!(source, ColumnSource::Other(_)))
        {
            let features = match is_in_place {
                true => data.features.select(rows, job)?.renamed(columns),
                false => Features::new(
                    columns.clone(),
                    matrix.rearranged(rows.iter().copied(), &targets, columns.len(), job)?,
                ),
            };
            return Ok((features, unseen));
        }
        let conversion = |(wanted, source)| {
            let found = ColumnSource::column(source, data);
            let spellings =
                found.as_ref().and_then(|found| data.spellings.get(found.name)).filter(|_| !is_own);
            ColumnConversion { wanted, found, spellings, rules: &self.rules }
        };
        let conversions: Vec<_> = self.columns.iter().zip(sources).map(conversion).collect();
        if is_in_place && conversions.iter().all(ColumnConversion::is_needless) {
            return Ok((data.features.select(rows, job)?.renamed(columns), unseen));
        }
        Ok((self.converted(&conversions, rows, &mut unseen, job)?, unseen))
    }

    fn converted(
        &self,
        conversions: &[ColumnConversion],
        rows: &[usize],
        unseen: &mut UnseenValues,
        job: &Job,
    ) -> Result<Features> {
        let count = conversions.iter().filter(|conversion| !conversion.is_needless()).count();
        job.check_memory(
            count as f64 * rows.len() as f64 * size_of::<f64>() as f64,
            "converting the columns",
        )?;
        let (mut texts, mut converted) = (HashMap::new(), Vec::new());
        for conversion in conversions {
            job.checkpoint()?;
            let name = &conversion.wanted.name;
            converted.push(match conversion.wanted.column_type {
                _ if conversion.is_needless() => None,
                ColumnType::Text => {
                    let Categorical { levels, codes, .. } = conversion.texts(rows);
                    texts.insert(name.clone(), levels);
                    Some(codes.into_iter().map(|code| code.map_or(f64::NAN, f64::from)).collect())
                }
                _ => Some(conversion.values(rows, |level| _ = unseen.levels.insert((name.clone(), level)))?),
            });
        }
        let features = Features::build(self.columns.clone(), rows.len(), job, |row, values| {
            for ((out, conversion), converted) in values.iter_mut().zip(conversions).zip(&converted) {
                *out = match (converted, &conversion.found) {
                    (Some(converted), _) => converted[row],
                    (None, found) => found.as_ref().map_or(0.0, |found| found.value(rows[row])),
                };
            }
        })?;
        Ok(features.with_texts(texts))
    }

    /// The data's labels, or else its column that has the name of the model's label, spelled as the model's `classes`.
    pub fn truth(&self, data: &Data, classes: &Classes, job: &Job) -> Result<Option<Categorical>> {
        let are_named = [data.naming, self.naming] == [ColumnNaming::Named; 2];
        let is_label = |column: &super::DataColumn| {
            column.name == self.label && column.role != super::ColumnRole::Ignored
        };
        let truth = match (&data.labels, are_named.then(|| data.all_columns().find(is_label)).flatten()) {
            (Some(labels), _) => labels.column.clone(),
            (None, Some(column)) => {
                let is_missing =
                    |class: &str| super::cells::is_missing_class(class) && !self.rules.is_not_missing(class);
                merge_spellings(column.to_categorical(data.rows()).with_levels_missing(is_missing), job)?
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(spelled_as(truth, &classes.names, self.rest.as_deref(), job)))
    }
}

pub(super) fn suits_sparse_rows(columns: &[Column], rules: &ReadRules) -> bool {
    !rules.number(0.0).is_nan() && columns.iter().all(Column::is_number)
}

impl UnseenValues {
    pub fn merge(&mut self, other: Self) {
        self.levels.extend(other.levels);
        self.columns.extend(other.columns);
    }

    /// Drops what it has of the columns that were `mentioned`, and adds the others to those.
    pub fn keep_new_columns(&mut self, mentioned: &mut BTreeSet<String>) {
        self.levels.retain(|(column, _)| !mentioned.contains(column));
        mentioned.extend(self.levels.iter().map(|(column, _)| column.clone()));
    }

    /// `subject` names the model or models that were trained without these.
    pub fn warn(&self, subject: &str, job: &Job) {
        if !self.columns.is_empty() {
            let columns = listed(self.columns.iter().map(|(_, name)| name));
            job.warn(format!("{subject} was trained without {columns}, so the values there are ignored"));
        }
        let pairs: Vec<_> = self.levels.iter().collect();
        for of_column in pairs.chunk_by(|a, b| a.0 == b.0) {
            let (column, levels) =
                (quoted(&of_column[0].0), listed(of_column.iter().map(|(_, level)| level)));
            job.warn(format!(
                "{subject} never saw {levels} in {column}; such rows count as having none of its known levels"
            ));
        }
    }
}
