//! Dividing rows for validation: stratified, with groups kept together. The result depends only on
//! the seed, the labels and the grouping. Rows of weight 0 take no part in the draw.

use std::collections::{BTreeMap, HashSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Data, Grouping};
use crate::base::wording::{counted, quoted};
use crate::base::{Error, Job, Result, Stream};

#[derive(Clone, Copy)]
pub enum Scheme {
    Stratified(usize),
    EachGroup,
    EachRow,
}

/// The part, counting from 0, that each row is in. No part is without a row that counts.
pub struct Parts {
    pub count: usize,
    pub of_row: Vec<usize>,
}

impl Parts {
    /// The rows of each part.
    pub fn all(&self) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.count];
        self.of_row.iter().enumerate().for_each(|(row, &part)| all[part].push(row));
        all
    }
}

/// Each `repeat`, counting from 0, is drawn afresh.
pub fn folds(data: &Data, scheme: Scheme, repeat: usize, job: &Job) -> Result<Parts> {
    let strata = strata(data, 0..data.rows())?;
    let mut random = job.random(Stream::Folds(repeat));
    let mut of_row = vec![None; data.rows()];
    let has_groups = data.grouping.as_ref().is_some_and(|grouping| grouping.column.is_some());
    let count = match (scheme, &data.groups) {
        (Scheme::EachGroup, _) if !has_groups => {
            return Err(Error::argument("`folds=groups` needs groups")
                .try_this("name their column with `group=` when loading"));
        }
        (Scheme::EachRow, Some(groups)) => {
            return Err(Error::argument(format!(
                "`folds=rows` would break up the groups in {}",
                quoted(&groups.name)
            ))
            .try_this("use `folds=groups`, or load the data without `group=`"));
        }
        (Scheme::EachGroup | Scheme::EachRow, _) if data.grouping.is_some() => {
            let groups = families(data, &strata);
            require_enough(groups.len(), noun(data), 2, "check `group=` and `id=`")?;
            for (fold, group) in groups.iter().enumerate() {
                group.iter().for_each(|&(row, _)| of_row[row] = Some(fold));
            }
            groups.len()
        }
        (Scheme::EachGroup | Scheme::EachRow, _) => {
            let rows = (0..data.rows()).filter(|&row| data.weight(row) > 0.0);
            rows.enumerate().map(|(fold, row)| of_row[row] = Some(fold)).count()
        }
        (Scheme::Stratified(count), _) if data.grouping.is_some() => {
            let groups = families(data, &strata);
            let remedy =
                format!("use fewer folds, or `folds={}`", if has_groups { "groups" } else { "rows" });
            require_enough(groups.len(), noun(data), count, &remedy)?;
            deal_groups(groups, &strata, &vec![1.0; count], &mut random, &mut of_row);
            count
        }
        (Scheme::Stratified(count), _) => {
            require_enough(
                strata.iter().map(Vec::len).sum(),
                "row",
                count,
                "use fewer folds, or `folds=rows`",
            )?;
            deal_rows(&strata, count, &mut random, &mut of_row);
            count
        }
    };
    if let Scheme::Stratified(count) = scheme {
        warn_of_small_classes(data, &strata, count, "folds", job);
    }
    Ok(complete(data, of_row, count))
}

/// The rows that each of up to `count` folds holds out of `rows`, in order. They are drawn as [`folds`] draws
/// them, but no fold takes a class's last row from training.
pub fn inner_folds(data: &Data, rows: &[usize], count: usize, job: &Job) -> Result<Vec<Vec<usize>>> {
    let mut rows = rows.to_vec();
    rows.dedup();
    let strata = strata(data, rows.iter().copied())?;
    let (mut random, mut of_row) = (job.random(Stream::Folds(0)), vec![None; data.rows()]);
    if data.grouping.is_some() {
        deal_groups(families(data, &strata), &strata, &vec![1.0; count], &mut random, &mut of_row);
    } else {
        deal_rows(&strata, count, &mut random, &mut of_row);
    }
    warn_of_small_classes(data, &strata, count, "inner folds", job);
    let in_one_fold = strata.iter().filter(|class| class.iter().all(|&row| of_row[row] == of_row[class[0]]));
    let never_held: HashSet<usize> = in_one_fold.map(|class| data.group_id(class[0])).collect();
    let mut held = vec![Vec::new(); count];
    for row in rows.into_iter().filter(|&row| !never_held.contains(&data.group_id(row))) {
        held[of_row[row].unwrap_or_default()].push(row);
    }
    held.retain(|rows| !rows.is_empty());
    Ok(held)
}

