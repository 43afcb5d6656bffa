//! Weighted least squares: minimise Σ weight·(wᵀx + w₀ − target)² + ridge·‖w‖², and among the minima ‖w‖.
//!
//! The direct methods never form XᵀX, which would square the condition number.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch, recommended_block_size};
use faer::linalg::svd::{ComputeSvdVectors, svd, svd_scratch};
use faer::{Accum, Mat, MatRef, Par};

use super::{DesignMatrix, add_scaled, conjugate_gradients, dot};
use crate::base::{Error, Job, Result};

pub struct LeastSquaresProblem<'a> {
    pub design: &'a DesignMatrix<'a>,
    pub weights: &'a [f64],
    /// The target of a row, for an output.
    pub target: &'a (dyn Fn(usize, usize) -> f64 + Sync),
    pub outputs: usize,
    pub ridge: f64,
}

pub struct LeastSquaresSolution {
    pub coefficients: Vec<f64>,
    pub steps: usize,
    pub converged: bool,
}

impl LeastSquaresProblem<'_> {
    pub fn solve(&self, job: &Job) -> Result<LeastSquaresSolution> {
        /// A decomposition this large takes seconds, and cannot be cancelled.
        const MAX_DIRECT_SIZE: usize = 1500;
        const MAX_WIDE_CELLS: usize = 1 << 22;
        let (count, width) = (self.design.count(), self.design.width());
        let solution = if count >= width && width <= MAX_DIRECT_SIZE {
            self.tall(job)?
        } else if count <= MAX_DIRECT_SIZE && count * width <= MAX_WIDE_CELLS {
            self.wide(job)?
        } else {
            return self.iterative(job);
        };
        let coefficients =
            (0..self.outputs).flat_map(|output| solution.col_as_slice(output)).copied().collect();
        Ok(LeastSquaresSolution { coefficients, steps: 1, converged: true })
    }

    /// The rows of [1 X targets], each times the root of its weight.
    fn write(&self, rows: std::ops::Range<usize>, mut out: faer::MatMut<f64>) {
        let (width, mut cells) = (self.design.width(), vec![0.0; self.design.width()]);
        for (line, at) in rows.enumerate() {
            let root = self.weights[at].sqrt();
            self.design.write(at, &mut cells, |_, x| root * x);
            cells.rotate_right(1);
            (0..width).for_each(|column| out[(line, column)] = cells[column]);
            (0..self.outputs)
                .for_each(|output| out[(line, width + output)] = root * (self.target)(at, output));
        }
    }

    /// QR a block of rows at a time. With the ones first, the rest of R is the problem in w alone.
    fn tall(&self, job: &Job) -> Result<Mat<f64>> {
        let (count, width) = (self.design.count(), self.design.width());
        let (side, inputs) = (width + self.outputs, width - 1);
        let block = (4 * side).max(512);
        let chunk = count.div_ceil(8).max(4 * block);
        job.check_memory((8 * count.div_ceil(chunk) * 2 * (block + side) * side) as f64, "least squares")?;
        let parts = job.map((0..count).step_by(chunk), |start| {
            let (mut r, end) = (Mat::zeros(0, side), count.min(start + chunk));
            for start in (start..end).step_by(block) {
                job.checkpoint()?;
                let (rows, above) = (start..end.min(start + block), r.nrows());
                r.resize_with(above + rows.len(), side, |_, _| 0.0);
                self.write(rows, r.get_mut(above.., ..));
                r = qr_triangle(r);
            }
            Ok(r)
        })?;
        let penalty = Mat::from_fn(inputs, side, |i, j| if j == i + 1 { self.ridge.sqrt() } else { 0.0 });
        let r = parts.into_iter().try_fold(penalty, |above, below| {
            let top = above.nrows();
            let cell = |i, j| if i < top { above[(i, j)] } else { below[(i - top, j)] };
            job.checkpoint().map(|()| qr_triangle(Mat::from_fn(top + below.nrows(), side, cell)))
        })?;

        // Columns of length 1 make the rank independent of their units.
        let lengths: Vec<f64> = (1..width)
            .map(|j| r.get(..width, j).norm_l2())
            .map(|length| if length.is_normal() { length } else { 1.0 })
            .collect();
        let parts =
            Svd::of(Mat::from_fn(inputs, inputs, |i, j| r[(i + 1, j + 1)] / lengths[j]).as_ref(), job)?;
        let rank = parts.rank(1.0, count);
        let mut w = parts.solve(r.get(1..width, width..), rank, 0.0);
        (0..inputs).for_each(|i| (0..self.outputs).for_each(|output| w[(i, output)] /= lengths[i]));
        if rank < inputs {
            // Moving within the null space changes no score. Rounding noise in it is cleared, and then w's part.
            let null = Mat::from_fn(inputs, inputs - rank, |i, j| match parts.right[(i, rank + j)] {
                entry if entry.abs() < 1e-11 => 0.0,
                entry => entry / lengths[i],
            });
            let basis = Svd::of(null.as_ref(), job)?;
            let along = basis.solve(w.as_ref(), basis.rank(0.0, 1), 0.0);
            matmul(&mut w, Accum::Add, &null, &along, -1.0, Par::Seq);
        }
        Ok(with_biases(w, r.get(..1, ..)))
    }

    /// More columns than rows: the singular values of the centred matrix itself.
    fn wide(&self, job: &Job) -> Result<Mat<f64>> {
        let (count, width) = (self.design.count(), self.design.width());
        job.check_memory((8 * count * (width + self.outputs)) as f64, "least squares")?;
        let mut all = Mat::zeros(count, width + self.outputs);
        self.write(0..count, all.as_mut());
        let (ones, total) = (all.col_as_slice(0).to_vec(), self.weights.iter().sum::<f64>());
        let means = Mat::from_fn(1, all.ncols(), |_, j| dot(&ones, all.col_as_slice(j)) / total);
        let size = all.get(.., 1..width).norm_l2();
        (0..all.ncols()).for_each(|j| add_scaled(all.col_as_slice_mut(j), -means[(0, j)], &ones));
        let parts = Svd::of(all.get(.., 1..width), job)?;
        Ok(with_biases(
            parts.solve(all.get(.., width..), parts.rank(size, width), self.ridge),
            means.as_ref(),
        ))
    }

    /// Conjugate gradients on the centred problem. From 0 and unpreconditioned, they stay in the span of the rows,
    /// where the minimum-norm solution is.
    fn iterative(&self, job: &Job) -> Result<LeastSquaresSolution> {
        let (design, inputs) = (self.design, self.design.width() - 1);
        let all: Vec<usize> = (0..design.count()).collect();
        let sums = design.gather(&all, self.weights, job)?;
        let means: Vec<f64> = sums[..inputs].iter().map(|sum| sum / sums[inputs]).collect();
        let through_means = |w: &[f64], mean_target: f64| [w, &[mean_target - dot(w, &means)]].concat();
        let centred = |mut sums: Vec<f64>| {
            let of_ones = sums.pop().unwrap_or_default();
            add_scaled(&mut sums, -of_ones, &means);
            sums
        };
        let apply = |w: &[f64]| {
            let weigh = |at: usize, out: &mut [f64]| out[0] *= self.weights[at];
            let mut image = centred(design.project_and_gather(&all, &through_means(w, 0.0), weigh, job)?);
            add_scaled(&mut image, self.ridge, w);
            Ok(image)
        };
        let mut solution = LeastSquaresSolution { coefficients: Vec::new(), steps: 0, converged: true };
        for output in 0..self.outputs {
            let targets: Vec<f64> =
                all.iter().map(|&at| self.weights[at] * (self.target)(at, output)).collect();
            let products = design.gather(&all, &targets, job)?;
            let mean_target = products[inputs] / sums[inputs];
            let found = conjugate_gradients(centred(products), 1e-9, 5000, apply, <[f64]>::to_vec)?;
            solution.coefficients.extend(through_means(&found.x, mean_target));
            (solution.steps, solution.converged) =
                (solution.steps + found.steps, solution.converged && found.converged);
        }
        Ok(solution)
    }
}

