//! Reading rows in parallel. While one batch of chunks is parsed, the next is decoded and the previous one is
//! appended to the table.

use super::records::{CsvRecords, CsvSyntax};
use super::rows::{CsvRows, ParseRules};
use crate::base::Result;
use crate::io::batch_plan::BatchSize;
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

/// So many lines come `before` these. The rows do not end among what looks like a footer, unless the text does.
pub fn read(lines: &mut Lines, before: usize, rules: &ParseRules, size: BatchSize) -> Result<CsvRows> {
    let mut rows = CsvRows::new(rules.storage.len(), before, lines.text.job())?;
    rows.has_ended = add_rows(&mut rows, lines, rules, size)?;
    while !rows.has_ended && !rows.footers.is_empty() {
        rows.has_ended = add_rows(&mut rows, lines, rules, BatchSize { rows: 1, ..size })?;
    }
    Ok(rows)
}

/// Returns whether the text has ended.
fn add_rows(rows: &mut CsvRows, lines: &mut Lines, rules: &ParseRules, mut left: BatchSize) -> Result<bool> {
    let (text, job, width, mut has_ended) = (lines.text, lines.text.job(), rules.storage.len(), false);
    // A chunk has an encoder for each column, so it must be long compared with the number of columns.
    let length = CHUNK_BYTES.max(width << 7);
    let count = ((CHUNKS_PER_THREAD * job.threads()).min(MAX_BATCH_CHUNKS) * CHUNK_BYTES).div_ceil(length);
    let mut decode = |mut spare: Vec<Chunk>| -> Result<Vec<Chunk>> {
        let mut batch = Vec::new();
        while batch.len() < count && left.rows > 0 && left.bytes > 0 && !has_ended {
            let mut chunk = spare.pop().unwrap_or_default();
            has_ended = !lines.take_chunk(&mut chunk.text, length)?;
            if left.rows < usize::MAX {
                let count = |ending| memchr::memchr_iter(ending, chunk.text.as_bytes()).count();
                let rows = count(b'\n').max(count(b'\r'));
                left = BatchSize {
                    rows: left.rows.saturating_sub(rows),
                    bytes: left.bytes.saturating_sub(chunk.text.len()),
                };
            }
            batch.extend((!has_ended).then_some(chunk));
        }
        Ok(batch)
    };
    let syntax = CsvSyntax { skipped_lines: &[], ..rules.layout.syntax };
    let parse = |chunk: Chunk| {
        let mut records = CsvRecords::new(Lines::of(chunk.text, text), syntax, 1)?;
        Ok((CsvRows::read(&mut records, rules, BatchSize::WHOLE, chunk.table)?, records.lines.into_chunk()))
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
    Ok(has_ended)
}
