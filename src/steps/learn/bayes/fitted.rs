//! The fitted distributions: how they score, and what they report.

use ndarray::Array2;

use super::density::Density;
use crate::base::{Job, Result};
use crate::compute::kernel::RowScratch;
use crate::compute::linalg::Row;
use crate::data::{Column, Features};
use crate::evaluate::Scores;
use crate::persist::{LearnerState, Persist, inconsistent, require};
use crate::report::{Report, Table};
use crate::steps::check_memory_for_report;
use crate::steps::learn::multiclass::{MulticlassPlan, MulticlassStrategy};
use crate::steps::learn::tally::as_matrix;
use crate::steps::learn::{Classifier, Legend, Pairs, Shape, Training};

pub struct Distributions {
    pub density: Density,
    pub priors: Vec<f64>,
    /// For each column.
    pub evidence: Vec<Evidence>,
}

/// A column's parameters in each class.
pub enum Evidence {
    Skipped,
    /// A row of probabilities for each level.
    Levels(Array2<f64>),
    Bells {
        means: Vec<f64>,
        deviations: Vec<f64>,
    },
    Means(Vec<f64>),
    /// The probability of this word among all.
    Shares(Vec<f64>),
}

/// A column's log-likelihood in each class, less what all classes share.
enum Terms {
    None,
    Levels(Array2<f64>),
    /// The mean, 1/σ and −ln σ.
    Quadratic(Vec<[f64; 3]>),
    /// The slope in x, and the value at 0.
    Linear(Vec<[f64; 2]>),
}

struct NaiveBayesModel {
    distributions: Distributions,
    columns: Vec<Column>,
    terms: Vec<Terms>,
    /// Each class's log prior, with its linear terms at 0, so that a sparse row pays only for what it stores.
    start: Vec<f64>,
}

/// A line of the `parameters` table.
struct ParameterLine<'a> {
    feature: &'a String,
    level: Option<&'a str>,
    class: &'a String,
    /// The mean, the standard deviation and the probability, where they apply.
    values: [Option<f64>; 3],
}

/// A probability of 0 counts as the least that a double holds, so that scores stay finite.
fn log(probability: f64) -> f64 {
    probability.max(f64::MIN_POSITIVE).ln()
}

pub fn restore(state: LearnerState, shape: Shape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::NaiveBayes(saved) = state else { return Err(inconsistent()) };
    let classes = shape.classes;
    let all = |values: &[f64], is_sound: fn(f64) -> bool| {
        values.len() == classes && values.iter().all(|&value| is_sound(value))
    };
    let is_share = |share: f64| (0.0..=1.0).contains(&share);
    let column_fits =
        |density, evidence: &Evidence, column: &Column| match (evidence, &column.levels, density) {
            (Evidence::Skipped, ..) => true,
            (Evidence::Levels(shares), Some(levels), _) => {
                shares.dim() == (levels.len(), classes) && shares.iter().copied().all(is_share)
            }
            (Evidence::Bells { means, deviations }, None, Density::Gaussian | Density::Lognormal) => {
                all(means, |mean| !mean.is_nan()) && all(deviations, |deviation| deviation >= 0.0)
            }
            (Evidence::Means(means), None, Density::Exponential | Density::Poisson) => {
                all(means, |mean| mean >= 0.0)
            }
            (Evidence::Shares(shares), None, Density::Multinomial) => all(shares, is_share),
            _ => false,
        };
    let fits = |Distributions { density, priors, evidence }: &Distributions| {
        all(priors, is_share)
            && evidence.len() == shape.columns.len()
            && evidence
                .iter()
                .zip(shape.columns)
                .all(|(evidence, column)| column_fits(*density, evidence, column))
    };
    let distributions = Distributions::restore(saved)?;
    require(fits(&distributions))?;
    Ok(distributions.ready(shape.columns))
}

impl Distributions {
    pub fn ready(self, columns: &[Column]) -> Box<dyn Classifier> {
        let linear = |values: &[f64], term: fn(f64) -> [f64; 2]| {
            Terms::Linear(values.iter().copied().map(term).collect())
        };
        let terms = self.evidence.iter().map(|evidence| match evidence {
            Evidence::Skipped => Terms::None,
            Evidence::Levels(shares) => Terms::Levels(shares.mapv(log)),
            Evidence::Bells { means, deviations } => Terms::Quadratic(
                means
                    .iter()
                    .zip(deviations)
                    .map(|(&mean, &sigma)| [mean, 1.0 / sigma, -log(sigma)])
                    .collect(),
            ),
            Evidence::Means(means) if self.density == Density::Poisson => {
                linear(means, |mean| [log(mean), -mean])
            }
            Evidence::Means(means) => linear(means, |mean| [-1.0 / mean, -log(mean)]),
            Evidence::Shares(shares) => linear(shares, |share| [log(share), 0.0]),
        });
        let (terms, mut start): (Vec<_>, Vec<_>) =
            (terms.collect(), self.priors.iter().copied().map(log).collect());
        for terms in &terms {
            if let Terms::Linear(lines) = terms {
                start.iter_mut().zip(lines).for_each(|(start, [_, at_zero])| *start += at_zero);
            }
        }
        Box::new(NaiveBayesModel { distributions: self, columns: columns.to_vec(), terms, start })
    }
}

