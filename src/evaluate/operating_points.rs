//! The confusion counts at each threshold.

use super::Counts;

/// One row of a two-class problem.
#[derive(Clone, Copy)]
pub struct ScoredRow {
    pub score: f64,
    pub positive: bool,
    pub weight: f64,
}

/// The result of predicting positive for every row that scores at least `score`.
pub struct OperatingPoint {
    pub score: f64,
    pub counts: Counts,
}

/// The point with no predicted positives, and then one for each distinct score, descending.
pub fn operating_points(mut rows: Vec<ScoredRow>) -> Vec<OperatingPoint> {
    sort_by_score(&mut rows, |row| row);
    operating_points_of_sorted(rows.into_iter())
}

/// Sorts from the highest score down.
pub fn sort_by_score<T>(items: &mut [T], row: impl Fn(&T) -> &ScoredRow) {
    items.sort_by(|a, b| row(b).score.total_cmp(&row(a).score));
}

pub fn operating_points_of_sorted(rows: impl Iterator<Item = ScoredRow>) -> Vec<OperatingPoint> {
    let (mut points, mut predicted) =
        (vec![OperatingPoint { score: f64::INFINITY, counts: Counts::default() }], Counts::default());
    for row in rows {
        *(if row.positive { &mut predicted.tp } else { &mut predicted.fp }) += row.weight;
        match &mut points[1..] {
            [.., last] if last.score == row.score => last.counts = predicted,
            _ => points.push(OperatingPoint { score: row.score, counts: predicted }),
        }
    }
    for OperatingPoint { counts, .. } in &mut points {
        (counts.fn_, counts.tn) = (predicted.tp - counts.tp, predicted.fp - counts.fp);
    }
    points
}

/// The threshold of operating point `at`, placed midway to the next lower score.
pub fn threshold_of(points: &[OperatingPoint], at: usize) -> f64 {
    match points.get(at + 1) {
        Some(lower) => points[at].score.midpoint(lower.score).max(lower.score.next_up()),
        None => f64::NEG_INFINITY,
    }
}

/// Where a ranking is cut to flag some weight of its rows. Those tied there are flagged in proportion.
#[derive(Clone, Copy)]
pub struct TopCut {
    pub score: f64,
    tied_share: f64,
}

impl TopCut {
    /// The `points` are of at least one row.
    pub fn new(points: &[OperatingPoint], weight: f64) -> Self {
        let flagged = |at: usize| points[at].counts.flagged();
        let at = points.partition_point(|point| point.counts.flagged() < weight).clamp(1, points.len() - 1);
        let tied_share = (weight - flagged(at - 1)) / (flagged(at) - flagged(at - 1));
        Self { score: points[at].score, tied_share: tied_share.min(1.0) }
    }

    /// How much of a row with this `score` is flagged.
    #[inline]
    pub fn share_of(self, score: f64) -> f64 {
        if score == self.score { self.tied_share } else { f64::from(score > self.score) }
    }
}
