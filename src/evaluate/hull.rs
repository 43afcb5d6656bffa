//! The convex hull in ROC space (Provost and Fawcett, 2001). For any costs, the lowest expected loss is at a vertex.

/// An operating point, as rates.
#[derive(Clone, Copy)]
pub struct Point {
    /// It is NaN for labels without scores.
    pub threshold: f64,
    pub fpr: f64,
    pub tpr: f64,
    pub precision: f64,
}

#[derive(Clone, Copy)]
pub struct Corner {
    /// The classifier that reaches this vertex. The two ends of the hull have none.
    pub owner: Option<usize>,
    pub point: Point,
}

const NEVER: Point = Point { threshold: f64::INFINITY, fpr: 0.0, tpr: 0.0, precision: f64::NAN };
const ALWAYS: Point = Point { threshold: f64::NEG_INFINITY, fpr: 1.0, tpr: 1.0, precision: f64::NAN };

/// The vertices from (0, 0) to (1, 1), by Andrew's monotone chain. The `candidates` ascend in fpr and then in tpr, and
/// of equal ones the first is kept.
pub fn hull(candidates: impl IntoIterator<Item = Corner>) -> Vec<Corner> {
    let end = |point| Corner { owner: None, point };
    let mut corners = vec![end(NEVER)];
    for next in
        candidates.into_iter().filter(|corner| corner.point.tpr > corner.point.fpr).chain([end(ALWAYS)])
    {
        if corners
            .last()
            .is_some_and(|last| (last.point.fpr, last.point.tpr) == (next.point.fpr, next.point.tpr))
        {
            continue;
        }
        while let [.., before, last] = corners[..]
            && !bends_down(before.point, last.point, next.point)
        {
            corners.pop();
        }
        corners.push(next);
    }
    corners
}

/// Whether `middle` lies above the line between its neighbours, by more than the rounding of a rate.
fn bends_down(first: Point, middle: Point, last: Point) -> bool {
    let (across, up) = (last.fpr - first.fpr, last.tpr - first.tpr);
    (middle.tpr - first.tpr) * across - (middle.fpr - first.fpr) * up > 1e-14 * (across + up.abs())
}

/// The hull of several hulls.
pub fn merged<'a>(hulls: impl Iterator<Item = &'a Vec<Corner>>) -> Vec<Corner> {
    let mut all: Vec<Corner> = hulls.flatten().copied().collect();
    all.sort_by(|a, b| a.point.fpr.total_cmp(&b.point.fpr).then(a.point.tpr.total_cmp(&b.point.tpr)));
    hull(all)
}

/// The vertex with the lowest `loss`, and that loss. A tie goes to the one with the fewest predicted positives.
pub fn cheapest(hull: &[Corner], loss: impl Fn(Point) -> f64) -> (Corner, f64) {
    let least = hull.iter().map(|corner| loss(corner.point)).fold(f64::INFINITY, f64::min);
    let best = hull.iter().find(|corner| loss(corner.point) <= least * (1.0 + 1e-10)).unwrap_or(&hull[0]);
    (*best, loss(best.point))
}
