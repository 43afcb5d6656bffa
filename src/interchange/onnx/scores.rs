//! How a learner's outputs become scores, as in `steps::learn::scoring`.

use super::graph::Tensor;
use super::proto::DataType;
use crate::base::Result;
use crate::persist::{SavedMulticlass, SavedStrategy};
use crate::steps::decide::coupling::{pair_count, pairs};

pub struct LearnerScores<'g> {
    pub scores: Tensor<'g>,
    /// The outputs of one-vs-one.
    pub pairs: Option<Tensor<'g>>,
    pub are_log_odds: bool,
}

impl<'g> LearnerScores<'g> {
    pub fn of_log_odds(scores: Tensor<'g>) -> Self {
        Self { scores, pairs: None, are_log_odds: true }
    }

    /// The `outputs` `are_logits` if they were trained on cross-entropy.
    pub fn of(outputs: Tensor<'g>, plan: &SavedMulticlass, are_logits: bool) -> Result<Self> {
        let plain = |scores| Self { scores, pairs: None, are_log_odds: false };
        Ok(match plan.scheme {
            _ if plan.classes == 2 => Self { are_log_odds: are_logits, ..plain(outputs) },
            SavedStrategy::Ovo => Self { pairs: Some(outputs), ..plain(votes(outputs, plan.classes)?) },
            SavedStrategy::Residual => plain(outputs.graph.side_by_side(&[outputs, -outputs.row_maxima()])),
            _ if !are_logits => plain(outputs),
            SavedStrategy::Machine => Self::of_log_odds(logits_to_scores(outputs, plan.classes)),
            SavedStrategy::Ovr => Self::of_log_odds(against_the_rest(
                log_probability(outputs),
                first_highest(outputs, plan.classes),
            )),
        })
    }
}

pub fn probability(log_odds: Tensor) -> Tensor {
    log_probability(log_odds).map("Exp")
}

pub fn log_probability(log_odds: Tensor) -> Tensor {
    log_odds.with("Min", 0.0) - ((-log_odds.map("Abs")).map("Exp") + 1.0).map("Log")
}

/// Each class's log odds against the rest. Two classes' one logit is that already.
pub fn logits_to_scores(logits: Tensor, classes: usize) -> Tensor {
    if classes == 2 { logits } else { against_the_rest(logits, first_highest(logits, classes)) }
}

/// Flags, of which one in each row is set.
fn first_highest(values: Tensor, classes: usize) -> Tensor {
    values.argmax().is("Equal", values.graph.integers(0..classes as i64))
}

/// The others' sum is taken apart from the top class's term, which would swallow it.
fn against_the_rest<'g>(logits: Tensor<'g>, is_top: Tensor<'g>) -> Tensor<'g> {
    let gaps = logits - logits.row_maxima();
    let others = is_top.choose(f64::MIN, gaps);
    let second = others.row_maxima();
    let rest = second + (others - second).map("Exp").row_sums().map("Log");
    let scores = gaps - ((rest.map("Exp") - gaps.map("Exp")).with("Max", 0.0) + 1.0).map("Log");
    kept_below(is_top.choose(-rest, scores), is_top)
}

fn votes(outputs: Tensor, classes: usize) -> Result<Tensor> {
    let signs = outputs.graph.matrix([pair_count(classes), classes], |cells| {
        for (own, (earlier, later)) in cells.chunks_mut(classes).zip(pairs(classes)) {
            (own[earlier], own[later]) = (-1.0, 1.0);
        }
    })?;
    let as_earlier = outputs.graph.numbers((0..classes).rev().map(|count| count as f64));
    let votes = outputs.is("GreaterOrEqual", 0.0).to(DataType::Double).with("MatMul", signs) + as_earlier;
    let confidence = outputs.with("MatMul", signs);
    Ok(kept_below(votes + confidence / ((confidence.map("Abs") + 1.0) * 3.0), first_highest(votes, classes)))
}

/// Keeps every other class's score just under the winner's.
fn kept_below<'g>(scores: Tensor<'g>, is_winner: Tensor<'g>) -> Tensor<'g> {
    let top = is_winner.choose(scores, f64::MIN).row_maxima();
    is_winner.choose(scores, scores.with("Min", top - (top.map("Abs") * f64::EPSILON + f64::MIN_POSITIVE)))
}
