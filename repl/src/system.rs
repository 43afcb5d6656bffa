//! All of the program that depends on the operating system, which is Ctrl-C.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// From now on Ctrl-C sets `interrupted`, or ends the program while `fatal` is set.
#[cfg(unix)]
pub fn watch_for_interrupt(interrupted: Arc<AtomicBool>, fatal: Option<Arc<AtomicBool>>) -> io::Result<()> {
    use signal_hook::{consts::SIGINT, flag};
    fatal.map(|fatal| flag::register_conditional_default(SIGINT, fatal)).transpose()?;
    flag::register(SIGINT, interrupted).map(drop)
}

/// Raises the signal again, so that a shell's loop around the program stops too.
#[cfg(unix)]
pub fn end_by_interrupt() {
    let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGINT);
}

/// By the console's own event, since C runtimes differ in how they turn it into a signal.
#[cfg(windows)]
pub fn watch_for_interrupt(interrupted: Arc<AtomicBool>, fatal: Option<Arc<AtomicBool>>) -> io::Result<()> {
    use std::sync::atomic::Ordering::SeqCst;
    let on_interrupt = move || {
        if fatal.as_ref().is_some_and(|fatal| fatal.load(SeqCst)) {
            end_by_interrupt();
        }
        interrupted.store(true, SeqCst);
    };
    ctrlc::set_handler(on_interrupt).map_err(io::Error::other)
}

#[cfg(windows)]
pub fn end_by_interrupt() {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
}
