//! Naive Bayes: within each class the columns are taken to be independent, so their log-likelihoods add up.

mod density;
mod fitted;
mod saved;

use std::collections::HashSet;
use std::sync::OnceLock;

use ndarray::{Array2, Axis};
use strum::VariantNames;

use super::{Classifier, Learner, rounding};
use crate::base::{Job, Result};
use crate::compute::linalg::{ColumnView, Moments, Rows, moments_among};
use crate::data::{TrainingSet, encoded_width};
use crate::steps::{Role, Step};
use crate::syntax::options::{Kind, Settings, Spec};
use density::Density;
use fitted::{ColumnDistribution, NaiveBayesParameters};

pub const STEP: Step = Step {
    name: "naive_bayes",
    summary: "Naive Bayes, on numbers, categories and missing values as they are. It gives probabilities.",
    example: "naive_bayes(density=gaussian)",
    options: &[
        Spec::new(
            "laplace",
            Kind::NotNegative,
            "added to the count of every level, and of every word under `multinomial`",
        )
        .or("1"),
        Spec::new("density", Kind::Choice(Density::VARIANTS), "how numbers are distributed within a class")
            .or("gaussian"),
    ],
    role: Role::Learner { build, restore: fitted::restore, takes_raw_features: true },
};

struct NaiveBayes {
    laplace: f64,
    density: Density,
}

fn build(settings: &Settings) -> Result<Box<dyn Learner>> {
    let density = settings.get("density")?;
    Ok(Box::new(NaiveBayes { laplace: settings.get("laplace")?, density }))
}

impl Learner for NaiveBayes {
    fn cost(&self, rows: usize, width: f64) -> f64 {
        20.0 * rows as f64 * width
    }

    fn gives_log_odds(&self, _: usize) -> bool {
        true
    }

    fn fit(&self, set: &TrainingSet, job: &Job) -> Result<Box<dyn Classifier>> {
        let (members, weights, columns) = (set.by_class(), &set.weights, &set.features.columns);
        job.check_memory(
            100.0 * members.len() as f64 * encoded_width(columns) as f64,
            "the parameters of `naive_bayes`",
        )?;
        let features = self.density.admit(&set.features, &set.user_rows(), job)?;
        let by_class = job.map(&members, |rows| moments_among(features.matrix(), rows, weights, job))?;
        let spacing = ValueSpacing { matrix: features.matrix(), columns: Default::default() };
        let mut distributions = job.map(0..columns.len(), |column| {
            let classes: Vec<Moments> = by_class.iter().map(|moments| moments[column]).collect();
            Ok(match columns[column].level_count() {
                Some(levels @ 2..) => self.of_category(set, column, levels),
                Some(_) => ColumnDistribution::Skipped,
                None => {
                    self.of_numbers(&classes, |negligible| spacing.mean(column, range(&classes), negligible))
                }
            })
        })?;
        if self.density == Density::Multinomial {
            normalise_word_counts(&mut distributions, members.len());
        }
        let total: f64 = weights.iter().sum();
        let mut priors: Vec<f64> = set.class_weights().iter().map(|own| own / total).collect();
        rounding::equalize(&mut priors, set.rows());
        Ok(NaiveBayesParameters { density: self.density, priors, distributions }.ready(columns))
    }
}

fn range(classes: &[Moments]) -> f64 {
    classes.iter().map(|class| class.max).fold(f64::MIN, f64::max)
        - classes.iter().map(|class| class.min).fold(f64::MAX, f64::min)
}

impl NaiveBayes {
    fn of_category(&self, set: &TrainingSet, column: usize, levels: usize) -> ColumnDistribution {
        let mut counts = Array2::from_elem((levels, set.classes.count()), self.laplace);
        for (row, level) in set.features.column(column).enumerate().filter(|(_, level)| *level >= 0.0) {
            counts[[level as usize, set.targets[row]]] += set.weights[row];
        }
        let probabilities = &counts / &counts.sum_axis(Axis(0));
        // With `laplace=0` a class may have no count at all.
        ColumnDistribution::Levels(
            probabilities
                .mapv(|probability| if probability.is_nan() { 1.0 / levels as f64 } else { probability }),
        )
    }

    /// `spacing(negligible)` is δ, the mean spacing of the column's distinct values, or 0 if δ is under `negligible`.
    fn of_numbers(&self, classes: &[Moments], spacing: impl Fn(f64) -> f64) -> ColumnDistribution {
        if classes.iter().any(|class| class.weight == 0.0) || range(classes) == 0.0 {
            return ColumnDistribution::Skipped;
        }
        let each = |parameter: &dyn Fn(&Moments) -> f64| classes.iter().map(parameter).collect::<Vec<_>>();
        match self.density {
            Density::Gaussian | Density::Lognormal => {
                // Rounding to steps of δ hides a variance of δ²/12.
                let narrowest = each(&|class| class.std_dev).into_iter().fold(f64::MAX, f64::min);
                let minimum = (spacing(narrowest * 12_f64.sqrt()) / 12_f64.sqrt()).max(f64::MIN_POSITIVE);
                ColumnDistribution::Gaussians {
                    means: each(&|class| class.mean),
                    std_devs: each(&|class| class.std_dev.max(minimum)),
                }
            }
            Density::Exponential | Density::Poisson => {
                let spacing = if classes.iter().any(|class| class.mean == 0.0) { spacing(0.0) } else { 0.0 };
                ColumnDistribution::Means(each(&|class| {
                    if class.mean == 0.0 { spacing / (2.0 * class.weight) } else { class.mean }
                }))
            }
            Density::Multinomial => {
                ColumnDistribution::WordProbabilities(each(&|class| class.mean * class.weight + self.laplace))
            }
        }
    }
}

/// Turns each class's counts of words into proportions of its total.
fn normalise_word_counts(distributions: &mut [ColumnDistribution], classes: usize) {
    let mut words: Vec<&mut Vec<f64>> = distributions
        .iter_mut()
        .filter_map(|column| {
            if let ColumnDistribution::WordProbabilities(counts) = column { Some(counts) } else { None }
        })
        .collect();
    for class in 0..classes {
        let (total, even) = (words.iter().map(|counts| counts[class]).sum::<f64>(), 1.0 / words.len() as f64);
        words
            .iter_mut()
            .for_each(|counts| counts[class] = if total > 0.0 { counts[class] / total } else { even });
    }
}

/// The mean spacing of each column's distinct values. It counts them no further than is needed.
struct ValueSpacing<'a> {
    matrix: &'a Rows,
    columns: OnceLock<ColumnView<'a>>,
}

impl ValueSpacing<'_> {
    fn mean(&self, column: usize, range: f64, negligible: f64) -> f64 {
        let stored = self.columns.get_or_init(|| self.matrix.columns()).stored(column);
        let zero = (stored.len() < self.matrix.count()).then_some(0.0);
        let mut distinct: HashSet<u64, foldhash::fast::FixedState> = HashSet::default();
        for value in zero.into_iter().chain(stored.map(|(_, value)| value)).filter(|value| !value.is_nan()) {
            if distinct.insert((value + 0.0).to_bits()) && range < negligible * (distinct.len() - 1) as f64 {
                return 0.0;
            }
        }
        range / (distinct.len() - 1) as f64
    }
}
