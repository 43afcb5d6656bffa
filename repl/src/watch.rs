//! Watching over a running command: Ctrl-C, and the progress bar.
//!
//! The library stops at its next checkpoint, which on a large table may be a whole sort away. So the work has a
//! thread of its own, and the prompt does not wait for it. If none can be had, the prompt does the work, with no bar.

use std::io::{self, IsTerminal, stderr};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use signal_hook::consts::SIGINT;

use crate::fault::Fault;
use crate::output::{self, complain};

const TICK: Duration = Duration::from_millis(20);
/// Longer than the library takes to ask whether to go on. After that, it replaces no file.
const GRACE: Duration = Duration::from_millis(80);
const PATIENCE: Duration = Duration::from_secs(1);
const BAR: usize = 24;
/// Room for the `^C` that a terminal echoes. If that wrapped, the bar could not be wiped, which is why it is
/// not left to indicatif, whose lines are padded to the full width.
const ECHO: usize = 8;

#[derive(Default)]
pub struct Watch {
    attached: bool,
    prompts: bool,
    interrupted: Arc<AtomicBool>,
    /// Whether Ctrl-C ends a program that has no prompt at once: between commands, and the second time.
    fatal: Arc<AtomicBool>,
}

/// What passes between the work and its watcher.
#[derive(Default)]
pub struct Progress {
    share_bits: AtomicU64,
    cancelled: Arc<AtomicBool>,
}

struct Meter<'a> {
    verb: &'a str,
    started: Instant,
    /// What is on the screen.
    drawn: String,
}

impl Watch {
    /// From now on Ctrl-C cancels the running command. Between commands it ends the program, unless it `prompts`.
    pub fn attach(&mut self, prompts: bool) -> io::Result<()> {
        (self.attached, self.prompts) = (true, prompts);
        self.fatal.store(true, SeqCst);
        if !prompts {
            signal_hook::flag::register_conditional_default(SIGINT, self.fatal.clone())?;
        }
        signal_hook::flag::register(SIGINT, self.interrupted.clone()).map(drop)
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(SeqCst)
    }

    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, SeqCst);
    }

    /// Dies of the signal, so that a shell's loop around the program stops too.
    pub fn pass_on_interrupt(&self) {
        if self.is_interrupted() {
            let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
        }
    }

    /// Does `work`, which is given a [`Progress`] to report to if anybody is watching.
    pub fn over<T: Send + 'static>(
        &self,
        verb: &str,
        work: impl FnOnce(Option<Arc<Progress>>) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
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
        // If that fails, the receiver below finds itself cut off.
        drop(thread.send(move || drop(sender.send(work(Some(shared))))));
        let mut meter = Meter { verb, started: Instant::now(), drawn: String::new() };
        let mut outcome = receiver.recv_timeout(TICK);
        while matches!(outcome, Err(RecvTimeoutError::Timeout)) && !self.is_interrupted() {
            meter.draw(f64::from_bits(progress.share_bits.load(SeqCst)));
            outcome = receiver.recv_timeout(TICK);
        }
        progress.cancelled.store(true, SeqCst);
        meter.wipe();
        self.fatal.store(true, SeqCst);
        // A program that is about to end lets the work remove its unfinished file.
        let outcome =
            outcome.or_else(|_| receiver.recv_timeout(if self.prompts { GRACE } else { Duration::MAX }));
        outcome.unwrap_or_else(|cause| match cause {
            RecvTimeoutError::Timeout => Err(Fault::new("cancelled")),
            RecvTimeoutError::Disconnected => Err(Fault::new(format!("`{verb}` met a bug in limen"))),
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
    /// Returns whether to go on.
    pub fn report(&self, share: f64) -> bool {
        self.share_bits.store(share.to_bits(), SeqCst);
        !self.cancelled.load(SeqCst)
    }
}

impl Meter<'_> {
    fn draw(&mut self, share: f64) {
        let elapsed = self.started.elapsed();
        if elapsed < PATIENCE || !stderr().is_terminal() {
            return;
        }
        // A solver cannot tell how far it has to go, so its bar only moves.
        let (bar, percent) = match share > 0.0 {
            true => ("=".repeat((share * BAR as f64) as usize), format!(" {:.0}%", 100.0 * share)),
            false => (" ".repeat(elapsed.as_millis() as usize / 100 % (BAR - 2)) + "<=>", String::new()),
        };
        let mut line = format!("{} [{bar:BAR$}]{percent} {} s, Ctrl-C stops", self.verb, elapsed.as_secs());
        line.truncate(output::width() - ECHO);
        let line = format!("{line:0$}", self.drawn.len());
        if line != self.drawn {
            complain(&format!("\r{line}"));
            self.drawn = line;
        }
    }

    fn wipe(self) {
        if !self.drawn.is_empty() {
            complain(&format!("\r{}\r", " ".repeat(self.drawn.len() + ECHO)));
        }
    }
}
