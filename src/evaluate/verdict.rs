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
            Self::Loss if pair.has_few_disputes() => pair.loss.p().max(pair.p_exact),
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

    /// For a difference between fitted models that the folds do not bear out for their recipes.
    fn reservation(self, fold_p: f64) -> &'static str {
        if fold_p >= ALPHA && !matches!(self, Self::Auc) {
            ", though not by more than refits vary"
        } else {
            ""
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
            Self::Loss if pair.has_few_disputes() => {
                format!("{} a row, from only {} disputed rows", rounded(lead.abs()), rounded(pair.disputed))
            }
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
            _ if p < ALPHA => {
                format!("by more than chance would explain ({evidence}){}", self.reservation(pair.fold_p()))
            }
            _ => format!("but the difference could be chance ({evidence})"),
        };
        format!("{winner} {advantage} than {loser}, {finding}.")
    }

    fn of_many(self, rivals: &Rivals, pairs: &[Paired]) -> String {
        let merit = |at: &usize| self.merit(&rivals.all[*at]);
        let best =
            (0..rivals.all.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or_default();
        let adjusted = |p: &dyn Fn(&Paired) -> f64| holm(pairs.iter().map(p).collect());
        let (ps, fold_ps) = (adjusted(&|pair| self.p(pair)), adjusted(&Paired::fold_p));
        let (mut level, mut beaten, mut close, mut fold_p) = (Vec::new(), Vec::new(), Vec::new(), f64::NAN);
        for (at, [first, second]) in rivals.pairs().enumerate().filter(|(_, pair)| pair.contains(&best)) {
            let rival = rivals.all[first + second - best].name;
            if self.lead(&pairs[at]) == 0.0 {
                level.push(rival);
            } else if ps[at] < ALPHA {
                beaten.push(rival);
                fold_p = fold_p.max(fold_ps[at]);
            } else {
                close.push(rival);
            }
        }
        let title = match self {
            Self::Loss => "loses least at these costs",
            Self::Errors => "makes the fewest errors",
            Self::Auc => "has the highest AUC",
        };
        let (tie, reservation) = (
            if level.is_empty() { String::new() } else { format!(", level with {}", listed(level)) },
            self.reservation(fold_p),
        );
        let finding = match (&beaten[..], &close[..]) {
            ([], []) => String::new(),
            (_, []) => {
                format!(", and beats each of the others by more than chance would explain{reservation}")
            }
            ([], _) => ", but its lead over each of the others could be chance".into(),
            _ => format!(
                ", and beats {}{reservation}, but its lead over {} could be chance",
                listed(beaten),
                listed(close)
            ),
        };
        format!("{} {title}{tie}{finding}.", quoted(rivals.all[best].name))
    }
}
