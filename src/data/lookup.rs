//! Any column of a table by its name, whatever its role.

use std::collections::HashMap;
use std::sync::Arc;

use super::cells::format_date;
use super::roles::ColumnRole;
use super::{Categorical, Column, ColumnType, Data, Features, OtherColumns};
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::Rows;
use crate::report::Value;

/// One column's type and values, wherever they are stored.
#[derive(Clone)]
pub struct DataColumn<'a> {
    pub name: &'a str,
    pub column_type: ColumnType,
    pub role: ColumnRole,
    /// Its levels or its texts, if it has any.
    strings: Option<&'a Arc<[String]>>,
    storage: ColumnStorage<'a>,
}

#[derive(Clone, Copy)]
enum ColumnStorage<'a> {
    Matrix(&'a Rows, usize),
    Codes(&'a [Option<u32>]),
    Numbers(&'a [f64]),
}

impl<'a> DataColumn<'a> {
    fn of_codes(column: &'a Categorical, role: ColumnRole) -> Self {
        let (column_type, storage) =
            (ColumnType::Category(column.levels.clone()), ColumnStorage::Codes(&column.codes));
        Self { name: &column.name, column_type, role, strings: Some(&column.levels), storage }
    }

    fn of_numbers(name: &'a str, column_type: ColumnType, values: &'a [f64], role: ColumnRole) -> Self {
        Self { name, column_type, role, strings: None, storage: ColumnStorage::Numbers(values) }
    }

    /// As [`Features`] hold it.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        match self.storage {
            ColumnStorage::Matrix(matrix, column) => matrix.row(row).get(column),
            ColumnStorage::Codes(codes) => codes[row].map_or(f64::NAN, f64::from),
            ColumnStorage::Numbers(numbers) => numbers[row],
        }
    }

    /// The levels or the texts that its values are indices of.
    pub fn strings(&self) -> Option<&'a Arc<[String]>> {
        self.strings
    }

    /// The index of the row's level or text.
    pub fn code(&self, row: usize) -> Option<usize> {
        let value = self.value(row);
        (value >= 0.0 && self.strings.is_some_and(|strings| value < strings.len() as f64))
            .then_some(value as usize)
    }

    /// As a report shows it.
    pub fn cell(&self, row: usize) -> Value {
        match self.column_type {
            ColumnType::Number | ColumnType::Indicator => self.value(row).into(),
            ColumnType::Date => format_date(self.value(row)).into(),
            _ => self.strings.zip(self.code(row)).map(|(strings, code)| &strings[code]).into(),
        }
    }

    /// Its first `rows` rows as a categorical column, even if it is numeric.
    pub fn to_categorical(&self, rows: usize) -> Categorical {
        let Some(levels) = self.strings else {
            return Categorical::of_numbers(self.name, (0..rows).map(|row| self.value(row)));
        };
        let codes = (0..rows).map(|row| Some(self.code(row)? as u32)).collect();
        Categorical { name: self.name.into(), levels: levels.clone(), codes }
    }
}

impl Features {
    pub fn data_column(&self, position: usize) -> DataColumn<'_> {
        let column = &self.columns[position];
        DataColumn {
            name: &column.name,
            column_type: column.column_type.clone(),
            role: ColumnRole::Feature,
            strings: column.levels().or_else(|| self.texts(column)),
            storage: ColumnStorage::Matrix(self.matrix(), position),
        }
    }

    pub fn data_columns(&self) -> impl Iterator<Item = DataColumn<'_>> + Clone {
        (0..self.columns.len()).map(|position| self.data_column(position))
    }

    /// A dense copy of so many `rows` of the `columns`.
    pub fn of_columns(columns: &[DataColumn], rows: usize, job: &Job) -> Result<Self> {
        let types: Vec<Column> =
            columns.iter().map(|own| Column::new(own.name, own.column_type.clone())).collect();
        let texts = columns.iter().filter(|own| own.column_type == ColumnType::Text);
        let texts: HashMap<_, _> =
            texts.filter_map(|own| Some((own.name.into(), own.strings?.clone()))).collect();
        let fill =
            |row, out: &mut [f64]| out.iter_mut().zip(columns).for_each(|(out, own)| *out = own.value(row));
        Ok(Self::build(types, rows, job, fill)?.with_texts(texts))
    }
}

