//! A model's outputs for some rows.

use ndarray::Array2;

use crate::data::Classes;

#[derive(Clone)]
pub struct Scores {
    /// One row per row: one score for two classes, larger meaning more positive, and otherwise one for
    /// each class.
    pub values: Array2<f64>,
    /// The signed distance from each hyperplane, in the same shape, if the model has hyperplanes.
    pub distances: Option<Array2<f64>>,
    /// One column for each class, if the model gives probabilities.
    pub probabilities: Option<Array2<f64>>,
    /// The one-vs-one decision values, which a learner passes to the curves of `calibrate`.
    pub pairs: Option<Array2<f64>>,
    /// If each class claims a row by scoring at least 0.
    pub claims: Option<ClaimRule>,
}

/// How classes that were each trained against the rest claim a row.
#[derive(Clone, Copy, PartialEq)]
pub enum ClaimRule {
    Ovr,
    /// The last class makes no claims, and has the rows that no other claims.
    Residual,
}

impl Scores {
    pub fn plain(values: Array2<f64>) -> Self {
        Self { values, distances: None, probabilities: None, pairs: None, claims: None }
    }

    /// Puts together parts, each given with the rows that it fills. A row in no part is NaN.
    pub fn gather(shape: (usize, usize), mut parts: Vec<(Vec<usize>, Self)>) -> Self {
        parts.retain(|(rows, _)| !rows.is_empty());
        let gather = |array: fn(&Self) -> Option<&Array2<f64>>| {
            let mut whole = Array2::from_elem((shape.0, array(&parts.first()?.1)?.ncols()), f64::NAN);
            for (rows, part) in &parts {
                rows.iter().zip(array(part)?.rows()).for_each(|(&row, own)| whole.row_mut(row).assign(&own));
            }
            Some(whole)
        };
        Self {
            values: gather(|part| Some(&part.values)).unwrap_or_else(|| Array2::from_elem(shape, f64::NAN)),
            distances: gather(|part| part.distances.as_ref()),
            probabilities: gather(|part| part.probabilities.as_ref()),
            pairs: gather(|part| part.pairs.as_ref()),
            claims: parts.iter().map(|(_, part)| part.claims).reduce(|a, b| a.filter(|_| a == b)).flatten(),
        }
    }

    /// Converts the scores of a model of its `own` classes to scores for `all` the classes. A class that the model
    /// lacks scores −∞, and has probability 0.
    pub fn widen(&mut self, own: &Classes, all: &Classes) {
        if (own.count(), own.positive) == (all.count(), all.positive) {
            return;
        }
        self.pairs = None;
        let positions: Vec<Option<usize>> =
            all.names.iter().map(|name| own.names.iter().position(|known| known == name)).collect();
        for scores in std::iter::once(&mut self.values).chain(&mut self.distances) {
            *scores = Array2::from_shape_fn((scores.nrows(), all.score_columns()), |(row, column)| {
                match (positions[all.positive.unwrap_or(column)], own.positive) {
                    (None, _) => f64::NEG_INFINITY,
                    (Some(class), None) => scores[[row, class]],
                    (Some(class), Some(positive)) => {
                        scores[[row, 0]] * if class == positive { 1.0 } else { -1.0 }
                    }
                }
            });
        }
        if let Some(known) = &mut self.probabilities {
            let cell =
                |(row, class): (usize, usize)| positions[class].map_or(0.0, |class| known[[row, class]]);
            *known = Array2::from_shape_fn((known.nrows(), all.count()), cell);
        }
    }

    /// At least 0 where the claims do not settle a row's class: several classes make one, or under `ovr` none does.
    pub fn ambiguity(&self, row: usize) -> f64 {
        let claimants = self
            .values
            .row(row)
            .into_iter()
            .rev()
            .skip(usize::from(self.claims == Some(ClaimRule::Residual)));
        let [first, second] = claimants
            .fold([f64::MIN; 2], |[first, second], &score| [first.max(score), second.max(first.min(score))]);
        if self.claims == Some(ClaimRule::Ovr) { second.max((-first).next_down()) } else { second }
    }
}
