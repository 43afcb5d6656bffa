//! Whether probabilities are right: in bins, and by the logistic regression of the class on their log odds (Cox, 1958).

use super::ScoredRow;
use super::proportions::{BinomialTrial, Estimate};
use super::ranked_cases::RankedCases;
use crate::base::wording::rounded;
use crate::base::{Job, Result};
use crate::compute::odds::{log_odds, log_probability, probability};
use crate::report::{Report, Table};

/// As in the log loss.
const MIN_PROBABILITY: f64 = 1e-15;

pub struct CalibrationAnalysis<'a> {
    pub positive: &'a str,
    rows: f64,
    /// From the lowest probabilities up.
    pub bins: Vec<ProbabilityBin>,
    whole: ProbabilityBin,
    pub slope: Estimate,
    /// With the slope held at 1.
    pub intercept: Estimate,
}

pub struct ProbabilityBin {
    rows: f64,
    pub mean_probability: f64,
    pub prevalence: Estimate,
}

impl<'a> CalibrationAnalysis<'a> {
    /// The cases are ranked by their probabilities.
    pub fn new(ranked: &RankedCases<'a>, bins: usize, level: f64, job: &Job) -> Result<Self> {
        let evaluation = ranked.evaluation;
        let summary = |cases: &[(ScoredRow, usize)]| {
            let trials = cases.iter().map(|&(case, row)| BinomialTrial {
                row,
                share: 1.0,
                success: case.positive.into(),
            });
            let sum =
                |of: fn(&ScoredRow) -> f64| cases.iter().map(|(case, _)| case.weight * of(case)).sum::<f64>();
            let count = |&(_, row): &(ScoredRow, usize)| {
                evaluation.share(row) * evaluation.predictions.metadata.count(row)
            };
            ProbabilityBin {
                rows: cases.iter().map(count).sum(),
                mean_probability: sum(|case| case.score) / sum(|_| 1.0),
                prevalence: evaluation.proportion(trials, level),
            }
        };
        let clipped = |(case, _): &(ScoredRow, usize)| {
            log_odds(case.score.clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY))
        };
        let regression =
            CoxRegression { ranked, log_odds: ranked.cases.iter().map(clipped).collect(), level };
        let (slope, intercept) = job.join(|| regression.fit(true, job), || regression.fit(false, job))?;
        Ok(Self {
            positive: ranked.positive(),
            rows: evaluation.rows(),
            bins: equal_parts(&ranked.cases, bins).into_iter().rev().map(summary).collect(),
            whole: summary(&ranked.cases),
            slope,
            intercept,
        })
    }

    /// How the probabilities are wrong, if by more than chance and by enough to matter.
    pub fn fault(&self) -> Option<String> {
        const MIN_INTERCEPT: f64 = 0.25;
        const MIN_LOG_SLOPE: f64 = 0.25;
        let (slope, intercept) = (self.slope, self.intercept);
        if intercept.low * intercept.high > 0.0 && intercept.value.abs() > MIN_INTERCEPT {
            let side = if intercept.value > 0.0 { "low" } else { "high" };
            let [mean, prevalence] = [self.whole.mean_probability, self.whole.prevalence.value].map(rounded);
            return Some(format!("too {side}: their mean is {mean}, and the prevalence is {prevalence}"));
        }
        let is_far = slope.value <= 0.0 || slope.value.ln().abs() > MIN_LOG_SLOPE;
        ((slope.high < 1.0 || slope.low > 1.0) && is_far).then(|| {
            let side = if slope.value < 1.0 { "extreme" } else { "close to the prevalence" };
            format!("too {side}: their calibration slope is {}", rounded(slope.value))
        })
    }

    pub fn report(&self, job: &Job) -> Report {
        if let Some(fault) = self.fault() {
            job.warn(format!(
                "the probabilities are {fault}; fit to rows like these, with `calibrate` after the learner"
            ));
        }
        let mut report = Report::new()
            .with_value("rows", self.rows)
            .with_value("positive", self.positive)
            .with_value("prevalence", self.whole.prevalence.value)
            .with_value("mean_probability", self.whole.mean_probability);
        for (name, value) in [self.slope.named("slope"), self.intercept.named("intercept")].concat() {
            report.put(&name, value);
        }
        let mut table = Table::new()
            .with_column("bin", 1..=self.bins.len())
            .keyed()
            .with_column("rows", self.bins.iter().map(|bin| bin.rows))
            .with_column("mean_probability", self.bins.iter().map(|bin| bin.mean_probability));
        Estimate::put_columns(
            &mut table,
            ["prevalence", "low", "high"],
            self.bins.iter().map(|bin| bin.prevalence),
        );
        report.with_table("calibration", table.in_full())
    }
}

