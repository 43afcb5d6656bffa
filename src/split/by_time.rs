//! Splits in which every test row is later than every training row. Time decides alone: a group may lie on both sides,
//! as it will in use.

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use crate::base::wording::counted;
use crate::base::{Error, Job, Result};
use crate::data::{RowInfo, Split, Splits, Splitter};

#[derive(Clone, Copy)]
pub struct TimeSplitter {
    pub scheme: TimeScheme,
    /// The length of time just before the test rows that is not trained on, as its outcomes would not be known yet.
    pub gap: f64,
}

#[derive(Clone, Copy)]
pub enum TimeScheme {
    /// One split, which tests about this fraction of the rows.
    HoldOut(f64),
    /// One split, which tests the rows from this time on.
    From(f64),
    /// One more block than this, each but the first tested on those before it.
    Folds(usize),
    InnerFolds(usize),
    EarlyStopping(f64),
}

impl Splitter for TimeSplitter {
    fn splits(&self, info: &RowInfo, _: &mut ChaCha8Rng, job: &Job) -> Result<Splits> {
        let times = info.times.as_deref().ok_or_else(|| Error::internal("the rows have no times"))?;
        let timeline = Timeline { info, times, gap: self.gap };
        match self.scheme {
            TimeScheme::HoldOut(fraction) => {
                timeline.hold_out(timeline.last_part(fraction)?, job).map(Splits::one)
            }
            TimeScheme::From(start) => timeline.hold_out(start, job).map(Splits::one),
            TimeScheme::Folds(count) => timeline.folds(count, job),
            TimeScheme::InnerFolds(count) => {
                Ok(timeline.blocks(&timeline.usable(timeline.block_starts(count))))
            }
            TimeScheme::EarlyStopping(fraction) => timeline.early_stopping(fraction).map(Splits::one),
        }
    }

    fn inner(&self, folds: usize) -> Arc<dyn Splitter> {
        Arc::new(Self { scheme: TimeScheme::InnerFolds(folds), ..*self })
    }

    fn early_stopping(&self, fraction: f64) -> Arc<dyn Splitter> {
        Arc::new(Self { scheme: TimeScheme::EarlyStopping(fraction), ..*self })
    }
}

struct Timeline<'a> {
    info: &'a RowInfo<'a>,
    times: &'a [f64],
    gap: f64,
}

