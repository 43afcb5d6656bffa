//! The winner of a comparison, and the one sentence that sums it up.

use super::Metric;
use super::comparison::{Comparison, NamedEvaluation};
use super::deciding_metric::DecidingMetric;
use super::inference::holm;
use super::paired::{PairedDifference, PairedTests};
use crate::base::wording::{listed, quoted, rounded};

/// The significance level, which is the p-value of z = 1.96.
pub const ALPHA: f64 = 0.04999579029644087;

pub struct Verdict<'a> {
    /// The model that is significantly better than each of the others.
    pub winner: Option<&'a str>,
    pub sentence: String,
}

impl DecidingMetric {
    /// It is above 0 if the first is better, and below 0 if the second is.
    fn lead(self, pair: &PairedTests) -> f64 {
        match self {
            Self::Loss => -pair.loss.value,
            Self::Auc => pair.auc.value,
            Self::ErrorsByClass => pair.errors_by_class[0].lead() + pair.errors_by_class[1].lead(),
            Self::Errors => pair.errors.lead(),
        }
    }

    /// Whether each is better in one class, so that only costs could choose.
    fn is_trade_off(self, pair: &PairedTests) -> bool {
        self == Self::ErrorsByClass && pair.errors_by_class[0].lead() * pair.errors_by_class[1].lead() < 0.0
    }

    /// After `cv` on the same folds, the test over folds decides. A few folds may agree by chance, so the test over
    /// rows must confirm it. Otherwise the test over rows decides, with its variance inflated for any refits.
    pub fn p(self, pair: &PairedTests) -> f64 {
        match pair.fold_p() {
            fold_p if fold_p.is_nan() => self.p_over_rows(pair, pair.factor),
            fold_p => fold_p.max(self.p_over_rows(pair, 1.0)),
        }
    }

    fn p_over_rows(self, pair: &PairedTests, factor: f64) -> f64 {
        match self {
            Self::Loss => pair.loss.inflated(factor).p(),
            // The variance depends on the minority class, so its size gives the degrees of freedom.
            Self::Auc => {
                let is_zero = pair.auc.variance < f64::EPSILON.powi(2);
                let variance = if is_zero { pair.independent_auc_variance } else { pair.auc.variance };
                PairedDifference { variance, df: pair.df, ..pair.auc }.inflated(factor).p()
            }
            Self::ErrorsByClass if self.is_trade_off(pair) => f64::NAN,
            Self::ErrorsByClass => pair.errors_by_class[0].p(factor).min(pair.errors_by_class[1].p(factor)),
            Self::Errors => pair.errors.p(factor),
        }
    }

    fn score(self, model: &NamedEvaluation) -> f64 {
        match self {
            Self::Loss => -model.metrics.get(Metric::ExpectedLoss),
            Self::Auc => model.metrics.get(Metric::Auc),
            Self::ErrorsByClass => model.metrics.get(Metric::BalancedAccuracy),
            Self::Errors => model.metrics.get(Metric::Accuracy),
        }
    }

    pub fn verdict<'a>(self, comparison: &Comparison<'a>, pairs: &[PairedTests]) -> Verdict<'a> {
        match pairs {
            _ if pairs.iter().any(|pair| self.lead(pair).is_nan())
                || comparison.models.iter().any(|model| self.score(model).is_nan()) =>
            {
                Verdict {
                    winner: None,
                    sentence: "These rows cannot tell them apart, as they lack a class.".into(),
                }
            }
            [only] => self.of_two([0, 1].map(|at| comparison.models[at].name), only),
            _ => self.of_many(comparison, pairs),
        }
    }

    fn of_two<'a>(self, names: [&'a str; 2], pair: &PairedTests) -> Verdict<'a> {
        let (lead, p) = (self.lead(pair), self.p(pair));
        let ordered = |lead: f64| if lead >= 0.0 { names } else { [names[1], names[0]] };
        let (advantage, tie) = match self {
            Self::Loss => ("loses less at these costs", "lose the same at these costs"),
            Self::Auc => ("has a higher AUC", "have the same AUC"),
            Self::ErrorsByClass => (
                "makes fewer errors in one class, and no more in the other,",
                "make equally many errors in each class",
            ),
            Self::Errors => ("makes fewer errors", "make equally many errors"),
        };
        if self.is_trade_off(pair) {
            let [more_sensitive, other] = ordered(pair.errors_by_class[1].lead()).map(quoted);
            let sentence = format!(
                "{more_sensitive} finds more of the positive rows and {other} has fewer false positives; to choose, give `fn_cost=`."
            );
            return Verdict { winner: None, sentence };
        }
        let [leader, other] = ordered(lead).map(quoted);
        if lead == 0.0 {
            return Verdict { winner: None, sentence: format!("{leader} and {other} {tie}.") };
        }
        let evidence = match self {
            Self::Loss => format!("{} a row, p = {}", rounded(lead.abs()), rounded(p)),
            _ => format!("p = {}", rounded(p)),
        };
        let finding = match p {
            _ if p.is_nan() => "but these rows cannot show whether that is chance".into(),
            _ if p < ALPHA => format!("by more than chance would explain ({evidence})"),
            _ => format!("but the difference could be chance ({evidence})"),
        };
        Verdict {
            winner: (p < ALPHA).then(|| ordered(lead)[0]),
            sentence: format!("{leader} {advantage} than {other}, {finding}."),
        }
    }

    fn of_many<'a>(self, comparison: &Comparison<'a>, pairs: &[PairedTests]) -> Verdict<'a> {
        let score = |at: &usize| self.score(&comparison.models[*at]);
        let best = (0..comparison.models.len())
            .rev()
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap_or_default();
        let p_values = holm(pairs.iter().map(|pair| self.p(pair)).collect());
        let [mut tied, mut beaten, mut close, mut trade_offs] = [const { Vec::new() }; 4];
        for (at, [first, second]) in comparison.pairs().enumerate().filter(|(_, pair)| pair.contains(&best)) {
            let lead = self.lead(&pairs[at]) * if first == best { 1.0 } else { -1.0 };
            let kind = match () {
                _ if self.is_trade_off(&pairs[at]) => &mut trade_offs,
                _ if lead == 0.0 => &mut tied,
                _ if lead > 0.0 && p_values[at] < ALPHA => &mut beaten,
                _ => &mut close,
            };
            kind.push(comparison.models[first + second - best].name);
        }
        let title = match self {
            Self::Loss => "loses least at these costs",
            Self::Auc => "has the highest AUC",
            Self::ErrorsByClass => "has the highest balanced accuracy",
            Self::Errors => "makes the fewest errors",
        };
        let (name, others) = (comparison.models[best].name, comparison.models.len() - 1);
        let clause = |names: &[&str], before: &str, after: &str| match names.len() {
            0 => String::new(),
            count if count == others => format!("{before}each of the others{after}"),
            _ => format!("{before}{}{after}", listed(names)),
        };
        let findings = [
            clause(&tied, ", tied with ", ""),
            clause(&beaten, ", and beats ", " by more than chance would explain"),
            clause(&close, ", but its lead over ", " could be chance"),
            clause(&trade_offs, "; only `fn_cost=` could choose between it and ", ""),
        ];
        Verdict {
            winner: (beaten.len() == others).then_some(name),
            sentence: format!("{} {title}{}.", quoted(name), findings.concat()),
        }
    }
}
