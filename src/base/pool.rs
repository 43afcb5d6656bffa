//! The threads of one call: as many of those requested as the system allows.

use std::io;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::memory::MIN_HEADROOM;
use super::{Error, Result, WORKER_NAME, machine};

/// Lends `work` a pool of up to `wanted` threads, or no pool if none can be started, and then joins them.
pub fn with_pool<T>(wanted: usize, work: impl FnOnce(Option<&ThreadPool>) -> Result<T>) -> Result<T> {
    // rayon must be told the number beforehand, so the threads start first and wait for it to assign their workers.
    let (senders, threads): (Vec<_>, Vec<_>) = (0..wanted).map_while(|_| start()).unzip();
    if threads.is_empty() {
        return work(None);
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads.len())
        .spawn_handler(move |worker| {
            senders[worker.index()].send(worker).map_err(|_| io::ErrorKind::Other.into())
        })
        .build();
    let result = pool.map_err(Error::internal).and_then(|pool| work(Some(&pool)));
    threads.into_iter().try_for_each(JoinHandle::join).map_err(|panic| Error::from_panic(&*panic))?;
    result
}

fn start() -> Option<(Sender<ThreadBuilder>, JoinHandle<()>)> {
    // A thread that gets its stack and then finds no more memory aborts the process.
    if !machine::can_map(MIN_HEADROOM as usize) {
        return None;
    }
    let (sender, receiver) = channel();
    let serve = move || receiver.recv().into_iter().for_each(ThreadBuilder::run);
    Some((sender, std::thread::Builder::new().name(WORKER_NAME.into()).spawn(serve).ok()?))
}
