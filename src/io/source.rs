//! A file's bytes, decompressed if they are gzip. They can be read from the start any number of times.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::base::{Error, Job, Result, storage};

const GZIP: &[u8] = b"\x1f\x8b";

pub struct ByteSource<'a> {
    backing: SourceBacking<'a>,
    length: u64,
    pub is_gzip: bool,
    /// The first few bytes, decompressed.
    pub head: Vec<u8>,
    pub job: &'a Job<'a>,
}

enum SourceBacking<'a> {
    File(File),
    Memory(Cow<'a, [u8]>),
}

impl<'a> ByteSource<'a> {
    pub fn open(path: &Path, job: &'a Job) -> Result<Self> {
        let (file, length) = storage::open(path)?;
        match length {
            Some(length) => Self::new(SourceBacking::File(file), length, job),
            // A pipe can be read only once.
            None => Self::of_bytes(storage::read_open(file, path, job)?.into(), job),
        }
    }

    pub fn of_bytes(bytes: Cow<'a, [u8]>, job: &'a Job) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::new(SourceBacking::Memory(bytes), length, job)
    }

    fn new(backing: SourceBacking<'a>, length: u64, job: &'a Job) -> Result<Self> {
        const HEAD: u64 = 64;
        let mut source = Self { backing, length, is_gzip: false, head: Vec::new(), job };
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
        let stored: Box<dyn Read + Send> = match &self.backing {
            SourceBacking::Memory(bytes) => Box::new(&bytes[..]),
            SourceBacking::File(file) => {
                Seek::rewind(&mut &*file).map_err(|cause| self.read_error(cause))?;
                Box::new(file)
            }
        };
        let reader = ProgressReader { stored, done: 0, shows_progress, source: self };
        Ok(if self.is_gzip {
            Box::new(GzipReader { decoder: MultiGzDecoder::new(reader), done: 0 })
        } else {
            Box::new(reader)
        })
    }

    /// All the bytes, unless they exceed the memory limit. It reports no progress, as the work on them is still to
    /// come.
    pub fn read_all(&self) -> Result<Vec<u8>> {
        storage::read_rest(self.reader_with(false)?, "the file", |cause| self.read_error(cause), self.job)
    }

    /// The file and its length, if any part of it can be read without the rest.
    #[cfg(feature = "parquet")]
    pub fn plain_file(&self) -> Result<Option<(File, u64)>> {
        let (SourceBacking::File(file), false) = (&self.backing, self.is_gzip) else { return Ok(None) };
        Ok(Some((file.try_clone().map_err(|cause| self.read_error(cause))?, self.length)))
    }

    fn first(&self, count: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(count).read_to_end(&mut bytes).map_err(|cause| self.read_error(cause))?;
        Ok(bytes)
    }

    pub fn read_error(&self, cause: io::Error) -> Error {
        cause.downcast().unwrap_or_else(|cause| match self.is_gzip {
            true => Error::data(format!("the gzip data is damaged or cut short ({cause})"))
                .with_remedy("copy or compress the file again"),
            false => Error::new(crate::base::ErrorKind::Io, format!("cannot continue reading: {cause}")),
        })
    }
}

/// Reports the progress of reading, and fails if the caller cancels.
struct ProgressReader<'a> {
    stored: Box<dyn Read + Send + 'a>,
    done: usize,
    shows_progress: bool,
    source: &'a ByteSource<'a>,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source
            .job
            .report_progress(if self.shows_progress { self.done } else { 0 }, self.source.length as usize)?;
        self.stored.read(buffer).inspect(|count| self.done += count)
    }
}

struct GzipReader<'a> {
    decoder: MultiGzDecoder<ProgressReader<'a>>,
    done: usize,
}

impl Read for GzipReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// After this many bytes, the compression ratio so far is extrapolated to the whole file.
        const SAMPLE: usize = 100 << 20;
        if self.done > SAMPLE {
            let ProgressReader { done: read, source, .. } = self.decoder.get_ref();
            check_compression_ratio(
                self.done as f64 / *read as f64 * source.length as f64,
                source.length as usize,
            )?;
        }
        self.decoder.read(buffer).inspect(|count| self.done += count)
    }
}

/// Fails on a decompression bomb. Deflate reaches a ratio of 1,000 on one short run repeated, and only tables that
/// are nearly all zeros come close.
pub fn check_compression_ratio(decompressed: f64, compressed: usize) -> Result<()> {
    const ALWAYS_ALLOWED_MB: f64 = 1024.0;
    const MAX_RATIO: f64 = 500.0;
    if decompressed <= (ALWAYS_ALLOWED_MB * f64::from(1 << 20)).max(MAX_RATIO * compressed as f64) {
        return Ok(());
    }
    let message =
        format!("it unpacks to more than {ALWAYS_ALLOWED_MB} MB and more than {MAX_RATIO} times its size");
    Err(Error::limit(message).with_remedy("if it really is a table, load it as CSV that is not compressed"))
}
