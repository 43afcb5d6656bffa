//! Everything that is known about the predicted rows.

use crate::base::wording::quoted;
use crate::base::{Error, Result};
use crate::data::{Categorical, Data, Grouping, RowWeights};

#[derive(Clone, Default)]
pub struct RowMetadata {
    pub rows: usize,
    pub truth: Option<Categorical>,
    /// The weights and counts as the user gave them.
    pub weights: RowWeights,
    /// Each row's [`weight`](Self::weight), unless all are 1.
    pub scaled: Option<Vec<f64>>,
    pub ids: Option<Categorical>,
    pub groups: Option<Categorical>,
    pub resampled: bool,
    /// These three are as in [`Data`].
    pub grouping: Option<Grouping>,
    pub user_rows: Option<Vec<usize>>,
    pub selection: Option<u32>,
    /// The columns of the data that the rows came from.
    pub columns: Option<Data>,
}

impl RowMetadata {
    pub fn new(rows: usize, weights: RowWeights) -> Self {
        Self {
            rows,
            scaled: (!weights.is_uniform()).then(|| weights.scaled(0..rows)),
            weights,
            ..Self::default()
        }
    }

    pub fn of(data: &Data, truth: Option<Categorical>) -> Self {
        Self {
            truth,
            ids: data.ids.clone(),
            groups: data.groups.clone(),
            resampled: data.resampled.is_some(),
            grouping: data.grouping.clone(),
            user_rows: data.user_rows.clone(),
            selection: data.selection,
            columns: Some(data.descriptive_columns()),
            ..Self::new(data.rows(), data.weights.clone())
        }
    }

    /// The data in which to find the column `name`.
    pub fn columns_for(&self, name: &str) -> Result<&Data> {
        self.columns.as_ref().ok_or_else(|| {
            Error::argument(format!(
                "these predictions came from no table, so they have no column {}",
                quoted(name)
            ))
            .with_remedy("make data of the scores and that column, and use `scores`")
        })
    }

    /// The row of the user's data that this one is, or is a piece of.
    pub fn user_row(&self, row: usize) -> usize {
        self.user_rows.as_ref().map_or(row, |rows| rows[row])
    }

    /// The total weight of the rows that this one stands for. Relative weights have a mean of 1.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.scaled.as_ref().map_or(1.0, |weights| weights[row])
    }

    #[inline]
    pub fn count(&self, row: usize) -> f64 {
        self.weights.count(row)
    }

    /// The sum of the squared weights of the rows that it stands for.
    #[inline]
    pub fn squared_weight(&self, row: usize) -> f64 {
        self.scaled.as_ref().map_or(1.0, |weights| weights[row].powi(2) / self.count(row))
    }

    /// The sampling unit, which was drawn independently of the others: the row's group, or else the row.
    #[inline]
    pub fn unit(&self, row: usize) -> usize {
        self.grouping.as_ref().map_or(row, |grouping| grouping.group_ids[row] as usize)
    }

    /// An exclusive upper bound on [`unit`](Self::unit).
    pub fn units(&self) -> usize {
        self.grouping.as_ref().map_or(self.rows, |grouping| grouping.id_bound)
    }

    /// Whether some rows share a group.
    pub fn is_clustered(&self) -> bool {
        let Some(grouping) = &self.grouping else { return false };
        let mut seen = vec![false; grouping.id_bound];
        let mut rows = (0..self.rows).filter(|&row| self.count(row) > 0.0);
        rows.any(|row| std::mem::replace(&mut seen[self.unit(row)], true) || self.count(row) > 1.0)
    }

    /// Says how the `other` rows differ from these, if they do.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.rows != other.rows {
            return Some(format!("one has {} and the other {}", self.rows, other.rows));
        }
        let first = |differs: &dyn Fn(usize) -> bool| (0..self.rows).find(|&row| differs(row));
        let in_column = |own: &Option<Categorical>, theirs: &Option<Categorical>| {
            own.as_ref().zip(theirs.as_ref()).and_then(|(own, theirs)| own.first_difference(theirs))
        };
        let found = [
            ("id", in_column(&self.ids, &other.ids)),
            ("true class", in_column(&self.truth, &other.truth)),
            ("weight", first(&|row| self.weights.total(row) != other.weights.total(row))),
        ];
        let in_a_row =
            found.into_iter().find_map(|(what, row)| Some(format!("the {what} of row {} differs", row? + 1)));
        let are_other_parts = self.selection.zip(other.selection).is_some_and(|(own, theirs)| own != theirs);
        in_a_row.or(are_other_parts.then(|| "they were split off differently".into()))
    }
}
