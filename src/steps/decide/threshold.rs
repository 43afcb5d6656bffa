//! `threshold`: the score from which a row is flagged.

use super::curve::log_odds;
use super::{Decision, FOLDS, HeldOut, Link};
use crate::base::options::{Kind, Settings, Spec};
use crate::base::wording::{counted, rounded, spelled};
use crate::base::{Error, Job, Result, Span};
use crate::evaluate::{Costs, Counts, Cut, cuts};
use crate::steps::{Role, Step};

pub const STEP: Step = Step {
    name: "threshold",
    summary: "Sets the score from which a row is labelled positive, by one rule. With no option, the fewest errors.",
    example: "standardize | smote | svm | threshold(fn_cost=10)",
    options: &[
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Spec::new("score", Kind::Finite, "this score"),
        Spec::new("probability", Kind::Share, "the score that has this probability"),
        Spec::new("maximize", Kind::Choice(&["f1", "gmean", "youden", "mcc"]), "the best of this figure"),
        Spec::new("min_recall", Kind::Rate, "the fewest false alarms with at least this recall"),
        Spec::new("min_precision", Kind::Rate, "the most recall with at least this precision"),
        Spec::new("max_fpr", Kind::Rate, "the most recall with at most this false positive rate"),
        FOLDS,
    ],
    role: Role::Threshold,
};

/// A precision measured on fewer rows than this says little.
const FEW_ROWS: usize = 10;

pub struct Threshold {
    rule: Rule,
    /// Of the option that gives the rule.
    span: Option<Span>,
    folds: usize,
}

#[derive(Clone, Copy)]
enum Rule {
    Score(f64),
    Probability(f64),
    Costs(Costs),
    Maximize(fn(Counts) -> f64),
    MinRecall(f64),
    MinPrecision(f64),
    MaxFpr(f64),
}

impl Threshold {
    pub fn new(settings: &Settings) -> Result<Self> {
        let is_cost = |name: &str| Costs::OPTIONS.iter().any(|spec| spec.name == name);
        let mut given =
            STEP.options.iter().map(|spec| spec.name).filter(|&name| name != "folds" && settings.has(name));
        let first = given.next().unwrap_or("fn_cost");
        if let Some(second) = given.find(|&name| !is_cost(name)) {
            return Err(Error::argument(format!(
                "`threshold` follows one rule, not both `{first}` and `{second}`"
            ))
            .try_this("keep one")
            .at(settings.span(second)));
        }
        let rule = match first {
            "score" => Rule::Score(settings.get(first)?),
            "probability" => Rule::Probability(settings.get(first)?),
            "maximize" => Rule::Maximize(match settings.get::<String>(first)?.as_str() {
                "f1" => Counts::f1,
                "gmean" => Counts::gmean,
                "youden" => |counts| counts.recall() - counts.fpr(),
                _ => Counts::mcc,
            }),
            "min_recall" => Rule::MinRecall(settings.get(first)?),
            "min_precision" => Rule::MinPrecision(settings.get(first)?),
            "max_fpr" => Rule::MaxFpr(settings.get(first)?),
            _ => Rule::Costs(Costs::EQUAL.changed_by(settings)?),
        };
        Ok(Self { rule, span: settings.span(first), folds: settings.get("folds")? })
    }

    /// How many inner folds it needs, if any. `calibration` is the number that `calibrate` has, if there is one.
    pub fn folds(&self, calibration: Option<usize>) -> Option<usize> {
        match self.rule {
            Rule::Score(_) | Rule::Probability(_) => None,
            Rule::Costs(_) => calibration.or(Some(self.folds)),
            _ => Some(self.folds),
        }
    }

    /// Sets the threshold of a `decision` whose link is fitted. `held` has the scores of its [`folds`](Self::folds).
    pub fn fit(
        &self,
        decision: &mut Decision,
        has_probabilities: bool,
        held: Option<&HeldOut>,
        job: &Job,
    ) -> Result<()> {
        let (link, cuts) = (&decision.link, held.map_or(Vec::new(), |held| cuts(held.ranked(0))));
        decision.threshold = match self.rule {
            Rule::Score(score) => score,
            Rule::Probability(p) if has_probabilities => link.score_reaching(log_odds(p)),
            Rule::Probability(_) => {
                return Err(Error::argument(
                    "`threshold(probability=)` needs probabilities, and this learner gives none",
                )
                .try_this("put `calibrate` before it")
                .at(self.span.clone()));
            }
            Rule::Costs(costs) if matches!(link, Link::Calibrated(_)) => {
                link.score_reaching(costs.break_even(cuts[0].counts.prevalence()))
            }
            Rule::Costs(costs) => best(&cuts, |counts| -costs.expected_loss(counts)),
            Rule::Maximize(figure) => best(&cuts, figure),
            Rule::MinRecall(least) => best(&cuts, |counts| {
                (counts.recall() >= least).then_some((-counts.false_alarms, counts.hits))
            }),
            Rule::MaxFpr(most) => best(&cuts, |counts| (counts.fpr() <= most).then_some(counts.hits)),
            Rule::MinPrecision(least) => {
                precise_enough(&cuts, least).map_err(|error| error.at(self.span.clone()))?
            }
        };
        if let Rule::Costs(costs) = self.rule {
            decision.costs = Some(costs);
        }
        if decision.threshold.is_infinite() {
            let rows = if decision.threshold > 0.0 { "no row" } else { "every row" };
            job.warn(format!("`threshold` meets its rule best by flagging {rows}, whatever its score"));
        } else if let (Rule::MinPrecision(_), Some(held)) = (self.rule, held)
            && let few @ ..FEW_ROWS = held.scores.iter().filter(|&&score| score >= decision.threshold).count()
        {
            let few = counted(few, "held-out row");
            job.warn(format!(
                "`min_precision` was met by flagging only {few}, so new rows may well fall short of it"
            ));
        }
        Ok(())
    }
}

fn precise_enough(cuts: &[Cut], least: f64) -> Result<f64> {
    let reachable = cuts.iter().map(|cut| cut.counts.precision()).fold(0.0, f64::max);
    if reachable < least {
        let (least, reachable) = (spelled(least), rounded(reachable));
        return Err(Error::data(format!(
            "no threshold reaches `min_precision={least}`: the best precision out of fold is {reachable}"
        ))
        .try_this("ask for less, or improve the recipe"));
    }
    Ok(best(cuts, |counts| (counts.precision() >= least).then_some(counts.hits)))
}

/// The cut of most merit, the one that flags fewest on a tie. It is placed midway to the next lower score.
fn best<T: PartialOrd>(cuts: &[Cut], merit: impl Fn(Counts) -> T) -> f64 {
    let merits = cuts.iter().map(|cut| merit(cut.counts)).enumerate();
    let at = merits.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |(at, _)| at);
    match cuts.get(at + 1) {
        Some(lower) => cuts[at].score.midpoint(lower.score).max(lower.score.next_up()),
        None => f64::NEG_INFINITY,
    }
}
