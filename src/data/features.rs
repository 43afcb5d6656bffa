//! The feature columns of a table.

use std::collections::HashSet;
use std::sync::Arc;

use ndarray::{ArcArray2, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::compute::row_of;

/// The code of a level that a model has never seen.
pub const UNSEEN: f64 = -1.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// A category's levels, or `None` for numbers.
    pub levels: Option<Vec<String>>,
}

/// Row-major values: a number, or the position of a category's level. NaN is missing; none is infinite.
/// Cloning shares the values.
#[derive(Clone)]
pub struct Features {
    pub columns: Arc<[Column]>,
    values: ArcArray2<f64>,
}

impl Column {
    pub fn number(name: impl Into<String>) -> Self {
        Self { name: name.into(), levels: None }
    }

    pub fn is_number(&self) -> bool {
        self.levels.is_none()
    }

    /// The level that a value of this column stands for, if it is a category and the value is known.
    pub fn level(&self, value: f64) -> Option<&str> {
        self.levels.as_ref()?.get(value as usize).filter(|_| value >= 0.0).map(String::as_str)
    }

    /// One for numbers, and one per level for a category.
    pub fn encoded_width(&self) -> usize {
        self.levels.as_ref().map_or(1, Vec::len)
    }
}

/// `age`, `colour=red`, `colour=blue`, … An indicator whose name is taken gets a `'` after it.
pub fn encoded_names(columns: &[Column]) -> Vec<String> {
    let mut taken: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut names = Vec::new();
    for column in columns {
        let Some(levels) = &column.levels else {
            names.push(column.name.clone());
            continue;
        };
        for mut name in levels.iter().map(|level| format!("{}={level}", column.name)) {
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            names.push(name);
        }
    }
    names
}

/// How many columns a numeric learner sees.
pub fn encoded_width(columns: &[Column]) -> usize {
    columns.iter().map(Column::encoded_width).sum()
}

impl Features {
    /// Makes `rows` rows by calling `fill` with each row's number and its zeroed values.
    pub fn build(
        columns: impl Into<Arc<[Column]>>,
        rows: usize,
        job: &Job,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Self> {
        const PIECE: usize = 1 << 16;
        let columns = columns.into();
        let width = columns.len().max(1);
        let what = format!("a table of {rows} rows and {} columns", columns.len());
        job.afford(rows as f64 * width as f64 * size_of::<f64>() as f64, &what)?;
        let mut values = bytemuck::try_zeroed_vec(rows * columns.len())
            .map_err(|()| Error::limit(format!("there is not enough free memory for {what}")))?;
        let step = PIECE.div_ceil(width);
        job.map(values.chunks_mut(step * width).enumerate(), |(piece, values)| {
            values.chunks_mut(width).enumerate().for_each(|(row, values)| fill(piece * step + row, values));
            Ok(())
        })?;
        let values = Array2::from_shape_vec((rows, columns.len()), values).map_err(Error::internal)?;
        Ok(Self { columns, values: values.into_shared() })
    }

    pub fn rows(&self) -> usize {
        self.values.nrows()
    }

    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    pub fn into_matrix(self) -> Array2<f64> {
        self.values.into_owned()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        row_of(self.matrix(), row)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.values.column(column).into_iter().copied()
    }

    /// A number column's weighted median, or a category's heaviest level (the earlier on a tie).
    pub fn typical(&self, column: usize, weights: &[f64]) -> Option<f64> {
        let known =
            self.column(column).zip(weights).filter(|&(value, &weight)| !value.is_nan() && weight > 0.0);
        let mut known: Vec<(f64, f64)> = known.map(|(value, &weight)| (value, weight)).collect();
        known.sort_by(|a, b| a.0.total_cmp(&b.0));
        let weight_of = |cells: &[(f64, f64)]| cells.iter().map(|(_, weight)| weight).sum::<f64>();
        if !self.columns[column].is_number() {
            let levels = known.chunk_by(|a, b| a.0 == b.0).rev();
            return levels.max_by(|a, b| weight_of(a).total_cmp(&weight_of(b))).map(|level| level[0].0);
        }
        // Midway between the first values at which the running weight reaches and passes the half.
        let half = weight_of(&known) / 2.0;
        let first_past = |bar: f64| {
            let mut running = 0.0;
            known.iter().find(|(_, weight)| {
                running += weight;
                running > bar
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
        Self::build(self.columns.clone(), rows.len(), job, |row, values| {
            values.copy_from_slice(self.row(rows[row]))
        })
    }

    /// Drops the levels that no row has.
    pub fn without_unused_levels(self, job: &Job) -> Result<Self> {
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
            values.copy_from_slice(self.row(row));
            for (position, kept) in recodings.iter().filter(|(position, _)| self.row(row)[*position] >= 0.0) {
                values[*position] = kept.partition_point(|&level| level < values[*position] as usize) as f64;
            }
        })
    }

    /// Each category as one indicator per level; all 0 for an unseen level. Then a differing category
    /// adds 2 to a squared distance.
    pub fn encoded(&self, job: &Job) -> Result<Self> {
        let Some(widest) =
            self.columns.iter().filter(|column| !column.is_number()).max_by_key(|c| c.encoded_width())
        else {
            return Ok(self.clone());
        };
        let columns: Vec<Column> = encoded_names(&self.columns).into_iter().map(Column::number).collect();
        let encoded = Self::build(columns, self.rows(), job, |row, mut values| {
            for (column, &value) in self.columns.iter().zip(self.row(row)) {
                let own;
                (own, values) = values.split_at_mut(column.encoded_width());
                if column.is_number() || value.is_nan() {
                    own.fill(value);
                } else if value != UNSEEN {
                    own[value as usize] = 1.0;
                }
            }
        });
        encoded.map_err(|error| {
            let (name, levels) = (quoted(&widest.name), widest.encoded_width());
            error.try_this(format!(
                "each of the {levels} levels of {name} is a column; leave it out with `id=` or `ignore=`"
            ))
        })
    }

    /// Refuses missing values on behalf of `step`, and values that have overflowed. `user_row` maps a row
    /// to the one that the user knows.
    pub fn require_finite(&self, step: &str, user_row: impl Fn(usize) -> usize, job: &Job) -> Result<()> {
        const PIECE: usize = 1 << 17;
        let values = self.values.as_slice().unwrap_or_default();
        // No early exit within a piece, so that the test vectorises.
        let clean = job.map(values.chunks(PIECE), |piece| {
            Ok(piece.iter().fold(true, |clean, x| clean & x.is_finite()))
        })?;
        let Some(at) = clean.contains(&false).then(|| values.iter().position(|x| !x.is_finite())).flatten()
        else {
            return Ok(());
        };
        let (row, column) =
            (user_row(at / self.columns.len()) + 1, quoted(&self.columns[at % self.columns.len()].name));
        Err(if values[at].is_nan() {
            Error::data(format!("the column {column} has a missing value in row {row}"))
                .try_this(format!("put `impute` before `{step}` in the recipe"))
        } else {
            Error::data(format!("the value of {column} in row {row} is too large once it is scaled"))
                .try_this("check that value")
        })
    }
}
