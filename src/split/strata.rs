//! Assigning rows to parts so that each part has its proportion of every class, and no group is divided.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::base::wording::quoted;
use crate::data::RowInfo;

/// By a row's number: its part, if it has been given one.
pub type PartOfRow = Vec<Option<usize>>;

/// The (row, stratum) pairs of one group.
type Group = Vec<(usize, usize)>;

/// The distinct rows of positive weight, by class.
pub struct Strata<'a> {
    info: &'a RowInfo<'a>,
    /// In order of their first row, so that neither names nor `positive=` change a draw.
    pub rows: Vec<Vec<usize>>,
}

impl<'a> Strata<'a> {
    pub fn of(info: &'a RowInfo<'a>) -> Self {
        let mut rows = vec![Vec::new(); info.class_names.len()];
        for row in info.rows.chunk_by(usize::eq).map(|copies| copies[0]) {
            info.classes[row].inspect(|&class| rows[class as usize].push(row));
        }
        rows.retain(|rows| !rows.is_empty());
        rows.sort_by_key(|rows| rows[0]);
        Self { info, rows }
    }

    pub fn total_rows(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// The class of one stratum's `rows`, in quotes.
    pub fn class_of(&self, rows: &[usize]) -> String {
        quoted(&self.info.class_names[self.info.classes[rows[0]].unwrap_or_default() as usize])
    }

    pub fn unassigned(&self) -> PartOfRow {
        vec![None; self.info.classes.len()]
    }

    pub fn shuffled(&self, random: &mut ChaCha8Rng) -> Vec<Vec<usize>> {
        let mut strata = self.rows.clone();
        strata.iter_mut().for_each(|rows| rows.shuffle(random));
        strata
    }

    /// Without a grouping, each row is a group of its own.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups = BTreeMap::<_, Group>::new();
        for (stratum, rows) in self.rows.iter().enumerate() {
            rows.iter()
                .for_each(|&row| groups.entry(self.info.group_id(row)).or_default().push((row, stratum)));
        }
        groups.into_values().collect()
    }

    /// Gives each class's rows to the parts in turn.
    pub fn assign_rows(&self, parts: usize, random: &mut ChaCha8Rng) -> PartOfRow {
        let mut part_of = self.unassigned();
        for (at, row) in self.shuffled(random).into_iter().flatten().enumerate() {
            part_of[row] = Some(at % parts);
        }
        part_of
    }

    /// Gives each group, roughly the largest first, to the part that is furthest short of its fraction of the group's
    /// classes.
    pub fn assign_groups(
        &self,
        mut groups: Vec<Group>,
        fractions: &[f64],
        random: &mut ChaCha8Rng,
    ) -> PartOfRow {
        let (strata, mut part_of) = (&self.rows, self.unassigned());
        let portions = |group: &[(usize, usize)]| -> Vec<(usize, f64)> {
            let runs = group.chunk_by(|a, b| a.1 == b.1);
            runs.map(|run| (run[0].1, run.len() as f64 / strata[run[0].1].len() as f64)).collect()
        };
        groups.shuffle(random);
        groups.sort_by_cached_key(|group| {
            -portions(group).iter().map(|(_, portion)| portion).sum::<f64>().log2() as i32
        });
        let (mut held, mut sizes) =
            (vec![vec![0.0; strata.len()]; fractions.len()], vec![0; fractions.len()]);
        for group in groups {
            let portions = portions(&group);
            let excess = |part: usize| {
                portions
                    .iter()
                    .map(|&(stratum, portion)| portion * (held[part][stratum] + portion / 2.0))
                    .sum::<f64>()
                    / fractions[part]
            };
            let best = (0..fractions.len())
                .min_by(|&a, &b| excess(a).total_cmp(&excess(b)).then(sizes[a].cmp(&sizes[b])));
            let part = best.unwrap_or_default();
            portions.iter().for_each(|&(stratum, portion)| held[part][stratum] += portion);
            sizes[part] += group.len();
            group.iter().for_each(|&(row, _)| part_of[row] = Some(part));
        }
        part_of
    }

    /// The rows of each of `count` parts. A row of weight 0 follows its group, or else goes to the first part.
    pub fn parts(&self, part_of: &PartOfRow, count: usize) -> Vec<Vec<usize>> {
        let info = self.info;
        let of_group = info.grouping.as_ref().map(|grouping| {
            let mut of_group = vec![None; grouping.id_bound];
            info.with_positive_weight().for_each(|row| of_group[info.group_id(row)] = part_of[row]);
            of_group
        });
        let (of_group, mut parts) = (of_group.as_ref().unwrap_or(part_of), vec![Vec::new(); count]);
        info.rows.iter().for_each(|&row| parts[of_group[info.group_id(row)].unwrap_or_default()].push(row));
        parts
    }
}

/// Those of `rows` that are not among the `test` rows. Both ascend.
pub fn without(rows: &[usize], test: &[usize]) -> Vec<usize> {
    let mut rest = test;
    let is_kept = |row: &usize| {
        rest = &rest[rest.iter().take_while(|&other| other < row).count()..];
        rest.first() != Some(row)
    };
    rows.iter().copied().filter(is_kept).collect()
}
