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
use crate::steps::learn::scoring::as_matrix;
use crate::steps::learn::{
    AdditiveScore, Classifier, PairOutputs, ProblemShape, ReportContext, TrainingSummary,
};

pub struct NaiveBayesParameters {
    pub density: Density,
    pub priors: Vec<f64>,
    /// For each column.
    pub distributions: Vec<ColumnDistribution>,
}

/// A column's parameters in each class.
pub enum ColumnDistribution {
    Skipped,
    /// A row of probabilities for each level.
    Levels(Array2<f64>),
    Gaussians {
        means: Vec<f64>,
        std_devs: Vec<f64>,
    },
    Means(Vec<f64>),
    /// The multinomial probability of this word.
    WordProbabilities(Vec<f64>),
}

/// A column's log-likelihood in each class, less the terms that all classes have in common.
enum LogLikelihood {
    None,
    Levels(Array2<f64>),
    /// The mean, 1/σ and −ln σ.
    Quadratic(Vec<[f64; 3]>),
    /// The slope in x, and the value at 0.
    Linear(Vec<[f64; 2]>),
}

struct NaiveBayesModel {
    parameters: NaiveBayesParameters,
    columns: Vec<Column>,
    terms: Vec<LogLikelihood>,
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

/// A probability of 0 counts as the smallest normal `f64`, so that scores stay finite.
fn log(probability: f64) -> f64 {
    probability.max(f64::MIN_POSITIVE).ln()
}

pub fn restore(state: LearnerState, shape: ProblemShape, _: &Job) -> Result<Box<dyn Classifier>> {
    let LearnerState::NaiveBayes(saved) = state else { return Err(inconsistent()) };
    let classes = shape.classes;
    let all = |values: &[f64], is_valid: fn(f64) -> bool| {
        values.len() == classes && values.iter().all(|&value| is_valid(value))
    };
    let is_probability = |probability: f64| (0.0..=1.0).contains(&probability);
    let is_valid_column = |density, distribution: &ColumnDistribution, column: &Column| match (
        distribution,
        column.level_count(),
        density,
    ) {
        (ColumnDistribution::Skipped, ..) => true,
        (ColumnDistribution::Levels(probabilities), Some(levels), _) => {
            probabilities.dim() == (levels, classes) && probabilities.iter().copied().all(is_probability)
        }
        (ColumnDistribution::Gaussians { means, std_devs }, None, Density::Gaussian | Density::Lognormal) => {
            all(means, |mean| !mean.is_nan()) && all(std_devs, |std_dev| std_dev >= 0.0)
        }
        (ColumnDistribution::Means(means), None, Density::Exponential | Density::Poisson) => {
            all(means, |mean| mean >= 0.0)
        }
        (ColumnDistribution::WordProbabilities(probabilities), None, Density::Multinomial) => {
            all(probabilities, is_probability)
        }
        _ => false,
    };
    let is_valid = |NaiveBayesParameters { density, priors, distributions }: &NaiveBayesParameters| {
        all(priors, is_probability)
            && distributions.len() == shape.columns.len()
            && distributions
                .iter()
                .zip(shape.columns)
                .all(|(distribution, column)| is_valid_column(*density, distribution, column))
    };
    let parameters = NaiveBayesParameters::restore(saved)?;
    require(is_valid(&parameters))?;
    Ok(parameters.ready(shape.columns))
}

impl NaiveBayesParameters {
    pub fn ready(self, columns: &[Column]) -> Box<dyn Classifier> {
        let linear = |values: &[f64], term: fn(f64) -> [f64; 2]| {
            LogLikelihood::Linear(values.iter().copied().map(term).collect())
        };
        let terms = self.distributions.iter().map(|distribution| match distribution {
            ColumnDistribution::Skipped => LogLikelihood::None,
            ColumnDistribution::Levels(probabilities) => LogLikelihood::Levels(probabilities.mapv(log)),
            ColumnDistribution::Gaussians { means, std_devs } => LogLikelihood::Quadratic(
                means.iter().zip(std_devs).map(|(&mean, &sigma)| [mean, 1.0 / sigma, -log(sigma)]).collect(),
            ),
            ColumnDistribution::Means(means) if self.density == Density::Poisson => {
                linear(means, |mean| [log(mean), -mean])
            }
            ColumnDistribution::Means(means) => linear(means, |mean| [-1.0 / mean, -log(mean)]),
            ColumnDistribution::WordProbabilities(probabilities) => {
                linear(probabilities, |probability| [log(probability), 0.0])
            }
        });
        let (terms, mut start): (Vec<_>, Vec<_>) =
            (terms.collect(), self.priors.iter().copied().map(log).collect());
        for terms in &terms {
            if let LogLikelihood::Linear(lines) = terms {
                start.iter_mut().zip(lines).for_each(|(start, [_, at_zero])| *start += at_zero);
            }
        }
        Box::new(NaiveBayesModel { parameters: self, columns: columns.to_vec(), terms, start })
    }
}

impl NaiveBayesModel {
    fn plan(&self) -> MulticlassPlan {
        MulticlassPlan { strategy: MulticlassStrategy::Joint, classes: self.start.len() }
    }

