//! Running code that is compiled once for each instruction set.

use std::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::{Lanes, Real};
use crate::base::{SimdLevel, SimdTarget};

impl SimdLevel {
    /// Runs `routine` compiled for this level. All that it calls must be `#[inline(always)]`.
    pub(in crate::compute) fn run<R: Routine>(self, routine: R) -> R::Output {
        match self.target {
            SimdTarget::Native(arch) => arch.dispatch(Shaped(routine)),
            #[cfg(test)]
            SimdTarget::Wide => routine.run::<_, 4>(pulp::Scalar512b),
        }
    }

    /// Runs plain loops compiled for this level. `work` and all that it calls must be `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        struct Plain<F>(F);
        impl<T, F: FnOnce() -> T> Routine for Plain<F> {
            type Output = T;

            #[inline(always)]
            fn run<S: Simd, const VECTORS: usize>(self, _: S) -> T {
                (self.0)()
            }
        }
        self.run(Plain(work))
    }

    /// How many rows stand side by side in a panel.
    pub(in crate::compute) fn panel_width<T: Real>(self) -> usize {
        self.shape::<T>().iter().product()
    }

    /// The vectors across a panel, and the lanes in each.
    pub(in crate::compute) fn shape<T: Real>(self) -> [usize; 2] {
        struct Shape<T>(PhantomData<T>);
        impl<T: Real> Routine for Shape<T> {
            type Output = [usize; 2];
            fn run<S: Simd, const VECTORS: usize>(self, _: S) -> [usize; 2] {
                [VECTORS, Lanes::<S, T>::COUNT]
            }
        }
        self.run(Shape::<T>(PhantomData))
    }
}

/// Code that is compiled once per level. A tile is `VECTORS` wide: as many as the registers allow.
pub(in crate::compute) trait Routine {
    type Output;
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Self::Output;
}

struct Shaped<R>(R);

impl<R: Routine> WithSimd for Shaped<R> {
    type Output = R::Output;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> R::Output {
        if S::REGISTER_COUNT >= 32 { self.0.run::<S, 4>(simd) } else { self.0.run::<S, 2>(simd) }
    }
}
