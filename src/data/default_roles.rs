//! The columns that are not features unless the user says so: ids, and dates. A model would learn from them what holds
//! only for its training rows.

use super::categorical::{Categorical, level_number};
use super::cells::{ReadRules, Spellings, date_of_digits, date_of_serial};
use super::heuristics::{
    has_date_name, has_day_name, has_id_name, has_serial_number_name, is_amount_with_unit,
};
use super::raw_table::{ColumnValues, NumericCells, RawColumn};
use super::roles::ColumnRole;
use crate::base::Job;
use crate::base::wording::quoted;
use crate::syntax::options::Settings;

/// With fewer rows, values may all differ, or count up, by chance.
const MIN_ROWS: usize = 20;

pub struct DefaultRoles<'a, 'b> {
    pub columns: &'a mut [RawColumn<'b>],
    pub rows: usize,
    pub cells: &'a NumericCells<'a>,
    pub rules: &'a ReadRules,
}

/// Whether so many ids are those of people or things, which new rows will seldom share, and not of a few places.
fn are_many(values: usize, rows: usize) -> bool {
    values >= 20 || (values >= 5 && values * values > rows)
}

impl DefaultRoles<'_, '_> {
    pub fn read_dates(&mut self) {
        (0..self.columns.len()).for_each(|at| self.read_digits_as_dates(at));
    }

    pub fn assign(&mut self, settings: &Settings, job: &Job) {
        let undecided = if settings.has("features") { ColumnRole::Unlisted } else { ColumnRole::Feature };
        let (mut ids, mut groups) = (Vec::new(), Vec::new());
        for at in 0..self.columns.len() {
            if self.columns[at].role != undecided {
                continue;
            }
            if matches!(self.columns[at].cells, ColumnValues::Dates(_)) && undecided == ColumnRole::Feature {
                self.columns[at].role = ColumnRole::Date;
            } else if let Some(codes) = self.codes(at) {
                let (values, known) = (codes.levels.len(), codes.codes.iter().flatten().count());
                self.columns[at].cells = ColumnValues::Categorical(codes);
                if values == known {
                    ids.push(at);
                } else if are_many(values, known) {
                    groups.push((values, at));
                }
            }
        }
        for at in ids.iter().copied().chain(groups.iter().map(|&(_, at)| at)) {
            self.columns[at].role = ColumnRole::OtherId;
        }
        let mut features = self.columns.iter().filter(|column| column.role.is_feature()).count();
        for at in 0..self.columns.len() {
            let is_feature = self.columns[at].role == ColumnRole::Feature;
            if self.columns[at].role == undecided && !(is_feature && features == 1) && self.names_the_rows(at)
            {
                self.columns[at].cells = ColumnValues::Categorical(self.to_categorical(at));
                (self.columns[at].role, features) = (ColumnRole::OtherId, features - usize::from(is_feature));
                ids.push(at);
            }
        }
        self.choose_id_and_group(&ids, groups, job);
    }

