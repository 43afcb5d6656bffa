//! Horizontal bars, one for each feature.

use super::axis::PlotAxis;
use super::chart::{Chart, Panel};
use super::style::PlotStyle;
use crate::data::Column;
use crate::evaluate::Estimate;
use crate::explain::{Explanation, PermutationImportance};
use crate::model::Drift;

const MAX_BARS: usize = 18;

struct FeatureBar<'a> {
    name: &'a str,
    length: Estimate,
    series: usize,
}

/// The first of the `bars`, from the top down, with a line across them at each of the `guides`.
fn bar_panel(titles: [&str; 2], mut bars: Vec<FeatureBar>, guides: &[(f64, PlotStyle)]) -> Panel {
    bars.retain(|bar| bar.length.value.is_finite());
    bars.truncate(MAX_BARS);
    bars.reverse();
    let ends = bars.iter().flat_map(|bar| [bar.length.value, bar.length.low, bar.length.high]);
    let across = PlotAxis::spanning(titles[1], ends.chain(guides.iter().map(|guide| guide.0)).chain([0.0]));
    let mut panel =
        Panel::new(titles[0].into(), [across, PlotAxis::of_labels("", bars.iter().map(|bar| bar.name))]);
    for (bar, at) in bars.iter().zip((0..).map(f64::from)) {
        let Estimate { value, low, high } = bar.length;
        let corners = vec![[0.0, at - 0.3], [value, at - 0.3], [value, at + 0.3], [0.0, at + 0.3]];
        panel.lines([corners], PlotStyle::bar(bar.series));
        panel.lines((high - low).is_finite().then(|| vec![[low, at], [high, at]]), PlotStyle::BOUNDARY);
    }
    for &(value, style) in guides.iter().chain([&(0.0, PlotStyle::CHANCE)]) {
        panel.lines([vec![[value, -1.0], [value, bars.len() as f64]]], style);
    }
    panel
}

fn without_interval(value: f64) -> Estimate {
    Estimate { value, ..Estimate::UNDEFINED }
}

pub fn importance(importance: &PermutationImportance) -> Chart {
    let bars = importance.columns.iter().map(|&(column, length)| FeatureBar {
        name: &column.name,
        length,
        series: 0,
    });
    let axis = format!("Worsening of {} when shuffled", importance.metric.name());
    Chart {
        panels: vec![bar_panel(["Permutation importance", &axis], bars.collect(), &[])],
        legend: vec![(vec![PlotStyle::BOUNDARY], "confidence interval".into())],
    }
}

pub fn drift(drift: &Drift) -> Chart {
    let bars = drift.columns.iter().map(|own| FeatureBar {
        name: &own.column.name,
        length: without_interval(own.psi),
        series: own.has_moved.into(),
    });
    let titles = ["Drift since training", "Population stability index"];
    Chart {
        panels: vec![bar_panel(titles, bars.collect(), &[(Drift::LIMIT, PlotStyle::GUIDE)])],
        legend: vec![
            (vec![PlotStyle::bar(1)], "moved".into()),
            (vec![PlotStyle::bar(0)], "stable, or within chance".into()),
            (vec![PlotStyle::GUIDE], format!("limit: {}", Drift::LIMIT)),
        ],
    }
}

/// Of the first row of an `explanation`, which is the user's `row`.
pub fn contributions(explanation: &Explanation, columns: &[Column], row: usize) -> Chart {
    let bar = |(column, &value): (&Column, &f64)| (column.name.clone(), value);
    let mut all: Vec<(String, f64)> = columns.iter().zip(explanation.contributions.row(0)).map(bar).collect();
    all.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    if all.len() > MAX_BARS {
        let rest = all.split_off(MAX_BARS - 1);
        all.push((format!("{} others", rest.len()), rest.iter().map(|(_, value)| value).sum()));
    }
    let bars = all.iter().map(|(name, value)| FeatureBar {
        name,
        length: without_interval(*value),
        series: (*value > 0.0).into(),
    });
    let title = format!(
        "Row {}: from {:.3} to its score, {:.3}",
        row + 1,
        explanation.bases[0],
        explanation.scores[0]
    );
    Chart {
        panels: vec![bar_panel([&title, "Contribution to the score"], bars.collect(), &[])],
        legend: vec![
            (vec![PlotStyle::bar(1)], "raises it".into()),
            (vec![PlotStyle::bar(0)], "lowers it".into()),
        ],
    }
}

/// From the report of all the rows' contributions: each feature's name, and the mean size of its own.
pub fn mean_contributions<'a>(sizes: impl Iterator<Item = (&'a str, f64)>) -> Chart {
    let bars = sizes.map(|(name, size)| FeatureBar { name, length: without_interval(size), series: 0 });
    Chart {
        panels: vec![bar_panel(["Contributions to the score", "Mean size"], bars.collect(), &[])],
        legend: Vec::new(),
    }
}
