//! `threshold`: the score from which a row is predicted positive.

use strum::{EnumString, VariantNames};

use super::{Decision, FOLDS, OutOfFoldScores};
use crate::base::wording::{counted, spelled};
use crate::base::{Error, Job, Result, Span};
use crate::compute::odds::log_odds;
use crate::evaluate::validated::validated_loss;
use crate::evaluate::{Costs, Counts, OperatingPoint, cuts, threshold_of};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "threshold",
    summary: "Sets the score from which a row is labelled positive, by one rule. With no option, the fewest errors.",
    example: "standardize | smote | svm | threshold(fn_cost=10)",
    options: &[
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Spec::new("score", Kind::Number, "this score"),
        Spec::new("probability", Kind::Share, "the score that has this probability"),
        Spec::new("maximize", Kind::Choice(ThresholdMetric::VARIANTS), "the highest value of this metric"),
        Spec::new("min_recall", Kind::Rate, "the fewest false positives with at least this recall"),
        Spec::new("min_precision", Kind::Rate, "the highest recall with at least this precision"),
        Spec::new("max_fpr", Kind::Rate, "the highest recall with at most this false positive rate"),
        FOLDS,
    ],
    role: Role::Threshold,
};

/// A precision measured on fewer rows than this says little.
const FEW_ROWS: usize = 10;

/// Metrics this close, relative to their size, differ only by how weights and costs were rounded.
const ROUNDING: f64 = 1e-10;

pub struct Threshold {
    rule: Rule,
    /// The span of the option that gives the rule.
    span: Option<Span>,
    /// How many inner folds it needs, if any.
    pub folds: Option<usize>,
}

#[derive(Clone, Copy)]
enum Rule {
    Score(f64),
    Probability(f64),
    Costs(Costs),
    CostsAfterCalibration(Costs),
    Maximize(ThresholdMetric),
    MinRecall(f64),
    MinPrecision(f64),
    MaxFpr(f64),
}

/// The options that select a rule.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
enum RuleOption {
    FnCost,
    FpCost,
    Prevalence,
    Score,
    Probability,
    Maximize,
    MinRecall,
    MinPrecision,
    MaxFpr,
}

/// The values of `maximize=`. They are not [`Metric`](crate::evaluate::Metric)s, because `evaluate` reports every one
/// of those, and Youden's index is not among them.
#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ThresholdMetric {
    F1,
    Gmean,
    Youden,
    Mcc,
}

impl ThresholdMetric {
    /// The function to maximise. Youden's index and MCC have 1 added, so that the relative tolerance finds ties at 0.
    fn objective(self) -> fn(Counts) -> f64 {
        match self {
            Self::F1 => Counts::f1,
            Self::Gmean => Counts::gmean,
            Self::Youden => |counts| counts.recall() + counts.specificity(),
            Self::Mcc => |counts| counts.mcc() + 1.0,
        }
    }
}

impl Threshold {
    pub fn new(settings: &Settings, is_calibrated: bool) -> Result<Self> {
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
        let rule = match first.parse().map_err(Error::internal)? {
            RuleOption::Score => Rule::Score(settings.get(first)?),
            RuleOption::Probability => Rule::Probability(settings.get(first)?),
            RuleOption::Maximize => Rule::Maximize(settings.get(first)?),
            RuleOption::MinRecall => Rule::MinRecall(settings.get(first)?),
            RuleOption::MinPrecision => Rule::MinPrecision(settings.get(first)?),
            RuleOption::MaxFpr => Rule::MaxFpr(settings.get(first)?),
            RuleOption::FnCost | RuleOption::FpCost | RuleOption::Prevalence => {
                let costs = Costs::EQUAL.chosen().changed_by(settings)?;
                if is_calibrated { Rule::CostsAfterCalibration(costs) } else { Rule::Costs(costs) }
            }
        };
        let has_folds =
            !matches!(rule, Rule::Score(_) | Rule::Probability(_) | Rule::CostsAfterCalibration(_));
        if settings.has("folds") && !has_folds {
            return Err(Error::argument("this rule of `threshold` needs no folds of its own")
                .try_this(if is_calibrated { "give `folds=` to `calibrate`" } else { "leave `folds=` out" })
                .at(settings.span("folds")));
        }
        Ok(Self { rule, span: settings.span(first), folds: settings.optional("folds").filter(|_| has_folds) })
    }

    pub fn costs(&self) -> Option<Costs> {
        match self.rule {
            Rule::Costs(costs) | Rule::CostsAfterCalibration(costs) => Some(costs),
            _ => None,
        }
    }

