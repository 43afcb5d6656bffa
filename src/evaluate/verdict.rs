//! The one sentence that sums up a comparison.

use super::inference::{holm, normal_p};
use super::paired::Paired;
use super::rivals::{Rival, Rivals};
use crate::base::wording::{listed, quoted, rounded};
use crate::base::{Error, Result};

/// The p of z = 1.96, below which a difference counts as real.
pub const ALPHA: f64 = 0.04999579029644087;

/// What decides.
#[derive(Clone, Copy)]
pub enum Basis {
    Loss,
    Errors,
    Auc,
}

impl Basis {
    /// The loss if there are costs, else the errors, and the AUC if some have no labels.
    pub fn of(rivals: &Rivals) -> Result<Self> {
        let without_labels = rivals.all.iter().find(|rival| !rival.judged.has_labels);
        match (without_labels, rivals.all.iter().find(|rival| !rival.judged.predictions.has_scores())) {
            (None, _) => Ok(if rivals.has_costs { Self::Loss } else { Self::Errors }),
            (Some(_), None) => Ok(Self::Auc),
            (Some(scorer), Some(labeller)) => Err(Error::data(format!(
                "{} has only scores and {} only labels",
                quoted(scorer.name),
                quoted(labeller.name)
            ))
            .try_this("give `threshold=` to `scores`, or use `roc`")),
        }
    }

    /// How much better the first is.
    fn lead(self, pair: &Paired) -> f64 {
        match self {
            Self::Loss => -pair.loss.value,
            Self::Errors => pair.agreement[2] - pair.agreement[1],
            Self::Auc => pair.auc.value,
        }
    }

    fn p(self, pair: &Paired) -> f64 {
        match self {
            Self::Loss => pair.loss.p(),
            Self::Errors => normal_p(pair.z),
            Self::Auc => pair.auc.p(),
        }
    }

    fn merit(self, rival: &Rival) -> f64 {
        match self {
            Self::Loss => -rival.figures.get("expected_loss"),
            Self::Errors => rival.figures.get("accuracy"),
            Self::Auc => rival.figures.get("auc"),
        }
    }

    pub fn verdict(self, rivals: &Rivals, pairs: &[Paired]) -> String {
        match pairs {
            _ if pairs.iter().any(|pair| self.lead(pair).is_nan()) => {
                "These rows cannot tell them apart, as they lack a class.".into()
            }
            [only] => self.of_two([0, 1].map(|at| quoted(rivals.all[at].name)), only),
            _ => self.of_many(rivals, pairs),
        }
    }

    fn of_two(self, [first, second]: [String; 2], pair: &Paired) -> String {
        let (lead, p) = (self.lead(pair), self.p(pair));
        let (advantage, tie) = match self {
            Self::Loss => ("loses less at these costs", "lose the same at these costs"),
            Self::Errors => ("makes fewer errors", "make equally many errors"),
            Self::Auc => ("has a higher AUC", "have the same AUC"),
        };
        if lead == 0.0 {
            return format!("{first} and {second} {tie}.");
        }
        let (winner, loser) = if lead > 0.0 { (first, second) } else { (second, first) };
        let evidence = match self {
            Self::Loss => {
                let [low, high] = pair.loss.interval().map(|end| -end * lead.signum());
                let [gap, low, high] = [lead.abs(), low.min(high), low.max(high)].map(rounded);
                format!("{gap} a row, with a 95% interval from {low} to {high}")
            }
            Self::Errors => format!("McNemar's p = {}", rounded(p)),
            Self::Auc => format!("DeLong's p = {}", rounded(p)),
        };
        let finding = match p {
            _ if p.is_nan() => "but these rows cannot show whether that is chance".into(),
            _ if p < ALPHA => format!("by more than chance would explain ({evidence})"),
            _ => format!("but the difference could be chance ({evidence})"),
        };
        format!("{winner} {advantage} than {loser}, {finding}.")
    }

    fn of_many(self, rivals: &Rivals, pairs: &[Paired]) -> String {
        let merit = |at: &usize| self.merit(&rivals.all[*at]);
        let best =
            (0..rivals.all.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or_default();
        let (mut beaten, mut close) = (Vec::new(), Vec::new());
        for (pair, p) in rivals.pairs().zip(holm(pairs.iter().map(|pair| self.p(pair)).collect())) {
            if pair.contains(&best) {
                if p < ALPHA { &mut beaten } else { &mut close }
                    .push(rivals.all[pair[0] + pair[1] - best].name);
            }
        }
        let title = match self {
            Self::Loss => "loses least at these costs",
            Self::Errors => "makes the fewest errors",
            Self::Auc => "has the highest AUC",
        };
        let finding = match (&beaten[..], &close[..]) {
            (_, []) => "and beats each of the others by more than chance would explain".into(),
            ([], _) => "but its lead over each of the others could be chance".into(),
            _ => format!("and beats {}, but its lead over {} could be chance", listed(beaten), listed(close)),
        };
        format!("{} {title}, {finding}.", quoted(rivals.all[best].name))
    }
}
