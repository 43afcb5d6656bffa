//! The places of many values among a few cuts. Several binary searches go in step, so that their loads overlap.

const LANES: usize = 8;

pub struct CutSearch {
    /// A full binary tree, padded with +∞. The root is node 1, and the children of node n are 2n and 2n + 1.
    nodes: Box<[f64; 256]>,
    /// The cuts are fewer than two to this power.
    depth: u32,
}

impl CutSearch {
    /// The `cuts` ascend. There is none if their places and one more cannot be numbered in a byte.
    pub fn new(cuts: &[f64]) -> Option<Self> {
        (cuts.len() < usize::from(u8::MAX)).then(|| {
            let (mut nodes, depth) =
                (Box::new([f64::INFINITY; 256]), (cuts.len() + 1).next_power_of_two().ilog2());
            for (rank, &cut) in (1_usize..).zip(cuts) {
                nodes[(rank | 1 << depth) >> (rank.trailing_zeros() + 1)] = cut;
            }
            Self { nodes, depth }
        })
    }

    /// Hands `put` each position under `count`, the `value` there, and how many cuts are below that. None are below NaN.
    #[inline(always)]
    pub fn place_each(
        &self,
        count: usize,
        value: impl Fn(usize) -> f64,
        mut put: impl FnMut(usize, f64, u8),
    ) {
        for first in (0..count).step_by(LANES) {
            let (mut values, mut nodes) = ([0.0; LANES], [1_usize; LANES]);
            for (lane, place) in values.iter_mut().enumerate() {
                *place = value((first + lane).min(count - 1));
            }
            for _ in 0..self.depth {
                for lane in 0..LANES {
                    nodes[lane] = 2 * nodes[lane] + usize::from(self.nodes[nodes[lane] % 256] < values[lane]);
                }
            }
            for lane in (0..LANES).filter(|lane| first + lane < count) {
                put(first + lane, values[lane], (nodes[lane] - (1 << self.depth)) as u8);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_binary_search_at_and_between_the_cuts() {
        let values: Vec<f64> =
            (-2..521).map(|half| f64::from(half) / 2.0).chain([f64::INFINITY, f64::NAN]).collect();
        for count in [0, 1, 15, 16, 17, 240, 254] {
            let (cuts, mut places): (Vec<f64>, _) = ((0..count).map(f64::from).collect(), Vec::new());
            let search = CutSearch::new(&cuts).unwrap();
            search.place_each(values.len(), |at| values[at], |_, _, place| places.push(usize::from(place)));
            assert!(
                places.into_iter().eq(values.iter().map(|&value| cuts.partition_point(|&cut| cut < value)))
            );
        }
        assert!(CutSearch::new(&[0.0; 255]).is_none());
    }
}
