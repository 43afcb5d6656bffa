//! The distribution of the scores in each true class.

use super::axis::PlotAxis;
use super::chart::{Chart, Panel};
use super::style::{MAX_SERIES, PlotStyle};
use crate::base::wording::shortened;
use crate::base::{Error, Job, Result};
use crate::data::LevelIndex;
use crate::evaluate::{LabelSource, Predictions};

const BINS: usize = 30;

/// With more than two classes, a row counts by its score for its own class, or else for its label. A `threshold`
/// overrides the model's.
pub fn scores_by_class(predictions: &Predictions, threshold: Option<f64>, job: &Job) -> Result<Chart> {
    let (classes, metadata) = (&predictions.classes, &predictions.metadata);
    if !predictions.has_scores() {
        return Err(Error::argument("these are labels without scores, so there is nothing to draw")
            .with_remedy("use `evaluate`"));
    }
    if classes.count() > MAX_SERIES {
        return Err(Error::limit(format!(
            "a plot can tell up to {MAX_SERIES} classes apart, and there are {}",
            classes.count()
        )));
    }
    job.check_memory(40.0 * predictions.rows() as f64, &format!("a plot of {} rows", predictions.rows()))?;
    let index = LevelIndex::new(&classes.names);
    let class_of: Vec<_> =
        metadata.truth.iter().flat_map(|truth| truth.levels.iter().map(|level| index.find(level))).collect();
    // The last series is of the rows with no class.
    let mut series = vec![Vec::new(); classes.count() + 1];
    for line in 0..predictions.rows() {
        let (row, scores) = (predictions.row(line), predictions.scores.values.row(line));
        let class = metadata.truth.as_ref().and_then(|truth| class_of[truth.codes[row]? as usize]);
        let score =
            scores[if scores.len() == 1 { 0 } else { class.unwrap_or_else(|| classes.label(scores, 0.0)) }];
        if score.is_finite() && metadata.weight(row) > 0.0 {
            series[class.map_or(classes.count(), |class| classes.target_index(class))]
                .push((score, metadata.weight(row)));
        }
    }
    let own = match &predictions.labelling {
        LabelSource::Thresholds(all) if all.iter().all(|&own| own == all[0]) => Some(all[0]),
        _ => None,
    };
    let threshold = threshold.or(own).filter(|own| own.is_finite() && classes.count() == 2);
    series.iter_mut().for_each(|own| own.sort_by(|a, b| a.0.total_cmp(&b.0)));
    // The first and the last bin take each class's outermost half per cent.
    let ends = series
        .iter()
        .filter(|own| !own.is_empty())
        .flat_map(|own| [own.len() / 200, own.len() - 1 - own.len() / 200].map(|at| own[at].0));
    let across = PlotAxis::spanning(
        if classes.count() == 2 { "Score" } else { "Score for the row's own class" },
        ends.chain(threshold),
    );
    let histogram = |scores: &Vec<(f64, f64)>| {
        let (mut shares, total) = ([0.0; BINS], scores.iter().map(|(_, weight)| weight).sum::<f64>());
        for (score, weight) in scores {
            shares[((across.fraction(*score) * BINS as f64) as usize).min(BINS - 1)] += weight / total;
        }
        shares
    };
    let histograms: Vec<[f64; BINS]> = series.iter().map(histogram).collect();
    let top = histograms.as_flattened().iter().copied().fold(0.0, f64::max);
    let mut panel = Panel::new(
        "Scores by true class".into(),
        [across.clone(), PlotAxis::around("Share of the class", [0.0, top])],
    );
    let mut legend = Vec::new();
    for (at, shares) in histograms.iter().enumerate().filter(|&(at, _)| !series[at].is_empty()) {
        let edge = |bin: usize| across.value(bin as f64 / BINS as f64);
        let steps =
            shares.iter().enumerate().flat_map(|(bin, &share)| [[edge(bin), share], [edge(bin + 1), share]]);
        let outline: Vec<_> = [[edge(0), 0.0]].into_iter().chain(steps).chain([[edge(BINS), 0.0]]).collect();
        let styles = vec![PlotStyle::region(at), PlotStyle::line(at)];
        styles.iter().for_each(|&style| panel.lines([outline.clone()], style));
        legend.push((
            styles,
            if at < classes.count() { shortened(classes.target_name(at), 30) } else { "no class".into() },
        ));
    }
    if let Some(threshold) = threshold {
        panel.lines([vec![[threshold, -top], [threshold, 2.0 * top]]], PlotStyle::GUIDE);
        legend.push((vec![PlotStyle::GUIDE], "threshold".into()));
    }
    Ok(Chart { panels: vec![panel], legend })
}
