//! Where a small class lies inside a large one, the hinge loss is lowest at w = 0, with every row on the large class's
//! margin. What is left of w is then the solver's error.

use super::multiclass::MulticlassPlan;
use crate::base::Job;

/// Whether nearly all rows lie on one margin: at least 90% of each class score within 0.01 of −1, or at least 90% of
/// each within 0.01 of 1. Each row is given as its class, ±1, and its score. A few may lie elsewhere, as those of a
/// rare level do.
pub fn is_flat(rows: impl Iterator<Item = (f64, f64)>) -> bool {
    const NEAR: f64 = 0.01;
    // For each class: its rows, and those at −1 and at 1.
    let mut counts = [[0_usize; 3]; 2];
    for (sign, score) in rows {
        let own = &mut counts[usize::from(sign > 0.0)];
        own[0] += 1;
        own[1 + usize::from(score > 0.0)] += usize::from((score.abs() - 1.0).abs() < NEAR);
    }
    [1, 2].into_iter().any(|margin| counts.iter().all(|own| 10 * own[margin] >= 9 * own[0]))
}

/// `other` is a remedy that does not reweight the classes.
pub fn warn(step: &str, plan: MulticlassPlan, other: &str, job: &Job) {
    let which = if plan.classes > 2 { " for some classes" } else { "" };
    // `reweight` does not balance a class against all the rest.
    let pairs = if plan.classes > 2 && !plan.votes() { " and give `multiclass=ovo`" } else { "" };
    job.warn(format!(
        "the best hyperplane of `{step}` is flat{which}: the hinge loss is lowest when the minority class is ignored, \
         so nearly every row gets the same score; put `reweight` before it{pairs}, or use {other}"
    ));
}
