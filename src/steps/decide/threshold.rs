//! `threshold`: the score from which a row is predicted positive.

use strum::{EnumString, VariantNames};

use super::least_cost::weighs_costs;
use super::{Decision, FOLDS, OutOfFoldScores};
use crate::base::wording::{counted, format_number};
use crate::base::{Error, Job, Result, Span};
use crate::compute::odds::log_odds;
use crate::data::Classes;
use crate::evaluate::validated::validated_loss;
use crate::evaluate::{Costs, Counts, ErrorCosts, OperatingPoint, operating_points, threshold_of};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};

pub const STEP: Step = Step {
    name: "threshold",
    summary: "Sets how scores become labels, by one rule. With no option, the fewest errors.",
    example: "standardize | smote | svm | threshold(fn_cost=10)",
    options: &[
        Costs::FN_COST,
        Costs::FP_COST,
        Costs::PREVALENCE,
        Costs::MATRIX,
        Spec::new("score", Kind::Number, "this score"),
        Spec::new("probability", Kind::Fraction, "the score that has this probability"),
        Spec::new("maximize", Kind::Choice(ThresholdMetric::VARIANTS), "the highest value of this metric"),
        Spec::new("min_recall", Kind::UnitInterval, "the fewest false positives with at least this recall"),
        Spec::new("min_precision", Kind::UnitInterval, "the highest recall with at least this precision"),
        Spec::new("max_fpr", Kind::UnitInterval, "the highest recall with at most this false positive rate"),
        Spec::new("top", Kind::Fraction, "the most rows that are no more than this share of all"),
        FOLDS,
    ],
    role: Role::Threshold,
};

/// A precision measured on fewer rows than this says little.
const FEW_ROWS: usize = 10;

/// Metrics this close, relative to their size, differ only by how weights and costs were rounded.
const ROUNDING: f64 = 1e-10;

pub struct Threshold {
    rule: ThresholdRule,
    costs: Option<Costs>,
    /// The span of the option that gives the rule.
    span: Option<Span>,
    /// How many inner folds it needs, if any.
    pub folds: Option<usize>,
}

#[derive(Clone, Copy)]
enum ThresholdRule {
    Score(f64),
    Probability(f64),
    /// The lowest loss out of fold.
    Costs,
    /// The lowest expected cost by the probabilities.
    CostsByProbability,
    Maximize(ThresholdMetric),
    MinRecall(f64),
    MinPrecision(f64),
    MaxFpr(f64),
    Top(f64),
}

