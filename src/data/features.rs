//! The feature columns of a table.

use std::collections::HashSet;
use std::sync::Arc;

use ndarray::Array2;

use super::Categorical;
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::compute::linalg::{ColumnView, Row, Rows, Sparse};

/// The code of a level that a model has never seen.
pub const UNSEEN: f64 = -1.0;

#[derive(Clone, PartialEq)]
pub struct Column {
    pub name: String,
    /// The levels of a categorical column, or `None` for a numeric one.
    pub levels: Option<Vec<String>>,
}

/// The feature matrix. Each value is a number, or the index of a categorical level. NaN is missing, and no value is
/// infinite. Sparse features are all numeric. Clones share the values.
#[derive(Clone)]
pub struct Features {
    pub columns: Arc<[Column]>,
    values: Rows,
}

impl Column {
    pub fn number(name: impl Into<String>) -> Self {
        Self { name: name.into(), levels: None }
    }

    pub fn is_number(&self) -> bool {
        self.levels.is_none()
    }

    /// The level that a value stands for, if the column is categorical and the value is neither missing nor unseen.
    pub fn level(&self, value: f64) -> Option<&str> {
        self.levels.as_ref()?.get(value as usize).filter(|_| value >= 0.0).map(String::as_str)
    }

    /// The width after one-hot encoding: 1 for a numeric column, and one per level for a categorical one.
    pub fn encoded_width(&self) -> usize {
        self.levels.as_ref().map_or(1, Vec::len)
    }
}

/// The names after one-hot encoding: `age`, `colour=red`, `colour=blue`, …
pub fn encoded_names(columns: &[Column]) -> Vec<String> {
    let mut taken: HashSet<String> = HashSet::new();
    if !columns.iter().all(Column::is_number) {
        taken.extend(columns.iter().map(|column| column.name.clone()));
    }
    let mut names = Vec::new();
    for Column { name, levels } in columns {
        match levels {
            None => names.push(name.clone()),
            Some(levels) => {
                names.extend(levels.iter().map(|level| unused_name(format!("{name}={level}"), &mut taken)));
            }
        }
    }
    names
}

/// Fails if the [`encoded_names`] would not fit in memory. Each repeats its column's name, and is copied a few times.
pub fn check_memory_for_encoded_names(columns: &[Column], job: &Job) -> Result<()> {
    let repeated =
        |column: &Column| column.name.len() as f64 * column.levels.as_ref().map_or(0, Vec::len) as f64;
    job.check_memory(4.0 * columns.iter().map(repeated).sum::<f64>(), "the names of the levels' columns")
}

/// Appends `'` to `name` until it is not among those `taken`, and adds it to them.
pub fn unused_name(mut name: String, taken: &mut HashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name.push('\'');
    }
    name
}

/// The number of columns after one-hot encoding.
pub fn encoded_width(columns: &[Column]) -> usize {
    columns.iter().map(Column::encoded_width).sum()
}

/// One-hot encodes a row into `out`, which must be zeroed and of the encoded width.
fn encode(columns: &[Column], row: &[f64], mut out: &mut [f64]) {
    for (column, &value) in columns.iter().zip(row) {
        let block;
        (block, out) = out.split_at_mut(column.encoded_width());
        if column.is_number() || value.is_nan() {
            block.fill(value);
        } else if value != UNSEEN {
            block[value as usize] = 1.0;
        }
    }
}

