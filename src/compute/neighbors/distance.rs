//! The one definition of distance that every search agrees on.

use std::sync::OnceLock;

use pulp::Simd;

use super::Neighbor;
use crate::base::wording::format_number;
use crate::base::{Error, Job, Result, SimdLevel};
use crate::compute::kernel::{KernelPoints, TileFormula};
use crate::compute::linalg::{Centre, Moments, Row, Rows, moments};
use crate::compute::simd::{Lanes, SimdRoutine};

/// Up to this many features are summed one after another, as a tree sums them.
pub const NARROW: usize = 16;

/// Euclidean distance between the rows of a matrix whose columns each have a scale factor, its slope. Differences are
/// taken first and scaled afterwards, so equal differences stay equal, wherever the origin is.
pub struct Distance {
    pub(super) level: SimdLevel,
    pub(super) matrix: Rows,
    /// The slopes times a power of two that puts the widest column's square near the top of `f64`'s range,
    /// so that narrow ones do not underflow.
    pub(super) scales: Vec<f64>,
    /// A further power of two that makes the widest column about 1 wide, for `f32`.
    to_f32: f64,
    centre: Centre,
    points: OnceLock<KernelPoints<f32>>,
}

/// What a difference in one feature adds to a distance.
#[inline(always)]
pub fn square(difference: f64, scale: f64) -> f64 {
    (difference * scale) * (difference * scale)
}

impl Distance {
    pub fn new(level: SimdLevel, matrix: Rows, slopes: &[f64], job: &Job) -> Result<Self> {
        let columns = moments(&matrix, &vec![1.0; matrix.count()], job)?;
        let widths = columns.iter().zip(slopes).map(|(column, slope)| (column.max - column.min) * slope);
        let widest = widths.fold(1e-300, f64::max);
        refuse_huge_values(&matrix, &columns, slopes, widest)?;
        let f32_exponent = -widest.min(1e300).log2().ceil();
        let f64_exponent =
            (f32_exponent + 450.0).min(1000.0 - slopes.iter().copied().fold(1.0, f64::max).log2().ceil());
        Ok(Self {
            level,
            scales: slopes.iter().map(|slope| slope * f64_exponent.exp2()).collect(),
            to_f32: (f32_exponent - f64_exponent).min(0.0).exp2(),
            centre: Centre::for_tiles(&columns, matrix.is_thin()),
            points: OnceLock::new(),
            matrix,
        })
    }

    pub fn rows(&self) -> usize {
        self.matrix.count()
    }

    /// `row` as a neighbour of `query`. The distance has the same bits either way round, dense or sparse.
    ///
    /// Whole groups of sixteen features go to as many partial sums; the last 1 to 16 are summed in turn.
    #[inline(always)]
    pub(super) fn between<S: Simd>(&self, simd: S, query: usize, row: usize) -> Neighbor {
        let grouped = (self.matrix.width() - 1) / NARROW * NARROW;
        let (mut sums, mut distance) = ([0.0; NARROW], 0.0);
        match (self.matrix.row(query), self.matrix.row(row)) {
            (Row::Dense(ours), Row::Dense(theirs)) => {
                let [x, y, scales] =
                    [ours, theirs, &self.scales].map(|row| row[..grouped].as_chunks::<NARROW>().0);
                for ((x, y), scales) in x.iter().zip(y).zip(scales) {
                    let load = |values, at: usize| {
                        Lanes::<S, f64>::load(simd, &Lanes::<S, f64>::groups::<1>(values)[at][0])
                    };
                    for (at, [sum]) in Lanes::<S, f64>::groups_mut(&mut sums).iter_mut().enumerate() {
                        let difference = (load(x, at) - load(y, at)) * load(scales, at);
                        *sum = (Lanes::load(simd, sum) + difference * difference).raw;
                    }
                }
                for ((x, y), &scale) in
                    ours[grouped..].iter().zip(&theirs[grouped..]).zip(&self.scales[grouped..])
                {
                    distance += square(x - y, scale);
                }
            }
            (ours, theirs) => {
                return Neighbor {
                    distance: scalar_distance(ours, theirs, self.matrix.width(), |column| {
                        self.scales[column]
                    }),
                    row,
                };
            }
        }
        Neighbor { distance: if grouped > 0 { distance + total(sums) } else { distance }, row }
    }

