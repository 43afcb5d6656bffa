//! What a model says about some rows.

use ndarray::Array2;

#[derive(Clone)]
pub struct Scores {
    /// One row per row: one score for two classes, larger meaning more positive, and otherwise one for
    /// each class.
    pub values: Array2<f64>,
    /// In the same shape, the signed distance from each hyperplane, where there are such.
    pub distances: Option<Array2<f64>>,
    /// Whether each score is the log-odds of its class against the rest.
    pub are_log_odds: bool,
    /// Whether each class but the last claims a row by scoring at least 0.
    pub are_claims: bool,
}

impl Scores {
    pub fn plain(values: Array2<f64>) -> Self {
        Self { values, distances: None, are_log_odds: false, are_claims: false }
    }

    /// Puts together parts, each given with the rows that it fills. A row in no part is NaN.
    pub fn gather(shape: (usize, usize), mut parts: Vec<(Vec<usize>, Self)>) -> Self {
        parts.retain(|(rows, _)| !rows.is_empty());
        let all = |has: fn(&Self) -> bool| !parts.is_empty() && parts.iter().all(|(_, part)| has(part));
        let gather = |array: fn(&Self) -> Option<&Array2<f64>>| {
            let mut whole = Array2::from_elem(shape, f64::NAN);
            for (rows, part) in parts.iter().filter_map(|(rows, part)| Some((rows, array(part)?))) {
                rows.iter().zip(part.rows()).for_each(|(&row, own)| whole.row_mut(row).assign(&own));
            }
            whole
        };
        Self {
            values: gather(|part| Some(&part.values)),
            distances: all(|part| part.distances.is_some()).then(|| gather(|part| part.distances.as_ref())),
            are_log_odds: all(|part| part.are_log_odds),
            are_claims: all(|part| part.are_claims),
        }
    }

    /// Whether several classes claim the row.
    pub fn is_ambiguous(&self, row: usize) -> bool {
        self.values.row(row).iter().rev().skip(1).filter(|&&score| score >= 0.0).count() > 1
    }
}
