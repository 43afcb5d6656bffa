//! The convex hull in ROC space (Provost and Fawcett, 2001). For any costs, the lowest expected loss is at a vertex.

/// An operating point, as rates.
#[derive(Clone, Copy)]
pub struct CurvePoint {
    /// It is NaN for labels without scores.
    pub threshold: f64,
    pub fpr: f64,
    pub tpr: f64,
    pub precision: f64,
}

#[derive(Clone, Copy)]
pub struct HullVertex {
    /// The classifier that reaches this vertex. The two ends of the hull have none.
    pub classifier: Option<usize>,
    pub point: CurvePoint,
}

const NEVER: CurvePoint = CurvePoint { threshold: f64::INFINITY, fpr: 0.0, tpr: 0.0, precision: f64::NAN };
const ALWAYS: CurvePoint =
    CurvePoint { threshold: f64::NEG_INFINITY, fpr: 1.0, tpr: 1.0, precision: f64::NAN };

/// The vertices from (0, 0) to (1, 1), by Andrew's monotone chain. The `candidates` ascend in fpr and then in tpr, and
/// of equal ones the first is kept.
pub fn hull(candidates: impl IntoIterator<Item = HullVertex>) -> Vec<HullVertex> {
    let end = |point| HullVertex { classifier: None, point };
    let mut vertices = vec![end(NEVER)];
    for next in
        candidates.into_iter().filter(|vertex| vertex.point.tpr > vertex.point.fpr).chain([end(ALWAYS)])
    {
        if vertices
            .last()
            .is_some_and(|last| (last.point.fpr, last.point.tpr) == (next.point.fpr, next.point.tpr))
        {
            continue;
        }
        while let [.., before, last] = vertices[..]
            && !bends_down(before.point, last.point, next.point)
        {
            vertices.pop();
        }
        vertices.push(next);
    }
    vertices
}

/// Whether `middle` lies above the line between its neighbours, by more than the rounding of a rate.
fn bends_down(first: CurvePoint, middle: CurvePoint, last: CurvePoint) -> bool {
    let (run, rise) = (last.fpr - first.fpr, last.tpr - first.tpr);
    (middle.tpr - first.tpr) * run - (middle.fpr - first.fpr) * rise > 1e-14 * (run + rise.abs())
}

/// The hull of several hulls.
pub fn merged<'a>(hulls: impl Iterator<Item = &'a Vec<HullVertex>>) -> Vec<HullVertex> {
    let mut all: Vec<HullVertex> = hulls.flatten().copied().collect();
    all.sort_by(|a, b| a.point.fpr.total_cmp(&b.point.fpr).then(a.point.tpr.total_cmp(&b.point.tpr)));
    hull(all)
}

/// The vertex with the lowest `loss`, and that loss. A tie goes to the one with the fewest predicted positives.
pub fn min_loss_vertex(hull: &[HullVertex], loss: impl Fn(CurvePoint) -> f64) -> (HullVertex, f64) {
    let min_loss = hull.iter().map(|vertex| loss(vertex.point)).fold(f64::INFINITY, f64::min);
    let best = hull.iter().find(|vertex| loss(vertex.point) <= min_loss * (1.0 + 1e-10)).unwrap_or(&hull[0]);
    (*best, loss(best.point))
}
