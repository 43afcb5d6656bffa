//! The columns that a model was trained on, and the conversion of new data to them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::categorical::{LevelIndex, level_value};
use super::matching::ColumnMatcher;
use super::missing::is_missing_number;
use super::{Categorical, Column, ColumnNaming, Data, Features, Labels, UNSEEN};
use crate::base::wording::{format_number, listed, quoted};
use crate::base::{Error, Job, Result};

#[derive(Clone)]
pub struct Schema {
    pub columns: Arc<[Column]>,
    pub naming: ColumnNaming,
    pub label: String,
    /// The numbers that the training file used for a missing value.
    pub missing: Vec<f64>,
}

/// What occurred in scoring but never in training.
#[derive(Clone, Default)]
pub struct UnseenValues {
    /// As (column, level).
    levels: BTreeSet<(String, String)>,
    /// Sparse columns that hold values, by position and name.
    columns: BTreeSet<(usize, String)>,
    /// The first number that meant missing in training, as (row, column, text).
    missing_code: Option<(usize, String, String)>,
}

/// How a column of the new data is converted to one of the model's.
enum Conversion {
    Unchanged,
    /// The value for each level of a categorical column.
    Recoded(Vec<f64>),
    /// The level code for each number, by its bits.
    LookedUp(HashMap<u64, f64>),
}

impl Schema {
    /// The schema of a model that was trained on `data`, and saw these of its `columns` and levels.
    pub fn of(data: &Data, columns: &Arc<[Column]>) -> Result<Self> {
        let label = data.require_labels()?.column.name.clone();
        Ok(Self { columns: columns.clone(), naming: data.naming, label, missing: data.missing_codes.clone() })
    }

    /// The chosen rows of `data` in this schema's columns, order, types and levels.
    pub fn conform(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, UnseenValues)> {
        let (features, mut unseen) = self.arrange(data, rows, job)?;
        if !self.missing.is_empty() {
            let found = features
                .find(|column, value| self.columns[column].is_number() && self.missing.contains(&value));
            unseen.missing_code = found.map(|(row, column, value)| {
                (rows[row], self.columns[column].name.clone(), format_number(value))
            });
        }
        Ok((features, unseen))
    }

    fn arrange(&self, data: &Data, rows: &[usize], job: &Job) -> Result<(Features, UnseenValues)> {
        let (columns, data_columns) = (self.columns.clone(), &data.features.columns);
        if Arc::ptr_eq(&columns, data_columns) || columns == *data_columns {
            return Ok((data.features.select(rows, job)?, UnseenValues::default()));
        }
        let matcher = ColumnMatcher { columns: &self.columns, naming: self.naming };
        let (sources, mut unseen) = (matcher.sources(data, job)?, UnseenValues::default());
        let mut targets = vec![None; data_columns.len()];
        for (target, source) in sources.iter().enumerate() {
            source.inspect(|&source| targets[source] = Some(target));
        }
        if matcher.has_open_width(data) {
            let entries = rows.iter().flat_map(|&row| data.features.row(row).entries());
            let extra: BTreeSet<usize> =
                entries.map(|(column, _)| column).filter(|&column| targets[column].is_none()).collect();
            unseen
                .columns
                .extend(extra.into_iter().map(|column| (column, data_columns[column].name.clone())));
        }
        if data.features.matrix().is_sparse() && columns.iter().all(Column::is_number) {
            let (stored, mut entries) = (data.features.stored_in(rows), Vec::new());
            let features = Features::build_sparse(columns, rows.len(), stored, job, |row, out| {
                let own = data.features.row(rows[row]).entries();
                entries.extend(own.filter_map(|(column, value)| Some((targets[column]?, value))));
                entries.sort_unstable_by_key(|&(column, _)| column);
                entries.drain(..).for_each(|(column, value)| out.push(column, value));
            })?;
            return Ok((features, unseen));
        }
        let cell =
            |row: usize, source: Option<usize>| source.map_or(0.0, |at| data.features.row(row).get(at));
        let (mut conversions, absent) = (Vec::new(), Column::number(""));
        for (wanted, source) in columns.iter().zip(sources) {
            let found = source.map_or(&absent, |source| &data_columns[source]);
            let cells = rows
                .iter()
                .map(|&row| (row, cell(row, source)))
                .filter(|&(_, value)| if found.is_number() { !value.is_nan() } else { value >= 0.0 });
            conversions.push((source, conversion(wanted, found, cells, &mut unseen)?));
        }
        let in_place = |(position, (source, conversion)): (usize, &(Option<usize>, Conversion))| {
            *source == Some(position) && matches!(conversion, Conversion::Unchanged)
        };
        if conversions.len() == data.features() && conversions.iter().enumerate().all(in_place) {
            return Ok((data.features.select(rows, job)?.renamed(columns), unseen));
        }
        let features = Features::build(columns, rows.len(), job, |row, values| {
            for (out, (source, conversion)) in values.iter_mut().zip(&conversions) {
                let value = cell(rows[row], *source);
                *out = match conversion {
                    Conversion::Recoded(table) if value >= 0.0 => table[value as usize],
                    Conversion::LookedUp(table) if !value.is_nan() => table[&value.to_bits()],
                    _ => value,
                };
            }
        })?;
        Ok((features, unseen))
    }

