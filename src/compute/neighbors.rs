//! Exact nearest neighbours. Tiles in `f32` give a lower bound on every distance, and only the few
//! rows that could beat the current k-th neighbour are measured in `f64`.

use ndarray::Array2;
use pulp::Simd;

use super::kernel::Formula;
use super::lanes::Lanes;
use super::level::Routine;
use super::points::{PADDING, Panels, Points, padded};
use super::{Buffer, Centre, Level, Rows, moments, tile};
use crate::base::{Error, Job, Result};

/// Queries that pass over the panels together.
const BATCH: usize = 8 * tile::ROWS;

/// For each of the `queries`, its `k` nearest other rows of `matrix`, nearest first; a tie goes to the
/// earlier row. `k` is at least 1 and less than the number of rows.
pub fn nearest(level: Level, matrix: &Rows, queries: &[usize], k: usize, job: &Job) -> Result<Array2<usize>> {
    let (size, dimensions) = matrix.dim();
    let columns = moments(matrix, &vec![1.0; size], job)?;
    let centre = Centre::of(&columns, matrix.is_thin());
    let widest = columns.iter().map(|column| column.max - column.min).fold(1e-300, f64::max).min(1e300);
    // A power of two, so that scaling rounds nothing and ties stay ties.
    let scale = (-widest.log2().ceil()).exp2();
    let all: Vec<usize> = (0..size).collect();
    let mut points = Points::<f32>::placed(Formula::Nearness, &centre, scale, matrix, &all, job)?;
    // Rounding moves ‖p − q‖² by less than (d + 8)·ε·(‖p‖² + ‖q‖²). Taking that off the norms, and a
    // little for underflow, makes the tile's distance a lower bound. Sparse points are summed in `f64`.
    let shrink = 1.0 - (if centre.is_sparse() { 8 } else { dimensions + 8 }) as f32 * f32::EPSILON;
    points.offsets.iter_mut().for_each(|offset| *offset = *offset * shrink + 1e-30);
    let panels = Panels::pack(level, &points, &all, job)?;

    let mut found = job.reserve(queries.len(), k, "the table of neighbours")?;
    found.resize(queries.len() * k, 0);
    let strip = points.block_width();
    job.map_with(
        queries.chunks(BATCH).zip(found.chunks_mut(BATCH * k)),
        Buffer::default,
        |scratch, (queries, found)| {
            let mut searches: Vec<_> =
                queries.iter().map(|&query| Search { matrix, scale, query, k, best: Vec::new() }).collect();
            for start in (0..size).step_by(strip) {
                let width = strip.min(padded(size) - start);
                let mut bounds: Vec<&mut [f32]> =
                    scratch.room_for(queries.len() * width)?.chunks_mut(width).collect();
                tile::fill(&points, queries, &panels, start, &mut bounds);
                for (search, bounds) in searches.iter_mut().zip(bounds) {
                    level.run(Scan { search, bounds, start });
                }
            }
            let rows = searches.iter().flat_map(|search| &search.best);
            found.iter_mut().zip(rows).for_each(|(place, &(_, row))| *place = row);
            Ok(())
        },
    )?;
    Array2::from_shape_vec((queries.len(), k), found).map_err(Error::internal)
}

/// One query's nearest rows so far, by squared distance.
struct Search<'a> {
    matrix: &'a Rows,
    scale: f64,
    query: usize,
    k: usize,
    best: Vec<(f64, usize)>,
}

impl Search<'_> {
    /// The nearness, −½‖p − q‖², that a row must reach to be worth measuring.
    #[inline(always)]
    fn bar(&self) -> f32 {
        match self.best.get(self.k - 1) {
            None => f32::NEG_INFINITY,
            Some((0.0, _)) => f32::INFINITY,
            Some((distance, _)) => ((-0.5 * distance) as f32).next_down(),
        }
    }

    #[inline(always)]
    fn measure(&mut self, row: usize) {
        if row == self.query || row >= self.matrix.count() {
            return;
        }
        let distance = self.matrix.row(self.query).squared_distance(self.matrix.row(row), self.scale);
        self.best.insert(self.best.partition_point(|&(nearer, _)| nearer <= distance), (distance, row));
        self.best.truncate(self.k);
    }
}

struct Scan<'a, 'matrix> {
    search: &'a mut Search<'matrix>,
    bounds: &'a [f32],
    start: usize,
}

impl Routine for Scan<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let mut bar = self.search.bar();
        for (index, bounds) in self.bounds.chunks_exact(PADDING).enumerate() {
            let mut nearest = Lanes::<S, f32>::all(simd, f64::NEG_INFINITY);
            for [vector] in Lanes::<S, f32>::groups(bounds) {
                nearest = nearest.max(Lanes::load(simd, vector));
            }
            if nearest.largest() < bar {
                continue;
            }
            for (at, &bound) in bounds.iter().enumerate() {
                if bound >= bar {
                    self.search.measure(self.start + index * PADDING + at);
                    bar = self.search.bar();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::ArrayView2;

    use super::*;
    use crate::base::Context;
    use crate::compute::testing;

    fn plain_nearest(matrix: ArrayView2<f64>, query: usize, k: usize) -> Vec<usize> {
        let distance = |row| (&matrix.row(row) - &matrix.row(query)).pow2().sum();
        let mut others: Vec<(f64, usize)> =
            (0..matrix.nrows()).filter(|&row| row != query).map(|row| (distance(row), row)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        others[..k].iter().map(|&(_, row)| row).collect()
    }

    #[test]
    fn agrees_with_sorting_every_distance() {
        let mut random = testing::random(6);
        for (size, dimensions, k) in [(2, 1, 1), (70, 2, 5), (600, 3, 7), (130, 50, 129)] {
            let smooth = testing::matrix(&mut random, size, dimensions);
            let tied = smooth.mapv(|x| (3.0 * x).round());
            let mut with_outlier = smooth.clone();
            with_outlier[[0, 0]] = 1e7;
            let queries: Vec<usize> = (0..size).rev().take(60).collect();
            let thin = smooth.mapv(|x| if x.abs() < 0.9 { 0.0 } else { x });
            for matrix in [&tied + 1.7e9, &tied * 0.0, &smooth * 1e-100, tied, with_outlier, smooth, thin] {
                let rows = Rows::from(matrix.clone());
                let storages = [testing::sparse(&rows), rows];
                for (level, rows) in
                    Level::all().into_iter().flat_map(|level| storages.iter().map(move |rows| (level, rows)))
                {
                    let found = Context::testing(2, |job| nearest(level, rows, &queries, k, job));
                    for (&query, found) in queries.iter().zip(found.rows()) {
                        assert_eq!(
                            found.to_vec(),
                            plain_nearest(matrix.view(), query, k),
                            "{size} {}",
                            level.name()
                        );
                    }
                }
            }
        }
    }
}