/// The options that select a rule.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
enum RuleOption {
    FnCost,
    FpCost,
    Prevalence,
    Costs,
    Score,
    Probability,
    Maximize,
    MinRecall,
    MinPrecision,
    MaxFpr,
    Top,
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
            .with_remedy("keep one")
            .at(settings.span(second)));
        }
        let costs = is_cost(first).then(|| Costs::EQUAL.chosen().changed_by(settings)).transpose()?;
        let rule = match first.parse().map_err(Error::internal)? {
            RuleOption::Score => ThresholdRule::Score(settings.get(first)?),
            RuleOption::Probability => ThresholdRule::Probability(settings.get(first)?),
            RuleOption::Maximize => ThresholdRule::Maximize(settings.get(first)?),
            RuleOption::MinRecall => ThresholdRule::MinRecall(settings.get(first)?),
            RuleOption::MinPrecision => ThresholdRule::MinPrecision(settings.get(first)?),
            RuleOption::MaxFpr => ThresholdRule::MaxFpr(settings.get(first)?),
            RuleOption::Top => ThresholdRule::Top(settings.get(first)?),
            RuleOption::FnCost | RuleOption::FpCost | RuleOption::Prevalence | RuleOption::Costs => {
                match is_calibrated || costs.as_ref().is_some_and(weighs_costs) {
                    true => ThresholdRule::CostsByProbability,
                    false => ThresholdRule::Costs,
                }
            }
        };
        let has_folds = !matches!(
            rule,
            ThresholdRule::Score(_) | ThresholdRule::Probability(_) | ThresholdRule::CostsByProbability
        );
        if settings.has("folds") && !has_folds {
            return Err(Error::argument("this rule of `threshold` needs no folds of its own")
                .with_remedy(if is_calibrated {
                    "give `folds=` to `calibrate`"
                } else {
                    "leave `folds=` out"
                })
                .at(settings.span("folds")));
        }
        Ok(Self {
            rule,
            costs,
            span: settings.span(first),
            folds: settings.optional("folds").filter(|_| has_folds),
        })
    }

    pub fn costs(&self) -> Option<&Costs> {
        self.costs.as_ref()
    }

    /// Whether each row's label comes from its probabilities, and no one threshold.
    pub fn weighs_costs(&self) -> bool {
        self.costs().is_some_and(weighs_costs)
    }

    /// Refuses classes that its rule is not for.
    pub fn require_suits(&self, classes: &Classes) -> Result<()> {
        match self.costs().and_then(Costs::matrix) {
            Some(matrix) => matrix.for_classes(&classes.names).map(drop),
            None => classes
                .require_two("`threshold`")
                .map_err(|error| error.with_remedy("with more, give it `costs=`")),
        }
    }

    /// The costs of the two kinds of error, which are 1 for a rule without costs.
    fn error_costs(&self, classes: &Classes) -> Result<ErrorCosts> {
        let costs = self.costs.as_ref().unwrap_or(&Costs::EQUAL).for_classes(classes)?;
        match costs.matrix().zip(classes.positive) {
            Some((matrix, positive)) => matrix.regrets(positive).map_err(|error| error.at(self.span.clone())),
            None => Ok(costs.errors()),
        }
    }

    /// Sets the threshold of a `decision` whose link is fitted. `out_of_fold` has the scores from this step's own
    /// folds, or else from those of `calibrate`. `prevalence` is that of the training rows.
    pub fn fit(
        &self,
        decision: &mut Decision,
        classes: &Classes,
        has_probabilities: bool,
        out_of_fold: Option<&OutOfFoldScores>,
        prevalence: f64,
        job: &Job,
    ) -> Result<()> {
        let costs = self.error_costs(classes)?;
        decision.costs = self.costs().map(|costs| costs.for_classes(classes)).transpose()?;
        if !has_probabilities && (self.weighs_costs() || matches!(self.rule, ThresholdRule::Probability(_))) {
            let rule =
                if self.weighs_costs() { "`threshold` at these costs" } else { "`threshold(probability=)`" };
            return Err(Error::argument(format!("{rule} needs probabilities, and this learner gives none"))
                .with_remedy("put `calibrate` before it")
                .at(self.span.clone()));
        }
        if self.weighs_costs() {
            decision.threshold = costs.break_even(prevalence).clamp(f64::MIN, f64::MAX);
            return Ok(());
        }
        let (link, points) = (
            &decision.link,
            out_of_fold.map_or(Vec::new(), |out_of_fold| operating_points(out_of_fold.scored_rows(0))),
        );
        decision.threshold = match self.rule {
            ThresholdRule::Score(score) => score,
            ThresholdRule::Probability(p) => link.score_reaching(log_odds(p)),
            ThresholdRule::CostsByProbability => link.score_reaching(
                costs.break_even(points.first().map_or(prevalence, |point| point.counts.prevalence())),
            ),
            _ => self.best_threshold(&points, costs).map_err(|error| error.at(self.span.clone()))?,
        };
        if decision.threshold.is_infinite() {
            let class = if decision.threshold > 0.0 { "negative" } else { "positive" };
            job.warn(format!(
                "`threshold` meets its rule best by always predicting {class}, whatever the score"
            ));
        } else if let (ThresholdRule::MinPrecision(_), Some(out_of_fold)) = (self.rule, out_of_fold)
            && let few @ ..FEW_ROWS =
                out_of_fold.scores.iter().filter(|&&score| score >= decision.threshold).count()
        {
            let few = counted(few, "held-out row");
            job.warn(format!(
                "`min_precision` was met with only {few} predicted positive, so new rows may well fall short of it"
            ));
        }
        Ok(())
    }

    /// The threshold of a rule that chooses among the operating points.
    fn best_threshold(&self, points: &[OperatingPoint], costs: ErrorCosts) -> Result<f64> {
        Ok(match self.rule {
            ThresholdRule::Costs => best(points, |counts| -costs.expected_loss(counts)),
            ThresholdRule::Maximize(metric) => best(points, metric.objective()),
            ThresholdRule::MinRecall(min) => {
                let enough =
                    points.iter().map(|point| point.counts).filter(|counts| reaches(counts.recall(), min));
                let fewest = enough.map(|counts| counts.fp).fold(f64::INFINITY, f64::min);
                highest_recall(points, |counts| counts.fp <= fewest)
            }
            ThresholdRule::MaxFpr(max) => highest_recall(points, |counts| reaches(max, counts.fpr())),
            ThresholdRule::Top(share) => best(points, |counts| {
                if reaches(share * counts.total(), counts.flagged()) { counts.flagged() } else { -1.0 }
            }),
            ThresholdRule::MinPrecision(min) => with_min_precision(points, min)?,
            ThresholdRule::Score(_) | ThresholdRule::Probability(_) | ThresholdRule::CostsByProbability => {
                return Err(Error::internal("this rule chooses no operating point"));
            }
        })
    }

    /// The expected loss on new rows of the `threshold` that was fitted to these rows. `group` gives each row's group.
    pub fn validated_loss(
        &self,
        threshold: f64,
        classes: &Classes,
        out_of_fold: &OutOfFoldScores,
        group: impl Fn(usize) -> usize,
        job: &Job,
    ) -> Result<f64> {
        let rows = out_of_fold
            .scored_rows(0)
            .into_iter()
            .zip(out_of_fold.rows.iter().map(|&row| group(row)))
            .collect();
        let costs = self.error_costs(classes)?;
        let choose = |points: &[Vec<OperatingPoint>]| {
            Some((
                0,
                if self.folds.is_some() { self.best_threshold(&points[0], costs).ok()? } else { threshold },
            ))
        };
        // What the right labels cost is the same at any threshold.
        let right_labels = match self.costs().and_then(Costs::matrix) {
            Some(matrix) => {
                let (cells, weights) = (matrix.for_classes(&classes.names)?.cells, &out_of_fold.weights);
                let cost = |(&target, weight)| cells.diag()[classes.target_index(target)] * weight;
                out_of_fold.targets.iter().zip(weights).map(cost).sum::<f64>() / weights.iter().sum::<f64>()
            }
            None => 0.0,
        };
        Ok(right_labels + validated_loss(vec![rows], costs, choose, job)?)
    }
}

