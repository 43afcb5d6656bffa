//! Which metric decides the verdict of `compare`.

use super::comparison::Comparison;
use crate::base::wording::quoted;
use crate::base::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Loss,
    Auc,
    /// The errors within each of two classes, when there are no costs to weigh one kind against the other.
    ErrorsByClass,
    /// All the errors, when there are more than two classes.
    Errors,
}

impl Basis {
    /// It is the loss if costs were given, otherwise the AUC, or the errors if some predictions have no scores.
    pub fn of(rivals: &Comparison) -> Result<Self> {
        let without_labels = rivals.all.iter().find(|rival| !rival.evaluation.has_labels);
        match (without_labels, rivals.all.iter().find(|rival| !rival.evaluation.predictions.has_scores())) {
            (None, _) if rivals.all[0].evaluation.predictions.classes.positive.is_none() => Ok(Self::Errors),
            (None, _) if rivals.costs.are_given() => Ok(Self::Loss),
            (_, None) => Ok(Self::Auc),
            (None, Some(_)) => Ok(Self::ErrorsByClass),
            (Some(scorer), Some(labeller)) => Err(Error::data(format!(
                "{} has only scores and {} only labels",
                quoted(scorer.name),
                quoted(labeller.name)
            ))
            .try_this("give `threshold=` to `scores`, or use `roc`")),
        }
    }
}
