//! The report of `evaluate`.

use super::Metric;
use super::cases::EvaluatedCase;
use super::confusion::{Confusion, Counts};
use super::evaluation::Evaluation;
use super::inference::{NanMeans, mean};
use super::intervals::intervals;
use super::{Cutoff, EvaluateOptions, LabelSource, MetricInput, Predictions, Refits, warnings};
use crate::base::{Job, Result};
use crate::report::{Report, Table, TableLayout, Value};

/// A column of the table of per-class metrics.
struct ClassColumn {
    name: &'static str,
    needs: MetricInput,
    of: fn(Counts) -> f64,
}

const CLASS_COLUMNS: [ClassColumn; 4] = [
    ClassColumn { name: "rows", needs: MetricInput::Truth, of: Counts::rows },
    ClassColumn { name: "precision", needs: MetricInput::Labels, of: Counts::precision },
    ClassColumn { name: "recall", needs: MetricInput::Labels, of: Counts::recall },
    ClassColumn { name: "f1", needs: MetricInput::Labels, of: Counts::f1 },
];

pub fn evaluate(predictions: &Predictions, request: &EvaluateOptions, job: &Job) -> Result<Report> {
    report_of(&Evaluation::new(predictions, request.cutoff, &request.costs, job)?, request, job)
}

/// Of an evaluation that has the cutoff and the costs of the `request`.
pub fn report_of(evaluation: &Evaluation, request: &EvaluateOptions, job: &Job) -> Result<Report> {
    let predictions = evaluation.predictions;
    let (mut cells, mut by_class) = (NanMeans::default(), NanMeans::default());
    let metrics = evaluation.metrics_with(request.method, request.level, |totals| {
        let Confusion(own) = &totals.confusion;
        let counts = totals.confusion.all_counts();
        cells.add(own.iter().copied());
        by_class.add(CLASS_COLUMNS.iter().flat_map(|column| counts.iter().copied().map(column.of)));
    });
    warnings::warn_about_metrics(evaluation, &metrics, request, job);

    let mut report = Report::new().with_value("rows", evaluation.rows());
    if predictions.metadata.weights.weights.is_some() {
        report.put("effective_rows", evaluation.effective_rows());
    }
    if let Some(positive) = predictions.classes.positive_name() {
        report.put("positive", positive);
        let threshold = match (request.cutoff, &predictions.labelling, &evaluation.passes[..]) {
            (Cutoff::Own, LabelSource::Thresholds(all), _) if all.len() == 1 => Some(all[0]),
            (Cutoff::Top(_), _, [only]) => only.top.map(|cut| cut.score),
            _ => request.cutoff.score(),
        };
        threshold.into_iter().for_each(|threshold| report.put("threshold", threshold));
    }
    for &(metric, value) in &metrics.0 {
        if metric == Metric::ExpectedLoss {
            evaluation.costs.report(&mut report);
        }
        report.put(metric.name(), value);
    }
    let mut classes = Table::new().with_column("class", evaluation.names.iter().copied());
    for (column, values) in CLASS_COLUMNS.iter().zip(by_class.finish().chunks(evaluation.names.len())) {
        let is_defined = evaluation.has_labels || column.needs != MetricInput::Labels;
        classes.put(column.name, values.iter().map(|&value| is_defined.then_some(value)));
    }
    if evaluation.has_labels {
        report.put_table("confusion", confusion(&evaluation.names, cells.finish()));
    }
    report.put_table("classes", classes);
    if let Some(refits) = &predictions.refits {
        if refits.are_folds() {
            let folds = by_fold(evaluation, refits, request, job)?;
            let aucs = folds.column(Metric::Auc.name())?;
            report.put("mean_fold_auc", mean(aucs.iter().filter_map(Value::as_number)));
            report.put_table("folds", folds);
        }
        refits.winners().into_iter().for_each(|table| report.put_table("chosen", table));
    }
    if let Some(samples) = request.samples {
        report.put_table("intervals", intervals(evaluation, &metrics, request, samples, job)?);
    }
    Ok(report)
}

fn confusion(names: &[&str], cells: Vec<f64>) -> Table {
    Table::new()
        .with_column("truth", (0..cells.len()).map(|at| names[at / names.len()]))
        .with_column("label", (0..cells.len()).map(|at| names[at % names.len()]))
        .with_column("rows", cells)
        .with_layout(TableLayout::Square)
}

fn by_fold(evaluation: &Evaluation, refits: &Refits, request: &EvaluateOptions, job: &Job) -> Result<Table> {
    const SHOWN: [Metric; 9] = [
        Metric::Auc,
        Metric::Sensitivity,
        Metric::Specificity,
        Metric::F1,
        Metric::ExpectedLoss,
        Metric::Accuracy,
        Metric::MajorityAccuracy,
        Metric::BalancedAccuracy,
        Metric::MacroF1,
    ];
    let shown = || evaluation.listed().filter(|metric| SHOWN.contains(metric));
    let mut folds = vec![Vec::new(); refits.models.len()];
    evaluation.cases().for_each(|case| folds[refits.lines[case.line()].refit].push(case));
    let pass_of =
        |fold: usize| &evaluation.passes[refits.models[fold].fold_id.pass.min(evaluation.passes.len() - 1)];
    let threshold = |(fold, cases): (usize, &Vec<EvaluatedCase>)| {
        let given = pass_of(fold).top.map(|cut| cut.score).or(request.cutoff.score());
        given.or_else(|| evaluation.predictions.threshold(cases.first()?.line()))
    };
    let thresholds: Vec<_> = folds.iter().enumerate().map(threshold).collect();

    let (metadata, mut table) = (&evaluation.predictions.metadata, Table::new());
    refits.put_numbers(&mut table, 0..folds.len());
    table = table.keyed();
    table.put(
        "rows",
        folds.iter().map(|cases| cases.iter().map(|case| metadata.count(case.row())).sum::<f64>()),
    );
    if thresholds.iter().flatten().any(|&threshold| threshold != 0.0) {
        table.put("threshold", thresholds);
    }
    let values = job.map(folds.into_iter().enumerate(), |(fold, cases)| {
        let fold = pass_of(fold).part(cases, job)?;
        let totals = fold.totals(|row| fold.weight(row));
        Ok(shown().map(|metric| evaluation.value(metric, &totals)).collect::<Vec<_>>())
    })?;
    shown().enumerate().for_each(|(at, metric)| table.put(metric.name(), values.iter().map(|fold| fold[at])));
    if refits.models[0].recipe.is_some() {
        table.put("recipe", refits.models.iter().map(|model| model.recipe.as_ref()));
    }
    Ok(table)
}
