//! Figures that depend on the order of the scores.

/// One row of a two-class problem.
#[derive(Clone, Copy)]
pub struct Ranked {
    pub score: f64,
    pub positive: bool,
    pub weight: f64,
}

/// The chance that a positive row outranks a negative one, ties counting half. NaN without both.
pub fn auc(mut rows: Vec<Ranked>) -> f64 {
    rows.sort_by(|a, b| a.score.total_cmp(&b.score));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.score == b.score) {
        let weight_of =
            |positive| tied.iter().filter(|row| row.positive == positive).map(|row| row.weight).sum::<f64>();
        wins += weight_of(true) * (negatives + weight_of(false) / 2.0);
        positives += weight_of(true);
        negatives += weight_of(false);
    }
    wins / (positives * negatives)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn agrees_with_comparing_every_pair() {
        let mut random = crate::compute::testing::random(7);
        let mut row = |_| Ranked {
            score: [-0.0, 0.0, 1.0, 2.0, f64::NEG_INFINITY][random.random_range(0..5)],
            positive: random.random_bool(0.3),
            weight: random.random_range(0.1..3.0),
        };
        let rows: Vec<Ranked> = (0..200).map(&mut row).collect();
        let (mut wins, mut pairs) = (0.0, 0.0);
        for (a, b) in rows
            .iter()
            .flat_map(|a| rows.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a.positive && !b.positive)
        {
            wins +=
                a.weight * b.weight * (f64::from(a.score > b.score) + f64::from(a.score == b.score) / 2.0);
            pairs += a.weight * b.weight;
        }
        assert!((auc(rows) - wins / pairs).abs() < 1e-12);
    }
}