    /// To each class's `logs`. A missing value or an unseen level is ignored.
    #[inline(always)]
    fn add_log_likelihood(&self, column: usize, x: f64, logs: &mut [f64]) {
        match &self.terms[column] {
            LogLikelihood::Levels(levels) if x >= 0.0 => {
                logs.iter_mut().zip(levels.row(x as usize)).for_each(|(sum, log)| *sum += log);
            }
            LogLikelihood::Quadratic(gaussians) if !x.is_nan() => {
                for (sum, [mean, inverse_sigma, log_scale]) in logs.iter_mut().zip(gaussians) {
                    *sum += log_scale - ((x - mean) * inverse_sigma).powi(2) / 2.0;
                }
            }
            LogLikelihood::Linear(lines) => {
                for (sum, [slope, at_zero]) in logs.iter_mut().zip(lines) {
                    *sum += if x.is_nan() { -at_zero } else { slope * x };
                }
            }
            _ => {}
        }
    }

    /// From a row's (column, value) `entries`.
    fn outputs(&self, entries: impl Iterator<Item = (usize, f64)>, out: &mut [f64], logs: &mut Vec<f64>) {
        logs.clone_from(&self.start);
        entries.for_each(|(column, x)| self.add_log_likelihood(column, x, logs));
        match out {
            [only] => *only = logs[1] - logs[0],
            _ => out.copy_from_slice(logs),
        }
    }
}

impl AdditiveScore for NaiveBayesModel {
    fn add_terms(&self, row: Row, factor: f64, owners: &[usize], sums: &mut [f64]) {
        let density = self.parameters.density;
        let dense = (density == Density::Gaussian).then(|| row.to_dense(self.terms.len()));
        for (column, x) in dense.as_deref().map_or(row, Row::Dense).entries() {
            let (mut logs, admitted) =
                ([0.0; 2], if self.columns[column].is_number() { density.admit_one(x) } else { Some(x) });
            self.add_log_likelihood(column, admitted.unwrap_or(f64::NAN), &mut logs);
            sums[owners[column]] += factor * (logs[1] - logs[0]);
        }
    }
}

impl Classifier for NaiveBayesModel {
    fn additive(&self) -> Option<&dyn AdditiveScore> {
        Some(self)
    }

    fn score(
        &self,
        features: &Features,
        user_rows: &[usize],
        pairs: PairOutputs,
        job: &Job,
    ) -> Result<Scores> {
        let features = self.parameters.density.admit(features, user_rows, job)?;
        let mut scores = self.plan().score_rows(features.rows(), pairs, job, |row, out, logs| match self
            .parameters
            .density
        {
            Density::Gaussian => {
                self.outputs(Row::Dense(&features.row(row).to_dense(self.terms.len())).entries(), out, logs)
            }
            _ => self.outputs(features.row(row).entries(), out, logs),
        })?;
        self.plan().as_log_odds(scores.values.view_mut());
        Ok(scores)
    }

    fn score_row(&self, row: Row, scores: &mut [f64], scratch: &mut RowScratch, _: &Job) -> Result<()> {
        let (density, mut buffers) = (self.parameters.density, scratch.rows.pop().unwrap_or_default());
        // Under the other densities a 0 adds nothing.
        let row = match density {
            Density::Gaussian | Density::Lognormal => {
                Row::Dense(row.dense_in(self.terms.len(), &mut buffers[0]))
            }
            _ => row,
        };
        let admit = |(at, value): (usize, f64)| {
            Some((at, if self.columns[at].is_number() { density.admit_one(value)? } else { value }))
        };
        let mut admitted = 0;
        let entries = row.entries().map_while(admit).inspect(|_| admitted += 1);
        self.plan().score_row(scores, scratch, |out, logs| self.outputs(entries, out, logs));
        self.plan().as_log_odds(as_matrix(scores));
        if admitted < row.values().len() {
            scores.fill(f64::NAN);
        }
        scratch.rows.push(buffers);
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
        TrainingSummary { converged: true, iterations: 1, objective: None }.report(report);
        report.put(
            "skipped_columns",
            self.terms.iter().filter(|terms| matches!(terms, LogLikelihood::None)).count(),
        );
    }

    fn report_details(&self, context: &ReportContext, report: &mut Report, job: &Job) -> Result<()> {
        check_memory_for_report(context.names.len() * self.start.len(), job)?;
        let classes = || {
            (0..self.start.len())
                .map(|class| (&context.classes.names[class], context.classes.target_index(class)))
        };
        let priors = Table::new()
            .with_column("class", classes().map(|(name, _)| name))
            .with_column("prior", classes().map(|(_, class)| self.parameters.priors[class]));
        report.put_table("priors", priors);

        let mut lines = Vec::new();
        for (distribution, column) in self.parameters.distributions.iter().zip(&self.columns) {
            for (level, (name, class)) in (0..column.level_count().unwrap_or(1))
                .flat_map(|level| classes().map(move |class| (level, class)))
            {
                let values = match distribution {
                    ColumnDistribution::Skipped => continue,
                    ColumnDistribution::Levels(probabilities) => {
                        [None, None, Some(probabilities[[level, class]])]
                    }
                    ColumnDistribution::Gaussians { means, std_devs } => {
                        [Some(means[class]), Some(std_devs[class]), None]
                    }
                    ColumnDistribution::Means(means) => [Some(means[class]), None, None],
                    ColumnDistribution::WordProbabilities(probabilities) => {
                        [None, None, Some(probabilities[class])]
                    }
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
        LearnerState::NaiveBayes(self.parameters.save())
    }
}
