//! Reading rows in parallel. While one batch of chunks is parsed, the next is decoded and the previous one is
//! appended to the table.

use super::records::{CsvRecords, CsvSyntax};
use super::rows::{CsvRows, ParseRules};
use crate::base::Result;
use crate::io::lines::Lines;

const CHUNK_BYTES: usize = 1 << 17;
const CHUNKS_PER_THREAD: usize = 8;
const MAX_BATCH_CHUNKS: usize = 48;

/// Some lines of text, and the table for their rows. Both buffers are reused, as fresh memory costs page faults.
#[derive(Default)]
struct Chunk {
    text: String,
    table: Vec<f64>,
}

pub fn read(mut lines: Lines, rules: &ParseRules) -> Result<CsvRows> {
    let (text, job, width) = (lines.text, lines.text.job(), rules.storage.len());
    let mut rows = CsvRows::new(width, lines.number, job)?;
    // A chunk has an encoder for each column, so it must be long compared with the number of columns.
    let length = CHUNK_BYTES.max(width << 7);
    let count = ((CHUNKS_PER_THREAD * job.threads()).min(MAX_BATCH_CHUNKS) * CHUNK_BYTES).div_ceil(length);
    let mut decode = |mut spare: Vec<Chunk>| -> Result<Vec<Chunk>> {
        let mut batch = Vec::new();
        while batch.len() < count
            && let mut chunk = spare.pop().unwrap_or_default()
            && lines.take_chunk(&mut chunk.text, length)?
        {
            batch.push(chunk);
        }
        Ok(batch)
    };
    let syntax = CsvSyntax { skipped_lines: &[], ..rules.layout.syntax };
    let parse = |chunk: Chunk| {
        let mut records = CsvRecords::new(Lines::of(chunk.text, text), syntax, 1)?;
        Ok((CsvRows::read(&mut records, rules, usize::MAX, chunk.table)?, records.lines.into_chunk()))
    };
    let (mut batch, mut parsed, mut spare) = (decode(Vec::new())?, Vec::new(), Vec::new());
    while !(batch.is_empty() && parsed.is_empty()) {
        let append = || {
            parsed
                .into_iter()
                .map(|(next, text)| Ok(Chunk { text, table: rows.append(next, job)? }))
                .collect()
        };
        ((spare, batch), parsed) =
            job.join(|| job.join(append, || decode(spare)), || job.map(batch, parse))?;
    }
    Ok(rows)
}