    /// That of any two rows of this `width` with slopes of 1. But for a power of two, it has the bits of
    /// [`between`](Self::between).
    pub fn unscaled(ours: Row, theirs: Row, width: usize) -> f64 {
        scalar_distance(ours, theirs, width, |_| 1.0)
    }

    /// The nearest of `best` and a few `rows` as neighbours of `query`.
    pub fn closest(&self, query: usize, rows: &[usize], best: Neighbor) -> Neighbor {
        self.level.run(Closest { distances: self, query, rows, best })
    }

    /// The rows in `f32`, such that a tile's similarity, −½‖p − q‖², is never too low.
    pub(super) fn points(&self, job: &Job) -> Result<&KernelPoints<f32>> {
        if let Some(points) = self.points.get() {
            return Ok(points);
        }
        let (centre, all) = (&self.centre, (0..self.rows()).collect::<Vec<_>>());
        let mut points = KernelPoints::with_scales(
            TileFormula::Similarity,
            centre,
            |column| self.scales[column] * self.to_f32,
            &self.matrix,
            &all,
            job,
        )?;
        // Rounding moves ‖p − q‖² by less than (d + 8)·ε·(‖p‖² + ‖q‖²), so that much is taken off the norms,
        // and a little for underflow. Sparse points are summed in `f64`.
        let shrink = 1.0 - (if centre.is_sparse() { 8 } else { centre.width() + 8 }) as f32 * f32::EPSILON;
        points.offsets.iter_mut().for_each(|offset| *offset = *offset * shrink + 1e-30);
        Ok(self.points.get_or_init(|| points))
    }

    /// The lowest similarity that a tile can give to a row within `distance`.
    #[inline(always)]
    pub(super) fn min_similarity(&self, distance: f64) -> f32 {
        ((-0.5 * distance * self.to_f32.powi(2)) as f32).next_down()
    }
}

/// Beside a value such as 1e300, the squares of ordinary differences underflow, and all other rows would tie.
fn refuse_huge_values(matrix: &Rows, columns: &[Moments], slopes: &[f64], widest: f64) -> Result<()> {
    let huge =
        columns.iter().flat_map(|column| [column.min, column.max].map(|end| (end, column.max - column.min)));
    let Some((value, _)) =
        huge.filter(|&(_, width)| width > 1e150).max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
    else {
        return Ok(());
    };
    let vanishes = |(column, value): (usize, f64)| {
        value != 0.0 && slopes[column] > 0.0 && value.abs() * slopes[column] < widest * 1e-270
    };
    let overflows = columns.iter().any(|column| column.max - column.min == f64::INFINITY);
    if overflows || (0..matrix.count()).any(|row| matrix.row(row).entries().any(vanishes)) {
        return Err(Error::data(format!(
            "distances cannot be measured beside a value as large as {}",
            format_number(value)
        ))
        .with_remedy("if it stands for a missing value, make it one, as `missing=` does in `load`"));
    }
    Ok(())
}

struct Closest<'a> {
    distances: &'a Distance,
    query: usize,
    rows: &'a [usize],
    best: Neighbor,
}

impl SimdRoutine for Closest<'_> {
    type Output = Neighbor;

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(mut self, simd: S) -> Neighbor {
        for &row in self.rows {
            let neighbor = self.distances.between(simd, self.query, row);
            if neighbor < self.best {
                self.best = neighbor;
            }
        }
        self.best
    }
}

#[inline(always)]
fn scalar_distance(ours: Row, theirs: Row, width: usize, scale: impl Fn(usize) -> f64) -> f64 {
    let (grouped, mut sums, mut distance) = ((width - 1) / NARROW * NARROW, [0.0; NARROW], 0.0);
    ours.for_each_pair(theirs, |column, x, y| {
        let sum = if column < grouped { &mut sums[column % NARROW] } else { &mut distance };
        *sum += square(x - y, scale(column));
    });
    distance + total(sums)
}

#[inline(always)]
fn total(sums: [f64; NARROW]) -> f64 {
    (0..NARROW / 2).map(|lane| sums[lane] + sums[lane + NARROW / 2]).sum()
}
