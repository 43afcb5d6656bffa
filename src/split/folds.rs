//! The folds of cross-validation. Each row is tested once, by a model of the other folds.

use std::collections::HashSet;

use rand_chacha::ChaCha8Rng;

use super::strata::{Strata, without};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result};
use crate::data::{RowInfo, Splits};

pub fn k_fold(info: &RowInfo, count: usize, random: &mut ChaCha8Rng, job: &Job) -> Result<Splits> {
    let strata = Strata::of(info);
    let remedy = format!("use fewer folds, or `folds={}`", if has_groups(info) { "groups" } else { "rows" });
    let fold_of = if info.grouping.is_some() {
        let groups = strata.groups();
        require_enough(groups.len(), info.unit(), count, &remedy)?;
        strata.assign_groups(groups, &vec![1.0; count], random)
    } else {
        require_enough(strata.total_rows(), info.unit(), count, &remedy)?;
        strata.assign_rows(count, random)
    };
    warn_of_small_classes(&strata, count, "folds", job);
    Ok(each_against_the_rest(info, strata.parts(&fold_of, count)))
}

pub fn leave_one_group_out(info: &RowInfo) -> Result<Splits> {
    if !has_groups(info) {
        return Err(Error::argument("`folds=groups` needs groups")
            .with_remedy("name their column with `group=` when loading"));
    }
    one_fold_for_each_group(info)
}

/// Duplicates of a row are left out with it.
pub fn leave_one_out(info: &RowInfo) -> Result<Splits> {
    if let Some(column) = info.group_column {
        return Err(Error::argument(format!("`folds=rows` would break up the groups in {}", quoted(column)))
            .with_remedy("use `folds=groups`, or load the data without `group=`"));
    }
    one_fold_for_each_group(info)
}

fn one_fold_for_each_group(info: &RowInfo) -> Result<Splits> {
    let strata = Strata::of(info);
    let (groups, mut fold_of) = (strata.groups(), strata.unassigned());
    require_enough(groups.len(), info.unit(), 2, "check `group=` and `id=`")?;
    for (fold, group) in groups.iter().enumerate() {
        group.iter().for_each(|&(row, _)| fold_of[row] = Some(fold));
    }
    Ok(each_against_the_rest(info, strata.parts(&fold_of, groups.len())))
}

/// Up to `count` folds, drawn as by [`k_fold`], but none takes a class's last row from training.
pub fn inner_k_fold(info: &RowInfo, count: usize, random: &mut ChaCha8Rng, job: &Job) -> Splits {
    let strata = Strata::of(info);
    let fold_of = match info.grouping {
        Some(_) => strata.assign_groups(strata.groups(), &vec![1.0; count], random),
        None => strata.assign_rows(count, random),
    };
    warn_of_small_classes(&strata, count, "inner folds", job);
    let in_one_fold =
        strata.rows.iter().filter(|class| class.iter().all(|&row| fold_of[row] == fold_of[class[0]]));
    let never_tested: HashSet<usize> = in_one_fold.map(|class| info.group_id(class[0])).collect();
    let mut tests = strata.parts(&fold_of, count);
    for rows in &mut tests {
        rows.dedup();
        rows.retain(|&row| !never_tested.contains(&info.group_id(row)));
    }
    tests.retain(|rows| !rows.is_empty());
    each_against_the_rest(info, tests)
}

fn each_against_the_rest(info: &RowInfo, tests: Vec<Vec<usize>>) -> Splits {
    let rows: Vec<usize> = info.with_positive_weight().collect();
    Splits::new(tests, move |test| without(&rows, test))
}

/// Whether they come from a column, and not from duplicates.
fn has_groups(info: &RowInfo) -> bool {
    info.grouping.as_ref().is_some_and(|grouping| grouping.column.is_some())
}

fn warn_of_small_classes(strata: &Strata, count: usize, folds: &str, job: &Job) {
    for rows in strata.rows.iter().filter(|rows| rows.len() < count) {
        let (class, rows) = (strata.class_of(rows), counted(rows.len(), "row"));
        job.warn(format!(
            "the class {class} has only {rows}, fewer than the {count} {folds}, so some folds test none of it"
        ));
    }
}

fn require_enough(found: usize, unit: &str, folds: usize, remedy: &str) -> Result<()> {
    if found >= folds {
        return Ok(());
    }
    Err(Error::argument(format!("{folds} folds cannot be made from {}", counted(found, unit)))
        .with_remedy(remedy))
}