fn with_min_precision(points: &[OperatingPoint], min: f64) -> Result<f64> {
    let reachable = points.iter().map(|point| point.counts.precision()).fold(0.0, f64::max);
    if !reaches(reachable, min) {
        // Rounded down, so that it can be asked for.
        let (min, reachable) =
            (format_number(min), format_number((reachable * 1e4 + ROUNDING).floor() / 1e4));
        return Err(Error::data(format!(
            "no threshold reaches `min_precision={min}`: the best precision out of fold is {reachable}"
        ))
        .with_remedy("ask for less, or improve the recipe"));
    }
    Ok(highest_recall(points, |counts| reaches(counts.precision(), min)))
}

fn reaches(metric: f64, target: f64) -> bool {
    metric >= target - ROUNDING * target.abs()
}

fn highest_recall(points: &[OperatingPoint], is_allowed: impl Fn(Counts) -> bool) -> f64 {
    best(points, |counts| if is_allowed(counts) { counts.recall() } else { -1.0 })
}

/// The threshold that maximises the `objective`. A tie goes to the one with the fewest predicted positives.
fn best(points: &[OperatingPoint], objective: impl Fn(Counts) -> f64) -> f64 {
    let max = points.iter().map(|point| objective(point.counts)).fold(f64::NEG_INFINITY, f64::max);
    let at = points.iter().position(|point| reaches(objective(point.counts), max)).unwrap_or_default();
    threshold_of(points, at)
}
