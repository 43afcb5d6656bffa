//! Vectors of `f32` and `f64`, and routines that are compiled once for each instruction set.

mod activations;
mod buffer;
mod dispatch;
mod exp2;
mod lanes;
mod prefetch;
mod real;

pub use activations::{exponentials, hyperbolic_tangents};
pub use buffer::AlignedBuffer;
pub(super) use dispatch::SimdRoutine;
pub(super) use lanes::{Lanes, SimdOps};
pub(super) use prefetch::Prefetcher;
pub use prefetch::prefetch;
pub use real::Real;
