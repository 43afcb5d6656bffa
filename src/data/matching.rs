//! Matching the columns of new data to those of a model.

use std::collections::{HashMap, HashSet};

use super::{Column, ColumnRole, Data, DataColumn};
use crate::base::wording::{counted, listed, quoted, suggest};
use crate::base::{Error, Job, Result};

/// Where the names of a table's columns came from, which decides how they are matched.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnNaming {
    Named,
    /// limen generated them from the columns' positions.
    Positions,
    /// They come from a LIBSVM file's indices.
    Indices,
}

/// The indices that a LIBSVM file spans. Such a file does not say how many columns it has.
#[derive(Clone, Copy)]
pub struct IndexRange {
    pub first: usize,
    pub last: usize,
    /// Whether `first` is 1 only because the index 0 does not occur.
    pub guessed: bool,
}

/// 7 for `x7`.
pub fn index_in(name: &str) -> Option<usize> {
    name.strip_prefix('x').filter(|digits| *digits == "0" || !digits.starts_with(['0', '+']))?.parse().ok()
}

impl Data {
    /// The index that each column had in the LIBSVM file that it came from.
    pub(crate) fn file_indices(&self) -> Option<Vec<usize>> {
        self.indices.and_then(|_| self.features.columns.iter().map(|column| index_in(&column.name)).collect())
    }
}

/// Where a model's columns stood among those of its training table that no option left out.
#[derive(Clone)]
pub struct ColumnPositions {
    pub width: usize,
    pub of_columns: Vec<usize>,
}

impl ColumnPositions {
    /// If the `columns` are some of those of the `data`, but not all.
    pub fn of(data: &Data, columns: &[Column]) -> Option<Self> {
        let candidates = data.candidates.as_ref()?;
        let positions: HashMap<&String, usize> = candidates.iter().zip(0..).collect();
        let of_columns =
            columns.iter().map(|column| positions.get(&column.name).copied()).collect::<Option<_>>()?;
        Some(Self { width: candidates.len(), of_columns })
    }
}

/// Where new data has one of a model's columns.
#[derive(Clone)]
pub enum ColumnSource<'a> {
    Feature(usize),
    Other(DataColumn<'a>),
    /// A sparse table leaves it out.
    Zeros,
}

impl<'a> ColumnSource<'a> {
    pub fn column(self, data: &'a Data) -> Option<DataColumn<'a>> {
        match self {
            Self::Feature(position) => Some(data.features.data_column(position)),
            Self::Other(column) => Some(column),
            Self::Zeros => None,
        }
    }
}

/// The columns that a model may read, by name.
fn sources_by_name(data: &Data) -> HashMap<&str, ColumnSource<'_>> {
    let others = data.other_columns().map(|column| (column.name, ColumnSource::Other(column)));
    let features =
        data.features.columns.iter().zip(0..).map(|(own, at)| (own.name.as_str(), ColumnSource::Feature(at)));
    others.chain(features).collect()
}

/// The columns that a model needs, and where their names came from.
pub struct ColumnMatcher<'a> {
    pub columns: &'a [Column],
    pub naming: ColumnNaming,
    pub positions: Option<&'a ColumnPositions>,
}