/// Those of `rows` that are not among the `held`. Both ascend.
pub fn without(rows: &[usize], held: &[usize]) -> Vec<usize> {
    rows.iter().copied().filter(|row| held.binary_search(row).is_err()).collect()
}

/// The rows of one round of the bootstrap, ascending and with repeats. Each [family](Data::group_id) is drawn whole,
/// from among those with the same rarest class, so that no round lacks a rare class.
pub fn bootstrap_sample(data: &Data, round: usize, job: &Job) -> Result<Vec<usize>> {
    let strata = strata(data, 0..data.rows())?;
    let mut urns = vec![Vec::new(); strata.len()];
    for family in families(data, &strata) {
        let rarest = family.iter().map(|&(_, stratum)| stratum).min_by_key(|&stratum| strata[stratum].len());
        urns[rarest.unwrap_or_default()].push(family);
    }
    let (mut random, mut rows) = (job.random(Stream::Round(round)), Vec::new());
    for urn in &urns {
        for _ in 0..urn.len() {
            rows.extend(urn[random.random_range(0..urn.len())].iter().map(|&(row, _)| row));
        }
    }
    rows.sort_unstable();
    Ok(rows)
}

fn warn_of_small_classes(data: &Data, strata: &[Vec<usize>], count: usize, folds: &str, job: &Job) {
    for rows in strata.iter().filter(|rows| rows.len() < count) {
        let (class, rows) = (class_of(data, rows[0]), counted(rows.len(), "row"));
        job.warn(format!(
            "the class {class} has only {rows}, fewer than the {count} {folds}, so some folds test none of it"
        ));
    }
}

/// What is dealt to the parts, as messages call it.
pub fn noun(data: &Data) -> &'static str {
    data.grouping.as_ref().map_or("row", Grouping::noun)
}

fn class_of(data: &Data, row: usize) -> String {
    quoted(data.labels.as_ref().and_then(|labels| labels.column.text(row)).unwrap_or_default())
}

/// Part 0 is for training and part 1, about `test_share` of the rows, for testing.
pub fn split(data: &Data, test_share: f64, job: &Job) -> Result<Parts> {
    let strata = strata(data, 0..data.rows())?;
    let mut random = job.random(Stream::Split);
    let mut of_row = vec![None; data.rows()];
    if data.grouping.is_some() {
        deal_groups(
            families(data, &strata),
            &strata,
            &[1.0 - test_share, test_share],
            &mut random,
            &mut of_row,
        );
    } else {
        for (rows, tested) in shuffled(&strata, &mut random).iter().zip(test_quotas(&strata, test_share)) {
            rows.iter().enumerate().for_each(|(turn, &row)| of_row[row] = Some(usize::from(turn < tested)));
        }
    }
    for (part, name) in ["training", "test"].into_iter().enumerate() {
        if !of_row.contains(&Some(part)) {
            return Err(Error::data(format!("with `test={test_share}` the {name} part would be empty"))
                .try_this("use a share nearer 0.5, or more data"));
        }
        for rows in strata.iter().filter(|rows| rows.iter().all(|&row| of_row[row] != Some(part))) {
            job.warn(format!("the {name} part has no row of the class {}", class_of(data, rows[0])));
        }
    }
    Ok(complete(data, of_row, 2))
}

/// The rows that count, by class; in order of their first row, so that neither names nor `positive=` change a draw.
fn strata(data: &Data, rows: impl Iterator<Item = usize>) -> Result<Vec<Vec<usize>>> {
    let labels = data.require_labels()?;
    let mut strata = vec![Vec::new(); labels.column.levels.len()];
    for row in rows.filter(|&row| data.weight(row) > 0.0) {
        strata[labels.require(row)?].push(row);
    }
    strata.retain(|rows| !rows.is_empty());
    strata.sort_by_key(|rows| rows[0]);
    Ok(strata)
}

