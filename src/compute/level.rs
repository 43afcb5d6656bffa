//! The choice of instruction set, made at run time.

use std::marker::PhantomData;

use pulp::{Arch, Simd, WithSimd};

use super::lanes::{Lanes, Real};

/// An instruction set that this machine has.
#[derive(Clone, Copy)]
pub struct Level {
    name: &'static str,
    target: Target,
}

#[derive(Clone, Copy)]
enum Target {
    Native(Arch),
    /// Sixteen lanes in plain code: AVX-512's shapes, on machines without it.
    #[cfg(test)]
    Wide,
}

impl Level {
    /// The level called `wanted` if the machine has it, and otherwise the best.
    pub fn choose(wanted: &str) -> Self {
        let named = Self::available().find(|level| level.name.eq_ignore_ascii_case(wanted));
        named
            .or_else(|| Self::available().next())
            .unwrap_or(Self { name: "plain", target: Target::Native(Arch::Scalar) })
    }

    /// Best first.
    fn available() -> impl Iterator<Item = Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "aarch64")]
            ("neon", pulp::aarch64::Neon::try_new().map(Arch::Neon)),
            ("plain", Some(Arch::Scalar)),
        ];
        found.into_iter().filter_map(|(name, arch)| Some(Self { name, target: Target::Native(arch?) }))
    }

    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        Self::available().chain([Self { name: "wide", target: Target::Wide }]).collect()
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs `routine` compiled for this level. All that it calls must be `#[inline(always)]`.
    pub(super) fn run<R: Routine>(self, routine: R) -> R::Output {
        match self.target {
            Target::Native(arch) => arch.dispatch(Shaped(routine)),
            #[cfg(test)]
            Target::Wide => routine.run::<_, 4>(pulp::Scalar512b),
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
    pub(super) fn panel_width<T: Real>(self) -> usize {
        self.shape::<T>().iter().product()
    }

    /// The vectors across a panel, and the lanes in each.
    pub(super) fn shape<T: Real>(self) -> [usize; 2] {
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
pub(super) trait Routine {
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