    fn numbers(&self, at: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.rows).map(move |row| self.rules.number(self.columns[at].value(row, at, self.cells)))
    }

    fn to_categorical(&self, at: usize) -> Categorical {
        match &self.columns[at].cells {
            ColumnValues::Categorical(column) => column.clone(),
            _ => Categorical::of_numbers(self.columns[at].name, self.numbers(at)),
        }
    }

    /// The values of a column that has an id's name, and levels or whole numbers.
    fn codes(&self, at: usize) -> Option<Categorical> {
        let column = &self.columns[at];
        let are_whole = || self.numbers(at).all(|value| value.is_nan() || value.fract() == 0.0);
        let has_codes = || match column.cells {
            ColumnValues::Categorical(_) => column.problem.is_none(),
            _ => column.cells.are_numbers() && are_whole(),
        };
        (has_id_name(column.name) && has_codes())
            .then(|| self.to_categorical(at))
            .filter(|codes| !codes.levels.is_empty())
    }

    /// Numbers such as 20250131 are dates if their name says so, or if they are too many for chance. A
    /// spreadsheet's serial numbers need the name.
    fn read_digits_as_dates(&mut self, at: usize) {
        const MIN_DISTINCT: usize = 3;
        let column = &self.columns[at];
        let known = self.numbers(at).filter(|value| !value.is_nan());
        let may_be_serial = has_date_name(column.name);
        let date_of = |value| date_of_digits(value).or(date_of_serial(value).filter(|_| may_be_serial));
        if !(column.role.has_inferred_type() || column.role == ColumnRole::Time)
            || !column.cells.are_numbers()
            || !known.clone().all(|value| date_of(value).is_some())
            || known.clone().next().is_none()
        {
            return;
        }
        drop(known);
        let digits = self.to_categorical(at);
        let is_named = may_be_serial || has_day_name(column.name) || column.role == ColumnRole::Time;
        if is_named || (digits.levels.len() >= MIN_DISTINCT && !has_id_name(column.name)) {
            let dates = self.numbers(at).map(|value| date_of(value).unwrap_or(f64::NAN)).collect();
            self.columns[at].cells = ColumnValues::Dates(dates);
            self.columns[at].spellings = Some(Spellings::of(&digits, |level| level).0);
        }
    }

    /// Whether it counts the rows, or is short text that differs in each.
    fn names_the_rows(&self, at: usize) -> bool {
        let column = &self.columns[at];
        if self.rows < MIN_ROWS || column.problem.is_some() {
            return false;
        }
        if let ColumnValues::Categorical(words) = &column.cells {
            let is_measurement = |level: &&String| {
                is_amount_with_unit(level) || (level_number(level).is_some() && level.contains('.'))
            };
            return words.levels.len() == self.rows
                && 2 * words.levels.iter().filter(is_measurement).count() < self.rows;
        }
        let are_whole = || self.numbers(at).all(|value| value.fract() == 0.0);
        column.cells.are_numbers()
            && (self.counts_up(at)
                || self.is_permutation(at)
                || (has_serial_number_name(column.name)
                    && are_whole()
                    && self.to_categorical(at).levels.len() == self.rows))
    }

    /// Ages and years may be consecutive too.
    fn counts_up(&self, at: usize) -> bool {
        let first = self.numbers(at).next().unwrap_or(f64::NAN);
        first >= 100.0
            && first.fract() == 0.0
            && !(1800.0..=2100.0).contains(&first)
            && self.numbers(at).zip(0_u32..).all(|(value, row)| value == first + f64::from(row))
    }

    /// Whether it numbers the rows from 0 or from 1, in any order.
    fn is_permutation(&self, at: usize) -> bool {
        let mut seen = foldhash::HashSet::default();
        let is_new = |value: f64| {
            value.fract() == 0.0 && (0.0..=self.rows as f64).contains(&value) && seen.insert(value as usize)
        };
        self.numbers(at).all(is_new) && !(seen.contains(&0) && seen.contains(&self.rows))
    }

    /// `ids` are the columns whose values all differ, and `groups` those that repeat, with their numbers of values.
    fn choose_id_and_group(&mut self, ids: &[usize], mut groups: Vec<(usize, usize)>, job: &Job) {
        let has = |role| self.columns.iter().any(|column| column.role == role);
        let repeats = |column: &RawColumn| match (column.role, &column.cells) {
            (ColumnRole::Id, ColumnValues::Categorical(ids)) => {
                ids.codes.iter().flatten().count() > ids.levels.len()
            }
            _ => false,
        };
        let (has_id, has_groups) =
            (has(ColumnRole::Id), has(ColumnRole::Group) || self.columns.iter().any(repeats));
        if let Some(&id) = ids.first().filter(|_| !has_id) {
            self.columns[id].role = ColumnRole::Id;
        }
        groups.sort_by_key(|&(values, at)| (std::cmp::Reverse(values), at));
        for (rank, &(values, at)) in groups.iter().enumerate() {
            let (name, is_group) = (quoted(self.columns[at].name), rank == 0 && !has_groups);
            let fate = if is_group { "is the group, whose rows stay together," } else { "is an id," };
            job.warn(format!(
                "the column {name} has {values} ids that repeat, so it {fate} and not a feature; if new rows will \
                 have the same ids, and they matter, name it in `categorical=`"
            ));
            if is_group {
                self.columns[at].role = ColumnRole::Group;
            }
        }
    }
}
