//! Tests of two classifiers on the same rows.

use super::Metric;
use super::auc_interval::HanleyMcNeil;
use super::cases::EvaluatedCase;
use super::comparison::NamedEvaluation;
use super::deciding_metric::DecidingMetric;
use super::evaluation::{ClassSize, Evaluation};
use super::inference::{NanMeans, critical_value, mean, standardized, student_p};
use super::mcnemar::DiscordantCounts;
use super::pass::{AucPairs, TestPass};
use super::variance::{Observation, WeightedMoments, variance_over_groups};
use super::{DEFAULT_CONFIDENCE_LEVEL, Refits};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result};

/// Each difference is the first classifier's metric minus the second's. A value is NaN if it needs labels or scores
/// that either classifier lacks.
pub struct PairedTests {
    pub agreement: Agreement,
    pub errors: DiscordantCounts,
    /// The discordant counts among the negative rows, and among the positive rows.
    pub errors_by_class: [DiscordantCounts; 2],
    pub auc: PairedDifference,
    /// The variance of the difference in AUC if the two were independent. It is used when the observed variance is 0.
    pub independent_auc_variance: f64,
    pub loss: PairedDifference,
    /// As [`Refits::variance_factor`].
    pub factor: f64,
    /// As [`Evaluation::df`].
    pub df: f64,
    /// After `cv`, Nadeau and Bengio's corrected t-test of the deciding metric.
    pub by_fold: Option<FoldTest>,
}

/// The total weight of the rows, by which of the two classifiers gets them wrong.
pub struct Agreement {
    pub both_right: f64,
    pub only_first_wrong: f64,
    pub only_second_wrong: f64,
    pub both_wrong: f64,
}

/// The statistic and p-value of a t-test on the per-fold differences.
#[derive(Clone, Copy)]
pub struct FoldTest {
    pub t: f64,
    pub p: f64,
}

#[derive(Clone, Copy)]
pub struct PairedDifference {
    pub value: f64,
    /// The variance on a test set, before any inflation for refits.
    pub variance: f64,
    /// The degrees of freedom, which are infinite unless the variance is over groups.
    pub df: f64,
}

impl PairedDifference {
    pub fn z(self) -> f64 {
        standardized(self.value, self.variance)
    }

    pub fn p(self) -> f64 {
        student_p(self.z(), self.df)
    }

    pub fn inflated(self, factor: f64) -> Self {
        Self { variance: self.variance * factor, ..self }
    }

    pub fn interval(self) -> [f64; 2] {
        let margin = critical_value(DEFAULT_CONFIDENCE_LEVEL, self.df) * self.variance.sqrt();
        [self.value - margin, self.value + margin]
    }
}

impl PairedTests {
    pub fn fold_p(&self) -> f64 {
        self.by_fold.map_or(f64::NAN, |test| test.p)
    }