    /// Sets the threshold of a `decision` whose link is fitted. `out_of_fold` has the scores from this step's own
    /// folds, or else from those of `calibrate`.
    pub fn fit(
        &self,
        decision: &mut Decision,
        has_probabilities: bool,
        held: Option<&OutOfFoldScores>,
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
            Rule::CostsAfterCalibration(costs) => {
                link.score_reaching(costs.break_even(cuts[0].counts.prevalence()))
            }
            _ => self.best_cut(&cuts).map_err(|error| error.at(self.span.clone()))?,
        };
        decision.costs = self.costs();
        if decision.threshold.is_infinite() {
            let class = if decision.threshold > 0.0 { "negative" } else { "positive" };
            job.warn(format!(
                "`threshold` meets its rule best by always predicting {class}, whatever the score"
            ));
        } else if let (Rule::MinPrecision(_), Some(held)) = (self.rule, held)
            && let few @ ..FEW_ROWS = held.scores.iter().filter(|&&score| score >= decision.threshold).count()
        {
            let few = counted(few, "held-out row");
            job.warn(format!(
                "`min_precision` was met with only {few} predicted positive, so new rows may well fall short of it"
            ));
        }
        Ok(())
    }

    /// The threshold of a rule that chooses among the operating points.
    fn best_cut(&self, cuts: &[OperatingPoint]) -> Result<f64> {
        Ok(match self.rule {
            Rule::Costs(costs) => best(cuts, |counts| -costs.expected_loss(counts)),
            Rule::Maximize(metric) => best(cuts, metric.objective()),
            Rule::MinRecall(least) => {
                let enough =
                    cuts.iter().map(|cut| cut.counts).filter(|counts| reaches(counts.recall(), least));
                let fewest = enough.map(|counts| counts.fp).fold(f64::INFINITY, f64::min);
                most_recall(cuts, |counts| counts.fp <= fewest)
            }
            Rule::MaxFpr(most) => most_recall(cuts, |counts| reaches(most, counts.fpr())),
            Rule::MinPrecision(least) => precise_enough(cuts, least)?,
            Rule::Score(_) | Rule::Probability(_) | Rule::CostsAfterCalibration(_) => {
                return Err(Error::internal("this rule chooses no operating point"));
            }
        })
    }

    /// The expected loss on new rows of the `threshold` that was fitted to these rows. `group` gives each row's group.
    pub fn validated_loss(
        &self,
        threshold: f64,
        held: &OutOfFoldScores,
        group: impl Fn(usize) -> usize,
        job: &Job,
    ) -> Result<f64> {
        let rows = held.ranked(0).into_iter().zip(held.rows.iter().map(|&row| group(row))).collect();
        let choose = |cuts: &[Vec<OperatingPoint>]| {
            Some((0, if self.folds.is_some() { self.best_cut(&cuts[0]).ok()? } else { threshold }))
        };
        validated_loss(vec![rows], self.costs().unwrap_or(Costs::EQUAL), choose, job)
    }
}

fn precise_enough(cuts: &[OperatingPoint], least: f64) -> Result<f64> {
    let reachable = cuts.iter().map(|cut| cut.counts.precision()).fold(0.0, f64::max);
    if !reaches(reachable, least) {
        // Rounded down, so that it can be asked for.
        let (least, reachable) = (spelled(least), spelled((reachable * 1e4 + ROUNDING).floor() / 1e4));
        return Err(Error::data(format!(
            "no threshold reaches `min_precision={least}`: the best precision out of fold is {reachable}"
        ))
        .try_this("ask for less, or improve the recipe"));
    }
    Ok(most_recall(cuts, |counts| reaches(counts.precision(), least)))
}

fn reaches(metric: f64, bar: f64) -> bool {
    metric >= bar - ROUNDING * bar.abs()
}

fn most_recall(cuts: &[OperatingPoint], is_allowed: impl Fn(Counts) -> bool) -> f64 {
    best(cuts, |counts| if is_allowed(counts) { counts.recall() } else { -1.0 })
}

/// The threshold that maximises the `objective`. A tie goes to the one with the fewest predicted positives.
fn best(cuts: &[OperatingPoint], merit: impl Fn(Counts) -> f64) -> f64 {
    let most = cuts.iter().map(|cut| merit(cut.counts)).fold(f64::NEG_INFINITY, f64::max);
    let at = cuts.iter().position(|cut| reaches(merit(cut.counts), most)).unwrap_or_default();
    threshold_of(cuts, at)
}
