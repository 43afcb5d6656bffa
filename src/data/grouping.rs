//! Which rows are not independent of each other, and so are never parted.

use super::{Categorical, pick};

/// Rows with one number belong together.
#[derive(Clone)]
pub struct Grouping {
    /// That of the groups, or of ids that repeat. There is none for duplicates.
    pub column: Option<String>,
    pub numbers: Vec<u32>,
    /// Every number is less.
    pub bound: usize,
}

impl Grouping {
    /// By the groups, or else by the ids, if any of those repeats.
    pub fn by_columns(groups: Option<&Categorical>, ids: Option<&Categorical>) -> Option<Self> {
        let repeats =
            |ids: &&Categorical| ids.codes.iter().flatten().count() > ids.levels_in(0..ids.codes.len()).len();
        let coded = groups.or(ids.filter(repeats))?;
        let mut bound = coded.levels.len();
        // A row with no id is by itself.
        let number = |code: &Option<u32>| {
            bound += usize::from(code.is_none());
            code.unwrap_or(bound as u32 - 1)
        };
        let numbers = coded.codes.iter().map(number).collect();
        Some(Self { column: Some(coded.name.clone()), numbers, bound })
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { column: self.column.clone(), numbers: pick(&self.numbers, rows), bound: self.bound }
    }

    /// What messages call one of its sets.
    pub fn noun(&self) -> &'static str {
        if self.column.is_some() { "group" } else { "distinct row" }
    }
}
