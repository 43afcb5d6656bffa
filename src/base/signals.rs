//! What a call's work shares with its caller: the progress and the cancel flag.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub type ProgressCallback = Box<dyn FnMut(f64) -> bool + Send>;

#[derive(Default)]
pub struct Signals {
    cancelled: AtomicBool,
    /// The bits of a float. For floats that are not negative, the bits have the same order as the values.
    fraction_done: AtomicU64,
    /// The bytes to keep free for unchecked allocations.
    pub headroom: AtomicUsize,
    /// The callback and when it last returned, if the work is on the calling thread and so must call it itself.
    callback: Option<Mutex<(ProgressCallback, Instant)>>,
}

impl Signals {
    pub fn new(callback: Option<ProgressCallback>) -> Self {
        Self { callback: callback.map(|callback| Mutex::new((callback, Instant::now()))), ..Self::default() }
    }

    pub fn into_callback(self) -> Option<ProgressCallback> {
        Some(self.callback?.into_inner().unwrap_or_else(PoisonError::into_inner).0)
    }

    pub fn poll(&self, callback: &mut ProgressCallback) {
        if !callback(self.fraction_done()) {
            self.cancelled.store(true, Relaxed);
        }
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        if let Some(callback) = &self.callback {
            self.poll_if_due(callback);
        }
        self.cancelled.load(Relaxed)
    }

    #[cold]
    fn poll_if_due(&self, callback: &Mutex<(ProgressCallback, Instant)>) {
        let (callback, last) = &mut *callback.lock().unwrap_or_else(PoisonError::into_inner);
        if last.elapsed() >= POLL_INTERVAL {
            self.poll(callback);
            *last = Instant::now();
        }
    }

    pub fn fraction_done(&self) -> f64 {
        f64::from_bits(self.fraction_done.load(Relaxed))
    }

    /// Progress never decreases, even where work is repeated.
    pub fn advance_to(&self, fraction: f64) {
        self.fraction_done.fetch_max(fraction.to_bits(), Relaxed);
    }
}
