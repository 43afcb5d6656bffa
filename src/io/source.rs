//! A file's bytes, decompressed if they are gzip. They can be read from the start any number of times.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::base::{Error, Job, Result, storage};

const GZIP: &[u8] = b"\x1f\x8b";

pub struct Source<'a> {
    store: Store<'a>,
    length: u64,
    pub is_gzip: bool,
    /// The first few bytes, decompressed.
    pub head: Vec<u8>,
    pub job: &'a Job<'a>,
}

enum Store<'a> {
    File(File),
    Memory(Cow<'a, [u8]>),
}

impl<'a> Source<'a> {
    pub fn open(path: &Path, job: &'a Job) -> Result<Self> {
        let (file, length) = storage::open(path)?;
        match length {
            Some(length) => Self::new(Store::File(file), length, job),
            // A pipe can be read only once.
            None => Self::of_bytes(storage::read_open(file, path, job)?.into(), job),
        }
    }

    pub fn of_bytes(bytes: Cow<'a, [u8]>, job: &'a Job) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::new(Store::Memory(bytes), length, job)
    }

    fn new(store: Store<'a>, length: u64, job: &'a Job) -> Result<Self> {
        const HEAD: u64 = 16;
        let mut source = Self { store, length, is_gzip: false, head: Vec::new(), job };
        source.head = source.first(HEAD)?;
        source.is_gzip = source.head.starts_with(GZIP);
        if source.is_gzip {
            // An error in the compressed data is reported by the next read.
            source.head = source.first(HEAD).unwrap_or_default();
        }
        Ok(source)
    }

    /// Reads from the start. An earlier reader must not be used again.
    pub fn reader(&self) -> Result<Box<dyn Read + Send + '_>> {
        self.reader_with(true)
    }

    fn reader_with(&self, shows_progress: bool) -> Result<Box<dyn Read + Send + '_>> {
        let stored: Box<dyn Read + Send> = match &self.store {
            Store::Memory(bytes) => Box::new(&bytes[..]),
            Store::File(file) => {
                Seek::rewind(&mut &*file).map_err(|cause| self.failure(cause))?;
                Box::new(file)
            }
        };
        let watched = Watched { stored, done: 0, shows_progress, source: self };
        Ok(if self.is_gzip {
            Box::new(Unpacked { decoder: MultiGzDecoder::new(watched), done: 0 })
        } else {
            Box::new(watched)
        })
    }

    /// All the bytes, unless they exceed the memory limit. It reports no progress, as the work on them is still to
    /// come.
    pub fn whole(&self) -> Result<Vec<u8>> {
        storage::read_rest(self.reader_with(false)?, "the file", |cause| self.failure(cause), self.job)
    }

    fn first(&self, count: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(count).read_to_end(&mut bytes).map_err(|cause| self.failure(cause))?;
        Ok(bytes)
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        cause.downcast().unwrap_or_else(|cause| match self.is_gzip {
            true => Error::data(format!("the gzip data is damaged or cut short ({cause})"))
                .try_this("copy or compress the file again"),
            false => Error::new(crate::base::ErrorKind::Io, format!("cannot continue reading: {cause}")),
        })
    }
}

/// Reports the progress of reading, and fails if the caller cancels.
struct Watched<'a> {
    stored: Box<dyn Read + Send + 'a>,
    done: usize,
    shows_progress: bool,
    source: &'a Source<'a>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source
            .job
            .reach(if self.shows_progress { self.done } else { 0 }, self.source.length as usize)?;
        self.stored.read(buffer).inspect(|count| self.done += count)
    }
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<Watched<'a>>,
    done: usize,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// After this many bytes, the compression ratio so far is extrapolated to the whole file.
        const SAMPLE: usize = 100 << 20;
        if self.done > SAMPLE {
            let Watched { done: read, source, .. } = self.decoder.get_ref();
            refuse_expansion(self.done as f64 / *read as f64 * source.length as f64, source.length as usize)?;
        }
        self.decoder.read(buffer).inspect(|count| self.done += count)
    }
}

/// Fails on a decompression bomb. Deflate reaches a ratio of 1,000 on one short run repeated, and only tables that
/// are nearly all zeros come close.
pub fn refuse_expansion(unpacked: f64, packed: usize) -> Result<()> {
    const HARMLESS_MB: f64 = 1024.0;
    const MOST_TIMES: f64 = 500.0;
    if unpacked <= (HARMLESS_MB * f64::from(1 << 20)).max(MOST_TIMES * packed as f64) {
        return Ok(());
    }
    let message =
        format!("it unpacks to more than {HARMLESS_MB} MB and more than {MOST_TIMES} times its size");
    Err(Error::limit(message).try_this("if it really is a table, load it as CSV that is not compressed"))
}
