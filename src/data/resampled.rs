//! What resampled data records about its source.

use std::sync::Arc;

use super::{Classes, Data, Origin, pick};
use crate::base::{Error, Result};

#[derive(Clone)]
pub struct Resampled {
    /// Where each row came from in the `input`.
    pub origins: Vec<Origin>,
    /// It may have been resampled itself.
    pub input: Arc<Data>,
    pub recipe: String,
    /// Whether the data is still exactly what the recipe made from the input.
    pub is_repeatable: bool,
}

impl Resampled {
    /// The data before any resampling.
    pub fn original(&self) -> &Data {
        self.input.resampled.as_ref().map_or(&self.input, Self::original)
    }

    /// The recipe of each resampling since the original, in order.
    pub fn recipes(&self) -> Vec<&str> {
        let mut recipes = self.input.resampled.as_ref().map_or(Vec::new(), Self::recipes);
        recipes.push(&self.recipe);
        recipes
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { origins: pick(&self.origins, rows), is_repeatable: false, ..self.clone() }
    }
}

impl Data {
    /// The total weight of each of the `classes` before resampling, if the data was resampled and had those classes.
    pub(crate) fn original_class_weights(&self, classes: &Classes) -> Option<Vec<f64>> {
        let original = self.resampled.as_ref()?.original();
        let own = &self.labels.as_ref()?.column;
        let column = Some(&original.labels.as_ref()?.column).filter(|column| column.name == own.name)?;
        let totals = column.totals(|row| original.weight(row));
        let total = |class| {
            let level = column.levels.iter().position(|level| level == classes.target_name(class))?;
            Some(totals[level]).filter(|&total| total > 0.0)
        };
        (0..classes.count()).map(total).collect()
    }

    /// Fails on resampled data, because `what` would test on rows that were made from its training rows or selected
    /// by their labels. `command` builds the command to suggest, from the recipe that resampled the data.
    pub(crate) fn refuse_resampled(&self, what: &str, command: impl FnOnce(&str) -> String) -> Result<()> {
        let Some(resampled) = &self.resampled else { return Ok(()) };
        Err(Error::data(format!(
            "{what} cannot take data from `resample`, as the rows held out would be made from the training rows, or \
             chosen by the sampler"
        ))
        .with_remedy(format!(
            "use the original data, with the sampler inside the recipe: {}",
            command(&resampled.recipes().join(" | "))
        )))
    }
}
