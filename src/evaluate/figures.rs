//! The report of `evaluate`.

use ndarray::Array2;

use super::confusion::{Confusion, Counts, mean};
use super::ranking::{Ranked, auc};
use super::truth::{Case, match_truth};
use super::{Costs, Predictions, RESAMPLED_WARNING, probabilities};
use crate::base::wording::{quoted, rounded};
use crate::base::{Job, Result};
use crate::report::{Layout, Report, Table};

/// Predictions with the truth matched to their classes.
struct Judged<'a> {
    predictions: &'a Predictions,
    /// In place of the model's.
    threshold: Option<f64>,
    costs: Costs,
    names: Vec<&'a str>,
}

pub fn evaluate(
    predictions: &Predictions,
    threshold: Option<f64>,
    costs: Costs,
    job: &Job,
) -> Result<Report> {
    let (names, cases) = match_truth(predictions, job)?;
    if predictions.resampled {
        job.warn(RESAMPLED_WARNING);
    }
    let judged = Judged { predictions, threshold, costs, names };
    let confusion = judged.confusion(&cases);
    if cases.iter().all(|case| case.1 == cases[0].1) {
        job.warn(format!(
            "every row is of the class {}, so figures that compare classes are undefined",
            quoted(judged.names[cases[0].1])
        ));
    } else if let Some(warning) = judged.short_of_baseline(&confusion) {
        job.warn(warning);
    }
    let mut report = Report::new().with_value("rows", cases.len());
    if let Some(positive) = predictions.classes.positive_name() {
        report.put("positive", positive);
        if let (Some(threshold), _) | (None, &[threshold]) = (threshold, &predictions.thresholds[..]) {
            report.put("threshold", threshold);
        }
    }
    judged.figures(&cases, &confusion).into_iter().for_each(|(name, figure)| report.put(name, figure));

    let cells = || confusion.0.indexed_iter();
    let pairs = Table::new()
        .with_column("truth", cells().map(|((truth, _), _)| judged.names[truth]))
        .with_column("label", cells().map(|((_, label), _)| judged.names[label]))
        .with_column("rows", confusion.0.iter().copied());
    report.put_table("confusion", pairs.laid_out(Layout::Square));
    let mut classes = Table::new().with_column("class", judged.names.iter().copied());
    let counts = confusion.all_counts();
    for (name, figure) in [
        ("rows", Counts::rows as fn(_) -> _),
        ("precision", Counts::precision),
        ("recall", Counts::recall),
        ("f1", Counts::f1),
    ] {
        classes.put(name, counts.iter().copied().map(figure));
    }
    report.put_table("classes", classes);
    if let Some(folds) = &predictions.folds {
        report.put_table("folds", judged.by_fold(cases, folds));
    }
    Ok(report)
}

