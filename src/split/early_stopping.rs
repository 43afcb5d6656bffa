//! The rows that early stopping is measured on.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::base::{Error, Result};
use crate::data::{RowInfo, Split};

/// Tests a `fraction` of each class's groups. A group of several classes counts towards its rarest. Every class keeps
/// a row to train on. The rows come in random order.
pub fn split(info: &RowInfo, fraction: f64, random: &mut ChaCha8Rng) -> Result<Split> {
    let class = |row: usize| info.classes[row].unwrap_or_default() as usize;
    let (mut all, mut left): (Vec<usize>, _) =
        (info.with_positive_weight().collect(), vec![0; info.class_names.len()]);
    all.iter().for_each(|&row| left[class(row)] += 1);
    all.sort_by_key(|&at| (info.group_id(at), left[class(at)], class(at)));
    let mut strata = vec![Vec::new(); left.len()];
    for group in all.chunk_by(|&a, &b| info.group_id(a) == info.group_id(b)) {
        strata[class(group[0])].push(group);
    }
    let (mut train, mut test) = (Vec::new(), Vec::new());
    for mut stratum in strata {
        stratum.shuffle(random);
        let mut wanted = ((fraction * stratum.len() as f64).round() as usize).max(1);
        for group in stratum {
            let mut classes = group.chunk_by(|&a, &b| class(a) == class(b));
            if wanted > 0 && classes.all(|rows| rows.len() < left[class(rows[0])]) {
                group.iter().for_each(|&at| left[class(at)] -= 1);
                test.extend(group);
                wanted -= 1;
            } else {
                train.extend(group);
            }
        }
    }
    if test.is_empty() {
        return Err(Error::data("no class has a row or a group to spare for `validation`")
            .with_remedy("leave that option out"));
    }
    Ok(Split { train, test })
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use rand::RngExt;

    use super::*;
    use crate::compute::testing;
    use crate::data::Grouping;

    #[test]
    fn no_group_is_divided_and_every_class_is_trained_on() {
        let (mut random, rows) = (testing::random(5), (0..40).collect::<Vec<_>>());
        for fraction in [0.05, 0.3, 0.99].repeat(30) {
            let group_ids = (0..40).map(|_| random.random_range(0..12)).collect();
            let info = RowInfo {
                rows: &rows,
                classes: (0..40).map(|at| Some(u32::from(at < 9) + u32::from(at < 2))).collect(),
                class_names: Cow::Owned(["a", "b", "c"].map(String::from).into()),
                grouping: Some(Cow::Owned(Grouping { column: None, group_ids, id_bound: 12 })),
                group_column: None,
                times: None,
                counts: None,
            };
            let Split { train, test } = split(&info, fraction, &mut random).unwrap();
            assert_eq!(train.len() + test.len(), 40);
            assert!(train.iter().all(|&a| test.iter().all(|&b| info.group_id(a) != info.group_id(b))));
            assert!((0..3).all(|class| train.iter().any(|&at| info.classes[at] == Some(class))));
        }
    }
}
