//! Multiclass strategies: how the classes are divided into subproblems. Two classes are always one problem with one
//! output.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use either::Either;
use strum::{EnumString, VariantNames};

use super::MAX_CLASSES;
use crate::base::wording::{listed, quoted};
use crate::base::{Error, Job, MemoryAllowance, Result};
use crate::data::{Classes, RowInfo, TrainingSet};
use crate::syntax::options::{Kind, Settings, Spec};

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum MulticlassStrategy {
    /// A discriminant for each class, all trained together.
    #[strum(serialize = "machine")]
    Joint,
    /// Each class against the rest.
    Ovr,
    /// Each class against each earlier one, and a vote.
    Ovo,
    /// Each class but the last against the rest.
    Residual,
}

/// The option, for a learner that takes these strategies. The first is the default.
pub const fn multiclass(strategies: &'static [&'static str]) -> Spec {
    Spec::new("multiclass", Kind::Choice(strategies), "the strategy for more than two classes")
        .or(strategies[0])
}

pub const ANY_STRATEGY: Spec = multiclass(MulticlassStrategy::VARIANTS);

impl MulticlassStrategy {
    pub fn read(settings: &Settings) -> Result<Self> {
        settings.get("multiclass")
    }

    pub fn plan(self, set: &TrainingSet) -> MulticlassPlan {
        MulticlassPlan { strategy: self, classes: set.classes.count() }
    }
}

#[derive(Clone, Copy)]
pub struct MulticlassPlan {
    pub strategy: MulticlassStrategy,
    pub classes: usize,
}

/// What one output of a classifier decides: it is larger for `class` than for `opponent`, or for all the rest.
#[derive(Clone, Copy)]
pub struct BinaryTask {
    pub class: usize,
    pub opponent: Option<usize>,
}

/// Some of the training rows, on which one classifier is fitted.
pub struct Subproblem {
    /// Its place among the plan's problems.
    pub index: usize,
    pub rows: Vec<usize>,
    /// With one output, 1 for the task's class and 0 for any other. With more, the class.
    pub targets: Vec<usize>,
    pub weights: Vec<f64>,
    pub outputs: usize,
}

impl MulticlassPlan {
    /// Whether a plan that came from a file is for so many classes.
    pub fn is_valid_for(self, classes: usize) -> bool {
        self.classes == classes && classes <= MAX_CLASSES
    }

    /// Whether the outputs are votes, and not themselves scores.
    pub fn votes(self) -> bool {
        self.strategy == MulticlassStrategy::Ovo && self.classes > 2
    }

    pub fn outputs(self) -> usize {
        match self.strategy {
            _ if self.classes == 2 => 1,
            MulticlassStrategy::Joint | MulticlassStrategy::Ovr => self.classes,
            MulticlassStrategy::Ovo => self.classes * (self.classes - 1) / 2,
            MulticlassStrategy::Residual => self.classes - 1,
        }
    }

    /// The outputs of each problem.
    pub fn outputs_together(self) -> usize {
        if self.strategy == MulticlassStrategy::Joint { self.outputs() } else { 1 }
    }

    /// One for each output.
    pub fn tasks(self) -> impl Iterator<Item = BinaryTask> + Clone {
        if self.classes > 2 && self.strategy != MulticlassStrategy::Ovo {
            return Either::Left((0..self.outputs()).map(|class| BinaryTask { class, opponent: None }));
        }
        let against = move |earlier| {
            (earlier + 1..self.classes).map(move |class| BinaryTask { class, opponent: Some(earlier) })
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

    /// Solves the problems, several at once if each has `bytes_per_row` for its rows. Results are in order.
    pub fn solve<T: Send>(
        self,
        set: &TrainingSet,
        bytes_per_row: f64,
        job: &Job,
        solve: impl Fn(&Subproblem, &Job) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (tasks, members, outputs) =
            (self.tasks().collect::<Vec<_>>(), set.by_class(), self.outputs_together());
        let size = |index: usize| match tasks[index] {
            BinaryTask { class, opponent: Some(opponent) } => members[class].len() + members[opponent].len(),
            _ => set.rows(),
        };
        // The largest go first, so that no thread is left alone with one at the end.
        let mut order: Vec<usize> = (0..tasks.len() / outputs).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(size(index)));
        let solved = job.tasks(order.len(), size(order[0]) as f64 * bytes_per_row, |job, position| {
            let (index, task) = (order[position], tasks[order[position]]);
            let mut rows = match task.opponent {
                Some(opponent) => [&members[opponent][..], &members[task.class]].concat(),
                None => (0..set.rows()).collect(),
            };
            rows.sort();
            let target = |&row: &usize| match outputs {
                1 => usize::from(set.targets[row] == task.class),
                _ => set.targets[row],
            };
            let (targets, weights) =
                (rows.iter().map(target).collect(), crate::data::pick(&set.weights, &rows));
            let solution = solve(&Subproblem { index, rows, targets, weights, outputs }, job);
            let locate = |error: Error| {
                if order.len() > 1 { error.within(task.description(&set.classes)) } else { error }
            };
            Ok((index, solution.map_err(locate)?))
        });
        let mut solved = solved?;
        solved.sort_by_key(|(index, _)| *index);
        Ok(solved.into_iter().map(|(_, solution)| solution).collect())
    }
}

/// Counts the rows that the solved problems keep. One-vs-one may keep each row once for every other class.
#[derive(Default)]
pub struct TermCounter(Mutex<(usize, MemoryAllowance)>);

impl TermCounter {
    pub fn add(&self, count: usize, job: &Job) -> Result<()> {
        /// In the solution, in the model, and in the blocks that score.
        const BYTES_EACH: usize = 72;
        let (total, allowance) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *total += count;
        allowance.cover(*total * BYTES_EACH, "the rows that the discriminants keep", job)
    }
}

impl BinaryTask {
    fn description(self, classes: &Classes) -> String {
        match self.opponent {
            Some(opponent) => {
                format!("between {}", listed([opponent, self.class].map(|class| classes.target_name(class))))
            }
            None => format!("between {} and the rest", quoted(classes.target_name(self.class))),
        }
    }
}

impl Subproblem {
    /// What a splitter may know of its rows, which are numbered by their `positions` in it.
    pub fn row_info<'a>(&self, positions: &'a [usize], set: &TrainingSet) -> RowInfo<'a> {
        RowInfo {
            rows: positions,
            classes: self.targets.iter().map(|&target| Some(target as u32)).collect(),
            class_names: Cow::Owned(match self.outputs {
                1 => ["negative", "positive"].map(String::from).into(),
                _ => set.classes.target_names(),
            }),
            grouping: Some(Cow::Owned(set.grouping(self.rows.iter().copied()))),
            group_column: None,
            times: set.times.as_ref().map(|times| Cow::Owned(crate::data::pick(times, &self.rows))),
            counts: None,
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
