//! Decision trees: growing them, and summing their leaves.
//!
//! Sums of weights and gradients are integers. They are then exact in any order, so a node's are its parent's less its
//! sibling's, and the number of threads changes no bit.

mod bins;
pub mod cart;
mod cut_search;
mod fixed_point;
pub mod histogram;
mod partition;
mod saved;
mod shapley;
mod sum;
#[cfg(test)]
mod tests;
mod tree;
mod vector_walk;

pub use bins::FeatureType;
pub use fixed_point::RowCounts;
pub use shapley::ShapleySums;
pub use sum::TreeSum;
pub use tree::{Branch, SplitRule, Tree};

/// The gain, in units of its variance, that chance adds to the best division of `levels` levels if it sets `apart`
/// some of them. Without signal, all the levels' χ² has the mean `levels` − 1, and a division may take nearly all of it.
/// One level apart is no freer a choice than a threshold is.
fn gain_by_chance(levels: usize, apart: usize) -> f64 {
    if apart.min(levels - apart) > 1 { (levels - 2) as f64 } else { 0.0 }
}

/// Bits that look random, from SplitMix64.
#[inline(always)]
pub fn scramble(number: u64) -> u64 {
    let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb)
}
