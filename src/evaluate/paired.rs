//! Tests of two classifiers on the same rows.

use super::cases::Case;
use super::inference::{Means, Spread, binomial_p, margin, mean, normal_p, standardized, student_p};
use super::judged::{Judged, LEVEL};
use super::pass::Pass;
use super::rivals::Rival;
use super::{Costs, Refits};
use crate::base::wording::listed;
use crate::base::{Error, Job, Result};

/// Below this many disputed rows, the normal approximations are rough.
pub const FEW_ROWS: f64 = 10.0;

/// Each difference is the first's figure less the second's. What needs labels or scores that either lacks
/// is NaN.
pub struct Paired {
    /// The weight that both get right, only the first wrong, only the second wrong, and both wrong.
    pub agreement: [f64; 4],
    /// The effective number of rows that only one gets wrong.
    pub disputed: f64,
    pub z: f64,
    pub p_exact: f64,
    pub auc: Difference,
    pub loss: Difference,
    /// After `cv`, Nadeau and Bengio's t and its p.
    pub by_fold: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub struct Difference {
    pub value: f64,
    variance: f64,
}

impl Difference {
    pub fn z(self) -> f64 {
        standardized(self.value, self.variance)
    }

    pub fn p(self) -> f64 {
        normal_p(self.z())
    }

    pub fn interval(self) -> [f64; 2] {
        let margin = if self.z().is_nan() { f64::NAN } else { margin(self.variance, LEVEL) };
        [self.value - margin, self.value + margin]
    }
}

impl Paired {
    pub fn fold_p(&self) -> f64 {
        self.by_fold.map_or(f64::NAN, |[_, p]| p)
    }

    pub fn has_few_disputes(&self) -> bool {
        self.disputed > 0.0 && self.disputed < FEW_ROWS
    }

    /// The rivals have the same cohort.
    pub fn new(rivals: [&Rival; 2], costs: Costs, job: &Job) -> Result<Self> {
        let both = rivals.map(|rival| &rival.judged);
        let leader = both[usize::from(
            both[0].predictions.refits.is_none() || both[0].passes.len() < both[1].passes.len(),
        )];
        let (first, second) = (follow(both[0], leader, job)?, follow(both[1], leader, job)?);
        let passes =
            [(both[0], &first), (both[1], &second)].map(|(own, new)| new.as_ref().unwrap_or(&own.passes));
        let pairs = || passes[0].iter().zip(passes[1]).map(|(a, b)| [a, b]);
        let same_rows = |[a, b]: [&Pass; 2]| {
            a.cases.iter().map(|case| case.row()).eq(b.cases.iter().map(|case| case.row()))
        };
        if passes[0].len() != passes[1].len() || !pairs().all(same_rows) {
            let names = listed(rivals.map(|rival| rival.name));
            return Err(Error::data(format!("the repeats or rounds of {names} test different rows"))
                .try_this("validate both in the same way, with one seed"));
        }

        let has_labels = both.iter().all(|judged| judged.has_labels);
        let has_scores = both.iter().all(|judged| judged.predictions.has_scores());
        let losses = Losses::new(leader, costs);
        let (mut errors, mut areas) = (Means::default(), Means::default());
        for pair in pairs() {
            job.checkpoint()?;
            let rows_a_case = leader.rows() as f64 / pair[0].cases.len() as f64;
            errors.add(
                agreement(pair).map(|weight| weight * rows_a_case).into_iter().chain(losses.difference(pair)),
            );
            areas.add(if has_scores { auc_difference(pair, leader, costs) } else { [f64::NAN; 2] });
        }
        let errors: Vec<f64> =
            errors.finish().into_iter().map(|mean| if has_labels { mean } else { f64::NAN }).collect();
        let (&[right, first, second, wrong, squares, loss, variance], &[auc, auc_variance]) =
            (&errors[..], &areas.finish()[..])
        else {
            return Err(Error::internal("a paired test lacks a figure"));
        };
        // Kish's effective number of the disputed rows, for each unit of their weight.
        let rows_a_unit = if squares == 0.0 { 1.0 } else { (first + second) / squares };
        let (a, b) = (first * rows_a_unit, second * rows_a_unit);
        let folds = both.map(|judged| judged.predictions.refits.as_ref().filter(|refits| refits.are_folds()));
        Ok(Self {
            agreement: [right, first, second, wrong],
            disputed: a + b,
            z: if (a - b).abs() <= 1.0 { 0.0 } else { ((a - b).abs() - 1.0) / (a + b).sqrt() },
            p_exact: binomial_p(a, b),
            auc: Difference { value: auc, variance: auc_variance },
            loss: Difference { value: loss, variance },
            by_fold: folds[0].zip(folds[1]).map(|(own, theirs)| {
                if own.lines == theirs.lines { losses.fold_test(own, pairs()) } else { [f64::NAN; 2] }
            }),
        })
    }
}

/// For predictions of one pass beside those of refits: that pass again for each of theirs, cut to its rows.
fn follow<'a>(own: &Judged<'a>, leader: &Judged, job: &Job) -> Result<Option<Vec<Pass<'a>>>> {
    let [only] = &own.passes[..] else { return Ok(None) };
    if leader.passes.len() == 1 && leader.rows() == own.rows() {
        return Ok(None);
    }
    let own_case =
        |case: &Case| Some(only.cases[only.cases.binary_search_by_key(&case.row(), |own| own.row()).ok()?]);
    job.map(&leader.passes, |pass| only.part(pass.cases.iter().filter_map(own_case).collect(), job)).map(Some)
}

