//! Rows made ready for the tile: one after another as [`Points`], and side by side as [`Panels`].

use super::kernel::Formula;
use super::postings::{self, Postings};
use super::{Buffer, Centre, Level, Real, Row, Rows, Space, Sparse};
use crate::base::{Job, Result};

/// A multiple of every level's panel width. Rows of kernel values are padded to it, so no loop has a tail.
pub const PADDING: usize = 64;

/// About this many values make a piece of work that is worth a thread.
const PIECE: usize = 1 << 16;

pub fn padded(len: usize) -> usize {
    len.next_multiple_of(PADDING)
}

/// Rows centred and scaled in `f64`, then rounded to `T`. They are sparse if the centre is, and then stay
/// in `f64`.
pub struct Points<T> {
    pub(super) formula: Formula,
    pub(super) dimensions: usize,
    /// Empty if the points are sparse.
    coordinates: Buffer<T>,
    pub(super) sparse: Option<Sparse>,
    /// −½‖p‖² for each point.
    pub(super) offsets: Vec<T>,
}

impl<T: Real> Points<T> {
    /// The chosen `rows` of `matrix`, as points of `space`.
    pub fn new(space: &Space, matrix: &Rows, rows: &[usize], job: &Job) -> Result<Self> {
        let scale = space.scale();
        Self::placed(space.formula::<T>(), &space.centre, move |_| scale, matrix, rows, job)
    }

    pub(super) fn placed(
        formula: Formula,
        centre: &Centre,
        scale: impl Fn(usize) -> f64 + Sync,
        matrix: &Rows,
        rows: &[usize],
        job: &Job,
    ) -> Result<Self> {
        let dimensions = centre.width();
        if centre.is_sparse() {
            let points = matrix.shifted(rows, centre.row(), job)?.scaled(scale);
            let offsets =
                (0..rows.len()).map(|at| T::of(-0.5 * squared_length(points.parts(at).1))).collect();
            return Ok(Self {
                formula,
                dimensions,
                coordinates: Buffer::default(),
                sparse: Some(points),
                offsets,
            });
        }
        let mut coordinates = Buffer::zeroed(rows.len() * dimensions)?;
        let mut offsets = vec![T::of(0.0); rows.len()];
        let step = PIECE.div_ceil(dimensions);
        let pieces =
            rows.chunks(step).zip(coordinates.chunks_mut(step * dimensions)).zip(offsets.chunks_mut(step));
        job.map(pieces, |((rows, points), offsets)| {
            for ((&row, point), offset) in rows.iter().zip(points.chunks_mut(dimensions)).zip(offsets) {
                *offset = place(&matrix.row(row).in_full(dimensions), centre, &scale, point);
            }
            Ok(())
        })?;
        Ok(Self { formula, dimensions, coordinates, sparse: None, offsets })
    }

    /// One row as a point of `space`, in the memory of an `old` one.
    pub(super) fn of_one(space: &Space, row: &[f64], old: Option<Self>) -> Result<Self> {
        let (mut coordinates, sparse, mut offsets) =
            old.map(|old| (old.coordinates, old.sparse, old.offsets)).unwrap_or_default();
        let (centre, scale, dimensions) = (&space.centre, space.scale(), row.len());
        let sparse = centre.is_sparse().then(|| {
            let mut point = sparse.unwrap_or_else(|| Sparse::new(0));
            point.clear(dimensions);
            Row::Dense(row).alongside(centre.row(), |column, x, centre| point.push(column, x - centre));
            point.end_row();
            point.scaled(|_| scale)
        });
        offsets.clear();
        offsets.push(match &sparse {
            Some(point) => T::of(-0.5 * squared_length(point.values())),
            None => place(row, centre, |_| scale, coordinates.room_for(dimensions)?),
        });
        Ok(Self { formula: space.formula::<T>(), dimensions, coordinates, sparse, offsets })
    }

