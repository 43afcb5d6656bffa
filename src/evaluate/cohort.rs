//! The rows that predictions are about, with all that is known of them but their features.

use crate::data::{Coded, Data};

pub const RESAMPLED_WARNING: &str = "this data was resampled, so figures from it leak: its test rows were made or \
    chosen by the sampler. Validate on the original data, with the sampler inside the recipe";

#[derive(Default)]
pub struct Cohort {
    pub rows: usize,
    pub truth: Option<Coded>,
    pub weights: Option<Vec<f64>>,
    pub ids: Option<Coded>,
    pub groups: Option<Coded>,
    pub resampled: bool,
    /// As in [`Data`].
    pub selection: Option<u32>,
}

impl Cohort {
    pub fn of(data: &Data, truth: Option<Coded>) -> Self {
        Self {
            rows: data.rows(),
            truth,
            weights: data.weights.as_ref().map(|weights| weights.values.clone()),
            ids: data.ids.clone(),
            groups: data.groups.clone(),
            resampled: data.sources.is_some(),
            selection: data.selection,
        }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The row's group, or else the row: what was drawn independently of the others.
    pub fn unit(&self, row: usize) -> usize {
        self.groups.as_ref().map_or(row, |groups| groups.codes[row].unwrap_or_default() as usize)
    }

    /// Whether some rows share a group.
    pub fn is_clustered(&self) -> bool {
        let Some(groups) = &self.groups else { return false };
        let mut seen = vec![false; groups.levels.len()];
        (0..self.rows).any(|row| std::mem::replace(&mut seen[self.unit(row)], true))
    }

    /// What shows that the `other` are not the same rows, if anything does.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.rows != other.rows {
            return Some(format!("one has {} and the other {}", self.rows, other.rows));
        }
        let first = |differs: &dyn Fn(usize) -> bool| (0..self.rows).find(|&row| differs(row));
        let in_column = |own: &Option<Coded>, theirs: &Option<Coded>| {
            own.as_ref().zip(theirs.as_ref()).and_then(|(own, theirs)| own.first_difference(theirs))
        };
        let found = [
            ("id", in_column(&self.ids, &other.ids)),
            ("true class", in_column(&self.truth, &other.truth)),
            ("weight", first(&|row| self.weight(row) != other.weight(row))),
        ];
        let in_a_row =
            found.into_iter().find_map(|(what, row)| Some(format!("the {what} of row {} differs", row? + 1)));
        let are_other_parts = self.selection.zip(other.selection).is_some_and(|(own, theirs)| own != theirs);
        in_a_row.or(are_other_parts.then(|| "they were split off differently".into()))
    }
}
