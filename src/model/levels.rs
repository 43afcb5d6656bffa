//! From a level's text to the code that stands for it in a raw row.

use super::Model;
use crate::base::wording::{quoted, suggest};
use crate::base::{Error, Job, Result};
use crate::data::{LevelIndex, UNSEEN};

impl Model {
    pub(crate) fn level_code(&self, column: &str, level: &str, job: &Job) -> Result<f64> {
        let columns = &self.schema.columns;
        let Some(found) = columns.iter().find(|own| own.name == column) else {
            let remedy = suggest(column, columns.iter().map(|own| own.name.as_str()), "its columns are");
            return Err(
                Error::argument(format!("the model has no column {}", quoted(column))).with_remedy(remedy)
            );
        };
        let Some(levels) = found.levels() else {
            return Err(Error::argument(format!(
                "the model reads {} as {}, and not as levels with codes",
                quoted(column),
                found.column_type.plural()
            ))
            .with_remedy("put the number itself in the row"));
        };
        if level.is_empty() {
            return Ok(f64::NAN);
        }
        // The index takes time to build, and most text is spelled as it was in training.
        let code =
            levels.iter().position(|known| known == level).or_else(|| LevelIndex::new(levels).find(level));
        if code.is_none() && self.schema.rules.names_as_missing(level) {
            return Ok(f64::NAN);
        }
        if code.is_none() {
            let (level, column) = (quoted(level), quoted(column));
            job.warn(format!(
                "the model never saw {level} in {column}; it counts as none of its known levels"
            ));
        }
        Ok(code.map_or(UNSEEN, |code| code as f64))
    }
}
