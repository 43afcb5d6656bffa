//! The tile's counterpart for sparse points: an inverted index, so that a pair of points costs only the
//! columns that both have. As in the tile, each value is summed in column order.

use super::TileFormula;
use crate::compute::linalg::Sparse;
use crate::compute::simd::Real;

/// How many points share an index.
pub const BLOCK: usize = 512;

struct Posting {
    column: u32,
    lane: u32,
    value: f64,
}

/// The entries of up to [`BLOCK`] points, by column.
pub struct Postings {
    entries: Vec<Posting>,
    /// ‖q‖² of each point, and 0 for the padding.
    squares: Vec<f64>,
}

fn squared_length(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

impl Postings {
    pub fn new(points: &Sparse, members: &[usize]) -> Self {
        let (mut entries, mut squares) = (Vec::new(), vec![0.0; BLOCK]);
        for (lane, &member) in members.iter().enumerate() {
            let (columns, values) = points.parts(member);
            let own = columns.iter().zip(values);
            entries.extend(own.map(|(&column, &value)| Posting { column, lane: lane as u32, value }));
            squares[lane] = squared_length(values);
        }
        entries.sort_unstable_by_key(|posting| (posting.column, posting.lane));
        Self { entries, squares }
    }

    /// What a tile would sum for one point against these: pᵀq, or ‖p − q‖² if the formula takes that.
    pub(super) fn sums<T: Real>(&self, formula: TileFormula, columns: &[u32], values: &[f64], out: &mut [T]) {
        let mut dots = [0.0; BLOCK];
        let mut rest = &self.entries[..];
        for (&column, value) in columns.iter().zip(values) {
            rest = &rest[rest.partition_point(|posting| posting.column < column)..];
            for posting in rest.iter().take_while(|posting| posting.column == column) {
                dots[posting.lane as usize % BLOCK] += value * posting.value;
            }
        }
        let own = squared_length(values);
        for ((out, dot), square) in out.iter_mut().zip(dots).zip(&self.squares) {
            *out = T::of(match formula {
                // The NaN of an overflow means far apart.
                TileFormula::GaussianByDifference => match own + square - 2.0 * dot {
                    ..0.0 => 0.0,
                    distance => distance.min(T::MAX_COORDINATE),
                },
                _ => dot,
            });
        }
    }
}
