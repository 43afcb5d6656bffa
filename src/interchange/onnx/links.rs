//! How scores become probabilities, as in `steps::decide::link`.

use super::graph::{Domain, Tensor};
use super::proto::AttributeProto;
use super::scores::{LearnerScores, log_probability, probability};
use super::trees::interpolated;
use crate::base::Result;
use crate::persist::{SavedCurve, SavedLink, inconsistent};
use crate::steps::decide::coupling::{MIN_PROBABILITY, pair_count, pairs};

pub fn probabilities<'g>(
    scored: &LearnerScores<'g>,
    link: &SavedLink,
    classes: usize,
) -> Result<Option<Tensor<'g>>> {
    let (scores, graph) = (scored.scores, scored.scores.graph);
    let numbers = |values: &[f64]| graph.numbers(values.iter().copied());
    let logits = match link {
        SavedLink::Own | SavedLink::Corrected(_) | SavedLink::Recalibrated { .. } if !scored.are_log_odds => {
            return Ok(None);
        }
        _ if classes == 2 => {
            let log_odds = log_odds(scores, link);
            return Ok(Some(probability(graph.side_by_side(&[-log_odds, log_odds]))));
        }
        SavedLink::Coupled(curves) => {
            let of_later = probability(calibrated(scored.pairs.ok_or_else(inconsistent)?, curves));
            return coupled(of_later, classes).map(Some);
        }
        SavedLink::Own => log_probability(scores),
        SavedLink::Corrected(shifts) => log_probability(scores) + numbers(shifts),
        SavedLink::Recalibrated { shifts, slope, intercepts } => {
            (log_probability(scores) + numbers(shifts)) * *slope + numbers(intercepts)
        }
        SavedLink::Calibrated(curves) => log_probability(calibrated(scores, curves)),
    };
    let odds = (logits - logits.row_maxima()).map("Exp");
    Ok(Some(odds / odds.row_sums()))
}

/// Of the positive class of two.
pub fn log_odds<'g>(scores: Tensor<'g>, link: &SavedLink) -> Tensor<'g> {
    match link {
        SavedLink::Own | SavedLink::Coupled(_) => scores,
        SavedLink::Corrected(shifts) => scores + (shifts[1] - shifts[0]),
        SavedLink::Recalibrated { shifts, slope, intercepts } => {
            (scores + (shifts[1] - shifts[0])) * *slope + (intercepts[1] - intercepts[0])
        }
        SavedLink::Calibrated(curves) => calibrated(scores, curves),
    }
}

/// The log odds that each column's curve gives.
fn calibrated<'g>(scores: Tensor<'g>, curves: &[SavedCurve]) -> Tensor<'g> {
    let (mut lines, mut knots, graph) = (Vec::new(), Vec::new(), scores.graph);
    for curve in curves {
        let (line, own) = match curve {
            &SavedCurve::Platt { slope, intercept } => ([slope, intercept], &[][..]),
            SavedCurve::Isotonic { knots } => ([1.0, 0.0], &knots[..]),
        };
        lines.push(line);
        knots.push(own);
    }
    let [slopes, intercepts] = [0, 1].map(|at| graph.numbers(lines.iter().map(|line| line[at])));
    let linear = scores * slopes + intercepts;
    if knots.iter().all(|own| own.is_empty()) {
        return linear;
    }
    let shares = interpolated(scores, &knots);
    graph.flags(knots.iter().map(|own| own.is_empty())).choose(linear, (shares / (-shares + 1.0)).map("Log"))
}

/// Solves (Q + 11ᵀ)p = 1 for each row, as `coupling` does. The matrix is definite, so Gauss-Jordan elimination needs no
/// pivoting, and is the same few operators for each class.
fn coupled(of_later: Tensor, classes: usize) -> Result<Tensor> {
    let (graph, count, side) = (of_later.graph, pair_count(classes), classes as i64);
    let of_later = of_later.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
    let mut places = vec![2 * count; classes * classes];
    for (pair, (earlier, later)) in pairs(classes).enumerate() {
        (places[later * classes + earlier], places[earlier * classes + later]) = (pair, count + pair);
    }
    let all = graph.side_by_side(&[of_later, -of_later + 1.0, of_later.columns([0]) * 0.0]);
    let wins = all.columns(places).reshaped(&[0, side, side]);
    let losses =
        graph.node(Domain::Standard, "Transpose", &[wins], vec![AttributeProto::ints("perm", vec![0, 2, 1])]);
    let identity = graph
        .matrix([classes; 2], |cells| cells.iter_mut().step_by(classes + 1).for_each(|cell| *cell = 1.0))?;
    let diagonal = (losses * losses).row_sums();
    let mut system =
        (identity * diagonal - wins * losses).apply("Concat", &[diagonal * 0.0], &[("axis", 2)]) + 1.0;
    for class in 0..classes {
        let pivot = system.slices(1, [class]);
        system = system
            - (system.slices(2, [class]) - identity.columns([class])) * (pivot / pivot.slices(2, [class]));
    }
    let solution = system.slices(2, [classes]).reshaped(&[0, side]).with("Max", 0.0);
    Ok(solution / solution.row_sums())
}
