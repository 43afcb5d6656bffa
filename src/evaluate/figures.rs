//! The report of `evaluate`.

use ndarray::Array2;

use super::confusion::{Confusion, Counts, mean};
use super::ranking::{Ranked, auc};
use super::{Predictions, RESAMPLED_WARNING};
use crate::base::wording::{counted, listed, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{Coded, LevelIndex};
use crate::report::{Layout, Report, Table};

/// The confusion matrix has a cell for each pair of classes.
const MOST_CLASSES: usize = 2000;

/// Predictions with the truth matched to their classes.
struct Judged<'a> {
    predictions: &'a Predictions,
    threshold: f64,
    /// The model's classes, then any that only the truth has.
    names: Vec<&'a str>,
}

/// A row that counts, and its true class.
type Case = (usize, usize);

pub fn evaluate(predictions: &Predictions, threshold: f64, job: &Job) -> Result<Report> {
    let truth = predictions.truth.as_ref().ok_or_else(no_truth)?;
    let (names, cases) = match_truth(predictions, truth, job)?;
    if predictions.resampled {
        job.warn(RESAMPLED_WARNING);
    }
    let judged = Judged { predictions, threshold, names };
    let confusion = judged.confusion(&cases);
    if cases.iter().all(|case| case.1 == cases[0].1) {
        job.warn(format!(
            "every row is of the class {}, so figures that compare classes are undefined",
            quoted(judged.names[cases[0].1])
        ));
    }
    let mut report = Report::new().with_value("rows", cases.len());
    if let Some(positive) = predictions.classes.positive_name() {
        report.put("positive", positive);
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

fn no_truth() -> Error {
    Error::data("these predictions have no true classes to be judged by")
        .try_this("score data that has a label column")
}

fn match_truth<'a>(
    predictions: &'a Predictions,
    truth: &'a Coded,
    job: &Job,
) -> Result<(Vec<&'a str>, Vec<Case>)> {
    let known = &predictions.classes.names;
    let counting = || (0..predictions.rows()).filter(|&row| predictions.weights[row] > 0.0);
    let mut occurs = vec![false; truth.levels.len()];
    counting().filter_map(|row| truth.codes[row]).for_each(|code| occurs[code as usize] = true);
    let (index, mut names) = (LevelIndex::new(known), known.iter().map(String::as_str).collect::<Vec<_>>());
    let mut class_of = vec![0; occurs.len()];
    for (level, name) in truth.levels.iter().enumerate().filter(|(level, _)| occurs[*level]) {
        class_of[level] = index.find(name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        });
    }
    if names.len() > known.len() {
        let fault = format!(
            "the true classes include {}, which the model does not know",
            listed(&names[known.len()..])
        );
        if known.len() == 2 || names.len() > MOST_CLASSES {
            return Err(Error::data(fault).try_this(format!("its classes are {}", listed(known))));
        }
        job.warn(format!("{fault}; those rows count as wrong"));
    }
    let cases: Vec<Case> =
        counting().filter_map(|row| Some((row, class_of[truth.codes[row]? as usize]))).collect();
    match counting().count() - cases.len() {
        _ if cases.is_empty() => return Err(no_truth()),
        0 => {}
        unknown => job.warn(format!("the figures leave out {} with no true class", counted(unknown, "row"))),
    }
    Ok((names, cases))
}

impl Judged<'_> {
    fn confusion(&self, cases: &[Case]) -> Confusion {
        let mut cells = Array2::zeros((self.names.len(), self.names.len()));
        for &(row, truth) in cases {
            cells[[truth, self.predictions.label(row, self.threshold)]] += self.predictions.weights[row];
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
        let overall = [
            ("accuracy", confusion.accuracy()),
            ("majority_accuracy", confusion.majority_accuracy()),
            ("balanced_accuracy", confusion.balanced_accuracy()),
            ("mcc", confusion.mcc()),
        ];
        let Some(positive) = self.predictions.classes.positive else {
            let aucs = (0..self.predictions.classes.count()).map(|class| self.auc(cases, class, class));
            let averages = [
                ("macro_precision", confusion.macro_average(Counts::precision)),
                ("macro_recall", confusion.macro_average(Counts::recall)),
                ("macro_f1", confusion.macro_average(Counts::f1)),
            ];
            // Every error is one class's miss and another's false alarm, so all three are the accuracy.
            let micro =
                ["micro_precision", "micro_recall", "micro_f1"].map(|name| (name, confusion.accuracy()));
            return [
                &[("auc", mean(aucs.filter(|auc| !auc.is_nan()).collect()))][..],
                &overall,
                &averages,
                &micro,
            ]
            .concat();
        };
        let (flagged, cleared) = (confusion.counts(positive), confusion.counts(1 - positive));
        let of_positive = [
            ("prevalence", flagged.rows() / confusion.0.sum()),
            ("auc", self.auc(cases, positive, 0)),
            ("sensitivity", flagged.recall()),
            ("recall", flagged.recall()),
            ("specificity", cleared.recall()),
            ("fpr", cleared.misses / cleared.rows()),
            ("precision", flagged.precision()),
            ("f1", flagged.f1()),
            ("gmean", (flagged.recall() * cleared.recall()).sqrt()),
        ];
        let cells = [
            ("tp", flagged.hits),
            ("fp", flagged.false_alarms),
            ("fn", flagged.misses),
            ("tn", cleared.hits),
        ];
        [&of_positive[..], &overall, &cells].concat()
    }

    fn by_fold(&self, mut cases: Vec<Case>, folds: &[usize]) -> Table {
        const SHOWN: [&str; 7] =
            ["auc", "sensitivity", "specificity", "f1", "accuracy", "balanced_accuracy", "macro_f1"];
        cases.sort_by_key(|&(row, _)| folds[row]);
        let parts: Vec<&[Case]> = cases.chunk_by(|a, b| folds[a.0] == folds[b.0]).collect();
        let figures: Vec<_> = parts.iter().map(|cases| self.figures(cases, &self.confusion(cases))).collect();
        let mut table = Table::new()
            .with_column("fold", parts.iter().map(|cases| folds[cases[0].0] + 1))
            .with_column("rows", parts.iter().map(|cases| cases.len()));
        for (at, (name, _)) in figures[0].iter().enumerate().filter(|(_, (name, _))| SHOWN.contains(name)) {
            table.put(name, figures.iter().map(|figures| figures[at].1));
        }
        table
    }
}
