//! Rows made ready for the tile: one after another as [`KernelPoints`], and side by side as [`Panels`].

use super::nonzeros::{self, Nonzeros};
use super::postings::{self, Postings};
use super::{KernelSpace, TileFormula};
use crate::base::{Job, Result, SimdLevel};
use crate::compute::linalg::{Centre, Row, Rows, Sparse};
use crate::compute::simd::{AlignedBuffer, Prefetcher, Real};

/// A multiple of every level's panel width. Rows of kernel values are padded to it, so no loop has a tail.
pub const PADDING: usize = 64;

/// The height of a tile. Batches of rows are best a multiple of it.
pub const TILE_ROWS: usize = 6;

/// About this many values make a chunk of work that is worth a thread.
const CHUNK: usize = 1 << 16;

/// Features are summed this many at a time, and then the sums are added: long sums round far worse.
pub const FEATURE_BLOCK: usize = 128;

const SPARSE_COST: usize = 256;

pub fn padded(len: usize) -> usize {
    len.next_multiple_of(PADDING)
}

/// Rows centred and scaled in `f64`, then rounded to `T`. They are sparse if the centre is, and then stay
/// in `f64`.
pub struct KernelPoints<T> {
    pub(in crate::compute) formula: TileFormula,
    pub(in crate::compute) dimensions: usize,
    /// Empty if the points are sparse.
    coordinates: AlignedBuffer<T>,
    /// Present if it [skips zeros](Self::skips_zeros).
    pub(super) nonzeros: Nonzeros<T>,
    cost: usize,
    pub(in crate::compute) sparse: Option<Sparse>,
    /// −½‖p‖² for each point.
    pub(in crate::compute) offsets: Vec<T>,
}

impl<T: Real> KernelPoints<T> {
    /// The chosen `rows` of `matrix`, as points of `space`.
    pub fn new(space: &KernelSpace, matrix: &Rows, rows: &[usize], job: &Job) -> Result<Self> {
        let scale = space.scale();
        Self::with_scales(space.formula::<T>(), &space.centre, move |_| scale, matrix, rows, job)
    }

    pub(in crate::compute) fn with_scales(
        formula: TileFormula,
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
                coordinates: AlignedBuffer::default(),
                nonzeros: Nonzeros::default(),
                cost: SPARSE_COST,
                sparse: Some(points),
                offsets,
            });
        }
        let mut coordinates = AlignedBuffer::zeroed(rows.len() * dimensions)?;
        let mut offsets = vec![T::of(0.0); rows.len()];
        let (step, level) = (CHUNK.div_ceil(dimensions), job.simd);
        let scales: Vec<f64> = (0..dimensions).map(scale).collect();
        let places = coordinates.chunks_mut(step * dimensions).zip(offsets.chunks_mut(step));
        job.map_with(rows.chunks(step).zip(places), Vec::new, |buffer, (rows, (points, offsets))| {
            level.vectorized(
                #[inline(always)]
                || {
                    for ((&row, point), offset) in rows.iter().zip(points.chunks_mut(dimensions)).zip(offsets)
                    {
                        let row = matrix.row(row).dense_in(dimensions, buffer);
                        *offset = place(row, centre, scales.iter().copied(), point);
                    }
                },
            );
            Ok(())
        })?;
        let (dense, cost) = if formula.is_of_products() {
            nonzeros::plan(&coordinates, dimensions)
        } else {
            (0..0, dimensions)
        };
        let nonzeros = match cost < dimensions {
            true => Nonzeros::new(&coordinates, dimensions, dense, job)?,
            false => Nonzeros::default(),
        };
        Ok(Self { formula, dimensions, coordinates, nonzeros, cost, sparse: None, offsets })
    }

    /// One row as a point of `space`, in the memory of an `old` one. It is dense, unless the space's centre is sparse.
    pub(in crate::compute) fn of_one(space: &KernelSpace, row: Row, old: Option<Self>) -> Result<Self> {
        let (mut coordinates, mut nonzeros, sparse, mut offsets) =
            old.map(|old| (old.coordinates, old.nonzeros, old.sparse, old.offsets)).unwrap_or_default();
        let (centre, scale, dimensions) = (&space.centre, space.scale(), space.centre.width());
        let sparse = centre.is_sparse().then(|| {
            let mut point = sparse.unwrap_or_default();
            point.refill(dimensions, |point| {
                row.for_each_pair(centre.row(), |column, x, centre| point.push(column, x - centre))
            });
            point.scaled(|_| scale)
        });
        offsets.clear();
        offsets.push(match &sparse {
            Some(point) => T::of(-0.5 * squared_length(point.values())),
            None => {
                place(row.values(), centre, std::iter::repeat(scale), coordinates.ensure_len(dimensions)?)
            }
        });
        let formula = space.formula::<T>();
        let cost = match sparse {
            Some(_) => SPARSE_COST,
            None if formula.is_of_products() => nonzeros.refill(&coordinates[..dimensions]),
            None => dimensions,
        };
        Ok(Self { formula, dimensions, coordinates, nonzeros, cost, sparse, offsets })
    }

    /// The cost of one kernel value, as that of so many dense features.
    pub(in crate::compute) fn cost(&self) -> usize {
        self.cost
    }

    pub(in crate::compute) fn skips_zeros(&self) -> bool {
        self.sparse.is_none() && self.cost < self.dimensions
    }

    /// How many others a point is compared with together. Panels of about 200 kB stay in the second-level
    /// cache while all the rows pass over them.
    pub(in crate::compute) fn block_width(&self) -> usize {
        match self.sparse {
            Some(_) => postings::BLOCK,
            None => ((200 << 10) / (self.dimensions * size_of::<T>()) / PADDING).clamp(1, 8) * PADDING,
        }
    }

    #[inline(always)]
    pub(in crate::compute) fn point(&self, index: usize) -> &[T] {
        &self.coordinates[index * self.dimensions..][..self.dimensions]
    }

    /// K(p, p).
    pub fn diagonal(&self, index: usize) -> f64 {
        self.formula.on_diagonal(self.offsets[index].into())
    }

    /// ‖p‖². Rounding errors in a kernel value grow with it.
    pub fn squared_norm(&self, index: usize) -> f64 {
        -2.0 * self.offsets[index].into()
    }
}