/// Puts under `w` the biases that satisfy `equation`, a row of [1 X targets].
fn with_biases(mut w: Mat<f64>, equation: MatRef<f64>) -> Mat<f64> {
    let inputs = w.nrows();
    w.resize_with(inputs + 1, w.ncols(), |_, _| 0.0);
    for output in 0..w.ncols() {
        let explained: f64 = (0..inputs).map(|i| equation[(0, 1 + i)] * w[(i, output)]).sum();
        w[(inputs, output)] = (equation[(0, 1 + inputs + output)] - explained) / equation[(0, 0)];
    }
    w
}

/// The R of a QR decomposition.
fn qr_triangle(mut matrix: Mat<f64>) -> Mat<f64> {
    let (rows, columns) = matrix.shape();
    let block = recommended_block_size::<f64>(rows, columns);
    let mut memory =
        MemBuffer::new(qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default()));
    let mut reflections = Mat::zeros(block, rows.min(columns));
    qr_in_place(
        matrix.as_mut(),
        reflections.as_mut(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    );
    Mat::from_fn(rows.min(columns), columns, |i, j| if i <= j { matrix[(i, j)] } else { 0.0 })
}

/// A thin singular value decomposition.
struct Svd {
    left: Mat<f64>,
    values: Diag<f64>,
    right: Mat<f64>,
}

