//! The feature columns of a table.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ndarray::Array2;

use super::column::{Column, ColumnType, unused_name};
use super::hashing::{mix, row_hash};
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{Row, Rows, Sparse};

/// The feature matrix. Each value is as its [`ColumnType`] says. NaN is missing, and no value is infinite. Sparse
/// features have no categories and no text. Clones share the values.
#[derive(Clone)]
pub struct Features {
    pub columns: Arc<[Column]>,
    values: Rows,
    /// The distinct texts of each column of text, by its name.
    texts: Option<Arc<HashMap<String, Arc<[String]>>>>,
    /// Just after one-hot encoding, the columns from before it.
    pub(super) unencoded: Option<Arc<[Column]>>,
}

impl Features {
    /// Makes `rows` rows by calling `fill` with each row's number and its zeroed values.
    pub fn build(
        columns: impl Into<Arc<[Column]>>,
        rows: usize,
        job: &Job,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self> {
        const CHUNK: usize = 1 << 16;
        let columns = columns.into();
        let width = columns.len().max(1);
        let what = format!("a table of {rows} rows and {} columns", columns.len());
        let mut values = job.zeroed(rows, columns.len(), &what)?;
        let step = CHUNK.div_ceil(width);
        job.map(values.chunks_mut(step * width).enumerate(), |(chunk, values)| {
            values.chunks_mut(width).enumerate().for_each(|(row, values)| fill(chunk * step + row, values));
            Ok(())
        })?;
        let values = Array2::from_shape_vec((rows, columns.len()), values).map_err(Error::internal)?;
        Ok(Self::new(columns, values))
    }

    pub fn new(columns: impl Into<Arc<[Column]>>, values: impl Into<Rows>) -> Self {
        Self { columns: columns.into(), values: values.into(), texts: None, unencoded: None }
    }

    /// As [`build`](Self::build), for columns that may include its own columns of text.
    pub fn rebuild(
        &self,
        columns: impl Into<Arc<[Column]>>,
        rows: usize,
        job: &Job,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self> {
        Ok(Self { texts: self.texts.clone(), ..Self::build(columns, rows, job, fill)? })
    }

    /// Its columns at the ascending positions `kept`, and then more, which `fill` gives for each row. `columns` has
    /// them all. Sparse features stay sparse.
    pub fn extended(
        &self,
        kept: &[usize],
        columns: Arc<[Column]>,
        job: &Job,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self> {
        if !self.values.is_sparse() {
            return self.rebuild(columns, self.rows(), job, |row, out| {
                let ((old, new), values) = (out.split_at_mut(kept.len()), self.row(row).values());
                old.iter_mut().zip(kept).for_each(|(out, &column)| *out = values[column]);
                fill(row, new);
            });
        }
        let (mut targets, mut new) = (vec![None; self.columns.len()], vec![0.0; columns.len() - kept.len()]);
        kept.iter().enumerate().for_each(|(target, &source)| targets[source] = Some(target));
        let mut values = Sparse::with_capacity(columns.len(), self.values.stored().len(), job)?;
        for row in 0..self.rows() {
            job.checkpoint()?;
            values.ensure_capacity(self.row(row).values().len() + new.len(), job)?;
            for (column, value) in self.row(row).entries() {
                targets[column].inspect(|&target| values.push(target, value));
            }
            fill(row, &mut new);
            (kept.len()..).zip(&new).for_each(|(column, &value)| values.push(column, value));
            values.end_row();
        }
        Ok(Self::new(columns, values))
    }

    pub fn with_texts(self, texts: HashMap<String, Arc<[String]>>) -> Self {
        Self { texts: (!texts.is_empty()).then(|| texts.into()), ..self }
    }

    /// The texts that the values of one of its columns are indices of, if that holds text.
    pub fn texts(&self, column: &Column) -> Option<&Arc<[String]>> {
        self.texts.as_ref().filter(|_| column.column_type == ColumnType::Text)?.get(&column.name)
    }

    /// As [`row_hash`], where text counts by its words, and not by its place in this table.
    #[inline(always)]
    pub fn row_hash(&self, row: usize) -> u64 {
        if self.texts.is_none() {
            return row_hash(self.row(row));
        }
        let cell = |(at, value): (usize, f64)| match self.texts(&self.columns[at]).filter(|_| value >= 0.0) {
            Some(texts) => {
                let text = &texts[value as usize];
                mix(at as u64, u64::from(crc32fast::hash(text.as_bytes())) | (text.len() as u64) << 32)
            }
            None => mix(at as u64, if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }),
        };
        self.row(row).entries().map(cell).fold(0, u64::wrapping_add)
    }

    /// Makes sparse features with up to `entries` stored values, by calling `fill` to add those of each row.
    pub fn build_sparse(
        columns: Arc<[Column]>,
        rows: usize,
        entries: usize,
        job: &Job,
        mut fill: impl FnMut(usize, &mut Sparse),
    ) -> Result<Self> {
        let mut values = Sparse::with_capacity(columns.len(), entries, job)?;
        for row in 0..rows {
            fill(row, &mut values);
            values.end_row();
        }
        Ok(Self::new(columns, values))
    }

    /// So many `rows` in its columns and its storage. `entries` gives up to `width` of a row's cells, in order, and the
    /// others are 0.
    pub fn of_entries<I: Iterator<Item = (usize, f64)>>(
        &self,
        rows: usize,
        width: usize,
        job: &Job,
        entries: impl Fn(usize) -> I + Sync,
    ) -> Result<Self> {
        if self.values.is_sparse() {
            let fill = |row: usize, out: &mut Sparse| {
                entries(row).for_each(|(column, value)| out.push(column, value))
            };
            return Self::build_sparse(self.columns.clone(), rows, rows * width, job, fill);
        }
        self.rebuild(self.columns.clone(), rows, job, |row, out| {
            entries(row).for_each(|(column, value)| out[column] = value)
        })
    }

    /// With another `value` in one `column` of each row.
    pub fn with_column(&self, column: usize, job: &Job, value: impl Fn(usize) -> f64 + Sync) -> Result<Self> {
        self.of_entries(self.rows(), self.values.stored_per_row() as usize + 2, job, |row| {
            let old = self.row(row).entries();
            (old.clone().take_while(move |&(at, _)| at < column))
                .chain([(column, value(row))])
                .chain(old.skip_while(move |&(at, _)| at <= column))
        })
    }

    pub fn rows(&self) -> usize {
        self.values.count()
    }

    pub fn matrix(&self) -> &Rows {
        &self.values
    }

    #[inline]
    pub fn row(&self, row: usize) -> Row<'_> {
        self.values.row(row)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.rows()).map(move |row| self.row(row).get(column))
    }

