//! A Cholesky factor of a matrix that is known only approximately, to precondition conjugate gradients with.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::{Mat, Par};

use super::{add_scaled, dot};
use crate::base::SimdLevel;

pub struct CholeskyPreconditioner {
    lower: Mat<f64>,
    jitter: f64,
}

impl CholeskyPreconditioner {
    /// `matrix` is an upper triangle with up to 1 on its diagonal. Jitter is added to the diagonal until it covers the
    /// rounding errors. There is no factor if the matrix is not finite.
    pub fn new(matrix: &Mat<f64>) -> Option<Self> {
        let size = matrix.nrows();
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        [3e-7, 1e-5, 1e-3, 1.0].into_iter().find_map(|jitter| {
            let (mut lower, stack) = (matrix.transpose().to_owned(), MemStack::new(&mut memory));
            (0..size).for_each(|at| lower[(at, at)] += jitter);
            cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
                .ok()?;
            Some(Self { lower, jitter })
        })
    }

    /// About the residual that rounding and jitter leave in the solution for `b`, relative to that, in the norm of
    /// conjugate gradients.
    pub fn relative_residual(&self, level: SimdLevel, b: &[f64]) -> f64 {
        /// The factor exists once the jitter covers the negative errors, and the others may be larger.
        const ERROR_PER_JITTER: f64 = 10.0;
        let solved = |b: &[f64]| {
            let mut x = b.to_vec();
            self.solve(level, &mut x);
            x
        };
        let x = solved(b);
        ERROR_PER_JITTER * self.jitter * (dot(&x, &solved(&x)) / dot(b, &x).max(f64::MIN_POSITIVE)).sqrt()
    }

    /// Replaces b by the x with LLᵀx = b.
    pub fn solve(&self, level: SimdLevel, b: &mut [f64]) {
        level.vectorized(
            #[inline(always)]
            || {
                for at in 0..b.len() {
                    let (column, (done, rest)) = (self.lower.col_as_slice(at), b.split_at_mut(at + 1));
                    done[at] /= column[at];
                    add_scaled(rest, -done[at], &column[at + 1..]);
                }
                for at in (0..b.len()).rev() {
                    let column = self.lower.col_as_slice(at);
                    b[at] = (b[at] - dot(&b[at + 1..], &column[at + 1..])) / column[at];
                }
            },
        );
    }
}
