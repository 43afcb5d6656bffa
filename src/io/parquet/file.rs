//! A Parquet file, whose columns are read side by side and a page at a time.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use ::parquet::errors::{ParquetError, Result};
use ::parquet::file::reader::{ChunkReader, Length};
use bytes::Bytes;

use crate::io::ByteSource;

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A position of its own in a file that threads share. The crate's reader of a `File` has one position for all.
#[derive(Clone)]
pub struct SharedFile {
    file: Arc<Mutex<dyn Seekable>>,
    length: u64,
    position: u64,
}

impl SharedFile {
    pub fn of(source: &ByteSource) -> crate::base::Result<Self> {
        Ok(match source.plain_file()? {
            Some((file, length)) => Self { file: Arc::new(Mutex::new(file)), length, position: 0 },
            None => {
                let bytes = source.read_all()?;
                Self {
                    length: bytes.len() as u64,
                    file: Arc::new(Mutex::new(Cursor::new(bytes))),
                    position: 0,
                }
            }
        })
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::new(Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a page runs past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
