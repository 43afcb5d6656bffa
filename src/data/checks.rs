//! Refusing features that a step cannot take.

use super::features::Features;
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};

impl Features {
    /// Fails on text or dates, which a step before `step` has to make numbers of.
    pub fn require_no_text_or_dates(&self, step: &str) -> Result<()> {
        let Some((column, needed)) =
            self.columns.iter().find_map(|column| Some((column, column.encoding_step()?)))
        else {
            return Ok(());
        };
        let (name, holds) = (quoted(&column.name), column.column_type.plural());
        Err(Error::data(format!("the column {name} holds {holds}, which `{step}` cannot take")).with_remedy(format!(
            "put `{needed}` before `{step}` in the recipe, or load the data with that column in `ignore=` or `categorical=`"
        )))
    }

    /// Fails on text, dates or a missing value, which `step` cannot take, or on a value that has overflowed.
    /// `user_rows` has the index of each row in the user's data.
    pub fn require_finite(&self, step: &str, user_rows: &[usize], job: &Job) -> Result<()> {
        self.require_no_text_or_dates(step)?;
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
}

fn overflow(column: &str, row: usize) -> Error {
    Error::data(format!("the value of {column} in row {row} is too large once it is transformed"))
        .with_remedy("check that value")
}
