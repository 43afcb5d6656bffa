//! The report of `evaluate`.

use super::auc_interval::IntervalMethod;
use super::confusion::{Confusion, Counts};
use super::evaluation::Evaluation;
use super::inference::{Means, mean};
use super::intervals::intervals;
use super::{Costs, Labelling, Predictions, Refits, caveats};
use crate::base::{Job, Result};
use crate::report::{Layout, Report, Table, Value};

/// The options of `evaluate`.
pub struct Request {
    /// In place of the model's.
    pub threshold: Option<f64>,
    pub costs: Costs,
    pub level: f64,
    /// Of the AUC's interval.
    pub method: IntervalMethod,
    /// How many bootstrap samples give intervals for all the figures.
    pub samples: Option<usize>,
}

type OfClass = fn(Counts) -> f64;

const OF_EACH_CLASS: [(&str, OfClass); 4] = [
    ("rows", Counts::rows),
    ("precision", Counts::precision),
    ("recall", Counts::recall),
    ("f1", Counts::f1),
];

pub fn evaluate(predictions: &Predictions, request: &Request, job: &Job) -> Result<Report> {
    let judged = Evaluation::new(predictions, request.threshold, job)?;
    let (mut cells, mut by_class) = (Means::default(), Means::default());
    let figures = judged.figures_watched(request.costs, (request.method, request.level), |totals| {
        let Confusion(own) = &totals.confusion;
        let counts = totals.confusion.all_counts();
        cells.add(own.iter().copied());
        by_class.add(OF_EACH_CLASS.iter().flat_map(|(_, figure)| counts.iter().copied().map(figure)));
    });
    caveats::of_figures(&judged, &figures, request, job);

    let mut report = Report::new().with_value("rows", judged.rows());
    if predictions.cohort.weights.weights.is_some() {
        report.put("effective_rows", judged.effective_rows());
    }
    if let Some(positive) = predictions.classes.positive_name() {
        report.put("positive", positive);
        let own = match &predictions.labelling {
            Labelling::Thresholds(all) if all.len() == 1 => Some(all[0]),
            _ => None,
        };
        request.threshold.or(own).into_iter().for_each(|threshold| report.put("threshold", threshold));
    }
    for &(figure, value) in &figures.0 {
        if figure.name == "expected_loss" {
            request.costs.values().for_each(|(name, value)| report.put(name, value));
        }
        report.put(figure.name, value);
    }
    let mut classes = Table::new().with_column("class", judged.names.iter().copied());
    for ((name, _), values) in OF_EACH_CLASS.iter().zip(by_class.finish().chunks(judged.names.len())) {
        classes
            .put(name, values.iter().map(|&value| (judged.has_labels || *name == "rows").then_some(value)));
    }
    if judged.has_labels {
        report.put_table("confusion", confusion(&judged.names, cells.finish()));
    }
    report.put_table("classes", classes);
    if let Some(refits) = &predictions.refits {
        if refits.are_folds() {
            let folds = by_fold(&judged, refits, request, job)?;
            report.put("mean_fold_auc", mean(folds.column("auc")?.iter().filter_map(Value::as_number)));
            report.put_table("folds", folds);
        }
        refits.winners().into_iter().for_each(|table| report.put_table("chosen", table));
    }
    if let Some(samples) = request.samples {
        report.put_table("intervals", intervals(&judged, &figures, request, samples, job)?);
    }
    Ok(report)
}

fn confusion(names: &[&str], cells: Vec<f64>) -> Table {
    Table::new()
        .with_column("truth", (0..cells.len()).map(|at| names[at / names.len()]))
        .with_column("label", (0..cells.len()).map(|at| names[at % names.len()]))
        .with_column("rows", cells)
        .laid_out(Layout::Square)
}

fn by_fold(judged: &Evaluation, refits: &Refits, request: &Request, job: &Job) -> Result<Table> {
    const SHOWN: [&str; 9] = [
        "auc",
        "sensitivity",
        "specificity",
        "f1",
        "expected_loss",
        "accuracy",
        "majority_accuracy",
        "balanced_accuracy",
        "macro_f1",
    ];
    let shown = || judged.listed().filter(|figure| SHOWN.contains(&figure.name));
    let mut folds = vec![Vec::new(); refits.models.len()];
    judged.cases().for_each(|case| folds[refits.lines[case.line()].refit].push(case));
    let thresholds: Vec<_> = folds
        .iter()
        .map(|cases| request.threshold.or(judged.predictions.threshold(cases[0].line())))
        .collect();

    let (cohort, mut table) = (&judged.predictions.cohort, Table::new());
    refits.put_numbers(&mut table, 0..folds.len());
    table = table.keyed();
    table.put(
        "rows",
        folds.iter().map(|cases| cases.iter().map(|case| cohort.count(case.row())).sum::<f64>()),
    );
    if thresholds.iter().any(|&threshold| threshold != Some(0.0)) {
        table.put("threshold", thresholds);
    }
    let values = job.map(folds, |cases| {
        let fold = judged.passes[0].part(cases, job)?;
        let totals = fold.totals(request.costs, |row| fold.weight(row));
        Ok(shown().map(|figure| judged.value(figure, &totals)).collect::<Vec<_>>())
    })?;
    shown().enumerate().for_each(|(at, figure)| table.put(figure.name, values.iter().map(|fold| fold[at])));
    if refits.models[0].recipe.is_some() {
        table.put("recipe", refits.models.iter().map(|model| model.recipe.as_ref()));
    }
    Ok(table)
}
