//! What one call works with: its threads, memory, random numbers, warnings and cancel flag.
//!
//! All parallel loops go through [`Job`]. A stray `par_iter` would start rayon's global pool, which
//! hangs a forked child. Results always come back in order, so thread count changes nothing.

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::signals::Signals;
use super::{Error, ErrorKind, Result, SimdLevel};

/// The name of every thread that limen starts.
pub const WORKER_NAME: &str = "limen-worker";

/// The progress of a call when its last loop ends. Only its return shows that nothing is left.
const MAX_PROGRESS: f64 = 0.99;

/// Each use of randomness has its own stream, so that none shifts another's draws.
#[derive(Clone, Copy)]
pub enum Stream {
    Split,
    /// The first, second, … repeat of a cross-validation.
    Folds(usize),
    /// A round of `bootstrap`.
    Round(usize),
    /// A bootstrap sample for the intervals of `evaluate`.
    Sample(usize),
    /// The k-means centres of RBF features.
    Centres,
    /// The folds of `target_encode`.
    Encoding,
    /// The synthetic rows that `explain` compares with, and the orders in which it changes their columns.
    Background,
    Orders,
    /// The learner's first, second, … problem, such as a pair of classes.
    Learner(usize),
    /// The recipe's first, second, … sampler.
    Sampler(usize),
    /// The seed of a [`Job::child`].
    Child(usize),
}

/// Where a lane of [`Job::tasks`] keeps scratch memory from one task to the next.
type ScratchSlot = Mutex<Option<Box<dyn Any + Send>>>;

