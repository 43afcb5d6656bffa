//! Monitoring a running command: Ctrl-C, and the progress bar.
//!
//! The library stops at its next checkpoint, which on a large table may be a whole sort away. So the work has a
//! thread of its own, and the prompt does not wait for it. If none starts, the prompt does the work, with no bar.

use std::io::{self, IsTerminal, stderr};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use crate::error::CommandError;
use crate::system;
use crate::terminal::{self, print_to_stderr};

const TICK: Duration = Duration::from_millis(20);
/// Longer than the time between the library's checks for cancellation. After that, it replaces no file.
const GRACE_PERIOD: Duration = Duration::from_millis(80);
const BAR_DELAY: Duration = Duration::from_secs(1);
const BAR_WIDTH: usize = 24;
/// Space for the `^C` that a terminal echoes. If that wrapped, the bar could not be erased, which is why it is
/// not left to indicatif, whose lines are padded to the full width.
const ECHO_WIDTH: usize = 8;

#[derive(Clone, Default)]
pub struct Monitor {
    attached: bool,
    prompts: bool,
    interrupted: Arc<AtomicBool>,
    /// Whether Ctrl-C ends a program that has no prompt at once: between commands, and the second time.
    fatal: Arc<AtomicBool>,
}

/// What passes between the work and its monitor.
#[derive(Default)]
pub struct Progress {
    fraction_bits: AtomicU64,
    cancelled: Arc<AtomicBool>,
}

struct ProgressBar<'a> {
    verb: &'a str,
    started: Instant,
    /// What is on the screen.
    drawn: String,
}

impl Monitor {
    /// From now on Ctrl-C cancels the running command. Between commands it ends the program, unless it `prompts`.
    pub fn attach(&mut self, prompts: bool) -> io::Result<()> {
        (self.attached, self.prompts) = (true, prompts);
        self.fatal.store(true, SeqCst);
        system::watch_for_interrupt(self.interrupted.clone(), (!prompts).then(|| self.fatal.clone()))
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(SeqCst)
    }

    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, SeqCst);
    }

    pub fn pass_on_interrupt(&self) {
        if self.is_interrupted() {
            system::end_by_interrupt();
        }
    }

    /// Does `work`, which is given a [`Progress`] to report to if the monitor is attached.
    pub fn run<T: Send + 'static>(
        &self,
        verb: &str,
        work: impl FnOnce(Option<Arc<Progress>>) -> Result<T, CommandError> + Send + 'static,
    ) -> Result<T, CommandError> {
        if !self.attached {
            return work(None);
        }
        self.fatal.store(false, SeqCst);
        let Some(thread) = start_thread() else {
            let outcome =
                work(Some(Progress { cancelled: self.interrupted.clone(), ..Progress::default() }.into()));
            self.fatal.store(true, SeqCst);
            return outcome;
        };
        let (progress, (sender, receiver)) = (Arc::new(Progress::default()), channel());
        let shared = progress.clone();
        // If that fails, the receiver below is disconnected.
        drop(thread.send(move || drop(sender.send(work(Some(shared))))));
        let mut bar = ProgressBar { verb, started: Instant::now(), drawn: String::new() };
        let mut outcome = receiver.recv_timeout(TICK);
        while matches!(outcome, Err(RecvTimeoutError::Timeout)) && !self.is_interrupted() {
            bar.draw(f64::from_bits(progress.fraction_bits.load(SeqCst)));
            outcome = receiver.recv_timeout(TICK);
        }
        progress.cancelled.store(true, SeqCst);
        bar.erase();
        self.fatal.store(true, SeqCst);
        // A program that is about to end lets the work remove its unfinished file.
        let outcome = outcome
            .or_else(|_| receiver.recv_timeout(if self.prompts { GRACE_PERIOD } else { Duration::MAX }));
        outcome.unwrap_or_else(|cause| match cause {
            RecvTimeoutError::Timeout => Err(CommandError::new("cancelled")),
            RecvTimeoutError::Disconnected => Err(CommandError::new(format!("`{verb}` met a bug in limen"))),
        })
    }
}

/// A thread that does the one piece of work that it is sent. Work that was given to `spawn` is lost if that fails.
fn start_thread<F: FnOnce() + Send + 'static>() -> Option<Sender<F>> {
    let (sender, receiver) = channel::<F>();
    let serve = move || receiver.recv().into_iter().for_each(|work| work());
    (limen::internal::threads_that_fit() > 0 && std::thread::Builder::new().spawn(serve).is_ok())
        .then_some(sender)
}

impl Progress {
    /// Returns whether to continue.
    pub fn report(&self, fraction: f64) -> bool {
        self.fraction_bits.store(fraction.to_bits(), SeqCst);
        !self.cancelled.load(SeqCst)
    }
}

impl ProgressBar<'_> {
    fn draw(&mut self, fraction: f64) {
        let elapsed = self.started.elapsed();
        if elapsed < BAR_DELAY || !stderr().is_terminal() {
            return;
        }
        // A solver cannot tell how far it has to go, so its bar only moves.
        let (bar, percent) = match fraction > 0.0 {
            true => {
                ("=".repeat((fraction * BAR_WIDTH as f64) as usize), format!(" {:.0}%", 100.0 * fraction))
            }
            false => {
                (" ".repeat(elapsed.as_millis() as usize / 100 % (BAR_WIDTH - 2)) + "<=>", String::new())
            }
        };
        let mut line =
            format!("{} [{bar:BAR_WIDTH$}]{percent} {} s, Ctrl-C stops", self.verb, elapsed.as_secs());
        line.truncate(terminal::width() - ECHO_WIDTH);
        let line = format!("{line:0$}", self.drawn.len());
        if line != self.drawn {
            print_to_stderr(&format!("\r{line}"));
            self.drawn = line;
        }
    }

    fn erase(self) {
        if !self.drawn.is_empty() {
            print_to_stderr(&format!("\r{}\r", " ".repeat(self.drawn.len() + ECHO_WIDTH)));
        }
    }
}
