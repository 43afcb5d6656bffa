//! Predictions matched to the true classes, and their metrics averaged over repeats or rounds.

use std::sync::Arc;

use super::cases::{EvaluatedCase, cases};
use super::costs::CaseCosts;
use super::inference::NanMeans;
use super::metrics::{Metric, MetricInput, MetricTotals, MetricValues};
use super::pass::TestPass;
use super::variance::{Observation, squared_group_weights};
use super::{Costs, Cutoff, LabelSource, Predictions, Refits, RowMetadata};
use crate::base::{Job, Result};

pub struct Evaluation<'a> {
    pub predictions: &'a Predictions,
    /// The model's classes, followed by any that occur only as true classes.
    pub names: Vec<&'a str>,
    /// There is at least one pass, and none is empty.
    pub passes: Vec<TestPass<'a>>,
    /// The size of each class. A row counts once, however many passes test it.
    pub class_sizes: Vec<ClassSize>,
    /// The number of distinct rows, ignoring their counts.
    distinct_rows: usize,
    pub has_labels: bool,
    /// Whether some rows share a group.
    pub is_clustered: bool,
    pub costs: Arc<CaseCosts>,
    /// With several passes, how many of them test each row.
    times_tested: Option<Arc<[u32]>>,
}

#[derive(Clone, Copy, Default)]
pub struct ClassSize {
    /// The sum of the rows' counts.
    pub rows: f64,
    pub weight: f64,
    /// Σw² over rows, and over groups.
    squares: [f64; 2],
}

impl ClassSize {
    /// Kish's effective sample size, (Σw)²/Σw².
    pub fn effective_rows(&self) -> f64 {
        self.weight.powi(2) / self.squares[0]
    }

    /// The effective sample size if the rows of each group were perfectly correlated.
    pub fn effective_groups(&self) -> f64 {
        self.weight.powi(2) / self.squares[1]
    }

    /// The weight of a typical group, or row if there are no groups.
    pub fn unit_weight(&self) -> f64 {
        self.squares[1] / self.weight
    }
}

impl<'a> Evaluation<'a> {
    pub fn new(predictions: &'a Predictions, cutoff: Cutoff, costs: &Costs, job: &Job) -> Result<Self> {
        let (names, passes) = cases(predictions, cutoff.score(), job)?;
        let costs = Arc::new(CaseCosts::new(costs, predictions, &names, passes.iter().flatten().copied())?);
        let times_tested = (passes.len() > 1).then(|| {
            let mut times = vec![0; predictions.metadata.rows];
            passes.iter().flatten().for_each(|case| times[case.row()] += 1);
            times.into()
        });
        if predictions.metadata.resampled {
            job.warn("these rows were made or chosen by `resample`, so their metrics do not hold for real ones; score the original data");
        }
        if predictions.are_of_training_rows {
            job.warn("these are the model's training rows, so their metrics are optimistic; evaluate it on other rows, or use `cv`");
        }
        let passes =
            job.map(passes, |cases| TestPass::new(predictions, names.len(), cases, costs.clone(), job))?;
        if passes.iter().any(|pass| pass.lacks_pairs) {
            job.warn(
                "few folds hold more than one class, so `auc` is the pooled one, which is biased low: leaving rows out \
                 shifts the model against their class. With fewer folds it is not",
            );
        }
        let has_labels = cutoff != Cutoff::Own || !matches!(predictions.labelling, LabelSource::Absent);
        let is_clustered = predictions.metadata.is_clustered();
        let mut evaluation = Self {
            predictions,
            class_sizes: Vec::new(),
            distinct_rows: 0,
            names,
            passes,
            has_labels,
            is_clustered,
            costs,
            times_tested,
        };
        (evaluation.class_sizes, evaluation.distinct_rows) = evaluation.sizes();
        if let Cutoff::Top(top) = cutoff {
            let total = evaluation.weight();
            let weight = if top < 1.0 { top * total } else { top * (total / evaluation.rows()) };
            evaluation.passes.iter_mut().for_each(|pass| pass.flag_top(weight, total));
        }
        Ok(evaluation)
    }

    /// Of some of the `cases` of each pass, which are not all empty.
    pub fn part(&self, cases: Vec<Vec<EvaluatedCase>>, job: &Job) -> Result<Self> {
        let parts = self.passes.iter().zip(cases).filter(|(_, cases)| !cases.is_empty());
        let mut part = Self {
            names: self.names.clone(),
            passes: parts.map(|(pass, cases)| pass.part(cases, job)).collect::<Result<_>>()?,
            class_sizes: Vec::new(),
            costs: self.costs.clone(),
            times_tested: self.times_tested.clone(),
            ..*self
        };
        (part.class_sizes, part.distinct_rows) = part.sizes();
        Ok(part)
    }

    /// The share of a row that each of its cases stands for.
    pub fn share(&self, row: usize) -> f64 {
        self.times_tested.as_ref().map_or(1.0, |times| 1.0 / f64::from(times[row]))
    }

    /// That [share](Self::share) of its weight.
    pub fn case_weight(&self, row: usize) -> f64 {
        self.share(row) * self.predictions.metadata.weight(row)
    }

