//! Reading rows in parallel. While one batch of chunks is parsed, the next is decoded and the previous one is
//! appended to the table.

use super::records::Records;
use super::rows::{Plan, Rows};
use crate::base::Result;
use crate::io::lines::Lines;

const PIECE_BYTES: usize = 1 << 17;
const PIECES_A_THREAD: usize = 8;
const LARGEST_BATCH: usize = 48;

/// Some lines of text, and the table for their rows. Both buffers are reused, as fresh memory costs page faults.
#[derive(Default)]
struct Piece {
    text: String,
    table: Vec<f64>,
}

pub fn read(mut lines: Lines, plan: &Plan) -> Result<Rows> {
    let (text, job, width) = (lines.text, lines.text.job(), plan.roles.len());
    let mut rows = Rows::new(width, lines.number, job)?;
    // A chunk has statistics for each column, so it must be long compared with the number of columns.
    let length = PIECE_BYTES.max(width << 7);
    let count = ((PIECES_A_THREAD * job.threads()).min(LARGEST_BATCH) * PIECE_BYTES).div_ceil(length);
    let mut decode = |mut spare: Vec<Piece>| -> Result<Vec<Piece>> {
        let mut batch = Vec::new();
        while batch.len() < count
            && let mut piece = spare.pop().unwrap_or_default()
            && lines.take_piece(&mut piece.text, length)?
        {
            batch.push(piece);
        }
        Ok(batch)
    };
    let parse = |piece: Piece| {
        let mut records = Records::new(Lines::of(piece.text, text), plan.separator, 1)?;
        Ok((Rows::read(&mut records, plan, usize::MAX, piece.table)?, records.lines.into_piece()))
    };
    let (mut batch, mut parsed, mut spare) = (decode(Vec::new())?, Vec::new(), Vec::new());
    while !(batch.is_empty() && parsed.is_empty()) {
        let append = || {
            parsed
                .into_iter()
                .map(|(next, text)| Ok(Piece { text, table: rows.append(next, job)? }))
                .collect()
        };
        ((spare, batch), parsed) =
            job.both(|| job.both(append, || decode(spare)), || job.map(batch, parse))?;
    }
    Ok(rows)
}
