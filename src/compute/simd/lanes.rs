//! One SIMD vector of `f32` or `f64`, so that each routine is written once for both.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;
use pulp::Simd;

/// pulp's operations under names that do not mention the type.
pub trait SimdOps: Pod {
    type Vector<S: Simd>: Pod;

    fn of(value: f64) -> Self;
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn minus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn over<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn larger<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn fused<S: Simd>(simd: S, operands: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    fn choose<S: Simd>(simd: S, operands: [Self::Vector<S>; 4]) -> Self::Vector<S>;
    fn largest<S: Simd>(simd: S, a: Self::Vector<S>) -> Self;
}

macro_rules! vectors {
    ($real:ty, $vector:ident, $splat:ident, $fused:ident, $greater:ident, $select:ident, $largest:ident,
     $($name:ident = $operation:ident),*) => {
        impl SimdOps for $real {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $real
            }

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$operation(a, b)
            })*

            #[inline(always)]
            fn fused<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$fused(a, b, c)
            }

            #[inline(always)]
            fn choose<S: Simd>(simd: S, [a, b, then, otherwise]: [S::$vector; 4]) -> S::$vector {
                simd.$select(simd.$greater(a, b), then, otherwise)
            }

            #[inline(always)]
            fn largest<S: Simd>(simd: S, a: S::$vector) -> Self {
                simd.$largest(a)
            }
        }
    };
}

vectors! {
    f32, f32s, splat_f32s, mul_add_e_f32s, greater_than_f32s, select_f32s, reduce_max_f32s,
    plus = add_f32s, minus = sub_f32s, times = mul_f32s, over = div_f32s, larger = max_f32s
}
vectors! {
    f64, f64s, splat_f64s, mul_add_e_f64s, greater_than_f64s, select_f64s, reduce_max_f64s,
    plus = add_f64s, minus = sub_f64s, times = mul_f64s, over = div_f64s, larger = max_f64s
}

/// A vector, with the proof that the machine can compute on it.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd, T: SimdOps> {
    pub simd: S,
    pub raw: T::Vector<S>,
}

impl<S: Simd, T: SimdOps> Lanes<S, T> {
    pub const COUNT: usize = size_of::<T::Vector<S>>() / size_of::<T>();

    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self { simd, raw: T::splat(simd, value) }
    }

    /// A constant in every lane.
    #[inline(always)]
    pub fn all(simd: S, value: f64) -> Self {
        Self::splat(simd, T::of(value))
    }

    #[inline(always)]
    pub fn load(simd: S, raw: &T::Vector<S>) -> Self {
        Self { simd, raw: *raw }
    }

    /// `values` in groups of `N` vectors. Its length must be a whole number of them.
    #[inline(always)]
    pub fn groups<const N: usize>(values: &[T]) -> &[[T::Vector<S>; N]] {
        bytemuck::cast_slice(values)
    }

    #[inline(always)]
    pub fn groups_mut<const N: usize>(values: &mut [T]) -> &mut [[T::Vector<S>; N]] {
        bytemuck::cast_slice_mut(values)
    }

    #[inline(always)]
    pub fn values(&self) -> &[T] {
        bytemuck::cast_slice(std::slice::from_ref(&self.raw))
    }

    /// `self * factor + addend`, rounded once where the machine can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self { raw: T::fused(self.simd, [self.raw, factor.raw, addend.raw]), ..self }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { raw: T::larger(self.simd, self.raw, other.raw), ..self }
    }

    /// In each lane, `then` if `self > other`, else `otherwise`.
    #[inline(always)]
    pub fn if_above(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self { raw: T::choose(self.simd, [self.raw, other.raw, then.raw, otherwise.raw]), ..self }
    }

    #[inline(always)]
    pub fn largest(self) -> T {
        T::largest(self.simd, self.raw)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $operation:ident),*) => {$(
        impl<S: Simd, T: SimdOps> $operator for Lanes<S, T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { raw: T::$operation(self.simd, self.raw, other.raw), ..self }
            }
        }
    )*};
}

operators!(Add add plus, Sub sub minus, Mul mul times, Div div over);