impl NaiveBayesModel {
    fn plan(&self) -> MulticlassPlan {
        MulticlassPlan { scheme: MulticlassStrategy::Machine, classes: self.start.len() }
    }

    /// From a row's (column, value) `entries`. A missing value or an unseen level is no evidence.
    fn outputs(&self, entries: impl Iterator<Item = (usize, f64)>, out: &mut [f64], logs: &mut Vec<f64>) {
        logs.clone_from(&self.start);
        for (column, x) in entries {
            match &self.terms[column] {
                Terms::Levels(levels) if x >= 0.0 => {
                    logs.iter_mut().zip(levels.row(x as usize)).for_each(|(sum, log)| *sum += log);
                }
                Terms::Quadratic(bells) if !x.is_nan() => {
                    for (sum, [mean, sharpness, height]) in logs.iter_mut().zip(bells) {
                        *sum += height - ((x - mean) * sharpness).powi(2) / 2.0;
                    }
                }
                Terms::Linear(lines) => {
                    for (sum, [slope, at_zero]) in logs.iter_mut().zip(lines) {
                        *sum += if x.is_nan() { -at_zero } else { slope * x };
                    }
                }
                _ => {}
            }
        }
        match out {
            [only] => *only = logs[1] - logs[0],
            _ => out.copy_from_slice(logs),
        }
    }
}

impl Classifier for NaiveBayesModel {
    fn score(&self, features: &Features, user_rows: &[usize], pairs: Pairs, job: &Job) -> Result<Scores> {
        let features = self.distributions.density.admit(features, user_rows, job)?;
        let mut scores = self.plan().score_rows(features.rows(), pairs, job, |row, out, logs| match self
            .distributions
            .density
        {
            Density::Gaussian => {
                self.outputs(Row::Dense(&features.row(row).in_full(self.terms.len())).entries(), out, logs)
            }
            _ => self.outputs(features.row(row).entries(), out, logs),
        })?;
        self.plan().as_log_odds(scores.values.view_mut());
        Ok(scores)
    }

    fn score_row(&self, row: &[f64], scores: &mut [f64], room: &mut RowScratch, _: &Job) -> Result<()> {
        let admit = |at: usize| {
            if self.columns[at].is_number() {
                self.distributions.density.admit_one(row[at])
            } else {
                Some(row[at])
            }
        };
        let mut admitted = 0;
        let entries = (0..row.len()).map_while(admit).inspect(|_| admitted += 1).enumerate();
        self.plan().score_row(scores, room, |out, logs| self.outputs(entries, out, logs));
        self.plan().as_log_odds(as_matrix(scores));
        if admitted < row.len() {
            scores.fill(f64::NAN);
        }
        Ok(())
    }

    fn gives_log_odds(&self) -> bool {
        true
    }

    fn votes(&self) -> bool {
        false
    }

    fn cost_per_row(&self) -> f64 {
        (4 * self.terms.len() * self.start.len()) as f64
    }

    fn report_values(&self, report: &mut Report) {
        Training { converged: true, iterations: 1, objective: None }.report(report);
        report.put("skipped_columns", self.terms.iter().filter(|terms| matches!(terms, Terms::None)).count());
    }

    fn report_details(&self, legend: &Legend, report: &mut Report, job: &Job) -> Result<()> {
        check_memory_for_report(legend.names.len() * self.start.len(), job)?;
        let classes = || {
            (0..self.start.len()).map(|class| (&legend.classes.names[class], legend.classes.turned(class)))
        };
        let priors = Table::new()
            .with_column("class", classes().map(|(name, _)| name))
            .with_column("prior", classes().map(|(_, class)| self.distributions.priors[class]));
        report.put_table("priors", priors);

        let mut lines = Vec::new();
        for (evidence, column) in self.distributions.evidence.iter().zip(&self.columns) {
            for (level, (name, class)) in
                (0..column.encoded_width()).flat_map(|level| classes().map(move |class| (level, class)))
            {
                let values = match evidence {
                    Evidence::Skipped => continue,
                    Evidence::Levels(shares) => [None, None, Some(shares[[level, class]])],
                    Evidence::Bells { means, deviations } => {
                        [Some(means[class]), Some(deviations[class]), None]
                    }
                    Evidence::Means(means) => [Some(means[class]), None, None],
                    Evidence::Shares(shares) => [None, None, Some(shares[class])],
                };
                let level = column.level(level as f64);
                lines.push(ParameterLine { feature: &column.name, level, class: name, values });
            }
        }
        let mut table = Table::new().with_column("feature", lines.iter().map(|line| line.feature));
        if lines.iter().any(|line| line.level.is_some()) {
            table.put("level", lines.iter().map(|line| line.level));
        }
        table.put("class", lines.iter().map(|line| line.class));
        for (at, name) in ["mean", "deviation", "probability"].into_iter().enumerate() {
            if lines.iter().any(|line| line.values[at].is_some()) {
                table.put(name, lines.iter().map(|line| line.values[at]));
            }
        }
        report.put_table("parameters", table);
        Ok(())
    }

    fn state(&self) -> LearnerState {
        LearnerState::NaiveBayes(self.distributions.save())
    }
}