impl Svd {
    fn of(matrix: MatRef<f64>, job: &Job) -> Result<Self> {
        let ((rows, columns), thin) = (matrix.shape(), ComputeSvdVectors::Thin);
        let side = rows.min(columns);
        let scratch = svd_scratch::<f64>(rows, columns, thin, thin, Par::Seq, Default::default());
        job.check_memory((scratch.size_bytes() + 8 * side * (rows + columns)) as f64, "least squares")?;
        let (mut left, mut values, mut right) =
            (Mat::zeros(rows, side), Diag::zeros(side), Mat::zeros(columns, side));
        let mut memory = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut memory);
        let solved = matrix.is_all_finite()
            && svd(
                matrix,
                values.as_mut(),
                Some(left.as_mut()),
                Some(right.as_mut()),
                Par::Seq,
                stack,
                Default::default(),
            )
            .is_ok();
        solved.then_some(Self { left, values, right }).ok_or_else(|| {
            Error::data("the values are too large or too small for least squares")
                .with_remedy("put `standardize` first")
        })
    }

    /// The numerical rank: how many singular values exceed the rounding errors in sums of `terms` numbers as large as
    /// `size`.
    fn rank(&self, size: f64, terms: usize) -> usize {
        let noise = size.max(self.values[0]) * f64::EPSILON * (terms + 10) as f64;
        (0..self.left.ncols()).take_while(|&at| self.values[at] > noise).count()
    }

    fn solve(&self, targets: MatRef<f64>, rank: usize, ridge: f64) -> Mat<f64> {
        let (mut inner, mut solution) =
            (Mat::zeros(rank, targets.ncols()), Mat::zeros(self.right.nrows(), targets.ncols()));
        matmul(&mut inner, Accum::Replace, self.left.get(.., ..rank).transpose(), targets, 1.0, Par::Seq);
        let inner = Mat::from_fn(rank, targets.ncols(), |i, j| {
            inner[(i, j)] / (self.values[i] + ridge / self.values[i])
        });
        matmul(&mut solution, Accum::Replace, self.right.get(.., ..rank), &inner, 1.0, Par::Seq);
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Context;
    use crate::compute::linalg::{Centre, Rows};
    use crate::compute::testing;

    /// Conjugate gradients give the minimum-norm solution by construction, and the direct methods by their own means.
    #[test]
    fn the_methods_agree_on_singular_problems_and_leave_no_gradient() {
        let mut random = testing::random(8);
        for (count, inputs, ridge) in [(5000, 9, 0.0), (60, 9, 2.0), (10, 9, 0.0), (8, 30, 0.0), (8, 30, 0.5)]
        {
            let mut x = testing::matrix(&mut random, count, inputs);
            for mut row in x.rows_mut() {
                (row[1], row[3], row[4], row[6]) = (10.0 * row[0], 7.0, 0.0, 1.0 - row[5]);
            }
            let (matrix, centre, rows) =
                (Rows::from(x), Centre::origin(inputs, false), (0..count).collect::<Vec<_>>());
            let weights: Vec<f64> = rows.iter().map(|row| 1.0 + (row % 3) as f64).collect();
            let target = |at: usize, output: usize| if at.is_multiple_of(2 + output) { 1.0 } else { -1.0 };
            Context::testing(2, |job| {
                let design = &DesignMatrix::new(&matrix, &rows, &centre, job)?;
                let problem =
                    LeastSquaresProblem { design, weights: &weights, target: &target, outputs: 2, ridge };
                let (direct, iterative) =
                    (problem.solve(job)?.coefficients, problem.iterative(job)?.coefficients);
                assert!(
                    direct.iter().zip(&iterative).all(|(a, b)| (a - b).abs() < 1e-6),
                    "{count} × {inputs}"
                );
                let residuals = |at: usize, out: &mut [f64]| {
                    (0..2).for_each(|output| out[output] = weights[at] * (out[output] - target(at, output)));
                };
                let products = design.project_and_gather(&rows, &direct, residuals, job)?;
                let penalty = |at: usize| if at % (inputs + 1) == inputs { 0.0 } else { ridge * direct[at] };
                assert!(
                    (0..products.len()).all(|at| (products[at] + penalty(at)).abs() < 1e-9),
                    "{count} × {inputs}"
                );
                Ok(())
            });
        }
    }
}
