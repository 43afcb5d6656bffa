//! Watching over a running command: Ctrl-C, and the progress bar.

use std::io::{self, IsTerminal, stderr};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use signal_hook::consts::SIGINT;

use crate::output::{self, complain};

const PATIENCE: Duration = Duration::from_secs(1);
const BAR: usize = 24;
/// Room for the `^C` that a terminal echoes. If that wrapped, the bar could not be wiped, which is why it is
/// not left to indicatif, whose lines are padded to the full width.
const ECHO: usize = 8;

#[derive(Clone, Default)]
pub struct Watch {
    interrupted: Arc<AtomicBool>,
    /// Whether no command is running.
    idle: Arc<AtomicBool>,
    meter: Arc<Mutex<Option<Meter>>>,
}

struct Meter {
    verb: String,
    started: Instant,
    /// The length of what is on the screen.
    drawn: usize,
}

impl Watch {
    /// From now on Ctrl-C cancels the running command. Between commands it ends the program, unless it `prompts`.
    pub fn attach(&self, context: &mut limen::Context, prompts: bool) -> io::Result<()> {
        self.idle.store(true, SeqCst);
        if !prompts {
            signal_hook::flag::register_conditional_default(SIGINT, self.idle.clone())?;
        }
        signal_hook::flag::register(SIGINT, self.interrupted.clone())?;
        let watch = self.clone();
        context.set_progress(move |share| watch.tick(share));
        Ok(())
    }

    pub fn begin(&self, verb: &str) {
        self.idle.store(false, SeqCst);
        *self.meter() = Some(Meter { verb: verb.into(), started: Instant::now(), drawn: 0 });
    }

    /// Takes the bar off the screen.
    pub fn end(&self) {
        if let Some(Meter { drawn: drawn @ 1.., .. }) = self.meter().take() {
            complain(&format!("\r{}\r", " ".repeat(drawn + ECHO)));
        }
        self.idle.store(true, SeqCst);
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

    /// The result of `work` that cannot be cancelled, unless Ctrl-C comes first and leaves it to itself.
    pub fn wait_for<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (sender, receiver) = channel();
        std::thread::spawn(move || drop(sender.send(work())));
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) if !self.is_interrupted() => {}
                result => return result.ok(),
            }
        }
    }

    /// Returns whether to go on.
    fn tick(&self, share: f64) -> bool {
        if let Some(meter) = self.meter().as_mut()
            && meter.started.elapsed() >= PATIENCE
            && stderr().is_terminal()
        {
            meter.draw(share);
        }
        !self.is_interrupted()
    }

    fn meter(&self) -> MutexGuard<'_, Option<Meter>> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Meter {
    fn draw(&mut self, share: f64) {
        let elapsed = self.started.elapsed();
        // A solver cannot tell how far it has to go, so its bar only moves.
        let (bar, percent) = match share > 0.0 {
            true => ("=".repeat((share * BAR as f64) as usize), format!(" {:.0}%", 100.0 * share)),
            false => (" ".repeat(elapsed.as_millis() as usize / 100 % (BAR - 2)) + "<=>", String::new()),
        };
        let mut line = format!("{} [{bar:BAR$}]{percent} {} s, Ctrl-C stops", self.verb, elapsed.as_secs());
        line.truncate(output::width() - ECHO);
        self.drawn = self.drawn.max(line.len());
        complain(&format!("\r{line:0$}", self.drawn));
    }
}
