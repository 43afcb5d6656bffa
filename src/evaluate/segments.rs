//! The main metrics in each level of a column.

use super::cases::EvaluatedCase;
use super::evaluation::Evaluation;
use super::pass::TestPass;
use super::proportions::{BinomialTrial, Estimate};
use super::{EvaluateOptions, Metric};
use crate::base::wording::quoted;
use crate::base::{Error, Job, Result};
use crate::data::cells::civil;
use crate::data::{Categorical, ColumnType, DataColumn, LevelEncoder};
use crate::report::Table;

const MAX_SEGMENTS: usize = 1000;

/// The table `by`, for the column of this `name`.
pub fn by_segment(
    evaluation: &Evaluation,
    name: &str,
    request: &EvaluateOptions,
    job: &Job,
) -> Result<Table> {
    let metadata = &evaluation.predictions.metadata;
    let levels = match [&metadata.truth, &metadata.ids].into_iter().flatten().find(|own| own.name == name) {
        Some(own) => own.clone(),
        None => levels_of(&metadata.columns_for(name)?.column(name)?, metadata.rows),
    };
    // Rows without a value come last.
    let segment = |case: &EvaluatedCase| levels.codes[case.row()].map_or(usize::MAX, |code| code as usize);
    let mut present: Vec<usize> = evaluation.cases().map(|case| segment(&case)).collect();
    present.sort_unstable();
    present.dedup();
    if present.len() > MAX_SEGMENTS {
        let (name, count) = (quoted(name), present.len());
        return Err(Error::limit(format!("`by` takes up to {MAX_SEGMENTS} values, and {name} has {count}"))
            .with_remedy("name a category or a date"));
    }
    let mut cases = vec![vec![Vec::new(); evaluation.passes.len()]; present.len()];
    for (at, pass) in evaluation.passes.iter().enumerate() {
        for case in &pass.cases {
            cases[present.partition_point(|&own| own < segment(case))][at].push(*case);
        }
    }
    let lines = job.map(cases, |cases| Ok(metrics_of(&evaluation.part(cases, job)?, request)))?;
    let mut table =
        Table::new().with_column("level", present.iter().map(|&code| levels.levels.get(code))).keyed();
    for (at, (name, _)) in lines[0].iter().enumerate() {
        table.put(name, lines.iter().map(|line| line[at].1));
    }
    Ok(table.in_full())
}

/// A date's level is its month.
fn levels_of(column: &DataColumn, rows: usize) -> Categorical {
    if column.column_type != ColumnType::Date {
        return column.to_categorical(rows);
    }
    let mut months = LevelEncoder::default();
    for date in
        (0..rows).map(|row| Some(column.value(row)).filter(|seconds| !seconds.is_nan()).and_then(civil))
    {
        months.push(date.map(|date| format!("{:04}-{:02}", date.year(), date.month())).as_deref());
    }
    months.finish(column.name)
}

fn metrics_of(segment: &Evaluation, request: &EvaluateOptions) -> Vec<(String, f64)> {
    let metrics = segment.metrics_with(request.method, request.level, |_| {});
    // `of` gives a case's share in the denominator, and its success.
    let rate = |metric: Metric, of: &dyn Fn(&TestPass, EvaluatedCase) -> [f64; 2]| {
        let cases = segment.passes.iter().flat_map(|pass| pass.cases.iter().map(move |&case| (pass, case)));
        let trials = cases.map(|(pass, case)| {
            let [share, success] = of(pass, case);
            BinomialTrial { row: case.row(), share, success }
        });
        let factor = if metric == Metric::Prevalence { 1.0 } else { segment.variance_factor() };
        (
            metric,
            segment.proportion_widened_by(factor, trials.filter(|trial| trial.share > 0.0), request.level),
        )
    };
    let mut line = vec![("rows".into(), segment.rows())];
    if segment.predictions.has_scores() {
        let [value, low, high] = [Metric::Auc, Metric::AucLow, Metric::AucHigh].map(|own| metrics.get(own));
        line.extend(Estimate { value, low, high }.named(Metric::Auc.name()));
    }
    let mut rates = Vec::new();
    if let Some(positive) = segment.predictions.classes.positive {
        let truth = |case: EvaluatedCase| f64::from(case.truth() == positive);
        if segment.has_labels {
            rates.push(rate(Metric::Recall, &|pass, case| [truth(case), pass.flagged(case)]));
            rates.push(rate(Metric::Precision, &|pass, case| [pass.flagged(case), truth(case)]));
            rates.push(rate(Metric::Fpr, &|pass, case| [1.0 - truth(case), pass.flagged(case)]));
        }
        rates.push(rate(Metric::Prevalence, &|_, case| [1.0, truth(case)]));
    } else if segment.has_labels {
        rates.push(rate(Metric::Accuracy, &|_, case| [1.0, f64::from(!case.is_wrong())]));
    }
    line.extend(rates.into_iter().flat_map(|(metric, estimate)| estimate.named(metric.name())));
    let shows_loss = segment.has_labels && segment.costs.stated.are_given();
    let is_shown = |metric: &Metric| match metric {
        Metric::MeanProbability => true,
        Metric::ExpectedLoss | Metric::BaselineLoss => shows_loss,
        _ => false,
    };
    line.extend(segment.listed().filter(is_shown).map(|metric| (metric.name().into(), metrics.get(metric))));
    line
}
