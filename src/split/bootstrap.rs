//! A sample with replacement, and its out-of-bag rows.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::strata::{Strata, without};
use crate::data::{RowInfo, Split};

/// Each group is drawn whole, from among those with the same rarest class, so that no sample lacks a rare class.
pub fn split(info: &RowInfo, random: &mut ChaCha8Rng) -> Split {
    let strata = Strata::of(info);
    let mut urns = vec![Vec::new(); strata.rows.len()];
    for group in strata.groups() {
        let rarest =
            group.iter().map(|&(_, stratum)| stratum).min_by_key(|&stratum| strata.rows[stratum].len());
        urns[rarest.unwrap_or_default()].push(group);
    }
    let mut train = Vec::new();
    for urn in &urns {
        for _ in 0..urn.len() {
            train.extend(urn[random.random_range(0..urn.len())].iter().map(|&(row, _)| row));
        }
    }
    train.sort_unstable();
    Split { test: without(&info.with_positive_weight().collect::<Vec<_>>(), &train), train }
}
