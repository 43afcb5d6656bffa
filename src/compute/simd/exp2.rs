//! 2ˣ for x ≤ 0, in SIMD: split x into an integer n and |r| ≤ ½, take a polynomial in r, and put n in the exponent.
//!
//! Results are clamped far above the subnormal numbers, on which some processors are very slow.

use pulp::Simd;

use super::Lanes;
use super::lanes::SimdOps;

pub trait Exp2: SimdOps {
    fn exp2<S: Simd>(x: Lanes<S, Self>) -> Lanes<S, Self>;
}

impl<S: Simd, T: Exp2> Lanes<S, T> {
    /// tanh z = ±(1 − e)/(1 + e), with e = exp(−2|z|).
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let (zero, one) = (Self::all(self.simd, 0.0), Self::all(self.simd, 1.0));
        let e = T::exp2(self.max(zero - self) * Self::all(self.simd, -2.0 * std::f64::consts::LOG2_E));
        self.if_above(zero, one - e, e - one) / (one + e)
    }
}

impl Exp2 for f32 {
    #[inline(always)]
    fn exp2<S: Simd>(x: Lanes<S, f32>) -> Lanes<S, f32> {
        /// Minimax on [−½, ½] with the constant held at 1; relative error 9.2e-8.
        const POLYNOMIAL: [f64; 6] =
            [1.0, 0.693_146_98, 0.240_222_42, 0.055_507_336, 0.009_671_513, 0.001_326_473];
        let simd = x.simd;
        let x = x.max(Lanes::all(simd, -60.0));
        // Adding 1.5·2²³ rounds x to an integer, which lands in the lowest bits.
        let rounder = Lanes::all(simd, 12_582_912.0);
        let rounded = x + rounder;
        let fraction = horner(&POLYNOMIAL, x - (rounded - rounder));
        let exponent = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded.raw), simd.splat_u32s(23));
        let bits = simd.add_u32s(simd.transmute_u32s_f32s(fraction.raw), exponent);
        Lanes { simd, raw: simd.transmute_f32s_u32s(bits) }
    }
}

impl Exp2 for f64 {
    #[inline(always)]
    fn exp2<S: Simd>(x: Lanes<S, f64>) -> Lanes<S, f64> {
        /// Taylor's series, (ln 2)ᵏ/k!; the first term left out is under 2e-16.
        const POLYNOMIAL: [f64; 13] = {
            let (mut terms, mut k) = ([1.0; 13], 1);
            while k < terms.len() {
                terms[k] = terms[k - 1] * std::f64::consts::LN_2 / k as f64;
                k += 1;
            }
            terms
        };
        let simd = x.simd;
        if Lanes::<S, f64>::COUNT == 1 {
            return Lanes::splat(simd, x.largest().max(-500.0).exp2());
        }
        let x = x.max(Lanes::all(simd, -500.0));
        let rounder = Lanes::all(simd, 6_755_399_441_055_744.0);
        let integer = (x + rounder) - rounder;
        // pulp shifts only 32-bit words. Adding 2²⁰ puts the biased exponent in the lowest bits of the upper one.
        let placed = integer + Lanes::all(simd, 1_048_576.0 + 1023.0);
        let power = simd.wrapping_dyn_shl_u32s(bytemuck::cast(placed.raw), simd.splat_u32s(20));
        horner(&POLYNOMIAL, x - integer) * Lanes { simd, raw: bytemuck::cast(power) }
    }
}

#[inline(always)]
fn horner<S: Simd, T: SimdOps, const N: usize>(coefficients: &[f64; N], x: Lanes<S, T>) -> Lanes<S, T> {
    let mut sum = Lanes::all(x.simd, coefficients[N - 1]);
    for k in (0..N - 1).rev() {
        sum = sum.mul_add(x, Lanes::all(x.simd, coefficients[k]));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::SimdLevel;
    use crate::compute::simd::SimdRoutine;

    struct Power<T>(T);

    impl<T: Exp2 + Into<f64>> SimdRoutine for Power<T> {
        type Output = f64;

        #[inline(always)]
        fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> f64 {
            T::exp2(Lanes::splat(simd, self.0)).largest().into()
        }
    }

    #[test]
    fn agrees_with_the_standard_library() {
        for level in SimdLevel::all() {
            for x in (0..60 * 128).map(|step| f64::from(-step) / 128.0) {
                assert!((level.run(Power(x as f32)) / x.exp2() - 1.0).abs() < 2.5e-7, "{x} {}", level.name());
                assert!(
                    (level.run(Power(x * 8.1)) / (x * 8.1).exp2() - 1.0).abs() < 1e-15,
                    "{x} {}",
                    level.name()
                );
            }
        }
    }

    #[test]
    fn is_exact_at_zero_and_negligible_far_below() {
        for level in SimdLevel::all() {
            assert_eq!([level.run(Power(0_f32)), level.run(Power(0_f64))], [1.0; 2]);
            for far in [level.run(Power(f32::NEG_INFINITY)), level.run(Power(-1e300))] {
                assert!((0.0..1e-18).contains(&far));
            }
        }
    }
}