/// As [`Features::encoded`], for one row.
pub fn encode_row(columns: &[Column], row: &[f64], out: &mut Vec<f64>) {
    out.clear();
    out.resize(encoded_width(columns), 0.0);
    encode(columns, row, out);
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
        Self { columns: columns.into(), values: values.into() }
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

    /// A column as a categorical one, even if it is numeric.
    pub fn to_categorical(&self, column: usize) -> Categorical {
        let (Column { name, levels }, values) = (&self.columns[column], self.column(column));
        let Some(levels) = levels else { return Categorical::of_numbers(name, values) };
        let codes = values.map(|code| (code >= 0.0).then_some(code as u32)).collect();
        Categorical { name: name.clone(), levels: levels.clone().into(), codes }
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

    /// The positions of the categorical columns.
    pub fn categories(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| !self.columns[at].is_number()).collect()
    }

    /// The number of stored values in the chosen rows.
    pub fn stored_in(&self, rows: &[usize]) -> usize {
        rows.iter().map(|&row| self.row(row).values().len()).sum()
    }

    /// About how many values a numeric learner holds per row.
    pub fn encoded_values_per_row(&self) -> f64 {
        match self.values {
            Rows::Dense(_) => encoded_width(&self.columns) as f64,
            Rows::Sparse(_) => 1.0 + 1.5 * self.values.stored_per_row(),
        }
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
        Self::build(self.columns.clone(), self.rows(), job, |row, out| {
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

    /// The weighted median of each numeric column, and the weighted mode of each categorical one (the earlier on a
    /// tie).
    pub fn medians_and_modes(&self, weights: &[f64], job: &Job) -> Result<Vec<Option<f64>>> {
        let (columns, total) = (self.values.columns(), weights.iter().sum());
        job.map(0..self.columns.len(), |column| Ok(self.median_or_mode(&columns, column, weights, total)))
    }

    fn median_or_mode(
        &self,
        columns: &ColumnView,
        column: usize,
        weights: &[f64],
        total: f64,
    ) -> Option<f64> {
        let mut known: Vec<(f64, f64)> =
            columns.stored(column).map(|(row, value)| (value, weights[row])).collect();
        if known.len() < self.rows() {
            known.push((0.0, total - known.iter().map(|(_, weight)| weight).sum::<f64>()));
        }
        known.retain(|&(value, weight)| !value.is_nan() && weight > 0.0);
        known.sort_by(|a, b| a.0.total_cmp(&b.0));
        let weight_of = |cells: &[(f64, f64)]| cells.iter().map(|(_, weight)| weight).sum::<f64>();
        if !self.columns[column].is_number() {
            let levels = known.chunk_by(|a, b| a.0 == b.0).rev();
            return levels.max_by(|a, b| weight_of(a).total_cmp(&weight_of(b))).map(|level| level[0].0);
        }
        // The median is midway between the values at which the cumulative weight reaches half and passes half.
        let half = weight_of(&known) / 2.0;
        let first_past = |cutoff: f64| {
            let mut cumulative = 0.0;
            known.iter().find(|(_, weight)| {
                cumulative += weight;
                cumulative > cutoff
            })
        };
        Some(first_past(half * (1.0 - 1e-12))?.0.midpoint(first_past(half * (1.0 + 1e-12))?.0))
    }

    /// The same values under other names.
    pub fn renamed(&self, columns: Arc<[Column]>) -> Self {
        Self { columns, values: self.values.clone() }
    }

    pub fn select(&self, rows: &[usize], job: &Job) -> Result<Self> {
        if rows.iter().copied().eq(0..self.rows()) {
            return Ok(self.clone());
        }
        if self.values.is_sparse() {
            let selected = self.values.shifted(rows, Row::ZEROS, job)?;
            return Ok(Self::new(self.columns.clone(), selected));
        }
        Self::build(self.columns.clone(), rows.len(), job, |row, values| {
            values.copy_from_slice(self.row(rows[row]).values())
        })
    }

    /// Drops the levels that no row has.
    pub fn without_unused_levels(self, job: &Job) -> Result<Self> {
        if self.columns.iter().all(Column::is_number) {
            return Ok(self);
        }
        let mut columns = self.columns.to_vec();
        let mut recodings = Vec::new();
        for (position, column) in columns.iter_mut().enumerate() {
            let Some(levels) = &mut column.levels else { continue };
            let mut used = vec![false; levels.len()];
            self.column(position).filter(|code| *code >= 0.0).for_each(|code| used[code as usize] = true);
            if used.contains(&false) {
                let kept: Vec<usize> = (0..used.len()).filter(|&level| used[level]).collect();
                *levels = super::pick(levels, &kept);
                recodings.push((position, kept));
            }
        }
        if recodings.is_empty() {
            return Ok(self);
        }
        Self::build(columns, self.rows(), job, |row, values| {
            values.copy_from_slice(self.row(row).values());
            for (position, kept) in
                recodings.iter().filter(|(position, _)| self.row(row).get(*position) >= 0.0)
            {
                values[*position] = kept.partition_point(|&level| level < values[*position] as usize) as f64;
            }
        })
    }

    /// One-hot encodes the categorical columns, with all 0 for an unseen level. A difference in level then adds 2 to
    /// a squared distance.
    pub fn encoded(&self, job: &Job) -> Result<Self> {
        let Some(widest) =
            self.columns.iter().filter(|column| !column.is_number()).max_by_key(|c| c.encoded_width())
        else {
            return Ok(self.clone());
        };
        let columns: Vec<Column> = encoded_names(&self.columns).into_iter().map(Column::number).collect();
        let encoded = Self::build(columns, self.rows(), job, |row, out| {
            encode(&self.columns, self.row(row).values(), out)
        });
        encoded.map_err(|error| {
            let (name, levels) = (quoted(&widest.name), widest.encoded_width());
            error.with_remedy(format!(
                "each of the {levels} levels of {name} is a column; leave it out with `id=` or `ignore=`"
            ))
        })
    }

    /// Fails on a missing value, which `step` cannot take, or on a value that has overflowed. `user_rows` has the
    /// index of each row in the user's data.
    pub fn require_finite(&self, step: &str, user_rows: &[usize], job: &Job) -> Result<()> {
        let Some((row, column, value)) = self.find_if_any(job, |value| !value.is_finite())? else {
            return Ok(());
        };
        let (row, column) = (user_rows[row] + 1, quoted(&self.columns[column].name));
        Err(if value.is_nan() {
            Error::data(format!("the column {column} has a missing value (NA or NaN) in row {row}"))
                .with_remedy(format!("put `impute` before `{step}` in the recipe"))
        } else {
            overflow(&column, row)
        })
    }

    pub fn refuse_overflow(&self, user_rows: &[usize], job: &Job) -> Result<()> {
        match self.find_if_any(job, f64::is_infinite)? {
            None => Ok(()),
            Some((row, column, _)) => Err(overflow(&quoted(&self.columns[column].name), user_rows[row] + 1)),
        }
    }

    /// As [`find`](Self::find), but faster if no value meets the `predicate`.
    fn find_if_any(
        &self,
        job: &Job,
        predicate: impl Fn(f64) -> bool + Sync,
    ) -> Result<Option<(usize, usize, f64)>> {
        Ok(self.has_any(job, &predicate)?.then(|| self.find(|_, value| predicate(value))).flatten())
    }

    /// Whether any stored value meets the `predicate`.
    pub fn has_any(&self, job: &Job, predicate: impl Fn(f64) -> bool + Sync) -> Result<bool> {
        const CHUNK: usize = 1 << 17;
        // There is no early exit within a chunk, so that the test vectorises.
        let found = job.map(self.values.stored().chunks(CHUNK), |chunk| {
            Ok(chunk.iter().fold(false, |found, &value| found | predicate(value)))
        })?;
        Ok(found.contains(&true))
    }
}

fn overflow(column: &str, row: usize) -> Error {
    Error::data(format!("the value of {column} in row {row} is too large once it is transformed"))
        .with_remedy("check that value")
}