impl Judged<'_> {
    fn threshold(&self, row: usize) -> f64 {
        self.threshold.unwrap_or_else(|| self.predictions.threshold(row))
    }

    fn confusion(&self, cases: &[Case]) -> Confusion {
        let mut cells = Array2::zeros((self.names.len(), self.names.len()));
        for &(row, truth) in cases {
            cells[[truth, self.predictions.label(row, self.threshold(row))]] += self.predictions.weights[row];
        }
        Confusion(cells)
    }

    /// The AUC of the scores in `column` for `class` against the rest.
    fn auc(&self, cases: &[Case], class: usize, column: usize) -> f64 {
        let (scores, weights) = (self.predictions.scores(), &self.predictions.weights);
        auc(cases
            .iter()
            .map(|&(row, truth)| Ranked {
                score: scores[[row, column]],
                positive: truth == class,
                weight: weights[row],
            })
            .collect())
    }

    fn figures(&self, cases: &[Case], confusion: &Confusion) -> Vec<(&'static str, f64)> {
        let Predictions { classes, weights, .. } = self.predictions;
        let mut figures = match classes.positive {
            Some(positive) => self.of_two(self.auc(cases, positive, 0), confusion.all_counts()[positive]),
            None => self.of_many(cases, confusion),
        };
        figures.extend([
            ("accuracy", confusion.accuracy()),
            ("majority_accuracy", confusion.majority_accuracy()),
            ("balanced_accuracy", confusion.balanced_accuracy()),
        ]);
        if let Some(all) = self.predictions.probabilities() {
            let rows = cases.iter().map(|&(row, truth)| (all.row(row), truth, weights[row]));
            figures.extend(probabilities::figures(rows, classes.positive));
        }
        figures
    }

    fn of_two(&self, auc: f64, counts: Counts) -> Vec<(&'static str, f64)> {
        let [never, always] = self.costs.baselines(counts);
        let mut figures = vec![
            ("prevalence", counts.prevalence()),
            ("auc", auc),
            ("sensitivity", counts.recall()),
            ("recall", counts.recall()),
            ("specificity", counts.specificity()),
            ("fpr", counts.fpr()),
            ("precision", counts.precision()),
            ("f1", counts.f1()),
            ("gmean", counts.gmean()),
            ("mcc", counts.mcc()),
            ("tp", counts.hits),
            ("fp", counts.false_alarms),
            ("fn", counts.misses),
            ("tn", counts.rejections),
        ];
        figures.extend(self.costs.values());
        figures.extend([
            ("expected_loss", self.costs.expected_loss(counts)),
            ("baseline_loss", never.min(always)),
        ]);
        figures
    }

    fn of_many(&self, cases: &[Case], confusion: &Confusion) -> Vec<(&'static str, f64)> {
        let aucs = (0..self.predictions.classes.count()).map(|class| self.auc(cases, class, class));
        let mut figures = vec![
            ("auc", mean(aucs.filter(|auc| !auc.is_nan()).collect())),
            ("gmean", confusion.gmean()),
            ("mcc", confusion.mcc()),
            ("macro_precision", confusion.macro_average(Counts::precision)),
            ("macro_recall", confusion.macro_average(Counts::recall)),
            ("macro_f1", confusion.macro_average(Counts::f1)),
        ];
        // Every error is one class's miss and another's false alarm, so all three are the accuracy.
        figures
            .extend(["micro_precision", "micro_recall", "micro_f1"].map(|name| (name, confusion.accuracy())));
        figures
    }

    /// A warning, if giving every row one label would do as well.
    fn short_of_baseline(&self, confusion: &Confusion) -> Option<String> {
        const ROUNDING: f64 = 1e-12;
        let Some(positive) = self.predictions.classes.positive else {
            let (accuracy, majority) = (confusion.accuracy(), confusion.majority_accuracy());
            return (accuracy <= majority * (1.0 + ROUNDING)).then(|| {
                format!(
                    "the model does not beat the baseline: its accuracy is {}, and always naming the largest class gets {}",
                    rounded(accuracy),
                    rounded(majority)
                )
            });
        };
        let counts = confusion.all_counts()[positive];
        let (loss, [never, always]) = (self.costs.expected_loss(counts), self.costs.baselines(counts));
        let (rows, baseline) = if never <= always { ("no row", never) } else { ("every row", always) };
        let remedy = if self.predictions.costs == Some(self.costs) {
            ""
        } else if self.costs == Costs::EQUAL {
            "; if a miss and a false alarm do not cost the same, give `fn_cost=`"
        } else {
            "; give these costs to `threshold`, at the end of the recipe"
        };
        (loss >= baseline * (1.0 - ROUNDING)).then(|| {
            let (loss, baseline) = (rounded(loss), rounded(baseline));
            format!("the model does not beat the baseline: it loses {loss} a row, and flagging {rows} loses {baseline}{remedy}")
        })
    }

    fn by_fold(&self, mut cases: Vec<Case>, folds: &[usize]) -> Table {
        const SHOWN: [&str; 8] = [
            "auc",
            "sensitivity",
            "specificity",
            "f1",
            "expected_loss",
            "accuracy",
            "balanced_accuracy",
            "macro_f1",
        ];
        cases.sort_by_key(|&(row, _)| folds[row]);
        let parts: Vec<&[Case]> = cases.chunk_by(|a, b| folds[a.0] == folds[b.0]).collect();
        let figures: Vec<_> = parts.iter().map(|cases| self.figures(cases, &self.confusion(cases))).collect();
        let mut table = Table::new()
            .with_column("fold", parts.iter().map(|cases| folds[cases[0].0] + 1))
            .with_column("rows", parts.iter().map(|cases| cases.len()));
        if parts.iter().any(|cases| self.threshold(cases[0].0) != 0.0) {
            table.put("threshold", parts.iter().map(|cases| self.threshold(cases[0].0)));
        }
        for (at, (name, _)) in figures[0].iter().enumerate().filter(|(_, (name, _))| SHOWN.contains(name)) {
            table.put(name, figures.iter().map(|figures| figures[at].1));
        }
        table
    }
}