/// Up to `count` runs of about equal weight. Tied cases stay together, in the run that their middle falls in.
fn equal_parts(cases: &[(ScoredRow, usize)], count: usize) -> Vec<&[(ScoredRow, usize)]> {
    let weight = |cases: &[(ScoredRow, usize)]| cases.iter().map(|(case, _)| case.weight).sum::<f64>();
    let (total, mut ends, mut end, mut before) = (weight(cases), vec![0; count], 0, 0.0);
    for tied in cases.chunk_by(|a, b| a.0.score == b.0.score) {
        end += tied.len();
        ends[(((before + weight(tied) / 2.0) / total * count as f64) as usize).min(count - 1)] = end;
        before += weight(tied);
    }
    ends.retain(|&end| end > 0);
    ends.iter().scan(0, |start, &end| Some(&cases[std::mem::replace(start, end)..end])).collect()
}

/// P(positive) = σ(a + b·log odds).
struct CoxRegression<'a> {
    ranked: &'a RankedCases<'a>,
    log_odds: Vec<f64>,
    level: f64,
}

impl CoxRegression<'_> {
    fn cases(&self) -> impl Iterator<Item = (&ScoredRow, usize, f64)> {
        self.ranked.cases.iter().zip(&self.log_odds).map(|((case, row), &x)| (case, *row, x))
    }

    /// The estimate of b if it `has_slope`, and otherwise that of a with b = 1.
    fn fit(&self, has_slope: bool, job: &Job) -> Result<Estimate> {
        const MAX_ITERATIONS: usize = 100;
        let range = |positive: bool| {
            let own = self.cases().filter(|(case, ..)| case.positive == positive);
            own.fold([f64::MAX, f64::MIN], |[low, high], (.., x)| [low.min(x), high.max(x)])
        };
        // The slope is finite only if the classes overlap.
        if has_slope && (range(true)[0] >= range(false)[1] || range(false)[0] >= range(true)[1]) {
            return Ok(Estimate::UNDEFINED);
        }
        let loss = |[a, b]: [f64; 2]| -> f64 {
            let signed = |case: &ScoredRow, x: f64| if case.positive { a + b * x } else { -a - b * x };
            self.cases().map(|(case, _, x)| -case.weight * log_probability(signed(case, x))).sum()
        };
        let mut line = [0.0, f64::from(!has_slope)];
        for _ in 0..MAX_ITERATIONS {
            job.checkpoint()?;
            let (gradient, inverse) = self.derivatives(line, has_slope);
            let mut step = inverse.map(|row| row[0] * gradient[0] + row[1] * gradient[1]);
            let (size, before) = (step[0].abs() + step[1].abs(), loss(line));
            if size < 1e-9 || !size.is_finite() {
                break;
            }
            step = step.map(|own| own * (10.0 / size).min(1.0));
            while loss([line[0] + step[0], line[1] + step[1]]) > before * (1.0 + 1e-12) {
                step = step.map(|own| own / 2.0);
            }
            line = [line[0] + step[0], line[1] + step[1]];
        }
        let (evaluation, at) = (self.ranked.evaluation, usize::from(has_slope));
        let influence = self.derivatives(line, has_slope).1[at];
        // For independent rows the residuals have the variance that the model says, as in R's `glm`.
        let variance = evaluation.squared_sums(self.cases().map(|(case, row, x)| {
            let p = probability(line[0] + line[1] * x);
            let residual =
                if evaluation.is_clustered { f64::from(case.positive) - p } else { (p * (1.0 - p)).sqrt() };
            (row, residual * (influence[0] + influence[1] * x))
        }));
        let standard_error = (evaluation.variance_factor() * variance).sqrt();
        Ok(Estimate::around(line[at], evaluation.critical_value(self.level) * standard_error))
    }

    /// The gradient of the log likelihood, and the inverse of the information.
    fn derivatives(&self, [a, b]: [f64; 2], has_slope: bool) -> ([f64; 2], [[f64; 2]; 2]) {
        let (mut gradient, [mut ones, mut xs, mut squares]) = ([0.0; 2], [0.0; 3]);
        for (case, _, x) in self.cases() {
            let (p, q) = (probability(a + b * x), probability(-a - b * x));
            let (residual, curvature) =
                (case.weight * if case.positive { q } else { -p }, case.weight * p * q);
            gradient = [gradient[0] + residual, gradient[1] + residual * x];
            [ones, xs, squares] = [ones + curvature, xs + curvature * x, squares + curvature * x * x];
        }
        if !has_slope {
            return (gradient, [[1.0 / ones, 0.0], [0.0, 0.0]]);
        }
        (gradient, [[squares, -xs], [-xs, ones]].map(|row| row.map(|own| own / (ones * squares - xs * xs))))
    }
}