/// Writes a dense row's `point`, and returns its offset.
#[inline(always)]
fn place<T: Real>(row: &[f64], centre: &Centre, scales: impl Iterator<Item = f64>, point: &mut [T]) -> T {
    for (((coordinate, value), centre), scale) in
        point.iter_mut().zip(row).zip(centre.row().values()).zip(scales)
    {
        *coordinate = T::of(((value - centre) * scale).clamp(-T::MAX_COORDINATE, T::MAX_COORDINATE));
    }
    T::of(-0.5 * squared_length(point))
}

/// Eight partial sums, which the compiler keeps in vectors.
#[inline(always)]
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
    pub(in crate::compute) level: SimdLevel,
    pub(in crate::compute) coordinates: AlignedBuffer<T>,
    /// In place of the coordinates, if the points are sparse.
    pub(in crate::compute) postings: Vec<Postings>,
    pub(in crate::compute) offsets: AlignedBuffer<T>,
}

impl<T: Real> Panels<T> {
    /// Fetches the coordinates of `count` points from the `first` on, over so many `steps`.
    #[inline(always)]
    pub(super) fn prefetcher(&self, first: usize, count: usize, steps: usize) -> Prefetcher {
        let dimensions = self.coordinates.len() / self.offsets.len();
        Prefetcher::new(&self.coordinates[first * dimensions..], count * dimensions, steps)
    }

    pub(in crate::compute) fn pack(
        level: SimdLevel,
        points: &KernelPoints<T>,
        members: &[usize],
        job: &Job,
    ) -> Result<Self> {
        let (width, dimensions) = (level.panel_width::<T>(), points.dimensions);
        let mut offsets = AlignedBuffer::zeroed(padded(members.len()))?;
        offsets.iter_mut().zip(members).for_each(|(offset, &member)| *offset = points.offsets[member]);
        if let Some(points) = &points.sparse {
            let postings =
                job.map(members.chunks(postings::BLOCK), |block| Ok(Postings::new(points, block)))?;
            return Ok(Self { level, coordinates: AlignedBuffer::default(), postings, offsets });
        }
        let mut coordinates = AlignedBuffer::zeroed(padded(members.len()) * dimensions)?;
        let step = padded(CHUNK.div_ceil(dimensions));
        job.map(members.chunks(step).zip(coordinates.chunks_mut(step * dimensions)), |(members, panels)| {
            for (members, panel) in members.chunks(width).zip(panels.chunks_mut(width * dimensions)) {
                match points.skips_zeros() {
                    true => scatter(points, members, panel),
                    false => transpose(points, members, panel),
                }
            }
            Ok(())
        })?;
        Ok(Self { level, coordinates, postings: Vec::new(), offsets })
    }
}

/// Writes the `members`' coordinates that are not 0 into a `panel` of zeros.
fn scatter<T: Real>(points: &KernelPoints<T>, members: &[usize], panel: &mut [T]) {
    let (width, nonzeros) = (panel.len() / points.dimensions, &points.nonzeros);
    for (lane, &member) in members.iter().enumerate() {
        let dense = nonzeros.dense.clone().zip(&points.point(member)[nonzeros.dense.clone()]);
        dense.for_each(|(k, &coordinate)| panel[k * width + lane] = coordinate);
        nonzeros
            .before_dense(member)
            .iter()
            .for_each(|&(k, coordinate)| panel[k as usize * width + lane] = coordinate);
        for (feature_block, features) in panel.chunks_mut(FEATURE_BLOCK * width).enumerate() {
            for &(k, coordinate) in nonzeros.in_block(member, feature_block) {
                features[k as usize * width + lane] = coordinate;
            }
        }
    }
}

/// Writes all the `members`' coordinates into a `panel`, a few rows at a time, so that reading them streams.
fn transpose<T: Real>(points: &KernelPoints<T>, members: &[usize], panel: &mut [T]) {
    const STREAMS: usize = 8;
    let (dimensions, (groups, rest)) = (points.dimensions, members.as_chunks::<STREAMS>());
    let width = panel.len() / dimensions;
    for (group, members) in groups.iter().enumerate() {
        let rows = members.map(|member| &points.point(member)[..dimensions]);
        for (k, feature) in (0..dimensions).zip(panel.chunks_exact_mut(width)) {
            feature[group * STREAMS..][..STREAMS].copy_from_slice(&rows.map(|row| row[k]));
        }
    }
    for (lane, &member) in (groups.len() * STREAMS..).zip(rest) {
        let pairs = panel.chunks_exact_mut(width).zip(points.point(member));
        pairs.for_each(|(feature, &coordinate)| feature[lane] = coordinate);
    }
}
