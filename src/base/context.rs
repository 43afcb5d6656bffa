//! A caller's settings, and the running of one call under them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};

use rayon::ThreadPool;

use super::pool::with_pool;
use super::signals::{POLL_INTERVAL, ProgressCallback, Signals};
use super::{Error, Job, Result, SimdLevel, machine};

/// The seed, the number of threads, the memory limit and the progress callback.
///
/// [`set`](crate::set) changes the first three. Threads start with a call and are joined before it returns, so a
/// process may fork or unload the library between calls. A call that cannot start them all continues with fewer.
pub struct Context {
    pub(crate) seed: u64,
    pub(crate) threads: usize,
    pub(crate) memory_mb: usize,
    /// The best available, unless `LIMEN_SIMD` named another when the context was made.
    pub(crate) simd: SimdLevel,
    progress: Option<ProgressCallback>,
}

/// What a call expects to cost, which decides whether threads are worth starting.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Linear in the size of the data, so it stays on the caller's thread.
    Light,
    /// About this many multiply-adds, but possibly far more, so it must be possible to cancel.
    Heavy(f64),
}

impl Effort {
    /// Work for one thread, which may still be so long that it must be possible to cancel.
    pub const SERIAL: Self = Self::Heavy(0.0);
}

impl Context {
    /// Seed 0, all cores, and all the memory that the process may use.
    pub fn new() -> Self {
        Self {
            seed: 0,
            threads: machine::threads(),
            memory_mb: machine::memory_mb(),
            simd: SimdLevel::choose(&std::env::var("LIMEN_SIMD").unwrap_or_default()),
            progress: None,
        }
    }

    /// A context for another thread, with this one's settings but no progress callback.
    pub fn same_settings(&self) -> Self {
        Self { progress: None, ..*self }
    }

    /// During long calls, `callback` is called on the calling thread about every 50 ms with the fraction of the work
    /// that is done, which never decreases and stays below 1. Returning `false` cancels the call.
    pub fn set_progress(&mut self, callback: impl FnMut(f64) -> bool + Send + 'static) {
        self.progress = Some(Box::new(callback));
    }

    /// Removes the progress callback.
    pub fn clear_progress(&mut self) {
        self.progress = None;
    }

    /// Runs `work` and returns its result with its warnings. A panic becomes an error.
    pub(crate) fn run<T: Send>(
        &mut self,
        effort: Effort,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<(T, Vec<String>)> {
        const MIN_PARALLEL_COST: f64 = 2e6;
        let (threads, has_callback) = match effort {
            Effort::Light => (1, false),
            Effort::Heavy(cost) => {
                (if cost < MIN_PARALLEL_COST { 1 } else { self.threads }, self.progress.is_some())
            }
        };
        let wanted = if threads > 1 || has_callback { threads.min(machine::threads_that_fit()) } else { 0 };
        with_pool(wanted, |pool| {
            let signals = Signals::new(self.progress.take_if(|_| has_callback && pool.is_none()));
            let threads = pool.map_or(1, ThreadPool::current_num_threads);
            let job = Job::new(self.seed, self.memory_mb, threads, self.simd, &signals);
            let guarded = || {
                catch_unwind(AssertUnwindSafe(|| work(&job)))
                    .unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
            };
            let value = match pool {
                Some(pool) => self.on_pool(pool, &signals, guarded),
                None => guarded(),
            };
            let warnings = job.into_warnings();
            self.progress = signals.into_callback().or(self.progress.take());
            Ok((value?, warnings))
        })
    }

    /// Hosts accept callbacks only on their own thread, so the caller polls while a pool works.
    fn on_pool<T: Send>(
        &mut self,
        pool: &ThreadPool,
        signals: &Signals,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) => {
                        self.progress.iter_mut().for_each(|own| signals.poll(own))
                    }
                    Err(lost) => return Err(Error::internal(lost)),
                }
            }
        })
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
impl Context {
    /// Runs `work` on exactly `threads` threads.
    pub(crate) fn testing<T: Send>(threads: usize, work: impl FnOnce(&Job) -> Result<T> + Send) -> T {
        Self { threads, ..Self::new() }.run(Effort::Heavy(f64::INFINITY), work).unwrap().0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ErrorKind;

    #[test]
    fn a_panic_in_a_worker_becomes_an_error() {
        let mut context = Context { threads: 2, ..Context::new() };
        let work = |job: &Job| job.map(0..8, |n| if n == 5 { panic!("five") } else { Ok(n) });
        let error = context.run(Effort::Heavy(1e9), work).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().contains("five"));
    }

    #[test]
    fn without_threads_the_work_calls_the_callback_itself() {
        let mut context = Context { threads: 0, ..Context::new() };
        let caller = std::thread::current().id();
        context.set_progress(|_| false);
        let endless = |job: &Job| -> Result<()> {
            assert_eq!((std::thread::current().id(), job.threads()), (caller, 1));
            loop {
                job.checkpoint()?;
            }
        };
        for _ in 0..2 {
            assert_eq!(context.run(Effort::Heavy(1e9), endless).unwrap_err().kind(), ErrorKind::Cancelled);
        }
    }

    #[test]
    fn the_callback_runs_on_the_calling_thread_and_cancels() {
        let caller = std::thread::current().id();
        let mut context = Context::new();
        context.set_progress(move |_| {
            assert_eq!(std::thread::current().id(), caller);
            false
        });
        let endless = |job: &Job| -> Result<()> {
            loop {
                job.checkpoint()?;
            }
        };
        assert_eq!(context.run(Effort::Heavy(0.0), endless).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