    /// The position of the column that an option names.
    pub fn position(&self, name: &str) -> Result<usize> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        names.clone().position(|known| known == name).ok_or_else(|| {
            Error::argument(format!("there is no feature {}", quoted(name))).with_remedy(suggest(
                name,
                names,
                "the features are",
            ))
        })
    }

    /// The positions of the categories and the indicators.
    pub fn categories(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| self.columns[at].level_count().is_some()).collect()
    }

    /// The number of stored values in the chosen rows.
    pub fn stored_in(&self, rows: &[usize]) -> usize {
        rows.iter().map(|&row| self.row(row).values().len()).sum()
    }

    /// Replaces each value by `change(column, value)`. Sparse features stay sparse if that maps 0 to 0.
    pub fn map(&self, job: &Job, change: impl Fn(usize, f64) -> f64 + Sync) -> Result<Self> {
        let width = self.columns.len();
        if self.values.is_sparse() && (0..width).all(|column| change(column, 0.0) == 0.0) {
            let entries = self.values.stored().len();
            return Self::build_sparse(self.columns.clone(), self.rows(), entries, job, |row, out| {
                self.row(row).entries().for_each(|(column, value)| out.push(column, change(column, value)));
            });
        }
        self.rebuild(self.columns.clone(), self.rows(), job, |row, out| {
            for (column, (out, &value)) in
                out.iter_mut().zip(self.row(row).to_dense(width).iter()).enumerate()
            {
                *out = change(column, value);
            }
        })
    }

    /// The first value that meets the `predicate`, as (row, column, value).
    pub fn find(&self, predicate: impl Fn(usize, f64) -> bool) -> Option<(usize, usize, f64)> {
        let width = self.columns.len();
        let matches_zero = (0..width).any(|column| predicate(column, 0.0));
        (0..self.rows()).find_map(|row| {
            let full = matches_zero.then(|| self.row(row).to_dense(width));
            let mut entries = full.as_deref().map_or(self.row(row), Row::Dense).entries();
            entries
                .find(|&(column, value)| predicate(column, value))
                .map(|(column, value)| (row, column, value))
        })
    }

    /// The same values under other names.
    pub fn renamed(&self, columns: Arc<[Column]>) -> Self {
        Self { columns, ..self.clone() }
    }

    /// The same columns, under names that are not `taken`.
    pub fn with_unused_names(&self, taken: &mut HashSet<String>) -> Self {
        let renamed =
            |own: &Column| Column::new(unused_name(own.name.clone(), taken), own.column_type.clone());
        let columns: Arc<[Column]> = self.columns.iter().map(renamed).collect();
        let texts = self
            .columns
            .iter()
            .zip(&*columns)
            .filter_map(|(old, new)| Some((new.name.clone(), self.texts(old)?.clone())));
        self.renamed(columns.clone()).with_texts(texts.collect())
    }

    /// Dense rows that are consecutive share its values.
    pub fn select(&self, rows: &[usize], job: &Job) -> Result<Self> {
        if rows.iter().copied().eq(0..self.rows()) {
            return Ok(self.clone());
        }
        if let (Rows::Dense(matrix), Some(&first)) = (&self.values, rows.first())
            && rows.iter().copied().eq(first..first + rows.len())
        {
            let values = matrix.clone().slice_move(ndarray::s![first..first + rows.len(), ..]);
            return Ok(Self { values: Rows::Dense(values), unencoded: None, ..self.clone() });
        }
        if self.values.is_sparse() {
            let selected = self.values.shifted(rows, Row::ZEROS, job)?;
            return Ok(Self::new(self.columns.clone(), selected));
        }
        self.rebuild(self.columns.clone(), rows.len(), job, |row, values| {
            values.copy_from_slice(self.row(rows[row]).values())
        })
    }

    /// Drops the levels that no row has.
    pub fn without_unused_levels(self, job: &Job) -> Result<Self> {
        let (mut recodings, mut columns) = (Vec::new(), None);
        for (position, column) in self.columns.iter().enumerate() {
            let Some(levels) = column.levels() else { continue };
            let mut used = vec![false; levels.len()];
            self.column(position).filter(|code| *code >= 0.0).for_each(|code| used[code as usize] = true);
            if used.contains(&false) {
                let kept: Vec<usize> = (0..used.len()).filter(|&level| used[level]).collect();
                let mut codes = vec![0.0; used.len()];
                kept.iter().enumerate().for_each(|(new, &old)| codes[old] = new as f64);
                columns.get_or_insert_with(|| self.columns.to_vec())[position].column_type =
                    ColumnType::Category(super::pick(levels, &kept).into());
                recodings.push((position, codes));
            }
        }
        let Some(columns) = columns else { return Ok(self) };
        self.rebuild(columns, self.rows(), job, |row, values| {
            values.copy_from_slice(self.row(row).values());
            for (position, codes) in &recodings {
                let value = &mut values[*position];
                *value = if *value >= 0.0 { codes[*value as usize] } else { *value };
            }
        })
    }

    /// Whether any stored value meets the `predicate`.
    pub fn has_any(&self, job: &Job, predicate: impl Fn(f64) -> bool + Sync) -> Result<bool> {
        const CHUNK: usize = 1 << 17;
        // There is no early exit within a chunk, so that the test vectorises.
        let found = job.map(self.values.stored().chunks(CHUNK), |chunk| {
            Ok(job.simd.vectorized(
                #[inline(always)]
                || chunk.iter().fold(0, |found, &value| found | u64::from(predicate(value))) != 0,
            ))
        })?;
        Ok(found.contains(&true))
    }
}