    /// The two `models` have predictions for the same rows.
    pub fn new(models: [&NamedEvaluation; 2], deciding: DecidingMetric, job: &Job) -> Result<Self> {
        let both = models.map(|model| &model.evaluation);
        // The evaluation with refits, more passes or groups is the reference for how the rows vary.
        let rank = |evaluation: &Evaluation| {
            (evaluation.predictions.refits.is_some(), evaluation.passes.len(), evaluation.is_clustered)
        };
        let reference = both[usize::from(rank(both[0]) < rank(both[1]))];
        let (first, second) =
            (align_passes(both[0], reference, job)?, align_passes(both[1], reference, job)?);
        let own =
            [(both[0], &first), (both[1], &second)].map(|(own, new)| new.as_ref().unwrap_or(&own.passes));
        let passes: Vec<[&TestPass; 2]> = own[0].iter().zip(own[1]).map(|(a, b)| [a, b]).collect();
        let same_rows = |[a, b]: &[&TestPass; 2]| {
            a.cases.iter().map(|case| case.row()).eq(b.cases.iter().map(|case| case.row()))
        };
        if own[0].len() != own[1].len() || !passes.iter().all(same_rows) {
            let names = listed(models.map(|model| model.name));
            return Err(Error::data(format!("the repeats or rounds of {names} test different rows"))
                .with_remedy("validate both in the same way, with one seed"));
        }

        let has_labels = both.iter().all(|evaluation| evaluation.has_labels);
        let has_scores = both.iter().all(|evaluation| evaluation.predictions.has_scores());
        let (losses, mut means) = (LossDifferences { reference }, NanMeans::default());
        for &pair in &passes {
            job.checkpoint()?;
            let errors = agreement(pair)
                .map(|weight| weight / reference.fraction_tested(pair[0]))
                .into_iter()
                .chain(losses.difference(pair));
            let areas = if has_scores { auc_difference(pair, reference) } else { [f64::NAN; 2] };
            means.add(errors.map(|value| if has_labels { value } else { f64::NAN }).chain(areas));
        }
        let [right, first, second, wrong, loss, loss_variance, auc, auc_variance] = means.finish()[..] else {
            return Err(Error::internal("a paired test lacks a value"));
        };
        let discordant = |class| {
            if has_labels {
                DiscordantCounts::among(class, &passes, reference)
            } else {
                DiscordantCounts::UNDEFINED
            }
        };
        let positive = both[0].predictions.classes.positive;
        let df = if reference.is_clustered { reference.df() } else { f64::INFINITY };
        let folds =
            both.map(|evaluation| evaluation.predictions.refits.as_ref().filter(|refits| refits.are_folds()));
        let by_fold = folds[0].zip(folds[1]).map(|(own, theirs)| match deciding {
            _ if own.lines != theirs.lines => FoldTest { t: f64::NAN, p: f64::NAN },
            DecidingMetric::Auc => fold_test(own, passes.iter().flat_map(|&pair| auc_by_fold(pair))),
            _ => fold_test(own, losses.by_fold(own, &passes)),
        });
        Ok(Self {
            agreement: Agreement {
                both_right: right,
                only_first_wrong: first,
                only_second_wrong: second,
                both_wrong: wrong,
            },
            errors: discordant(None),
            errors_by_class: positive.map_or([DiscordantCounts::UNDEFINED; 2], |positive| {
                [1 - positive, positive].map(|class| discordant(Some(class)))
            }),
            auc: PairedDifference { value: auc, variance: auc_variance, df },
            independent_auc_variance: 2.0
                * HanleyMcNeil::new(reference, ClassSize::effective_groups)
                    .variance(mean(models.map(|model| model.metrics.get(Metric::Auc)))),
            loss: PairedDifference { value: loss, variance: loss_variance + losses.prior_variance(), df },
            factor: both[0].variance_factor().max(both[1].variance_factor()),
            df: reference.df(),
            by_fold,
        })
    }
}

/// Pairs single-pass predictions with those of refits, by restricting the single pass to the rows of each pass of the
/// `reference`. It returns `None` if the passes need no change.
fn align_passes<'a>(
    own: &Evaluation<'a>,
    reference: &Evaluation,
    job: &Job,
) -> Result<Option<Vec<TestPass<'a>>>> {
    let [only] = &own.passes[..] else { return Ok(None) };
    if reference.passes.len() == 1 && reference.passes[0].cases.len() == only.cases.len() {
        return Ok(None);
    }
    let own_case = |case: &EvaluatedCase| {
        Some(only.cases[only.cases.binary_search_by_key(&case.row(), |own| own.row()).ok()?])
    };
    job.map(&reference.passes, |pass| only.part(pass.cases.iter().filter_map(own_case).collect(), job))
        .map(Some)
}

/// The total weight that both get right, only the first gets wrong, only the second gets wrong, and both get wrong.
fn agreement([a, b]: [&TestPass; 2]) -> [f64; 4] {
    let mut sums = [0.0; 4];
    for (first, second) in a.cases.iter().zip(&b.cases) {
        sums[usize::from(first.is_wrong()) + 2 * usize::from(second.is_wrong())] += a.weight(first.row());
    }
    sums
}

/// The difference in AUC and its variance, by DeLong's method.
fn auc_difference(pair: [&TestPass; 2], reference: &Evaluation) -> [f64; 2] {
    let influences = pair.map(|pass| pass.influence(AucPairs::SameFold));
    let variance = pair[0].variance(|at| influences[0](at) - influences[1](at), reference.groups());
    [
        pair[0].auc(AucPairs::SameFold) - pair[1].auc(AucPairs::SameFold),
        reference.fraction_tested(pair[0]) * variance,
    ]
}

