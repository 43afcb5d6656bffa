//! Which metric decides the verdict of `compare`.

use super::comparison::Comparison;
use crate::base::wording::quoted;
use crate::base::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum DecidingMetric {
    Loss,
    Auc,
    /// The errors within each of two classes, when there are no costs to weigh one kind against the other.
    ErrorsByClass,
    /// All the errors, when there are more than two classes.
    Errors,
}

impl DecidingMetric {
    /// It is the loss if costs were given, otherwise the AUC, or the errors if some predictions have no scores.
    pub fn of(comparison: &Comparison) -> Result<Self> {
        let without_labels = comparison.models.iter().find(|model| !model.evaluation.has_labels);
        match (
            without_labels,
            comparison.models.iter().find(|model| !model.evaluation.predictions.has_scores()),
        ) {
            (None, _) if comparison.costs.are_given() => Ok(Self::Loss),
            (None, _) if comparison.models[0].evaluation.predictions.classes.positive.is_none() => {
                Ok(Self::Errors)
            }
            (_, None) => Ok(Self::Auc),
            (None, Some(_)) => Ok(Self::ErrorsByClass),
            (Some(only_scores), Some(only_labels)) => Err(Error::data(format!(
                "{} has only scores and {} only labels",
                quoted(only_scores.name),
                quoted(only_labels.name)
            ))
            .with_remedy("give `threshold=` to `scores`, or use `roc`")),
        }
    }
}
