//! Hashes of rows.

use crate::compute::linalg::Row;

/// The hash is the same for a dense row and a sparse one, and on any machine, because model files hold sums of it.
#[inline(always)]
pub fn row_hash(row: Row) -> u64 {
    let mut hash = 0_u64;
    row.for_each(
        row.values().len(),
        #[inline(always)]
        |column, value| {
            let cell = mix(column as u64, if value.is_nan() { u64::MAX } else { value.to_bits() });
            hash = hash.wrapping_add(if value == 0.0 { 0 } else { cell });
        },
    );
    hash
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), applied to a word that is offset by its position.
#[inline(always)]
pub fn mix(position: u64, word: u64) -> u64 {
    let word = word.wrapping_add((position + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
