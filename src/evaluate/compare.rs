//! The report of `compare`.

use super::inference::{holm, normal_p};
use super::paired::{FEW_ROWS, Paired};
use super::rivals::{Rival, Rivals};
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
    Plain("z", |pair| pair.z),
    P("p", |pair| normal_p(pair.z)),
    P("p_exact", |pair| pair.p_exact),
    Plain("auc_difference", |pair| pair.auc.value),
    Plain("delong_z", |pair| pair.auc.z()),
    P("delong_p", |pair| pair.auc.p()),
    Plain("loss_difference", |pair| pair.loss.value),
    Plain("loss_low", |pair| pair.loss.interval()[0]),
    Plain("loss_high", |pair| pair.loss.interval()[1]),
    P("loss_p", |pair| pair.loss.p()),
    Plain("fold_t", |pair| pair.by_fold.map_or(f64::NAN, |[t, _]| t)),
    P("fold_p", Paired::fold_p),
];

pub fn compare(rivals: &Rivals, job: &Job) -> Result<Report> {
    if rivals.all.len() < 2 {
        return Err(Error::argument("`compare` needs at least two predictions")
            .try_this("to judge one, use `evaluate`"));
    }
    if let Some(difference) = rivals.difference() {
        return Err(Error::data(difference).try_this("a paired test needs the same rows, in the same order"));
    }
    let basis = Basis::of(rivals)?;
    let pairs =
        job.map(rivals.pairs(), |pair| Paired::new(pair.map(|at| &rivals.all[at]), rivals.costs, job))?;
    warn(rivals, &pairs, job);

    let (mut table, has_folds) = (Table::new(), pairs.iter().any(|pair| pair.by_fold.is_some()));
    for outcome in OUTCOMES {
        let (name, values): (_, Vec<f64>) = match *outcome {
            Plain(name, of) => (name, pairs.iter().map(of).collect()),
            P(name, of) => (name, holm(pairs.iter().map(of).collect())),
        };
        if has_folds || !name.starts_with("fold_") {
            table.put(name, values.iter().copied());
        }
        if name == "p" {
            table.put("significant", values.iter().map(|p| (!p.is_nan()).then_some(*p < ALPHA)));
        }
    }
    let first = &rivals.all[0].judged;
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
    Ok(report.with_value("verdict", basis.verdict(rivals, &pairs)))
}

fn models(rivals: &[Rival]) -> Table {
    const SHOWN: [&str; 7] =
        ["auc", "sensitivity", "specificity", "expected_loss", "macro_f1", "accuracy", "majority_accuracy"];
    let mut table = Table::new().with_column("name", rivals.iter().map(|rival| rival.name)).keyed();
    for figure in rivals[0].judged.listed().filter(|figure| SHOWN.contains(&figure.name)) {
        table.put(figure.name, rivals.iter().map(|rival| rival.figures.get(figure.name)));
    }
    table.in_full()
}

fn warn(rivals: &Rivals, pairs: &[Paired], job: &Job) {
    for Rival { name, judged, .. } in &rivals.all {
        let name = quoted(name);
        if !judged.has_labels {
            job.warn(format!(
                "{name} has no threshold, so tests of its errors and loss are undefined; give one to `scores`"
            ));
        }
        if !judged.predictions.has_scores() {
            job.warn(format!("{name} has labels without scores, so tests of its AUC are undefined"));
        }
        if let Some(class) = judged.only_class() {
            job.warn(format!(
                "every row is of the class {}, so tests of the AUC are undefined",
                quoted(class)
            ));
        }
        if judged.predictions.cohort.is_clustered() {
            job.warn("the tests over rows take those of a group as independent, so they may be too sure");
        }
    }
    if rivals.all.iter().any(|rival| rival.judged.predictions.refits.is_some()) {
        let by_fold = pairs.iter().any(|pair| pair.by_fold.is_some());
        let remedy = if by_fold { "; `fold_p` allows for that, and judges the recipes" } else { "" };
        job.warn(format!(
            "the tests over rows judge these fitted models, not how fits vary with the training rows{remedy}"
        ));
    }
    let those = |is_meant: fn(&Paired) -> bool| {
        let mut found = rivals.pairs().zip(pairs).filter(|(_, pair)| is_meant(pair));
        let first = listed(found.next()?.0.map(|at| rivals.all[at].name));
        Some(if found.next().is_some() { format!("{first}, among other pairs,") } else { first })
    };
    if let Some(names) = those(|pair| pair.has_few_disputes()) {
        job.warn(format!("{names} differ on fewer than {FEW_ROWS} rows, so `p` and the loss's interval are rough; `p_exact` is not"));
    }
    if let Some(names) =
        those(|pair| [pair.auc, pair.loss].iter().any(|gap| !gap.value.is_nan() && gap.z().is_nan()))
    {
        job.warn(format!(
            "{names} have a difference whose variance these rows cannot show, so its test is undefined"
        ));
    }
    if let Some(names) = those(|pair| pair.by_fold.is_some_and(|[t, _]| t.is_nan())) {
        job.warn(format!(
            "{names} have different folds, or differ alike in all of them, so `fold_p` is undefined"
        ));
    }
}
