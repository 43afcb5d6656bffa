//! One refit's scores for the rows that it never saw, and the predictions that many make together.

use std::sync::Arc;

use crate::base::{ErrorKind, Job, Result};
use crate::data::{Classes, Data, UnseenValues, pick};
use crate::evaluate::{LabelSource, Predictions, Refit, Refits, RowMetadata, Scores};
use crate::model::Model;
use crate::steps::decide::Decision;

pub struct FoldResult {
    refit: Refit,
    /// Ascending.
    rows: Vec<usize>,
    scores: Scores,
    threshold: f64,
    /// Unless the threshold gives them.
    labels: Option<Vec<Option<u32>>>,
}

impl FoldResult {
    /// The `scores` and `decision` are those of a model of its `own` classes, and are restated for `all`.
    pub fn new(
        refit: Refit,
        rows: Vec<usize>,
        mut scores: Scores,
        decision: &Decision,
        [own, all]: [&Classes; 2],
        data: &Data,
        job: &Job,
    ) -> Result<Self> {
        let mut labels = decision.cost_labels(&scores, own, data, &rows)?;
        let positions: Vec<_> =
            own.names.iter().map(|name| all.names.iter().position(|known| known == name)).collect();
        for label in labels.iter_mut().flatten() {
            *label = label.and_then(|label| Some(positions[label as usize]? as u32));
        }
        if own.count() < all.count() {
            job.warn("some fold had a class only among its test rows, so its scores are on another scale; give that class more rows, or leave it out");
        }
        scores.widen(own, all);
        let sign = if own.positive == all.positive { 1.0 } else { -1.0 };
        Ok(Self { refit, rows, scores, threshold: sign * decision.threshold + 0.0, labels })
    }

    fn label(&self, at: usize, classes: &Classes) -> Option<u32> {
        let by_threshold = || Some(classes.label(self.scores.values.row(at), self.threshold) as u32);
        self.labels.as_ref().map_or_else(by_threshold, |labels| labels[at])
    }
}

pub fn pooled(results: Vec<FoldResult>, metadata: &Arc<RowMetadata>, classes: &Classes) -> Predictions {
    let refits = Refits::new(results.iter().map(|result| (result.refit.clone(), &result.rows[..])));
    let lines = refits.lines_by_model();
    let labelling = if results.iter().all(|result| result.labels.is_none()) {
        LabelSource::Thresholds(results.iter().map(|result| result.threshold).collect())
    } else {
        let mut labels = vec![None; refits.lines.len()];
        for (result, lines) in results.iter().zip(&lines) {
            lines.iter().enumerate().for_each(|(at, &line)| labels[line] = result.label(at, classes));
        }
        LabelSource::Given(labels)
    };
    let parts = lines.into_iter().zip(results.into_iter().map(|result| result.scores));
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