impl ColumnMatcher<'_> {
    /// Whether columns past the data's last count as zeros, and those that the model lacks are ignored.
    pub fn has_open_width(&self, data: &Data) -> bool {
        let is_sparse_matrix = data.naming == ColumnNaming::Positions && data.features.matrix().is_sparse();
        data.indices.is_some() || (self.naming == ColumnNaming::Indices && is_sparse_matrix)
    }

    /// Where each of the model's columns is in `data`.
    pub fn sources<'a>(&self, data: &'a Data, job: &Job) -> Result<Vec<ColumnSource<'a>>> {
        let shares_names = match (self.naming, data.naming) {
            (ColumnNaming::Positions, _) | (_, ColumnNaming::Positions) => false,
            (ColumnNaming::Named, ColumnNaming::Indices) => {
                data.indices.is_none_or(|file| self.names_indices_of(file))
            }
            _ => true,
        };
        if shares_names { self.by_name(data) } else { self.by_position(data, job) }
    }

    /// Whether the model's names `x1`, `x2`, … are the file's indices. They are not if one side counts from 0 and the
    /// other from 1.
    fn names_indices_of(&self, file: IndexRange) -> bool {
        let indices = self.columns.iter().map(|column| index_in(&column.name));
        let Some(indices) = indices.collect::<Option<Vec<usize>>>() else { return false };
        let other_start = 1 - file.first;
        !indices.iter().copied().eq(other_start..other_start + indices.len())
            || indices.iter().all(|index| (file.first..=file.last).contains(index))
    }

    /// Which columns are left out by default depends on the rows, so positions count those columns too.
    fn among_candidates<'a>(&self, data: &'a Data) -> Option<Vec<ColumnSource<'a>>> {
        let positions =
            self.positions.map_or_else(|| (0..self.columns.len()).collect(), |own| own.of_columns.clone());
        let width = self.positions.map_or(self.columns.len(), |own| own.width);
        let Some(candidates) = &data.candidates else {
            return (data.features() == width)
                .then(|| positions.into_iter().map(ColumnSource::Feature).collect());
        };
        let sources = (candidates.len() == width).then(|| sources_by_name(data))?;
        positions.into_iter().map(|at| sources.get(candidates[at].as_str()).cloned()).collect()
    }

    fn by_position<'a>(&self, data: &'a Data, job: &Job) -> Result<Vec<ColumnSource<'a>>> {
        if let Some(sources) = self.among_candidates(data) {
            return Ok(sources);
        }
        let (found, wanted) = (data.features(), self.columns.len());
        let mismatch = || format!("the data has {} and the model needs {wanted}", counted(found, "feature"));
        if found != wanted && !self.has_open_width(data) {
            return Err(Error::data(mismatch()).with_remedy(
                "columns without names go by position, so give exactly the model's, in order, and put any other \
                 in `label=` or `ignore=`",
            ));
        }
        if found < wanted && data.indices.is_some_and(|file| file.guessed) {
            job.warn(format!(
                "{}, so the file's indices may start at 0 or at 1; they were read as starting at 1. Say \
                 which with `zero_based=` when loading",
                mismatch()
            ));
        }
        Ok((0..wanted)
            .map(|at| if at < found { ColumnSource::Feature(at) } else { ColumnSource::Zeros })
            .collect())
    }

    fn by_name<'a>(&self, data: &'a Data) -> Result<Vec<ColumnSource<'a>>> {
        let data_names =
            || data.all_columns().filter(|own| own.role != ColumnRole::Label).map(|own| own.name);
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let positions = sources_by_name(data);
        let is_zeros = |name: &str| {
            let indices = data.indices.zip(index_in(name));
            indices.is_some_and(|(file, index)| !(file.first..=file.last).contains(&index))
        };
        let absent: Vec<&str> =
            names().filter(|name| !positions.contains_key(name) && !is_zeros(name)).collect();
        let Some(first) = absent.first() else {
            return Ok(names()
                .map(|name| positions.get(name).cloned().unwrap_or(ColumnSource::Zeros))
                .collect());
        };
        let used: HashSet<&str> = names().collect();
        let extra: Vec<&str> = data_names().filter(|name| !used.contains(name)).collect();
        let remedy = if data.labels.as_ref().is_some_and(|labels| labels.column.name == *first) {
            format!(
                "{} is the data's label; load it with `label=` naming another column, or `label=\"\"`",
                quoted(first)
            )
        } else if extra.is_empty() || data.indices.is_some() {
            "add what is missing".into()
        } else {
            suggest(first, extra.iter().copied(), "columns are matched by name, and the data's others are")
        };
        Err(Error::data(format!("the model needs {}, which the data lacks", listed(&absent)))
            .with_remedy(remedy))
    }
}