    fn sizes(&self) -> (Vec<ClassSize>, usize) {
        let (metadata, mut lines) = (&self.predictions.metadata, vec![0_usize; self.names.len()]);
        self.one_case_per_row().for_each(|case| lines[case.truth()] += 1);
        let plain = |rows: f64| ClassSize { rows, weight: rows, squares: [rows; 2] };
        let mut sizes: Vec<ClassSize> = lines.iter().map(|&rows| plain(rows as f64)).collect();
        if metadata.scaled.is_some() {
            sizes.fill(ClassSize::default());
            for case in self.one_case_per_row() {
                let (size, row) = (&mut sizes[case.truth()], case.row());
                (size.rows, size.weight) =
                    (size.rows + metadata.count(row), size.weight + metadata.weight(row));
                size.squares = [size.squares[0] + metadata.squared_weight(row); 2];
            }
        }
        if self.is_clustered {
            let rows = self.one_case_per_row().map(|case| Observation {
                row: case.row(),
                stratum: case.truth(),
                value: 0.0,
            });
            let squares = squared_group_weights(metadata, sizes.len(), rows);
            sizes.iter_mut().zip(squares).for_each(|(size, squares)| size.squares[1] = squares);
        }
        (sizes, lines.iter().sum())
    }

    /// The number of rows, as the sum of their counts.
    pub fn rows(&self) -> f64 {
        self.class_sizes.iter().map(|size| size.rows).sum()
    }

    /// The metadata of the rows, if some of them share a group.
    pub fn groups(&self) -> Option<&RowMetadata> {
        self.is_clustered.then_some(&self.predictions.metadata)
    }

    /// The sizes of the classes that have any row.
    pub fn present(&self) -> impl Iterator<Item = &ClassSize> + Clone {
        self.class_sizes.iter().filter(|size| size.rows > 0.0)
    }

    /// The degrees of freedom: one less than the effective number of groups, or else of rows, in the smallest class.
    pub fn df(&self) -> f64 {
        self.present().map(ClassSize::effective_groups).fold(f64::INFINITY, f64::min) - 1.0
    }

    /// As [`Refits::variance_factor`], and 1 for a test set.
    pub fn variance_factor(&self) -> f64 {
        self.predictions.refits.as_ref().map_or(1.0, Refits::variance_factor)
    }

    pub fn cases(&self) -> impl Iterator<Item = EvaluatedCase> {
        self.passes.iter().flat_map(|pass| pass.cases.iter().copied())
    }

    pub fn one_case_per_row(&self) -> impl Iterator<Item = EvaluatedCase> {
        let mut seen = vec![false; if self.passes.len() > 1 { self.predictions.metadata.rows } else { 0 }];
        self.cases()
            .filter(move |case| seen.get_mut(case.row()).is_none_or(|seen| !std::mem::replace(seen, true)))
    }

    /// As [`ClassSize::effective_rows`], of all the classes together.
    pub fn effective_rows(&self) -> f64 {
        self.weight().powi(2) / self.class_sizes.iter().map(|size| size.squares[0]).sum::<f64>()
    }

    pub fn weight(&self) -> f64 {
        self.class_sizes.iter().map(|size| size.weight).sum()
    }

    /// The positive class's fraction of the total weight.
    pub fn prevalence(&self) -> f64 {
        self.predictions.classes.positive.map_or(0.0, |positive| self.class_sizes[positive].weight)
            / self.weight()
    }

    /// The class, if all the rows have the same.
    pub fn only_class(&self) -> Option<&str> {
        let first = self.class_sizes.iter().position(|size| size.rows > 0.0)?;
        (self.present().count() == 1).then(|| self.names[first])
    }

    /// The metrics to report. Those that need labels or scores which the predictions lack are included, and undefined.
    pub fn listed(&self) -> impl Iterator<Item = Metric> + Clone + use<> {
        let has_probabilities = self.predictions.probabilities().is_some();
        let has_folds = self.predictions.refits.as_ref().is_some_and(Refits::are_folds);
        let has_top = self.passes[0].top.is_some();
        Metric::all_for(&self.predictions.classes, &self.costs.stated).filter(move |metric| {
            match metric.needs() {
                _ if *metric == Metric::Lift => has_top,
                MetricInput::Probabilities => has_probabilities,
                MetricInput::Folds => has_folds,
                _ => true,
            }
        })
    }

    pub fn value(&self, metric: Metric, totals: &MetricTotals) -> f64 {
        if metric.needs() == MetricInput::Labels && !self.has_labels { f64::NAN } else { metric.of(totals) }
    }

    /// Each metric's mean over the passes in which it is defined, with each row at this `weight`. `on_pass` sees the
    /// totals of each pass, and may add to them.
    pub fn averaged(
        &self,
        weight: impl Fn(usize) -> f64 + Copy,
        mut on_pass: impl FnMut(&mut MetricTotals),
    ) -> MetricValues {
        let mut means = NanMeans::default();
        for pass in &self.passes {
            let mut totals = pass.totals(weight);
            on_pass(&mut totals);
            means.add(self.listed().map(|metric| self.value(metric, &totals)));
        }
        MetricValues(self.listed().zip(means.finish()).collect())
    }

    /// The fraction of the rows that a pass tests. Multiplying its variance by this gives the variance of a test on all
    /// the rows. The mean of those is the variance of a single test, so repeats and rounds add no evidence.
    pub fn fraction_tested(&self, pass: &TestPass) -> f64 {
        pass.cases.len() as f64 / self.distinct_rows as f64
    }
}
