//! The report of `compare`.

use super::Metric;
use super::comparison::{Comparison, NamedEvaluation};
use super::deciding_metric::DecidingMetric;
use super::inference::{holm, normal_p};
use super::paired::PairedTests;
use super::verdict::ALPHA;
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::report::{Report, Table};

pub fn compare(comparison: &Comparison, job: &Job) -> Result<Report> {
    if comparison.models.len() < 2 {
        return Err(Error::argument("`compare` needs at least two predictions")
            .with_remedy("for a single one, use `evaluate`"));
    }
    if let Some(difference) = comparison.difference() {
        return Err(
            Error::data(difference).with_remedy("a paired test needs the same rows, in the same order")
        );
    }
    let deciding = DecidingMetric::of(comparison)?;
    let pairs = job.map(comparison.pairs(), |pair| {
        PairedTests::new(pair.map(|at| &comparison.models[at]), deciding, job)
    })?;
    warn(comparison, deciding, &pairs, job);

    let first = &comparison.models[0].evaluation;
    let table = test_table(&pairs, deciding, first.predictions.classes.positive.is_some());
    let mut report = Report::new().with_value("rows", first.rows());
    if let Some(positive) = first.predictions.classes.positive_name() {
        report.put("positive", positive);
    }
    if first.listed().any(|metric| metric == Metric::ExpectedLoss) {
        first.costs.report(&mut report);
    }
    report.put_table("models", model_table(&comparison.models));
    if let [_] = pairs[..] {
        table.columns().for_each(|(name, cells)| report.put(name, cells[0].clone()));
    } else {
        let names = |side: usize| comparison.pairs().map(move |pair| comparison.models[pair[side]].name);
        let mut named = Table::new().with_column("first", names(0)).with_column("second", names(1)).keyed();
        table.columns().for_each(|(name, cells)| named.put(name, cells.iter().cloned()));
        report.put_table("pairs", named);
    }
    let verdict = deciding.verdict(comparison, &pairs);
    Ok(report.with_value("winner", verdict.winner).with_value("verdict", verdict.sentence))
}

/// The tests, with a row for each pair. Each column of p-values is Holm-adjusted for the number of pairs.
fn test_table(pairs: &[PairedTests], deciding: DecidingMetric, has_two_classes: bool) -> Table {
    let values = |of: fn(&PairedTests) -> f64| pairs.iter().map(of);
    let adjusted = |p: &dyn Fn(&PairedTests) -> f64| holm(pairs.iter().map(p).collect());
    let mcnemar_p = adjusted(&|pair| normal_p(pair.errors.z()));

    let mut table = Table::new();
    table.put("both_right", values(|pair| pair.agreement.both_right));
    table.put("both_wrong", values(|pair| pair.agreement.both_wrong));
    table.put("only_first_wrong", values(|pair| pair.agreement.only_first_wrong));
    table.put("only_second_wrong", values(|pair| pair.agreement.only_second_wrong));
    table.put("z", values(|pair| pair.errors.z()));
    table.put("p", mcnemar_p.iter().copied());
    table.put("significant", mcnemar_p.iter().map(|p| (!p.is_nan()).then_some(*p < ALPHA)));
    table.put("p_exact", adjusted(&|pair| pair.errors.p(1.0)));
    if has_two_classes {
        table.put("sensitivity_p", adjusted(&|pair| pair.errors_by_class[1].p(pair.factor)));
        table.put("specificity_p", adjusted(&|pair| pair.errors_by_class[0].p(pair.factor)));
    }
    table.put("auc_difference", values(|pair| pair.auc.value));
    table.put("delong_z", values(|pair| pair.auc.z()));
    table.put("delong_p", adjusted(&|pair| pair.auc.p()));
    table.put("loss_difference", values(|pair| pair.loss.value));
    table.put("loss_low", values(|pair| pair.loss.inflated(pair.factor).interval()[0]));
    table.put("loss_high", values(|pair| pair.loss.inflated(pair.factor).interval()[1]));
    table.put("loss_p", adjusted(&|pair| pair.loss.inflated(pair.factor).p()));
    if pairs.iter().any(|pair| pair.by_fold.is_some()) {
        table.put("fold_t", values(|pair| pair.by_fold.map_or(f64::NAN, |test| test.t)));
        table.put("fold_p", adjusted(&PairedTests::fold_p));
    }
    table.with_column("verdict_p", adjusted(&|pair| deciding.p(pair)))
}

fn model_table(models: &[NamedEvaluation]) -> Table {
    const SHOWN: [Metric; 7] = [
        Metric::Auc,
        Metric::Sensitivity,
        Metric::Specificity,
        Metric::ExpectedLoss,
        Metric::MacroF1,
        Metric::Accuracy,
        Metric::MajorityAccuracy,
    ];
    let mut table = Table::new().with_column("name", models.iter().map(|model| model.name)).keyed();
    for metric in models[0].evaluation.listed().filter(|metric| SHOWN.contains(metric)) {
        table.put(metric.name(), models.iter().map(|model| model.metrics.get(metric)));
    }
    table.in_full()
}

fn warn(comparison: &Comparison, deciding: DecidingMetric, pairs: &[PairedTests], job: &Job) {
    for NamedEvaluation { name, evaluation, .. } in &comparison.models {
        let name = quoted(name);
        if !evaluation.has_labels && comparison.costs.are_given() {
            job.warn(format!("{name} has no threshold, so the costs are not used; give one to `scores`"));
        }
        if let Some(class) = evaluation.only_class() {
            job.warn(format!(
                "every row is of the class {}, so tests of the AUC are undefined",
                quoted(class)
            ));
        }
    }
    let is_untestable =
        |pair: &PairedTests| deciding != DecidingMetric::ErrorsByClass && deciding.p(pair).is_nan();
    if let Some((names, _)) = comparison.pairs().zip(pairs).find(|(_, pair)| is_untestable(pair)) {
        let names = listed(names.map(|at| comparison.models[at].name));
        job.warn(format!("some class has too few rows or groups to test {names}; each needs two"));
    }
}
