//! What each threshold would flag.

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
