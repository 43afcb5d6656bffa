//! Reliability diagrams, gains charts and decision curves.

use super::axis::PlotAxis;
use super::chart::{Chart, Panel};
use super::style::PlotStyle;
use crate::base::wording::{rounded, shortened};
use crate::evaluate::{CalibrationAnalysis, DecisionCurve, GainsAnalysis};

fn title(what: &str, positive: &str) -> String {
    format!("{what}: {}", shortened(positive, 30))
}

pub fn calibration(analysis: &CalibrationAnalysis) -> Chart {
    let bins = &analysis.bins;
    // A rare class's probabilities would otherwise all lie in one corner.
    let ends = bins
        .iter()
        .flat_map(|bin| [bin.mean_probability, bin.prevalence.value, bin.prevalence.high])
        .chain([0.0]);
    let axes = ["Mean predicted probability", "Observed proportion"]
        .map(|title| PlotAxis::spanning(title, ends.clone()));
    let mut panel = Panel::new(title("Calibration", analysis.positive), axes);
    let top = ends.fold(0.0, f64::max);
    panel.lines([vec![[0.0, 0.0], [top, top]]], PlotStyle::CHANCE);
    let known = bins.iter().filter(|bin| !bin.prevalence.low.is_nan());
    panel.lines(
        known.map(|bin| {
            [bin.prevalence.low, bin.prevalence.high].map(|end| [bin.mean_probability, end]).into()
        }),
        PlotStyle::INTERVAL,
    );
    let points = || bins.iter().map(|bin| [bin.mean_probability, bin.prevalence.value]);
    panel.curve(points(), PlotStyle::line(0));
    panel.markers(points(), PlotStyle::marker(0, true));
    let mut legend = vec![
        (vec![PlotStyle::line(0), PlotStyle::marker(0, true)], "bins of the rows".into()),
        (vec![PlotStyle::INTERVAL], "confidence interval".into()),
        (vec![PlotStyle::CHANCE], "perfect calibration".into()),
    ];
    let figures = [("slope", analysis.slope.value), ("intercept", analysis.intercept.value)];
    legend.extend(
        figures
            .iter()
            .filter(|own| !own.1.is_nan())
            .map(|(name, value)| (Vec::new(), format!("{name} = {}", rounded(*value)))),
    );
    Chart { panels: vec![panel], legend }
}

pub fn gains(analysis: &GainsAnalysis) -> Chart {
    let axes = ["Share of the rows, from the highest score", "Share of the positive rows captured"];
    let mut panel =
        Panel::new(title("Gains", analysis.positive), axes.map(|title| PlotAxis::around(title, [0.0, 1.0])));
    panel.lines([vec![[0.0, 0.0], [analysis.prevalence, 1.0], [1.0, 1.0]]], PlotStyle::GUIDE);
    panel.lines([vec![[0.0, 0.0], [1.0, 1.0]]], PlotStyle::CHANCE);
    let points = analysis
        .points
        .iter()
        .map(|point| [point.counts.flagged() / point.counts.total(), point.counts.recall()]);
    panel.curve(points, PlotStyle::line(0));
    let legend = vec![
        (vec![PlotStyle::line(0)], format!("model (KS {:.3}, Gini {:.3})", analysis.ks, analysis.gini.value)),
        (vec![PlotStyle::GUIDE], "perfect ranking".into()),
        (vec![PlotStyle::CHANCE], "chance".into()),
    ];
    Chart { panels: vec![panel], legend }
}

pub fn benefit(curve: &DecisionCurve) -> Chart {
    let mut points: Vec<_> = curve.points.iter().collect();
    points.sort_by(|a, b| a.at.total_cmp(&b.at));
    // Flagging all the rows soon costs far more than anything gains.
    let (across, up) =
        ([0.0, points[points.len() - 1].at], [-0.25 * curve.prevalence, 1.05 * curve.prevalence]);
    let axes = [PlotAxis::around("Threshold probability", across), PlotAxis::around("Net benefit", up)];
    let mut panel = Panel::new(title("Decision curve", curve.positive), axes);
    let shown = |value: f64| value.clamp(-curve.prevalence, 2.0 * curve.prevalence);
    let known = || points.iter().filter(|own| !own.model.low.is_nan());
    let band = known()
        .map(|own| [own.at, shown(own.model.high)])
        .chain(known().rev().map(|own| [own.at, shown(own.model.low)]));
    panel.lines([band.collect()], PlotStyle::region(0));
    let flag_all = |at: f64| [at, shown(curve.prevalence - (1.0 - curve.prevalence) * at / (1.0 - at))];
    panel.curve((0..=400).map(|step| flag_all(across[1] * f64::from(step) / 400.0)), PlotStyle::GUIDE);
    panel.lines([across.map(|at| [at, 0.0]).into()], PlotStyle::CHANCE);
    let model = || points.iter().map(|own| [own.at, shown(own.model.value)]);
    panel.curve(model(), PlotStyle::line(0));
    panel.markers(model(), PlotStyle::marker(0, true));
    let legend = vec![
        (vec![PlotStyle::region(0), PlotStyle::line(0)], "model, with its interval".into()),
        (vec![PlotStyle::GUIDE], "flag all".into()),
        (vec![PlotStyle::CHANCE], "flag none".into()),
    ];
    Chart { panels: vec![panel], legend }
}
