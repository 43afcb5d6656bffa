//! Writing through to a device, a pipe or an open descriptor, none of which can be replaced.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Destination, without_sigpipe};
use crate::base::signals::POLL_INTERVAL;

/// While it waits for a reader, `checkpoint` may end the wait.
pub fn write_through(
    path: &Path,
    destination: Destination,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    checkpoint: impl Fn() -> io::Result<()>,
) -> io::Result<()> {
    let file = match destination {
        Destination::StandardOutput => duplicate(io::stdout())?,
        Destination::StandardError => duplicate(io::stderr())?,
        _ => open(path, &checkpoint)?,
    };
    // A write to a pipe whose reader has closed it raises SIGPIPE, which would kill a C host.
    without_sigpipe(file, |file| {
        let mut buffered = BufWriter::new(CancellableWriter { file, checkpoint });
        write(&mut buffered)?;
        buffered.flush()
    })
}

/// A duplicate shares its file position with the original, so neither overwrites the other.
fn duplicate(mut standard: impl AsFd + Write) -> io::Result<File> {
    standard.flush()?;
    Ok(standard.as_fd().try_clone_to_owned()?.into())
}

fn open(path: &Path, checkpoint: impl Fn() -> io::Result<()>) -> io::Result<File> {
    let is_pipe = path.metadata()?.file_type().is_fifo();
    loop {
        match File::options().append(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path) {
            // It has no reader yet.
            Err(cause) if is_pipe && cause.raw_os_error() == Some(libc::ENXIO) => checkpoint()?,
            opened => return opened,
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

struct CancellableWriter<C> {
    file: File,
    checkpoint: C,
}

impl<C: Fn() -> io::Result<()>> Write for CancellableWriter<C> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            (self.checkpoint)()?;
            match self.file.write(bytes) {
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                written => return written,
            }
            let timeout = Timespec::try_from(POLL_INTERVAL).map_err(io::Error::other)?;
            poll(&mut [PollFd::new(&self.file, PollFlags::OUT)], Some(&timeout))?;
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