    /// The data's labels, or else its feature that has the name of the model's label.
    pub fn truth(&self, data: &Data) -> Result<Option<Categorical>> {
        if let Some(labels) = &data.labels {
            return Ok(Some(labels.column.clone()));
        }
        let columns = &data.features.columns;
        let Some(position) = columns.iter().position(|column| {
            [data.naming, self.naming] == [ColumnNaming::Named; 2] && column.name == self.label
        }) else {
            return Ok(None);
        };
        Ok(Some(Labels::new(data.features.to_categorical(position), None, |_| 1.0)?.column))
    }
}

/// `cells` are the rows and values that are to be converted, without the missing ones.
fn conversion(
    wanted: &Column,
    found: &Column,
    cells: impl Iterator<Item = (usize, f64)>,
    unseen: &mut UnseenValues,
) -> Result<Conversion> {
    let name = quoted(&wanted.name);
    match (&wanted.levels, &found.levels) {
        (None, None) => Ok(Conversion::Unchanged),
        (None, Some(levels)) => {
            let table: Vec<f64> = levels.iter().map(|level| level_value(level).unwrap_or(f64::NAN)).collect();
            let mut cells = cells.map(|(row, code)| (row, code as usize));
            match cells.find(|&(_, code)| table[code].is_nan() && !is_missing_number(&levels[code])) {
                None => Ok(Conversion::Recoded(table)),
                Some((row, code)) => {
                    let message = format!(
                        "the model reads {name} as numbers, but row {} has {}",
                        row + 1,
                        quoted(&levels[code])
                    );
                    Err(Error::data(message).with_remedy("correct it, or leave it empty if it is missing"))
                }
            }
        }
        (Some(known), Some(levels)) => {
            let index = LevelIndex::new(known);
            let table: Vec<f64> =
                levels.iter().map(|level| index.find(level).map_or(UNSEEN, |code| code as f64)).collect();
            let new: BTreeSet<usize> =
                cells.map(|(_, code)| code as usize).filter(|&code| table[code] == UNSEEN).collect();
            unseen.levels.extend(new.into_iter().map(|code| (wanted.name.clone(), levels[code].clone())));
            Ok(Conversion::Recoded(table))
        }
        (Some(known), None) => {
            let (index, mut table) = (LevelIndex::new(known), HashMap::new());
            for (row, number) in cells {
                let code = match *index.with_value(number) {
                    [code] => code as f64,
                    [] => {
                        unseen.levels.insert((wanted.name.clone(), format_number(number)));
                        UNSEEN
                    }
                    ref several => {
                        let (row, levels) = (row + 1, listed(super::pick(known, several)));
                        return Err(Error::data(format!(
                            "the number in row {row} of {name} could be any of the levels {levels}"
                        ))
                        .with_remedy("load the data with that column in `categorical=`"));
                    }
                };
                table.insert(number.to_bits(), code);
            }
            Ok(Conversion::LookedUp(table))
        }
    }
}

impl UnseenValues {
    pub fn merge(&mut self, other: Self) {
        self.levels.extend(other.levels);
        self.columns.extend(other.columns);
        self.missing_code = self.missing_code.take().or(other.missing_code);
    }

    /// `subject` names the model or models that were trained without these.
    pub fn warn(&self, subject: &str, job: &Job) {
        if !self.columns.is_empty() {
            let columns = listed(self.columns.iter().map(|(_, name)| name));
            job.warn(format!("{subject} was trained without {columns}, so the values there are ignored"));
        }
        if let Some((row, column, code)) = &self.missing_code {
            job.warn(format!(
                "{code} meant missing when {subject} was trained, but counts as a number here, first in row {} of {}; \
                 make it missing, as `missing={code}` does when loading",
                row + 1,
                quoted(column)
            ));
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
