//! Figures that depend on the order of the scores.

use super::Counts;

/// One row of a two-class problem.
#[derive(Clone, Copy)]
pub struct Ranked {
    pub score: f64,
    pub positive: bool,
    pub weight: f64,
}

/// What flagging every row from `score` up gives.
pub struct Cut {
    pub score: f64,
    pub counts: Counts,
}

/// The cut that flags nothing, and then one for each distinct score, descending.
pub fn cuts(mut rows: Vec<Ranked>) -> Vec<Cut> {
    rows.sort_by(|a, b| b.score.total_cmp(&a.score));
    let (mut cuts, mut flagged) =
        (vec![Cut { score: f64::INFINITY, counts: Counts::default() }], Counts::default());
    for tied in rows.chunk_by(|a, b| a.score == b.score) {
        for row in tied {
            *(if row.positive { &mut flagged.hits } else { &mut flagged.false_alarms }) += row.weight;
        }
        cuts.push(Cut { score: tied[0].score, counts: flagged });
    }
    for Cut { counts, .. } in &mut cuts {
        (counts.misses, counts.rejections) =
            (flagged.hits - counts.hits, flagged.false_alarms - counts.false_alarms);
    }
    cuts
}

/// The chance that a positive row outranks a negative one, ties counting half. NaN without both.
pub fn auc(rows: Vec<Ranked>) -> f64 {
    let cuts = cuts(rows);
    let trapezoid =
        |[a, b]: &[Cut; 2]| (b.counts.fpr() - a.counts.fpr()) * a.counts.recall().midpoint(b.counts.recall());
    cuts.array_windows().map(trapezoid).sum()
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