pub struct Job<'a> {
    seed: u64,
    memory_mb: usize,
    threads: usize,
    pub simd: SimdLevel,
    /// How many jobs like this one may be running at once.
    concurrent_jobs: usize,
    /// How many of those have run out of tasks, so that their share of memory can be borrowed.
    idle: Option<&'a AtomicUsize>,
    scratch_slot: Option<&'a ScratchSlot>,
    /// The call's progress when this job ends, if it is the job that reports progress.
    goal: Option<f64>,
    signals: &'a Signals,
    warnings: Mutex<Vec<String>>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        seed: u64,
        memory_mb: usize,
        threads: usize,
        simd: SimdLevel,
        signals: &'a Signals,
    ) -> Self {
        Self {
            seed,
            memory_mb,
            threads,
            simd,
            concurrent_jobs: 1,
            idle: None,
            scratch_slot: None,
            goal: Some(MAX_PROGRESS),
            signals,
            warnings: Mutex::default(),
        }
    }

    pub(super) fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a warning, once however often it is raised.
    pub fn warn(&self, warning: impl Into<String>) {
        let warning = warning.into();
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Runs `work` and returns its warnings instead of recording them. [`warn_from`](Self::warn_from) can record them
    /// later.
    pub fn capture_warnings<T>(&self, work: impl FnOnce(&Job) -> Result<T>) -> Result<(T, Vec<String>)> {
        let job = Job { warnings: Mutex::default(), ..*self };
        Ok((work(&job)?, job.into_warnings()))
    }

    /// Records those of the `warnings` that are new, and says at which `place` they arose.
    pub fn warn_from(&self, place: &str, mut warnings: Vec<String>) {
        let known = self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone();
        warnings.retain(|warning| !known.contains(warning));
        warnings.into_iter().for_each(|warning| self.warn(format!("{place}: {warning}")));
    }

    /// Fails once the caller has cancelled.
    pub fn checkpoint(&self) -> Result<()> {
        if self.signals.is_cancelled() { Err(Error::new(ErrorKind::Cancelled, "cancelled")) } else { Ok(()) }
    }

    /// A checkpoint in work that is one long loop, which also reports that `done` of `total` parts are finished.
    pub fn report_progress(&self, done: usize, total: usize) -> Result<()> {
        self.advance(0.0, done, total);
        self.checkpoint()
    }

    /// Runs `work` as a phase that is about this `fraction` of the job's remaining work. Without phases, the first call
    /// of [`tasks`](Self::tasks) would use up all the progress.
    pub fn phase<T>(&self, fraction: f64, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        self.phase_with_seed(self.seed, fraction, work)
    }

    /// A [`phase`](Self::phase) with a seed of its own for each `index`, as the members of an ensemble need. Folds and
    /// candidates keep their parent's seed, so that they are compared on the same draws.
    pub fn child<T>(&self, index: usize, fraction: f64, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        self.phase_with_seed(self.random(Stream::Child(index)).next_u64(), fraction, work)
    }

    fn phase_with_seed<T>(
        &self,
        seed: u64,
        fraction: f64,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        let start = self.signals.fraction_done();
        let goal = self.goal.map(|goal| start + fraction * (goal - start));
        let job = Job { seed, goal, warnings: Mutex::default(), ..*self };
        let result = work(&job);
        job.into_warnings().into_iter().for_each(|warning| self.warn(warning));
        result
    }

    /// Sets the progress to `done` / `total` of the way from `start` to the goal.
    fn advance(&self, start: f64, done: usize, total: usize) {
        if let Some(goal) = self.goal {
            self.signals.advance_to(goal.min(start + (goal - start) * done as f64 / total.max(1) as f64));
        }
    }

    pub fn random(&self, stream: Stream) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(match stream {
            Stream::Split => 0,
            Stream::Folds(0) => 1,
            Stream::Centres => 2,
            Stream::Encoding => 3,
            Stream::Background => 4,
            Stream::Orders => 5,
            Stream::Learner(problem) => 2 << 32 | problem as u64,
            Stream::Sampler(position) => 1 << 32 | position as u64,
            Stream::Folds(repeat) => 3 << 32 | repeat as u64,
            Stream::Round(round) => 4 << 32 | round as u64,
            Stream::Sample(sample) => 5 << 32 | sample as u64,
            Stream::Child(index) => 6 << 32 | index as u64,
        });
        random
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn memory_mb(&self) -> usize {
        self.memory_mb
    }

    /// This job's part of a budget that all the jobs running at once must share.
    pub fn share_of(&self, budget: usize) -> usize {
        budget / self.concurrent_jobs
    }

    pub(super) fn concurrent_jobs(&self) -> usize {
        self.concurrent_jobs
    }

    /// The bytes that the whole call keeps free for unchecked allocations.
    pub(super) fn headroom(&self) -> &AtomicUsize {
        &self.signals.headroom
    }

    /// Runs two different computations, in parallel if there are threads.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> Result<A> + Send,
        second: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let (first, second) =
            if self.threads == 1 { (first(), second()) } else { rayon::join(first, second) };
        Ok((first?, second?))
    }

    /// Runs `work` while another thread watches for its chunks. They are so short, with serial work between them, that
    /// waking a sleeping thread for each would cost as much as it saves.
    pub fn with_a_thread_awake<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        /// The watcher may be holding up the very work that it waits for.
        const MAX_IDLE: Duration = Duration::from_millis(1);
        if self.threads == 1 || self.concurrent_jobs > 1 {
            return work();
        }
        let is_done = AtomicBool::new(false);
        let watch = || {
            let mut last_busy = Instant::now();
            while !is_done.load(Relaxed) && last_busy.elapsed() < MAX_IDLE {
                match rayon::yield_now() {
                    Some(rayon::Yield::Executed) => last_busy = Instant::now(),
                    _ => std::hint::spin_loop(),
                }
            }
        };
        rayon::join(|| (work(), is_done.store(true, Relaxed)).0, watch).0
    }

    /// Applies `work` to small chunks of one computation, on all threads.
    pub fn map<I: Send, T: Send>(
        &self,
        chunks: impl IntoIterator<Item = I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map_with(chunks, || (), |(), chunk| work(chunk))
    }

    /// As [`map`](Self::map), with scratch space that consecutive chunks reuse.
    pub fn map_with<I: Send, S, T: Send>(
        &self,
        chunks: impl IntoIterator<Item = I>,
        scratch: impl Fn() -> S + Sync + Send,
        work: impl Fn(&mut S, I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let chunks: Vec<I> = chunks.into_iter().collect();
        let work = |scratch: &mut S, chunk| self.checkpoint().and_then(|()| work(scratch, chunk));
        if self.threads == 1 || chunks.len() == 1 {
            let mut scratch = scratch();
            return chunks.into_iter().map(|chunk| work(&mut scratch, chunk)).collect();
        }
        let results: Vec<Result<T>> = chunks.into_par_iter().map_init(scratch, work).collect();
        results.into_iter().collect()
    }

    /// Lends `work` the scratch memory of the previous task in this lane, if it has this type, as fresh pages are
    /// slow to touch.
    pub fn with_scratch<S: Any + Default + Send, T>(&self, work: impl FnOnce(&mut S) -> T) -> T {
        let swap = |new| {
            std::mem::replace(&mut *self.scratch_slot?.lock().unwrap_or_else(PoisonError::into_inner), new)
        };
        let mut scratch: Box<S> = swap(None).and_then(|old| old.downcast().ok()).unwrap_or_default();
        let result = work(&mut scratch);
        swap(Some(scratch));
        result
    }

    /// Runs `count` large tasks, such as folds or pairs of classes, in order of index.
    ///
    /// They run in a fixed number of lanes, each of which takes one task after another, so that each can be given a
    /// [share](Self::share_of) of memory and keep its [scratch](Self::with_scratch). A thread whose lane has no tasks
    /// left helps the others in their `map`s, or opens a further lane in their own `tasks`. There are no more lanes
    /// than the memory limit allows at `bytes_each`. The error returned is that of the earliest task that fails.
    pub fn tasks<T: Send>(
        &self,
        count: usize,
        bytes_each: f64,
        task: impl Fn(&Job, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let lanes_in_memory = (self.memory_mb as f64 * f64::from(1 << 20) / bytes_each) as usize;
        let lanes = (self.threads.min(lanes_in_memory) / self.concurrent_jobs).clamp(1, count.max(1));
        let (start, done) = (self.signals.fraction_done(), AtomicUsize::new(0));
        let (next, own_idle) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let idle = if lanes > 1 { Some(&own_idle) } else { self.idle };
        let max_lanes = if self.idle.is_some() { self.threads.min(count).max(lanes) } else { lanes };
        let by_lane = self.map(0..max_lanes, |lane| {
            let (own_slot, mut finished) = (ScratchSlot::default(), Vec::new());
            let scratch_slot = self.scratch_slot.filter(|_| lanes == 1 && lane == 0).unwrap_or(&own_slot);
            let borrow =
                |idle: &&AtomicUsize| idle.fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok();
            let lender = self.idle.filter(|_| lane >= lanes).filter(borrow);
            if lane >= lanes && lender.is_none() {
                return Ok(finished);
            }
            while let index = next.fetch_add(1, Relaxed)
                && index < count
            {
                let job = Job {
                    concurrent_jobs: self.concurrent_jobs * lanes,
                    idle,
                    scratch_slot: Some(scratch_slot),
                    goal: self.goal.filter(|_| count == 1),
                    warnings: Mutex::default(),
                    ..*self
                };
                let result = self.checkpoint().and_then(|()| task(&job, index));
                if result.is_err() {
                    next.store(count, Relaxed);
                }
                if count > 1 {
                    self.advance(start, done.fetch_add(1, Relaxed) + 1, count);
                }
                finished.push((index, result, job.into_warnings()));
            }
            drop(own_slot);
            lender.unwrap_or(&own_idle).fetch_add(1, Relaxed);
            Ok(finished)
        })?;
        let mut finished: Vec<_> = by_lane.into_iter().flatten().collect();
        finished.sort_by_key(|(index, ..)| *index);
        let in_order = finished.into_iter().map(|(_, result, warnings)| {
            warnings.into_iter().for_each(|warning| self.warn(warning));
            result
        });
        in_order.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;

    #[test]
    fn nested_tasks_never_hold_more_than_the_budget() {
        let (held, peak) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let inner = |job: &Job, _| {
            let share = job.share_of(1200);
            peak.fetch_max(held.fetch_add(share, Relaxed) + share, Relaxed);
            job.map(0..20, |n| Ok((0..n * 1000).map(std::hint::black_box).sum::<usize>()))?;
            Ok(held.fetch_sub(share, Relaxed))
        };
        Context::testing(5, |job| job.tasks(2, 0.0, |job, _| job.tasks(30, 0.0, inner)));
        assert!((300..=1200).contains(&peak.into_inner()));
    }

    #[test]
    fn a_lane_keeps_its_scratch_through_nested_tasks() {
        let count =
            |job: &Job, _| Ok(job.with_scratch(|uses: &mut usize| std::mem::replace(uses, *uses + 1)));
        let uses = Context::testing(1, |job| job.tasks(2, 0.0, |job, _| job.tasks(2, 0.0, count)));
        assert_eq!(uses, [[0, 1], [2, 3]]);
    }

    #[test]
    fn tasks_that_each_need_all_the_memory_run_one_at_a_time() {
        let shares = Context::testing(4, |job| {
            job.tasks(8, (job.memory_mb() << 20) as f64, |job, _| Ok(job.share_of(12)))
        });
        assert_eq!(shares, [12; 8]);
    }

    #[test]
    fn the_earliest_failure_is_the_one_reported() {
        let failing = |_: &Job, n| if n % 7 == 6 { Err(Error::data(format!("{n}"))) } else { Ok(n) };
        let error = Context::testing(4, |job| Ok(job.tasks(100, 0.0, failing).unwrap_err()));
        assert_eq!(error.message(), "6");
    }

    /// The progress, in percent, as each of `count` tasks starts.
    fn progress_seen(job: &Job, count: usize) -> Result<Vec<f64>> {
        job.tasks(count, 0.0, |job, _| Ok((100.0 * job.signals.fraction_done() / MAX_PROGRESS).round()))
    }

    #[test]
    fn each_phase_takes_its_fraction_of_the_remaining_progress() {
        let seen = Context::testing(1, |job| {
            Ok([
                job.phase(0.2, |job| progress_seen(job, 2))?,
                job.phase(0.5, |job| progress_seen(job, 4))?,
                progress_seen(job, 2)?,
            ])
        });
        assert_eq!(seen.concat(), [0.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 80.0]);
    }

    #[test]
    fn progress_never_decreases_and_stays_below_1() {
        let seen = Context::testing(1, |job| {
            job.report_progress(3, 4)?;
            job.report_progress(1, 4)?;
            let seen = [progress_seen(job, 5)?, progress_seen(job, 2)?];
            job.report_progress(9, 4)?;
            assert_eq!(job.signals.fraction_done(), 0.99);
            Ok(seen)
        });
        assert_eq!(seen.concat(), [75.0, 80.0, 85.0, 90.0, 95.0, 100.0, 100.0]);
    }

    #[test]
    fn each_child_draws_numbers_of_its_own_and_tasks_draw_their_parent_s() {
        let first = |job: &Job| Ok(job.random(Stream::Sampler(0)).next_u64());
        let mut seen = Context::testing(2, |job| {
            assert_eq!(job.tasks(2, 0.0, |job, _| first(job))?, [first(job)?; 2]);
            assert_eq!(job.child(1, 0.5, first)?, job.child(1, 0.1, first)?);
            let grandchild = job.child(0, 0.5, |job| job.child(0, 1.0, first))?;
            Ok(vec![first(job)?, job.child(0, 0.5, first)?, job.child(1, 0.5, first)?, grandchild])
        });
        seen.sort_unstable();
        seen.dedup();
        assert_eq!(seen.len(), 4);
    }

    #[test]
    fn random_streams_are_pinned() {
        let first = |stream| Context::testing(1, |job| Ok(job.random(stream).next_u32()));
        assert_eq!(
            [Stream::Split, Stream::Folds(0), Stream::Sampler(0)].map(first),
            [2_811_902_828, 3_369_373_459, 1_853_115_135]
        );
    }
}
