//! Hashes of rows.

use crate::compute::linalg::Row;

/// The hash is the same for a dense row and a sparse one, and on any machine, because model files hold sums of it.
pub fn row_hash(row: Row) -> u64 {
    let cell = |(column, value): (usize, f64)| match value {
        0.0 => 0,
        _ => mix(column as u64, if value.is_nan() { u64::MAX } else { value.to_bits() }),
    };
    row.entries().map(cell).fold(0, u64::wrapping_add)
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), applied to a word that is offset by its position.
pub fn mix(position: u64, word: u64) -> u64 {
    let word = word.wrapping_add((position + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
