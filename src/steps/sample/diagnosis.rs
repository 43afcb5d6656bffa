//! Types of example (Napierała and Stefanowski, 2016): how a class lies among the others says more about
//! what will help it than how rare it is.

use super::neighborhood::Neighborhood;
use crate::base::wording::{percent, quoted};
use crate::base::{Job, Result};
use crate::data::{Data, TrainingSet};
use crate::report::{Report, Table};
use crate::split::default_splitter;
use crate::steps::transform::Transformer;
use crate::steps::transform::impute::Impute;
use crate::steps::transform::standardize::Standardize;
use crate::steps::wide_columns;

/// Each type, and the proportion of own-class neighbours that it must exceed, in tenths. Of five neighbours that is
/// 4–5, 2–3, 1 and 0.
const TYPES: [(&str, Option<usize>); 4] =
    [("safe", Some(7)), ("borderline", Some(3)), ("rare", Some(1)), ("outlier", None)];

pub struct ExampleTypes {
    pub k: usize,
    pub impute: bool,
    pub standardize: bool,
}

impl ExampleTypes {
    /// Adds each row's type, their counts, and what those suggest.
    pub fn report(&self, data: &Data, report: &mut Report, job: &Job) -> Result<()> {
        let mut set = TrainingSet::gather(data, 0..data.rows(), default_splitter(), job)?;
        set.features.require_no_text_or_dates("describe").map_err(|error| {
            error.with_remedy("leave out `k=`, or load the data with that column in `ignore=`")
        })?;
        if self.impute {
            Impute::WITHOUT_INDICATORS.fit_and_apply(&mut set, job)?;
        }
        set.require_finite("describe", job).map_err(|error| error.with_remedy("add `impute=true`"))?;
        if self.standardize {
            Standardize { robust: false }.fit_and_apply(&mut set, job)?;
        } else {
            wide_columns::warn(&set.features.columns, &set.moments(job)?, "add `standardize=true`", job);
        }
        report_types(&set, data.rows(), self.k, report, job)
    }
}

/// The data had `rows` rows, of which those of weight 0 have no type.
fn report_types(set: &TrainingSet, rows: usize, k: usize, report: &mut Report, job: &Job) -> Result<()> {
    let neighborhood = Neighborhood::unchecked("describe", set, job)?;
    let (k, all) = (neighborhood.clamp_neighbors("k", k, job), (0..set.rows()).collect::<Vec<_>>());
    let min_count = |tenths: Option<usize>| tenths.map_or(0, |tenths| k * tenths / 10 + 1);
    let (classes, enough) = (&set.classes, min_count(TYPES[0].1));
    let (mut types, mut counts) = (vec![None; rows], vec![[0_usize; TYPES.len()]; classes.count()]);
    for (row, list) in neighborhood.lists(&all, k, enough, job)?.rows().into_iter().enumerate() {
        let own = k - neighborhood.other_class_count(row, list);
        let kind = TYPES.partition_point(|&(_, tenths)| own < min_count(tenths));
        types[set.origins[row].row()] = Some(TYPES[kind].0);
        counts[set.targets[row]][kind] += 1;
    }
    let rare = quoted(classes.target_name(set.minority));
    if counts[set.minority].iter().sum::<usize>() <= enough {
        job.warn(format!("the class {rare} has too few rows for any to be safe among {k} neighbours"));
    }
    report.put("diagnosis", advice(&rare, counts[set.minority], classes.count()));
    let mut table = Table::new().with_column("class", &classes.names);
    for (kind, (name, _)) in TYPES.iter().enumerate() {
        table.put(name, (0..classes.count()).map(|class| counts[classes.target_index(class)][kind]));
    }
    report.put_table("example_types", table);
    report.put_table("row_types", Table::new().with_column("row", 1..=rows).with_column("type", types));
    Ok(())
}

fn advice(class: &str, [safe, borderline, rare, outlier]: [usize; 4], classes: usize) -> String {
    let simpler = if classes == 2 { "`threshold` or `reweight`" } else { "`reweight`" };
    let (rows, isolated) = (safe + borderline + rare + outlier, rare + outlier);
    let percentage = |some: usize| percent(some as f64 / rows as f64);
    if 2 * isolated > rows {
        format!(
            "{} of the rows of {class} are isolated among other classes, so SMOTE will mix the classes; \
             try {simpler} first.",
            percentage(isolated)
        )
    } else if 2 * safe > rows {
        format!(
            "{} of the rows of {class} lie safely among their own, so SMOTE will seldom mix the classes, \
             but {simpler} may be enough.",
            percentage(safe)
        )
    } else {
        format!(
            "{} of the rows of {class} are on a border and {} are isolated, so the classes overlap; \
             compare `ncr` and `borderline_smote` with {simpler}.",
            percentage(borderline),
            percentage(isolated)
        )
    }
}
