//! Building [`Data`] from columns, however they were read.

use ndarray::Array2;

use super::{
    Categorical, Column, ColumnNaming, ColumnRole, Data, Features, Grouping, Labels, RowWeights, WeightType,
    warnings,
};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Rows, Sparse};
use crate::syntax::options::Settings;

pub enum ColumnValues {
    Numbers(Vec<f64>),
    Categorical(Categorical),
    /// A column that is ignored, or whose values are in the [`FeatureValues`].
    Deferred,
}

/// A table as it was read, before its columns are checked and put in their roles.
pub struct RawTable<'a> {
    pub rows: usize,
    pub naming: ColumnNaming,
    pub columns: Vec<RawColumn<'a>>,
}

pub struct RawColumn<'a> {
    pub name: &'a str,
    pub role: ColumnRole,
    pub cells: ColumnValues,
}

/// The values of the features that are [`ColumnValues::Deferred`].
pub enum FeatureValues<'a> {
    /// A function of the row and the column.
    ByCell(&'a (dyn Fn(usize, usize) -> f64 + Sync)),
    /// All the features in row-major order, with placeholders for the categorical ones.
    Dense(Vec<f64>),
    /// All the features, which are numeric and stay sparse.
    Sparse(Sparse),
}

impl RawTable<'_> {
    pub fn assemble(self, settings: &Settings, values: FeatureValues, job: &Job) -> Result<Data> {
        job.reserve_headroom(self.rows, self.columns.len())?;
        let (mut label, mut ids, mut groups, mut weights) = (None, None, None, RowWeights::default());
        let weight_type = WeightType::of(settings);
        if weight_type == WeightType::Count && settings.has("count") {
            return Err(Error::argument("`count=` and `weight_type=count` both give the counts")
                .with_remedy("leave one out")
                .at(settings.span("count")));
        }
        let (mut columns, mut sources) = (Vec::new(), Vec::new());
        for (position, RawColumn { name, role, cells }) in self.columns.into_iter().enumerate() {
            match (role, cells) {
                (ColumnRole::Label, ColumnValues::Categorical(categorical)) => label = Some(categorical),
                (ColumnRole::Id, ColumnValues::Categorical(categorical)) => ids = Some(categorical),
                (ColumnRole::Group, ColumnValues::Categorical(categorical)) => {
                    groups = Some(checked_groups(categorical)?)
                }
                (ColumnRole::Weight, ColumnValues::Numbers(values)) => {
                    weights.set(weight_type, name, values)?
                }
                (ColumnRole::Count, ColumnValues::Numbers(values)) => {
                    weights.set(WeightType::Count, name, values)?
                }
                (ColumnRole::Feature | ColumnRole::Category, cells) => {
                    let levels = if let ColumnValues::Categorical(categorical) = &cells {
                        Some(categorical.levels.to_vec())
                    } else {
                        None
                    };
                    columns.push(Column { name: name.into(), levels });
                    sources.push((position, cells));
                }
                _ => {}
            }
        }
        let features = match values {
            FeatureValues::Sparse(matrix) => sparse_features(matrix.into(), columns, &sources, job)?,
            FeatureValues::Dense(values) => dense_features(values, self.rows, columns, &sources)?,
            FeatureValues::ByCell(value_at) => Features::build(columns, self.rows, job, |row, values| {
                for (value, (position, cells)) in values.iter_mut().zip(&sources) {
                    *value = match cells {
                        ColumnValues::Numbers(numbers) => numbers[row],
                        ColumnValues::Categorical(categorical) => {
                            categorical.codes[row].map_or(f64::NAN, f64::from)
                        }
                        ColumnValues::Deferred => value_at(row, *position),
                    };
                }
            })?,
        };
        // One column may be both the id and the group.
        let ids = ids.or_else(|| groups.clone().filter(|_| settings.has("id")));
        let grouping = Grouping::by_columns(groups.as_ref(), ids.as_ref());
        let mut data = Data { ids, groups, grouping, weights, ..Data::of_features(features, self.naming) };
        let positive = settings.optional::<String>("positive");
        let labels = match label {
            Some(label) => Labels::new(label, positive.as_deref(), |row| data.weights.count(row)).map(Some),
            None if positive.is_some() => data.require_labels().map(|_| None),
            None => Ok(None),
        };
        data.labels = labels.map_err(|error| error.at(settings.span("positive")))?;
        warnings::warn(&data, settings, job);
        Ok(data)
    }
}

/// The values of a numeric column that has this role.
pub fn values_for_role(role: ColumnRole, name: &str, numbers: impl Iterator<Item = f64>) -> ColumnValues {
    match role {
        ColumnRole::Feature | ColumnRole::Ignored => ColumnValues::Deferred,
        ColumnRole::Weight | ColumnRole::Count => ColumnValues::Numbers(numbers.collect()),
        _ => ColumnValues::Categorical(Categorical::of_numbers(name, numbers)),
    }
}

fn dense_features(
    mut values: Vec<f64>,
    rows: usize,
    columns: Vec<Column>,
    sources: &[(usize, ColumnValues)],
) -> Result<Features> {
    values.shrink_to_fit();
    let mut values = Array2::from_shape_vec((rows, columns.len()), values).map_err(Error::internal)?;
    for (values, (_, cells)) in values.columns_mut().into_iter().zip(sources) {
        if let ColumnValues::Categorical(categorical) = cells {
            values
                .into_iter()
                .zip(&categorical.codes)
                .for_each(|(value, code)| *value = code.map_or(f64::NAN, f64::from));
        }
    }
    Ok(Features::new(columns, values))
}

fn sparse_features(
    matrix: Rows,
    columns: Vec<Column>,
    sources: &[(usize, ColumnValues)],
    job: &Job,
) -> Result<Features> {
    if let Some(category) = columns.iter().find(|column| !column.is_number()) {
        return Err(Error::argument(format!(
            "sparse data has only numbers, so {} cannot be a category",
            quoted(&category.name)
        ))
        .with_remedy("give each level a column of its own, and leave out `categorical=`"));
    }
    if columns.len() == matrix.width() {
        return Ok(Features::new(columns, matrix));
    }
    let mut targets = vec![None; matrix.width()];
    sources.iter().enumerate().for_each(|(target, &(source, _))| targets[source] = Some(target));
    Features::build_sparse(columns.into(), matrix.count(), matrix.stored().len(), job, |row, out| {
        for (column, value) in matrix.row(row).entries() {
            targets[column].inspect(|&target| out.push(target, value));
        }
    })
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
