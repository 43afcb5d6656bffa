//! Many classes: how they are divided into problems. Two classes are always one problem with one output.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use either::Either;
use strum::{EnumString, VariantNames};

use super::MOST_CLASSES;
use crate::base::wording::{listed, quoted};
use crate::base::{Allowance, Error, Job, Result};
use crate::data::{Classes, RowInfo, TrainingSet};
use crate::syntax::options::{Kind, Settings, Spec};

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum MulticlassStrategy {
    /// A discriminant for each class, all trained together.
    #[strum(serialize = "machine")]
    Machine,
    /// Each class against the rest.
    Ovr,
    /// Each class against each earlier one, and a vote.
    Ovo,
    /// Each class but the last against the rest.
    Residual,
}

/// The option, for a learner that takes these schemes. The first is the default.
pub const fn multiclass(schemes: &'static [&'static str]) -> Spec {
    Spec::new("multiclass", Kind::Choice(schemes), "how more than two classes are told apart").or(schemes[0])
}

pub const ANY_SCHEME: Spec = multiclass(MulticlassStrategy::VARIANTS);

impl MulticlassStrategy {
    pub fn read(settings: &Settings) -> Result<Self> {
        settings.get("multiclass")
    }

    pub fn plan(self, set: &TrainingSet) -> MulticlassPlan {
        MulticlassPlan { scheme: self, classes: set.classes.count() }
    }
}

#[derive(Clone, Copy)]
pub struct MulticlassPlan {
    pub scheme: MulticlassStrategy,
    pub classes: usize,
}

/// What one output of a classifier decides: it is larger for `class` than for `rival`, or for all the rest.
#[derive(Clone, Copy)]
pub struct BinaryTask {
    pub class: usize,
    pub rival: Option<usize>,
}

/// Some of the examples, to be learnt as one.
pub struct Problem {
    /// Its place among the plan's problems.
    pub index: usize,
    pub rows: Vec<usize>,
    /// With one output, 1 for the contest's class and 0 for any other. With more, the class.
    pub targets: Vec<usize>,
    pub weights: Vec<f64>,
    pub outputs: usize,
}

impl MulticlassPlan {
    /// Whether a plan that came from a file is for so many classes.
    pub fn fits(self, classes: usize) -> bool {
        self.classes == classes && classes <= MOST_CLASSES
    }

    /// Whether the outputs are votes, and not themselves scores.
    pub fn votes(self) -> bool {
        self.scheme == MulticlassStrategy::Ovo && self.classes > 2
    }

    pub fn outputs(self) -> usize {
        match self.scheme {
            _ if self.classes == 2 => 1,
            MulticlassStrategy::Machine | MulticlassStrategy::Ovr => self.classes,
            MulticlassStrategy::Ovo => self.classes * (self.classes - 1) / 2,
            MulticlassStrategy::Residual => self.classes - 1,
        }
    }

    /// The outputs of each problem.
    pub fn outputs_together(self) -> usize {
        if self.scheme == MulticlassStrategy::Machine { self.outputs() } else { 1 }
    }

    /// One for each output.
    pub fn contests(self) -> impl Iterator<Item = BinaryTask> + Clone {
        if self.classes > 2 && self.scheme != MulticlassStrategy::Ovo {
            return Either::Left((0..self.outputs()).map(|class| BinaryTask { class, rival: None }));
        }
        let against = move |earlier| {
            (earlier + 1..self.classes).map(move |class| BinaryTask { class, rival: Some(earlier) })
        };
        Either::Right((0..self.classes).flat_map(against))
    }

    /// The name of a report's table that has a line for each output.
    pub fn table_name(self) -> &'static str {
        if self.votes() { "pairs" } else { "discriminants" }
    }

    /// Refuses a classifier of `bytes` for each output, if that is past the memory limit.
    pub fn check_memory(self, bytes: f64, job: &Job) -> Result<()> {
        job.check_memory(
            self.outputs() as f64 * bytes,
            &format!("{} discriminants for {} classes", self.outputs(), self.classes),
        )
    }

    /// Solves the problems, several at once if each has `bytes_a_row` for its rows. Results are in order.
    pub fn solve<T: Send>(
        self,
        set: &TrainingSet,
        bytes_a_row: f64,
        job: &Job,
        solve: impl Fn(&Problem, &Job) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (contests, members, outputs) =
            (self.contests().collect::<Vec<_>>(), set.by_class(), self.outputs_together());
        let size = |index: usize| match contests[index] {
            BinaryTask { class, rival: Some(rival) } => members[class].len() + members[rival].len(),
            _ => set.rows(),
        };
        // The largest go first, so that no thread is left alone with one at the end.
        let mut order: Vec<usize> = (0..contests.len() / outputs).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(size(index)));
        let solved = job.tasks(order.len(), size(order[0]) as f64 * bytes_a_row, |job, turn| {
            let (index, contest) = (order[turn], contests[order[turn]]);
            let mut rows = match contest.rival {
                Some(rival) => [&members[rival][..], &members[contest.class]].concat(),
                None => (0..set.rows()).collect(),
            };
            rows.sort();
            let target = |&row: &usize| match outputs {
                1 => usize::from(set.targets[row] == contest.class),
                _ => set.targets[row],
            };
            let (targets, weights) =
                (rows.iter().map(target).collect(), crate::data::pick(&set.weights, &rows));
            let solution = solve(&Problem { index, rows, targets, weights, outputs }, job);
            let locate = |error: Error| {
                if order.len() > 1 { error.within(contest.place(&set.classes)) } else { error }
            };
            Ok((index, solution.map_err(locate)?))
        });
        let mut solved = solved?;
        solved.sort_by_key(|(index, _)| *index);
        Ok(solved.into_iter().map(|(_, solution)| solution).collect())
    }
}

/// Counts the rows that the solved problems keep. One against one may keep each row once for every other class.
#[derive(Default)]
pub struct Terms(Mutex<(usize, Allowance)>);

impl Terms {
    pub fn add(&self, count: usize, job: &Job) -> Result<()> {
        /// In the solution, in the model, and in the blocks that score.
        const BYTES_EACH: usize = 72;
        let (total, allowance) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *total += count;
        allowance.cover(*total * BYTES_EACH, "the rows that the discriminants keep", job)
    }
}

impl BinaryTask {
    fn place(self, classes: &Classes) -> String {
        match self.rival {
            Some(rival) => {
                format!("between {}", listed([rival, self.class].map(|class| classes.name_in_steps(class))))
            }
            None => format!("between {} and the rest", quoted(classes.name_in_steps(self.class))),
        }
    }
}

impl Problem {
    /// What a splitter may know of its rows, which are numbered by their `positions` in it.
    pub fn row_info<'a>(&self, positions: &'a [usize], set: &TrainingSet) -> RowInfo<'a> {
        RowInfo {
            rows: positions,
            classes: self.targets.iter().map(|&target| Some(target as u32)).collect(),
            class_names: Cow::Owned(match self.outputs {
                1 => ["negative", "positive"].map(String::from).into(),
                _ => set.classes.names_in_steps(),
            }),
            grouping: Some(Cow::Owned(set.grouping(self.rows.iter().copied()))),
            group_column: None,
        }
    }

    /// What each row's loss is multiplied by.
    pub fn costs(&self, c: f64) -> Vec<f64> {
        self.weights.iter().map(|weight| (c * weight).max(f64::MIN_POSITIVE)).collect()
    }

    /// −1 or 1, for a problem with one output.
    #[inline]
    pub fn sign(&self, at: usize) -> f64 {
        2.0 * self.targets[at] as f64 - 1.0
    }
}
