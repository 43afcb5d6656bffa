//! Kernels, and the coordinates in which they are cheap to evaluate.

use std::f64::consts::LOG2_E;

use crate::compute::linalg::Centre;
use crate::compute::simd::Real;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// xᵀy
    Linear,
    /// (γxᵀy + coef0)^degree
    Poly { gamma: f64, coef0: f64, degree: u32 },
    /// exp(−γ‖x − y‖²)
    Rbf { gamma: f64 },
    /// tanh(γxᵀy + coef0)
    Sigmoid { gamma: f64, coef0: f64 },
}

impl Kernel {
    pub fn gamma(self) -> Option<f64> {
        match self {
            Self::Linear => None,
            Self::Poly { gamma, .. } | Self::Rbf { gamma } | Self::Sigmoid { gamma, .. } => Some(gamma),
        }
    }

    /// Whether every matrix of its values is positive semidefinite, which makes an SVM's problem convex.
    pub fn is_definite(self) -> bool {
        !matches!(self, Self::Sigmoid { .. } | Self::Poly { coef0: ..0.0, .. })
    }

    /// The scalar reference, for tests to compare with.
    #[cfg(test)]
    pub fn reference(self, x: crate::compute::linalg::Row, y: crate::compute::linalg::Row) -> f64 {
        let (mut dot, mut squared_distance) = (0.0, 0.0);
        x.for_each_pair(y, |_, x, y| {
            (dot, squared_distance) = (dot + x * y, squared_distance + (x - y).powi(2))
        });
        match self {
            Self::Linear => dot,
            Self::Poly { gamma, coef0, degree } => (gamma * dot + coef0).powi(degree as i32),
            Self::Rbf { gamma } => (-gamma * squared_distance).exp(),
            Self::Sigmoid { gamma, coef0 } => (gamma * dot + coef0).tanh(),
        }
    }
}

/// A kernel, and the centre that rows are measured from. A row x becomes the point (x − centre)·scale, with γ in the
/// scale.
#[derive(Clone)]
pub struct KernelSpace {
    pub kernel: Kernel,
    pub centre: Centre,
    /// Whether all rows are so near the centre that dot products lose no digit that matters in `f64`.
    pub is_compact: bool,
}

/// What a tile computes from two points p and q, each with an offset h.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compute) enum TileFormula {
    /// pᵀq
    Dot,
    /// pᵀq + hₚ + h_q, which is −½‖p − q‖² when h = −½‖p‖².
    Similarity,
    /// 2^(pᵀq + hₚ + h_q): one multiply-add per feature, but it loses digits far from the centre.
    GaussianByDot,
    /// 2^(−½‖p − q‖²): twice the arithmetic, and accurate everywhere.
    GaussianByDifference,
    Poly {
        coef0: f64,
        degree: u32,
    },
    Sigmoid {
        coef0: f64,
    },
}

impl KernelSpace {
    /// `centre` becomes the origin where that changes nothing but rounding. For the linear kernel it
    /// changes only the bias, since the coefficients of an SVM sum to zero.
    pub fn new(kernel: Kernel, mut centre: Centre) -> Self {
        if matches!(kernel, Kernel::Poly { .. } | Kernel::Sigmoid { .. }) {
            centre = Centre::origin(centre.width(), centre.is_sparse());
        }
        Self { kernel, centre, is_compact: false }
    }

    /// Whether a space that came from a file suits rows of this width.
    pub fn is_valid_for(&self, width: usize) -> bool {
        let rest_is_valid = match self.kernel {
            Kernel::Poly { coef0, degree, .. } => coef0.is_finite() && (1..=100).contains(&degree),
            Kernel::Sigmoid { coef0, .. } => coef0.is_finite(),
            Kernel::Linear | Kernel::Rbf { .. } => true,
        };
        self.centre.is_valid_for(width)
            && rest_is_valid
            && self.kernel.gamma().is_none_or(|gamma| gamma.is_normal() && gamma > 0.0)
    }

    pub(in crate::compute) fn scale(&self) -> f64 {
        match self.kernel {
            Kernel::Linear => 1.0,
            Kernel::Rbf { gamma } => gamma.sqrt() * (2.0 * LOG2_E).sqrt(),
            Kernel::Poly { gamma, .. } | Kernel::Sigmoid { gamma, .. } => gamma.sqrt(),
        }
    }

    pub(in crate::compute) fn formula<T: Real>(&self) -> TileFormula {
        /// Up to here the exponential costs as much as the differences do.
        const FEW_FEATURES: usize = 12;
        match self.kernel {
            Kernel::Linear => TileFormula::Dot,
            Kernel::Rbf { .. }
                if (size_of::<T>() == 4 || self.is_compact)
                    && !self.centre.is_sparse()
                    && self.centre.width() > FEW_FEATURES =>
            {
                TileFormula::GaussianByDot
            }
            Kernel::Rbf { .. } => TileFormula::GaussianByDifference,
            Kernel::Poly { coef0, degree, .. } => TileFormula::Poly { coef0, degree },
            Kernel::Sigmoid { coef0, .. } => TileFormula::Sigmoid { coef0 },
        }
    }
}

impl TileFormula {
    /// Whether a coordinate of 0 adds nothing.
    pub(super) fn is_of_products(self) -> bool {
        self != Self::GaussianByDifference
    }

    /// The value for a point with itself, from its offset −½‖p‖².
    pub(in crate::compute) fn on_diagonal(self, offset: f64) -> f64 {
        let square = -2.0 * offset;
        match self {
            Self::Dot => square,
            Self::Similarity => 0.0,
            Self::GaussianByDot | Self::GaussianByDifference => 1.0,
            Self::Poly { coef0, degree } => (square + coef0).powi(degree as i32),
            Self::Sigmoid { coef0 } => (square + coef0).tanh(),
        }
    }
}
