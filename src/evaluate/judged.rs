//! Predictions beside the truth, and their figures averaged over repeats or rounds.

use super::cases::{Case, cases};
use super::figures::{Figure, Figures, Needs, Totals, figures_for};
use super::inference::{Means, margin, mean};
use super::pass::Pass;
use super::{Costs, Labelling, Predictions, RESAMPLED_WARNING, Refits};
use crate::base::{Job, Result};

/// Of an interval, unless the user says otherwise.
pub const LEVEL: f64 = 0.95;

pub struct Judged<'a> {
    pub predictions: &'a Predictions,
    /// The model's classes, then any that only the truth has.
    pub names: Vec<&'a str>,
    /// At least one, and none is empty.
    pub passes: Vec<Pass<'a>>,
    /// How many different rows of each class they have.
    pub class_sizes: Vec<usize>,
    pub has_labels: bool,
}

impl<'a> Judged<'a> {
    /// A `threshold` takes the place of the model's.
    pub fn new(predictions: &'a Predictions, threshold: Option<f64>, job: &Job) -> Result<Self> {
        let (names, passes) = cases(predictions, threshold, job)?;
        if predictions.cohort.resampled {
            job.warn(RESAMPLED_WARNING);
        }
        if predictions.refits.as_ref().is_some_and(Refits::mixes_recipes) {
            job.warn(
                "the folds chose different candidates, whose scores may differ in scale, so the pooled AUC and curves \
                 may be too low; `mean_fold_auc` in `evaluate` pools nothing",
            );
        }
        let passes = job.map(passes, |cases| Pass::new(predictions, names.len(), cases, job))?;
        let has_labels = threshold.is_some() || !matches!(predictions.labelling, Labelling::Absent);
        let mut judged = Self { predictions, class_sizes: Vec::new(), names, passes, has_labels };
        let mut sizes = vec![0; judged.names.len()];
        judged.one_case_a_row().for_each(|case| sizes[case.truth()] += 1);
        judged.class_sizes = sizes;
        Ok(judged)
    }

    pub fn rows(&self) -> usize {
        self.class_sizes.iter().sum()
    }

    pub fn cases(&self) -> impl Iterator<Item = Case> {
        self.passes.iter().flat_map(|pass| pass.cases.iter().copied())
    }

    pub fn one_case_a_row(&self) -> impl Iterator<Item = Case> {
        let mut seen = vec![false; if self.passes.len() > 1 { self.predictions.cohort.rows } else { 0 }];
        self.cases()
            .filter(move |case| seen.get_mut(case.row()).is_none_or(|seen| !std::mem::replace(seen, true)))
    }

    /// How many rows of equal weight would say as much: Kish's (Σw)²/Σw².
    pub fn effective_rows(&self) -> f64 {
        let weights = self.one_case_a_row().map(|case| self.predictions.cohort.weight(case.row()));
        let (sum, squares) =
            weights.fold((0.0, 0.0), |(sum, squares), weight| (sum + weight, squares + weight * weight));
        sum * sum / squares
    }

    /// The positive class's share of the rows' weight.
    pub fn prevalence(&self) -> f64 {
        let (predictions, mut weights) = (self.predictions, [0.0; 2]);
        for case in self.one_case_a_row() {
            let is_positive = Some(case.truth()) == predictions.classes.positive;
            weights[usize::from(is_positive)] += predictions.cohort.weight(case.row());
        }
        weights[1] / (weights[0] + weights[1])
    }

    /// The class, if all the rows have the same.
    pub fn only_class(&self) -> Option<&str> {
        Some(self.names[self.class_sizes.iter().position(|&size| size == self.rows())?])
    }

    /// The figures that it reports. Those that need labels or scores that it lacks are there, and undefined.
    pub fn listed(&self) -> impl Iterator<Item = &'static Figure> + Clone + use<> {
        let has_probabilities = self.predictions.probabilities().is_some();
        figures_for(&self.predictions.classes)
            .filter(move |figure| has_probabilities || figure.needs != Needs::Probabilities)
    }

    pub fn value(&self, figure: &Figure, totals: &Totals) -> f64 {
        if figure.needs == Needs::Labels && !self.has_labels { f64::NAN } else { (figure.of)(totals) }
    }

    /// Each figure's mean over the passes in which it is defined, with each row at this `weight`. `watch` sees
    /// every pass's totals.
    pub fn averaged(
        &self,
        costs: Costs,
        weight: impl Fn(usize) -> f64 + Copy,
        mut watch: impl FnMut(&Totals),
    ) -> Figures {
        let mut means = Means::default();
        for pass in &self.passes {
            let totals = pass.totals(costs, weight);
            means.add(self.listed().map(|figure| self.value(figure, &totals)));
            watch(&totals);
        }
        Figures(self.listed().zip(means.finish()).collect())
    }

    /// A pass's `variance`, as it would be if the pass had all the rows. Their mean is then the variance of a
    /// single test on those rows, so that repeats and rounds add no evidence.
    pub fn at_full_size(&self, pass: &Pass, variance: f64) -> f64 {
        variance * (pass.cases.len() as f64 / self.rows() as f64)
    }

    fn auc_variance(&self) -> f64 {
        let ranked = self.passes.iter().filter(|pass| self.predictions.has_scores() && !pass.is_flat());
        mean(ranked.map(|pass| self.at_full_size(pass, pass.auc_variance())))
    }

    /// All the figures, with the AUC's interval at this `level`. `watch` sees every pass's totals.
    pub fn figures_watched(&self, costs: Costs, level: f64, watch: impl FnMut(&Totals)) -> Figures {
        let mut figures = self.averaged(costs, |row| self.predictions.cohort.weight(row), watch);
        let margin = margin(self.auc_variance(), level);
        for (figure, value) in &mut figures.0 {
            if let Needs::Margin(side) = figure.needs {
                *value = (*value + side * margin).clamp(0.0, 1.0);
            }
        }
        figures
    }

    pub fn figures(&self, costs: Costs) -> Figures {
        self.figures_watched(costs, LEVEL, |_| {})
    }
}
