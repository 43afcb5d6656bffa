//! Validation may divide a row with a count into pieces. To be paired with it, other predictions are divided likewise.

use std::borrow::Cow;

use ndarray::Axis;

use super::refits::PredictionLine;
use super::{LabelSource, Predictions, Refits, RowMetadata, Scores};
use crate::base::{Job, Result};
use crate::data::{RowWeights, pick};

pub fn divide_counts_alike<'a>(all: &[&'a Predictions], job: &Job) -> Result<Vec<Cow<'a, Predictions>>> {
    let finest = all
        .iter()
        .map(|own| &own.metadata)
        .filter(|metadata| metadata.user_rows.is_some())
        .max_by_key(|metadata| metadata.rows);
    job.reserve_headroom(
        finest.map_or(0, |metadata| all.iter().map(|own| own.passes().len() * metadata.rows).sum()),
        0,
    )?;
    Ok(all
        .iter()
        .map(|&own| finest.and_then(|finest| divide(own, finest)).map_or(Cow::Borrowed(own), Cow::Owned))
        .collect())
}

/// It returns `None` unless `pieces` is a division of the rows of `whole`.
fn divide(whole: &Predictions, pieces: &RowMetadata) -> Option<Predictions> {
    let (old, user_rows) = (&*whole.metadata, pieces.user_rows.as_ref()?);
    let of_row = |row: usize| {
        user_rows.partition_point(|&own| own < row)..user_rows.partition_point(|&own| own <= row)
    };
    let adds_up = |row: usize| of_row(row).map(|piece| pieces.count(piece)).sum::<f64>() == old.count(row);
    if old.user_rows.is_some() || user_rows.last()? + 1 != old.rows || !(0..old.rows).all(adds_up) {
        return None;
    }
    let metadata = RowMetadata {
        truth: old.truth.as_ref().map(|truth| truth.select(user_rows)),
        ids: old.ids.as_ref().map(|ids| ids.select(user_rows)),
        grouping: old.grouping.as_ref().map(|grouping| grouping.select(user_rows)),
        selection: old.selection,
        resampled: old.resampled,
        user_rows: Some(user_rows.clone()),
        columns: pieces.columns.clone(),
        ..RowMetadata::new(
            pieces.rows,
            RowWeights { counts: pieces.weights.counts.clone(), ..old.weights.select(user_rows) },
        )
    };
    let (lines, rows): (Vec<usize>, Vec<usize>) =
        (0..whole.rows()).flat_map(|line| of_row(whole.row(line)).map(move |piece| (line, piece))).unzip();
    let refits = whole.refits.as_ref().map(|Refits { models, lines: old }| Refits {
        models: models.clone(),
        lines: lines.iter().zip(rows).map(|(&line, row)| PredictionLine { row, ..old[line] }).collect(),
    });
    let labelling = match &whole.labelling {
        LabelSource::Given(labels) => LabelSource::Given(pick(labels, &lines)),
        other => other.clone(),
    };
    let scores = Scores::plain(whole.scores.values.select(Axis(0), &lines));
    Some(Predictions {
        metadata: metadata.into(),
        classes: whole.classes.clone(),
        scores,
        labelling,
        refits,
        costs: whole.costs.clone(),
        kept: None,
        reasons: None,
        ..*whole
    })
}
