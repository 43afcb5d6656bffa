//! The report of `compare`.

use super::Metric;
use super::comparison::{Comparison, Rival};
use super::inference::{holm, normal_p};
use super::paired::Paired;
use super::verdict::{ALPHA, Basis};
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, Result};
use crate::report::{Report, Table};

/// A figure of a pair. Among many pairs, a p is adjusted.
enum Outcome {
    Plain(&'static str, fn(&Paired) -> f64),
    P(&'static str, fn(&Paired) -> f64),
}

use Outcome::{P, Plain};

const OUTCOMES: &[Outcome] = &[
    Plain("both_right", |pair| pair.agreement[0]),
    Plain("both_wrong", |pair| pair.agreement[3]),
    Plain("only_first_wrong", |pair| pair.agreement[1]),
    Plain("only_second_wrong", |pair| pair.agreement[2]),
    Plain("z", |pair| pair.errors.z()),
    P("p", |pair| normal_p(pair.errors.z())),
    P("p_exact", |pair| pair.errors.p(1.0)),
    P("sensitivity_p", |pair| pair.errors_by_class[1].p(pair.factor)),
    P("specificity_p", |pair| pair.errors_by_class[0].p(pair.factor)),
    Plain("auc_difference", |pair| pair.auc.value),
    Plain("delong_z", |pair| pair.auc.z()),
    P("delong_p", |pair| pair.auc.p()),
    Plain("loss_difference", |pair| pair.loss.value),
    Plain("loss_low", |pair| pair.loss.widened(pair.factor).interval()[0]),
    Plain("loss_high", |pair| pair.loss.widened(pair.factor).interval()[1]),
    P("loss_p", |pair| pair.loss.widened(pair.factor).p()),
    Plain("fold_t", |pair| pair.by_fold.map_or(f64::NAN, |[t, _]| t)),
    P("fold_p", Paired::fold_p),
];

pub fn compare(rivals: &Comparison, job: &Job) -> Result<Report> {
    if rivals.all.len() < 2 {
        return Err(Error::argument("`compare` needs at least two predictions")
            .try_this("to judge one, use `evaluate`"));
    }
    if let Some(difference) = rivals.difference() {
        return Err(Error::data(difference).try_this("a paired test needs the same rows, in the same order"));
    }
    let basis = Basis::of(rivals)?;
    let pairs = job
        .map(rivals.pairs(), |pair| Paired::new(pair.map(|at| &rivals.all[at]), rivals.costs, basis, job))?;
    warn(rivals, basis, &pairs, job);

    let (mut table, has_folds) = (Table::new(), pairs.iter().any(|pair| pair.by_fold.is_some()));
    let has_two_classes = rivals.all[0].evaluation.predictions.classes.positive.is_some();
    for outcome in OUTCOMES {
        let (name, values): (_, Vec<f64>) = match *outcome {
            Plain(name, of) => (name, pairs.iter().map(of).collect()),
            P(name, of) => (name, holm(pairs.iter().map(of).collect())),
        };
        let applies = match name {
            "fold_t" | "fold_p" => has_folds,
            "sensitivity_p" | "specificity_p" => has_two_classes,
            _ => true,
        };
        if applies {
            table.put(name, values.iter().copied());
        }
        if name == "p" {
            table.put("significant", values.iter().map(|p| (!p.is_nan()).then_some(*p < ALPHA)));
        }
    }
    table.put("verdict_p", holm(pairs.iter().map(|pair| basis.p(pair)).collect()));
    let first = &rivals.all[0].evaluation;
    let mut report = Report::new().with_value("rows", first.rows());
    if let Some(positive) = first.predictions.classes.positive_name() {
        report.put("positive", positive);
        rivals.costs.values().for_each(|(name, value)| report.put(name, value));
    }
    report.put_table("models", models(&rivals.all));
    if let [_] = pairs[..] {
        table.columns().for_each(|(name, cells)| report.put(name, cells[0].clone()));
    } else {
        let names = |side: usize| rivals.pairs().map(move |pair| rivals.all[pair[side]].name);
        let mut named = Table::new().with_column("first", names(0)).with_column("second", names(1)).keyed();
        table.columns().for_each(|(name, cells)| named.put(name, cells.iter().cloned()));
        report.put_table("pairs", named);
    }
    let verdict = basis.verdict(rivals, &pairs);
    Ok(report.with_value("winner", verdict.winner).with_value("verdict", verdict.sentence))
}

fn models(rivals: &[Rival]) -> Table {
    const SHOWN: [Metric; 7] = [
        Metric::Auc,
        Metric::Sensitivity,
        Metric::Specificity,
        Metric::ExpectedLoss,
        Metric::MacroF1,
        Metric::Accuracy,
        Metric::MajorityAccuracy,
    ];
    let mut table = Table::new().with_column("name", rivals.iter().map(|rival| rival.name)).keyed();
    for metric in rivals[0].evaluation.listed().filter(|metric| SHOWN.contains(metric)) {
        table.put(metric.name(), rivals.iter().map(|rival| rival.metrics.get(metric)));
    }
    table.in_full()
}

fn warn(rivals: &Comparison, basis: Basis, pairs: &[Paired], job: &Job) {
    for Rival { name, evaluation, .. } in &rivals.all {
        let name = quoted(name);
        if !evaluation.has_labels && rivals.costs.are_given() {
            job.warn(format!("{name} has no threshold, so the costs judge nothing; give one to `scores`"));
        }
        if let Some(class) = evaluation.only_class() {
            job.warn(format!(
                "every row is of the class {}, so tests of the AUC are undefined",
                quoted(class)
            ));
        }
    }
    let is_untestable = |pair: &Paired| basis != Basis::ErrorsByClass && basis.p(pair).is_nan();
    if let Some((names, _)) = rivals.pairs().zip(pairs).find(|(_, pair)| is_untestable(pair)) {
        let names = listed(names.map(|at| rivals.all[at].name));
        job.warn(format!("some class has too few rows or groups to test {names}; each needs two"));
    }
}
