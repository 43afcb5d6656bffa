//! The features that contribute most to each row's score.

use std::ops::Range;
use std::sync::Arc;

use crate::data::Column;
use crate::report::Table;

#[derive(Clone)]
pub struct Reasons {
    pub columns: Arc<[Column]>,
    pub per_row: usize,
    /// Row after row, the largest first: a column's position and its contribution, which is 0 if there are no more.
    pub contributions: Vec<(usize, f64)>,
}

impl Reasons {
    pub fn put_columns(&self, table: &mut Table, rows: Range<usize>) {
        for rank in 0..self.per_row {
            let own = rows
                .clone()
                .map(|row| Some(self.contributions[row * self.per_row + rank]).filter(|own| own.1 != 0.0));
            table.put(
                &format!("reason_{}", rank + 1),
                own.clone().map(|own| Some(&self.columns[own?.0].name)),
            );
            table.put(&format!("contribution_{}", rank + 1), own.map(|own| Some(own?.1)));
        }
    }
}