fn auc_by_fold(pair: [&TestPass; 2]) -> impl Iterator<Item = f64> {
    let [first, second] = pair.map(|pass| pass.auc_by_fold().unwrap_or_default());
    first.into_iter().zip(second).map(|(first, second)| first - second)
}

/// Nadeau and Bengio (2003): training sets overlap, so the variance of the mean of J per-fold differences is s²(1/J +
/// test rows/training rows).
fn fold_test(refits: &Refits, differences: impl IntoIterator<Item = f64>) -> FoldTest {
    let defined: Vec<f64> = differences.into_iter().filter(|difference| !difference.is_nan()).collect();
    let (count, moments) = (defined.len() as f64, WeightedMoments::unweighted(&defined));
    let t = standardized(moments.mean(), moments.variance() * (1.0 + count / (refits.folds() as f64 - 1.0)));
    FoldTest { t, p: student_p(t, count - 1.0) }
}

/// Differences in loss, as means over the rows.
struct LossDifferences<'a> {
    reference: &'a Evaluation<'a>,
}

impl LossDifferences<'_> {
    /// It is 1 for the positive class, and otherwise 0.
    fn side(&self, class: usize) -> usize {
        usize::from(Some(class) == self.reference.predictions.classes.positive)
    }

    /// For each case, the first classifier's loss minus the second's. Its stratum is its [`side`](Self::side).
    fn rows(&self, [a, b]: [&TestPass; 2]) -> Vec<Observation> {
        let mut weights = [0.0; 2];
        a.cases.iter().for_each(|case| weights[self.side(case.truth())] += a.weight(case.row()));
        let error_costs =
            [a, b].map(|pass| pass.costs.errors.rescaled(weights[1] / (weights[0] + weights[1])));
        let observed = |(first, second): (&EvaluatedCase, &EvaluatedCase)| {
            let side = self.side(first.truth());
            let value =
                a.costs.loss(*first, error_costs[0][side]) - b.costs.loss(*second, error_costs[1][side]);
            Observation { row: first.row(), stratum: side, value }
        };
        a.cases.iter().zip(&b.cases).map(observed).collect()
    }

    /// The mean difference and its variance. An assumed prevalence fixes the class proportions, so they add no
    /// variance.
    fn difference(&self, pair: [&TestPass; 2]) -> [f64; 2] {
        let (metadata, strata) = (
            &self.reference.predictions.metadata,
            1 + usize::from(self.reference.costs.errors.prevalence.is_some()),
        );
        let all = self.rows(pair);
        let rows = || all.iter().map(|&own| Observation { stratum: own.stratum % strata, ..own });
        let moments = WeightedMoments::of_rows(metadata, strata, rows());
        let variance = if self.reference.is_clustered {
            variance_over_groups(metadata, strata, rows())
        } else {
            moments.variance()
        };
        [moments.mean() + 0.0, self.reference.fraction_tested(pair[0]) * variance]
    }

    /// The variance added by half a discordant row in each direction in each class. Without it, a few positive rows
    /// that both get right would pass for proof that the two have the same false negative rate.
    fn prior_variance(&self) -> f64 {
        let (error_costs, total) =
            (self.reference.costs.errors.rescaled(self.reference.prevalence()), self.reference.weight());
        let present = self.reference.class_sizes.iter().enumerate().filter(|(_, size)| size.rows > 0.0);
        let cost = |class: usize| self.reference.costs.spread(class).unwrap_or(error_costs[self.side(class)]);
        let terms = present.map(|(class, size)| (cost(class) * size.unit_weight() / total).powi(2));
        // With more than two classes the classes share one such row.
        if self.reference.predictions.classes.positive.is_some() { terms.sum() } else { mean(terms) }
    }

    fn by_fold(&self, refits: &Refits, passes: &[[&TestPass; 2]]) -> impl Iterator<Item = f64> {
        let mut folds = vec![[0.0; 2]; refits.models.len()];
        for &pair in passes {
            for (case, Observation { row, value, .. }) in pair[0].cases.iter().zip(self.rows(pair)) {
                let ([total, sum], weight) =
                    (&mut folds[refits.lines[case.line()].refit], pair[0].weight(row));
                (*total, *sum) = (*total + weight, *sum + weight * value);
            }
        }
        folds.into_iter().map(|[total, sum]| sum / total)
    }
}