impl Data {
    /// The ids, the groups, the time and the columns without a role: all that names or describes the rows, but is
    /// not learnt from. Those that a table shows before its features come first.
    pub(crate) fn other_columns(&self) -> impl Iterator<Item = DataColumn<'_>> + Clone {
        self.leading_columns().chain(self.trailing_columns())
    }

    fn leading_columns(&self) -> impl Iterator<Item = DataColumn<'_>> + Clone {
        let ids = self
            .ids
            .iter()
            .filter(|_| !self.ids_are_groups())
            .map(|ids| DataColumn::of_codes(ids, ColumnRole::Id));
        let groups = self.groups.iter().map(|groups| DataColumn::of_codes(groups, ColumnRole::Group));
        let time =
            self.time.iter().filter(|time| self.features.columns.iter().all(|own| own.name != time.name));
        let time = time.map(|time| {
            DataColumn::of_numbers(&time.name, time.column_type(), &time.values, ColumnRole::Time)
        });
        ids.chain(groups).chain(time)
    }

    fn trailing_columns(&self) -> impl Iterator<Item = DataColumn<'_>> + Clone {
        let others =
            self.others.iter().flat_map(|others| others.values.data_columns().zip(others.roles.iter()));
        others.map(|(column, &role)| DataColumn { role, ..column })
    }

    /// Every column, in the order in which it is shown and saved.
    pub(crate) fn all_columns(&self) -> impl Iterator<Item = DataColumn<'_>> + Clone {
        let weights =
            [(&self.weights.weights, ColumnRole::Weight), (&self.weights.counts, ColumnRole::Count)];
        let weights = weights.into_iter().filter_map(|(column, role)| {
            column
                .as_ref()
                .map(|column| DataColumn::of_numbers(&column.name, ColumnType::Number, &column.values, role))
        });
        let label = self.labels.iter().map(|labels| DataColumn::of_codes(&labels.column, ColumnRole::Label));
        (self.leading_columns().chain(self.features.data_columns()).chain(self.trailing_columns()))
            .chain(weights)
            .chain(label)
    }

    /// All but its labels and its ids. The copy shares the features' values.
    pub(crate) fn descriptive_columns(&self) -> Self {
        Self {
            others: self.others.clone(),
            time: self.time.clone(),
            groups: self.groups.clone(),
            weights: self.weights.clone(),
            ..Self::of_features(self.features.clone(), self.naming)
        }
    }

    /// The column that a user names.
    pub(crate) fn column(&self, name: &str) -> Result<DataColumn<'_>> {
        self.all_columns().find(|column| column.name == name).ok_or_else(|| {
            let names = self.all_columns().map(|column| column.name);
            Error::argument(format!("there is no column {}", quoted(name))).with_remedy(suggest(
                name,
                names,
                "the columns are",
            ))
        })
    }

    /// Keeps the columns of the `old` data that have these `names` and have lost their roles, as a model may need them.
    pub(super) fn keep_as_others(&mut self, old: &Self, names: &[String], job: &Job) -> Result<()> {
        let is_lost =
            |own: &DataColumn| names.iter().any(|name| name == own.name) && self.column(own.name).is_err();
        let lost =
            old.leading_columns().filter(is_lost).map(|own| DataColumn { role: ColumnRole::OtherId, ..own });
        let columns: Vec<DataColumn> = old.trailing_columns().chain(lost).collect();
        if columns.len() > old.trailing_columns().count() {
            let roles = columns.iter().map(|column| column.role).collect();
            self.others =
                Some(OtherColumns { values: Features::of_columns(&columns, old.rows(), job)?, roles });
        }
        Ok(())
    }

    /// The same data, with the columns of these `names` as further features. They hold numbers or dates.
    pub(crate) fn with_more_features(&self, names: &[String], job: &Job) -> Result<Self> {
        let added = names.iter().map(|name| self.column(name)).collect::<Result<Vec<_>>>()?;
        let columns = added.iter().map(|own| Column::new(own.name, own.column_type.clone()));
        let (all, kept): (Vec<_>, Vec<_>) =
            (self.features.columns.iter().cloned().chain(columns).collect(), (0..self.features()).collect());
        let features = self.features.extended(&kept, all.into(), job, |row, out| {
            out.iter_mut().zip(&added).for_each(|(out, column)| *out = column.value(row))
        })?;
        Ok(Self { features, indices: None, ..self.clone() })
    }
}
