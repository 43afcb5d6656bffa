//! The rows that early stopping is measured on.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::base::{Error, Result};

/// The rows to train on, and those to stop on: a share of each class's families, each kept whole. A family of
/// several classes counts towards its rarest. Every class keeps a row to train on.
pub fn hold_out(
    targets: &[usize],
    families: &[usize],
    share: f64,
    random: &mut ChaCha8Rng,
) -> Result<[Vec<usize>; 2]> {
    let mut left = vec![0; targets.iter().max().map_or(0, |last| last + 1)];
    targets.iter().for_each(|&class| left[class] += 1);
    let mut all: Vec<usize> = (0..targets.len()).collect();
    all.sort_by_key(|&at| (families[at], left[targets[at]], targets[at]));
    let mut strata = vec![Vec::new(); left.len()];
    for family in all.chunk_by(|&a, &b| families[a] == families[b]) {
        strata[targets[family[0]]].push(family);
    }
    let (mut kept, mut held) = (Vec::new(), Vec::new());
    for mut stratum in strata {
        stratum.shuffle(random);
        let mut wanted = ((share * stratum.len() as f64).round() as usize).max(1);
        for family in stratum {
            let mut classes = family.chunk_by(|&a, &b| targets[a] == targets[b]);
            if wanted > 0 && classes.all(|rows| rows.len() < left[targets[rows[0]]]) {
                family.iter().for_each(|&at| left[targets[at]] -= 1);
                held.extend(family);
                wanted -= 1;
            } else {
                kept.extend(family);
            }
        }
    }
    if held.is_empty() {
        return Err(Error::data("no class has a row or a group to spare for `validation`")
            .try_this("leave that option out"));
    }
    Ok([kept, held])
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::compute::testing;

    #[test]
    fn no_family_is_parted_and_every_class_is_trained_on() {
        let mut random = testing::random(5);
        for share in [0.05, 0.3, 0.99].repeat(30) {
            let targets: Vec<usize> = (0..40).map(|at| usize::from(at < 9) + usize::from(at < 2)).collect();
            let families: Vec<usize> = (0..40).map(|_| random.random_range(0..12)).collect();
            let [kept, held] = hold_out(&targets, &families, share, &mut random).unwrap();
            assert_eq!(kept.len() + held.len(), 40);
            assert!(kept.iter().all(|&a| held.iter().all(|&b| families[a] != families[b])));
            assert!((0..3).all(|class| kept.iter().any(|&at| targets[at] == class)));
        }
    }
}
