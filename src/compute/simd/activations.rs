//! A neural network's activation functions, in SIMD.

use std::f64::consts::LOG2_E;

use pulp::Simd;

use super::exp2::Exp2;
use super::{Lanes, SimdRoutine};
use crate::base::SimdLevel;

/// x ↦ eˣ, for x ≤ 0.
pub fn exponentials(level: SimdLevel, values: &mut [f32]) {
    level.run(Elementwise::<false>(values));
}

/// x ↦ tanh x.
pub fn hyperbolic_tangents(level: SimdLevel, values: &mut [f32]) {
    level.run(Elementwise::<true>(values));
}

struct Elementwise<'a, const TANH: bool>(&'a mut [f32]);

impl<const TANH: bool> SimdRoutine for Elementwise<'_, TANH> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let (vectors, tail) = S::as_mut_simd_f32s(self.0);
        let mut last = simd.partial_load_f32s(tail);
        for place in vectors.iter_mut().chain([&mut last]) {
            let x = Lanes::<S, f32>::load(simd, place);
            *place = if TANH { x.tanh() } else { Exp2::exp2(x * Lanes::all(simd, LOG2_E)) }.raw;
        }
        simd.partial_store_f32s(tail, last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library() {
        let inputs: Vec<f32> = (0..203).map(|step| step as f32 / -10.0).collect();
        for level in SimdLevel::all() {
            let (mut powers, mut tangents) =
                (inputs.clone(), inputs.iter().map(|x| x + 9.0).collect::<Vec<_>>());
            exponentials(level, &mut powers);
            hyperbolic_tangents(level, &mut tangents);
            for (at, x) in inputs.iter().enumerate() {
                assert!(
                    (powers[at] - x.exp()).abs() < 3e-7 && (tangents[at] - (x + 9.0).tanh()).abs() < 3e-7
                );
            }
        }
    }
}
