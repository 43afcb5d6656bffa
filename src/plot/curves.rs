//! ROC and precision-recall plots.

use super::axis::PlotAxis;
use super::chart::{Chart, Panel, PlotPoint};
use super::style::PlotStyle;
use crate::base::wording::{format_number, rounded, shortened};
use crate::evaluate::{ClassifierCurves, CurvePoint};

const MAX_NAME_LENGTH: usize = 30;

/// One panel over the unit square, whose legend follows the order of drawing.
struct CurveChart {
    panel: Panel,
    legend: Vec<(Vec<PlotStyle>, String)>,
}

impl CurveChart {
    fn new(curves: &ClassifierCurves, shows_costs: bool, titles: [&str; 2]) -> Self {
        let mut title = format!("Positive class: {}", shortened(curves.positive, MAX_NAME_LENGTH));
        title.extend(curves.prevalence.map(|prevalence| format!(" ({:.1}%)", 100.0 * prevalence)));
        let mut legend = Vec::new();
        for (name, value) in curves.costs.values().filter(|_| shows_costs) {
            let name = name.replace("assumed_", "loss counted at ");
            legend.push((Vec::new(), format!("{name} = {}", format_number(value))));
        }
        Self { panel: Panel::new(title, titles.map(|title| PlotAxis::around(title, [0.0, 1.0]))), legend }
    }

    fn curve(&mut self, points: impl Iterator<Item = PlotPoint>, style: PlotStyle, label: String) {
        self.panel.curve(points, style);
        self.legend.push((vec![style], label));
    }

    /// An undefined point is left out.
    fn marker(&mut self, point: PlotPoint, style: PlotStyle, label: String) {
        if !point[1].is_nan() {
            self.panel.markers([point], style);
            self.legend.push((vec![style], label));
        }
    }

    fn mark_best(&mut self, curves: &ClassifierCurves, to_xy: fn(&CurvePoint) -> PlotPoint) {
        let Some((vertex, _)) = curves.best() else { return };
        let name = shortened(curves.name_of(vertex), MAX_NAME_LENGTH);
        self.marker(to_xy(&vertex.point), PlotStyle::BEST, format!("least loss: {name}"));
    }

    /// The costs go below the entries that have a key.
    fn finish(mut self) -> Chart {
        self.legend.sort_by_key(|(styles, _)| styles.is_empty());
        Chart { panels: vec![self.panel], legend: self.legend }
    }
}

/// If it `marks_best`, the point of least loss is drawn, with its iso-cost line.
pub fn roc(curves: &ClassifierCurves, marks_best: bool) -> Chart {
    let best = curves.best().filter(|_| marks_best);
    let to_xy = |point: &CurvePoint| [point.fpr, point.tpr];
    let titles = ["False positive rate (1 − specificity)", "True positive rate (sensitivity)"];
    let mut chart = CurveChart::new(curves, best.is_some(), titles);
    chart.curve([[0.0, 0.0], [1.0, 1.0]].into_iter(), PlotStyle::CHANCE, "chance".into());
    chart.curve(curves.hull.iter().map(|vertex| to_xy(&vertex.point)), PlotStyle::HULL, "convex hull".into());
    for (series, curve) in curves.all.iter().enumerate() {
        let name = shortened(curve.name, MAX_NAME_LENGTH);
        if !curve.is_single_point() {
            chart.curve(
                curve.points.iter().map(to_xy),
                PlotStyle::line(series),
                format!("{name} (AUC {:.3})", curve.auc),
            );
            continue;
        }
        chart.marker(to_xy(&curve.points[0]), PlotStyle::marker(series, true), name.clone());
        if let Some((fpr, tpr)) = curve.inverted() {
            chart.marker([fpr, tpr], PlotStyle::marker(series, false), format!("{name}, inverted"));
        }
    }
    if let Some(((vertex, loss), [fn_weight, fp_weight])) = best.zip(curves.loss_coefficients()) {
        // Along this iso-cost line, extra false positives cost exactly what the fewer false negatives save.
        let ([x, y], reach) = (to_xy(&vertex.point), 1.5 / fn_weight.hypot(fp_weight));
        let ends = [-reach, reach].map(|far| [x + far * fn_weight, y + far * fp_weight]);
        chart.curve(ends.into_iter(), PlotStyle::GUIDE, format!("equal loss: {} a row", rounded(loss)));
    }
    if marks_best {
        chart.mark_best(curves, to_xy);
    }
    chart.finish()
}

pub fn pr(curves: &ClassifierCurves) -> Chart {
    let to_xy = |point: &CurvePoint| [point.tpr, point.precision];
    let mut chart =
        CurveChart::new(curves, curves.has_costs && curves.best().is_some(), ["Recall", "Precision"]);
    if let Some(prevalence) = curves.prevalence {
        chart.curve([[0.0, prevalence], [1.0, prevalence]].into_iter(), PlotStyle::CHANCE, "chance".into());
    }
    for (series, curve) in curves.all.iter().enumerate() {
        let name = shortened(curve.name, MAX_NAME_LENGTH);
        if curve.is_single_point() {
            chart.marker(to_xy(&curve.points[0]), PlotStyle::marker(series, true), name);
        } else {
            // Steps, whose area is the average precision.
            let steps = curve
                .points
                .windows(2)
                .filter(|pair| pair[1].tpr > pair[0].tpr)
                .flat_map(|pair| [[pair[0].tpr, pair[1].precision], to_xy(&pair[1])]);
            chart.curve(
                steps,
                PlotStyle::line(series),
                format!("{name} (AP {:.3})", curve.average_precision),
            );
        }
    }
    if curves.has_costs {
        chart.mark_best(curves, to_xy);
    }
    chart.finish()
}
