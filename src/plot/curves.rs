//! ROC and precision-recall plots.

use super::axis::Axis;
use super::chart::{Chart, Panel, Spot};
use super::style::Style;
use crate::base::wording::{rounded, shortened, spelled};
use crate::evaluate::{Curves, Point};

const LONGEST_NAME: usize = 30;

/// One panel over the unit square, whose legend follows the order of drawing.
struct Drawing {
    panel: Panel,
    legend: Vec<(Vec<Style>, String)>,
}

impl Drawing {
    fn new(curves: &Curves, shows_costs: bool, titles: [&str; 2]) -> Self {
        let mut title = format!("Positive class: {}", shortened(curves.positive, LONGEST_NAME));
        title.extend(curves.prevalence.map(|share| format!(" ({:.1}%)", 100.0 * share)));
        let mut legend = Vec::new();
        for (name, value) in curves.costs.values().filter(|_| shows_costs) {
            let name = name.replace("assumed_", "loss counted at ");
            legend.push((Vec::new(), format!("{name} = {}", spelled(value))));
        }
        Self { panel: Panel::new(title, titles.map(|title| Axis::around(title, [0.0, 1.0]))), legend }
    }

    fn curve(&mut self, spots: impl Iterator<Item = Spot>, style: Style, label: String) {
        self.panel.curve(spots, style);
        self.legend.push((vec![style], label));
    }

    /// An undefined point is left out.
    fn mark(&mut self, spot: Spot, style: Style, label: String) {
        if !spot[1].is_nan() {
            self.panel.marks([spot], style);
            self.legend.push((vec![style], label));
        }
    }

    fn mark_best(&mut self, curves: &Curves, spot: fn(&Point) -> Spot) {
        let Some((corner, _)) = curves.best() else { return };
        let name = shortened(curves.name_of(corner), LONGEST_NAME);
        self.mark(spot(&corner.point), Style::CHOICE, format!("least loss: {name}"));
    }

    /// The costs go below the entries that have a key.
    fn finish(mut self) -> Chart {
        self.legend.sort_by_key(|(styles, _)| styles.is_empty());
        Chart { panels: vec![self.panel], legend: self.legend }
    }
}

pub fn roc(curves: &Curves) -> Chart {
    let spot = |point: &Point| [point.fpr, point.tpr];
    let titles = ["False positive rate (1 − specificity)", "True positive rate (sensitivity)"];
    let mut drawing = Drawing::new(curves, curves.best().is_some(), titles);
    drawing.curve([[0.0, 0.0], [1.0, 1.0]].into_iter(), Style::CHANCE, "chance".into());
    drawing.curve(curves.hull.iter().map(|corner| spot(&corner.point)), Style::HULL, "convex hull".into());
    for (series, curve) in curves.all.iter().enumerate() {
        let name = shortened(curve.name, LONGEST_NAME);
        if !curve.is_a_point() {
            drawing.curve(
                curve.points.iter().map(spot),
                Style::line(series),
                format!("{name} (AUC {:.3})", curve.auc),
            );
            continue;
        }
        drawing.mark(spot(&curve.points[0]), Style::mark(series, true), name.clone());
        if let Some((fpr, tpr)) = curve.inverted() {
            drawing.mark([fpr, tpr], Style::mark(series, false), format!("{name}, inverted"));
        }
    }
    if let Some(((corner, loss), [missing, alarming])) = curves.best().zip(curves.prices()) {
        // Along this iso-cost line, extra false positives cost exactly what the fewer false negatives save.
        let ([x, y], reach) = (spot(&corner.point), 1.5 / missing.hypot(alarming));
        let ends = [-reach, reach].map(|far| [x + far * missing, y + far * alarming]);
        drawing.curve(ends.into_iter(), Style::GUIDE, format!("equal loss: {} a row", rounded(loss)));
    }
    drawing.mark_best(curves, spot);
    drawing.finish()
}

pub fn pr(curves: &Curves) -> Chart {
    let spot = |point: &Point| [point.tpr, point.precision];
    let mut drawing =
        Drawing::new(curves, curves.has_costs && curves.best().is_some(), ["Recall", "Precision"]);
    if let Some(share) = curves.prevalence {
        drawing.curve([[0.0, share], [1.0, share]].into_iter(), Style::CHANCE, "chance".into());
    }
    for (series, curve) in curves.all.iter().enumerate() {
        let name = shortened(curve.name, LONGEST_NAME);
        if curve.is_a_point() {
            drawing.mark(spot(&curve.points[0]), Style::mark(series, true), name);
        } else {
            // Steps, whose area is the average precision.
            let steps = curve
                .points
                .windows(2)
                .filter(|pair| pair[1].tpr > pair[0].tpr)
                .flat_map(|pair| [[pair[0].tpr, pair[1].precision], spot(&pair[1])]);
            drawing.curve(steps, Style::line(series), format!("{name} (AP {:.3})", curve.average_precision));
        }
    }
    if curves.has_costs {
        drawing.mark_best(curves, spot);
    }
    drawing.finish()
}
