//! Exact duplicates among the rows, and whether they arose by chance.
//!
//! A test row that duplicates a training row rewards memorisation, so duplicates stay together. But if the features
//! allow only a few distinct rows, new rows will be duplicates too, and keeping them together would test each model
//! only on rows that it could not have learnt.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::hashing::row_hash;
use super::{Data, Grouping};
use crate::base::{Job, Result};

pub enum Duplicates {
    /// There are none, or only a negligible number in the majority class.
    Absent,
    ByChance,
    Copied(Grouping),
}

/// The rows of one class.
#[derive(Clone, Default)]
struct ClassRows {
    /// The sum of their counts.
    rows: f64,
    /// The first occurrence of each distinct row, by its hash.
    first_rows: HashMap<u64, u32>,
}

impl ClassRows {
    fn mean_copies(&self) -> f64 {
        self.rows / self.first_rows.len().max(1) as f64
    }
}

impl Duplicates {
    /// Duplicates agree in every feature and in their class.
    pub fn find(data: &Data, job: &Job) -> Result<Self> {
        const CHUNK: usize = 1 << 12;
        /// Real tables often have a few duplicates in the majority class, which inflate no metric.
        const NEGLIGIBLE_MEAN_COPIES: f64 = 1.05;
        let (labels, rows) = (&data.require_labels()?.column, data.rows());
        job.check_memory(64.0 * rows as f64, "finding duplicate rows")?;
        let hashes = job.map((0..rows).step_by(CHUNK), |start| {
            Ok((start..rows.min(start + CHUNK))
                .map(|row| row_hash(data.features.row(row)))
                .collect::<Vec<_>>())
        })?;
        let mut classes = vec![ClassRows::default(); labels.levels.len()];
        let mut group_ids: Vec<u32> = (0..rows as u32).collect();
        for (row, hash) in hashes.into_iter().flatten().enumerate().filter(|&(row, _)| data.weight(row) > 0.0)
        {
            let Some(class) = labels.codes[row].map(|code| &mut classes[code as usize]) else { continue };
            class.rows += data.weights.count(row);
            group_ids[row] = *class.first_rows.entry(hash).or_insert(row as u32);
        }
        // After oversampling, the majority class is no longer the largest, but it still has the most distinct rows.
        let Some(majority) = (0..classes.len()).max_by_key(|&class| classes[class].first_rows.len()) else {
            return Ok(Self::Absent);
        };
        let is_tied = classes
            .iter()
            .filter(|class| class.first_rows.len() == classes[majority].first_rows.len())
            .count()
            > 1;
        if classes[majority].mean_copies() < NEGLIGIBLE_MEAN_COPIES && !is_tied {
            let majority_members = (0..rows).filter(|&row| labels.codes[row] == Some(majority as u32));
            majority_members.for_each(|row| group_ids[row] = row as u32);
        }
        let are_all_distinct = group_ids.iter().copied().eq(0..rows as u32);
        Ok(if are_all_distinct && data.weights.counts.is_none() {
            Self::Absent
        } else if is_saturated(&classes, majority) || are_expected_by_chance(data, &classes, majority) {
            Self::ByChance
        } else if are_all_distinct {
            Self::Absent
        } else {
            Self::Copied(Grouping { column: None, group_ids, id_bound: rows })
        })
    }
}

/// Whether the majority class has many copies of each row, and either there are few distinct rows or most of those of
/// the other classes occur in it too.
fn is_saturated(classes: &[ClassRows], majority: usize) -> bool {
    const MANY_COPIES: f64 = 5.0;
    const FEW_ROWS: usize = 20;
    let majority_rows = &classes[majority];
    let others = || {
        (0..classes.len())
            .filter(|&class| class != majority)
            .flat_map(|class| classes[class].first_rows.keys())
    };
    let shared = others().filter(|hash| majority_rows.first_rows.contains_key(hash)).count();
    let distinct = majority_rows.first_rows.len() + others().count() - shared;
    majority_rows.mean_copies() >= MANY_COPIES && (distinct <= FEW_ROWS || 2 * shared > others().count())
}

/// If the columns were independent, a row would have λ = n·∏Σp² duplicates by chance, where p runs over the
/// proportions of a column's values. This tests that λ is sizeable, and that no class has far more duplicates than
/// that.
fn are_expected_by_chance(data: &Data, classes: &[ClassRows], majority: usize) -> bool {
    const MIN_EXPECTED: f64 = 0.5;
    const MAX_EXCESS_RATIO: f64 = 5.0;
    let first_rows: HashSet<usize> =
        classes.iter().flat_map(|class| class.first_rows.values()).map(|&row| row as usize).collect();
    let (columns, distinct) = (data.features.matrix().columns(), first_rows.len());
    let mut expected = classes[majority].rows;
    for column in 0..data.features() {
        let mut sizes = HashMap::<u64, usize>::new();
        for (_, value) in
            columns.stored(column).filter(|(row, value)| *value != 0.0 && first_rows.contains(row))
        {
            *sizes.entry(value.to_bits()).or_default() += 1;
        }
        let zeros = distinct - sizes.values().sum::<usize>();
        // Only pairs of different rows count, so that a column whose values all differ gives 0.
        let agreeing: u128 = sizes
            .into_values()
            .chain([zeros])
            .map(|size| size as u128 * size.saturating_sub(1) as u128)
            .sum();
        expected *= agreeing as f64 / (distinct as f64 * (distinct as f64 - 1.0)).max(1.0);
        if expected < MIN_EXPECTED {
            return false;
        }
    }
    classes.iter().all(|class| class.mean_copies() <= 1.0 + MAX_EXCESS_RATIO * expected)
}