fn shuffled(strata: &[Vec<usize>], random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
    let mut strata = strata.to_vec();
    strata.iter_mut().for_each(|rows| rows.shuffle(random));
    strata
}

/// Deals each class's rows to the parts in turn.
fn deal_rows(strata: &[Vec<usize>], parts: usize, random: &mut ChaCha8Rng, of_row: &mut [Option<usize>]) {
    shuffled(strata, random)
        .concat()
        .iter()
        .enumerate()
        .for_each(|(turn, &row)| of_row[row] = Some(turn % parts));
}

/// Each class's share, rounded by largest remainder so that the total is right. Training keeps a row of each.
fn test_quotas(strata: &[Vec<usize>], share: f64) -> Vec<usize> {
    let exact: Vec<f64> = strata.iter().map(|rows| rows.len() as f64 * share).collect();
    let mut quotas: Vec<usize> = exact.iter().map(|&rows| rows as usize).collect();
    let total = (strata.iter().map(Vec::len).sum::<usize>() as f64 * share).round() as usize;
    let mut order: Vec<usize> =
        (0..strata.len()).filter(|&class| quotas[class] + 1 < strata[class].len()).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    order.into_iter().take(total.saturating_sub(quotas.iter().sum())).for_each(|class| quotas[class] += 1);
    quotas
}

/// The (row, stratum) pairs of each [family](Data::group_id) that has any.
fn families(data: &Data, strata: &[Vec<usize>]) -> Vec<Vec<(usize, usize)>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (stratum, rows) in strata.iter().enumerate() {
        rows.iter().for_each(|&row| families.entry(data.group_id(row)).or_default().push((row, stratum)));
    }
    families.into_values().collect()
}

/// Gives each group, roughly the weightiest first, to the part that is furthest short of its share of
/// the group's classes.
fn deal_groups(
    mut groups: Vec<Vec<(usize, usize)>>,
    strata: &[Vec<usize>],
    shares: &[f64],
    random: &mut ChaCha8Rng,
    of_row: &mut [Option<usize>],
) {
    let portions = |group: &[(usize, usize)]| -> Vec<(usize, f64)> {
        let runs = group.chunk_by(|a, b| a.1 == b.1);
        runs.map(|run| (run[0].1, run.len() as f64 / strata[run[0].1].len() as f64)).collect()
    };
    groups.shuffle(random);
    groups.sort_by_cached_key(|group| {
        -portions(group).iter().map(|(_, portion)| portion).sum::<f64>().log2() as i32
    });
    let (mut held, mut sizes) = (vec![vec![0.0; strata.len()]; shares.len()], vec![0; shares.len()]);
    for group in groups {
        let portions = portions(&group);
        let excess = |part: usize| {
            portions
                .iter()
                .map(|&(stratum, portion)| portion * (held[part][stratum] + portion / 2.0))
                .sum::<f64>()
                / shares[part]
        };
        let best =
            (0..shares.len()).min_by(|&a, &b| excess(a).total_cmp(&excess(b)).then(sizes[a].cmp(&sizes[b])));
        let part = best.unwrap_or_default();
        portions.iter().for_each(|&(stratum, portion)| held[part][stratum] += portion);
        sizes[part] += group.len();
        group.iter().for_each(|&(row, _)| of_row[row] = Some(part));
    }
}

fn require_enough(found: usize, noun: &str, folds: usize, remedy: &str) -> Result<()> {
    if found >= folds {
        return Ok(());
    }
    Err(Error::argument(format!("{folds} folds cannot be made from {}", counted(found, noun)))
        .try_this(remedy))
}

/// Rows of weight 0 follow their group, or else go to the first part.
fn complete(data: &Data, mut of_row: Vec<Option<usize>>, count: usize) -> Parts {
    if let Some(grouping) = &data.grouping {
        let (group, mut of_group) = (|row| data.group_id(row), vec![None; grouping.bound]);
        (0..data.rows()).for_each(|row| of_group[group(row)] = of_group[group(row)].or(of_row[row]));
        of_row = (0..data.rows()).map(|row| of_group[group(row)]).collect();
    }
    Parts { count, of_row: of_row.into_iter().map(Option::unwrap_or_default).collect() }
}