    /// The cost of one kernel value, as that of so many dense features.
    pub(super) fn cost(&self) -> usize {
        const SPARSE: usize = 256;
        if self.sparse.is_some() { SPARSE } else { self.dimensions }
    }

    /// How many others a point is compared with together. Panels of about 200 kB stay in the second-level
    /// cache while all the rows pass over them.
    pub(super) fn block_width(&self) -> usize {
        match self.sparse {
            Some(_) => postings::BLOCK,
            None => ((200 << 10) / (self.dimensions * size_of::<T>()) / PADDING).clamp(1, 8) * PADDING,
        }
    }

    #[inline(always)]
    pub(super) fn point(&self, index: usize) -> &[T] {
        &self.coordinates[index * self.dimensions..][..self.dimensions]
    }

    /// K(p, p).
    pub fn diagonal(&self, index: usize) -> f64 {
        self.formula.on_diagonal(self.offsets[index].into())
    }

    /// ‖p‖². Rounding errors in a kernel value grow with it.
    pub fn remoteness(&self, index: usize) -> f64 {
        -2.0 * self.offsets[index].into()
    }
}

/// Writes a dense row's `point`, and returns its offset.
#[inline]
fn place<T: Real>(row: &[f64], centre: &Centre, scale: impl Fn(usize) -> f64, point: &mut [T]) -> T {
    for (column, ((coordinate, value), centre)) in
        point.iter_mut().zip(row).zip(centre.row().values()).enumerate()
    {
        *coordinate = T::of(((value - centre) * scale(column)).clamp(-T::FARTHEST, T::FARTHEST));
    }
    T::of(-0.5 * squared_length(point))
}

/// Eight partial sums, which the compiler keeps in vectors.
fn squared_length<T: Real>(point: &[T]) -> f64 {
    let square = |&x: &T| x.into() * x.into();
    let (groups, rest) = point.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for group in groups {
        sums.iter_mut().zip(group).for_each(|(sum, x)| *sum += square(x));
    }
    sums.into_iter().chain(rest.iter().map(square)).sum()
}

/// Points in groups of `width`, each stored feature by feature: one vector load fetches a feature of
/// many points. The padding at the end is points at the origin.
pub struct Panels<T> {
    pub(super) level: Level,
    pub(super) coordinates: Buffer<T>,
    /// In place of the coordinates, if the points are sparse.
    pub(super) postings: Vec<Postings>,
    pub(super) offsets: Buffer<T>,
}

impl<T: Real> Panels<T> {
    pub(super) fn pack(level: Level, points: &Points<T>, members: &[usize], job: &Job) -> Result<Self> {
        const STRETCH: usize = 96;
        let (width, dimensions) = (level.panel_width::<T>(), points.dimensions);
        let mut offsets = Buffer::zeroed(padded(members.len()))?;
        offsets.iter_mut().zip(members).for_each(|(offset, &member)| *offset = points.offsets[member]);
        if let Some(points) = &points.sparse {
            let postings =
                job.map(members.chunks(postings::BLOCK), |block| Ok(Postings::new(points, block)))?;
            return Ok(Self { level, coordinates: Buffer::default(), postings, offsets });
        }
        let mut coordinates = Buffer::zeroed(padded(members.len()) * dimensions)?;
        let step = padded(PIECE.div_ceil(dimensions));
        job.map(members.chunks(step).zip(coordinates.chunks_mut(step * dimensions)), |(members, panels)| {
            for (members, panel) in members.chunks(width).zip(panels.chunks_mut(width * dimensions)) {
                // A few features at a time, so that the lines being written stay in the first-level cache.
                for (stretch, features) in panel.chunks_mut(STRETCH * width).enumerate() {
                    for (lane, &member) in members.iter().enumerate() {
                        let pairs =
                            features.chunks_exact_mut(width).zip(&points.point(member)[stretch * STRETCH..]);
                        pairs.for_each(|(feature, &coordinate)| feature[lane] = coordinate);
                    }
                }
            }
            Ok(())
        })?;
        Ok(Self { level, coordinates, postings: Vec::new(), offsets })
    }
}
