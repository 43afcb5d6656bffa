//! Groups of rows that are not independent, and so are never separated.

use super::{Categorical, pick};

/// The group of each row.
#[derive(Clone)]
pub struct Grouping {
    /// The name of the group column, or of an id column with repeats. It is `None` for groups of duplicates.
    pub column: Option<String>,
    /// Each row's group id.
    pub group_ids: Vec<u32>,
    /// An exclusive upper bound on the group ids.
    pub id_bound: usize,
}

impl Grouping {
    /// Groups the rows by the group column, or else by the ids, if any id repeats.
    pub fn by_columns(groups: Option<&Categorical>, ids: Option<&Categorical>) -> Option<Self> {
        let repeats =
            |ids: &&Categorical| ids.codes.iter().flatten().count() > ids.levels_in(0..ids.codes.len()).len();
        let categorical = groups.or(ids.filter(repeats))?;
        let mut id_bound = categorical.levels.len();
        // A row with no id is a group of its own.
        let number = |code: &Option<u32>| {
            id_bound += usize::from(code.is_none());
            code.unwrap_or(id_bound as u32 - 1)
        };
        let group_ids = categorical.codes.iter().map(number).collect();
        Some(Self { column: Some(categorical.name.clone()), group_ids, id_bound })
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { column: self.column.clone(), group_ids: pick(&self.group_ids, rows), id_bound: self.id_bound }
    }

    /// What messages call one group.
    pub fn noun(&self) -> &'static str {
        if self.column.is_some() { "group" } else { "distinct row" }
    }
}
