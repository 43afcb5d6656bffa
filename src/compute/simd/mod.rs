//! Vectors of `f32` and `f64`, and routines that are compiled once for each instruction set.

mod activations;
mod buffer;
mod dispatch;
mod exp2;
mod lanes;
mod real;

pub use activations::{exponentials, hyperbolic_tangents};
pub use buffer::AlignedBuffer;
pub(super) use dispatch::SimdRoutine;
pub(super) use lanes::Lanes;
pub use real::Real;

/// Asks for the item at `index` to be brought into the cache. Any index is harmless.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}
