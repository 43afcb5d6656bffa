//! Giving data its labels: the options `positive` and `rest`.

use super::class_names::merge_spellings;
use super::{Categorical, Data, Labels, warnings};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::syntax::options::Settings;

impl Data {
    /// Without a new `column`, the options apply to the labels that it has.
    pub(super) fn set_labels(
        &mut self,
        column: Option<Categorical>,
        settings: &Settings,
        job: &Job,
    ) -> Result<()> {
        let (positive, rest) = (settings.optional::<String>("positive"), settings.optional::<String>("rest"));
        let at_positive = |error: Error| error.at(settings.span("positive"));
        let column = match column {
            Some(column) => merge_spellings(column, job)?,
            None if positive.is_none() && rest.is_none() => return Ok(()),
            None => self.require_labels().map_err(at_positive)?.column.clone(),
        };
        let count = |row| self.weights.count(row);
        let mut labels = Labels::new(column, positive.as_deref(), count).map_err(at_positive)?;
        if let Some(rest) = rest {
            labels = against_the_rest(labels, positive.is_some(), rest)
                .map_err(|error| error.at(settings.span("rest")))?;
        }
        self.labels = Some(labels);
        warnings::warn_of_labels(self, settings, job);
        Ok(())
    }
}

/// Two classes: the positive one, and one called `rest` for all the others.
fn against_the_rest(labels: Labels, is_positive_given: bool, rest: String) -> Result<Labels> {
    let Some(positive) =
        labels.positive.filter(|_| is_positive_given).map(|at| labels.column.levels[at].clone())
    else {
        return Err(Error::argument("`rest=` names all the classes but the positive one")
            .with_remedy("name that one with `positive=`"));
    };
    if rest.is_empty() || super::ClassIndex::new(std::slice::from_ref(&positive)).find(&rest).is_some() {
        return Err(Error::argument(format!("the other classes cannot be called {}", quoted(rest)))
            .with_remedy("give them a name of their own, as in `rest=other`"));
    }
    let column = labels.column.map_levels(|class| if class == positive { class } else { &rest }.into());
    let positive = column.levels.iter().position(|class| *class == positive);
    Ok(Labels { column, positive, rest: Some(rest), keeps_empty_classes: false })
}
