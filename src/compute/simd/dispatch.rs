//! Running code that is compiled once for each instruction set.

use std::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::{Lanes, Real};
use crate::base::{SimdLevel, SimdTarget};

impl SimdLevel {
    /// Runs `routine` compiled for this level. All that it calls must be `#[inline(always)]`.
    pub(in crate::compute) fn run<R: SimdRoutine>(self, routine: R) -> R::Output {
        match self.target {
            SimdTarget::Native(arch) => arch.dispatch(WithTileWidth(routine)),
            #[cfg(test)]
            SimdTarget::Wide => routine.run::<_, 4>(pulp::Scalar512b),
        }
    }

    /// Runs scalar loops compiled for this level. `work` and all that it calls must be `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        struct ScalarLoops<F>(F);
        impl<T, F: FnOnce() -> T> SimdRoutine for ScalarLoops<F> {
            type Output = T;

            #[inline(always)]
            fn run<S: Simd, const VECTORS: usize>(self, _: S) -> T {
                (self.0)()
            }
        }
        self.run(ScalarLoops(work))
    }

    /// How many rows stand side by side in a panel.
    pub(in crate::compute) fn panel_width<T: Real>(self) -> usize {
        self.shape::<T>().iter().product()
    }

    /// The vectors across a panel, and the lanes in each.
    pub(in crate::compute) fn shape<T: Real>(self) -> [usize; 2] {
        struct PanelShape<T>(PhantomData<T>);
        impl<T: Real> SimdRoutine for PanelShape<T> {
            type Output = [usize; 2];
            fn run<S: Simd, const VECTORS: usize>(self, _: S) -> [usize; 2] {
                [VECTORS, Lanes::<S, T>::COUNT]
            }
        }
        self.run(PanelShape::<T>(PhantomData))
    }
}

/// Code that is compiled once per level. A tile is `VECTORS` wide: as many as the registers allow.
pub(in crate::compute) trait SimdRoutine {
    type Output;
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Self::Output;
}

struct WithTileWidth<R>(R);

impl<R: SimdRoutine> WithSimd for WithTileWidth<R> {
    type Output = R::Output;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> R::Output {
        if S::REGISTER_COUNT >= 32 { self.0.run::<S, 4>(simd) } else { self.0.run::<S, 2>(simd) }
    }
}
