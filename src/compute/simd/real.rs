//! The two precisions that kernel values are computed in.

use std::ops::{Add, Sub};

use super::exp2::Exp2;

pub trait Real:
    Send + Sync + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Into<f64> + Exp2
{
    /// Coordinates are clamped to this, so that a sum of their squares stays finite.
    const MAX_COORDINATE: f64;
    const EPSILON: f64;
}

impl Real for f32 {
    const MAX_COORDINATE: f64 = 1e15;
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Real for f64 {
    const MAX_COORDINATE: f64 = 1e150;
    const EPSILON: f64 = f64::EPSILON;
}
