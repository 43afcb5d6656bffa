//! Building [`Data`] from columns, however they were read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ndarray::Array2;

use super::cells::ReadRules;
use super::default_roles::DefaultRoles;
use super::raw_table::{ColumnValues, DenseCells, NumericCells, RawColumn};
use super::roles::{ColumnRole, named_columns};
use super::{
    Categorical, Column, ColumnNaming, ColumnType, Data, Features, Grouping, OtherColumns, RowWeights,
    TimeColumn, WeightType, unused_name, warnings,
};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Rows, Sparse};
use crate::syntax::options::Settings;

pub struct RawTable<'a> {
    pub rows: usize,
    pub naming: ColumnNaming,
    pub columns: Vec<RawColumn<'a>>,
    pub rules: ReadRules,
    /// Nothing is guessed about the columns of a matrix that has no names.
    pub is_file: bool,
}

impl RawTable<'_> {
    pub fn assemble(self, settings: &Settings, cells: NumericCells, job: &Job) -> Result<Data> {
        self.build(settings, cells, true, job)
    }

    /// No column becomes an id or a group that is not one already.
    pub fn assemble_in_roles(self, settings: &Settings, cells: NumericCells, job: &Job) -> Result<Data> {
        self.build(settings, cells, false, job)
    }

    fn build(
        mut self,
        settings: &Settings,
        cells: NumericCells,
        guesses_roles: bool,
        job: &Job,
    ) -> Result<Data> {
        job.reserve_headroom(self.rows, self.columns.len())?;
        let names: Vec<&str> = self.columns.iter().map(|column| column.name).collect();
        let mut features = match settings.has("features") {
            true => named_columns(&names, settings, "features")?,
            false => (0..names.len()).filter(|&at| self.columns[at].role.is_feature()).collect(),
        };
        let candidates = features.clone();
        self.apply_missing_levels();
        if (self.is_file || self.naming == ColumnNaming::Named) && !matches!(cells, NumericCells::Sparse(_)) {
            let mut table = DefaultRoles {
                columns: &mut self.columns,
                rows: self.rows,
                cells: &cells,
                rules: &self.rules,
            };
            table.read_dates();
            if guesses_roles {
                table.assign(settings, job);
            }
        }
        features.retain(|&at| self.columns[at].role.is_feature());
        let time =
            named_columns(&names, settings, "time")?.pop().map(|at| self.time(at, &cells)).transpose()?;
        let (weights, others) = (self.weights(settings, &cells)?, self.others(&cells, job)?);
        let are_all_kept = features.len() == candidates.len();
        let mut data = Data {
            candidates: (!are_all_kept).then(|| candidates.iter().map(|&at| names[at].into()).collect()),
            problem: features.iter().find_map(|&at| self.columns[at].problem.clone()),
            time,
            weights,
            others,
            ..Data::of_features(self.features(&features, cells, job)?, self.naming)
        };
        let (mut label, mut spellings) = (None, HashMap::new());
        for RawColumn { name, role, cells, spellings: own, .. } in self.columns {
            spellings.extend(own.filter(|_| role != ColumnRole::Label).map(|own| (name.to_string(), own)));
            match (role, cells) {
                (ColumnRole::Label, ColumnValues::Categorical(column)) => label = Some(column),
                (ColumnRole::Id, ColumnValues::Categorical(column)) => data.ids = Some(column),
                (ColumnRole::Group, ColumnValues::Categorical(column)) if settings.has("group") => {
                    data.groups = Some(checked_groups(column)?)
                }
                (ColumnRole::Group, ColumnValues::Categorical(column)) => data.groups = Some(column),
                _ => {}
            }
        }
        // One column may be both the id and the group.
        let is_also_id =
            settings.has("id") || (self.naming != ColumnNaming::Indices && !settings.has("group"));
        data.ids = data.ids.take().or_else(|| data.groups.clone().filter(|_| is_also_id));
        data.grouping = Grouping::by_columns(data.groups.as_ref(), data.ids.as_ref());
        (data.spellings, data.rules) = (spellings.into(), self.rules.into());
        data.set_labels(label, settings, job)?;
        let given: HashSet<&str> =
            named_columns(&names, settings, "categorical")?.iter().map(|&at| names[at]).collect();
        warnings::warn_of_categories(&data, |name| given.contains(name), job);
        Ok(data)
    }

    /// `missing=` applies to every column but those that classify, name or weigh the rows.
    fn apply_missing_levels(&mut self) {
        let rules = &self.rules;
        if rules.missing_words.is_empty() && rules.missing_numbers.is_empty() {
            return;
        }
        for column in
            self.columns.iter_mut().filter(|column| column.role.is_feature() || column.role.is_left_out())
        {
            if let ColumnValues::Categorical(levels) | ColumnValues::Text(levels) = &mut column.cells {
                *levels = levels.clone().with_levels_missing(|level| rules.names_as_missing(level));
            }
        }
    }

    fn numbers(&self, position: usize, cells: &NumericCells) -> Vec<f64> {
        (0..self.rows).map(|row| self.columns[position].value(row, position, cells)).collect()
    }

    fn time(&self, position: usize, cells: &NumericCells) -> Result<TimeColumn> {
        let column = &self.columns[position];
        let is_date = matches!(column.cells, ColumnValues::Dates(_));
        if !is_date && !column.cells.are_numbers() {
            return Err(column.problem.clone().unwrap_or_else(|| {
                Error::data(format!("the time {} holds neither dates nor numbers", quoted(column.name)))
                    .with_remedy("write its dates as `2025-01-31`")
            }));
        }
        let values = self.numbers(position, cells).into_iter().map(|time| self.rules.number(time));
        TimeColumn::new(column.name, values.collect(), is_date)
    }

    fn weights(&self, settings: &Settings, cells: &NumericCells) -> Result<RowWeights> {
        let (mut weights, weight_type) = (RowWeights::default(), WeightType::of(settings));
        if weight_type == WeightType::Count && settings.has("count") {
            return Err(Error::argument("`count=` and `weight_type=count` both give the counts")
                .with_remedy("leave one out")
                .at(settings.span("count")));
        }
        for (at, column) in
            self.columns.iter().enumerate().filter(|(_, column)| column.role.is_weight_or_count())
        {
            let kind = if column.role == ColumnRole::Count { WeightType::Count } else { weight_type };
            if !column.cells.are_numbers() {
                return Err(Error::data(format!(
                    "the {}s in {} are not numbers",
                    kind.noun(),
                    quoted(column.name)
                ))
                .with_remedy("give numbers"));
            }
            weights.set(kind, column.name, self.numbers(at, cells))?;
        }
        Ok(weights)
    }

    fn others(&self, cells: &NumericCells, job: &Job) -> Result<Option<OtherColumns>> {
        let (positions, rest): (Vec<usize>, Vec<usize>) =
            (0..self.columns.len()).partition(|&at| self.columns[at].role.is_left_out());
        if positions.is_empty() {
            return Ok(None);
        }
        // Columns that are left out may share a name.
        let mut taken: HashSet<String> = rest.iter().map(|&at| self.columns[at].name.into()).collect();
        let names = positions.iter().map(|&at| unused_name(self.columns[at].name.into(), &mut taken));
        let (columns, texts) = self.types(&positions, names);
        let values = match cells {
            NumericCells::Sparse(matrix)
                if !columns.iter().any(|column| column.column_type.has_strings()) =>
            {
                let deferred = |&at: &usize| matches!(self.columns[at].cells, ColumnValues::Deferred);
                match positions.iter().all(deferred) {
                    true => Features::new(columns, sparse_columns(matrix, &positions, job)?),
                    false => self.copied(&positions, columns, cells, job)?,
                }
            }
            _ => self.copied(&positions, columns, cells, job)?,
        };
        let roles: Arc<[ColumnRole]> = positions.iter().map(|&at| self.columns[at].role).collect();
        Ok(Some(OtherColumns { values: values.with_texts(texts), roles }))
    }

    /// The columns at these `positions` under these `names`, and the texts of those that have any.
    fn types(
        &self,
        positions: &[usize],
        names: impl Iterator<Item = String>,
    ) -> (Vec<Column>, HashMap<String, Arc<[String]>>) {
        let mut texts = HashMap::new();
        let column = |(&at, name): (&usize, String)| {
            let column_type = match &self.columns[at].cells {
                ColumnValues::Numbers(_) | ColumnValues::Deferred => ColumnType::Number,
                ColumnValues::Dates(_) => ColumnType::Date,
                ColumnValues::Categorical(column) => ColumnType::Category(column.levels.clone()),
                ColumnValues::Text(column) => {
                    texts.insert(name.clone(), column.levels.clone());
                    ColumnType::Text
                }
            };
            Column::new(name, column_type)
        };
        (positions.iter().zip(names).map(column).collect(), texts)
    }

    /// The `value` of a cell of the column at this `position`, unless `missing=` names that number.
    #[inline]
    fn known(&self, position: usize, value: f64) -> f64 {
        if self.columns[position].cells.are_numbers() { self.rules.number(value) } else { value }
    }

    fn copied(
        &self,
        positions: &[usize],
        columns: Vec<Column>,
        cells: &NumericCells,
        job: &Job,
    ) -> Result<Features> {
        Features::build(columns, self.rows, job, |row, values| {
            for (value, &at) in values.iter_mut().zip(positions) {
                *value = self.known(at, self.columns[at].value(row, at, cells));
            }
        })
    }

    fn features(&self, positions: &[usize], cells: NumericCells, job: &Job) -> Result<Features> {
        let (columns, texts) =
            self.types(positions, positions.iter().map(|&at| self.columns[at].name.into()));
        let features = match cells {
            NumericCells::Sparse(matrix) => self.sparse_features(positions, columns, matrix, job)?,
            NumericCells::Dense(cells) => Features::new(columns, self.in_place(positions, cells, job)?),
            NumericCells::ByCell(_) => self.copied(positions, columns, &cells, job)?,
        };
        Ok(features.with_texts(texts))
    }

    /// Each row moves towards the start of the table, as no row gets wider.
    fn in_place(&self, positions: &[usize], cells: DenseCells, job: &Job) -> Result<Array2<f64>> {
        let (DenseCells { mut values, width, slots }, count) = (cells, positions.len());
        let is_aligned = positions.iter().map(|&at| slots[at]).eq((0..width).map(Some));
        let is_changed = |&(_, &at): &(usize, &usize)| {
            !is_aligned
                || !self.rules.missing_numbers.is_empty()
                || !matches!(self.columns[at].cells, ColumnValues::Deferred)
        };
        let (changed, mut old): (Vec<_>, _) =
            (positions.iter().enumerate().filter(is_changed).collect(), Vec::new());
        for row in (0..self.rows).take_while(|_| !changed.is_empty()) {
            job.checkpoint()?;
            if !is_aligned {
                old.clear();
                old.extend_from_slice(&values[row * width..][..width]);
            }
            let new = &mut values[row * count..][..count];
            for &(column, &at) in &changed {
                let stored =
                    || if is_aligned { new[column] } else { slots[at].map_or(f64::NAN, |slot| old[slot]) };
                new[column] = self.known(at, self.columns[at].cells.value(row).unwrap_or_else(stored));
            }
        }
        values.truncate(self.rows * count);
        values.shrink_to_fit();
        Array2::from_shape_vec((self.rows, count), values).map_err(Error::internal)
    }

    fn sparse_features(
        &self,
        positions: &[usize],
        columns: Vec<Column>,
        matrix: Sparse,
        job: &Job,
    ) -> Result<Features> {
        if let Some(column) = columns.iter().find(|column| !column.is_number()) {
            let (name, holds) = (quoted(&column.name), column.column_type.plural());
            return Err(Error::argument(format!(
                "sparse data has only numbers, so {name} cannot hold {holds}"
            ))
            .with_remedy("give each level a column of its own, and leave out `categorical=` and `text=`"));
        }
        let is_whole = positions.iter().copied().eq(0..matrix.dim().1);
        let matrix: Rows = if is_whole { matrix } else { sparse_columns(&matrix, positions, job)? }.into();
        let features = Features::new(columns, matrix);
        if self.rules.missing_numbers.is_empty() {
            return Ok(features);
        }
        features.map(job, |_, value| self.rules.number(value))
    }
}

/// The columns at these `positions`, in that order.
fn sparse_columns(matrix: &Sparse, positions: &[usize], job: &Job) -> Result<Sparse> {
    let mut targets = vec![None; matrix.dim().1];
    positions.iter().enumerate().for_each(|(target, &source)| targets[source] = Some(target));
    matrix.rearranged(0..matrix.dim().0, &targets, positions.len(), job)
}

pub fn checked_groups(groups: Categorical) -> Result<Categorical> {
    match groups.codes.iter().position(Option::is_none) {
        None => Ok(groups),
        Some(row) => {
            Err(Error::data(format!("row {} has no group in the column {}", row + 1, quoted(&groups.name)))
                .with_remedy("give every row a group"))
        }
    }
}