impl Timeline<'_> {
    /// Each distinct time but the first, with the fraction of the rows that come before it.
    fn boundaries(&self) -> Vec<(f64, f64)> {
        let count = |row: usize| self.info.counts.map_or(1.0, |counts| counts[row]);
        let mut rows: Vec<(f64, f64)> =
            self.info.with_positive_weight().map(|row| (self.times[row], count(row))).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (total, mut before) = (rows.iter().map(|(_, count)| count).sum::<f64>(), 0.0);
        let boundary = |same: &[(f64, f64)]| {
            let own = (same[0].0, before / total);
            before += same.iter().map(|(_, count)| count).sum::<f64>();
            own
        };
        rows.chunk_by(|a, b| a.0 == b.0).map(boundary).skip(1).collect()
    }

    /// The start of the latest `fraction` of the rows, as nearly as equal times allow.
    fn last_part(&self, fraction: f64) -> Result<f64> {
        let boundaries = self.boundaries();
        let distance = |&&(_, before): &&(f64, f64)| (before - (1.0 - fraction)).abs();
        let nearest = boundaries.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map(|&(time, _)| time).ok_or_else(|| {
            Error::data("all the rows have the same time, so none is later than another")
                .with_remedy("check `time=`")
        })
    }

    /// The starts of up to `count` blocks after the first. They are fewer only if the times are too few.
    fn block_starts(&self, count: usize) -> Vec<f64> {
        let boundaries = self.boundaries();
        let (count, mut next) = (count.min(boundaries.len()), 0);
        let start = |block: usize| {
            let wanted = (block + 1) as f64 / (count + 1) as f64;
            // Each later block must still find a time of its own.
            let free = &boundaries[next..=boundaries.len() - (count - block)];
            let above = free.partition_point(|&(_, before)| before < wanted).min(free.len() - 1);
            let is_below_nearer = above > 0 && wanted - free[above - 1].1 < free[above].1 - wanted - 1e-12;
            next += above - usize::from(is_below_nearer) + 1;
            boundaries[next - 1].0
        };
        (0..count).map(start).collect()
    }

    /// The first time of each class that has rows, in ascending order.
    fn first_times(&self) -> Vec<f64> {
        let mut first = vec![f64::INFINITY; self.info.class_names.len()];
        for row in self.info.with_positive_weight() {
            let class = self.info.classes[row].unwrap_or_default() as usize;
            first[class] = first[class].min(self.times[row]);
        }
        first.retain(|time| time.is_finite());
        first.sort_by(f64::total_cmp);
        first
    }

    /// The `starts` of those blocks that have two classes to learn from.
    fn usable(&self, mut starts: Vec<f64>) -> Vec<f64> {
        let second_class = self.first_times().get(1).copied().unwrap_or(f64::INFINITY);
        starts.retain(|start| second_class < start - self.gap);
        starts
    }

    fn blocks(&self, starts: &[f64]) -> Splits {
        let mut tests = vec![Vec::new(); starts.len()];
        for &row in self.info.rows {
            if let Some(block) = starts.partition_point(|&start| start <= self.times[row]).checked_sub(1) {
                tests[block].push(row);
            }
        }
        let (rows, times, gap) =
            (self.info.with_positive_weight().collect::<Vec<_>>(), self.times.to_vec(), self.gap);
        Splits::new(tests, move |test| {
            let start = test.iter().map(|&row| times[row]).fold(f64::INFINITY, f64::min);
            rows.iter().copied().filter(|&row| times[row] < start - gap).collect()
        })
    }

    fn folds(&self, count: usize, job: &Job) -> Result<Splits> {
        let starts = self.block_starts(count);
        if starts.len() < count {
            let times = counted(starts.len() + 1, "different time");
            return Err(Error::argument(format!(
                "{count} folds need {} blocks of time, and there are {times}",
                count + 1
            ))
            .with_remedy("use fewer folds"));
        }
        let (usable, lack) = (self.usable(starts), "no earlier rows of two classes to learn from");
        let remedy = if self.gap > 0.0 { "use fewer folds, or a shorter `gap`" } else { "use fewer folds" };
        if usable.is_empty() {
            return Err(Error::data(format!("every fold has {lack}"))
                .with_remedy(format!("check `time=`, or {remedy}")));
        }
        if usable.len() < count {
            let skipped = count - usable.len();
            job.warn(format!(
                "{skipped} of the {count} folds had {lack}, so their rows are not scored; {remedy}"
            ));
        }
        Ok(self.blocks(&usable))
    }

    fn split_at(&self, start: f64) -> Split {
        let rows = || self.info.rows.iter().copied();
        Split {
            train: rows().filter(|&row| self.times[row] < start - self.gap).collect(),
            test: rows().filter(|&row| self.times[row] >= start).collect(),
        }
    }

    fn hold_out(&self, start: f64, job: &Job) -> Result<Split> {
        let (split, classes) = (self.split_at(start), &self.info.classes);
        let occurring = |rows: &[usize]| {
            let mut occurs = vec![false; self.info.class_names.len()];
            rows.iter().filter_map(|&row| classes[row]).for_each(|class| occurs[class as usize] = true);
            occurs
        };
        let in_all = occurring(self.info.rows);
        for (part, name) in [(&split.train, "training"), (&split.test, "test")] {
            let in_part = occurring(part);
            if !in_part.contains(&true) {
                return Err(Error::data(format!("the {name} part would be empty")).with_remedy(
                    "check `at=` and `gap=` against the first and last times, which `describe` shows",
                ));
            }
            for class in (0..in_all.len()).filter(|&class| in_all[class] && !in_part[class]) {
                let class = crate::base::wording::quoted(&self.info.class_names[class]);
                job.warn(format!("the {name} part has no row of the class {class}"));
            }
        }
        Ok(split)
    }

    /// Every class keeps a row to train on, so the latest rows of all may be fewer than the `fraction`.
    fn early_stopping(&self, fraction: f64) -> Result<Split> {
        let last_class = self.first_times().last().copied().unwrap_or(f64::INFINITY);
        let earliest = self.boundaries().into_iter().find(|&(start, _)| last_class < start - self.gap);
        let (earliest, _) = earliest.ok_or_else(|| {
            Error::data("no rows are later than the first of every class, to spare for `validation`")
                .with_remedy("leave that option out")
        })?;
        Ok(self.split_at(self.last_part(fraction)?.max(earliest)))
    }
}
