//! One refit's scores for the rows that it never saw, and the predictions that many make together.

use std::sync::Arc;

use crate::base::{ErrorKind, Job, Result};
use crate::data::{Classes, Data, UnseenValues, pick};
use crate::evaluate::{LabelSource, Predictions, Refit, Refits, RowMetadata, Scores};
use crate::model::Model;

pub struct FoldResult {
    refit: Refit,
    /// Ascending.
    rows: Vec<usize>,
    scores: Scores,
    threshold: f64,
}

impl FoldResult {
    /// The `scores` and `threshold` are those of a model of its `own` classes, and are restated for `all`.
    pub fn new(
        refit: Refit,
        rows: Vec<usize>,
        mut scores: Scores,
        threshold: f64,
        own: &Classes,
        all: &Classes,
        job: &Job,
    ) -> Self {
        if own.count() < all.count() {
            job.warn("some fold had a class only among its test rows, so its scores are on another scale; give that class more rows, or leave it out");
        }
        scores.widen(own, all);
        let sign = if own.positive == all.positive { 1.0 } else { -1.0 };
        Self { refit, rows, scores, threshold: sign * threshold + 0.0 }
    }
}

pub fn pooled(results: Vec<FoldResult>, metadata: &Arc<RowMetadata>, classes: &Classes) -> Predictions {
    let refits = Refits::new(results.iter().map(|result| (result.refit.clone(), &result.rows[..])));
    let labelling = LabelSource::Thresholds(results.iter().map(|result| result.threshold).collect());
    let parts = refits.lines_by_model().into_iter().zip(results.into_iter().map(|result| result.scores));
    let scores = Scores::gather((refits.lines.len(), classes.score_columns()), parts.collect());
    Predictions {
        refits: Some(refits),
        ..Predictions::new(metadata.clone(), classes.clone(), scores, labelling)
    }
}

/// The data's rows, with their true classes.
pub fn metadata_of(data: &Data) -> Result<Arc<RowMetadata>> {
    Ok(RowMetadata::of(data, Some(data.require_labels()?.column.clone())).into())
}

/// A row of weight 0 was set aside, so it must not fail a fold: if it cannot be scored, its scores are NaN.
pub fn score_leniently(
    model: &Model,
    data: &Data,
    rows: &[usize],
    job: &Job,
) -> Result<(Scores, UnseenValues)> {
    let (weighted, unweighted): (Vec<usize>, Vec<usize>) =
        (0..rows.len()).partition(|&at| data.weight(rows[at]) > 0.0);
    let score = |places: &[usize]| model.score(data, &pick(rows, places), job);
    let (scores, unseen) = score(&weighted)?;
    let mut parts = vec![(weighted, scores)];
    let mut try_scoring = |places: &[usize]| match score(places) {
        Err(error) if error.kind() != ErrorKind::Data => Err(error),
        result => Ok(result.map(|(scores, _)| parts.push((places.to_vec(), scores))).is_ok()),
    };
    if !try_scoring(&unweighted)? {
        unweighted.iter().try_for_each(|&at| try_scoring(&[at]).map(drop))?;
    }
    Ok((Scores::gather((rows.len(), model.pipeline.classes.score_columns()), parts), unseen))
}