/// The four weights of [`Paired::agreement`], and the sum of the squared weights of the middle two.
fn agreement([a, b]: [&Pass; 2]) -> [f64; 5] {
    let mut sums = [0.0; 5];
    for (first, second) in a.cases.iter().zip(&b.cases) {
        let weight = a.weight(first.row());
        sums[usize::from(first.is_wrong()) + 2 * usize::from(second.is_wrong())] += weight;
        sums[4] += if first.is_wrong() == second.is_wrong() { 0.0 } else { weight * weight };
    }
    sums
}

/// And its variance, by DeLong's method.
fn auc_difference(pair: [&Pass; 2], leader: &Judged, costs: Costs) -> [f64; 2] {
    let [first, second] = pair.map(|pass| pass.totals(costs, |row| pass.weight(row)).auc);
    let pulls = pair.map(Pass::influence);
    [first - second, leader.at_full_size(pair[0], pair[0].variance(|at| pulls[0](at) - pulls[1](at)))]
}

/// Differences in loss, as means over the rows.
struct Losses<'a> {
    leader: &'a Judged<'a>,
    costs: Costs,
}

impl<'a> Losses<'a> {
    fn new(leader: &'a Judged<'a>, costs: Costs) -> Self {
        Self { leader, costs }
    }

    /// For each case: whether it is positive, its weight, and what the first loses on it beyond the second.
    fn rows<'b>(&self, [a, b]: [&'b Pass; 2]) -> impl Iterator<Item = (usize, f64, f64)> + 'b {
        let positive = self.leader.predictions.classes.positive;
        let side = move |case: &Case| usize::from(Some(case.truth()) == positive);
        let mut weights = [0.0; 2];
        a.cases.iter().for_each(|case| weights[side(case)] += a.weight(case.row()));
        let prices = self.costs.of_one_error(weights[1] / (weights[0] + weights[1]));
        a.cases.iter().zip(&b.cases).map(move |(first, second)| {
            let excess = f64::from(first.is_wrong()) - f64::from(second.is_wrong());
            (side(first), a.weight(first.row()), excess * prices[side(first)])
        })
    }

    /// And its variance. An assumed prevalence fixes the classes' shares, which then add none.
    fn difference(&self, pair: [&Pass; 2]) -> [f64; 2] {
        let strata = 1 + usize::from(self.costs.prevalence().is_some());
        let spread =
            Spread::of(strata, self.rows(pair).map(|(side, weight, loss)| (side % strata, weight, loss)));
        [spread.mean() + 0.0, self.leader.at_full_size(pair[0], spread.variance())]
    }

    /// Nadeau and Bengio (2003): training sets overlap, so the variance of the mean of J folds' differences is
    /// s²(1/J + test rows/training rows).
    fn fold_test<'b>(&self, refits: &Refits, pairs: impl Iterator<Item = [&'b Pass<'b>; 2]>) -> [f64; 2] {
        let (mut folds, mut passes) = (vec![[0.0; 2]; refits.models.len()], 0.0);
        for pair in pairs {
            passes += 1.0;
            for (case, (_, weight, loss)) in pair[0].cases.iter().zip(self.rows(pair)) {
                let [total, sum] = &mut folds[refits.lines[case.line()].refit];
                (*total, *sum) = (*total + weight, *sum + weight * loss);
            }
        }
        let (count, differences) = (folds.len() as f64, folds.iter().map(|[total, sum]| sum / total));
        let of_the_mean =
            Spread::of(1, differences.clone().map(|difference| (0, 1.0, difference))).variance();
        let t = standardized(mean(differences), of_the_mean * (1.0 + count / (count / passes - 1.0)));
        [t, student_p(t, count - 1.0)]
    }
}
